"""Where the fitted rows lie among the design's columns: what is typical, and what is an extrapolation."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from reportgen.arrays import Flags, Floats
from reportgen.frozen import frozen
from reportgen.stats.compact import Predictors, beyond, condensed, squared_lengths
from reportgen.stats.likelihood.cases import Basis
from reportgen.stats.scatter import Scatter, column_lengths

_ROUNDING = 1e-9  # a fitted row, given again, is not an extrapolation


@frozen
class Region:
    """`lows`, `highs` and `reach` are single rows' values, and are NaN where they are not known."""

    means: Floats
    sds: Floats  # over n
    lows: Floats
    highs: Floats
    basis: Basis  # orthonormal on the fitted rows
    reach: float = math.nan  # the greatest `remoteness` among them, which takes a further pass

    @classmethod
    def of(cls, scatter: Scatter, lows: Floats, highs: Floats, basis: Basis) -> Region:
        """Any columns beyond those of the basis are ignored."""
        sds, own = column_lengths(scatter.r) / math.sqrt(scatter.weight), slice(len(basis.centre))
        return cls(scatter.mean[own], sds[own], lows[own], highs[own], basis)

    def without_extremes(self) -> Region:
        unknown = np.full(len(self.lows), np.nan)
        return replace(self, lows=unknown, highs=unknown, reach=math.nan)

    def remoteness(self, x: Predictors) -> Floats:
        """x'(X'X)⁻¹x, up to a constant factor."""
        return squared_lengths(self.basis.rows(x))

    def extrapolates(self, x: Predictors) -> Flags | None:
        """Beyond any column's range, or beyond their joint hull by leverage. None if that is not known."""
        if math.isnan(self.reach):
            return None
        margin = _ROUNDING * (self.highs - self.lows)
        z = condensed(x - self.basis.centre, *self.basis.gradient)
        is_remote = squared_lengths(z) > self.reach * (1 + _ROUNDING)
        return beyond(x, self.lows - margin, self.highs + margin) | is_remote

    def share_at_high(self, column: int) -> float | None:
        """If the column has just two values, as it does when its variance is (high − mean)(mean − low)."""
        width = self.highs[column] - self.lows[column]
        share = float((self.means[column] - self.lows[column]) / width)
        return share if math.isclose((self.sds[column] / width) ** 2, share * (1 - share)) else None

    def is_mark(self, column: int) -> bool:
        """Whether it has just two values 1 apart, such as 0 and 1, and so acts as a category does."""
        return self.highs[column] - self.lows[column] == 1 and self.share_at_high(column) is not None

    def typical_values(self, column: int) -> tuple[float, float, float]:
        """Round values at the mean and up to an SD either side, short of the extremes; a mark's own."""
        mean, lowest, highest = float(self.means[column]), float(self.lows[column]), float(self.highs[column])
        if self.is_mark(column):
            return lowest, lowest + 0.5, highest
        below = above = float(self.sds[column])
        while below > 0.9 * (mean - lowest) > 0:
            below /= 2
        while above > 0.9 * (highest - mean) > 0:
            above /= 2
        places = 1 - math.floor(math.log10(min(below, above)))
        return round(mean - below, places), round(mean, places), round(mean + above, places)

    def round_step(self, column: int) -> float:
        """1, unless that is far beyond the column's spread or lost in it: then a power of ten."""
        sd = float(self.sds[column])
        return 1.0 if sd == 0 or 0.1 <= sd < 1000 else 10.0 ** math.floor(math.log10(sd))
