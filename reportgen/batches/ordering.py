"""Sorting and grouping of more rows than memory holds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from reportgen.arrays import distinct_keys
from reportgen.batches import store
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.shelf import Shelf, Shelved, ShelvedBatch

_SAMPLES_PER_BATCH = 64
_BATCHES_PER_BUCKET = 2


class _Bucket(Shelved[Batch]):
    """The rows in one range of values: a stretch of each sorted run."""

    def __init__(self, runs: Sequence[ShelvedBatch], starts: np.ndarray, stops: np.ndarray) -> None:
        self._runs, self._starts, self._stops = runs, starts, stops

    def read(self) -> Batch:
        stretches = zip(self._runs, self._starts, self._stops, strict=True)
        return concatenate([run.read(start, stop) for run, start, stop in stretches if stop > start])


def buckets(sorted_runs: Iterable[Batch], by: str, ties_together: bool) -> Iterator[Shelved[Batch]]:
    """A sample sort: the runs are shelved and cut at the same values, so that each bucket is sorted alone.

    Odd buckets hold the rows equal to a splitter, of which there may be any number.
    """
    shelf, runs, samples = Shelf(), [], [np.empty(0)]
    step = max(1, store.BATCH_ROWS // _SAMPLES_PER_BATCH)
    for run in sorted_runs:
        samples.append(run[by][::step].copy())
        runs.append(ShelvedBatch(run, shelf))
    per_bucket = _BATCHES_PER_BUCKET * store.BATCH_ROWS // step
    splitters = np.unique(np.sort(np.concatenate(samples))[per_bucket::per_bucket])
    edges = np.array([_cut(run.column(by), splitters) for run in runs]).T
    for position, (starts, stops) in enumerate(pairwise(edges)):
        filled = np.flatnonzero(stops > starts)
        if position % 2 and not ties_together:
            yield from (_Bucket([runs[at]], starts[[at]], stops[[at]]) for at in filled)
        elif len(filled):
            yield _Bucket(runs, starts, stops)


def _cut(keys: np.ndarray, splitters: np.ndarray) -> np.ndarray:
    sides = [np.searchsorted(keys, splitters, "left"), np.searchsorted(keys, splitters, "right")]
    return np.concatenate([[0], np.column_stack(sides).ravel(), [len(keys)]])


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
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    sums = {key: np.add.reduceat(values, starts) for key, values in in_order.columns.items() if key != by}
    counts = np.add.reduceat(in_order.frequencies, starts)
    return Batch({by: keys[starts], **sums}, in_order.rows[starts], counts)


def sort(batch: Batch, by: str) -> Batch:
    return batch.take(_stable_order(batch[by]))


def sort_values(batch: Batch, by: str) -> Batch:
    """One column, and any counts. Without those, nothing need follow the values, which is far quicker."""
    alone = Batch({by: batch[by]}, np.zeros(len(batch), np.int8), batch.counts)
    return sort(alone, by) if batch.counts is not None else Batch({by: np.sort(batch[by])}, alone.rows)


def _stable_order(keys: np.ndarray) -> np.ndarray:
    """numpy's unstable sort is vectorised, and several times quicker even with the ties put right after."""
    order = np.argsort(keys)
    in_order = keys[order]
    is_new = in_order[1:] != in_order[:-1]
    if is_new.all():
        return order
    rank = np.append(0, np.cumsum(is_new))
    return np.asarray(np.sort((rank << 32) | order) & 0xFFFFFFFF)
