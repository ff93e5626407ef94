"""What the families that mend least squares share. Each starts from that fit, and moves it.

A row is z = (q, e): its coordinates in the starting fit's orthonormal basis, and its residual in residual
SDs. Sums of zz' are well conditioned whatever the predictors, so they can be merged and weighted freely.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.models.families.least_squares import solve
from reportgen.models.fit import Family, Fit, Rows
from reportgen.models.solution import Solution
from reportgen.models.spec import RESPONSE, WEIGHT, ModelSpec
from reportgen.stats.likelihood.cases import by_coordinate
from reportgen.stats.search import minimise


class Remedy(Family):
    """A linear model whose errors are not independent, or not normal."""

    @abstractmethod
    def mended_residuals(self, fit: Fit, batch: Batch) -> Floats:
        """Of `in_context` rows: with what the family allows for taken out, so that the usual checks apply."""


def starting_fit(spec: ModelSpec, rows: Rows, option: str) -> Fit:
    start = solve(spec, rows).fit
    if start.exact:
        cause = f"the formula fits every row exactly, so `{option}` has no scatter to work on"
        raise Mistake(cause, spec.formula.span, f"remove `{option}`")
    return start


def residuals_of(fit: Fit, batch: Batch) -> Floats:
    return fit.placed(batch).residuals(batch[RESPONSE])


def weights_of(batch: Batch) -> Floats:
    return batch[WEIGHT] if WEIGHT in batch.columns else np.ones(len(batch))


def coordinates_of(fit: Fit, batch: Batch) -> Floats:
    """z, as (coefficients + 1) × rows, before any weighting."""
    placed = fit.placed(batch, compact=False)
    residuals = placed.residuals(batch[RESPONSE]) / fit.solution.scale
    return np.vstack([by_coordinate(placed.directions()), residuals])


def moved(start: Solution, shift: Floats, root: Floats, scale: float) -> Solution:
    """With `shift` added to its coordinates, whose information is root' root / scale²."""
    return replace(
        start,
        coefficients=start.coefficients + start.from_coordinates @ shift,
        heights=start.heights + start.intercept * (start.axes[0] @ shift),
        axes=start.axes @ np.linalg.inv(root),
        coordinates=root @ (start.coordinates + shift),
        scale=scale,
    )


@frozen
class Whitened:
    """Generalised least squares, for errors whose covariance is σ²V."""

    root: Floats  # upper triangular: root' root = Z'V⁻¹Z
    log_determinant: float  # of V

    @classmethod
    def of(cls, products: Floats, log_determinant: float) -> Whitened:
        return cls(np.linalg.cholesky(products).T.astype(np.float64), log_determinant)

    def deviance(self, n: float, restricted: bool) -> float:
        """−2 log L at the best coefficients and σ, less a constant (Harville, 1977, if `restricted`)."""
        logs = 2 * np.log(self.root.diagonal())
        if restricted:
            return float((n - len(logs) + 1) * logs[-1] + self.log_determinant + logs[:-1].sum())
        return float(n * logs[-1] + self.log_determinant)

    def fit(self, start: Fit, family: Family, whitened: Callable[[float], Whitened], grid: Floats) -> Fit:
        """The likelihood is the full one at its own maximum, since AIC cannot compare restricted ones."""
        root, n, unit = self.root[:-1, :-1], start.n, start.solution.scale
        df = n - len(root)
        shift = unit * np.linalg.solve(root, self.root[:-1, -1])
        solution = moved(start.solution, shift, root, unit * float(self.root[-1, -1]) / math.sqrt(df))
        least = whitened(likeliest(whitened, grid, n, restricted=False)).deviance(n, restricted=False)
        gain = (n * math.log(df) - least) / 2  # the start has Σe² = df, and V = I
        return replace(
            start,
            family=family,
            solution=solution,
            log_likelihood=start.log_likelihood + gain,
            parameters=start.parameters + 1,
        )


def likeliest(
    whitened: Callable[[float], Whitened], grid: Floats, n: float, restricted: bool = True
) -> float:
    """The value of V's one parameter. The search reads no rows."""
    return minimise(lambda at: whitened(at).deviance(n, restricted), grid)
