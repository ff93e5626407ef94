"""The rank test that suits the design: of groups or of the same subjects, two or more; or of one sample."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analyses.compare.against.prepare import Problem as OneSample
from reportgen.analyses.compare.fit import PLOTTED_VALUES, check_groups, plotted_groups
from reportgen.analyses.compare.prepare import MOST_PAIRED_OFF, VALUE, Pairing, Problem
from reportgen.analyses.compare.ranks.result import (
    Checks,
    RankedGroup,
    RankedPair,
    RankOutcome,
    RanksResult,
    RankTest,
    SignCounts,
)
from reportgen.analyses.compare.result import Pair
from reportgen.analyses.compare.weighing import weigh_groups
from reportgen.analyses.shared.findings.headline import Headline
from reportgen.analyses.shared.summaries.measure import GROUP, Measure
from reportgen.analyses.shared.summaries.plotted import plotted_rows
from reportgen.analyses.shared.summaries.ranking import declared_order, ranked
from reportgen.analyses.shared.summaries.summary import FEWEST_FOR_PRIVATE_QUARTILES, summarise
from reportgen.analyses.verb import Study
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.data.expressions.arithmetic import OPERATIONS
from reportgen.errors import Mistake
from reportgen.stats.check import CheckResult, severity
from reportgen.stats.comparison.ranks import (
    MeanRanks,
    check_approximation,
    rank_sum_null,
    ranks_within_rows,
    signed_rank_null,
    total_squares,
    untied_squares,
)
from reportgen.stats.comparison.shift import Tally, check_symmetry, pseudomedian, shift_between
from reportgen.stats.distributions import holm, normal_p, t_critical
from reportgen.stats.estimates import Estimate
from reportgen.stats.summaries.moments import Moments, Observations

# For an approximate p: cases in the smallest group, differences that are not 0, and values of subjects.
NEEDED: dict[RankTest, int] = {"Mann–Whitney": 5, "Kruskal–Wallis": 5, "Wilcoxon": 10, "Friedman": 30}
_add, _subtract = OPERATIONS["+"], OPERATIONS["-"]  # on decimals, so that 1.4 − 1.1 ties with 2.3 − 2.0


def fit(problem: Problem) -> RanksResult:
    selection, pairing, study = problem.selection, problem.pairing, problem.study
    by, scale = selection.variables[GROUP], declared_order(selection.dataset, problem.options.value)
    finding = None
    if pairing:
        outcome = _same_subjects(problem, pairing)
        measures = [Measure(pairing.table, key) for key in pairing.columns]
        plotted = plotted_rows(pairing.table, pairing.columns, most=PLOTTED_VALUES // len(measures))
    else:
        ranks = ranked(problem.measure.table, [VALUE])
        outcome, measures = _different_subjects(problem, ranks), [problem.measure]
        finding = _weighed(problem, outcome, ranks)
        plotted = plotted_groups(problem, finding)
    if scale:  # its steps have no size
        outcome = replace(outcome, shift=None, checks=Checks(outcome.checks.approximation))
    return RanksResult(
        **vars(outcome),
        usage=pairing.usage if pairing else selection.usage,
        groups=dict(zip(by.levels, _groups(measures, outcome, study), strict=True)),
        finding=finding,
        second_opinions=finding.opinions if finding else {},
        matching=pairing.matching if pairing else None,
        value=selection.variables[VALUE],
        by=by,
        scale=scale,
        level_counts=np.vstack([_level_counts(each, len(scale)) for each in measures]) if scale else None,
        plotted=plotted,
        is_private=study.private,
        alpha=study.alpha,
    )


def fit_against(problem: OneSample) -> RanksResult:
    selection, against, study = problem.selection, problem.options.against, problem.study
    excess = selection.table.derive(lambda batch: {VALUE: _subtract(batch[VALUE], np.array(against))})
    outcome, value = _wilcoxon(excess, selection.usage.n, study), selection.variables[VALUE]
    return RanksResult(
        **vars(outcome),
        usage=selection.usage,
        groups={value.name: _groups([problem.measure], outcome, study)[0]},
        against=against,
        value=value,
        plotted=plotted_rows(selection.table, [VALUE]),
        is_private=study.private,
        alpha=study.alpha,
    )


def _different_subjects(problem: Problem, table: Table) -> RankOutcome:
    measure, alpha = problem.measure, problem.study.alpha
    by_rank = replace(measure, table=table)
    ranks = by_rank.moments
    n, squares = float(ranks.n.sum()), total_squares(ranks)
    if measure.groups == 2:
        outcome = _mann_whitney(problem, ranks, squares)
    else:
        checks = Checks(check_approximation(False, _untied_cases(ranks), NEEDED["Kruskal–Wallis"]))
        outcome = _several(
            "Kruskal–Wallis", MeanRanks(ranks.n, ranks.mean, squares / (n - 1)), checks, problem
        )
    if not ranks.squares.any():
        return outcome
    spread, is_of_ranks = _spread(measure, by_rank, alpha)
    checks = replace(outcome.checks, equal_variance=spread)
    return replace(outcome, checks=checks, is_spread_of_ranks=is_of_ranks)


def _weighed(problem: Problem, outcome: RankOutcome, ranks: Table) -> Headline | None:
    """Of the ranks × 2 / n, whose means in two groups differ by the rank-biserial correlation."""
    levels, sizes = problem.selection.variables[GROUP].levels, problem.measure.moments.n
    n, alpha, clearest = float(sizes.sum()), problem.study.alpha, outcome.clearest
    i, j = map(levels.index, (clearest.first, clearest.second)) if clearest else (0, 1)
    gap = (outcome.mean_ranks[j] - outcome.mean_ranks[i]) * 2 / n
    se = math.sqrt((n + 1) / (3 * n) * (1 / sizes[i] + 1 / sizes[j]))  # as if there were no ties
    margin = t_critical(alpha, n - 1) * se
    pair = Pair(
        first=levels[i],
        second=levels[j],
        difference=gap,
        se=se,
        low=gap - margin,
        high=gap + margin,
        df=n - 1,
        p=outcome.p,
    )
    return weigh_groups(problem, pair, outcome.p, outcome.test, ranks)


def _spread(values: Measure, ranks: Measure, alpha: float) -> tuple[CheckResult, bool]:
    """The milder of two checks, and whether it is that of the ranks.

    Skewed values spread out as they rise, which their ranks do not; groups that lie apart have ranks as
    spread as they are many. Neither harms the test.
    """
    of_values = check_groups(values, alpha).equal_variance
    assert of_values is not None
    of_ranks = None if of_values.verdict == "ok" else check_groups(ranks, alpha).equal_variance
    if of_ranks and severity(of_ranks.verdict) < severity(of_values.verdict):
        return of_ranks, True
    return of_values, False


def _untied_cases(ranks: Moments) -> float:
    """Of the smallest group. Cases count for less as ties take away the variance of the ranks."""
    return float(ranks.n.min()) * round(total_squares(ranks) / untied_squares(float(ranks.n.sum())), 9)


def _mann_whitney(problem: Problem, ranks: Moments, squares: float) -> RankOutcome:
    measure, study = problem.measure, problem.study
    first, second = ranks.n.tolist()
    null, u = rank_sum_null(first, second, squares), float(ranks.total[1]) - second * (second + 1) / 2
    exact = null.cumulative is not None
    a, b = _tally(_of_group(measure.table, 0), first), _tally(_of_group(measure.table, 1), second)
    ends = b.values[0] - a.values[-1], b.values[-1] - a.values[0]
    return RankOutcome(
        test="Mann–Whitney",
        statistic=u,
        p=null.p(u),
        exact=exact,
        shift=_publishable(shift_between(a, b, study.alpha, exact, _add), ends, min(first, second), study),
        superiority=u / null.most,
        checks=Checks(check_approximation(exact, _untied_cases(ranks), NEEDED["Mann–Whitney"])),
        is_higher=u > null.most / 2,
        mean_ranks=tuple(ranks.mean.tolist()),
    )


def _same_subjects(problem: Problem, pairing: Pairing) -> RankOutcome:
    columns, n, k = pairing.columns, pairing.matching.complete, len(pairing.columns)

    def sums(batch: Batch) -> Floats:
        ranks = ranks_within_rows(batch.matrix(columns))
        return np.append(ranks.sum(axis=0), ((ranks - (k + 1) / 2) ** 2).sum())

    *totals, squares = pairing.table.total(sums).tolist()
    if not squares:
        value = problem.options.value
        cause = f"each subject has the same `{value.text}` in every group, so there is nothing to rank"
        raise Mistake(cause, value.span, "check that one group was not copied from another")
    ranks = MeanRanks(np.full(k, float(n)), np.array(totals) / n, squares / (n * (k - 1)))
    if k > 2:
        checks = Checks(check_approximation(False, k * squares / untied_squares(k), NEEDED["Friedman"]))
        return _several("Friedman", ranks, checks, problem)
    changes = pairing.table.derive(lambda batch: {VALUE: _subtract(batch[columns[1]], batch[columns[0]])})
    return replace(_wilcoxon(changes, n, problem.study), mean_ranks=tuple(ranks.means.tolist()))


def _wilcoxon(differences: Table, n: int, study: Study) -> RankOutcome:
    """Differences of 0 are left out of the test, but not of the shift."""
    sizes = differences.where(lambda batch: batch[VALUE] != 0).derive(
        lambda batch: {VALUE: np.abs(batch[VALUE]), GROUP: (batch[VALUE] > 0).astype(np.int64)}
    )
    ranks = Measure(ranked(sizes, [VALUE]), VALUE, GROUP, 2).moments
    (lower, higher), v = map(int, ranks.n), float(ranks.total[1])
    null = signed_rank_null(lower + higher, total_squares(ranks), may_be_exact=lower + higher == n)
    sample, exact = _tally(differences, n), null.cumulative is not None
    ends = sample.values[0], sample.values[-1]
    return RankOutcome(
        test="Wilcoxon",
        statistic=v,
        p=null.p(v),
        exact=exact,
        shift=_publishable(pseudomedian(sample, study.alpha, exact, _add), ends, n, study),
        signs=None if study.private else SignCounts(higher, lower, n - higher - lower),
        checks=Checks(
            check_approximation(exact, lower + higher, NEEDED["Wilcoxon"]),
            symmetry=check_symmetry(sample, study.alpha / 2),
        ),
        is_higher=v > null.most / 2,
    )


def _several(test: RankTest, ranks: MeanRanks, checks: Checks, problem: Problem) -> RankOutcome:
    labels, overall, z = problem.selection.variables[GROUP].levels, ranks.test(), ranks.dunn()
    first, second = np.triu_indices(len(labels), 1)
    adjusted = holm(np.array([normal_p(each) for each in z.tolist()]))

    def pair(at: int) -> RankedPair:
        return RankedPair(labels[first[at]], labels[second[at]], float(z[at]), float(adjusted[at]))

    return RankOutcome(
        test=test,
        statistic=overall.chi2,
        df=overall.df,
        p=overall.p,
        pairs=tuple(map(pair, range(len(z)))) if len(labels) <= MOST_PAIRED_OFF else (),
        clearest=pair(int(np.argmax(np.abs(z).round(9)))),
        checks=checks,
        mean_ranks=tuple(ranks.means.tolist()),
    )


def _of_group(table: Table, group: int) -> Table:
    return table.where(lambda batch: batch[GROUP] == group).derive(lambda batch: {VALUE: batch[VALUE]})


def _tally(table: Table, n: float) -> Tally:
    return Tally.of(((batch[VALUE], batch.frequencies) for batch in table.tallied(VALUE).batches()), n)


def _publishable(shift: Estimate, ends: tuple[float, float], n: float, study: Study) -> Estimate | None:
    """The shift and its bounds are made of single values, which are withheld as quartiles are."""
    reaches_an_end = np.isclose([shift.low, shift.high], ends, rtol=1e-12, atol=0).any()
    return None if study.private and (n < FEWEST_FOR_PRIVATE_QUARTILES or reaches_an_end) else shift


def _groups(measures: list[Measure], outcome: RankOutcome, study: Study) -> list[RankedGroup]:
    summaries = [each for measure in measures for each in summarise(measure, study.alpha, study.private)]
    return [
        RankedGroup(each.n, each.q1, each.median, each.q3, mean_rank)
        for each, mean_rank in zip(summaries, outcome.mean_ranks or [None], strict=True)
    ]


def _level_counts(measure: Measure, levels: int) -> Floats:
    def cells(seen: Observations) -> Floats:
        cell = seen.group * levels + seen.values.astype(np.int64) - 1
        return np.bincount(cell, seen.counts, seen.groups * levels).astype(np.float64)

    return measure.total(cells).reshape(-1, levels)
