"""Document → the bytes of each format asked for."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from reportgen import figures
from reportgen.document.lettering import needs_shaping
from reportgen.document.report import Document
from reportgen.document.translation import speaking
from reportgen.figures.fonts import in_own_fonts
from reportgen.figures.pictures import Picture
from reportgen.render import html, pdf
from reportgen.render.outline import Outline
from reportgen.render.theme import load_theme


def warm_up(formats: Sequence[str], draws: bool) -> None:
    """Does ahead of need what `render` would do first: imports, compiling templates, finding fonts."""
    if {"html", "pdf"} & set(formats):
        html.warm_up()
        if draws:
            figures.warm_up("svg")
    if "docx" in formats:
        import_module("reportgen.render.word")
        figures.warm_up("png")
    if "pdf" in formats:
        pdf.warm_up()


def render(
    document: Document,
    formats: Sequence[str],
    theme: Path | None = None,
    paper: str = "a4",
    svgs: Sequence[bytes] | None = None,
) -> dict[str, bytes]:
    """`formats` holds any of html, pdf and docx; `paper` is a4 or letter; `svgs` are from `draw_figures`."""
    files = {}
    with speaking(document.language):
        style = load_theme(theme)
        outline = Outline(document)
        if svgs is None:
            svgs = figures.draw(outline.svg_pictures(formats), "svg")
        if "html" in formats:
            files["html"] = html.write_page(outline, svgs, style, paper, "html").encode()
        if "pdf" in formats:
            printed = list(map(_printable, outline.pictures, svgs))
            page = html.write_page(outline, printed, style, paper, "pdf")
            files["pdf"] = pdf.print_pdf(page, document.record, style.names_fonts)
        if "docx" in formats:
            from reportgen.render.word import write_docx

            files["docx"] = write_docx(outline, figures.draw(outline.pictures, "png"), style, paper)
    return files


def _printable(picture: Picture, svg: bytes) -> bytes:
    """WeasyPrint sets an SVG's text letter by letter, which would garble some scripts."""
    return figures.draw([picture], "outlined svg")[0] if needs_shaping(svg.decode()) else in_own_fonts(svg)
