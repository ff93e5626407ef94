"""Arranges a chart, in points. Its width is given; its height grows with its labels, so none is cut.

Margins are worked out from the labels' lengths, which is many times quicker than a layout engine.
"""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.document.charts import Chart, Points, Regions
from reportgen.figures.drawing import Drawing, Item, Paint, Plot, Shape, line, written
from reportgen.figures.labels import Keys, legend, names
from reportgen.figures.layers import draw_layer, values_drawn
from reportgen.figures.pictures import SINGLE, WIDE, Picture
from reportgen.figures.scales import Scale, scales_of
from reportgen.figures.style import GRID, MUTED, text_height, text_width, wrapped
from reportgen.figures.ticks import Tick, bottom_ticks, labels_of, side_ticks, stacked
from reportgen.frozen import frozen

ASPECT = 0.43  # the plot's usual height over the figure's width
SHORTEST_PLOT = 86
NARROWEST_PLOT = 40
TALLEST_PLOT = 600  # with its axis and caption, a page
ROW_HEIGHT = 26
TABLE_ROW_HEIGHT = 16
ROW_GAP = 3
SPACE = 4
TICK_LENGTH = 3
TICK_ROOM = 6  # from an axis to its tick labels
RIGHT_MARGIN = 11  # holds half of a last tick's "100%"
THIN = 0.6  # the width of axes, ticks and grid


@frozen
class _Edge:
    """What is written along an axis."""

    ticks: list[Tick]
    label: str
    depth: float  # from the axis to the far side of the ticks' labels
    is_turned: bool = False  # those labels read upwards

    @property
    def margin(self) -> float:
        return self.depth + _depth(self.label)


def lay_out(picture: Picture) -> Drawing:
    chart, width = picture.chart, picture.width
    plot, side, foot = _arrange(chart, width)
    layers, keys = _draw_layers(plot, chart)
    top = plot.bottom + plot.height + max(SPACE, text_height(*labels_of(side.ticks)) / 2)
    key, key_height = legend(keys, plot.left, top, width)
    top += key_height
    title = wrapped(chart.title or "", 0.9 * width)
    title_x = min(plot.left, width - 1.1 * text_width(title))
    items = [
        *_grid(plot, chart, side, foot),
        *layers,
        *_axes(plot, side, foot),
        *names(plot, chart.layers),
        *_beside(plot, chart, side, width - SPACE / 2),
        *key,
        *written(title, title_x, top + SPACE / 2, "left", by="bottom", is_bold=True),
    ]
    return Drawing(width, math.ceil(top + _depth(title)), plot, items)


def _arrange(chart: Chart, width: float) -> tuple[Plot, _Edge, _Edge]:
    """The ticks and labels at the side and at the foot, and the place that they leave for the plot."""
    x, y = scales_of(chart, *values_drawn(chart))
    ticks, plot_height = _side_and_height(chart, y, width)
    side = _Edge(
        ticks, wrapped(chart.y.label, plot_height + SPACE), text_width(*labels_of(ticks)) + TICK_ROOM
    )
    left = max(side.margin, RIGHT_MARGIN)
    plot_width = max(width - left - RIGHT_MARGIN - text_width(*chart.beside), NARROWEST_PLOT)
    if chart.square and plot_width > plot_height:
        left, plot_width = left + (plot_width - plot_height) / 2, plot_height

    below, is_turned = bottom_ticks(chart.x, x, plot_width)
    if chart.x.categories is None:
        below = [tick for tick in below if _is_whole(tick, left + tick.share * plot_width, width)]
    depth = (text_width if is_turned else text_height)(*labels_of(below)) + TICK_ROOM
    foot = _Edge(below, wrapped(chart.x.label, plot_width), depth, is_turned)
    bottom = max(foot.margin, text_height(*labels_of(ticks)) / 2)
    return Plot(round(left), round(bottom), round(plot_width), round(plot_height), x, y), side, foot


