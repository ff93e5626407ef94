"""Huber's resistant estimate, by reweighted passes: a residual beyond 1.345 SDs pulls no harder than that."""

from __future__ import annotations

import math
from dataclasses import field, replace
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table, merge_each
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.models.families.generalised import (
    Remedy,
    moved,
    residuals_of,
    starting_fit,
    weights_of,
)
from reportgen.models.families.least_squares import new_weights, normal_answers
from reportgen.models.fit import Answers, Fit, Rows
from reportgen.models.spec import ModelSpec
from reportgen.stats.compact import Linear, Predictors, affine, beside, products, scaled
from reportgen.stats.summaries.moments import Observations
from reportgen.stats.summaries.order import type_7_ranks, values_at

TUNING = 1.345  # loses 5% of the efficiency of least squares, if the errors are normal
MEDIAN_SIZE = 0.6745  # of a standard normal value
_MOST_STEPS = 300
# A step is the last if it is this small beside the residuals, as in MASS::rlm, and beside their resistant
# SD too: one wild value would otherwise end the search early.
_BESIDE_RESIDUALS, _BESIDE_SD = 1e-4, 1e-3
_ROUNDING = 1e-13


@frozen
class Huber(Remedy):
    """It has no likelihood. The solution's scale is that of the coefficients' errors (Huber, 1981, 7.6)."""

    sd: float = 1.0  # the residuals' median size / 0.6745
    bread: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # (Σ ψ' qq')⁻¹, for robust errors

    @property
    def is_compact(self) -> bool:
        return True

    def fit(self, spec: ModelSpec, rows: Rows) -> Fit:
        fit = starting_fit(spec, rows, "resistant")
        table = spec.design.in_blocks(rows.table.stored(), compact=True)
        n, same = fit.n, np.eye(fit.solution.width)
        median, drift = 0.0, math.inf
        for _ in range(_MOST_STEPS):
            median = _median_size(fit, table, median - drift, median + drift)
            family = Huber(median / MEDIAN_SIZE)
            if family.sd <= _ROUNDING * np.abs(fit.solution.coordinates).max() / math.sqrt(n):
                break
            sums, squares = table.total(partial(family._reweighted, fit), merge_each)
            shift = np.linalg.solve(sums[:-1, :-1], sums[:-1, -1])
            step, unit = float(np.linalg.norm(shift)), fit.solution.scale
            fit = replace(fit, solution=moved(fit.solution, unit * shift, same, family.sd))
            drift = 2 * step * unit / math.sqrt(n)  # twice what the typical residual has moved
            if step <= min(_BESIDE_RESIDUALS * squares**0.5, _BESIDE_SD * n**0.5 * family.sd / unit):
                return family._with_errors(fit, table)
        cause = "the `resistant` fit does not settle: half of the rows or more lie on one line, or all but"
        raise Mistake(cause, spec.formula.span, "remove `resistant`; it needs a response with few ties")

    def distances(self, fit: Fit, batch: Batch) -> Floats:
        """Each residual, in resistant SDs."""
        return np.asarray(residuals_of(fit, batch) * np.sqrt(weights_of(batch)) / self.sd)

    def mended_residuals(self, fit: Fit, batch: Batch) -> Floats:
        """Drawn in to the limit, as the fit sees them."""
        return np.asarray(residuals_of(fit, batch) * say_of(self.distances(fit, batch)))

    def scores(self, fit: Fit, batch: Batch) -> Linear:
        slopes, at_centre = fit.solution.gradient(0)
        directions = affine(fit.placed(batch).centred, slopes @ self.bread, at_centre @ self.bread)
        return scaled(directions, weights_of(batch) * self.mended_residuals(fit, batch) / fit.solution.scale)

    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        """The interval for one case is for an ordinary one, not for an outlier."""
        critical = fit.critical(alpha)
        return normal_answers(fit, x, self.sd / np.sqrt(new_weights(fit.spec, batch)), critical, critical)

    def _reweighted(self, fit: Fit, batch: Batch) -> tuple[Floats, float]:
        """The sums of products of z, as in `generalised.py`, and the sum of its last column's squares."""
        residuals = residuals_of(fit, batch) / fit.solution.scale
        weights = weights_of(batch) * batch.frequencies
        z = beside(fit.placed(batch).directions(), residuals[None, :])
        return products(z, weights * say_of(self.distances(fit, batch))), float(weights @ residuals**2)

    def _with_errors(self, fit: Fit, table: Table) -> Fit:
        """√(Σψ² / df) κ / mean(ψ'), where κ = 1 + p var(ψ') / (n mean(ψ')²)."""

        def sums(batch: Batch) -> tuple[float, float, Floats]:
            distances, directions = self.distances(fit, batch), fit.placed(batch).directions()
            inside = batch.frequencies * (np.abs(distances) <= TUNING)
            squares = batch.frequencies @ np.clip(distances, -TUNING, TUNING) ** 2
            return float(squares), float(inside.sum()), products(directions, inside * weights_of(batch))

        (squares, inside, slopes), n, p = table.total(sums, merge_each), fit.n, fit.solution.width
        share = inside / n
        kappa = 1 + p * (1 - share) / ((n - 1) * share)
        scale = self.sd * math.sqrt(squares / (n - p)) * kappa / share
        # Where no row within the limit informs some direction, the average slope of ψ stands in.
        bread = np.linalg.inv(slopes) if np.linalg.eigvalsh(slopes)[0] > 1e-8 else np.eye(p) / share
        solution = replace(fit.solution, scale=scale)
        return replace(fit, family=Huber(self.sd, bread), solution=solution, log_likelihood=math.nan)


def say_of(distances: Floats) -> Floats:
    """Huber's weight: 1 for most rows, and less the farther a row lies beyond the limit."""
    return TUNING / np.maximum(np.abs(distances), TUNING)


def _median_size(fit: Fit, table: Table, low: float, high: float) -> float:
    """Exact, and quicker if it lies between `low` and `high`: the sizes on either side are only counted."""

    def sizes_in(batch: Batch) -> Batch:
        sizes, counts = np.abs(Huber().distances(fit, batch)), batch.frequencies
        below, above = sizes < low, sizes > high
        inside = np.flatnonzero(~(below | above))
        kept = np.append(sizes[inside], [-math.inf, math.inf])
        cases = np.append(counts[inside], [counts @ below, counts @ above])
        return Batch({"size": kept}, np.arange(len(kept)), cases)

    ascending = table.transform(sizes_in).ascending("size")
    seen = (Observations(b["size"], np.zeros(len(b), np.int64), 1, b.counts) for b in ascending.batches())
    middle = values_at(seen, np.zeros(2, np.int64), type_7_ranks(np.array([fit.n]), [0.5])[0].ravel())
    is_missed = np.isinf(middle).any() and high < math.inf
    return _median_size(fit, table, 0, math.inf) if is_missed else float(middle.mean())
