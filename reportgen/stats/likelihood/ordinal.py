"""Proportional odds (McCullagh 1980): the log odds of a level above the kth are η − cₖ, for every cut k.

The first cut is at 0, so η has an intercept, and the other cuts are the likelihood's own parameters.
"""

from __future__ import annotations

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Integers
from reportgen.frozen import frozen
from reportgen.stats.compact import Linear, expanded, products, sums
from reportgen.stats.likelihood.cases import Cases, Derivatives, Likelihood

_LEAST_SCALE = 1e-50


@frozen
class Bounds:
    """Each case's chances of lying above the cuts on either side of its level."""

    lower: Floats
    upper: Floats
    not_lower: Floats  # 1 − lower, with all its digits
    gaps: Floats  # for each level, 1 / (exp(its width) − 1)
    level: Integers

    @classmethod
    def of(cls, eta: Floats, own: Floats, level: Integers) -> Bounds:
        cuts = _cuts(own)
        beyond = eta - cuts[level]
        upper, gaps = special.expit(eta - cuts[level + 1]), 1 / np.expm1(np.diff(cuts))
        return cls(special.expit(beyond), upper, special.expit(-beyond), gaps, level)

    @property
    def residuals(self) -> Floats:
        """∂ℓ/∂η, which is also P(a lower level) − P(a higher one) (Li and Shepherd 2012)."""
        return self.not_lower - self.upper

    @property
    def cut_scores(self) -> tuple[Floats, Floats]:
        """∂ℓ/∂c for the cut below each case, and for the cut above."""
        gap = self.gaps[self.level]
        return -self.not_lower - gap, self.upper + gap

    def at_own_cuts(self, of_lower: Floats, of_upper: Floats) -> Floats:
        """Cases × own parameters: each case's two values at the cuts on either side of it, and else 0."""
        cuts = np.arange(2, len(self.gaps))[:, None]
        return np.asarray((self.level == cuts) * of_lower + (self.level == cuts - 1) * of_upper).T

    def scaled_scores(self) -> tuple[Floats, Floats]:
        """∂ℓ/∂η, kept from 0, and the own scores over it: a Factored row has only one scale."""
        scale = np.where(np.abs(self.residuals) < _LEAST_SCALE, _LEAST_SCALE, self.residuals)
        return scale, self.at_own_cuts(*(scores / scale for scores in self.cut_scores))


@frozen
class ProportionalOdds(Likelihood):
    """The information is the observed one, as in R's polr."""

    levels: int

    def totals(self, cases: Cases) -> Floats:
        """The levels' sizes."""
        return np.bincount(cases.y, cases.counts, self.levels).astype(np.float64)

    def start(self, totals: Floats) -> tuple[Floats, Floats]:
        cuts = special.logit(np.cumsum(totals)[:-1] / totals.sum())
        return -cuts[:1], cuts[1:] - cuts[0]

    def derivatives(self, eta: Floats, own: Floats, z: Linear, cases: Cases) -> Derivatives:
        """A level's probability is lower × (1 − upper) × (1 − exp(−width)), so ℓ is a sum of three logs."""
        cuts, level, counts, levels = _cuts(own), cases.y, cases.counts, self.levels
        bounds, sizes = Bounds.of(eta[0], own, level), self.totals(cases)
        not_upper = special.expit(cuts[level + 1] - eta[0])
        height = np.log(bounds.lower * not_upper) @ counts + np.log(-np.expm1(-np.diff(cuts))) @ sizes
        below, above = bounds.lower * bounds.not_lower * counts, bounds.upper * not_upper * counts

        def by_cut(of_lower: Floats, of_upper: Floats) -> Floats:
            sums = np.bincount(level, of_lower, levels + 1) + np.bincount(level + 1, of_upper, levels + 1)
            return np.asarray(sums[2:-1], dtype=np.float64)

        widths = np.diff(np.eye(levels + 1), axis=0)[:, 2:-1]
        of_cuts = (
            np.diag(by_cut(below, above)) + widths.T * (sizes * bounds.gaps * (1 + bounds.gaps)) @ widths
        )
        shared = -sums(z, bounds.at_own_cuts(below, above))
        lower_scores, upper_scores = bounds.cut_scores
        return Derivatives(
            float(height),
            np.append(
                sums(z, bounds.residuals * counts), by_cut(lower_scores * counts, upper_scores * counts)
            ),
            np.block([[products(z, below + above), shared], [shared.T, of_cuts]]),
        )

    def as_groups(self, cases: Cases) -> Cases:
        """Each case lies above the cut below it, and not above the next."""
        over, under = np.flatnonzero(cases.y > 0), np.flatnonzero(cases.y < self.levels - 1)
        stacked, cut = cases.take(np.append(over, under)), np.append(cases.y[over] - 1, cases.y[under])
        x = np.column_stack([expanded(stacked.x), cut[:, None] == np.arange(1, self.levels - 1)])
        return Cases(x, (np.arange(len(x)) < len(over)).astype(np.int64), stacked.counts)


def level_probabilities(eta: Floats, own: Floats) -> Floats:
    """Levels × cases."""
    cuts = _cuts(own)[:, None]
    lower, not_upper = special.expit(eta - cuts[:-1]), special.expit(cuts[1:] - eta)
    return np.asarray(lower * not_upper * -np.expm1(cuts[:-1] - cuts[1:]))


def with_free_slopes(eta: Floats, own: Floats, z: Linear, cases: Cases) -> Derivatives:
    """The score and expected information if each cut had coefficients of its own, cut by cut."""
    above = special.expit(eta - _cuts(own)[1:-1, None])
    density, chances = above * (1 - above), np.maximum(level_probabilities(eta, own), 1e-300)
    surprise = (cases.y == np.arange(len(chances))[:, None]) / chances
    score = sums(z, (density * np.diff(surprise, axis=0) * cases.counts).T).T
    cuts, size = score.shape
    information = np.zeros((cuts, size, cuts, size))
    for k in range(cuts):
        weights = cases.counts * density[k]
        information[k, :, k] = products(z, weights * density[k] * (1 / chances[k] + 1 / chances[k + 1]))
        if k:
            shared = products(z, weights * density[k - 1] / chances[k])
            information[k, :, k - 1] = information[k - 1, :, k] = -shared
    return Derivatives(0.0, score.ravel(), information.reshape(score.size, score.size))


def _cuts(own: Floats) -> Floats:
    """Level k lies between the kth and the next."""
    return np.concatenate([[-np.inf, 0.0], own, [np.inf]])
