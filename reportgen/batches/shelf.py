"""Where rows wait between passes: in memory up to a budget, and beyond it in a temporary file."""

from __future__ import annotations

import math
import os
import tempfile
import weakref
from abc import ABC, abstractmethod
from io import BufferedRandom
from threading import Lock, RLock
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.batches.batch import Batch
from reportgen.batches.places import Kept
from reportgen.frozen import frozen

T = TypeVar("T")

MEMORY_BUDGET = 40 * 2**20  # bytes, for all shelves together
WRITE_BYTES = 2**17  # at a time; whole megabytes can cost Linux five times as much to cache
_WHOLE_IN_SINGLE = 2**24  # single precision holds every whole number up to here


@frozen
class _Spilled:
    offset: int
    length: int
    dtype: np.dtype[Any]
    scale: float | None  # by which `_halved` multiplied it


Slot = NDArray[Any] | _Spilled


class _Memory:
    """Counts the bytes of the shelved arrays that are still alive."""

    def __init__(self) -> None:
        self._held = 0
        self._lock = RLock()  # an array may be collected while its own thread holds the lock

    def admit(self, array: NDArray[Any]) -> bool:
        with self._lock:
            if self._held + array.nbytes > MEMORY_BUDGET:
                return False
            self._add(array.nbytes)
        weakref.finalize(array, self._add, -array.nbytes)
        return True

    def _add(self, size: int) -> None:
        with self._lock:
            self._held += size


_memory = _Memory()


class Shelf:
    """Holds one-dimensional arrays. Its file has no name, so a killed build leaves nothing behind."""

    def __init__(self) -> None:
        self._file: BufferedRandom | None = None
        self._lock = Lock()
        self._name = os.urandom(16)

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels empty, and each process fills one of its own."""
        return _shelf_named, (self._name,)

    def put(self, array: NDArray[Any]) -> Slot:
        array = np.ascontiguousarray(array)  # as from the file: the last bits of a sum can depend on it
        if _memory.admit(array):
            return array
        array, scale = _halved(array)
        with self._lock:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the shelf)
                weakref.finalize(self, self._file.close)
            offset = self._file.seek(0, 2)
            self._file.writelines(
                piece.data for piece in np.array_split(array, array.nbytes // WRITE_BYTES + 1)
            )
            return _Spilled(offset, len(array), array.dtype, scale)

    def get(self, slot: Slot, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        if not isinstance(slot, _Spilled):
            return slot[start:stop]
        array = np.empty((slot.length if stop is None else stop) - start, slot.dtype)
        with self._lock:
            assert self._file is not None
            self._file.seek(slot.offset + start * array.itemsize)
            self._file.readinto(array.data)
        return array if slot.scale is None else _restored(array, slot.scale)


@np.errstate(all="ignore")
def _halved(values: NDArray[Any]) -> tuple[NDArray[Any], float | None]:
    """In four bytes each, if that keeps every bit: 12.345 is 1,234,500 over a scale of 100,000.

    Most measurements have few digits, and writing them costs several times as much as this does.
    """
    if values.dtype == np.int64:
        half, scale = values.astype(np.int32), 1.0
    elif values.dtype == np.float64:
        half = values.astype(np.float32)
        largest = min(float(np.fmax.reduce(np.abs(half), initial=1e-9)), 1e15)
        scale = 10.0 ** math.floor(math.log10(_WHOLE_IN_SINGLE / largest))
        np.rint(np.multiply(values, scale, out=half), out=half)
    else:
        return values, None
    is_exact = np.array_equal(_restored(half, scale).view(np.int64), values.view(np.int64))
    return (half, scale) if is_exact else (values, None)


def _restored(half: NDArray[Any], scale: float) -> NDArray[Any]:
    return half.astype(np.int64) if half.dtype == np.int32 else np.divide(half, scale, dtype=np.float64)


_visiting: weakref.WeakValueDictionary[bytes, Shelf] = weakref.WeakValueDictionary()


def _shelf_named(name: bytes) -> Shelf:
    return _visiting.setdefault(name, Shelf())


class Shelved(ABC, Generic[T]):
    """A part that waits on this process's shelves, and so travels as its rows."""

    @property
    def home(self) -> Kept | None:
        return None

    @abstractmethod
    def read(self) -> T: ...

    def __reduce__(self) -> tuple[Any, ...]:
        return _InHand, (self.read(),)


@frozen
class _InHand(Generic[T]):
    rows: T

    @property
    def home(self) -> None:
        return None

    def read(self) -> T:
        return self.rows


class KeptPart(Shelved[T]):
    """One part of a stretch. If a cluster keeps that, the part travels as a claim on it."""

    def __reduce__(self) -> tuple[Any, ...]:
        is_away = self.home is not None and self.home.cluster is not None
        return (type(self), tuple(vars(self).values())) if is_away else super().__reduce__()


class ShelvedBatch(Shelved[Batch]):
    def __init__(self, batch: Batch, shelf: Shelf) -> None:
        self._shelf = shelf
        self._columns = {key: shelf.put(values) for key, values in batch.columns.items()}
        self._rows = shelf.put(batch.rows)
        self._counts = None if batch.counts is None else shelf.put(batch.counts)
        self.size = sum(values.nbytes for values in (batch.rows, *batch.columns.values()))

    def column(self, key: str) -> NDArray[Any]:
        return self._shelf.get(self._columns[key])

    def read(self, start: int = 0, stop: int | None = None) -> Batch:
        columns = {key: self._shelf.get(slot, start, stop) for key, slot in self._columns.items()}
        counts = None if self._counts is None else self._shelf.get(self._counts, start, stop)
        return Batch(columns, self._shelf.get(self._rows, start, stop), counts)
