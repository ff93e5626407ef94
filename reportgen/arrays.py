"""Names for the kinds of array, and a few operations on long ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_KEYS_TRIED, _HASH_BITS = 4_096, 15


def sums_of_products(a: Floats, b: Floats) -> Floats:
    """a @ b.T for long rows. Unlike `@`, whose result here is small, `dot` lets other threads run."""
    return np.asarray(np.dot(a, b.T))


def squared_lengths(x: Floats) -> Floats:
    """Of each row."""
    return np.asarray(np.einsum("ij,ij->i", x, x))


def distinct_keys(keys: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """Ascending, and each row's place among them. Keys that repeat often are not worth sorting."""
    return _by_counting(keys) or _by_hashing(keys) or np.unique(keys, return_inverse=True)


def _by_counting(keys: NDArray[Any]) -> tuple[NDArray[Any], Integers] | None:
    """Of whole numbers in a short range, as the codes of levels are."""
    if not len(keys) or not -len(keys) <= (lowest := keys.min()) <= keys.max() <= len(keys):
        return None
    whole = keys.astype(np.int64)
    if (whole != keys).any():
        return None
    whole -= int(lowest)
    occurs = np.bincount(whole) > 0
    return (np.flatnonzero(occurs) + int(lowest)).astype(keys.dtype), (np.cumsum(occurs) - 1)[whole]


def _by_hashing(keys: NDArray[Any]) -> tuple[NDArray[Any], Integers] | None:
    """Of many keys, most of which are found in a table of a few of them."""
    if len(keys) < 4 * _KEYS_TRIED or keys.dtype != np.float64:
        return None
    known = np.unique(keys[:: len(keys) // _KEYS_TRIED])
    if 2 * len(known) > _KEYS_TRIED:
        return None
    table = np.zeros(2**_HASH_BITS, np.int64)
    table[_slots(known)] = np.arange(len(known))
    guesses = table.take(_slots(keys))
    missed = np.flatnonzero(known.take(guesses) != keys)
    distinct, places = np.unique(np.append(known, keys[missed]), return_inverse=True)
    found = places.take(guesses)
    found[missed] = places[len(known) :]
    return distinct, found


def _slots(keys: Floats) -> Integers:
    """Knuth's multiplicative hash."""
    mixed = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(64 - _HASH_BITS)).view(np.int64)


def run_starts(keys: NDArray[Any]) -> Integers:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))


def slices(length: int, size: int) -> list[slice]:
    """They cover `length` rows, `size` at a time. For no rows there is one, which is empty."""
    return [slice(start, start + size) for start in range(0, max(length, 1), size)]


def block_diagonal(first: NDArray[np.floating], second: Floats) -> Floats:
    """Of two square matrices, either of which may be empty."""
    corner = np.zeros((len(first), len(second)))
    return np.block([[first, corner], [corner.T, second]])
