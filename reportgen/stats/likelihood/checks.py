"""The conditions of a model that is fitted by likelihood. Sizes of misfit are root mean squares of η."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.frozen import frozen, frozen_keywords
from reportgen.results import Verdict
from reportgen.stats import compact
from reportgen.stats.check import BOUND_Z, CheckResult, judge
from reportgen.stats.compact import Linear
from reportgen.stats.counts.pearson import noncentrality
from reportgen.stats.distributions import bonferroni, chi2_critical, chi2_p, normal_p
from reportgen.stats.estimates import ChiSquare
from reportgen.stats.likelihood.cases import Cases, Derivatives, Likelihood, linear_predictors
from reportgen.stats.likelihood.newton import Iterate
from reportgen.stats.regression import independence

_ALREADY_IN_MODEL = 1e-9  # a term with less than this share of its information left adds nothing
_HARMLESS_MISFIT, _SERIOUS_MISFIT = 0.15, 0.6
_NOTABLE_DISTANCE, _SERIOUS_DISTANCE = 0.5, 1.0  # Cook's
# The variance over the model's. A 95% interval then holds the truth 93% and 89% of the time.
_HARMLESS_DISPERSION, _SERIOUS_DISPERSION = 1.15, 1.5
_HARMLESS_ZEROS, _SERIOUS_ZEROS = 0.03, 0.15  # too many or too few, as a share of the cases


@frozen
class Bend:
    column: int | None  # whose square it is; None for that of η
    chi2: float
    df: int


@frozen_keywords
class Misfit(CheckResult):
    df: int | None = None
    worst: str | None = None  # the term or the level that fits worst


@frozen_keywords
class Zeros(CheckResult):
    observed: int
    expected: float


def with_squares(
    likelihood: Likelihood, fit: Iterate, cases: Cases, z: Linear, columns: Sequence[int]
) -> Derivatives:
    """The derivatives once the squares of `columns` and of η join the model."""
    eta = linear_predictors(fit.gamma, z)
    squares = (compact.columns(cases.x, columns).T - fit.basis.centre[list(columns), None]) ** 2
    extended = compact.beside(z, np.vstack([squares, (eta**2).sum(axis=0)]))
    return likelihood.derivatives(eta, fit.own, extended, cases)


def bends(extended: Derivatives, fit: Iterate, columns: Sequence[int], dispersion: float = 1) -> list[Bend]:
    """The score test of each square that the model lacks."""
    (equations, size), every = fit.gamma.shape, np.arange(len(extended.score))
    of_gamma, of_own = np.split(every, [len(every) - len(fit.own)])
    positions = of_gamma.reshape(equations, -1)
    fitted = np.append(positions[:, :size], of_own)
    # Not the fit's own, from before its last step: a square that is in the model must cancel exactly.
    covariance = np.asarray(np.linalg.inv(extended.information[np.ix_(fitted, fitted)]), np.float64)
    tests = (_score_test(extended, fitted, added, covariance) for added in positions[:, size:].T)
    return [
        Bend(column, chi2 / dispersion, equations)
        for column, chi2 in zip([*columns, None], tests, strict=True)
        if chi2 is not None
    ]


def check_linearity(bends: Sequence[Bend], names: Sequence[str], information: float, level: float) -> Misfit:
    """`information` is that of all the cases about η, which turns a χ² into a mean square."""
    if not bends:
        return Misfit(verdict="ok")  # the model has a coefficient for everything that could bend
    tests = [(ChiSquare.of(bend.chi2, bend.df), information) for bend in bends]
    labels = [None if bend.column is None else names[bend.column] for bend in bends]
    return worst_misfit("score", tests, labels, level)


def check_proportional_odds(free: Derivatives, fit: Iterate, names: Sequence[str], level: float) -> Misfit:
    """The score test against slopes that differ by cut (Peterson and Harrell 1990). `free` is cut by cut."""
    size = fit.gamma.size
    positions = np.arange(len(free.score)).reshape(-1, size)
    # To the first cut's coefficients of (1, x), and each other cut's departures from them.
    by_cut = np.eye(len(positions))
    by_cut[0] = 1
    change = np.kron(by_cut, np.linalg.inv(fit.basis.transform) / _lengths_of_columns(fit)[:, None])
    at = Derivatives(0.0, change @ free.score, change @ free.information @ change.T)
    fitted, departures = np.append(positions[0], positions[1:, 0]), positions[1:, 1:]
    covariance = np.linalg.pinv(at.information[np.ix_(fitted, fitted)], hermitian=True)
    chi2 = _score_test(at, fitted, departures.ravel(), covariance)
    if chi2 is None:
        return Misfit()
    by_column = [round(_score_test(at, fitted, added, covariance) or 0, 6) for added in departures.T]
    information = float(
        free.information[positions[:, 0], positions[:, 0]].sum() / fit.basis.transform[0, 0] ** 2
    )
    test = ChiSquare.of(chi2, departures.size)
    return worst_misfit("score", [(test, information)], [names[int(np.argmax(by_column))]], level)


def check_influence(largest_distance: float) -> CheckResult:
    verdict: Verdict = "ok" if largest_distance < _NOTABLE_DISTANCE else "unclear"
    if largest_distance > _SERIOUS_DISTANCE:
        verdict = "problem"
    return CheckResult(verdict=verdict, test="Cook", statistic=largest_distance, size=largest_distance)


def check_dispersion(
    pearson: float, skew: float, df: float, alpha: float | None, level: float
) -> CheckResult:
    """Whether counts vary more than μ + αμ². Varying less makes intervals too wide, which misleads nobody.

    Less `skew`, Σ (y − μ) V′/V, Pearson's χ² has the variance 2(1 + α) df even where counts are small
    (Farrington 1996). Where α is fitted, the intervals already follow the scatter, so no bound is needed.
    """
    adjusted, effective_df = max(pearson - skew, 0) / (1 + (alpha or 0)), df / (1 + (alpha or 0))
    p, size = chi2_p(adjusted, effective_df), pearson / df
    bound = max(adjusted / max(chi2_critical(0.95, effective_df), 1e-300), size)
    verdict = judge(
        p,
        level,
        harmless=size < _HARMLESS_DISPERSION,
        short_of_serious=(bound if alpha is None else size) < _SERIOUS_DISPERSION,
    )
    return CheckResult(verdict=verdict, test="Pearson", statistic=pearson, p=p, size=size, bound=bound)


def check_zeros(observed: float, expected: float, variance: float, n: float, level: float) -> Zeros:
    """The variance is taken as if the means were known, which errs towards finding no problem."""
    gap, sd = abs(observed - expected), math.sqrt(variance + 1 / 4)  # one odd zero is no evidence
    p, size, bound = normal_p(max(gap - 0.5, 0) / sd), gap / n, (gap + BOUND_Z * sd) / n
    verdict = judge(p, level, harmless=size < _HARMLESS_ZEROS, short_of_serious=bound < _SERIOUS_ZEROS)
    return Zeros(verdict=verdict, p=p, size=size, bound=bound, observed=round(observed), expected=expected)


@frozen
class Lags:
    """Of the residuals of consecutive rows. Adding joins the last row of one run to the first of the next."""

    n: int
    squares: float
    products: float
    squared_products: float
    first: Floats
    last: Floats

    @classmethod
    def of(cls, residuals: Floats) -> Lags:
        """Rows × the residuals that each has."""
        products = (residuals[1:] * residuals[:-1]).sum(axis=1)
        sums = float((residuals**2).sum()), float(products.sum()), float(products @ products)
        return cls(len(residuals), *sums, residuals[0].copy(), residuals[-1].copy())

    def __add__(self, later: Lags) -> Lags:
        joint = float(self.last @ later.first)
        return Lags(
            self.n + later.n,
            self.squares + later.squares,
            self.products + later.products + joint,
            self.squared_products + later.squared_products + joint**2,
            self.first,
            later.last,
        )


def check_independence(lags: Lags, level: float) -> independence.Independence:
    """Products of neighbours average 0 if rows are independent. Their own squares give their variance."""
    if lags.squared_products <= 1e-20 * lags.n:
        return independence.Independence()
    correlation, chi2 = lags.products / lags.squares, lags.products**2 / lags.squared_products
    size, p = abs(correlation), chi2_p(chi2, 1)
    bound = size + BOUND_Z / math.sqrt(lags.n)
    verdict = judge(
        p, level, harmless=size < independence.HARMLESS, short_of_serious=bound < independence.SERIOUS
    )
    return independence.Independence(
        verdict=verdict,
        test="lag-1 correlation",
        statistic=chi2,
        p=p,
        size=size,
        bound=bound,
        correlation=correlation,
        neighbours_related=verdict == "problem",
    )


def worst_misfit(
    name: str, tests: Sequence[tuple[ChiSquare, float]], labels: Sequence[str | None], level: float
) -> Misfit:
    """The smallest p, times the number of tests (Bonferroni). Of tests that are alike, the first is named."""
    worst = min(
        range(len(tests)), key=lambda at: (float(f"{tests[at][0].p:.5g}"), -round(tests[at][0].chi2, 3))
    )
    test, information = tests[worst]
    p = bonferroni(test.p, len(tests))
    size = math.sqrt(max(test.chi2 - test.df, 0) / information)
    bound = max(math.sqrt(max(noncentrality(each, 0.05), BOUND_Z**2) / weight) for each, weight in tests)
    verdict = judge(p, level, harmless=size < _HARMLESS_MISFIT, short_of_serious=bound < _SERIOUS_MISFIT)
    return Misfit(
        verdict=verdict,
        test=name,
        statistic=test.chi2,
        df=test.df,
        p=p,
        size=size,
        bound=bound,
        worst=labels[worst],
    )


def _lengths_of_columns(fit: Iterate) -> Floats:
    """Of (1, x − centre), on the fit's basis: dividing by them takes the units out."""
    return np.asarray(np.linalg.norm(np.linalg.inv(fit.basis.transform), axis=1))


def _score_test(at: Derivatives, fitted: Integers, added: Integers, covariance: Floats) -> float | None:
    """u'S⁻¹u, with the added parameters' score u and information S adjusted for the fitted ones."""
    shared, own = at.information[np.ix_(added, fitted)], at.information[np.ix_(added, added)]
    left = own - shared @ covariance @ shared.T
    if not (np.isfinite(left).all() and np.linalg.eigvalsh(left)[0] > _ALREADY_IN_MODEL * np.trace(own)):
        return None
    score = at.score[added] - shared @ covariance @ at.score[fitted]
    return float(score @ np.linalg.solve(left, score))
