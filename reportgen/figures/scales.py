"""The range that an axis shows, where it has ticks, and their labels in the report's number style."""

import math
import sys
from datetime import UTC

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from reportgen.document import numbers
from reportgen.document.charts import Axis, Chart, Rectangles, Regions
from reportgen.frozen import frozen

PADDING = 0.05  # of the range, at each end
_LARGEST = sys.float_info.max
_LARGEST_ON_LOG = 1e100  # beyond it, the padding or the ticks could overflow
_SECONDS_A_DAY = 86_400
_DAYS = (-719_162, 2_932_896)  # the years 1 to 9999, which are all that Python has


@frozen
class Scale:
    """The values at the two ends of an axis."""

    start: float
    end: float
    is_log: bool

    def shares(self, values: ArrayLike) -> np.ndarray:
        """Of the way from start to end. What has no logarithm lies far beyond the low end."""
        places = np.concatenate([(self.start, self.end), np.asarray(values, dtype=float)])
        if self.is_log:
            places = np.log10(np.maximum(places, sys.float_info.min))
        halves = places / 2  # whose differences cannot overflow
        with np.errstate(over="ignore"):
            return np.asarray((halves[2:] - halves[0]) / (halves[1] - halves[0]))


def scales_of(chart: Chart, x: np.ndarray, y: np.ndarray) -> tuple[Scale, Scale]:
    """Around the values that are drawn. Bars stand on their axis, and territories fill the plot."""
    padding = 0 if any(isinstance(layer, Regions) for layer in chart.layers) else PADDING
    bars = [layer for layer in chart.layers if isinstance(layer, Rectangles)]
    across = _limits(chart.x, x, padding, any(0 in bar.left for bar in bars))
    up = _limits(chart.y, y, padding, any(0 in bar.bottom for bar in bars))
    return Scale(*across, chart.x.scale == "log"), Scale(*up, chart.y.scale == "log")


def _limits(axis: Axis, values: np.ndarray, padding: float, on_zero: bool) -> tuple[float, float]:
    start, end = axis.limits or (0, 0)
    if _differ(start, end) and math.isfinite(end - start) and (axis.scale != "log" or min(start, end) > 0):
        return start, end
    if axis.scale == "log":
        values = values[values > 0].clip(1 / _LARGEST_ON_LOG, _LARGEST_ON_LOG)
    low, high = float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
    if axis.positions:
        low, high = min(low, *axis.positions), max(high, *axis.positions)
    elif axis.categories:
        return min(low, -0.6), max(high, len(axis.categories) - 0.4)
    if not low <= high:  # nothing is drawn
        low = high = 1
    if not _differ(low, high):
        is_counted = axis.scale in ("date", "integer") and _differ(high, high + 1)
        half = 1.0 if is_counted or not _differ(0, high) else abs(high) / 10
        return _widened(low, high, half)
    if axis.scale == "log":
        factor = math.exp(padding * math.log(high / low))
        return low / factor, high * factor
    start, end = _widened(low, high, padding * high - padding * low)
    return 0 if on_zero and low == 0 else start, end


def _widened(low: float, high: float, space: float) -> tuple[float, float]:
    """Some programs write the largest float for a missing value, and nothing lies beyond it."""
    return max(low - space, -_LARGEST), min(high + space, _LARGEST)


def _differ(start: float, end: float) -> bool:
    """By enough to place ticks between them."""
    return abs(end - start) > max(1e-13 * abs(end), 1e-290)


def tick_values(axis: Axis, low: float, high: float, about: int) -> tuple[list[float], list[str]]:
    """The outermost may lie beyond `low` and `high`."""
    if axis.categories is not None:
        return list(axis.positions or range(len(axis.categories))), list(axis.categories)
    if axis.scale == "date":
        return _date_ticks(low, high, about)
    if axis.scale == "log":
        return _log_ticks(low, high, about)
    values = _round_values(low, high, about, whole=axis.scale == "integer")
    if axis.scale == "percent":
        return values, [f"{label}%" for label in _labels([100 * value for value in values])]
    return values, _labels(values)


def _round_values(low: float, high: float, about: int, whole: bool = False) -> list[float]:
    # matplotlib takes a range under 1e-14 for an empty one, so small values are located in larger units.
    span = min(high - low, _LARGEST)
    whole = whole and span < 100  # any wider, and every round value is whole
    unit = 1.0 if whole else 10.0 ** math.floor(math.log10(span))
    locator = MaxNLocator(about, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
    values = (unit * float(value) for value in locator.tick_values(low / unit, high / unit))
    return list(filter(math.isfinite, values))


def _labels(values: list[float]) -> list[str]:
    """Evenly spaced values, each with the digits that tell it from its neighbours."""
    step = values[1] - values[0] if len(values) > 1 else 1.0
    last_place = math.floor(math.log10(step) + 0.08)  # a step may fall a little short of a power of ten
    largest = max(map(abs, values))
    if (not -6 < last_place < 6 and largest / step < 1e4) or not 1e-5 < largest < 1e16:
        return [_scientific(round(value / 10.0**last_place), last_place) for value in values]
    marks = "," if largest >= 10_000 else ""
    return [f"{value:z{marks}.{max(0, -last_place)}f}".replace("-", numbers.MINUS) for value in values]


def _scientific(multiple: int, exponent: int) -> str:
    digits = str(abs(multiple)).rstrip("0")
    return numbers.scientific(multiple * 10.0**exponent, len(digits)) if digits else "0"


def _log_ticks(low: float, high: float, about: int) -> tuple[list[float], list[str]]:
    if high < 8 * low:
        values = _round_values(low, high, about)
        return values, _labels(values)
    multiples = (1, 2, 5) if math.log10(high / low) <= about / 2.5 else (1,)
    values = [float(value) for value in LogLocator(subs=multiples, numticks=about + 2).tick_values(low, high)]
    return values, [numbers.number(value, digits=1) for value in values]


def _date_ticks(low: float, high: float, about: int) -> tuple[list[float], list[str]]:
    """ISO dates, which read the same in every language."""
    from matplotlib.dates import AutoDateLocator, date2num

    def instants(days: ArrayLike) -> np.ndarray:
        return np.round(np.multiply(days, _SECONDS_A_DAY)).astype("datetime64[s]")

    first, last = (instant.replace(tzinfo=UTC) for instant in instants(np.clip([low, high], *_DAYS)).tolist())
    if last.year - first.year > 5:
        years = _round_values(first.year, last.year, about, whole=True)
        starts = (np.round(years).astype(int) - 1970).astype("datetime64[Y]").astype("datetime64[D]")
        return starts.astype(float).tolist(), [f"{year:.0f}" for year in years]
    locator = AutoDateLocator(UTC, minticks=2, maxticks=max(about + 1, 5))  # type: ignore[no-untyped-call]
    # matplotlib counts days from an epoch that a caller may have moved, for good.
    days = locator.tick_values(first, last) - date2num(instants(0))  # type: ignore[no-untyped-call]
    values = (instants(days).astype(float) / _SECONDS_A_DAY).tolist()
    labels = [str(instant).replace("T", " ") for instant in instants(values)]
    for ending in (":00", " 00:00", "-01", "-01"):
        if not all(label.endswith(ending) for label in labels):
            break
        labels = [label.removesuffix(ending) for label in labels]
    return values, labels
