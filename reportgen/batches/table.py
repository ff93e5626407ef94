"""The rows that one analysis uses, as batches of arrays.

An analysis is a few passes of "summarise a batch, merge the summaries". A small file is one batch.
Every function that is given to a Table may run in another process, so it changes nothing outside itself,
and reads no rows but those of its batch.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import chain
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.batches import ordering
from reportgen.batches.batch import Batch
from reportgen.batches.passes import Partition, Parts, gathered, map_in_order, read_each, restocked, run_pass
from reportgen.batches.places import Kept, Stock
from reportgen.batches.shelf import KeptPart, Shelf, ShelvedBatch
from reportgen.frozen import frozen

T = TypeVar("T")
Step = Callable[[Any], Iterable[Batch]]  # the first is given what a part reads, and the others a batch


@frozen
class Table:
    """Parts, and the steps that make batches of each. It reads the same every time. No batch is empty."""

    parts: Parts[Partition[Any]]
    steps: tuple[Step, ...] = ()

    @classmethod
    def of(cls, batches: Iterable[Batch]) -> Table:
        """Stores batches that are made in one place, as they must be if each depends on those before."""
        shelf = Shelf()
        return cls(Parts(ShelvedBatch(batch, shelf) for batch in batches))

    def batches(self) -> Iterator[Batch]:
        return self.map(lambda batch: batch) if self.steps else read_each(self.parts.all)

    def map(self, summarise: Callable[[Batch], T]) -> Iterator[T]:
        """Each batch's summary, in order; several are computed at once."""
        return chain.from_iterable(run_pass(self._work(summarise, list), self.parts.all))

    def total(self, summarise: Callable[[Batch], T], merge: Callable[[T, T], T] = operator.add) -> T:
        """One pass. Summaries merge in order, whoever computes them: by part, by stretch, and then all."""
        work = self._work(summarise, partial(_merged, merge))
        by_stretch = gathered(work, self.parts.all, lambda found: _merged(merge, chain.from_iterable(found)))
        return reduce(merge, chain.from_iterable(by_stretch))

    def split(self, step: Callable[[Batch], Iterable[Batch]]) -> Table:
        """Any number of batches in place of each, computed afresh on each pass."""
        return Table(self.parts, (*self.steps, step))

    def transform(self, change: Callable[[Batch], Batch]) -> Table:
        return self.split(lambda batch: filter(len, [change(batch)]))

    def derive(self, compute: Callable[[Batch], Mapping[str, NDArray[Any]]]) -> Table:
        """The same rows and counts with other columns."""
        return self.split(lambda batch: [Batch(compute(batch), batch.rows, batch.counts)])

    def where(self, condition: Callable[[Batch], NDArray[np.bool_]]) -> Table:
        return self.transform(lambda batch: batch.take(condition(batch)))

    def stored(self) -> Table:
        """The same batches, computed once: for a table that is costly to make and is read several times."""
        stretches = restocked(self._work(lambda batch: batch, list), self.parts.all, partial(_stock, Shelf()))
        return Table(Parts(_KeptBatch(kept, index) for kept, count in stretches for index in range(count)))

    def sorted(self, by: str) -> Table:
        """Ascending; rows that tie keep their order."""
        return self._in_order(by, ordering.sort, ties_together=False)

    def ascending(self, by: str) -> Table:
        """The values of one column, sorted, with their counts but not their rows' numbers."""
        return self._in_order(by, ordering.sort_values, ties_together=False)

    def grouped(self, by: str) -> Table:
        """Sorted, and cut so that rows that share a value of `by` are in the same batch."""
        return self._in_order(by, ordering.sort, ties_together=True)

    def tallied(self, by: str) -> Table:
        """One row for each distinct value of `by`, ascending, however many rows tie.

        `counts` is how many rows had the value; other columns hold their count-weighted sums.
        """
        tallies = self.transform(partial(ordering.tally, by=by)).grouped(by)
        return tallies.transform(partial(ordering.merge_tallies, by=by))

    def divided(self, by: str) -> dict[int, Table]:
        """The rows of each code in `by`, which read no others."""
        pieces = self.sorted(by).split(partial(ordering.cut_between_values, by=by)).stored()
        parts = defaultdict(list)
        for part, code in zip(pieces.parts.all, pieces.map(lambda batch: int(batch[by][0])), strict=True):
            parts[code].append(part)
        return {code: Table(Parts(own)) for code, own in parts.items()}

    def _in_order(self, by: str, order: Callable[..., Batch], ties_together: bool) -> Table:
        sort = partial(order, by=by)
        return Table(Parts(ordering.buckets(self.map(sort), by, ties_together))).transform(sort)

    def _work(
        self, summarise: Callable[[Batch], T], gather: Callable[[Iterator[T]], list[T]]
    ) -> Callable[[Any], list[T]]:
        steps, is_alone = self.steps, len(self.parts.all) == 1

        def work(rows: Any) -> list[T]:
            batches: Iterable[Batch] = [rows]
            for step in steps:
                batches = chain.from_iterable(map(step, batches))
            if is_alone and len(batches := list(batches)) > 1:  # or else the other threads would stand idle
                return gather(map_in_order(summarise, batches))
            return gather(map(summarise, batches))

        return work


@frozen
class _KeptBatch(KeptPart[Batch]):
    kept: Kept
    index: int

    @property
    def home(self) -> Kept:
        return self.kept

    def read(self) -> Batch:
        batch: Batch = self.kept.stock.items[self.index].read()
        return batch


def _stock(shelf: Shelf, by_part: Iterator[list[Batch]]) -> tuple[Stock[ShelvedBatch], int]:
    shelved = [ShelvedBatch(batch, shelf) for batch in chain.from_iterable(by_part)]
    return Stock(shelved, sum(batch.size for batch in shelved)), len(shelved)


def merge_each(first: Sequence[Any], second: Sequence[Any]) -> Any:
    """A `merge` for summaries that are lists or tuples of things that add."""
    return [a + b for a, b in zip(first, second, strict=True)]


def _merged(merge: Callable[[T, T], T], summaries: Iterator[T]) -> list[T]:
    """One summary, or none for a part that has no batches left."""
    for first in summaries:
        return [reduce(merge, summaries, first)]
    return []
