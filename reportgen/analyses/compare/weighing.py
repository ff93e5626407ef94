"""Puts a comparison to the test, as a regression on its groups, or on nothing if there is one mean."""

from dataclasses import replace

import numpy as np

from reportgen.analyses.compare.prepare import PAIR, VALUE, Problem, analysed, widen
from reportgen.analyses.compare.result import Pair
from reportgen.analyses.shared.findings.as_model import OwnTest, made_of, regression_of
from reportgen.analyses.shared.findings.headline import Headline, headline_of, rows_to_search
from reportgen.analyses.shared.summaries.measure import GROUP
from reportgen.analyses.shared.summaries.ranking import with_ranks_of
from reportgen.analyses.verb import Study
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.data.select import Selection, labels_at
from reportgen.frozen import frozen_keywords
from reportgen.language.expressions import Name
from reportgen.models.families.least_squares import LeastSquares
from reportgen.models.fit import Fit, Rows
from reportgen.models.opinions import Signs
from reportgen.models.opinions.allowances import robust_anyway
from reportgen.models.opinions.claim import Answer
from reportgen.models.spec import RESPONSE
from reportgen.stats.comparison.differences import Difference
from reportgen.stats.distributions import t_critical

MOST_WEIGHED = 30  # groups: each is a column of the regression


@frozen_keywords
class _AmongGroups(OwnTest):
    """Its size is that of one pair, and its test is of all the groups."""

    stretch: float  # of an interval, for the number of pairs
    by_ranks: bool

    def by_other(self, fit: Fit, alpha: float) -> Answer:
        answer = OwnTest.by_other(self, fit, alpha)
        if self.by_ranks:  # a few tied cases have no spread of their own, which is no evidence
            pooled = OwnTest.by_other(
                self, replace(fit, solution=replace(fit.solution, sandwich=None)), alpha
            )
            answer = (
                replace(answer, p=pooled.p, conclusion=pooled.conclusion) if pooled.p > answer.p else answer
            )
        margin = self.stretch * answer.width / 2
        return replace(answer, low=answer.estimate - margin, high=answer.estimate + margin)


def weigh_groups(
    problem: Problem, pair: Pair, p: float, method: str, ranks: Table | None = None
) -> Headline | None:
    """`p` is of all the groups, and `pair` is the clearest. Any `ranks`, × 2 / n, replace the values.

    Each group has a variance of its own in every refit, as it has in Welch's test.
    """
    options, study, selection = problem.options, problem.study, problem.selection
    by, groups, alpha = options.by, selection.variables[GROUP], study.alpha
    if len(groups.levels) > MOST_WEIGHED:
        return None
    rows, signs = _searched(problem)
    if ranks:
        n = selection.usage.n
        table = with_ranks_of(rows.table, ranks, [VALUE]) if signs.candidates else ranks
        rows = replace(rows, table=table).with_columns(lambda batch: {VALUE: batch[VALUE] * 2 / n})
    rows = rows.with_columns(lambda batch: {RESPONSE: batch[VALUE], by.text: batch[GROUP]})
    variables = {options.value.text: selection.variables[VALUE], by.text: groups}
    model = LeastSquares().fit(regression_of(options.value, [by], variables, selection, study), rows)
    model = model if model.exact else robust_anyway(model, rows)
    from_first = np.diag([0.0] + [1.0] * (len(groups.levels) - 1))  # each group's mean, less the first's
    claim = _AmongGroups(
        term=by.text,
        contrast=from_first[groups.levels.index(pair.second)] - from_first[groups.levels.index(pair.first)],
        tests=(from_first[1:],),
        model=model,
        own=Answer(pair.difference, pair.se, pair.difference / pair.se, p, pair.low, pair.high, (p < alpha,)),
        stretch=(pair.high - pair.difference) / (pair.se * t_critical(alpha, pair.df)),
        by_ranks=ranks is not None,
    )
    return _named(headline_of(model, rows, claim, signs, selection, alpha, study.private), method)


def weigh_pairs(problem: Problem, paired: Name, difference: Difference) -> Headline:
    """Each subject is one row, its difference, and is related to others as its first row is."""
    rows, signs = _searched(problem)
    keys = [candidate.stored_as for candidate in signs.candidates]

    def differences(batch: Batch) -> Batch:
        wide = widen(batch, ("0", "1"), keys)
        columns = {VALUE: wide["1"] - wide["0"], **{key: wide[key] for key in keys}}
        return Batch(columns, wide.rows).take(~np.isnan(columns[VALUE]))

    table = rows.table.grouped(PAIR).transform(differences).stored()
    options, selection, study = problem.options, problem.selection, problem.study
    headline = weigh_mean(options.value, replace(rows, table=table), signs, difference, selection, study)

    def subjects(numbers: tuple[int, ...]) -> tuple[str, ...]:
        return () if study.private else tuple(subject_names(selection, paired, list(numbers)))

    weighed = headline.weighed
    named = replace(headline, outliers=subjects(weighed.outliers), left_out=subjects(weighed.left_out))
    return _named(replace(named, term=options.by.text), "paired")


def weigh_mean(
    value: Name, rows: Rows, signs: Signs, mean: Difference, selection: Selection, study: Study
) -> Headline:
    """Of the values in `rows`, against 0."""
    rows = rows.with_columns(lambda batch: {RESPONSE: batch[VALUE]})
    spec = regression_of(value, [], {value.text: selection.variables[VALUE]}, selection, study)
    model = LeastSquares().fit(spec, rows)
    own = Answer(mean.estimate, mean.se, mean.t, mean.p, mean.low, mean.high, (mean.p < study.alpha,))
    claim = OwnTest(term=value.text, contrast=np.ones(1), model=model, own=own)
    return headline_of(model, rows, claim, signs, selection, study.alpha, study.private)


def subject_names(selection: Selection, paired: Name, rows: list[int]) -> list[str]:
    """A bare number would be taken for that of a row."""
    column = selection.variables[PAIR].label
    labels = labels_at(selection.dataset, paired, rows)
    return [f"{column} {label}" if label[:1].isdigit() else label for label in labels]


def _searched(problem: Problem) -> tuple[Rows, Signs]:
    options, whole = problem.options, problem.as_read
    taken = made_of(whole, [options.value])
    taken |= {whole.dataset.column(name).name for name in (options.by, options.paired) if name}
    rows, signs = rows_to_search(options.statement, whole, Signs(), taken)
    if not signs.candidates:
        return Rows.of(problem.selection), signs
    return replace(
        rows, table=analysed(replace(whole, table=rows.table), options, problem.study).table
    ), signs


def _named(headline: Headline, method: str) -> Headline:
    return headline if headline.weighed.widest else replace(headline, method=method)
