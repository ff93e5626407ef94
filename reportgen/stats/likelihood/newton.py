"""Newton's method for any likelihood, one pass over the rows for each step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from reportgen.arrays import Floats, block_diagonal
from reportgen.frozen import frozen
from reportgen.stats.compact import Coded, Predictors, ScatterSum, extremes
from reportgen.stats.likelihood.cases import Basis, Cases, Data, Derivatives, joined, linear_predictors
from reportgen.stats.sample import uniform_by_row
from reportgen.stats.scatter import Scatter, triangular_factor

USUAL_STEPS = 12  # a fit that needs more may have no maximum
_MOST_HALVINGS = 40
# From the fit to one row in 25, one step all but reaches the maximum, and a second pass confirms it.
_SAMPLED_SHARE, _FEWEST_SAMPLED, _MOST_SAMPLED_VALUES = 1 / 25, 25_000, 3_000_000
_MOST_FORESEEN = 0.01  # of a step's gain; a sample that foresees more is no guide
_MOST_UNLIKE = 3  # the ratio of a sample's information, scaled up, to that of all rows, in any direction
_PLAINLY_NEW = 1e-6  # of a column's length, what earlier columns leave
_MANY_ROWS = 4 * _FEWEST_SAMPLED
# Of the log-likelihood. Its root is the relative error of the standard errors; estimates have far less.
_TOLERANCE, _TOLERANCE_OF_MANY_ROWS = 1e-21, 1e-17
# Of many rows, a step that moves no η by more is the last. The sample tells what it does to the information.
_LAST_REACH = 2e-5


@frozen
class Survey:
    """What one pass learns before any fitting."""

    spread: ScatterSum
    totals: Floats  # as the likelihood defines them
    lowest: Floats
    highest: Floats
    sample: tuple[Cases, ...]

    @property
    def scatter(self) -> Scatter:
        return self.spread.whole

    @cached_property
    def sampled(self) -> Cases:
        return joined(self.sample)

    @property
    def sampled_share(self) -> float:
        return float(self.sampled.counts.sum() / self.scatter.weight)

    def __add__(self, other: Survey) -> Survey:
        return Survey(
            self.spread + other.spread,
            self.totals + other.totals,
            np.minimum(self.lowest, other.lowest),
            np.maximum(self.highest, other.highest),
            self.sample + other.sample,
        )


@frozen
class Point:
    """Values of the parameters."""

    basis: Basis
    gamma: Floats  # equations × coefficients, on the basis
    own: Floats  # the likelihood's further parameters

    @property
    def coefficients(self) -> Floats:
        """A row for each equation; the intercept comes first."""
        return self.gamma @ self.basis.to_original()

    def linear(self, x: Predictors) -> Floats:
        """Equations × cases."""
        return linear_predictors(self.gamma, self.basis.rows(x))

    def moved(self, step: Floats) -> Point:
        of_gamma, of_own = np.split(step, [self.gamma.size])
        return Point(self.basis, self.gamma + of_gamma.reshape(self.gamma.shape), self.own + of_own)


@frozen
class Iterate(Point):
    at: Derivatives
    converged: bool = False  # if not, as under separation, a logit still classifies but estimates nothing

    @cached_property
    def covariance(self) -> Floats:
        return np.asarray(np.linalg.inv(self.at.information), dtype=np.float64)

    def finished(self, step: Floats, added_information: Floats | float = 0.0) -> Iterate:
        """After a step too small to need another pass. With huge counts, the likelihood still gains."""
        at = self.at.after(step)
        at = replace(at, information=at.information + added_information)
        return Iterate(**vars(self.moved(step)), at=at, converged=True)


def maximise(data: Data, start: Iterate | None = None) -> Iterate:
    """The fit after the usual number of steps at most. `start` is a fit to similar rows.

    Those rows, or a sample, may lack a wild value. Their fit is then a worse start than no fit at all.
    """
    survey = survey_of(data)
    point = start if start and start.converged else starting_point(data, survey)
    *_, last = islice(newton_steps(data, survey, point), USUAL_STEPS)
    if last.converged or not isinstance(point, Iterate):
        return last
    *_, afresh = islice(newton_steps(data, survey, null_point(data, survey)), USUAL_STEPS)
    return last if last.at.log_likelihood > afresh.at.log_likelihood and not afresh.converged else afresh


def survey_of(data: Data) -> Survey:
    likelihood, rows = data.likelihood, data.rows

    def of_block(cases: Cases) -> Survey:
        spread, sample = ScatterSum.of(cases.x, cases.counts), _sample(cases, rows)
        return Survey(spread, likelihood.totals(cases), *extremes(cases.x), sample)

    return data.total_compact(of_block)


@np.errstate(divide="ignore", invalid="ignore")  # a sample may lack a group
def null_point(data: Data, survey: Survey) -> Point:
    """The model without predictors, on an orthonormal basis."""
    scatter, first = survey.scatter, int(data.intercept)
    factor = scatter.r / np.sqrt(scatter.weight)
    if not data.intercept:
        factor = triangular_factor(np.vstack([factor, scatter.mean]))
    transform = block_diagonal(np.eye(first), _inverse_or_null(factor).T)
    intercepts, own = data.likelihood.start(survey.totals)
    gamma = np.zeros((len(intercepts), len(transform)))
    gamma[:, :first] = intercepts[:, None]
    return Point(Basis(scatter.mean * data.intercept, transform, data.intercept), gamma, own)


def starting_point(data: Data, survey: Survey, otherwise: Point | None = None) -> Point:
    """The fit to the sample, if there is one and it converges."""
    if survey.sample:
        fit = maximise(data.holding(survey.sampled))
        if fit.converged:
            return fit
    return otherwise or null_point(data, survey)


def evaluate(data: Data, point: Point) -> Iterate:
    likelihood, basis, gamma, own = data.likelihood, point.basis, point.gamma, point.own

    def of_block(cases: Cases) -> Derivatives:
        with np.errstate(all="ignore"):  # a step that overflows is halved
            z = basis.rows(cases.x)
            return likelihood.derivatives(linear_predictors(gamma, z), own, z, cases)

    return Iterate(basis, gamma, own, data.total_compact(of_block))


def newton_steps(data: Data, survey: Survey, start: Point) -> Iterator[Iterate]:
    """Each iterate in turn. They end with one that has converged, or when no step helps."""
    fit, previous_gain = evaluate(data, start), np.inf
    tolerance = _TOLERANCE_OF_MANY_ROWS if data.rows >= _MANY_ROWS else _TOLERANCE
    while True:
        try:
            fit = rebased(fit)
            step, guide = data.likelihood.step(fit.at), _guide(data, survey, fit)
        except np.linalg.LinAlgError:
            yield fit
            return
        gain = float(fit.at.score @ step)
        has_stalled = previous_gain / 2 < gain < 1e-8  # on rounding error
        is_flat = is_negligible(gain, fit, tolerance) or has_stalled
        if is_flat and _reach(step, fit, survey) < 0.1:
            yield fit.finished(step)
            return
        if guide and _reach(step, fit, survey) < _LAST_REACH:
            yield fit.finished(step, _beyond_quadratic(data, survey, fit, step, guide).information)
            return
        yield fit
        if guide:
            step = step + _next_step(data, fit, step, _beyond_quadratic(data, survey, fit, step, guide))
        better = step_uphill(data, fit, step, lambda trial: trial.at.log_likelihood)
        if better is None:
            return
        fit, previous_gain = better, gain


def _guide(data: Data, survey: Survey, fit: Iterate) -> Derivatives | None:
    """The sample's derivatives, if its information is like that of all the rows.

    It is not where a few rows all but decide a coefficient. Their 1 − h then needs every digit.
    """
    if not survey.sample:
        return None
    at, slopes = evaluate(data.holding(survey.sampled), fit).at, np.s_[: fit.gamma.size, : fit.gamma.size]
    shares = np.linalg.eigvals(np.linalg.solve(fit.at.information[slopes], at.information[slopes])).real
    ratios = shares / survey.sampled_share
    return at if ratios.min() > 1 / _MOST_UNLIKE and ratios.max() < _MOST_UNLIKE else None


@np.errstate(all="ignore")
def _beyond_quadratic(
    data: Data, survey: Survey, fit: Iterate, step: Floats, guide: Derivatives
) -> Derivatives:
    """What a quadratic misses of the derivatives after a step. The sample's, scaled up, is close to it."""
    after, expected = evaluate(data.holding(survey.sampled), fit.moved(step)).at, guide.after(step)
    share = survey.sampled_share
    score, information = after.score - expected.score, after.information - expected.information
    return Derivatives(0.0, score / share, information / share)


