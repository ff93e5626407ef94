"""Each kind of layer → its shapes and markers."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.path import Path

from reportgen.document.charts import (
    Axis,
    Band,
    Chart,
    Coordinates,
    Intervals,
    Layer,
    Line,
    Marks,
    Points,
    Rectangles,
    Regions,
    Rule,
)
from reportgen.figures.drawing import Colour, Markers, Paint, Plot, Shape, rectangles
from reportgen.figures.style import INK, MUTED, PAPER, diverging, look_of, tint

MARK_SIZE = 6.0
LARGEST_POINT = 9.0  # that stands for many rows
MOST_COATS = 6  # a path is no darker where it overlaps itself, so a crowd is drawn as several
# Up to this many points in a chart: their size and opacity.
_POINT_STYLES = ((60, 4.4, 0.85), (180, 3.6, 0.8), (600, 3.0, 0.65), (np.inf, 2.3, 0.45))
_FEW_PLACES, _COUNTED_SIZE, _ = _POINT_STYLES[1]  # however many rows coincide at that few places
_FAR = 10_000  # points: where an endless interval ends
_OVERSHOOT = 10  # points that a line runs on beyond the plot, so that its cut end does not show
_MARKER_SCALES = {"o": 1, "s": 0.88, "D": 0.85, "*": 1.5}  # so that all look as large; the rest take 1.1


def values_drawn(chart: Chart) -> tuple[np.ndarray, np.ndarray]:
    """The x and the y values that the axes have to reach."""
    pairs = (np.array(pair, dtype=float) for layer in chart.layers for pair in _pairs(chart, layer))
    drawn = np.hstack([np.empty((2, 0)), *pairs])
    x, y = drawn[:, _are_finite(*drawn)]
    rules = [layer for layer in chart.layers if isinstance(layer, Rule)]
    x = np.append(x, [rule.x for rule in rules if rule.x is not None])
    y = np.append(y, [rule.y or 0 for rule in rules if rule.x is None])
    return x[np.isfinite(x)], y[np.isfinite(y)]


def _pairs(chart: Chart, layer: Layer) -> Iterator[tuple[Coordinates, Coordinates]]:
    match layer:
        case Points() | Marks():
            x, y = _in_view(chart, layer)
            yield x, y
        case Line():
            yield layer.x, layer.y
        case Band():
            yield from ((layer.x, layer.low), (layer.x, layer.high))
        case Intervals():
            for ends in (layer.low, layer.high):
                yield (ends, layer.at) if layer.horizontal else (layer.at, ends)
        case Rectangles():
            yield from ((layer.left, layer.bottom), (layer.right, layer.top))
        case Regions():
            yield (min(layer.x), max(layer.x)), (min(layer.y), max(layer.y))


def draw_layer(plot: Plot, chart: Chart, layer: Layer) -> Sequence[Shape | Markers]:
    """The last of these stands for the layer in a legend; of ringed points, the last two."""
    match layer:
        case Points():
            return _points(plot, chart, layer)
        case Marks():
            return _marks(plot, chart, layer)
        case Line():
            look = look_of(layer.series)
            dashes, width = ((3.5, 2.5), 0.9) if layer.dashed else (look.dashes, 1.3)
            paint = Paint(edge=(look.colour, 1), width=width, dashes=dashes)
            return [_line(plot, plot.place(layer.x, layer.y), paint)]
        case Rule():
            return [_rule(plot, layer)]
        case Band():
            return [_band(plot, layer)]
        case Intervals():
            return _intervals(plot, layer)
        case Rectangles():
            return [_rectangles(plot, layer)]
        case Regions():
            return _regions(plot, layer)


def _are_finite(*columns: Coordinates) -> np.ndarray:
    return np.asarray(np.isfinite(np.array(columns, dtype=float)).all(axis=0))


def _shape(plot: Plot, outlines: Sequence[np.ndarray], paint: Paint) -> Shape:
    """Clipped only if it needs to be, since that slows a PDF."""
    if not outlines or plot.holds(np.concatenate(outlines)).all():
        return Shape(outlines, paint)
    return Shape([outline.clip(-_FAR, _FAR) for outline in outlines], paint, is_clipped=True)


def _line(plot: Plot, places: np.ndarray, paint: Paint) -> Shape:
    """In pieces, between the places where it is not finite or runs far outside the plot."""
    width, height = plot.corners[1] + _OVERSHOOT
    pieces = Path(places).to_polygons(width=width, height=height, closed_only=False)
    return _shape(plot, [np.asarray(piece) for piece in pieces], paint)


def _rule(plot: Plot, rule: Rule) -> Shape:
    if rule.x is None:
        ends = plot.place([plot.x.start, plot.x.end], [rule.y or 0] * 2)
    else:
        ends = plot.place([rule.x] * 2, [plot.y.start, plot.y.end])
    return _line(plot, ends, Paint(edge=(MUTED, 1), width=0.8, dashes=(4, 3)))


def _in_view(chart: Chart, layer: Points | Marks) -> np.ndarray:
    """Markers are not clipped, so that one on the edge shows whole."""

    def within(axis: Axis, values: Coordinates) -> np.ndarray:
        low, high = sorted(axis.limits or (-np.inf, np.inf))
        slack = 1e-6 * (high - low)
        return np.asarray(np.greater(values, low - slack) & np.less(values, high + slack))

    return np.array([layer.x, layer.y], dtype=float)[:, within(chart.x, layer.x) & within(chart.y, layer.y)]


def _markers(
    plot: Plot, places: np.ndarray, marker: str, size: float, fill: Colour | None, edge: Colour | None
) -> Markers:
    size *= _MARKER_SCALES.get(marker, 1.1)
    return Markers(places[plot.holds(places)], marker, size, Paint(fill, edge, 0.7 if edge else 0))


def _points(plot: Plot, chart: Chart, points: Points) -> list[Markers]:
    """First the larger points that stand for several rows, then the plain ones, then any rings."""
    at, look = _in_view(chart, points), look_of(points.series)
    size, opacity = _point_style(sum(len(layer.x) for layer in chart.layers if isinstance(layer, Points)))
    colour = look.colour, 1 if points.flagged else opacity
    fill, edge = (None, colour) if look.hollow else (colour, None)

    def dots(values: np.ndarray, size: float) -> Markers:
        return _markers(plot, plot.place(*values), look.marker, size, fill, edge)

    drawn = []
    if points.counted:
        at, repeats = np.unique(at, axis=1, return_counts=True)
        if repeats.max(initial=1) > 1:
            size = _COUNTED_SIZE if len(repeats) <= _FEW_PLACES else size
            sizes = np.minimum(size * repeats ** (1 / 3), LARGEST_POINT).round(1)
            drawn += [dots(at[:, sizes == each], each) for each in sorted(set(sizes[repeats > 1].tolist()))]
            at = at if points.flagged else at[:, repeats == 1]
    coats = min(1 + at.shape[1] // 100, MOST_COATS)
    drawn += [dots(at[:, coat::coats], size) for coat in range(coats)]
    if points.flagged:
        drawn.append(_markers(plot, plot.place(*at), "o", size + 3.6, None, (INK, 1)))
    return drawn


def _point_style(crowd: int) -> tuple[float, float]:
    return next((size, opacity) for most, size, opacity in _POINT_STYLES if crowd <= most)


def _marks(plot: Plot, chart: Chart, marks: Marks) -> list[Markers]:
    places, look = plot.place(*_in_view(chart, marks)), look_of(marks.series)
    halo = _markers(plot, places, look.marker, MARK_SIZE + 2.6, (PAPER, 1), None)  # to stand out from a crowd
    fill, edge = (PAPER, look.colour) if look.hollow else (look.colour, INK)
    return [halo, _markers(plot, places, look.marker, MARK_SIZE, (fill, 1), (edge, 1))]


def _band(plot: Plot, band: Band) -> Shape:
    """It has a gap wherever a value is not finite."""
    low, high = plot.place(band.x, band.low), plot.place(band.x, band.high)
    known = np.flatnonzero(_are_finite(band.x, band.low, band.high))
    runs = np.split(known, 1 + np.flatnonzero(np.diff(known) > 1))
    outlines = [np.concatenate([low[run], high[run[::-1]]]) for run in runs if len(run)]
    return _shape(plot, outlines, Paint((look_of(band.series).colour, 0.1 if band.faint else 0.22)))


def _intervals(plot: Plot, layer: Intervals) -> list[Shape | Markers]:
    """One line with gaps, and markers for its caps."""
    at = np.repeat(layer.at, 3)
    ends = np.column_stack([layer.low, layer.high, np.full(len(layer.at), np.nan)]).ravel()
    places = (plot.place(ends, at) if layer.horizontal else plot.place(at, ends)).clip(-_FAR, _FAR)
    paint = Paint(edge=(look_of(layer.series).colour, 1), width=1)
    caps = Markers(places[plot.holds(places)], "|" if layer.horizontal else "_", 4, paint)
    return [caps, _line(plot, places, paint)]


def _rectangles(plot: Plot, layer: Rectangles) -> Shape:
    lower, upper = plot.place(layer.left, layer.bottom), plot.place(layer.right, layer.top)
    is_known = _are_finite(layer.left, layer.right, layer.bottom, layer.top)
    look = look_of(layer.series)
    if layer.shade is None:
        paint = Paint((look.colour, 0.45), (look.colour, 1), 0.6, look.dashes)
    else:
        paint = Paint((diverging(layer.shade), 1), (MUTED, 1), 0.6, (4, 3) if layer.shade < 0 else ())
    return _shape(plot, rectangles(lower[is_known], upper[is_known]), paint)


def _regions(plot: Plot, regions: Regions) -> list[Shape]:
    from contourpy import contour_generator

    territories = []
    for series, margin in enumerate(regions.margins):
        if margin.max() > 0:
            contours = contour_generator(regions.x, regions.y, margin, fill_type="OuterOffset")
            borders = (
                border  # a hole's runs the other way round
                for points, offsets in zip(*contours.filled(0, 2 * margin.max()), strict=True)
                for border in np.split(points, offsets[1:-1])
            )
            paint = Paint((tint(look_of(series).colour, 0.1), 1), (MUTED, 1), 0.6)
            territories.append(_shape(plot, [plot.place(*border.T) for border in borders], paint))
    return territories
