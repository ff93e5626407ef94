"""Firth's (1993) logit, which maximises ℓ + ½ ln |I| and is finite even where groups are separated.

Its tests and intervals come from the profile of that penalised likelihood (Heinze and Schemper 2002).
"""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.arrays import Floats
from reportgen.frozen import frozen
from reportgen.stats.compact import sums
from reportgen.stats.likelihood.cases import Cases, Data
from reportgen.stats.likelihood.leverage import Leverage
from reportgen.stats.likelihood.newton import (
    Iterate,
    Point,
    Survey,
    evaluate,
    is_negligible,
    null_point,
    rebased,
    starting_point,
    step_uphill,
)

_MOST_ROUNDS, _MOST_HELD_ROUNDS, _STEPS_IN_ROUND = 20, 4, 15
_LONGEST_HELD_STEP = 2  # in standard errors
_STALLED = 1e-12  # a gain this small that no longer falls is rounding error
_PROFILE_GAIN = 1e-11  # a profile needs only the height, which is then this near its maximum
_FEW_SURPRISES = 5  # −ℓ for each coefficient; with more, the likelihood outweighs the penalty
_MOST_TRIALS, _CLOSE_ENOUGH = 30, 1e-5  # in the search for an end of an interval, in standard errors


@frozen
class _Secant:
    """A step, and how far the score fell over it."""

    step: Floats
    fall: Floats


def fit_firth(data: Data, survey: Survey) -> Iterate:
    return _maximum(data, evaluate(data, starting_point(data, survey)))


def penalised_likelihood(fit: Iterate) -> float:
    """With the information about the coefficients themselves, so that it is the same on any basis."""
    sign, log_determinant = np.linalg.slogdet(fit.at.information)
    of_basis = len(fit.gamma) * np.linalg.slogdet(fit.basis.transform)[1]
    return fit.at.log_likelihood + float(log_determinant / 2 - of_basis) if sign > 0 else -np.inf


def penalised_ratio(data: Data, survey: Survey, fit: Iterate) -> float:
    """χ² for all slopes being 0, under the full model's penalty.

    With no slopes, |I| is a power of Π pₖ, so the penalty adds ½ case per coefficient to each group.
    """
    equations, size = fit.gamma.shape
    sizes = survey.totals + size / 2
    shares = sizes / sizes.sum() if data.intercept else np.full(len(sizes), 1 / len(sizes))
    of_basis = np.linalg.slogdet(null_point(data, survey).basis.transform)[1]
    constant = equations * (size * np.log(survey.totals.sum()) / 2 - of_basis)
    return max(2 * (penalised_likelihood(fit) - float(special.xlogy(sizes, shares).sum() + constant)), 0.0)


def profile_ratio(data: Data, best: Iterate, contrasts: Floats) -> float:
    """χ² for the rows' combinations of the coefficients all being 0; NaN if no such fit is found."""
    held = _highest_at(data, best, contrasts, np.zeros(len(contrasts)))
    return _drop(best, held) if held.converged else math.nan


def profile_end(data: Data, best: Iterate, contrast: Floats, critical: float) -> float:
    """Where the profile's signed root reaches `critical`, which is negative for the lower end.

    Newton's method, which bisects when it would leave the values known to lie on either side.
    """
    row = contrast[None, :] * math.copysign(1, critical)
    estimate, on_basis = float(row[0] @ best.coefficients.ravel()), _on_basis(row, best)[0]
    target, held, within, beyond = abs(critical), best, 0.0, math.inf
    distance = target * math.sqrt(on_basis @ best.covariance @ on_basis)
    for _ in range(_MOST_TRIALS):
        held = _held_at(data, held, row, np.array([estimate + distance]))
        root, on_basis = math.sqrt(_drop(best, held)), _on_basis(row, held)[0]
        within, beyond = (distance, beyond) if root < target else (within, distance)
        if held.converged:
            fall = -float(on_basis @ _penalised_score(data, held) / (on_basis @ on_basis))
            distance += (target - root) * root / fall if fall > 0 else math.inf
            if abs(target - root) < _CLOSE_ENOUGH and math.isfinite(distance):
                held = _highest_at(data, best, row, np.array([estimate + distance]), held)
                if math.sqrt(_drop(best, held)) > target - 10 * _CLOSE_ENOUGH:
                    return math.copysign(1, critical) * (estimate + distance)
                within, beyond = distance, math.inf
        else:
            held = best
        if not within < distance < min(beyond, 3 * within or math.inf):
            distance = min((within + beyond) / 2, 3 * within or math.inf)
    return math.nan


