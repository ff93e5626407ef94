"""The parts of a report other than its text: figures, styles, and whatever could cover a number."""

import math
import re
from base64 import b64decode
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

from reportgen.embedded import HTML_RECORD, RECORD_NAME, opened_docx, opened_pdf

MARKUP = "the markup or style"
_FIGURE = re.compile(rb'(srcset=")?data:image/svg\+xml;base64,([A-Za-z0-9+/=]*)')
_COORDINATE = re.compile(rb"(-?\d+\.?\d*)")
# The numbers that are no coordinates.
_EXACT = re.compile(
    rb"""(?mx)
    >[^<>\n]+<                          # in an SVG, a label,
    | (?:opacity|stroke-width)="[^"]*"  # or how strongly a shape is drawn
    | ^(?:\S+\ ){4}(?=\S+\ \S+\ [cT]m$)  # in a PDF, how a matrix scales,
    | ^[^\n]*\ (?:rg|RG|gs)$ | ^/(?:ca|CA)\n.*  # a colour, or an opacity
    """
)
_SLACK = 0.15  # points: one step of the rounding, and far too little to see
_SHADES = 48  # of 255, in the smoothing of an edge
_PNG = b"\x89PNG"


def drawings_of(content: bytes, ending: str) -> dict[str, bytes]:
    """By the name that a message gives each."""
    if ending == "pdf":
        with opened_pdf(content) as reader:
            return {f"page {n}": _page_drawing(page) for n, page in enumerate(reader.pages, 1)}
    if ending == "docx":
        with opened_docx(content) as package:
            return {name: package.read(name) for name in package.namelist() if name != RECORD_NAME}
    markup = _FIGURE.sub(rb"\1", HTML_RECORD.sub(b"", content.replace(b"\r\n", b"\n"), count=1))
    return {**_figures(content), MARKUP: markup.strip().removeprefix(BOM_UTF8)}


def fonts_of(pdf: bytes) -> dict[str, bytes]:
    """Each font's name and its embedded file."""
    with opened_pdf(pdf) as reader:
        pages: Any = reader.pages
        fonts = (font for page in pages for font in _members(page["/Resources"], "/Font"))
        return {str(font.get("/BaseFont")).rpartition("+")[2]: _font_file(font) for font in fonts}


def same_drawing(old: bytes | None, new: bytes | None, is_figure: bool) -> bool:
    """Another processor may round a figure's coordinates the other way."""
    if old is None or new is None or old == new or not is_figure:
        return old == new
    if old.startswith(_PNG) and new.startswith(_PNG):
        return _same_pixels(old, new)
    before, after = (_COORDINATE.split(drawing) for drawing in (old, new))
    pairs = zip(before[1::2], after[1::2], strict=False)
    return (
        before[::2] == after[::2]
        and _EXACT.findall(old) == _EXACT.findall(new)
        and all(math.isclose(float(a), float(b), abs_tol=_SLACK) for a, b in pairs)
    )


def _same_pixels(old: bytes, new: bytes) -> bool:
    from PIL import Image, ImageChops

    with suppress(OSError, ValueError, Image.DecompressionBombError):
        before, after = (Image.open(BytesIO(png)) for png in (old, new))
        if before.size == after.size:
            difference = ImageChops.difference(before.convert("RGBA"), after.convert("RGBA"))
            return max(difference.tobytes()) <= _SHADES
    return False


def _font_file(font: Any) -> bytes:
    described = font["/DescendantFonts"][0].get_object() if "/DescendantFonts" in font else font
    descriptor = described["/FontDescriptor"] if "/FontDescriptor" in described else {}  # noqa: SIM401 (`get` leaves a reference unresolved)
    return b"".join(descriptor[key].get_data() for key in descriptor if key.startswith("/FontFile"))


def _figures(page: bytes) -> dict[str, bytes]:
    """A figure's layout for phones comes just before it, and shares its number."""
    figures: dict[str, bytes] = {}
    number = 1
    for is_for_phones, svg in _FIGURE.findall(page):
        name = f"figure {number} on a phone" if is_for_phones else f"figure {number}"
        figures[name] = figures.get(name, b"") + _decoded(svg)
        number += not is_for_phones
    return figures


def _decoded(figure: bytes) -> bytes:
    with suppress(ValueError):
        return b64decode(figure)
    return figure


def _page_drawing(page: Any) -> bytes:
    """Its size, its own instructions, and the pictures and states that they use."""
    contents = page.get_contents()
    frame = [*map(round, (*page.mediabox, *page.cropbox)), page.rotation, float(page.user_unit)]
    resources = {kind: used for kind, used in page["/Resources"].items() if kind not in ("/Font", "/ProcSet")}
    instructions = b"" if contents is None else contents.get_data().strip()
    return b"\n".join([str(frame).encode(), instructions, *_flattened(resources)])


def _flattened(value: Any) -> Iterator[bytes]:
    """A PDF object, whatever numbers and compression the file gives to its parts."""
    value = value.get_object() if hasattr(value, "get_object") else value
    if isinstance(value, dict):
        for key in sorted(value.keys() - {"/Length", "/Filter", "/DecodeParms", "/Resources"}):
            yield from (key.encode(), *_flattened(value[key]))
        if hasattr(value, "get_data"):
            yield value.get_data()
    elif isinstance(value, list):
        yield from (part for item in value for part in _flattened(item))
    else:
        yield (f"{float(value):f}" if isinstance(value, int | float) else str(value)).encode()


def _members(resources: Any, kind: str) -> list[Any]:
    return [member.get_object() for member in resources[kind].values()] if kind in resources else []
