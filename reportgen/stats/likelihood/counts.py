"""Counts, whose mean is μ = exposure × exp(x'β) and whose variance is μ + αμ².

With α = 0 they are Poisson, and otherwise negative binomial with θ = 1/α (Lawless 1987). Log-likelihoods
leave out Σ ln y!, which no parameter changes.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from reportgen.arrays import Floats
from reportgen.frozen import frozen
from reportgen.stats.compact import Linear, products, sums
from reportgen.stats.likelihood.cases import Cases, Derivatives, Likelihood, joined

_LARGEST_TALLIED = 10_000
_LARGEST_ADDED = 500
_LARGEST_MEAN = 1e15
_LONGEST_STEP = 2.0  # in ln θ
_NEARLY_POISSON = 1e-7  # of the variance, what lies beyond μ


@frozen
class CountTotals:
    events: float
    exposure: float
    log_factorials: float
    log_rates: float  # Σ y ln(y / exposure)

    def null_deviance(self, intercept: bool) -> float:
        """Of the Poisson model in which every case has the same rate: without an intercept, 1."""
        rate = self.events / self.exposure if intercept else 1.0
        return max(2 * (self.log_rates - self.events * (math.log(rate) + 1) + rate * self.exposure), 0.0)


@frozen
class Counts(Likelihood):
    """With α known. The information is the expected one, as in R's glm."""

    alpha: float = 0.0

    def totals(self, cases: Cases) -> Floats:
        """The fields of CountTotals."""
        values, sizes = _tally(cases)
        exposure, log_rates = sizes.sum(), special.xlogy(values, values) @ sizes
        if cases.offset is not None:
            exposure = np.exp(cases.offset) @ cases.counts
            log_rates -= (cases.y * cases.offset) @ cases.counts
        return np.array([values @ sizes, exposure, special.gammaln(values + 1) @ sizes, log_rates])

    def start(self, totals: Floats) -> tuple[Floats, Floats]:
        return np.log(totals[:1] / totals[1]), np.empty(0)

    def derivatives(self, eta: Floats, own: Floats, z: Linear, cases: Cases) -> Derivatives:
        """U = Σ (y − μ) z / (1 + αμ) and I = Σ μ zz' / (1 + αμ)."""
        log_mean = _log_mean(eta, cases)
        mean, weights = np.exp(log_mean), cases.counts
        height = _log_likelihood(log_mean, mean, self.alpha, cases)
        if self.alpha:
            weights = weights / (1 + self.alpha * mean)
        return Derivatives(height, sums(z, weights * (cases.y - mean)), products(z, weights * mean))

    def as_groups(self, cases: Cases) -> Cases:
        """Only the mean of a zero can run off to 0, so any other count belongs to both groups."""
        both = joined([cases, cases.take(np.flatnonzero(cases.y))])
        return Cases(both.x, (np.arange(len(both.y)) >= len(cases.y)).astype(np.int64), both.counts)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 + self.alpha * mean)

    def chance_of_zero(self, mean: Floats) -> Floats:
        return np.asarray(np.exp(-np.log1p(self.alpha * mean) / self.alpha if self.alpha else -mean))

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        rest = y - mean
        if self.alpha:
            rest = (y + 1 / self.alpha) * np.log1p(rest / (mean + 1 / self.alpha))
        return np.asarray(2 * np.maximum(y * np.log(np.where(y > 0, y / mean, 1)) - rest, 0))


