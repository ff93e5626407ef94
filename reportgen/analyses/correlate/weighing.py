"""Puts the strongest correlation to the test, as the slope of one of its columns on the other."""

import math
from dataclasses import replace

import numpy as np

from reportgen.analyses.correlate.prepare import Problem
from reportgen.analyses.correlate.result import CorrelatedPair
from reportgen.analyses.shared.findings.as_model import OwnTest, made_of, regression_of
from reportgen.analyses.shared.findings.headline import Headline, headline_of, rows_to_search
from reportgen.analyses.shared.summaries.ranking import as_positions, with_ranks_of
from reportgen.batches.table import Table
from reportgen.frozen import frozen_keywords
from reportgen.models.families.autoregressive import Autoregressive
from reportgen.models.families.least_squares import LeastSquares
from reportgen.models.families.random_intercept import RandomIntercept
from reportgen.models.fit import Fit, Rows, TestedEstimate
from reportgen.models.opinions import Signs
from reportgen.models.opinions.claim import Answer
from reportgen.models.spec import RESPONSE
from reportgen.stats.correlation import Curvature, fisher_se
from reportgen.stats.distributions import bonferroni, normal_critical, t_critical, t_p

_MOST_GIVEN = 30  # columns of the regression


@frozen_keywords
class _Correlated(OwnTest):
    """A fit's own t gives its r, whose Fisher's z has an error as much wider as the slope's is.

    A model of related rows has a slope of another meaning, so it keeps the sample's r. But two series can
    drift together by chance, so the interval then also takes in the r that their model's slope implies.
    """

    by_ranks: bool
    pairs: int  # of which this is the strongest

    def by_other(self, fit: Fit, alpha: float) -> Answer:
        slope = self._slope(fit, alpha)
        is_related = isinstance(fit.family, Autoregressive | RandomIntercept)
        basis = self.model if is_related else fit
        df = round(basis.n) - basis.solution.width
        plain = self._slope(replace(basis, solution=replace(basis.solution, sandwich=None)), alpha)
        if not plain.se or df < 2:
            r = float(np.sign(plain.estimate)) if not plain.se else math.nan
            return Answer(r, 0, math.nan, 0 if r else math.nan, r, r, (bool(r),))
        spread = plain.se * math.sqrt(df)  # t / √df = r / √(1 − r²) = sinh z
        z, widening = math.asinh(plain.estimate / spread), slope.se / plain.se
        r = math.tanh(z)
        se, t_df = (
            widening * fisher_se(r, df, self.by_ranks),
            fit.family.df(fit, self.contrast[None, :]) or df,
        )
        is_plain = fit.solution.sandwich is None and not is_related
        margin = se * (normal_critical(alpha) if is_plain else t_critical(alpha, t_df))
        low, high, p = z - margin, z + margin, slope.p if is_plain else t_p(z / se, t_df)
        if isinstance(fit.family, Autoregressive):
            low, high = min(low, math.asinh(slope.low / spread)), max(high, math.asinh(slope.high / spread))
            p = max(p, slope.p if slope.estimate * r > 0 else 1.0)
        p = bonferroni(p, self.pairs)
        return Answer(r, se * (1 - r**2), z / se, p, math.tanh(low), math.tanh(high), (p < alpha,))

    def _slope(self, fit: Fit, alpha: float) -> TestedEstimate:
        return fit.estimates(self.contrast[None, :], alpha)[0]


def weigh_pair(
    problem: Problem, pair: CorrelatedPair, pairs: int, bend: Curvature, ranks: Table | None
) -> Headline | None:
    """The second column is the response, unless related rows show more clearly the other way round.

    They may not show at all in the residuals of a column such as the year. A curve counts either way round.
    """
    if len(problem.given.columns) > _MOST_GIVEN:
        return None
    bent = (bend.x, bend.y) if bend.verdict == "problem" else None
    rows, signs = _searched(problem)
    if ranks:
        others = set(problem.names) - {pair.first, pair.second}
        keys = [key for key in problem.measured if key not in others]
        rows = replace(rows, table=with_ranks_of(rows.table, ranks, keys) if signs.candidates else ranks)
    both = [
        _weigh(problem, each, pairs, rows, replace(signs, is_misshapen=bent == (each.first, each.second)))
        for each in (pair, replace(pair, first=pair.second, second=pair.first))
    ]
    headline = replace(max(both, key=_width_if_related), term=pair.first)
    has_opinions = all(math.isfinite(each.estimate) for each in headline.weighed.opinions.values())
    is_misfit = has_opinions and any(each.verdict == "misfit" for each in both)
    return replace(headline, verdict="misfit") if is_misfit else headline


def _width_if_related(headline: Headline) -> float:
    widest = headline.weighed.widest
    return round(widest.answer.width, 9) if widest and widest.reason in ("groups", "order") else 0


def _weigh(problem: Problem, pair: CorrelatedPair, pairs: int, rows: Rows, signs: Signs) -> Headline:
    options, study, selection, alpha = problem.options, problem.study, problem.selection, problem.study.alpha
    names, by_ranks = {name.text: name for name in options.columns}, options.method == "spearman"
    x, y = names[pair.first], names[pair.second]
    rows = rows.with_columns(lambda batch: {RESPONSE: batch[y.text]})
    model = LeastSquares().fit(
        regression_of(y, [x, *options.given], selection.variables, selection, study), rows
    )
    se, p = fisher_se(pair.r, pair.df, by_ranks) * (1 - pair.r**2), pair.p_adjusted
    claim = _Correlated(
        term=pair.first,
        contrast=np.eye(model.solution.width)[1],
        model=model,
        own=Answer(pair.r, se, pair.t, p, pair.low, pair.high, (p < alpha,)),
        by_ranks=by_ranks,
        pairs=pairs,
    )
    return headline_of(model, rows, claim, signs, selection, alpha, study.private)


def _searched(problem: Problem) -> tuple[Rows, Signs]:
    options, whole = problem.options, problem.as_read
    rows, signs = rows_to_search(
        options.statement, whole, Signs(), made_of(whole, [*options.columns, *options.given])
    )
    searched = replace(whole, table=rows.table)
    for name in options.columns:
        searched = as_positions(searched, name, name.text)
    return Rows.of(searched), signs
