"""The multinomial logit, of which binary logistic regression is the case of two groups.

ln P(k | x) / P(first group | x) = βₖ'x.
"""

import numpy as np

from reportgen.arrays import Floats, sums_of_products
from reportgen.frozen import frozen
from reportgen.stats.compact import Linear, products, sums
from reportgen.stats.likelihood.cases import Cases, Derivatives, Likelihood, by_coordinate
from reportgen.stats.likelihood.newton import Point


@frozen
class Multinomial(Likelihood):
    groups: int

    @property
    def equations(self) -> int:
        return self.groups - 1

    def totals(self, cases: Cases) -> Floats:
        """The groups' sizes."""
        return np.bincount(cases.y, cases.counts, self.groups).astype(np.float64)

    def start(self, totals: Floats) -> tuple[Floats, Floats]:
        return np.log(totals[1:] / totals[0]), np.empty(0)

    def derivatives(self, eta: Floats, own: Floats, z: Linear, cases: Cases) -> Derivatives:
        if self.groups == 2:
            return _binary_derivatives(eta[0], z, cases)
        return _derivatives(np.vstack([np.zeros(len(cases.y)), eta]), by_coordinate(z), cases)

    def as_groups(self, cases: Cases) -> Cases:
        return cases


def log_odds(coefficients: Floats, z: Floats) -> Floats:
    """Groups × cases, with zeros for the first group."""
    eta = np.zeros((len(coefficients) + 1, z.shape[1]))
    np.matmul(coefficients, z, out=eta[1:])
    return eta


def fitted_log_odds(fit: Point, x: Floats) -> Floats:
    """Cases × groups, against the first group."""
    return log_odds(fit.gamma @ fit.basis.transform, fit.basis.centred(x)).T


@np.errstate(all="ignore")  # a point that overflows gets no score
def scores_at(gammas: Floats, z: Floats, cases: Cases) -> Floats:
    """The score alone, U = Σ (y − p) ⊗ z, at several points at once: points × equations × coordinates."""
    points, equations, size = gammas.shape
    odds = np.dot(gammas.reshape(-1, size), z).reshape(points, equations, -1)
    highest = odds.max(axis=1, initial=0, keepdims=True)
    np.exp(np.subtract(odds, highest, out=odds), out=odds)
    odds *= cases.counts / (np.exp(-highest) + odds.sum(axis=1, keepdims=True))
    observed = sums_of_products((cases.y == np.arange(1, equations + 1)[:, None]) * cases.counts, z)
    return observed - sums_of_products(odds.reshape(points * equations, -1), z).reshape(gammas.shape)


def _binary_derivatives(eta: Floats, z: Linear, cases: Cases) -> Derivatives:
    """The same as below in half the time, from the odds of each case's less likely outcome."""
    sign = 2.0 * cases.y - 1
    margin, odds = sign * eta, np.exp(-np.abs(eta))
    likelier = 1 / (1 + odds)
    log_likelihood = cases.counts @ (np.minimum(margin, 0) - np.log1p(odds))
    counted = likelier * cases.counts
    residuals = sign * np.maximum(odds, margin < 0) * counted
    information = products(z, odds * likelier * counted)
    return Derivatives(float(log_likelihood), sums(z, residuals), information)


def _derivatives(eta: Floats, z: Floats, cases: Cases) -> Derivatives:
    """ℓ = Σ ln p(own group), U = Σ (y − p) ⊗ z and I = Σ (diag p − pp') ⊗ zz' (Agresti 2013, 8.1.4)."""
    eta = eta - eta.max(axis=0)
    odds = np.exp(eta)
    y = cases.y == np.arange(len(eta))[:, None]
    log_total = np.log1p((odds - y).sum(axis=0))  # exact even where a case is all but certain
    log_likelihood = cases.counts @ ((eta * y).sum(axis=0) - log_total)
    p = odds / odds.sum(axis=0)
    not_p = (1 - np.eye(len(p))[1:]) @ p  # keeps its digits where 1 − p would not
    residuals = y[1:] * not_p - ~y[1:] * p[1:]
    score = sums_of_products(residuals * cases.counts, z)
    return Derivatives(float(log_likelihood), score.ravel(), _information(p[1:], not_p, z, cases.counts))


def _information(p: Floats, not_p: Floats, z: Floats, counts: Floats) -> Floats:
    size = len(p) * len(z)
    information = np.zeros((size, size))
    if len(p) > 1:
        between_groups = ((p * np.sqrt(counts))[:, None] * z).reshape(size, -1)
        information -= sums_of_products(between_groups, between_groups)
    for group, variance in enumerate(p * not_p * counts):
        own = slice(group * len(z), (group + 1) * len(z))
        information[own, own] = products(z.T, variance)
    return information
