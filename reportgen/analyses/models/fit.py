"""Fits each model again where it loses rows, and tests each against its neighbour."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from reportgen.analyses.models.prepare import Problem, on_common_rows
from reportgen.analyses.models.result import ComparedModel, SideBySide, Step
from reportgen.analyses.regress.prepare import BASE
from reportgen.analyses.shared.models.prepare import ModelProblem
from reportgen.analyses.shared.models.privacy import refuse_rare_values
from reportgen.analyses.shared.models.result import ModelResult
from reportgen.analyses.shared.models.tables import coefficient_labels
from reportgen.batches.batch import Batch
from reportgen.data.select import Need
from reportgen.errors import Mistake
from reportgen.language.expressions import Name
from reportgen.models.families.least_squares import LeastSquares
from reportgen.models.families.logit import Logit
from reportgen.models.families.ordinal import Ordinal
from reportgen.models.families.poisson import Poisson
from reportgen.models.fit import Fit, TestedEstimate
from reportgen.models.nesting import is_nested, is_penalised, nested_test, takes_likelihood_ratio
from reportgen.models.spec import CLUSTER, ORDER, RESPONSE
from reportgen.stats.estimates import FTest

# Options that change the estimates or their errors, and so belong at the foot of a column.
_FITTING = (
    *("weights", "robust", "cluster", "errors ar1", "random", "resistant"),
    *("firth", "ordinal", "exposure", "overdispersed"),
)


def fit(problem: Problem) -> SideBySide:
    members = {name.text: member for name, member in zip(problem.names, problem.members, strict=True)}
    fits = {name.text: _column(name, members[name.text], problem) for name in problem.names}
    _refuse_other_events(problem, fits)
    has_criteria = all(math.isfinite(column.aic) for column in fits.values())
    question = problem.members[0].question
    return SideBySide(
        usage=problem.selection.usage,
        fits=fits,
        steps=tuple(_step(first, second, fits, members) for first, second in pairwise(fits)),
        best=min(fits, key=lambda name: round(fits[name].aic, 6)) if has_criteria else None,
        verb=question.options.statement.verb,
        alpha=question.alpha,
    )


def _column(name: Name, member: ModelProblem, problem: Problem) -> ComparedModel:
    own, question = problem.results[name.text], member.question
    assert isinstance(own, ModelResult), "a ModelProblem gives a ModelResult"
    model = own.model
    if member.selection.usage.n < own.usage.n:
        spec = replace(model.spec, response=question.spec.response, predictors=question.spec.predictors)
        with on_common_rows(name):
            model = member.with_errors(model.family.fit(spec, member.rows))
            if question.private:
                refuse_rare_values(spec.design, model.region, model.n)
    terms = list(_terms(model, question.alpha))[isinstance(model.family, Ordinal) :]  # it has no intercept
    unknown = math.nan if is_penalised(model) else 0  # Firth's estimates do not maximise the likelihood
    r_squared, adjusted = _explained(model) if type(model.family) is LeastSquares else (None, None)
    return ComparedModel(
        terms={key: estimate for key, _label, estimate in terms},
        parameters=model.parameters,
        log_likelihood=model.log_likelihood + unknown,
        aic=model.aic + unknown,
        bic=model.bic + unknown,
        deviance=_deviance(model, member) + unknown,
        r_squared=r_squared,
        adj_r_squared=adjusted,
        standard_errors=model.errors,
        own_n=own.usage.n,
        problems=own.problems,
        labels={key: label for key, label, _estimate in terms},
        options=tuple(word for word in _FITTING if question.options.statement.clause(word)),
        model=model,
    )


def _terms(model: Fit, alpha: float) -> Iterator[tuple[str, str, TestedEstimate]]:
    labels, family = coefficient_labels(model.spec.design), model.family
    levels = family.compared if isinstance(family, Logit) and family.event is None else [None]
    for equation, level in enumerate(levels):
        for label, (name, estimate) in zip(labels, model.coefficients(alpha, equation).items(), strict=True):
            yield (
                (name, label, estimate)
                if level is None
                else (f"{level}:{name}", f"{level}: {label}", estimate)
            )


def _deviance(model: Fit, member: ModelProblem) -> float:
    """NaN where it could not be compared between models, as with a θ for each."""
    family = model.family
    if isinstance(family, Logit | Ordinal):  # the saturated model of single cases has a likelihood of 1
        return -2 * model.log_likelihood
    if not isinstance(family, Poisson) or family.overdispersed:
        return math.nan

    def of_batch(batch: Batch) -> float:
        means = family.means(model, model.placed(batch).linear(), batch)
        return float(family.likelihood.deviances(batch[RESPONSE], means) @ batch.frequencies)

    return model.spec.design.in_blocks(member.rows.table, compact=True).total(of_batch)


def _explained(model: Fit) -> tuple[float, float]:
    """R² and its adjustment. The coordinates' squares, the intercept's apart, sum to the SSR."""
    solution = model.solution
    df, trend = model.n - solution.width, solution.coordinates[solution.intercept :]
    sse = solution.scale**2 * df
    left = sse / (sse + float(trend @ trend))
    return 1 - left, 1 - left * (model.n - solution.intercept) / df


def _step(first: str, second: str, fits: dict[str, ComparedModel], members: dict[str, ModelProblem]) -> Step:
    step = Step(first=first, second=second)
    small, large = sorted((first, second), key=lambda name: fits[name].parameters)
    smaller, larger = fits[small].model, fits[large].model
    if not is_nested(smaller, larger) or _settings(members[first]) != _settings(members[second]):
        return step
    test = nested_test(smaller, larger)
    if isinstance(test, FTest):
        return replace(step, larger=large, test="F", df=round(test.df1), df2=test.df2, f=test.f, p=test.p)
    step = replace(step, larger=large, df=test.df, chi2=test.chi2, p=test.p)
    return replace(step, test="likelihood ratio" if takes_likelihood_ratio(larger) else "Wald")


def _settings(member: ModelProblem) -> set[Need]:
    """The values besides its predictors that shape a fit: weights, an exposure, groups."""
    idle = {*member.question.spec.predictors, BASE, CLUSTER, ORDER}
    return {need for need in member.selection.needs if need.name not in idle}


def _refuse_other_events(problem: Problem, fits: dict[str, ComparedModel]) -> None:
    families = [(name, fits[name.text].model.family) for name in problem.names]
    events = [(name, family.event) for name, family in families if isinstance(family, Logit)]
    for (before, theirs), (name, own) in pairwise(events):
        if own != theirs:
            cause = f"`{name.text}` and `{before.text}` have different events: {own} and {theirs}"
            raise Mistake(cause, name.span, "give them the same `event`")
