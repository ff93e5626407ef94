"""A chart that has been laid out: shapes, markers and lines of text, in points from the bottom left."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from reportgen.figures.scales import Scale
from reportgen.figures.style import LINE_HEIGHT, TEXT_SIZE
from reportgen.frozen import frozen

Colour = tuple[str, float]  # #rrggbb, and its opacity
Alignment = Literal["left", "center", "right"]
_BASELINE = 0.76 * TEXT_SIZE  # below the top of a line


@frozen
class Paint:
    fill: Colour | None = None
    edge: Colour | None = None
    width: float = 0  # of the edge
    dashes: tuple[float, ...] = ()


@frozen
class Shape:
    outlines: Sequence[np.ndarray]  # each is rows of x and y, and is closed if it has a fill
    paint: Paint
    is_clipped: bool = False  # to the plot


@frozen
class Markers:
    centres: np.ndarray
    marker: str  # in matplotlib's notation
    size: float
    paint: Paint


@frozen
class Label:
    """One line of text, at a point on its baseline."""

    text: str
    x: float
    y: float
    align: Alignment
    reads_upwards: bool = False
    is_bold: bool = False


Item = Shape | Markers | Label


@frozen
class Plot:
    """The rectangle inside the axes."""

    left: float
    bottom: float
    width: float
    height: float
    x: Scale
    y: Scale

    @property
    def corners(self) -> np.ndarray:
        """The lower left and the upper right."""
        return np.array([(self.left, self.bottom), (self.left + self.width, self.bottom + self.height)])

    def place(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """Values of the data → rows of x and y in points."""
        across, up = self.x.shares(x), self.y.shares(y)
        with np.errstate(over="ignore"):
            return np.column_stack([self.left + self.width * across, self.bottom + self.height * up])

    def holds(self, places: np.ndarray) -> np.ndarray:
        """Whether each is inside, or on the edge."""
        lower, upper = self.corners
        return np.asarray(((lower - 0.1 < places) & (places < upper + 0.1)).all(axis=-1))


@frozen
class Drawing:
    width: int
    height: int
    plot: Plot
    items: Sequence[Item]  # from the back to the front


def line(places: ArrayLike, colour: str, width: float) -> Shape:
    return Shape([np.asarray(places)], Paint(edge=(colour, 1), width=width))


def rectangles(lower: ArrayLike, upper: ArrayLike) -> list[np.ndarray]:
    """Their outlines, from rows of opposite corners."""
    (left, bottom), (right, top) = np.reshape(lower, (-1, 2)).T, np.reshape(upper, (-1, 2)).T
    return list(np.array([[left, right, right, left], [bottom, bottom, top, top]]).T)


def written(
    text: str,
    x: float,
    y: float,
    align: Alignment = "center",
    by: Literal["top", "middle", "bottom"] = "middle",
    reads_upwards: bool = False,
    is_bold: bool = False,
) -> list[Label]:
    """The lines of a text that is held at (x, y) `by` that part of it."""
    lines = text.splitlines()
    height = TEXT_SIZE + LINE_HEIGHT * (len(lines) - 1)
    first = _BASELINE - height * {"top": 0, "middle": 0.5, "bottom": 1}[by]
    drops = (first + LINE_HEIGHT * number for number in range(len(lines)))
    places = ((x + drop, y) if reads_upwards else (x, y - drop) for drop in drops)
    return [
        Label(words, *place, align, reads_upwards, is_bold)
        for words, place in zip(lines, places, strict=True)
        if words
    ]
