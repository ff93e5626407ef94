"""Correlations from the triangular factor of the given columns followed by the others.

The factor's lower right block is that of the residuals, so it holds the partial correlations.
"""

from dataclasses import replace
from functools import reduce
from itertools import combinations

import numpy as np

from reportgen.analyses.correlate.prepare import Problem
from reportgen.analyses.correlate.result import (
    MOST_SCATTERED,
    Checks,
    ColumnNormality,
    CorrelatedPair,
    CorrelateResult,
    ProductSums,
    Scatters,
)
from reportgen.analyses.correlate.weighing import weigh_pair
from reportgen.analyses.shared.findings.headline import Headline
from reportgen.analyses.shared.summaries.plotted import plotted_rows
from reportgen.analyses.shared.summaries.ranking import declared_order, ranked
from reportgen.arrays import Floats, slices
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.table import Table, merge_each
from reportgen.errors import Mistake, listed
from reportgen.stats.check import worst
from reportgen.stats.correlation import (
    MOST_PERMUTED,
    Correlation,
    Curvature,
    check_curvature,
    correlation_matrix,
    exact_spearman_p,
    infer_correlation,
    with_powers,
)
from reportgen.stats.distributions import holm
from reportgen.stats.normality import ShapeSums, check_normality
from reportgen.stats.scatter import Scatter, column_lengths, first_dependence, raw_lengths, triangular_factor

_BLOCK_ROWS = 2_048  # the powers of so many rows stay in the processor's cache


def fit(problem: Problem) -> CorrelateResult:
    options, alpha = problem.options, problem.study.alpha
    by_ranks = options.method == "spearman"
    ranks = ranked(problem.selection.table, problem.measured) if by_ranks else None
    table = ranks or problem.selection.table
    table = problem.given.in_blocks(table) if options.given else table
    scatter = table.total(lambda batch: Scatter.of(problem.matrix(batch), batch.counts))
    problem.given.refuse_dependent(scatter)
    _refuse_explained(problem, scatter)
    few_ranks = _few_ranks(problem, table) if by_ranks else None
    pairs = _pairs(problem, scatter, few_ranks)
    by_strength = tuple(sorted(pairs, key=lambda pair: -round(abs(pair.r), 12)))
    residuals = table.derive(lambda batch: _residuals(problem, scatter, batch))
    checks = Checks(
        _linearity(problem, table, scatter, alpha / 2),
        None if by_ranks else _normality(problem, residuals, scatter, alpha / 2),
    )
    nested: dict[str, dict[str, CorrelatedPair]] = {name: {} for name in problem.names}
    for pair in pairs:
        nested[pair.first][pair.second] = pair
        nested[pair.second][pair.first] = replace(pair, first=pair.second, second=pair.first)
    finding = weigh_pair(problem, by_strength[0], len(pairs), checks.linearity, ranks)
    return CorrelateResult(
        usage=problem.selection.usage,
        method=options.method,
        given=tuple(name.text for name in options.given),
        pairs=nested,
        strongest=by_strength[0],
        checks=checks,
        finding=finding,
        second_opinions=finding.opinions if finding else {},
        by_strength=by_strength,
        variables=problem.selection.variables,
        scatters=_scatters(problem, residuals, by_strength, checks, finding),
        sums=_sums(problem, scatter, by_strength[0]),
        is_private=problem.study.private,
        alpha=alpha,
        is_exact=few_ranks is not None,
    )


def _few_ranks(problem: Problem, table: Table) -> Floats | None:
    """Columns × cases, if they are few enough for an exact p."""
    if problem.selection.usage.n > MOST_PERMUTED:
        return None
    rows = concatenate(list(table.batches()))
    return np.repeat(rows.matrix(problem.names), rows.frequencies.astype(np.int64), axis=0).T


def _pairs(problem: Problem, scatter: Scatter, few_ranks: Floats | None) -> list[CorrelatedPair]:
    given, n, alpha = len(problem.given.columns), problem.selection.usage.n, problem.study.alpha
    by_ranks, names = problem.options.method == "spearman", problem.names
    plain, partial = correlation_matrix(scatter.r[:, given:]), correlation_matrix(scatter.r[given:, given:])
    positions = list(combinations(range(len(names)), 2))

    def unadjusted(i: int, j: int) -> Correlation:
        found = infer_correlation(float(plain[i, j]), n, alpha, 0, by_ranks)
        return found if few_ranks is None else replace(found, p=exact_spearman_p(few_ranks[i], few_ranks[j]))

    found = [
        infer_correlation(float(partial[at]), n, alpha, given, by_ranks) if given else unadjusted(*at)
        for at in positions
    ]
    adjusted = holm(np.array([correlation.p for correlation in found])).tolist()
    return [
        CorrelatedPair(
            **vars(correlation),
            first=names[i],
            second=names[j],
            p_adjusted=p,
            plain=unadjusted(i, j) if given else None,
        )
        for (i, j), correlation, p in zip(positions, found, adjusted, strict=True)
    ]


