"""Which power of the response suits a least-squares model best (Box and Cox, 1964).

One pass fits a ladder of powers at once. Residuals change smoothly with the power, so those of any other
power are a combination of its neighbours', and the profile is searched with no further pass.
"""

from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import merge_each
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.language.expressions import Expression, Name
from reportgen.language.spelling import spell, typed_name
from reportgen.models.families.generalised import weights_of
from reportgen.models.fit import Rows
from reportgen.models.spec import RESPONSE, ModelSpec
from reportgen.stats.compact import ScatterSum
from reportgen.stats.distributions import bisect, chi2_critical
from reportgen.stats.scatter import column_lengths, uncentred_factor
from reportgen.stats.search import minimise

WIDEST = 3  # powers are searched from −3 to 3
_RUNG, _NEIGHBOURS = 0.125, 8
_LADDER = np.arange(-WIDEST / _RUNG - _NEIGHBOURS // 2, WIDEST / _RUNG + _NEIGHBOURS // 2 + 1) * _RUNG
_LARGEST_LOG = 60  # of a value over the geometric mean; the square of its cube must be a float
# The plainest first.
_PLAIN = {1: "{}", 0: "log({})", 0.5: "sqrt({})", -1: "1/{}", 2: "{}^2", -0.5: "1/sqrt({})", -2: "1/{}^2"}


@frozen
class PowerProfile:
    best: float
    low: float | None  # None where the interval runs beyond the powers searched
    high: float | None
    plain: float  # the plainest power within the interval, or else the nearest to it
    powers: Floats  # around the best
    falls: Floats  # of the log-likelihood from its greatest, at each of them

    def holds(self, power: float) -> bool:
        return (self.low is None or self.low <= power) and (self.high is None or power <= self.high)


def profile_powers(spec: ModelSpec, rows: Rows, alpha: float) -> PowerProfile:
    """The model must be one that least squares can fit."""
    n, factor = _residual_factor(spec, rows)

    def log_likelihood(powers: Floats) -> Floats:
        return np.asarray(-n * np.log(np.maximum(column_lengths(factor @ _mixtures(powers)), 1e-300)))

    best = minimise(lambda power: -log_likelihood(np.array([power]))[0], np.linspace(-WIDEST, WIDEST, 25))
    peak, fall = log_likelihood(np.array([best]))[0], chi2_critical(alpha, 1) / 2
    sides = np.array([-1.0, 1.0])
    room = WIDEST - sides * best
    reach = bisect(lambda by: log_likelihood(best + sides * by), np.full(2, peak - fall), np.zeros(2), room)
    ends, is_open = best + sides * reach, log_likelihood(sides * WIDEST) >= peak - fall
    low, high = (None if open_ else end for end, open_ in zip(ends.tolist(), is_open, strict=True))
    plain = min(_PLAIN, key=lambda power: max(ends[0] - power, power - ends[1], 0))
    shown = np.clip([min(best - 2 * reach[0], plain), max(best + 2 * reach[1], plain)], -WIDEST, WIDEST)
    powers = np.linspace(shown[0], shown[1], 61)
    return PowerProfile(best, low, high, float(plain), powers, log_likelihood(powers) - peak)


def typed_power(response: Expression, power: float) -> str:
    """A plain power of the response, as it is typed in a formula."""
    typed, form = spell(response, lambda name: typed_name(name.text)), _PLAIN[power]
    return form.format(typed if isinstance(response, Name) or "({})" in form or power == 1 else f"({typed})")


def _residual_factor(spec: ModelSpec, rows: Rows) -> tuple[float, Floats]:
    """The number of cases, and the triangular factor of the ladder's residuals."""
    design, response = spec.design, spec.formula.response
    if not design.spans_constant:
        cause = "`boxcox` needs an intercept: without one, the best power depends on the unit"
        raise Mistake(cause, spec.formula.span, "remove `0 +`, or remove `boxcox`")
    for batch in rows.table.where(lambda batch: batch[RESPONSE] <= 0).batches():
        place = rows.place(int(batch.rows[0]))
        cause = (
            f"`boxcox` needs a response above 0, but `{spell(response)}` is {batch[RESPONSE][0]:g} in {place}"
        )
        raise Mistake(cause, response.span, "add a constant to it with `derive`; for counts, use `poisson`")
    n, logs = rows.table.total(
        lambda b: (b.frequencies.sum(), b.frequencies @ np.log(b[RESPONSE])), merge_each
    )
    blocks = design.in_blocks(rows.table, beside=len(_LADDER), compact=True)
    scatter = blocks.total(partial(_ladder, spec, logs / n)).whole
    factor, width = scatter.r if design.intercept else uncentred_factor(scatter), len(design.columns)
    return float(n), factor[width:, width:]


def _ladder(spec: ModelSpec, mean_log: float, batch: Batch) -> ScatterSum:
    """(yᵏ − 1)/k, of y over its geometric mean, which makes the sums of squares comparable."""
    logs = np.log(batch[RESPONSE]) - mean_log
    if np.abs(logs).max() > _LARGEST_LOG:
        cause = "the response spans too many powers of ten for `boxcox`"
        raise Mistake(cause, spec.formula.response.span, "take its logarithm, and remove `boxcox`")
    responses = (np.expm1(power * logs) / power if power else logs for power in _LADDER)
    return ScatterSum.of(spec.design.compact(batch, *responses), weights_of(batch) * batch.frequencies)


def _mixtures(powers: Floats) -> Floats:
    """Rungs × powers: Lagrange's weights on the nearest rungs."""
    position, own = (powers - _LADDER[0]) / _RUNG, np.arange(_NEIGHBOURS)
    first = np.floor(position).astype(np.int64) - (_NEIGHBOURS // 2 - 1)
    same = np.eye(_NEIGHBOURS, dtype=bool)
    factors = ((position - first)[:, None, None] - own) / np.where(same, 1, own[:, None] - own)
    mixtures = np.zeros((len(_LADDER), len(powers)))
    mixtures[first[:, None] + own, np.arange(len(powers))[:, None]] = np.where(same, 1, factors).prod(axis=2)
    return mixtures
