"""Each column's figures, by its type."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analyses.describe.differences import UNTESTED, compare_means, compare_shares
from reportgen.analyses.describe.prepare import VALUE, Problem, Subject
from reportgen.analyses.describe.result import (
    Checks,
    ColumnDescription,
    Dates,
    DescribeResult,
    Description,
    Distribution,
    Level,
)
from reportgen.analyses.shared.privacy import too_small
from reportgen.analyses.shared.summaries.frequencies import Frequencies
from reportgen.analyses.shared.summaries.histograms import Histogram
from reportgen.analyses.shared.summaries.measure import GROUP, Measure, by_group
from reportgen.analyses.shared.summaries.summary import Summary, central_date, summarise, written
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import merge_each
from reportgen.data.dataset import Kind
from reportgen.data.select import Selection, Variable, labels_at
from reportgen.stats.sample import TopRows
from reportgen.stats.summaries.quality import (
    FAR_OUT_LIMITS,
    MISSING_LIMITS,
    FarOut,
    check_worst,
    outer_fences,
)

_FEWEST_TEXTS = 20  # different values, before a column whose values seldom repeat counts as text
COMMONEST = 5


def fit(problem: Problem) -> DescribeResult:
    columns = {subject.name.text: _describe(subject, problem) for subject in problem.subjects}
    usage = problem.rows.usage
    missing = {name: column.missing / usage.n for name, column in columns.items()}
    missing |= {name: rows / (usage.n + usage.dropped) for name, rows in usage.missing.items()}
    far_out = {name: c.far_out_share for name, c in columns.items() if c.far_out_share is not None}
    outliers = check_worst(far_out, FAR_OUT_LIMITS) if far_out else None
    checks = Checks(check_worst(missing, MISSING_LIMITS), outliers)
    return DescribeResult(
        usage=usage,
        columns=columns,
        doubtful=tuple(subject.name.text for subject in problem.subjects if subject.is_doubtful),
        checks=checks,
        by=problem.rows.variables.get(GROUP),
        sizes=problem.sizes,
        has_tests=problem.options.tests,
        alpha=problem.study.alpha,
        private=problem.study.private,
    )


def _describe(subject: Subject, problem: Problem) -> ColumnDescription:
    selection = subject.selection
    variable = selection.variables[VALUE]
    if selection.usage.n == 0:
        return ColumnDescription(type="empty", n=0, missing=problem.rows.usage.n, variable=variable)
    if subject.is_text:
        return describe_text(subject, problem)
    if variable.kind is Kind.CATEGORY:
        return _describe_category(selection, problem)
    return _describe_measurement(selection.stored(), problem)


def _describe_measurement(selection: Selection, problem: Problem) -> ColumnDescription:
    variable, alpha, private = selection.variables[VALUE], problem.study.alpha, problem.study.private
    grouped = by_group(selection, VALUE)
    pooled = grouped.pooled()
    (overall,) = summarise(pooled, alpha, private)
    groups: dict[str, Summary] = {}
    if problem.sizes and not (private and too_small(grouped.moments.n).any()):
        seen = dict(zip(selection.variables[GROUP].levels, summarise(grouped, alpha, private), strict=True))
        groups = {label: seen.get(label, Summary(n=0)) for label in problem.sizes}
    shown = overall.mean is not None or not private
    is_number = variable.kind is Kind.NUMBER
    far_out, far_out_share = _far_out(pooled) if shown and is_number else (None, None)
    # A p-value would give away a mean that is withheld.
    is_open = groups and not (private and any(group.mean is None for group in groups.values()))
    test, p = compare_means(grouped.moments) if problem.options.tests and is_number and is_open else UNTESTED
    return ColumnDescription(
        **vars(_measured(overall, problem.rows.usage.n, variable)),
        type="number" if is_number else "date",
        far_out=None if private else far_out,
        far_out_share=_blurred(far_out_share) if private else far_out_share,
        groups={label: _measured(group, problem.sizes[label], variable) for label, group in groups.items()},
        test=test,
        p=p,
        variable=variable,
        distribution=Distribution(overall, tuple(groups.values()), Histogram.of(pooled) if shown else None),
    )


def _measured(summary: Summary, rows: int, variable: Variable) -> Description:
    if variable.kind is Kind.NUMBER:
        return Description(**vars(summary), missing=rows - summary.n)
    quartiles = (central_date(day, summary) for day in (summary.q1, summary.median, summary.q3))
    days = (summary.min, *quartiles, summary.max)
    dates = Dates(*(None if day is None else written(day, variable) for day in days))
    return Description(n=summary.n, missing=rows - summary.n, dates=dates)


def _far_out(measure: Measure) -> tuple[int | None, float | None]:
    """The 1s of a rare event are not far out."""
    moments = measure.moments
    q1, _median, q3 = measure.quartiles[0].tolist()
    fences, squares = outer_fences(q1, q3, float(moments.sd[0])), float(moments.squares[0])
    if squares == 0 or (q1 == q3 and (moments.least[0], moments.greatest[0]) == (0, 1)):
        return None, None
    if fences[0] <= moments.least[0] and moments.greatest[0] <= fences[1]:
        return 0, 0.0
    far = measure.total(lambda seen: FarOut.of(seen, fences, float(moments.mean[0])))
    return int(far.n), far.squares / squares if math.isfinite(squares) else 1.0


def _blurred(share: float | None) -> float | None:
    """Up to the next quarter: the exact share of a single far value would give that value away."""
    return None if share is None else math.ceil(4 * min(share, 1)) / 4


def _describe_category(selection: Selection, problem: Problem) -> ColumnDescription:
    variable, n, private = selection.variables[VALUE], selection.usage.n, problem.study.private
    codes, distinct = by_group(selection, VALUE), len(variable.levels)
    is_text = distinct >= _FEWEST_TEXTS and distinct > n / 2
    frequencies = Frequencies.of(codes, variable.levels, private)
    groups: dict[str, Description] = {}
    if problem.sizes and not is_text and not (private and too_small(frequencies.sizes).any()):
        frequencies = _in_every_group(frequencies, selection.variables[GROUP].levels, list(problem.sizes))
        for index, (label, rows) in enumerate(problem.sizes.items()):
            size = int(frequencies.sizes[index])
            groups[label] = _counted(frequencies.labels, frequencies.counts[index], size, rows)
    elif problem.sizes:
        frequencies = Frequencies.of(codes.pooled(), variable.levels, private)
    if is_text:
        frequencies = frequencies.pooling((frequencies.counts[0] == 1) | private).commonest(COMMONEST)
    test, p = compare_shares(frequencies) if problem.options.tests and groups else UNTESTED
    return ColumnDescription(
        **vars(_counted(frequencies.labels, frequencies.counts.sum(axis=0), n, problem.rows.usage.n)),
        type="text" if is_text else "category",
        distinct=distinct,
        groups=groups,
        test=test,
        p=p,
        variable=variable,
        frequencies=None if is_text else frequencies,
    )


def _counted(labels: tuple[str, ...], counts: Floats, n: int, rows: int) -> Description:
    cells = zip(labels, counts.tolist(), strict=True) if n else ()
    levels = {label: Level(int(cell), cell / n) for label, cell in cells}
    return Description(n=n, missing=rows - n, levels=levels)


def _in_every_group(frequencies: Frequencies, seen: tuple[str, ...], groups: list[str]) -> Frequencies:
    """With zeros for the groups in which the column has no value."""
    counts, others = np.zeros((len(groups), len(frequencies.labels))), np.zeros(len(groups))
    positions = [groups.index(label) for label in seen]
    counts[positions], others[positions] = frequencies.counts, frequencies.others
    return replace(frequencies, counts=counts, others=others)


def describe_text(subject: Subject, problem: Problem) -> ColumnDescription:
    selection, n = subject.selection, subject.selection.usage.n
    tallies = selection.table.derive(lambda batch: {VALUE: batch[VALUE]}).tallied(VALUE)
    distinct, commonest = tallies.total(_summarise, merge_each)
    shown = slice(0 if problem.study.private else COMMONEST)
    labels = labels_at(selection.dataset, subject.name, commonest.rows[shown].tolist())
    counts = commonest.priority[shown].tolist()
    return ColumnDescription(
        type="text",
        n=n,
        missing=problem.rows.usage.n - n,
        distinct=distinct,
        levels={label: Level(int(rows), rows / n) for label, rows in zip(labels, counts, strict=True)},
        variable=selection.variables[VALUE],
    )


def _summarise(tallies: Batch) -> tuple[int, TopRows]:
    repeated = tallies.take(tallies.frequencies > 1)
    return len(tallies), TopRows.of(COMMONEST, repeated.frequencies, repeated.rows, repeated.frequencies)
