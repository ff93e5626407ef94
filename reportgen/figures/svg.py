"""Drawing → a small SVG that needs no font, and that WeasyPrint draws quickly."""

from functools import cache
from html import escape

import numpy as np
from matplotlib.markers import MarkerStyle

from reportgen.document import lettering
from reportgen.figures.drawing import Colour, Drawing, Item, Label, Markers, Paint, Shape
from reportgen.figures.fonts import READERS_FONTS
from reportgen.figures.style import INK, PAPER, TEXT_SIZE

# SVG's name for each alignment, and the share of the text that lies before its point.
_ANCHORS = {"left": ("start", 0), "center": ("middle", 0.5), "right": ("end", 1)}
_SHORT_TEXT = 5  # characters


def as_svg(drawing: Drawing) -> bytes:
    width, height = drawing.width, drawing.height
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}">',
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
        _clipping_path(drawing),
        f'<g font-family="{READERS_FONTS}" font-size="{TEXT_SIZE:g}" fill="{INK}" stroke-linejoin="round">',
        *(_element(item, height) for item in drawing.items),
        "</g></svg>\n",
    ]
    return "\n".join(filter(None, lines)).encode()


def _clipping_path(drawing: Drawing) -> str:
    if not any(isinstance(item, Shape) and item.is_clipped for item in drawing.items):
        return ""
    plot = drawing.plot
    top = drawing.height - plot.bottom - plot.height
    area = f'<rect x="{plot.left}" y="{top}" width="{plot.width}" height="{plot.height}"/>'
    return f'<clipPath id="plot">{area}</clipPath>'


def _element(item: Item, height: int) -> str:
    match item:
        case Label():
            return _text(item, height)
        case Shape():
            ending = "z" if item.paint.fill else ""
            steps = "".join(f"M{'L'.join(_places(outline, height))}{ending}" for outline in item.outlines)
            clipping = ' clip-path="url(#plot)"' if item.is_clipped else ""
            return _path(steps, _painted(item.paint) + clipping)
        case Markers(marker="o", paint=Paint(edge=None)):  # a dot is a very short stroke with round ends
            steps = "".join(f"M{place}h0.1" for place in _places(item.centres, height))
            stroke = Paint(edge=item.paint.fill, width=item.size)
            return _path(steps, _painted(stroke) + ' stroke-linecap="round"')
        case Markers():
            outline = _around_centre(item.marker, item.size)
            steps = "".join(f"M{place}{outline}" for place in _places(item.centres, height))
            return _path(steps, _painted(item.paint))


def _places(points: np.ndarray, height: int) -> list[str]:
    """To a tenth of a point. An SVG's y runs downwards."""
    return [f"{x:.1f} {height - y:.1f}" for x, y in points.tolist()]


@cache
def _around_centre(marker: str, size: float) -> str:
    """A marker's outline as steps from its centre, which are the same wherever it stands."""
    style = MarkerStyle(marker)
    (corners,) = style.get_path().to_polygons(style.scaled(size, -size).get_transform(), closed_only=False)
    steps = np.diff(np.asarray(corners, dtype=float).round(2), axis=0, prepend=0)
    first, *others = (f"{x:zg} {y:zg}" for x, y in steps.round(2).tolist())
    ending = "z" if style.is_filled() else ""
    return f"m{first}l{'l'.join(others)}{ending}"


def _path(steps: str, attributes: str) -> str:
    return f'<path d="{steps}"{attributes}/>' if steps else ""


def _painted(paint: Paint) -> str:
    attributes = _coloured("fill", paint.fill) if paint.fill else ' fill="none"'
    if paint.edge:
        attributes += f'{_coloured("stroke", paint.edge)} stroke-width="{paint.width:g}"'
    if paint.dashes:
        attributes += f' stroke-dasharray="{",".join(f"{length:g}" for length in paint.dashes)}"'
    return attributes


def _coloured(part: str, colour: Colour) -> str:
    """The opacity of a whole element would cost WeasyPrint a group."""
    code, opacity = colour
    return f' {part}="{code}"' + (f' {part}-opacity="{opacity:g}"' if opacity < 1 else "")


def _text(label: Label, height: int) -> str:
    """In any font, it keeps to the place that it was given."""
    x, y = label.x, height - label.y
    attributes = ' font-weight="bold"' if label.is_bold else ""
    anchor, share = _ANCHORS[label.align]
    if len(label.text) <= _SHORT_TEXT:  # much alike in any font, and an anchor costs WeasyPrint a group
        before = share * TEXT_SIZE * lettering.width(label.text) / lettering.SLACK
        x, y = (x, y + before) if label.reads_upwards else (x - before, y)
    elif share:
        attributes += f' text-anchor="{anchor}"'
    if label.reads_upwards:
        attributes += f' transform="rotate(-90 {x:.1f} {y:.1f})"'
    return f'<text x="{x:.1f}" y="{y:.1f}"{attributes}>{escape(label.text, quote=False)}</text>'
