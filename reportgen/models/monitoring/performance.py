"""How well scores match outcomes: a few passes over rows that have both."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.frozen import frozen_keywords
from reportgen.models.monitoring.scoring import (
    ACTUAL,
    ASSIGNED,
    COVERED,
    LOG_ODDS,
    OUTCOME,
    PREDICTED,
    Scorer,
)
from reportgen.results import RowLevel, Unpublished
from reportgen.stats.classification.confusion import confusion_counts, error_rates
from reportgen.stats.classification.roc import roc_from_tallies

_MOST_STEPS = 60
_SETTLED = 1e-9  # a step's length, in standard errors


@frozen_keywords
class Performance:
    """What does not apply to the model, or cannot be worked out, is None."""

    outcomes: int = 0  # the cases that these figures rest on
    observed: float | None = None  # the mean outcome
    expected: float | None = None
    bias: float | None = None  # observed − expected
    ratio: float | None = None  # observed ÷ expected
    auc: float | None = None
    gini: float | None = None
    ks: float | None = None
    brier: float | None = None
    calibration_slope: float | None = None
    rmse: float | None = None
    coverage: float | None = None
    errors: int | None = None
    error_rate: float | None = None
    weighted_error: float | None = None
    expected_cost: float | None = None
    group_error: RowLevel[dict[str, float | None] | None] = None
    confusion: RowLevel[dict[str, dict[str, int]] | None] = None
    standard_errors: Unpublished[dict[str, float] | None] = None  # by the figure's name
    intervals: Unpublished[dict[str, tuple[float, float]] | None] = None  # where they are not ± a margin


def measure(rows: Table, scorer: Scorer, alpha: float, with_slope: bool = True) -> Performance:
    """At least one row, each with an OUTCOME."""
    n, observed, expected, error, squares, fourths, variance, covered, with_interval = rows.total(
        _sums
    ).tolist()
    found, errors, intervals = Performance(outcomes=int(n)), {}, {}
    bias, mean_square = error / n, squares / n
    if scorer.task != "group":
        found = replace(found, observed=observed / n, expected=expected / n, bias=bias)
    if scorer.task in ("event", "count") and expected > 0:
        found = replace(found, ratio=observed / expected)
    if scorer.task in ("count", "amount"):
        found = replace(found, rmse=math.sqrt(mean_square))
        scatter = _sd(mean_square, bias, n)
        # Counts vary at least as Poisson's law says, however alike a few of them happen to be.
        errors["bias"] = max(math.sqrt(expected) / n, scatter) if scorer.task == "count" else scatter
        errors["rmse"] = _sd(fourths / n, mean_square, n) / (2 * math.sqrt(mean_square) or math.inf)
    if with_interval:
        found = replace(found, coverage=covered / with_interval)
        errors["coverage"] = math.sqrt(alpha * (1 - alpha) / with_interval)
    if levels := scorer.response.levels:
        confusion = rows.total(lambda b: confusion_counts(b[ACTUAL], b[ASSIGNED], len(levels), b.counts))
        rates = error_rates(confusion, levels, *scorer.stakes, alpha)
        names = ("errors", "error_rate", "weighted_error", "expected_cost", "group_error", "confusion")
        found = replace(found, **{name: getattr(rates, name) for name in names})
        intervals["error_rate"] = rates.low, rates.high
    if scorer.task == "event":
        found, errors["bias"] = replace(found, brier=mean_square), math.sqrt(variance) / n
    if scorer.task == "event" and 0 < observed < n:
        tallies = (
            rows.derive(lambda b: {key: b[key] for key in (LOG_ODDS, OUTCOME)}).tallied(LOG_ODDS).stored()
        )
        counts = ((batch[OUTCOME], batch.frequencies - batch[OUTCOME]) for batch in tallies.batches())
        roc = roc_from_tallies(counts, observed, n - observed, alpha)
        found = replace(found, auc=roc.auc, gini=2 * roc.auc - 1, ks=_ks(tallies, observed, n - observed))
        if roc.low is not None and roc.high is not None:
            intervals["auc"] = roc.low, roc.high
        if with_slope and 0 < roc.auc < 1 and (line := _calibration_line(tallies, observed / n)):
            found, errors["calibration_slope"] = replace(found, calibration_slope=line[0]), line[1]
    return replace(found, standard_errors=errors, intervals=intervals)


@np.errstate(over="ignore", invalid="ignore")  # a wild value leaves a figure undefined
def _sums(batch: Batch) -> Floats:
    y, p, cases = batch[OUTCOME], batch[PREDICTED], batch.frequencies
    covered, squares = batch.columns.get(COVERED, np.full(len(batch), np.nan)), (y - p) ** 2
    columns = (y, p, y - p, squares, squares**2, p * (1 - p), covered == 1, ~np.isnan(covered))
    return np.array([cases.sum(), *(cases @ column for column in columns)])


def _sd(mean_square: float, mean: float, n: float) -> float:
    """Of a mean of n values."""
    return math.sqrt(max(mean_square - mean * mean, 0.0) / (n - 1)) if n > 1 else math.nan


def _ks(tallies: Table, events: float, others: float) -> float:
    """The greatest gap between the two groups' cumulative shares."""
    gap = greatest = 0.0
    for batch in tallies.batches():
        gaps = gap + np.cumsum(batch[OUTCOME] / events - (batch.frequencies - batch[OUTCOME]) / others)
        gap, greatest = gaps[-1], max(greatest, float(np.abs(gaps).max()))
    return greatest


def _calibration_line(tallies: Table, share: float) -> tuple[float, float] | None:
    """b and its standard error in logit P(event) = a + b × log odds, by Newton's method (Cox, 1958)."""
    line = np.array([special.logit(share), 0.0])
    for _step in range(_MOST_STEPS):
        sums = tallies.total(partial(_information_and_score, line))
        information, score = sums[:, :2], sums[:, 2]
        if not np.linalg.det(information) > 1e-10 * information[0, 0] * information[1, 1]:
            return None  # the scores are all alike, or they separate the outcomes
        step = np.linalg.solve(information, score)
        line = line + step
        if step @ score < _SETTLED**2:
            return float(line[1]), math.sqrt(np.linalg.inv(information)[1, 1])
    return None


def _information_and_score(line: Floats, tally: Batch) -> Floats:
    x, p = tally[LOG_ODDS], special.expit(line[0] + line[1] * tally[LOG_ODDS])
    expected = tally.frequencies * p
    weights, residuals = expected * (1 - p), tally[OUTCOME] - expected
    shared = np.dot(weights, x)
    return np.array(
        [[weights.sum(), shared, residuals.sum()], [shared, np.dot(weights * x, x), np.dot(residuals, x)]]
    )
