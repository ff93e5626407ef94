"""Which rows a plot of large data shows: a seeded sample, and the most extreme."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from reportgen.arrays import Flags, Floats, Integers
from reportgen.frozen import frozen

SEED = 1877  # of every sample, fold and simulation in the product
PLOTTED_ROWS = 2_000


@frozen
class TopRows:
    """The `size` rows of highest priority so far, highest first; ties go to the earlier row."""

    size: int
    priority: Floats
    rows: Integers
    values: Floats  # rows × whatever the caller keeps of each

    @classmethod
    def of(cls, size: int, priority: Floats, rows: Integers, *columns: Floats | Integers | Flags) -> TopRows:
        """Each of `columns` has one value, or one row of values, for each row."""
        candidates = _highest(priority, size)
        best = candidates[np.lexsort((rows[candidates], -priority[candidates]))[:size]]
        values = np.column_stack([column[best] for column in columns]).astype(np.float64, copy=False)
        return cls(size, priority[best], rows[best], values)

    @classmethod
    def greatest(cls, values: Floats, rows: Integers, kept: Floats | None = None) -> TopRows:
        """Just one, of at least one row, without sorting. It keeps its value, or else that in `kept`."""
        at = [values.argmax()]
        return cls.of(1, values[at], rows[at], (values if kept is None else kept)[at])

    def __add__(self, other: TopRows) -> TopRows:
        priority = np.concatenate([self.priority, other.priority])
        rows = np.concatenate([self.rows, other.rows])
        return TopRows.of(self.size, priority, rows, np.vstack([self.values, other.values]))


def _highest(priority: Floats, size: int) -> Integers:
    """The positions of the `size` highest, and of any ties. A thinned copy gives a floor for them cheaply."""
    if len(priority) <= size:
        return np.arange(len(priority))
    thinned = priority[:: max(1, math.isqrt(len(priority) // size))]
    above = np.flatnonzero(priority >= np.partition(thinned, -size)[-size])
    return np.compress(priority[above] >= np.partition(priority[above], -size)[-size], above)


def sample_rows(
    rows: Integers, *columns: Floats | Integers | Flags, size: int = PLOTTED_ROWS, among: int = 1
) -> TopRows:
    """A simple random sample that batches can merge.

    Given how many rows it is drawn from in all, a batch passes over those that stand no chance.
    """
    priority = uniform_by_row(rows)
    hopeful = int(np.count_nonzero(priority >= 1 - (2 * size + 100) / among))
    return replace(TopRows.of(min(size, max(hopeful, 1)), priority, rows, *columns), size=size)


def uniform_by_row(rows: Integers, seed: int = SEED) -> Floats:
    """A number in [0, 1) that depends on the row's number alone, not on its batch (SplitMix64)."""
    state = rows.astype(np.uint64)
    state *= np.uint64(0x9E3779B97F4A7C15)
    state += np.uint64(seed)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state ^= state >> np.uint64(shift)
        state *= np.uint64(factor)
    state ^= state >> np.uint64(31)
    return np.asarray((state >> np.uint64(11)).view(np.int64) * 2.0**-53)


def jitter(points: int, width: float, seed: int = SEED) -> Floats:
    """Offsets, spread evenly over `width` about 0, that let equal values be told apart in a figure."""
    return width * (uniform_by_row(np.arange(points), seed) - 0.5)
