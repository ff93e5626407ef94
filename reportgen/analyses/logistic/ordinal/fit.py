"""Fits the model, and examines it in one more pass."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.analyses.logistic.fit import equation_of, groups_of, prediction_of
from reportgen.analyses.logistic.ordinal.prepare import Problem
from reportgen.analyses.logistic.ordinal.result import Checks, OrdinalLogistic
from reportgen.analyses.shared.models.examining import Examined, Examiner
from reportgen.analyses.shared.models.ratios import overall_test, term_tests
from reportgen.analyses.shared.models.weighing import has_problem, weigh_model
from reportgen.analyses.shared.new_cases import shown_cases, sources
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.frozen import Additive, frozen
from reportgen.models.design import INTERCEPT, MOST_COLUMNS
from reportgen.models.effects import find_effects
from reportgen.models.families.ordinal import Ordinal
from reportgen.models.opinions import Signs
from reportgen.models.predict import predict
from reportgen.stats.classification.checks import check_events
from reportgen.stats.compact import Linear, beside, quadratic
from reportgen.stats.likelihood.cases import Cases, Derivatives
from reportgen.stats.likelihood.checks import Misfit, check_proportional_odds
from reportgen.stats.likelihood.ordinal import Bounds, with_free_slopes


def fit(problem: Problem) -> OrdinalLogistic:
    question, selection, family = problem.question, problem.selection, problem.family
    usage, alpha, sizes = selection.usage, question.alpha, problem.surveyed.survey.totals
    model, last = family.solve(question.spec, problem.rows, problem.surveyed)
    examiner = _Examiner(question, family, model, last, usage.rows or usage.n)
    examined = examiner.run(selection.table)
    model = problem.with_errors(model).with_reach(examined.reach)
    deviance, null = -2 * model.log_likelihood, -2 * float(sizes @ np.log(sizes / usage.n))
    overall, thresholds = overall_test(model, null - deviance), family.thresholds(model, alpha)
    answer, as_case = partial(predict, model, alpha), partial(prediction_of, family.levels, None)
    checks, effects = examiner.checks(examined), find_effects(model, alpha)
    signs = Signs(is_misshapen=has_problem(checks.linearity), in_series=has_problem(checks.independence))
    finding = weigh_model(problem, model, effects, signs)
    return OrdinalLogistic(
        usage=usage,
        question=question,
        model=model,
        associations=tuple(effects),
        finding=replace(finding, verdict="misfit") if has_problem(checks.proportional_odds) else finding,
        predicted_sources=tuple(sources(problem, problem.to_predict, "predictions")),
        family=family,
        groups=groups_of(question.spec.response),
        terms={name: term for name, term in equation_of(model, 0, alpha).terms.items() if name != INTERCEPT},
        thresholds=tuple(threshold.estimate for threshold in thresholds),
        threshold_errors=tuple(threshold.se for threshold in thresholds),
        tests=term_tests(model),
        chi2=overall.chi2,
        df=overall.df,
        p=overall.p,
        deviance=deviance,
        null_deviance=null,
        mcfadden_r_squared=1 - deviance / null,
        predictions=tuple(shown_cases(problem, problem.to_predict, answer, as_case)),
        most_influential=selection.dataset.ids(examined.influential.rows)[0],
        checks=checks,
    )


@frozen
class _Cuts(Additive):
    free: Derivatives | None  # None where slopes cannot differ, or are too many to test


class _Examiner(Examiner[Ordinal, _Cuts]):
    def examine(self, batch: Batch, cases: Cases, z: Linear) -> tuple[_Cuts, Floats, Floats]:
        """A case's distance is that of one Newton step without it."""
        last, eta = self.last, z @ self.last.gamma[0]
        bounds = Bounds.of(eta, last.own, cases.y)
        weight = bounds.lower * bounds.not_lower + bounds.upper * (1 - bounds.upper)
        scale, of_cuts = bounds.scaled_scores()
        pull = quadratic(beside(z, of_cuts.T), last.covariance) * scale**2 / len(last.covariance)
        is_tested = self._may_differ and z.shape[1] * (len(last.own) + 1) <= MOST_COLUMNS
        return _Cuts(with_free_slopes(eta, last.own, z, cases) if is_tested else None), weight, pull

    def checks(self, examined: Examined[_Cuts]) -> Checks:
        """The cut that divides the cases most evenly has the most events to go on."""
        names, free = [column.name for column in self.question.design.columns], examined.own.free
        below = np.cumsum(self.question.spec.response.sizes)
        proportional = Misfit(verdict="unclear" if self._may_differ else "ok")
        return Checks(
            check_proportional_odds(free, self.last, names, self.level) if free else proportional,
            check_events(float(np.minimum(below, below[-1] - below).max()), len(names), is_firth=False),
            self.linearity(examined),
            self.independence(examined),
            self.influence(examined),
        )

    @property
    def _may_differ(self) -> bool:
        return len(self.family.levels) > 2 and bool(self.question.design.columns)
