"""Whether residuals are alike: within groups, or from one row to the next."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Flags, Floats, distinct_keys
from reportgen.frozen import frozen
from reportgen.stats.distributions import normal_cdf
from reportgen.stats.estimates import FTest
from reportgen.stats.sample import uniform_by_row

MOST_GROUPS = 2_000  # of more, a seeded sample is judged, each with all its rows
_MOST_UNEVEN = 0.6  # the SD of the groups' sizes, over their mean
_SORTED = 0.2  # of the steps down (or up) that a random order would have
_LOPSIDED = 4  # standard deviations
_NEARLY_ALL = 0.9
_LEAST_TIED_STEPS = 8


@frozen
class GroupSums:
    """Of residuals, for each value of a key. Those of batches add."""

    keys: Floats  # ascending
    sums: Floats  # (cases, Σ e, Σ e², rows) × groups

    @classmethod
    def of(cls, keys: Floats, residuals: Floats, counts: Floats | None) -> GroupSums:
        distinct, group = distinct_keys(keys)
        rows, totals = np.bincount(group), residuals if counts is None else counts * residuals
        cases = rows if counts is None else np.bincount(group, counts)
        sums, squares = np.bincount(group, totals), np.bincount(group, totals * residuals)
        return _drawn(distinct, [cases, sums, squares, rows])

    def __add__(self, other: GroupSums) -> GroupSums:
        distinct, group = distinct_keys(np.append(self.keys, other.keys))
        return _drawn(distinct, [np.bincount(group, term) for term in np.hstack([self.sums, other.sums])])

    @property
    def repeated(self) -> int:
        """How many groups have several rows. The cases that one row counts are alike by definition."""
        return int((self.sums[3] > 1).sum())

    @property
    def are_even(self) -> bool:
        """Subjects have about as many rows each, while a measurement has common values and rare ones."""
        sizes = self.sums[0]
        return bool(sizes.std() <= _MOST_UNEVEN * sizes.mean() and self.repeated >= 0.8 * len(sizes))

    def test(self, degree: int = 0) -> FTest | None:
        """The analysis of variance between groups, beyond a polynomial in the order of their keys."""
        sizes, totals, squares, _rows = self.sums
        df1, df2 = len(sizes) - degree - 1, round(sizes.sum()) - len(sizes)
        if df1 < 1 or df2 < 1:
            return None
        roots = np.sqrt(sizes)
        trend = np.linalg.qr(np.vander(np.linspace(-1, 1, len(sizes)), degree + 1) * roots[:, None])[0]
        means = totals / roots
        between = float(((means - trend @ (trend.T @ means)) ** 2).sum())
        within = max(float(squares.sum() - means @ means), 1e-12 * between, 1e-300)
        return FTest.of(between / df1 / (within / df2), df1, df2)


def _drawn(distinct: Floats, terms: Sequence[NDArray[Any]]) -> GroupSums:
    sums = np.array(terms, np.float64)
    if len(distinct) <= MOST_GROUPS:
        return GroupSums(distinct, sums)
    lots = _lot(distinct)
    drawn = lots >= np.partition(lots, -MOST_GROUPS)[-MOST_GROUPS]
    return GroupSums(distinct[drawn], sums[:, drawn])


def _lot(keys: Floats) -> Floats:
    return uniform_by_row((keys + 0.0).view(np.int64))


def lag_correlation(residuals: Floats, pairs: Flags | None = None) -> tuple[float, float]:
    """Between each residual and the next, for all such pairs or some; and the p that it is above 0."""
    before, after = residuals[:-1], residuals[1:]
    if pairs is not None:
        before, after = before[pairs], after[pairs]
    size = math.sqrt(float(before @ before) * float(after @ after))
    if not size:
        return 0.0, 1.0
    r, n = float(before @ after) / size, len(before)
    return r, normal_cdf(-(r + 1 / len(residuals)) * math.sqrt(n))  # residuals sum to 0, so r is biased


def about_group_means(residuals: Floats, keys: Floats) -> Floats:
    group = np.unique(keys, return_inverse=True)[1]
    return np.asarray(residuals - (np.bincount(group, residuals) / np.bincount(group))[group])


def is_sorted_by(y: Floats, x: Floats) -> bool:
    """Whether the rows were put in the order of y: throughout, in runs, or wherever x is the same.

    If some predictor rises or falls from nearly every row to the next, that is their order, and y follows it.
    """
    steps, moves = np.diff(y), np.diff(x, axis=0)
    if (np.maximum((moves > 0).mean(axis=0), (moves < 0).mean(axis=0)) >= _NEARLY_ALL).any():
        return False
    along, against = _by_direction(steps)
    shares = np.unique(y, return_counts=True)[1] / len(y)
    are_rare = len(against) <= _SORTED * len(steps) * (1 - shares @ shares) / 2
    # In a random order, steps up less steps down have the variance n/3 (Moore and Wallis, 1943).
    is_lopsided = len(along) - len(against) > _LOPSIDED * math.sqrt(len(y) / 3)
    # A new run starts with a jump, where a trend has only small setbacks.
    if (are_rare or is_lopsided) and (not len(against) or np.median(against) >= np.median(along)):
        return True
    along, against = _by_direction(steps[~moves.any(axis=1)])
    return len(along) >= _LEAST_TIED_STEPS and not len(against)


def _by_direction(steps: Floats) -> list[Floats]:
    """The sizes of the steps that go the commoner way, and of those that go the other."""
    return sorted((steps[steps > 0], -steps[steps < 0]), key=len, reverse=True)