@np.errstate(all="ignore")
def _next_step(data: Data, fit: Iterate, step: Floats, missed: Derivatives) -> Floats:
    """As far as the sample can tell it, which saves a pass."""
    further = data.likelihood.step(replace(fit.at, score=missed.score))
    is_small = further @ fit.at.information @ further < _MOST_FORESEEN * (step @ fit.at.score)
    return further if is_small else np.zeros_like(step)


def rebased(fit: Iterate) -> Iterate:
    """The same fit on a basis that is orthonormal under its weights, which can be very uneven."""
    (equations, size), at = fit.gamma.shape, fit.at
    if not np.isfinite(at.information).all():
        raise np.linalg.LinAlgError
    of_gamma = at.information[: fit.gamma.size, : fit.gamma.size].reshape(equations, size, equations, size)
    root = np.linalg.cholesky(np.einsum("aiaj->ij", of_gamma))
    change = np.linalg.inv(root.T).T  # this way round, its zeros are exact
    for_all = block_diagonal(np.kron(np.eye(equations), change), np.eye(len(fit.own)))
    at = Derivatives(at.log_likelihood, for_all @ at.score, for_all @ at.information @ for_all.T)
    return Iterate(replace(fit.basis, transform=change @ fit.basis.transform), fit.gamma @ root, fit.own, at)


