"""How much each case pulls a logit fit towards itself."""

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.frozen import frozen
from reportgen.stats.compact import Linear, quadratic
from reportgen.stats.distributions import posteriors
from reportgen.stats.likelihood.cases import linear_predictors

_LEAST_SLACK = 1e-9  # 1 − h, for a case that a coefficient has to itself


@frozen
class Leverage:
    """With W = diag p − pp', and V the covariance of a case's fitted log odds. Cases are the last axis."""

    eta: Floats  # groups × cases
    probabilities: Floats  # groups × cases
    v: Floats  # (groups − 1) × (groups − 1) × cases

    @classmethod
    def of(cls, gamma: Floats, covariance: Floats, z: Linear) -> "Leverage":
        eta = np.vstack([np.zeros(len(z)), linear_predictors(gamma, z)])
        groups, size = gamma.shape
        by_group = covariance.reshape(groups, size, groups, size)
        v = np.array([[quadratic(z, by_group[a, :, b]) for b in range(groups)] for a in range(groups)])
        return cls(eta, posteriors(eta.T).T, v)

    @property
    def p(self) -> Floats:
        """Of the groups that have an equation."""
        return self.probabilities[1:]

    @property
    def hat(self) -> Floats:
        """tr(VW) per equation: for two groups, the usual h = p(1 − p) x'I⁻¹x."""
        return np.asarray((self.p * (self._diagonal - self._times(self.p))).sum(axis=0) / len(self.p))

    @property
    def firth_residuals(self) -> Floats:
        """½ tr(V ∂W/∂η), which Firth's penalty adds to y − p: for two groups, h(½ − p)."""
        excess = self._diagonal - 2 * self._times(self.p)
        return np.asarray(self.p * (excess - (self.p * excess).sum(axis=0)) / 2)

    def without_each(self, group: Integers) -> tuple[Floats, Floats]:
        """Each case's log odds had it been left out, and its Cook's distance × the number of coefficients.

        Both take one Newton step from the full fit: η − V(y − p) / (1 − h) (Pregibon 1981).
        """
        residuals = (group == np.arange(1, len(self.eta))[:, None]) - self.p
        slack = np.maximum(1 - self.hat, _LEAST_SLACK)
        pull = self._times(residuals) / slack
        eta = self.eta.copy()
        eta[1:] -= pull
        return eta, (residuals * pull).sum(axis=0) / slack

    @property
    def _diagonal(self) -> Floats:
        return np.asarray(np.einsum("aan->an", self.v))

    def _times(self, vector: Floats) -> Floats:
        return np.asarray(np.einsum("abn,bn->an", self.v, vector))
