"""Fits the model, and examines its residuals in one more pass."""

from functools import partial

import numpy as np

from reportgen.analyses.poisson.prepare import Problem
from reportgen.analyses.poisson.result import Checks, Coefficient, CountModel, Plotted, Prediction
from reportgen.analyses.shared.models.examining import PLOTTED_ROWS, Examined, Examiner
from reportgen.analyses.shared.models.ratios import overall_test, term_tests
from reportgen.analyses.shared.models.weighing import has_problem, weigh_model
from reportgen.analyses.shared.new_cases import shown_cases, sources
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.frozen import Additive, frozen
from reportgen.models.effects import find_effects
from reportgen.models.families.poisson import Poisson
from reportgen.models.opinions import Signs
from reportgen.models.predict import predict
from reportgen.models.spec import EXPOSURE
from reportgen.stats.check import CheckResult
from reportgen.stats.compact import Linear, quadratic
from reportgen.stats.likelihood.cases import Cases
from reportgen.stats.likelihood.checks import check_dispersion, check_zeros
from reportgen.stats.likelihood.counts import CountTotals
from reportgen.stats.sample import TopRows, sample_rows

_HINT, _NOTABLE_DISPERSION = 0.05, 1.1
_LEAST_SLACK = 1e-9  # 1 − h, for a case that a coefficient has to itself


def fit(problem: Problem) -> CountModel:
    question, selection, alpha = problem.question, problem.selection, problem.question.alpha
    model, last = problem.family.solve(question.spec, problem.rows, problem.surveyed)
    family, usage = model.family, selection.usage
    assert isinstance(family, Poisson)
    examiner = _Examiner(question, family, model, last, usage.rows or usage.n)
    examined = examiner.run(selection.table)
    model, sums = problem.with_errors(model).with_reach(examined.reach), examined.own
    totals = CountTotals(*problem.surveyed.survey.totals.tolist())
    null = None if family.theta else totals.null_deviance(question.design.intercept)
    overall = overall_test(model, None if null is None else null - sums.deviance)
    terms, plotted = model.coefficients(alpha).items(), sums.plotted.values
    checks, effects = examiner.checks(examined), find_effects(model, alpha)
    return CountModel(
        usage=usage,
        question=question,
        model=model,
        associations=tuple(effects),
        finding=weigh_model(problem, model, effects, _signs(checks)),
        predicted_sources=tuple(sources(problem, problem.to_predict, "predictions")),
        events=round(totals.events),
        exposure=totals.exposure if question.spec.exposure else None,
        rate=totals.events / totals.exposure,
        overdispersed=family.overdispersed,
        theta=family.theta,
        theta_se=family.theta_se,
        terms={name: Coefficient(*vars(term).values(), *term.ratios()) for name, term in terms},
        tests=term_tests(model),
        chi2=overall.chi2,
        df=overall.df,
        p=overall.p,
        deviance=sums.deviance,
        null_deviance=null,
        df_residual=examiner.df,
        predictions=tuple(
            shown_cases(problem, problem.to_predict, partial(predict, model, alpha), Prediction)
        ),
        most_influential=selection.dataset.ids(examined.influential.rows)[0],
        checks=checks,
        plotted=Plotted(plotted[:, 0], plotted[:, 1], plotted[:, 2], plotted[:, 3], plotted[:, 4:]),
    )


def _signs(checks: Checks) -> Signs:
    """A hint of overdispersion is enough to allow for it, since that costs little."""
    dispersion = checks.dispersion
    is_hinted = (
        dispersion.p is not None and dispersion.p < _HINT and (dispersion.size or 0) > _NOTABLE_DISPERSION
    )
    return Signs(
        is_misshapen=has_problem(checks.linearity),
        spread=CheckResult(),
        dispersion=dispersion.size if is_hinted or has_problem(dispersion) else None,
        in_series=has_problem(checks.independence),
    )


@frozen
class _Residuals(Additive):
    deviance: float
    pearson: float
    skew: float
    zeros: float
    expected_zeros: float
    variance_of_zeros: float
    plotted: TopRows


class _Examiner(Examiner[Poisson, _Residuals]):
    @property
    def df(self) -> int:
        return round(self.model.n) - self.model.solution.width

    def examine(self, batch: Batch, cases: Cases, z: Linear) -> tuple[_Residuals, Floats, Floats]:
        likelihood, y, counts = self.family.likelihood, cases.y, cases.counts
        exposure = batch.columns.get(EXPOSURE, 1.0)
        mean = np.maximum(np.exp(z @ self.last.gamma[0]) * exposure, 1e-300)
        variance, zero = likelihood.variance(mean), likelihood.chance_of_zero(mean)
        residual, weight = (y - mean) / np.sqrt(variance), mean / variance * mean
        leverage = weight * quadratic(z, self.last.covariance)
        slack = np.maximum(np.abs(1 - leverage), _LEAST_SLACK)  # Newton's last step can leave h just above 1
        distance = (residual / slack) ** 2 * leverage / z.shape[1]
        shown = y, mean, y / exposure, residual, self.first_predictor(cases)
        sums = _Residuals(
            float(likelihood.deviances(y, mean) @ counts),
            float(residual**2 @ counts),
            float((y - mean) * (1 + 2 * likelihood.alpha * mean) / variance @ counts),
            float((y == 0) @ counts),
            float(zero @ counts),
            float(zero * (1 - zero) @ counts),
            sample_rows(batch.rows, *shown, size=PLOTTED_ROWS, among=self.rows),
        )
        return sums, weight, distance

    def checks(self, examined: Examined[_Residuals]) -> Checks:
        """Bends and distances are judged by the scatter that there is, so overdispersion is told once."""
        sums, alpha = examined.own, self.family.likelihood.alpha
        dispersion = max(sums.pearson / self.df, 1)
        return Checks(
            check_dispersion(
                sums.pearson, sums.skew, self.df, alpha if self.family.overdispersed else None, self.level
            ),
            self.linearity(examined, dispersion),
            self.independence(examined),
            check_zeros(sums.zeros, sums.expected_zeros, sums.variance_of_zeros, self.model.n, self.level),
            self.influence(examined, dispersion),
        )
