"""Sorting, grouping and ranking of more rows than memory holds.

Each is a sample sort: every batch is sorted and shelved as a run, and the runs are all cut at the same
values, so that each bucket can be sorted alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from reportgen.arrays import Floats, Integers, distinct_keys, run_starts
from reportgen.batches import store
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.passes import map_in_order
from reportgen.batches.shelf import Shelf, Shelved, ShelvedBatch, Slot

_SAMPLES_PER_BATCH = 64
_BATCHES_PER_BUCKET = 2


class _Bucket(Shelved[Batch]):
    """The rows in one range of values: a stretch of each run."""

    def __init__(self, runs: Sequence[ShelvedBatch], starts: Integers, stops: Integers) -> None:
        self._runs, self.starts, self.stops = runs, starts, stops

    def read(self) -> Batch:
        stretches = zip(self._runs, self.starts, self.stops, strict=True)
        return concatenate([run.read(start, stop) for run, start, stop in stretches if stop > start])


class _Runs:
    def __init__(self, by: str) -> None:
        self._by, self._shelf, self._step = by, Shelf(), max(1, store.BATCH_ROWS // _SAMPLES_PER_BATCH)
        self._runs: list[ShelvedBatch] = []
        self._samples = [np.empty((0, 3))]  # a value, its run, and its position there

    def add(self, run: Batch) -> None:
        at = np.arange(0, len(run), self._step)
        self._samples.append(np.column_stack([run[self._by][at], np.full(len(at), len(self._runs)), at]))
        self._runs.append(ShelvedBatch(run, self._shelf))

    def buckets(self, ties_together: bool) -> list[_Bucket]:
        samples, per_bucket = np.vstack(self._samples), _BATCHES_PER_BUCKET * store.BATCH_ROWS // self._step
        splitters = samples[np.argsort(samples[:, 0], kind="stable")[per_bucket::per_bucket]]
        edges = np.array([self._cut(number, splitters, ties_together) for number in range(len(self._runs))])
        return [_Bucket(self._runs, *ends) for ends in pairwise(edges.T) if (ends[1] > ends[0]).any()]

    def _cut(self, number: int, splitters: Floats, ties_together: bool) -> Integers:
        """Where ties may part, a cut falls just before the splitter's own row, however many tie with it."""
        keys, (values, runs, positions) = self._runs[number].column(self._by), splitters.T
        cuts = np.searchsorted(keys, values)
        if not ties_together:
            past_ties = np.searchsorted(keys, values, "right")
            cuts = np.select([number < runs, number == runs], [past_ties, positions], cuts).astype(np.int64)
        return np.concatenate([[0], cuts, [len(keys)]])


def buckets(sorted_runs: Iterable[Batch], by: str, ties_together: bool) -> Sequence[Shelved[Batch]]:
    runs = _Runs(by)
    for run in sorted_runs:
        runs.add(run)
    return runs.buckets(ties_together)


class Ranking:
    """The mean ranks of one column, with its rows left in their order: only distinct values are sorted."""

    _VALUE = "value"

    def __init__(self) -> None:
        self._runs, self._shelf = _Runs(self._VALUE), Shelf()
        self._places: list[Slot] = []

    @classmethod
    def tally(cls, values: Floats, counts: Floats | None) -> tuple[Batch, np.ndarray]:
        """A batch's distinct values with their counts, and each row's place among them."""
        distinct, places = distinct_keys(values)
        tied = np.bincount(places, counts).astype(np.float64)
        return Batch({cls._VALUE: distinct}, np.zeros(len(tied), np.int8), tied), places.astype(np.int32)

    def add(self, tallied: Batch, places: np.ndarray) -> None:
        self._runs.add(tallied)
        self._places.append(self._shelf.put(places))

    def ranks(self) -> Iterator[Floats]:
        """Of each batch that was added."""
        buckets, shelf, slots, passed = self._runs.buckets(ties_together=True), self._shelf, [], 0.0
        for within, cases in map_in_order(self._ranks_within, buckets):
            slots.append(shelf.put(within + passed))
            passed += cases
        edges = [np.append(0, np.cumsum(bucket.stops - bucket.starts)) for bucket in buckets]  # of its runs

        def of_batch(number: int) -> Floats:
            pieces = [
                shelf.get(slot, *at[number : number + 2]) for slot, at in zip(slots, edges, strict=True)
            ]
            return np.concatenate(pieces).take(shelf.get(self._places[number]))

        return map_in_order(of_batch, range(len(self._places)))

    def _ranks_within(self, bucket: _Bucket) -> tuple[Floats, float]:
        rows = bucket.read()
        tallied, places = self.tally(rows[self._VALUE], rows.counts)
        reached = np.cumsum(tallied.frequencies)
        return (reached - (tallied.frequencies - 1) / 2).take(places), float(reached[-1])


def tally(batch: Batch, by: str) -> Batch:
    (keys, group), counts = distinct_keys(batch[by]), batch.counts
    first = np.full(len(keys), len(batch))
    np.minimum.at(first, group, np.arange(len(batch)))
    sums = {
        key: np.bincount(group, values if counts is None else values * counts)
        for key, values in batch.columns.items()
        if key != by
    }
    return Batch({by: keys, **sums}, batch.rows[first], np.bincount(group, counts).astype(np.float64))


def merge_tallies(in_order: Batch, by: str) -> Batch:
    keys = in_order[by]
    starts = run_starts(keys)
    sums = {key: np.add.reduceat(values, starts) for key, values in in_order.columns.items() if key != by}
    counts = np.add.reduceat(in_order.frequencies, starts)
    return Batch({by: keys[starts], **sums}, in_order.rows[starts], counts)


def cut_between_values(in_order: Batch, by: str) -> list[Batch]:
    edges = [*run_starts(in_order[by]), len(in_order)]
    return [in_order.take(slice(start, stop)) for start, stop in pairwise(edges)]


def sort(batch: Batch, by: str) -> Batch:
    keys = batch[by]
    return batch if (keys[1:] >= keys[:-1]).all() else batch.take(_stable_order(keys))


def sort_values(batch: Batch, by: str) -> Batch:
    """One column, and any counts. Without those, nothing need follow the values, which is far quicker."""
    alone = Batch({by: batch[by]}, np.zeros(len(batch), np.int8), batch.counts)
    return sort(alone, by) if batch.counts is not None else Batch({by: np.sort(batch[by])}, alone.rows)


def _stable_order(keys: np.ndarray) -> np.ndarray:
    """numpy's unstable sort is vectorised, and several times quicker even with the ties put right after."""
    if keys.dtype.kind == "i" and keys.min() >= -(2**15) and keys.max() < 2**15:  # as codes are: by radix
        return np.argsort(keys.astype(np.int16), kind="stable")
    order = np.argsort(keys)
    in_order = keys[order]
    is_new = in_order[1:] != in_order[:-1]
    if is_new.all():
        return order
    rank = np.append(0, np.cumsum(is_new))
    return np.asarray(np.sort((rank << 32) | order) & 0xFFFFFFFF)
