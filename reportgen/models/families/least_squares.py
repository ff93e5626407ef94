"""Least squares: one pass, which merges the triangular factors of [X y]."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.data.select import Usage
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.language.spelling import spell
from reportgen.models.design import Design, refuse_too_few_rows
from reportgen.models.fit import Answers, Family, Fit, Rows
from reportgen.models.region import Region
from reportgen.models.solution import Solution
from reportgen.models.spec import RESPONSE, WEIGHT, ModelSpec
from reportgen.stats.compact import Linear, Predictors, ScatterSum, extremes, scaled, squared_lengths
from reportgen.stats.likelihood.cases import Basis
from reportgen.stats.regression.cases import Cases, slack
from reportgen.stats.regression.least_squares import LinearFit
from reportgen.stats.scatter import Scatter, column_lengths, first_dependence, raw_lengths

SIZE_LIMIT = 1e140  # sums of squares of anything larger, or smaller than its inverse, cannot be held


@frozen
class LeastSquares(Family):
    robust_errors = "HC3"

    @property
    def is_compact(self) -> bool:
        return True

    def fit(self, spec: ModelSpec, rows: Rows) -> Fit:
        return solve(spec, rows).fit

    def scores(self, fit: Fit, batch: Batch) -> Linear:
        return self._scores(fit, batch, deleted=False)

    def robust_scores(self, fit: Fit, batch: Batch) -> Linear:
        return self._scores(fit, batch, deleted=True)

    def cluster_factor(self, fit: Fit) -> float:
        return (fit.n - 1) / (fit.n - fit.solution.width)

    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        critical, sd = fit.critical(alpha), fit.solution.scale / np.sqrt(new_weights(fit.spec, batch))
        return normal_answers(fit, x, sd, critical, critical)

    def _scores(self, fit: Fit, batch: Batch, deleted: bool) -> Linear:
        """w e q / s; over 1 − h, they give HC3 (MacKinnon and White, 1985)."""
        placed, weights = fit.placed(batch), batch.columns.get(WEIGHT, 1.0)
        directions = placed.directions()
        pull = placed.residuals(batch[RESPONSE]) * (weights / (fit.solution.scale or math.inf))
        if deleted:
            pull /= slack(weights * squared_lengths(directions))
        return scaled(directions, pull)


@frozen
class Solved:
    """A fit, and the factors that diagnosing it needs. Those begin from a row, so no result keeps them."""

    fit: Fit
    line: LinearFit
    plain: Scatter  # of [X y] without the weights

    def cases(self, batch: Batch) -> Cases:
        x = self.fit.spec.design.compact(batch)
        return Cases.of(self.line, x, batch[RESPONSE], batch.columns.get(WEIGHT), batch.counts)


def solve(spec: ModelSpec, rows: Rows) -> Solved:
    design = spec.design
    totals = design.in_blocks(rows.table, compact=True).total(partial(_Totals.of, design))
    _refuse_bad_weight(spec, totals, rows)
    _refuse_extreme_sizes(spec, totals)
    plain, weighted = (totals.plain or totals.weighted).whole, totals.weighted.whole
    _refuse_constant_response(spec, plain)
    n = round(plain.weight)
    refuse_too_few_rows(spec.formula, Usage(n), len(design.names))
    design.refuse_dependent(weighted)
    line = LinearFit.of(weighted, n, design.intercept)
    solution = Solution.of_least_squares(line, line.sigma)
    region = Region.of(
        plain, totals.lows, totals.highs, Basis(solution.centre, solution.axes.T, design.intercept)
    )
    log_variance = math.log(line.sse) - math.log(n) if line.sse else -math.inf
    log_likelihood = (totals.log_weights - n * (math.log(2 * math.pi) + log_variance + 1)) / 2
    df = round(line.df_residual)
    fit = Fit(spec, LeastSquares(), solution, region, n, df, log_likelihood, line.parameters + 1)
    return Solved(fit, line, plain)


def normal_answers(
    fit: Fit, x: Predictors, sd: Floats, for_mean: Floats | float, for_one: Floats | float
) -> Answers:
    """Where single cases scatter about the fit with this SD, given the two intervals' critical values."""
    value, se = fit.solution.linear(x), fit.solution.errors_at(x)
    return {
        "fit": value,
        "se": se,
        "mean_low": value - for_mean * se,
        "mean_high": value + for_mean * se,
        "low": value - for_one * np.hypot(se, sd),
        "high": value + for_one * np.hypot(se, sd),
    }


