"""Fits tick labels to their axis: numbers thin out; categories wrap, then turn, then thin out."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reportgen.document import lettering
from reportgen.document.charts import Axis
from reportgen.figures.scales import Scale, tick_values
from reportgen.figures.style import LINE_HEIGHT, text_height, text_width, wrapped

GAP = 5  # between neighbouring labels
TURNED_LENGTHS = (65, 300)  # the least and the most room for a label that reads upwards


@dataclass(frozen=True, order=True)
class Tick:
    share: float  # of the way along the axis
    value: float
    label: str


def labels_of(ticks: list[Tick]) -> list[str]:
    return [tick.label for tick in ticks]


def side_ticks(axis: Axis, scale: Scale, room: float) -> list[Tick]:
    """With `room` for a category's label."""
    ticks = _ticks(axis, scale, about=6)
    if axis.categories is not None:
        return _wrapped(ticks, room)
    return ticks if len(ticks) >= 4 else _ticks(axis, scale, about=8)


def bottom_ticks(axis: Axis, scale: Scale, length: float) -> tuple[list[Tick], bool]:
    """Also whether their labels are turned to read upwards."""
    if axis.categories is not None:
        return _category_ticks(_ticks(axis, scale, about=0), length)
    for about in (6, 4, 3, 2):
        ticks = _ticks(axis, scale, about)
        fitting = _thinned(ticks, length, lambda label: text_width(label) + 2 * GAP)
        if fitting == ticks:
            break
    return fitting, False


def stacked(ticks: list[Tick], length: float) -> list[Tick]:
    """Labels that lie one above the other. Those of a mosaic's thin tiles move apart, if all can then fit."""
    heights = np.array([text_height(tick.label) for tick in ticks]) / length
    clear = _thinned(ticks, length, text_height)
    if clear == ticks or heights.sum() > 1 or ticks[0].share == ticks[-1].share:
        return clear
    packed = np.cumsum(heights) - heights / 2
    shares = packed + np.maximum.accumulate([tick.share for tick in ticks] - packed).clip(
        0, 1 - heights.sum()
    )
    return [replace(tick, share=share) for tick, share in zip(ticks, shares.tolist(), strict=True)]


def _thinned(ticks: list[Tick], length: float, extent: Callable[[str], float]) -> list[Tick]:
    """Without those that would run into an earlier one, given a label's `extent` along the axis."""
    kept, free_from = [], -math.inf
    for tick in ticks:
        if tick.share * length - extent(tick.label) / 2 >= free_from - 1e-6:
            kept.append(tick)
            free_from = tick.share * length + extent(tick.label) / 2
    return kept


def _ticks(axis: Axis, scale: Scale, about: int) -> list[Tick]:
    limits = scale.start, scale.end
    values, labels = tick_values(axis, min(limits), max(limits), about)
    ticks = map(Tick, scale.shares(values).tolist(), values, labels)
    return sorted(tick for tick in ticks if -1e-11 <= tick.share <= 1 + 1e-11)


def _wrapped(ticks: list[Tick], room: float) -> list[Tick]:
    return [replace(tick, label=wrapped(tick.label, room)) for tick in ticks]


def _category_ticks(ticks: list[Tick], length: float) -> tuple[list[Tick], bool]:
    names = labels_of(ticks)
    spacing = length * min((after.share - before.share for before, after in pairwise(ticks)), default=1)
    longest_word = text_width(*(word.strip() for name in names for word in lettering.words(name)))
    if longest_word <= spacing - GAP:
        level = _wrapped(ticks, spacing - GAP)
        if text_height(*labels_of(level)) <= 5 * LINE_HEIGHT:
            return level, False
    # As many lines as fit side by side; a label that needs more makes the margin deeper instead.
    lines = max(1, spacing // LINE_HEIGHT)
    room = float(np.clip(1.25 * text_width(*names) / lines, *TURNED_LENGTHS))
    return stacked(_wrapped(ticks, room), length), True
