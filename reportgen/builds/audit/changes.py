"""What differs between two records, value by value."""

import math
from collections.abc import Iterator
from typing import Any

from reportgen.errors import Span
from reportgen.frozen import frozen
from reportgen.language.expressions import ResultPath
from reportgen.language.spelling import spell
from reportgen.models.packing import is_packed, unpacked

TOLERANCE = 1e-6  # relative; processors and library versions differ in the last digits
NOISE = 1e-12  # below this, a value that should be 0 has no digit that two machines must agree on
# In a stored model, these are vectors, or lists of them, whose numbers are exact only to the vector's length.
_DIRECTIONS = frozenset({"axes", "coordinates", "sandwich", "transform", "growth", "bread"})


class _Absent:
    def __repr__(self) -> str:
        return "absent"


ABSENT = _Absent()


@frozen
class ResultChange:
    steps: tuple[str | int, ...]
    old: Any
    new: Any

    @property
    def path(self) -> str:
        """As `require` would name it."""
        steps = self.steps[1:] if self.steps[0] == "results" and self.steps[1:] else self.steps
        return spell(ResultPath(steps, span=Span("", 1, 1, 0, "")))

    @property
    def is_numeric(self) -> bool:
        return type(self.old) in (int, float) and type(self.new) in (int, float)

    @property
    def relative_size(self) -> float:
        return abs(self.new - self.old) / max(abs(self.old), abs(self.new)) if self.is_numeric else math.inf

    @property
    def is_rounding(self) -> bool:
        """A count is never rounded."""
        return isinstance(self.new, float) and self.relative_size <= TOLERANCE

    @property
    def may_be_noise(self) -> bool:
        """A p-value has its digits however small it is."""
        return self.is_numeric and abs(self.old) < NOISE and abs(self.new) < NOISE and self.steps[-1] != "p"


def changes(old: Any, new: Any, steps: tuple[str | int, ...] = ()) -> Iterator[ResultChange]:
    if steps[:1] == ("models",) and is_packed(new) and old != new:
        old, new = _as_lists(old), _as_lists(new)
    if isinstance(old, list) and isinstance(new, list):
        if steps[:1] == ("models",) and not _DIRECTIONS.isdisjoint(steps) and _point_alike(old, new):
            return
        old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from changes(old.get(key, ABSENT), new.get(key, ABSENT), (*steps, key))
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield ResultChange(steps, old, new)


def _as_lists(matrix: Any) -> Any:
    try:
        return unpacked(matrix).tolist() if is_packed(matrix) else matrix
    except (ValueError, TypeError):
        return "damaged"


def _point_alike(old: list[Any], new: list[Any]) -> bool:
    if len(old) != len(new) or not all(type(value) is float for value in old + new):
        return False
    return math.dist(old, new) <= 1e-9 * math.hypot(*new)


def shown(value: Any, digits: int = 10) -> str:
    if isinstance(value, dict | list):
        return "present"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "undefined"}[value]
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)