def is_negligible(gain: float, fit: Iterate, tolerance: float = _TOLERANCE) -> bool:
    """`gain` is U'I⁻¹U, the squared step in standard errors."""
    return gain < tolerance * (1 + abs(fit.at.log_likelihood))


def step_uphill(data: Data, fit: Iterate, step: Floats, height: Callable[[Iterate], float]) -> Iterate | None:
    """The step, halved until it does not lower `height`."""
    rounding = 1e-9 * (1 + abs(fit.at.log_likelihood))
    for halvings in range(_MOST_HALVINGS):
        trial = evaluate(data, fit.moved(step / 2**halvings))
        if height(trial) > height(fit) - rounding:
            return trial
    return None


def _reach(step: Floats, fit: Iterate, survey: Survey) -> float:
    """A bound on how far the step moves any case's η, or any further parameter.

    Where there is no maximum, every Newton step moves some case's by 1 or more, however little the
    likelihood gains. So a short reach proves that the maximum exists.
    """
    of_gamma, of_own = np.split(step, [fit.gamma.size])
    extent = np.abs(fit.basis.centred(np.array([survey.lowest, survey.highest]))).max(axis=1)
    moves = np.abs(of_gamma.reshape(fit.gamma.shape) @ fit.basis.transform) @ extent
    return float(np.abs(np.append(moves, of_own)).max())


def _sample(cases: Cases, rows: int) -> tuple[Cases, ...]:
    """A block's share of a seeded sample of all the rows; nothing if they are too few to gain by one."""
    size = max(min(rows * _SAMPLED_SHARE, _MOST_SAMPLED_VALUES / (cases.x.shape[1] + 1)), _FEWEST_SAMPLED)
    if rows < _MANY_ROWS or isinstance(cases.x, Coded):  # a sample says too little of each of many levels
        return ()
    length = len(cases.y)
    positions = uniform_by_row(np.arange(int(length * size / rows) + 1)) * length
    return (cases.take(positions.astype(np.int64)),)


def _inverse_or_null(factor: Floats) -> Floats:
    """A direction in which the rows do not vary maps to zero, and the fit then fails to converge."""
    lengths = np.linalg.norm(factor, axis=0)
    lengths[lengths == 0] = 1
    is_full_rank = (np.abs(factor.diagonal()) > _PLAINLY_NEW * lengths).all()
    inverse = np.linalg.inv(factor / lengths) if is_full_rank else np.linalg.pinv(factor / lengths)
    return np.asarray(inverse / lengths[:, None])