def _residuals(problem: Problem, scatter: Scatter, batch: Batch) -> dict[str, Floats]:
    """Each column less its regression on the given ones, which is its mean if there are none."""
    given = len(problem.given.columns)
    centred = problem.matrix(batch)
    centred -= scatter.origin
    centred -= scatter.offset
    left = centred[:, given:].T
    if given:
        slopes = np.linalg.solve(scatter.r[:given, :given], scatter.r[:given, given:])
        left -= slopes.T @ centred[:, :given].T
    return dict(zip(problem.names, left, strict=True))


def _linearity(problem: Problem, table: Table, scatter: Scatter, level: float) -> Curvature:
    sd = column_lengths(scatter.r) / np.sqrt(scatter.weight)

    def products(batch: Batch) -> Floats:
        x = with_powers(
            ((problem.matrix(batch) - scatter.origin) - scatter.offset) / sd, len(problem.measured)
        )
        return np.asarray(x.T @ (x if batch.counts is None else x * batch.counts[:, None]))

    def in_blocks(batch: Batch) -> Floats:
        return reduce(np.add, (products(batch.take(part)) for part in slices(len(batch), _BLOCK_ROWS)))

    return check_curvature(table.total(in_blocks), problem.measured, len(problem.names), level)


def _normality(problem: Problem, residuals: Table, scatter: Scatter, level: float) -> ColumnNormality:
    given, names = len(problem.given.columns), problem.names
    sds = column_lengths(scatter.r[given:, given:]) / np.sqrt(scatter.weight - 1 - given)

    def shapes(batch: Batch) -> list[ShapeSums]:
        return [ShapeSums.of(batch[name] / sd, batch.counts) for name, sd in zip(names, sds, strict=True)]

    checks = (check_normality(shape, level / len(names)) for shape in residuals.total(shapes, merge_each))
    return worst(
        ColumnNormality(**vars(check), column=name) for name, check in zip(names, checks, strict=True)
    )


def _scatters(
    problem: Problem,
    residuals: Table,
    pairs: tuple[CorrelatedPair, ...],
    checks: Checks,
    finding: Headline | None,
) -> Scatters:
    """The points of the strongest pairs, and of the pair that the check of linearity names."""
    wanted = [name for pair in pairs[:MOST_SCATTERED] for name in (pair.first, pair.second)]
    names = list(dict.fromkeys(filter(None, [*wanted, checks.linearity.x, checks.linearity.y])))
    adjusted = plotted_rows(residuals, list(dict.fromkeys(wanted))) if problem.options.given else None
    columns = problem.options.columns if problem.options.method == "spearman" else ()
    scales = {name.text: declared_order(problem.selection.dataset, name) for name in columns}
    plotted = plotted_rows(problem.selection.table, names)
    unusual = [
        *plotted.far_from_cloud(pairs[0].first, pairs[0].second),
        *(finding.named_rows if finding else ()),
    ]
    return Scatters(plotted.naming(unusual, problem.selection.dataset), scales, adjusted)


def _sums(problem: Problem, scatter: Scatter, pair: CorrelatedPair) -> ProductSums:
    """About the regression on any given columns."""
    given = len(problem.given.columns)
    at = [given + problem.names.index(name) for name in (pair.first, pair.second)]
    x, y = scatter.r[given:, at].T
    mean_x, mean_y = (scatter.origin + scatter.offset)[at].tolist()
    return ProductSums((mean_x, mean_y), float(x @ x), float(y @ y), float(x @ y))


def _refuse_explained(problem: Problem, scatter: Scatter) -> None:
    given, sizes = len(problem.given.columns), raw_lengths(scatter)
    for column, name in enumerate(problem.options.columns, given):
        chosen = [*range(given), column]
        if found := first_dependence(triangular_factor(scatter.r[:, chosen]), sizes[chosen]):
            others = listed(f"`{problem.given.columns[index].name}`" for index in found.on)
            cause = f"is fixed by {others}" if others else "is constant, apart from rounding"
            raise Mistake(f"`{name.text}` {cause}, so nothing is left to correlate", name.span, "remove it")
