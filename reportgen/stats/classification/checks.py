"""The conditions of a logistic regression, and of any rule on a test set.

Sizes of misfit are root mean squares of log odds.
"""

import math

import numpy as np
from scipy import special

from reportgen.arrays import Flags, Floats
from reportgen.frozen import frozen, frozen_keywords
from reportgen.results import Unpublished, Verdict
from reportgen.stats.check import BOUND_Z, CheckResult, judge
from reportgen.stats.classification.confusion import ErrorRates, are_shares, rated_again
from reportgen.stats.classification.decision import unit_costs
from reportgen.stats.estimates import ChiSquare
from reportgen.stats.likelihood.checks import Misfit, worst_misfit

_BINS_PER_UNIT = 256  # of log odds; cases in one bin always share a band
_WIDEST = 12
_BINS = 2 * _WIDEST * _BINS_PER_UNIT + 1
_BANDS = 10
_FEWEST_CASES = 5
_LEAST_VARIANCE = 1.0  # below it, one chance event would swamp the χ²
# For each slope (Peduzzi et al. 1996; Vittinghoff and McCulloch 2007)
_TOO_FEW_EVENTS, _ENOUGH_EVENTS = 5, 10
_HARMLESS_RISE = 0.25  # of the promised cost
_SERIOUS_RISE = 0.2  # of the cost of the cheapest error, unless the promised cost is more


@frozen
class Bands:
    """From the lowest predicted probability to the highest."""

    cases: Floats
    observed: Floats
    expected: Floats

    @property
    def chi2(self) -> float:
        """Σ (O − E)² / (E (1 − E/n)) (Hosmer and Lemeshow 1980)."""
        return float(((self.observed - self.expected) ** 2 / self.variances).sum())

    @property
    def variances(self) -> Floats:
        return np.maximum(self.expected * (1 - self.expected / self.cases), 1e-12)


@np.errstate(divide="ignore")
def binned(probability: Floats, happened: Flags, counts: Floats) -> Floats:
    """Cases, events and expected events in fine bins. Those of batches add."""
    position = np.clip(np.log(probability / (1 - probability)), -_WIDEST, _WIDEST) + _WIDEST
    bins = np.rint(position * _BINS_PER_UNIT).astype(np.int64)
    terms = counts, counts * happened, counts * probability
    return np.array([np.bincount(bins, term, _BINS) for term in terms])


def bands_of(bins: Floats) -> Bands:
    """Tenths of the cases, with neighbours merged until each is large enough to judge."""
    bins = bins[:, bins[0] > 0]
    tenth = np.floor(_BANDS * (np.cumsum(bins[0]) - bins[0] / 2) / bins[0].sum())
    tenths = np.add.reduceat(bins, np.unique(tenth, return_index=True)[1], axis=1)
    merged: list[Floats] = []
    for band in tenths.T:
        if merged and _too_small(merged[-1]):
            band = band + merged.pop()
        merged.append(band)
    while len(merged) > 1 and _too_small(merged[-1]):
        merged.append(merged.pop() + merged.pop())
    return Bands(*np.array(merged).T)


def _too_small(band: Floats) -> bool:
    cases, _, expected = band
    return bool(cases < _FEWEST_CASES or expected * (1 - expected / cases) < _LEAST_VARIANCE)


def check_events(smallest_group: float, slopes: int, is_firth: bool) -> CheckResult:
    """Firth's estimate removes most of the bias that few events bring, but not the roughness of intervals."""
    size = smallest_group / max(slopes, 1)
    verdict: Verdict = "ok" if size >= _ENOUGH_EVENTS else "unclear"
    if size < _TOO_FEW_EVENTS and not is_firth:
        verdict = "problem"
    return CheckResult(verdict=verdict, statistic=smallest_group, size=size)


def check_calibration(bands: dict[str, Bands], fitted: bool, level: float) -> Misfit:
    """Fitting to the same cases costs two degrees of freedom."""
    lost = 2 if fitted else 0
    usable = {label: banded for label, banded in bands.items() if len(banded.cases) > lost}
    tests = [(ChiSquare.of(b.chi2, len(b.cases) - lost), float(b.variances.sum())) for b in usable.values()]
    return worst_misfit("Hosmer–Lemeshow", tests, list(usable), level) if usable else Misfit()


@frozen_keywords
class Decline(CheckResult):
    """The size is `tested` − `promised`, in expected cost."""

    promised: float
    tested: float
    is_cost: Unpublished[bool]  # else every error costs 1, and these are error rates
    is_weighted: Unpublished[bool]  # by priors that are not the groups' shares


def check_decline(
    promised: ErrorRates, tested: ErrorRates, priors: Floats | None, costs: Floats, alpha: float
) -> Decline:
    """Whether a rule does much worse on a test set. Newcombe's interval is the one that is tested."""
    if priors is not None:  # like is set against like, on the groups that the test set has
        priors = priors * (tested.shares > 0) / priors[tested.shares > 0].sum()
    old, old_low, old_high = _cost_and_bounds(promised, priors, costs)
    new, new_low, new_high = _cost_and_bounds(tested, priors, costs)
    rise = new - old
    se = math.hypot(new - new_low, old_high - old) / BOUND_Z
    bound = rise + math.hypot(new_high - new, old - old_low)
    z = rise / se if se else 0.0
    p = float(special.ndtr(-z))
    serious = max(old, _SERIOUS_RISE * float(costs[costs > 0].min()))
    is_harmless = rise < _HARMLESS_RISE * old
    return Decline(
        verdict=judge(p, alpha / 2, harmless=is_harmless, short_of_serious=bound < serious),
        test="Newcombe",
        statistic=z,
        p=p,
        size=rise,
        bound=bound,
        promised=old,
        tested=new,
        is_cost=not np.array_equal(costs, unit_costs(len(costs))),
        is_weighted=priors is not None and not (are_shares(priors, promised) and are_shares(priors, tested)),
    )


def _cost_and_bounds(rates: ErrorRates, priors: Floats | None, costs: Floats) -> tuple[float, float, float]:
    """Each bound is one-sided, at 95%."""
    rated = rated_again(rates, priors, costs, alpha=0.1)
    return rated.expected_cost or 0.0, rated.cost_low or 0.0, rated.cost_high or 0.0
