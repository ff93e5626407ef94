"""Counts whose mean is exposure × exp(η): Poisson, or negative binomial if they are overdispersed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Flags, Floats
from reportgen.batches.batch import Batch
from reportgen.errors import Mistake, listed
from reportgen.frozen import frozen
from reportgen.language.expressions import Term
from reportgen.language.spelling import spell, typed_name
from reportgen.models.families.likelihood import LikelihoodFamily, Surveyed, outcomes_by_level, tamed
from reportgen.models.fit import Answers, Fit, Rows
from reportgen.models.spec import EXPOSURE, RESPONSE, ModelSpec
from reportgen.stats.compact import Linear, Predictors, scaled
from reportgen.stats.likelihood.cases import Cases
from reportgen.stats.likelihood.counts import Counts, CountTotals, NegativeBinomial, count_interval
from reportgen.stats.likelihood.newton import Iterate, Point, evaluate

_LARGEST_COUNT = 1e15  # beyond it, a float cannot tell whole numbers
_EXPOSURES = 1e-100, 1e100
_LEAST_SCORE = 0.01  # for α > 0, in standard errors; below it, θ cannot be told from infinity


@frozen
class Poisson(LikelihoodFamily):
    """The coefficients' errors take θ as known, as R's glm.nb does."""

    overdispersed: bool = False
    theta: float | None = None  # as fitted; None is infinity, which is the Poisson model
    theta_se: float | None = None

    @property
    def likelihood(self) -> Counts:
        return Counts(1 / self.theta if self.theta else 0.0)

    @property
    def is_compact(self) -> bool:
        return True

    @np.errstate(divide="ignore", invalid="ignore")  # such an exposure is refused once the survey is over
    def cases(self, spec: ModelSpec, batch: Batch) -> Cases:
        offset = np.log(batch[EXPOSURE]) if spec.exposure else None
        return Cases(spec.design.compact(batch), batch[RESPONSE], batch.frequencies, offset)

    def solve(self, spec: ModelSpec, rows: Rows, surveyed: Surveyed) -> tuple[Fit, Iterate]:
        """The Poisson fit shows whether θ is finite, and where to look for it."""
        data, survey = replace(surveyed.data, likelihood=Counts()), surveyed.survey
        family, last = Poisson(self.overdispersed), self.maximum(spec, rows, data, survey)
        if self.overdispersed and last.converged and (alpha := _first_alpha(surveyed, last)):
            near = Point(last.basis, last.gamma, -np.log([alpha]))
            joint = self.maximum(spec, rows, replace(data, likelihood=NegativeBinomial(alpha)), survey, near)
            if not joint.converged:
                raise self.unsettled(spec)
            theta = float(np.exp(joint.own[0]))
            family = Poisson(True, theta, theta / float(np.sqrt(joint.at.information[-1, -1])))
            known = Point(joint.basis, joint.gamma, np.empty(0))
            last = replace(evaluate(replace(data, likelihood=family.likelihood), known), converged=True)
        fit = family.fit_at(spec, surveyed, last)
        height = fit.log_likelihood - CountTotals(*survey.totals.tolist()).log_factorials
        return replace(fit, log_likelihood=height, parameters=fit.parameters + self.overdispersed), last

    def means(self, fit: Fit, eta: Floats, batch: Batch) -> Floats:
        """NaN where a new row lacks a usable exposure."""
        exposure = batch.columns.get(EXPOSURE, np.nan if fit.spec.exposure else 1.0)
        return np.asarray(np.exp(eta) * np.where(exposure >= 0, exposure, np.nan))

    def residuals(self, fit: Fit, batch: Batch) -> Floats:
        """Pearson's."""
        mean = self.means(fit, fit.placed(batch).linear(), batch)
        return np.asarray((batch[RESPONSE] - mean) / np.sqrt(self.likelihood.variance(mean)))[:, None]

    def scores(self, fit: Fit, batch: Batch) -> Linear:
        placed = fit.placed(batch)
        mean = self.means(fit, placed.linear(), batch)
        return scaled(placed.directions(), (batch[RESPONSE] - mean) / (1 + self.likelihood.alpha * mean))

    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        """Intervals of the rate and the mean are Wald's, on the logarithm. `low` to `high`: one count."""
        x = tamed(x)
        se, mean = fit.solution.errors_at(x), self.means(fit, fit.solution.linear(x), batch)
        factor, answers = np.exp(fit.critical(alpha) * se), {}
        if fit.spec.exposure:
            rate = np.exp(fit.solution.linear(x))
            answers = {"rate": rate, "rate_low": rate / factor, "rate_high": rate * factor}
        low, high = count_interval(mean, se, self.likelihood.alpha, alpha)
        high = np.maximum(high, np.floor(mean * factor))  # a very uncertain mean has a longer tail than that
        return answers | {
            "fit": mean,
            "mean_low": mean / factor,
            "mean_high": mean * factor,
            "low": low,
            "high": high,
        }

    def survey(self, spec: ModelSpec, rows: Rows) -> Surveyed:
        place = rows.place

        def checked(batch: Batch) -> Batch:
            if (unusable := _is_unusable(batch)).any():
                raise _unusable(spec, batch.take(unusable), place(int(batch.rows[unusable][0])))
            return batch

        return super().survey(spec, replace(rows, table=rows.table.transform(checked)))

    def refuse_response(self, spec: ModelSpec, rows: Rows, totals: Floats) -> None:
        if not CountTotals(*totals.tolist()).events:
            cause = f"`{spec.response.name}` is 0 in every row used, so there is no rate to model"
            raise Mistake(cause, spec.formula.response.span, "check the column, and any `keep` or `exclude`")

    def no_maximum(self, spec: ModelSpec, rows: Rows, terms: list[Term]) -> Mistake:
        by_level = outcomes_by_level(spec, rows, terms, lambda batch: np.sign(batch[RESPONSE]).astype(int), 2)
        names, response = listed(f"`{spell(term)}`" for term in terms), spec.response.name
        where = f"in a part of the data that {names} can single out"
        hint = "use fewer terms, or merge levels with `derive`"
        if empty := [level for level, (_zeros, others) in by_level.items() if not others]:
            where = f"where {listed(empty, most=3)}"
            hint = "merge such a level with another by `derive`, or `exclude` it and report its zeros"
        cause = f"`{response}` is always 0 {where}, so a rate ratio would be 0 or infinite"
        return Mistake(cause, terms[0].span, hint)


