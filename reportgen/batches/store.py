"""The columns of a source, in parts that wait on a shelf of whichever process read or computed them."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate
from typing import Any, Protocol, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.batches.passes import Partition, Parts, gathered, read_each, restocked, run_pass, stocked
from reportgen.batches.places import Cluster, Kept, Stock, kept_here
from reportgen.batches.shelf import KeptPart, Shelf, Shelved
from reportgen.frozen import frozen

T = TypeVar("T")
Found = TypeVar("Found", covariant=True)

BATCH_ROWS = 2**17
BATCH_VALUES = 2**22  # so that a batch of a wide table has fewer rows
_LARGE_BLOCK = 31 * 2**20  # bytes; glibc takes no notice of one over 32 MiB


class Reader(Protocol[Found]):
    """Reads one stretch of a source, with the same outcome in any process."""

    def frames(self) -> Iterator[pl.DataFrame]: ...

    def found(self) -> Found:
        """What it learnt, once it has given all its frames."""


class _ShelvedColumn(Shelved[NDArray[Any]]):
    def __init__(self, packed: NDArray[Any], shelf: Shelf) -> None:
        self._shelf, self._slot = shelf, shelf.put(packed)

    def read(self) -> NDArray[Any]:
        return self._shelf.get(self._slot)


@frozen
class _Contents:
    """What is known of a stretch's rows without having them."""

    schema: dict[str, pl.DataType]
    nulls: Counter[str]
    heights: tuple[int, ...]  # of its parts


@frozen
class _Column:
    """One column of a stretch."""

    kept: Kept
    has_nulls: bool  # in any stretch
    shift: int = 0  # added to its values


@frozen
class _Stretch:
    home: Kept
    columns: dict[str, _Column]
    heights: tuple[int, ...]

    def only(self, names: Iterable[str]) -> _Stretch:
        return replace(self, columns={name: self.columns[name] for name in names})


@frozen
class _Frame(KeptPart[pl.DataFrame]):
    stretch: _Stretch
    index: int

    @property
    def home(self) -> Kept:
        return self.stretch.home

    def read(self) -> pl.DataFrame:
        return pl.DataFrame([self._series(name, column) for name, column in self.stretch.columns.items()])

    def _series(self, name: str, column: _Column) -> pl.Series:
        packed = column.kept.stock.items[self.index][name].read()
        return _unpack(name, packed + column.shift if column.shift else packed, column.has_nulls)


