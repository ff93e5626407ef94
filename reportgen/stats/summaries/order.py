"""Exact order statistics without sorting every row.

A fine histogram shows which cell holds each wanted rank. Only the rows in those cells are then sorted.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.frozen import frozen
from reportgen.stats.summaries.moments import Observations

_MOST_CELLS = 2**16
_MOST_CELLS_PER_GROUP = 2**11


def type_7_ranks(n: Floats, shares: Sequence[float]) -> tuple[Floats, Floats]:
    """Hyndman and Fan's (1996) type 7: the quantile p stands at rank 1 + (n − 1) p.

    Returns the whole ranks on either side (groups × shares × 2), and how far it is from the lower.
    """
    rank = 1 + np.outer(np.maximum(n - 1, 0), shares)
    return np.stack([np.floor(rank), np.ceil(rank)], axis=-1), rank - np.floor(rank)


def interpolate(neighbours: Floats, fraction: Floats) -> Floats:
    below, above = neighbours[..., 0], neighbours[..., 1]
    return np.where(below == above, below, (1 - fraction) * below + fraction * above)


@frozen
class Grid:
    """Equal cells for each group. Values beyond its ends fall in the outer cells."""

    low: Floats
    high: Floats
    scale: Floats
    cells: int  # per group

    @classmethod
    @np.errstate(all="ignore")
    def around(cls, low: Floats, high: Floats) -> Grid:
        """Any bounds give the right answer; good ones leave few rows to sort."""
        cells = max(16, min(_MOST_CELLS_PER_GROUP, _MOST_CELLS // len(low)))
        margin = 2 * (high - low) / cells
        low, high = low - margin, high + margin
        scale = (cells - 1) / (high - low)
        low, high, scale = np.where(np.isfinite(scale) & (scale > 0), [low, high, scale], 0.0)
        return cls(low, high, scale, cells)

    def locate(self, seen: Observations) -> Integers:
        """Each row's cell, numbered on from one group to the next."""
        low = seen.by_row(self.low)
        position = np.clip(seen.values, low, seen.by_row(self.high))
        position -= low
        position *= seen.by_row(self.scale)
        cell = position.astype(np.int64)
        return cell if seen.groups == 1 else cell + seen.group * self.cells


@frozen
class CellCounts:
    n: Floats
    least: Floats
    greatest: Floats

    @classmethod
    def of(cls, seen: Observations, grid: Grid) -> CellCounts:
        by_cell = Observations(seen.values, grid.locate(seen), seen.groups * grid.cells, seen.counts)
        return cls(by_cell.sizes(), *by_cell.extremes())

    def __add__(self, other: CellCounts) -> CellCounts:
        least, greatest = np.minimum(self.least, other.least), np.maximum(self.greatest, other.greatest)
        return CellCounts(self.n + other.n, least, greatest)

    def find(self, ranks: Floats) -> tuple[Integers, Floats]:
        """The cell that holds each rank (counted through the groups in turn), and the rank within it."""
        reached = np.cumsum(self.n)
        cell = np.searchsorted(reached, ranks)
        return cell, ranks - (reached - self.n)[cell]


def values_at(ascending: Iterable[Observations], groups: Integers, ranks: Floats) -> Floats:
    """The value of the given rank in each given group, from batches in order of value; NaN if unseen."""
    found = np.full(ranks.shape, np.nan)
    for seen in ascending:
        order = np.argsort(seen.group, kind="stable")
        counts = np.ones(len(order)) if seen.counts is None else seen.counts[order]
        sizes = seen.sizes()
        here = (ranks > 0) & (ranks <= sizes[groups])
        before = (np.cumsum(sizes) - sizes)[groups]
        found[here] = seen.values[order[np.searchsorted(np.cumsum(counts), (before + ranks)[here])]]
        ranks = ranks - sizes[groups]
    return found