def _side_and_height(chart: Chart, scale: Scale, width: float) -> tuple[list[Tick], float]:
    """The y axis's ticks, and a height of the plot that holds them."""
    for share in (0.58 if width == WIDE and not (chart.x.categories or chart.beside) else 0.35, 0.6):
        ticks = side_ticks(chart.y, scale, room=share * width)
        needed = text_height(*labels_of(ticks)) * len(ticks)
        if needed <= TALLEST_PLOT:
            break
    usual = (0.6 if chart.square else ASPECT) * min(width, SINGLE)
    if chart.y.categories is not None and chart.y.positions is None:
        usual = min(usual, ROW_HEIGHT * len(ticks))  # a few named rows need less than two measures
    if chart.beside:
        height = min(max(TABLE_ROW_HEIGHT * len(ticks), needed + ROW_GAP * len(ticks)), TALLEST_PLOT)
        return stacked(ticks, height), height
    height = min(max(usual, needed + ROW_GAP * len(ticks), SHORTEST_PLOT), TALLEST_PLOT)
    return stacked(ticks, height), height


def _is_whole(tick: Tick, middle: float, width: float) -> bool:
    return text_width(tick.label) / 2 <= min(middle, width - middle)


def _depth(text: str) -> float:
    return text_height(text) + SPACE if text else 0


def _draw_layers(plot: Plot, chart: Chart) -> tuple[list[Item], Keys]:
    """Layers that share a label share a swatch."""
    items: list[Item] = []
    keys: Keys = {}
    for layer in chart.layers:
        items += (drawn := draw_layer(plot, chart, layer))
        if not isinstance(layer, Regions) and layer.label and layer.label.strip():
            is_ringed = isinstance(layer, Points) and layer.flagged
            keys.setdefault(layer.label, []).extend(drawn[-2:] if is_ringed else drawn[-1:])
    return items, keys


def _heights(plot: Plot, side: _Edge) -> list[float]:
    return [plot.bottom + tick.share * plot.height for tick in side.ticks]


def _distances(plot: Plot, foot: _Edge) -> list[float]:
    return [plot.left + tick.share * plot.width for tick in foot.ticks]


def _grid(plot: Plot, chart: Chart, side: _Edge, foot: _Edge) -> Iterator[Shape]:
    """Level lines, unless the rows are named; then upright ones, unless the columns are too."""
    (left, bottom), (right, top) = plot.corners
    paint = Paint(edge=(GRID, 1), width=THIN)
    if chart.y.categories is None:
        yield Shape([np.array([(left, y), (right, y)]) for y in _heights(plot, side)], paint)
    elif chart.x.categories is None:
        yield Shape([np.array([(x, bottom), (x, top)]) for x in _distances(plot, foot)], paint)


def _axes(plot: Plot, side: _Edge, foot: _Edge) -> Iterator[Item]:
    (left, bottom), (right, top) = plot.corners.tolist()
    yield (axes := line([(left, top), (left, bottom), (right, bottom)], MUTED, THIN))
    distances = _distances(plot, foot)
    yield Shape([np.array([(x, bottom), (x, bottom - TICK_LENGTH)]) for x in distances], axes.paint)
    for x, label in zip(distances, labels_of(foot.ticks), strict=True):
        if foot.is_turned:
            yield from written(label, x, bottom - TICK_LENGTH - 2, "right", reads_upwards=True)
        else:
            yield from written(label, x, bottom - TICK_LENGTH - 2, by="top")
    yield from written(foot.label, (left + right) / 2, bottom - foot.depth - 2, by="top")
    for y, label in zip(_heights(plot, side), labels_of(side.ticks), strict=True):
        yield from written(label, left - SPACE, y, "right")
    yield from written(side.label, left - side.depth - 2, (bottom + top) / 2, by="bottom", reads_upwards=True)


def _beside(plot: Plot, chart: Chart, side: _Edge, right: float) -> Iterator[Item]:
    if chart.beside:
        for y, tick in zip(_heights(plot, side), side.ticks, strict=True):
            yield from written(chart.beside[round(tick.value)], right, y, "right")
