"""Drawing → a file that needs no font of the reader's: a PNG, or an SVG whose letters are outlines."""

from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from PIL import Image

from reportgen.figures.drawing import Drawing, Item, Label, Markers, Shape
from reportgen.figures.fonts import families_for
from reportgen.figures.pictures import PNG_DPI, ImageFormat
from reportgen.figures.style import PAPER

_POINTS_PER_INCH = 72
_COMPRESSION = 3  # the usual 6 takes 40% longer, for a file that is 7% smaller


def export(drawing: Drawing, image_format: ImageFormat) -> bytes:
    """To be called within `own_settings`."""
    figure, file = as_figure(drawing), BytesIO()
    if image_format == "png":
        figure.set_dpi(PNG_DPI)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        opaque = Image.frombytes("RGBA", size, pixels).convert("RGB")
        opaque.save(file, "png", dpi=(PNG_DPI, PNG_DPI), compress_level=_COMPRESSION)
    else:
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return file.getvalue()


def as_figure(drawing: Drawing) -> Figure:
    figure = Figure((drawing.width / _POINTS_PER_INCH, drawing.height / _POINTS_PER_INCH), facecolor=PAPER)
    in_points = Affine2D().scale(1 / _POINTS_PER_INCH) + figure.dpi_scale_trans
    for order, item in enumerate(drawing.items):
        artist = figure.add_artist(_artist(item))
        artist.set_transform(in_points)
        artist.set_zorder(order)
        if isinstance(item, Shape) and item.is_clipped:
            artist.set_clip_box(TransformedBbox(Bbox(drawing.plot.corners), in_points))
    return figure


def _artist(item: Item) -> Artist:
    if isinstance(item, Label):
        return _text(item)
    paint = item.paint
    fill, edge = paint.fill or "none", paint.edge or "none"
    if isinstance(item, Markers):
        style: dict[str, Any] = {"ms": item.size, "mfc": fill, "mec": edge, "mew": paint.width}
        return Line2D(item.centres[:, 0], item.centres[:, 1], linestyle="", marker=item.marker, **style)
    pieces = map(_closed if paint.fill else Path, item.outlines)
    dashes = (0, paint.dashes) if paint.dashes else "solid"
    return PathPatch(
        Path.make_compound_path(*pieces),
        facecolor=fill,
        edgecolor=edge,
        linewidth=paint.width,
        linestyle=dashes,
        joinstyle="round",
    )


def _closed(outline: np.ndarray) -> Path:
    return Path(np.vstack([outline, outline[0]]), closed=True)


def _text(label: Label) -> Text:
    families = families_for(label.text)
    return Text(
        label.x,
        label.y,
        label.text,
        horizontalalignment=label.align,
        rotation=90 if label.reads_upwards else 0,
        rotation_mode="anchor",
        fontfamily=families,
        fontweight="bold" if label.is_bold and len(families) == 1 else "normal",  # a fallback may have none
    )
