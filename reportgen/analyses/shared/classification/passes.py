"""Passes over a Table that every classifier needs: the ROC curve and folds."""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from reportgen.arrays import Flags, Floats, Integers, run_starts
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.stats.classification.folds import FOLDS, dealt_before, fold_of
from reportgen.stats.classification.roc import Roc, roc_from_tallies
from reportgen.stats.discriminant.groups import members

FOLD = "\0fold"
_SCORE, _WIDEST_SCORE = "score", 1e200


def roc_of(
    table: Table, scored: Callable[[Batch], tuple[Floats, Flags]], events: float, others: float, alpha: float
) -> Roc:
    """`scored` gives each row's score (higher means event) and whether it is an event. Both must occur."""

    def marked(batch: Batch) -> dict[str, Floats]:
        """The last bit of each score gives way to whether it is an event's, so one column is sorted."""
        score, is_event = scored(batch)
        # Equal rows must tie, though a matrix product's last bits depend on a row's place in its batch.
        rounded = np.round(np.clip(score, -_WIDEST_SCORE, _WIDEST_SCORE), 10) + 0.0
        return {_SCORE: (rounded.view(np.int64) & ~1 | is_event).view(np.float64)}

    tallies = table.derive(marked).ascending(_SCORE).map(_tallies)
    return roc_from_tallies(_with_ties_joined(tallies), events, others, alpha)


def _tallies(in_order: Batch) -> tuple[Integers, Floats]:
    """The distinct scores' bits, and (events, others) × those scores."""
    bits = in_order[_SCORE].view(np.int64)
    scores, events = bits >> 1, (bits & 1) * in_order.frequencies
    starts = run_starts(scores)
    counts = np.array([events, in_order.frequencies - events])
    return scores[starts], counts if len(starts) == len(bits) else np.add.reduceat(counts, starts, axis=1)


def _with_ties_joined(tallies: Iterator[tuple[Integers, Floats]]) -> Iterator[tuple[Floats, Floats]]:
    """A batch's last score may go on in the next."""
    scores, counts = next(tallies)
    for later_scores, later_counts in tallies:
        if later_scores[0] == scores[-1]:
            later_counts[:, 0] += counts[:, -1]
            counts = counts[:, :-1]
        if counts.size:
            yield counts[0], counts[1]
        scores, counts = later_scores, later_counts
    yield counts[0], counts[1]


def with_folds(table: Table, group_key: str, groups: int) -> Table:
    """Adds the column FOLD, by which each batch is then in order.

    A counted row is split into one row for each fold that its cases fall in.
    """
    sizes = dict(table.map(lambda b: (b.rows[0], np.bincount(b[group_key], b.counts, groups))))
    earlier = accumulate(sizes.values(), initial=np.zeros(groups))
    seen = dict(zip(sizes, earlier, strict=False))  # by a batch's first row

    def in_folds(batch: Batch) -> Batch:
        group, counts = batch[group_key], batch.frequencies
        first_case = np.empty(len(batch), dtype=np.int64)
        for before, positions in zip(seen[batch.rows[0]], members(group, groups), strict=True):
            first_case[positions] = before + np.cumsum(counts[positions]) - counts[positions]
        dealt = _dealt(batch, first_case, group)
        return dealt.take(np.argsort(dealt[FOLD], kind="stable"))

    return table.transform(in_folds).stored()


def folds_of(batch: Batch) -> list[Batch]:
    """Each fold's rows in a batch of `with_folds`. There may be none."""
    edges = np.searchsorted(batch[FOLD], np.arange(FOLDS + 1))
    return [batch.take(slice(start, stop)) for start, stop in pairwise(edges)]


def _dealt(batch: Batch, first_case: Integers, group: Integers) -> Batch:
    if batch.counts is None:
        return Batch({**batch.columns, FOLD: fold_of(first_case, group, FOLDS).astype(np.int8)}, batch.rows)
    past_last_case = first_case + batch.counts.astype(np.int64)
    dealt = dealt_before(past_last_case, group, FOLDS) - dealt_before(first_case, group, FOLDS)
    row, fold = np.nonzero(dealt)
    split, counts = batch.take(row), dealt[row, fold].astype(np.float64)
    return Batch({**split.columns, FOLD: fold.astype(np.int8)}, split.rows, counts)
