"""Names for the kinds of array, and a few operations on long ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def sums_of_products(a: Floats, b: Floats) -> Floats:
    """a @ b.T for long rows. Unlike `@`, whose result here is small, `dot` lets other threads run."""
    return np.asarray(np.dot(a, b.T))


def squared_lengths(x: Floats) -> Floats:
    """Of each row."""
    return np.asarray(np.einsum("ij,ij->i", x, x))


def distinct_keys(keys: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """Ascending, and each row's place among them. Small whole numbers, as codes are, need no sorting."""
    are_small = len(keys) and -len(keys) <= (lowest := keys.min()) <= keys.max() <= len(keys)
    if not are_small or ((whole := keys.astype(np.int64)) != keys).any():
        return np.unique(keys, return_inverse=True)
    whole -= int(lowest)
    occurs = np.bincount(whole) > 0
    return (np.flatnonzero(occurs) + int(lowest)).astype(keys.dtype), (np.cumsum(occurs) - 1)[whole]


def slices(length: int, size: int) -> list[slice]:
    """They cover `length` rows, `size` at a time. For no rows there is one, which is empty."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def block_diagonal(first: NDArray[np.floating], second: Floats) -> Floats:
    """Of two square matrices, either of which may be empty."""
    corner = np.zeros((len(first), len(second)))
    return np.block([[first, corner], [corner.T, second]])
