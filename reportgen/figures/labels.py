"""Says what is what: a legend above the plot, and names beside points and inside rectangles."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.document.charts import Layer, Marks, Points, Rectangles
from reportgen.figures.drawing import Item, Markers, Paint, Plot, Shape, line, rectangles, written
from reportgen.figures.style import MUTED, PAPER, text_height, text_width, wrapped

SWATCH = 15
SWATCH_HEIGHT = 5.6
SWATCH_GAP = 3
COLUMN_GAP = 8
ROW_GAP = 2
SMALLEST_MARKER = 4.4  # the points of a crowd are too small to tell apart
_BESIDE_LABEL = SWATCH + SWATCH_GAP + COLUMN_GAP
MOST_COUNTS = 70
BESIDE = 5.5  # from a point's centre to its name
FURTHER = (16, 28, 42)  # where a name needs a line to its point
_CLEARANCE = 2  # between a name and a point
_SLACK = 0.8  # between a name and the edge of its box
_LEADER_GAP = 3  # between that point and a line to it
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_STEPS = _DIRECTIONS * np.where(_DIRECTIONS.all(axis=1, keepdims=True), 0.7, 1)  # each of length 1

Keys = dict[str, list[Shape | Markers]]  # what each label of a legend stands for


def legend(keys: Keys, left: float, bottom: float, width: float) -> tuple[list[Item], float]:
    """In as many columns as the figure's `width` holds, starting at `left` if it can. Also its height."""
    if not keys:
        return [], 0
    labels = [wrapped(label, (width if len(keys) <= 4 else width / 2) - _BESIDE_LABEL) for label in keys]
    for rows in range(1, len(labels) + 1):
        columns = [each.tolist() for each in np.array_split(labels, math.ceil(len(labels) / rows))]
        widths = [text_width(*column) + _BESIDE_LABEL for column in columns]
        if sum(widths) <= width:
            break
    height = max(sum(text_height(label) + ROW_GAP for label in column) for column in columns)
    x, marks, items = max(0, min(left, width - sum(widths))), iter(keys.values()), list[Item]()
    for column, column_width in zip(columns, widths, strict=True):
        top = bottom + height - ROW_GAP
        for label in column:
            middle = top - text_height(label) / 2
            items += [_swatch(mark, x, middle) for mark in next(marks)]
            items += written(label, x + SWATCH + SWATCH_GAP, middle, "left")
            top -= text_height(label) + ROW_GAP
        x += column_width
    return items, height


def _swatch(mark: Shape | Markers, left: float, y: float) -> Shape | Markers:
    if isinstance(mark, Markers):
        return replace(mark, centres=np.array([(left + SWATCH / 2, y)]), size=max(mark.size, SMALLEST_MARKER))
    if mark.paint.fill:
        half = SWATCH_HEIGHT / 2
        return Shape(rectangles((left, y - half), (left + SWATCH, y + half)), mark.paint)
    return Shape([np.array([(left, y), (left + SWATCH, y)])], mark.paint)


def names(plot: Plot, layers: Sequence[Layer]) -> Iterator[Item]:
    """A name with no free place is left out."""
    markers = [layer for layer in layers if isinstance(layer, Points | Marks)]
    named = [
        row for layer in markers if layer.names for row in zip(layer.x, layer.y, layer.names, strict=True)
    ]
    if named := [row for row in named if row[2]] + _repeats(markers):
        yield from _name_points(plot, markers, named)
    for layer in layers:
        if isinstance(layer, Rectangles) and layer.names:
            yield from _name_rectangles(plot, layer, layer.names)


def _repeats(markers: list[Points | Marks]) -> list[tuple[float, float, str]]:
    """How many rows stand at each place that has several; nothing where the numbers would hide the plot."""
    counted = (layer for layer in markers if isinstance(layer, Points) and layer.counted)
    rows = Counter(place for layer in counted for place in zip(layer.x, layer.y, strict=True))
    repeats = [(x, y, f"×{number}") for (x, y), number in rows.most_common() if number > 1]
    return repeats if len(repeats) <= MOST_COUNTS else []


def _name_points(
    plot: Plot, markers: list[Points | Marks], named: list[tuple[float, float, str]]
) -> list[Item]:
    """Each name takes the nearest free side of its point, and of those the one that covers fewest points."""
    everyone = np.vstack([plot.place(layer.x, layer.y) for layer in markers])
    x, y, texts = zip(*named, strict=True)
    places, (lower, upper) = plot.place(x, y), plot.corners
    taken, items = np.empty((0, 2, 2)), list[Item]()
    for name, place, is_in_view in zip(texts, places, plot.holds(places), strict=True):
        text = wrapped(name, 0.45 * plot.width)
        for distance in (BESIDE, *FURTHER) if text and is_in_view else ():
            boxes = _sides(place, text, distance)
            is_inside = ((lower < boxes) & (boxes < upper)).all(axis=(1, 2))
            free = boxes[is_inside & (_covered(boxes, places) == 0) & ~_overlap(boxes, taken)]
            if len(free):
                best = free[_covered(free, everyone).argmin()]
                taken = np.concatenate([taken, [best]])
                items += [_leader(best, place)] if distance > BESIDE else []
                items += written(text, *best.mean(axis=0).tolist())
                break
    backing = Shape(rectangles(taken[:, 0] + _SLACK, taken[:, 1] - _SLACK), Paint((PAPER, 0.6)))
    return [backing, *items]


def _sides(place: np.ndarray, text: str, distance: float) -> np.ndarray:
    """A box for the text in each direction, as its lower left and upper right corners."""
    half = np.array([text_width(text), text_height(text)]) / 2
    middles = place + _DIRECTIONS * half + _STEPS * distance
    return np.stack([middles - half, middles + half], axis=1)


def _covered(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """How many of the points are in or close to each box."""
    left, bottom = boxes[:, 0].T - _CLEARANCE
    right, top = boxes[:, 1].T + _CLEARANCE
    x, y = points[:, :1], points[:, 1:]
    return np.asarray(((left < x) & (x < right) & (bottom < y) & (y < top)).sum(axis=0))


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether each box runs into any of the others."""
    lower, upper = boxes[:, None, 0], boxes[:, None, 1]
    return np.asarray(np.any(np.all((lower < others[:, 1]) & (others[:, 0] < upper), axis=2), axis=1))


def _leader(box: np.ndarray, place: np.ndarray) -> Shape:
    """From the edge of a name's box towards its point."""
    middle, half = box.mean(axis=0), (box[1] - box[0]) / 2
    way = place - middle
    start = middle + way / (abs(way) / half).max()
    return line([start, place - _LEADER_GAP * way / math.hypot(*way)], MUTED, 0.5)


def _name_rectangles(plot: Plot, layer: Rectangles, texts: tuple[str, ...]) -> Iterator[Item]:
    starts, ends = plot.place(layer.left, layer.bottom), plot.place(layer.right, layer.top)
    starts, ends = starts.clip(*plot.corners), ends.clip(*plot.corners)  # the part that shows
    for (width, height), (x, y), name in zip(abs(ends - starts), (starts + ends) / 2, texts, strict=True):
        text = wrapped(name, max(width - 2, text_width(*name.split())))  # a number must never break
        if text_width(text) <= width - 2 and text_height(text) <= height:
            yield from written(text, x, y)