def _drop(best: Iterate, held: Iterate) -> float:
    return max(2 * (penalised_likelihood(best) - penalised_likelihood(held)), 0.0)


def _on_basis(contrasts: Floats, fit: Iterate) -> Floats:
    return contrasts @ np.kron(np.eye(len(fit.gamma)), fit.basis.to_original().T)


def _highest_at(data: Data, best: Iterate, contrasts: Floats, values: Floats, *found: Iterate) -> Iterate:
    """On few or separated cases the penalty can give several maxima, so other starts are tried too."""
    shares = (0, 0.5, 2) if -best.at.log_likelihood < _FEW_SURPRISES * best.gamma.size else ()
    starts = [evaluate(data, Point(best.basis, share * best.gamma, best.own)) for share in shares]
    starts = [start for start in starts if math.isfinite(penalised_likelihood(start))]
    fits: list[Iterate] = [*(found or [_held_at(data, best, contrasts, values)])]
    fits += [_held_at(data, start, contrasts, values, strides=1) for start in starts]
    highest: Iterate = max(fits, key=lambda fit: (fit.converged, penalised_likelihood(fit)))
    return highest


def _held_at(data: Data, start: Iterate, contrasts: Floats, values: Floats, strides: int = 16) -> Iterate:
    """The best fit in which the combinations have these values. It is approached in strides, if need be."""
    fit, share = start, 1.0
    for _ in range(strides):
        rows = _on_basis(contrasts, fit)
        try:
            towards = fit.covariance @ rows.T
            step = towards @ np.linalg.solve(rows @ towards, values - rows @ fit.gamma.ravel())
            trial = _maximum(data, evaluate(data, fit.moved(share * step)), contrasts)
        except np.linalg.LinAlgError:
            trial = None
        if not (trial and trial.converged):
            share /= 2
        elif share == 1:
            return trial
        else:
            fit, share = trial, 1.0
    return replace(fit, converged=False)


def _maximum(data: Data, fit: Iterate, held: Floats | None = None) -> Iterate:
    """The basis is renewed between rounds, since the weights can change by many powers of ten."""
    for _ in range(_MOST_ROUNDS if held is None else _MOST_HELD_ROUNDS):
        height, fit = penalised_likelihood(fit), _climb(data, rebased(fit), held)
        if fit.converged or (held is not None and penalised_likelihood(fit) < height + _STALLED):
            break
    return fit


def _climb(data: Data, fit: Iterate, held: Floats | None) -> Iterate:
    """Fisher scoring, which ignores the penalty's curvature, corrected by BFGS. No step changes `held`."""
    free = np.eye(fit.gamma.size) if held is None else np.linalg.svd(_on_basis(held, fit))[2][len(held) :].T
    score, previous_gain = _penalised_score(data, fit) @ free, np.inf
    secants: list[_Secant] = []
    for _ in range(_STEPS_IN_ROUND):
        step = _quasi_newton_step(free.T @ fit.at.information @ free, score, secants)
        gain = float(score @ step)
        is_near = is_negligible(gain, fit) if held is None else gain < _PROFILE_GAIN
        if is_near or previous_gain <= gain < _STALLED:
            return fit.finished(free @ step)
        if held is not None:
            step = step * min(_LONGEST_HELD_STEP / math.sqrt(gain), 1)
        better = step_uphill(data, fit, free @ step, penalised_likelihood)
        if better is None:
            break
        next_score = _penalised_score(data, better) @ free
        secant = _Secant((better.gamma - fit.gamma).ravel() @ free, score - next_score)
        secants = [*secants, secant] if secant.step @ secant.fall > 0 else []
        fit, score, previous_gain = better, next_score, gain
    return fit


def _penalised_score(data: Data, fit: Iterate) -> Floats:
    covariance = fit.covariance

    def of_block(cases: Cases) -> Floats:
        z = fit.basis.rows(cases.x)
        return sums(z, (Leverage.of(fit.gamma, covariance, z).firth_residuals * cases.counts).T).T

    return fit.at.score + data.total_compact(of_block).ravel()


def _quasi_newton_step(information: Floats, score: Floats, secants: list[_Secant]) -> Floats:
    """The BFGS inverse, built on I⁻¹, times the score (Nocedal and Wright, 7.2)."""
    if not secants:
        return np.asarray(np.linalg.solve(information, score), dtype=np.float64)
    *earlier, last = secants
    curvature = last.step @ last.fall
    along = last.step @ score / curvature
    rest = _quasi_newton_step(information, score - along * last.fall, earlier)
    return np.asarray(rest + (along - last.fall @ rest / curvature) * last.step)
