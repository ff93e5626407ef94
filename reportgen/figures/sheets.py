"""The files of a figure's panels → one file, with the panels in rows."""

import re
from collections.abc import Sequence
from io import BytesIO
from typing import Literal

from PIL import Image

from reportgen.figures.pictures import PNG_DPI
from reportgen.figures.style import PAPER

_GAP = 8  # points
_SVG = re.compile(r'(?s)<svg [^>]*viewBox="0 0 (\d+) (\d+)"[^>]*>(.*)</svg>')
Pair = tuple[int, int]


def sheet(rows: Sequence[Sequence[bytes]], image_format: Literal["svg", "png"]) -> bytes:
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    return _svg_sheet(rows) if image_format == "svg" else _png_sheet(rows)


def _arranged(rows: Sequence[Sequence[Pair]], gap: int) -> tuple[list[Pair], Pair]:
    """From the panels' sizes: the top left corner of each, and the size of the whole."""
    corners, right, top = [], 0, 0
    for row in rows:
        left = 0
        for width, _height in row:
            corners.append((left, top))
            left += width + gap
        right, top = max(right, left), top + max(height for _width, height in row) + gap
    return corners, (right - gap, top - gap)


def _svg_sheet(rows: Sequence[Sequence[bytes]]) -> bytes:
    panels = [[_SVG.findall(file.decode())[0] for file in row] for row in rows]
    corners, (width, height) = _arranged([[(int(w), int(h)) for w, h, _body in row] for row in panels], _GAP)
    bodies = (body for row in panels for _width, _height, body in row)
    groups = "".join(
        f'<g transform="translate({left} {top})">{_with_own_ids(body, place)}</g>'
        for place, (body, (left, top)) in enumerate(zip(bodies, corners, strict=True))
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}">'
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>{groups}</svg>\n'
    ).encode()


def _with_own_ids(markup: str, place: int) -> str:
    """Panels give their clipping paths the same id."""
    return re.sub(r'(<[^<>]*?(?: id="|"url\(#))', rf"\1panel{place}-", markup)


def _png_sheet(rows: Sequence[Sequence[bytes]]) -> bytes:
    panels = [[Image.open(BytesIO(file)) for file in row] for row in rows]
    corners, size = _arranged([[panel.size for panel in row] for row in panels], _GAP * PNG_DPI // 72)
    whole, file = Image.new("RGB", size, PAPER), BytesIO()
    for panel, corner in zip((panel for row in panels for panel in row), corners, strict=True):
        whole.paste(panel, corner)
    whole.save(file, "png", dpi=(PNG_DPI, PNG_DPI))
    return file.getvalue()
