"""matplotlib's settings for our figures. Those of a caller or a matplotlibrc would move even the ticks."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import matplotlib

from reportgen.figures.fonts import OWN_SCALE
from reportgen.figures.style import INK, TEXT_SIZE

_SETTINGS: dict[Any, Any] = {
    **{key: value for key, value in dict.items(matplotlib.rcParamsDefault) if key != "backend"},
    "font.size": TEXT_SIZE * OWN_SCALE,
    "lines.scale_dashes": False,
    "path.simplify": False,
    "path.snap": False,
    "svg.hashsalt": "reportgen",
    "text.color": INK,
    "text.parse_math": False,
}
_drawing = Lock()  # the settings belong to the whole process


@contextmanager
def own_settings() -> Iterator[None]:
    """The caller's are put back afterwards."""
    with _drawing:
        differing = {key: ours for key, ours in _SETTINGS.items() if matplotlib.rcParams[key] != ours}
        with matplotlib.rc_context(differing):  # which checks each one, slowly
            yield