def _first_alpha(surveyed: Surveyed, poisson: Iterate) -> float:
    """A step from α = 0, whose score is ½ Σ ((y − μ)² − y), with the variance ½ Σ μ² (Dean 1992)."""

    def sums(cases: Cases) -> Floats:
        mean = np.exp(poisson.linear(cases.x)[0] + (0 if cases.offset is None else cases.offset))
        return np.asarray(np.array([(cases.y - mean) ** 2 - cases.y, mean**2]) @ cases.counts)

    excess, squares = surveyed.data.total_compact(sums).tolist()
    return float(excess / squares) if excess > _LEAST_SCORE * (2 * squares) ** 0.5 else 0.0


def _is_unusable(batch: Batch) -> Flags:
    y = batch[RESPONSE]
    unusable = (y < 0) | (y > _LARGEST_COUNT) | (y != np.rint(y))
    if EXPOSURE in batch.columns:
        unusable |= (batch[EXPOSURE] < _EXPOSURES[0]) | (batch[EXPOSURE] > _EXPOSURES[1])
    return np.asarray(unusable)


def _unusable(spec: ModelSpec, batch: Batch, place: str) -> Mistake:
    """Of the batch's first row."""
    y, response = float(batch[RESPONSE][0]), spec.formula.response
    found = f"`{spell(response)}` is {y:.15g} in {place}"
    if y < 0:
        hint = "if that is a code for no answer, declare it `missing`; for a measurement, use `regress`"
        return Mistake(f"{found}, and a count cannot be negative", response.span, hint)
    if y > _LARGEST_COUNT:
        return Mistake(
            f"{found}, which is too large for a count", response.span, "use `regress` on its logarithm"
        )
    if y != round(y):
        hint = "for a rate, model its count, with `exposure` for its base; for a measurement, use `regress`"
        return Mistake(f"{found}, and a count is a whole number", response.span, hint)
    assert spec.exposure
    exposure, typed = float(batch[EXPOSURE][0]), spell(spec.exposure, lambda name: typed_name(name.text))
    found = f"the exposure `{spell(spec.exposure)}` is {exposure:g} in {place}"
    if exposure > 0:
        return Mistake(f"{found}, too far from 1 to compute with", spec.exposure.span, "change its unit")
    hint = f"such a row says nothing of a rate: correct it, or add `keep {typed} > 0` to a `data` block"
    return Mistake(f"{found}; it must be above 0", spec.exposure.span, hint)