@frozen
class NegativeBinomial(Counts):
    """Its own parameter is ln θ, which starts from `alpha`. The information is the observed one."""

    def start(self, totals: Floats) -> tuple[Floats, Floats]:
        return super().start(totals)[0], -np.log([self.alpha])

    def derivatives(self, eta: Floats, own: Floats, z: Linear, cases: Cases) -> Derivatives:
        y, counts, theta, log_mean = cases.y, cases.counts, np.exp(own[0]), _log_mean(eta, cases)
        mean, (values, sizes) = np.exp(log_mean), _tally(cases)
        share = mean / (theta + mean)
        residuals = (y - mean) / (theta + mean)
        first = (special.digamma(values + theta) - special.digamma(theta)) @ sizes
        first -= (np.log1p(mean / theta) + residuals) @ counts
        second = (special.polygamma(1, values + theta) - special.polygamma(1, theta)) @ sizes
        second += (share / theta + residuals / (theta + mean)) @ counts
        shared = -sums(z, counts * theta * share * residuals)[:, None]
        of_slopes = products(z, counts * theta * share * (1 + residuals))
        return Derivatives(
            _log_likelihood(log_mean, mean, 1 / theta, cases),
            np.append(sums(z, counts * theta * residuals), theta * first),
            np.block([[of_slopes, shared], [shared.T, -theta * (first + theta * second)]]),
        )

    def step(self, at: Derivatives) -> Floats:
        """The likelihood is concave in β, but not everywhere in ln θ, whose step is therefore bounded."""
        of_slopes, shared = at.information[:-1, :-1], at.information[:-1, -1]
        at_this_theta, per_unit = np.linalg.solve(of_slopes, np.column_stack([at.score[:-1], shared])).T
        slope, curvature = at.score[-1] - shared @ at_this_theta, at.information[-1, -1] - shared @ per_unit
        own = slope / max(curvature, abs(slope) / _LONGEST_STEP, 1e-300)
        return np.append(at_this_theta - per_unit * own, own)


def count_interval(mean: Floats, se: Floats, alpha: float, tails: float) -> tuple[Floats, Floats]:
    """For one count, whose ln μ has this standard error: a negative binomial with its mean and variance."""
    mean, spread = mean * np.exp(se**2 / 2), (1 + alpha) * np.exp(se**2) - 1
    size = 1 / np.maximum(spread, _NEARLY_POISSON / np.maximum(mean, 1))
    mean = np.where((size > 0) & (mean < _LARGEST_MEAN), mean, np.nan)
    low, high = _count_quantiles(mean, size, np.array([tails / 2, 1 - tails / 2]))
    return low, high


def _count_quantiles(mean: Floats, size: Floats, shares: Floats) -> Floats:
    """Ascending shares × rows. For small counts, adding up their chances is far quicker than a search."""
    quantiles = np.full((len(shares), len(mean)), np.nan)
    rows = np.flatnonzero(mean < _LARGEST_ADDED / 2)
    theta, odds = size[rows], mean[rows] / size[rows]
    chance, fade = np.exp(-theta * np.log1p(odds)), odds / (1 + odds)
    total, below = chance.copy(), np.zeros((len(shares), len(rows)), np.int16)
    for count in range(1, _LARGEST_ADDED + 1):
        is_short = total < shares[:, None]
        below += is_short
        going = is_short[-1]
        if 2 * np.count_nonzero(going) <= len(rows) or count == _LARGEST_ADDED:  # set the finished rows aside
            quantiles[:, rows[~going]] = below[:, ~going]
            rows, theta, fade, chance, total = (each[going] for each in (rows, theta, fade, chance, total))
            below = below[:, going]
            if not len(rows):
                break
        chance *= (theta + (count - 1)) * fade / count
        total += chance
    rest = np.flatnonzero(np.isnan(quantiles[0]))
    searched = special.nbdtrik(shares[:, None], size[rest], size[rest] / (size[rest] + mean[rest]))
    quantiles[:, rest] = np.abs(np.ceil(searched - 1e-9))  # never −0
    return quantiles


def _log_mean(eta: Floats, cases: Cases) -> Floats:
    return np.asarray(eta[0] if cases.offset is None else eta[0] + cases.offset)


def _log_likelihood(log_mean: Floats, mean: Floats, alpha: float, cases: Cases) -> float:
    if not alpha:
        return float((cases.y * log_mean - mean) @ cases.counts)
    theta, (values, sizes) = 1 / alpha, _tally(cases)
    y, sizes = values[values > 0], sizes[values > 0]
    rising = special.gammaln(y) - special.betaln(y, theta) - y * np.log(theta)  # ln Γ(y + θ) / Γ(θ) θʸ
    rest = cases.y * log_mean - (cases.y + theta) * np.log1p(alpha * mean)
    return float(rising @ sizes + rest @ cases.counts)


def _tally(cases: Cases) -> tuple[Floats, Floats]:
    """Counts, and how many cases have each: gamma functions are slow, and small counts repeat."""
    if not 0 <= cases.y.min() <= cases.y.max() <= _LARGEST_TALLIED:
        return cases.y, cases.counts
    sizes = np.bincount(cases.y.astype(np.int64), cases.counts).astype(np.float64)
    values = np.flatnonzero(sizes)
    return values.astype(np.float64), sizes[values]