class FrameStore:
    """Frames of one schema, in at least one part. Where parts end does not depend on how the frames came."""

    def __init__(self, frames: Iterable[pl.DataFrame]) -> None:
        self._fill([kept_here(*_stock(Shelf(), _recut(frames)))])

    @classmethod
    def read(
        cls, readers: Iterable[Reader[T]], numbering: str, cluster: Cluster | None
    ) -> tuple[FrameStore, list[tuple[int, T]]]:
        """With what each reader found, after the number of rows before its own.

        Each reader numbers its own rows in the column `numbering`, and the store makes the numbers run on.
        """
        shelf = Shelf()
        read = list(stocked((partial(_read, shelf, reader) for reader in readers), cluster))
        store = cls._of([(kept, contents) for kept, (contents, _found) in read], numbering)
        starts = accumulate((sum(contents.heights) for _kept, (contents, _found) in read), initial=0)
        return store, [
            (start, found) for (_kept, (_contents, found)), start in zip(read, starts, strict=False)
        ]

    def __len__(self) -> int:
        return sum(len(stretch.heights) for stretch in self._stretches.all)

    def parts(self, columns: Sequence[str] | None = None) -> Sequence[Partition[pl.DataFrame]]:
        stretches = (each if columns is None else each.only(columns) for each in self._stretches.all)
        return [_Frame(stretch, index) for stretch in stretches for index in range(len(stretch.heights))]

    def frame(self, index: int) -> pl.DataFrame:
        return next(read_each([self.parts()[index]]))

    def frames(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """Brings every row to this process. A pass leaves them where they are."""
        return read_each(self.parts(columns))

    def map(self, columns: Sequence[str] | None, summarise: Callable[[pl.DataFrame], T]) -> Iterator[T]:
        """A pass, as `Table.map` is: `summarise` may run in another process."""
        return run_pass(summarise, self.parts(columns))

    def total(
        self,
        columns: Sequence[str],
        summarise: Callable[[pl.DataFrame], T],
        merge: Callable[[T, T], T] = operator.add,
    ) -> T:
        return reduce(merge, gathered(summarise, self.parts(columns), lambda found: reduce(merge, found)))

    def where(self, columns: Sequence[str], condition: pl.Expr) -> pl.DataFrame:
        """The few rows that meet a condition."""
        return self.total(columns, lambda frame: frame.filter(condition), pl.DataFrame.vstack)

    def head(self, rows: int, column: str) -> pl.Series:
        """From only the parts that hold them."""
        heights = (height for stretch in self._stretches.all for height in stretch.heights)
        needed = 1 + sum(end < rows for end in accumulate(heights))
        return pl.concat(read_each(self.parts([column])[:needed])).to_series().head(rows)

    def column(self, name: str) -> Iterator[pl.Series]:
        return (frame.to_series() for frame in self.frames([name]))

    def distinct(self, name: str, most: int) -> list[object]:
        """A column's values in the order met. The search stops once it has found more than `most`."""
        found: dict[object, None] = {}
        for values in self.map(
            [name], lambda f: f[name].drop_nulls().unique(maintain_order=True)[: most + 1]
        ):
            found.update(dict.fromkeys(values))
            if len(found) > most:
                break
        return list(found)

    def transformed(self, step: Callable[[pl.DataFrame], pl.DataFrame]) -> FrameStore:
        """A pass that gives each part other rows."""
        shelf = Shelf()
        return self._of(list(restocked(step, self.parts(), lambda frames: _stock(shelf, _regrouped(frames)))))

    def with_columns(
        self, using: Sequence[str], compute: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> FrameStore:
        """A pass that computes columns, which are new or replace others. The rest are shared, not copied."""
        changed = self._of(list(restocked(compute, self.parts(using), partial(_stock, Shelf()))))
        changed.nulls.update({name: n for name, n in self.nulls.items() if name not in changed.schema})
        changed.schema = self.schema | changed.schema
        changed._stretches = Parts(
            replace(old, columns=old.columns | new.columns)
            for old, new in zip(self._stretches.all, changed._stretches.all, strict=True)
        )
        return changed

    def without(self, column: str) -> FrameStore:
        changed = copy(self)
        changed.schema = {name: dtype for name, dtype in self.schema.items() if name != column}
        changed._stretches = Parts(stretch.only(changed.schema) for stretch in self._stretches.all)
        return changed

    @classmethod
    def _of(cls, made: Sequence[tuple[Kept, _Contents]], numbering: str | None = None) -> FrameStore:
        store = cls.__new__(cls)
        store._fill(made, numbering)
        return store

    def _fill(self, made: Sequence[tuple[Kept, _Contents]], numbering: str | None = None) -> None:
        """A stretch that has no rows is left out, unless none has any."""
        self.schema: dict[str, pl.DataType] = dict(made[0][1].schema)
        self.nulls: Counter[str] = Counter()  # how many values each column lacks
        for _kept, contents in made:
            self.nulls.update(contents.nulls)
        self.rows, stretches = 0, []
        for kept, contents in [each for each in made if any(each[1].heights)] or made[:1]:
            columns = {
                name: _Column(kept, self.nulls[name] > 0, self.rows if name == numbering else 0)
                for name in self.schema
            }
            stretches.append(_Stretch(kept, columns, contents.heights))
            self.rows += sum(contents.heights)
        self._stretches = Parts(stretches)


def _read(shelf: Shelf, reader: Reader[T]) -> tuple[Stock[Any], tuple[_Contents, T]]:
    _keep_freed_memory()
    stock, contents = _stock(shelf, _recut(reader.frames()))
    return stock, (contents, reader.found())


def _keep_freed_memory() -> None:
    """glibc hands each batch's arrays back to the system, and faulting them in again can double a fit.

    Once it has freed a larger block, it keeps them (M_MMAP_THRESHOLD, in mallopt's manual).
    """
    np.empty(_LARGE_BLOCK, np.uint8)


def _stock(shelf: Shelf, frames: Iterable[pl.DataFrame]) -> tuple[Stock[Any], _Contents]:
    schema: dict[str, pl.DataType] = {}
    nulls, heights, parts, size = Counter[str](), [], [], 0
    for frame in frames:
        schema.update(frame.schema)
        nulls.update({column.name: column.null_count() for column in frame})
        heights.append(frame.height)
        parts.append({column.name: _ShelvedColumn(_pack(column), shelf) for column in frame})
        size += int(frame.estimated_size())
    return Stock(parts, size), _Contents(schema, nulls, tuple(heights))


def _batch_rows(columns: int) -> int:
    """Depends on nothing else, since the last bits of a sum depend on where batches end."""
    return min(BATCH_ROWS, BATCH_VALUES // columns)


def pack_frame(frame: pl.DataFrame) -> NDArray[np.uint8]:
    return np.frombuffer(frame.write_ipc_stream(None).getbuffer(), np.uint8)


def unpack_frame(array: NDArray[Any]) -> pl.DataFrame:
    return pl.read_ipc_stream(array.tobytes())


def _recut(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: pl.DataFrame | None = None
    any_given = False
    for frame in frames:
        waiting = frame if waiting is None else waiting.vstack(frame)
        while waiting.height >= (rows := _batch_rows(waiting.width)):
            yield waiting.head(rows)
            waiting, any_given = waiting.slice(rows), True
    if waiting is not None and (waiting.height or not any_given):
        yield waiting


def _regrouped(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Long frames are cut, and short neighbours joined whole, since every part costs time in every pass."""
    waiting = next(frames)
    rows = _batch_rows(waiting.width)
    for frame in frames:
        if waiting.height + frame.height <= rows or frame.is_empty():
            waiting = waiting.vstack(frame)
        else:
            yield from waiting.iter_slices(rows)
            waiting = frame
    yield from waiting.iter_slices(rows) if waiting.height > rows else [waiting]


def _pack(column: pl.Series) -> NDArray[Any]:
    """Numbers as they are, with NaN for missing; anything else as Arrow bytes."""
    if column.dtype == pl.Float64 or (column.dtype == pl.Int64 and not column.has_nulls()):
        return column.to_numpy()
    return pack_frame(column.to_frame())


def _unpack(name: str, array: NDArray[Any], has_nulls: bool) -> pl.Series:
    if array.dtype == np.uint8:
        return unpack_frame(array).to_series()
    return pl.Series(name, array, nan_to_null=has_nulls)
