"""What to draw and how wide: plain values that can be sent to a worker."""

from typing import Literal

from reportgen.document.charts import Chart
from reportgen.frozen import frozen

# Widths in points. One wide chart, two panels or three small ones fill the width of a page.
WIDE = 480
SINGLE = 340
PANEL = 232
SMALL_PANEL = 152
PNG_DPI = 220

# An SVG holds its text as text, or as the outlines of this machine's fonts.
ImageFormat = Literal["svg", "outlined svg", "png"]


@frozen
class Picture:
    chart: Chart
    width: int
