"""Picture ─ layout.py → Drawing ─ svg.py or export.py → a file. Only drawing imports matplotlib."""

from collections.abc import Sequence
from typing import Literal

from reportgen.document.charts import Axis, Chart, Points
from reportgen.figures.pictures import PANEL, ImageFormat, Picture


def draw(pictures: Sequence[Picture], image_format: ImageFormat) -> list[bytes]:
    """Each picture's file. The same pictures always give the same bytes."""
    if not pictures:
        return []
    from reportgen.figures.layout import lay_out
    from reportgen.figures.settings import own_settings
    from reportgen.figures.svg import as_svg

    with own_settings():
        if image_format == "svg":
            return [as_svg(lay_out(picture)) for picture in pictures]
        from reportgen.figures.export import export  # matplotlib's figures take twice as long again to import

        return [export(lay_out(picture), image_format) for picture in pictures]


def draw_together(rows: Sequence[Sequence[Picture]], image_format: Literal["svg", "png"]) -> bytes:
    """One file of several panels."""
    from reportgen.figures.sheets import sheet

    return sheet([draw(row, image_format) for row in rows], image_format)


def warm_up(image_format: ImageFormat) -> None:
    """Imports matplotlib ahead of need."""
    draw([Picture(Chart(Axis("x"), Axis("y"), (Points([0, 1], [0, 1]),)), PANEL)], image_format)
