"""What a remedy adds to a regression: the rows that its checks examine, and its own figures."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analyses.regress.prepare import Problem
from reportgen.analyses.regress.result import (
    SET_ASIDE,
    BoxCox,
    Downweighted,
    LineChecks,
    RandomGroups,
    Regression,
    Resistance,
)
from reportgen.batches.batch import Batch
from reportgen.batches.table import merge_each
from reportgen.models.box_cox import profile_powers, typed_power
from reportgen.models.families.autoregressive import Autoregressive
from reportgen.models.families.generalised import Remedy, residuals_of
from reportgen.models.families.huber import Huber, say_of
from reportgen.models.families.random_intercept import SIZE, RandomIntercept
from reportgen.models.fit import Answers, Fit, Rows
from reportgen.models.spec import GROUP, ORDER, RESPONSE
from reportgen.stats.normality import Normality
from reportgen.stats.sample import TopRows

OBSERVED = "\0observed"  # the response itself, where RESPONSE holds the mended one
_MOST_GROUPS_DRAWN = 60
_MOST_STRAYS, _MOST_STRAY_SHARE = 5, 0.15  # more rows than both are a pattern; normal errors give 0.7%
_HARMLESS_SKEWNESS, _CHANCE_SKEWNESS = 0.4, 3.5  # of residuals that are drawn in; the second × 1/√n
_SUMS_OF_SQUARES = ("r_squared", "adj_r_squared", "ssr", "sse", "ssto", "msr", "mse")


def mended_rows(problem: Problem, fit: Fit) -> Rows:
    """The fitted values plus the mended residuals, in the order in which their independence is checked.

    If the remedy is enough, these rows meet the assumptions of least squares, so its checks serve.
    """
    family, options, rows = fit.family, problem.question.options, problem.rows
    assert isinstance(family, Remedy)
    if options.ordered and not isinstance(family, Autoregressive):  # which sorts for itself
        table = rows.table.sorted(ORDER) if options.order_by else rows.table
        rows = replace(rows, table=table.sorted(GROUP) if isinstance(family, RandomIntercept) else table)

    def mended(batch: Batch) -> Answers:
        y = batch[RESPONSE]
        return {OBSERVED: y, RESPONSE: y - residuals_of(fit, batch) + family.mended_residuals(fit, batch)}

    rows = family.in_context(fit, rows)
    return replace(rows, table=fit.spec.design.in_blocks(rows.table, compact=True)).with_columns(mended)


def resistance(problem: Problem, fit: Fit) -> Resistance | None:
    family = fit.family
    if not isinstance(family, Huber):
        return None

    def summarise(batch: Batch) -> tuple[float, float, TopRows]:
        distances, y = family.distances(fit, batch), batch[RESPONSE]
        say, sizes = say_of(distances), np.abs(distances).round(8)  # rounding error must not break ties
        farthest = TopRows.of(problem.listed_rows, sizes, batch.rows, y, y - residuals_of(fit, batch), say)
        return float(batch.frequencies @ (say < 1)), float(batch.frequencies @ (say < SET_ASIDE)), farthest

    blocks = fit.spec.design.in_blocks(problem.rows.table, compact=True)
    lessened, set_aside, top = blocks.total(summarise, merge_each)
    listed = map(
        Downweighted, top.rows.tolist(), problem.selection.dataset.ids(top.rows), *top.values.T.tolist()
    )
    return Resistance(round(lessened), round(set_aside), tuple(row for row in listed if row.weight < 1))


def box_cox(problem: Problem) -> BoxCox | None:
    question = problem.question
    if not question.options.statement.clause("boxcox"):
        return None
    profile = profile_powers(question.spec, problem.rows, question.alpha)
    typed = typed_power(question.spec.formula.response, profile.plain)
    return BoxCox(profile.best, profile.low, profile.high, profile.plain, typed, profile)


def with_remedy(problem: Problem, result: Regression) -> Regression:
    """From a result whose sums of squares and checks are those of the mended rows."""
    model, family, checks = result.model, result.model.family, result.checks
    own: dict[str, Any] = dict.fromkeys(_SUMS_OF_SQUARES, math.nan) | {"sigma": model.solution.scale}
    if isinstance(family, Huber) and result.resistant:
        checks = replace(checks, normality=_outliers_handled(checks.normality, result.resistant, model.n))
        own["sigma"] = family.sd
    elif isinstance(family, RandomIntercept):
        checks, own["random"] = _independence_handled(problem, checks), _groups(problem, model, family)
    elif isinstance(family, Autoregressive):
        checks, own["autocorrelation"] = _independence_handled(problem, checks), family.correlation
    tests = {name: replace(test, ss=math.nan) for name, test in result.tests.items()}
    return replace(result, **own, checks=checks, tests=tests, r=None, spread=(), lack_of_fit=None)


def _outliers_handled(drawn_in: Normality, resistance: Resistance, n: float) -> Normality:
    """It is in order unless there are too many, or the ordinary residuals too are lopsided."""
    if drawn_in.skewness is None:
        return Normality()
    is_lopsided = abs(drawn_in.skewness) > max(_HARMLESS_SKEWNESS, _CHANCE_SKEWNESS / math.sqrt(n))
    if is_lopsided:
        return Normality(verdict="problem", skewness=drawn_in.skewness)
    is_pattern = resistance.set_aside > max(_MOST_STRAYS, _MOST_STRAY_SHARE * n)
    return Normality(verdict="problem" if is_pattern else "ok")


def _independence_handled(problem: Problem, checks: LineChecks) -> LineChecks:
    """It is in order unless the mended residuals are still related, and no clusters allow for that."""
    check, options = checks.independence, problem.question.options
    if check.test and (options.cluster or not check.neighbours_related):
        check = replace(check, verdict="ok")
    return replace(checks, independence=check)


def _groups(problem: Problem, fit: Fit, family: RandomIntercept) -> RandomGroups:
    groups = family.group_residuals(fit, problem.rows)
    first = groups.take(np.argsort(groups.rows)[:_MOST_GROUPS_DRAWN])
    intercepts, errors = family.intercepts(first), family.sd(fit) / np.sqrt(1 + first[SIZE] * family.ratio)
    return RandomGroups(family.sd(fit), family.groups, family.ratio / (1 + family.ratio), intercepts, errors)