def new_weights(spec: ModelSpec, batch: Batch) -> Floats:
    """NaN where a weighted model lacks a usable weight for the row."""
    weights = batch.columns.get(WEIGHT, np.full(len(batch), np.nan if spec.weights else 1.0))
    return np.where(np.isfinite(weights) & (weights > 0), weights, np.nan)


@frozen
class _Totals:
    weighted: ScatterSum
    plain: ScatterSum | None  # only where there are weights
    lows: Floats
    highs: Floats
    log_weights: float = 0.0
    heaviest: float = 1.0
    bad_weight: tuple[int, float] | None = None  # the first row whose weight is not above 0, and that weight

    @classmethod
    @np.errstate(all="ignore")  # sizes and weights that would warn are refused once the pass is over
    def of(cls, design: Design, batch: Batch) -> _Totals:
        matrix, weights = design.compact(batch, batch[RESPONSE]), batch.columns.get(WEIGHT)
        plain, (lows, highs) = ScatterSum.of(matrix, batch.counts), extremes(matrix)
        if weights is None:
            return cls(plain, None, lows, highs)
        bad = next(zip(batch.rows[weights <= 0].tolist(), weights[weights <= 0].tolist(), strict=True), None)
        weighted = ScatterSum.of(matrix, weights * batch.frequencies)
        logs = np.log(weights) @ batch.frequencies
        return cls(weighted, plain, lows, highs, float(logs), float(weights.max()), bad)

    @np.errstate(all="ignore")
    def __add__(self, other: _Totals) -> _Totals:
        return _Totals(
            self.weighted + other.weighted,
            self.plain + other.plain if self.plain and other.plain else None,
            np.minimum(self.lows, other.lows),
            np.maximum(self.highs, other.highs),
            self.log_weights + other.log_weights,
            max(self.heaviest, other.heaviest),
            self.bad_weight or other.bad_weight,
        )


def _refuse_bad_weight(spec: ModelSpec, totals: _Totals, rows: Rows) -> None:
    if spec.weights and totals.bad_weight:
        row, weight = totals.bad_weight
        raise Mistake(
            f"the weight `{spell(spec.weights)}` is {weight:g} in {rows.place(row)}; weights must be above 0",
            spec.weights.span,
            "a weight is 1 / variance; to leave rows out, use `exclude` in a `data` block",
        )


def _refuse_extreme_sizes(spec: ModelSpec, totals: _Totals) -> None:
    sizes, root_weight = np.maximum(-totals.lows, totals.highs), totals.heaviest**0.5
    too_large = sizes > SIZE_LIMIT / max(root_weight, 1)
    too_small = (sizes > 0) & (sizes < 1 / SIZE_LIMIT / min(root_weight, 1))
    for index in np.flatnonzero(too_large | too_small)[:1]:
        node = [*(column.term for column in spec.design.columns), spec.formula.response][index]
        cause = f"`{spell(node)}` reaches {sizes[index]:.1g}, whose square a computer cannot sum safely"
        raise Mistake(cause, node.span, "change its unit with `derive`")


def _refuse_constant_response(spec: ModelSpec, plain: Scatter) -> None:
    if first_dependence(column_lengths(plain.r)[-1:, None], raw_lengths(plain)[-1:]):
        response = spec.formula.response
        cause = f"`{spell(response)}` is constant in the rows used, so there is nothing to explain"
        raise Mistake(cause, response.span, "check the column, and any `keep` or `exclude`")
