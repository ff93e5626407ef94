"""A stored model's large matrices, in binary: every digit, in under half the room and a fraction of the time.

They grow with the square of the coefficients, and most are triangular, so their zeros are left out.
"""

from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from reportgen.arrays import Floats

MOST_PLAIN_CELLS = 2_500  # up to here a matrix is written as lists, which people can read
_DOUBLE = "<f8"


def packed(matrix: Floats) -> dict[str, Any]:
    """`nonzero` has a bit for each cell, row by row, and `values` has the cells that it marks."""
    is_nonzero = matrix != 0
    return {
        "shape": list(matrix.shape),
        "nonzero": b64encode(np.packbits(is_nonzero).tobytes()).decode(),
        "values": b64encode(matrix[is_nonzero].astype(_DOUBLE).tobytes()).decode(),
    }


def is_packed(stored: object) -> bool:
    return isinstance(stored, dict) and stored.keys() == {"shape", "nonzero", "values"}


def unpacked(stored: dict[str, Any]) -> Floats:
    """Raises ValueError or TypeError if it has been damaged."""
    rows, columns = stored["shape"]
    if not (type(rows) is type(columns) is int and min(rows, columns) > 0):
        raise ValueError("that is no shape")
    bits = np.unpackbits(np.frombuffer(b64decode(stored["nonzero"]), np.uint8))
    is_nonzero = bits[: rows * columns].reshape(rows, columns).astype(bool)
    values = np.frombuffer(b64decode(stored["values"]), _DOUBLE)
    if len(values) != is_nonzero.sum():
        raise ValueError("the values do not fit their places")
    matrix = np.zeros(is_nonzero.shape)
    matrix[is_nonzero] = values
    return matrix
