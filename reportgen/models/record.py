"""A model as the plain JSON of a report's record, and back again.

The names of the fields are the stored format: one may be added, with a default, but never renamed or removed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import Mistake, Span
from reportgen.language import expressions, plan
from reportgen.language.expressions import Node
from reportgen.models.discriminant import DiscriminantRule
from reportgen.models.families import FAMILIES
from reportgen.models.fit import Family, Fit
from reportgen.models.monitoring.baseline import Baseline
from reportgen.models.packing import MOST_PLAIN_CELLS, is_packed, packed, unpacked
from reportgen.results import publish

Model = Fit | DiscriminantRule

# Where a field can hold values of several types, its `type` says which. Only these can be made from a record.
_NODES = {
    name: kind
    for name, kind in (vars(expressions) | vars(plan)).items()
    if isinstance(kind, type) and issubclass(kind, Node)
}
_TYPES: dict[str, type] = {"fit": Fit, "discriminant rule": DiscriminantRule, **FAMILIES, **_NODES}
_NAMES = {kind: name for name, kind in _TYPES.items()}


def to_record(model: Model, private: bool, baseline: Baseline | None = None) -> dict[str, Any]:
    """A private report's fit has no extreme value, and so cannot tell an extrapolation."""
    if isinstance(model, Fit):
        region = model.region.without_extremes() if private else model.region
        # The remainder is rounding error, which no other machine would repeat.
        model = replace(model, region=region, solution=replace(model.solution, remainder=0.0))
    return dict(_written(model)) | ({"baseline": _written(baseline)} if baseline else {})


def from_record(stored: object, span: Span) -> Model:
    """A record may come from anyone, so its shape is checked. Mistakes in using the model point at `span`."""
    with _readable(span):
        model: Model = _read(stored, Model, span)
        model.confirm_shapes()
    return model


def baseline_in(stored: dict[str, Any], span: Span) -> Baseline | None:
    """A rule that was made from published figures had no rows, and has none."""
    with _readable(span):
        baseline: Baseline | None = _read(stored.get("baseline"), Baseline | None, span)
    return baseline


@contextmanager
def _readable(span: Span) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        hint = (
            "it has been damaged, or a later release of reportgen made it; "
            "use another copy of the report, or build its spec again on the same data"
        )
        raise Mistake("the model in this record cannot be read", span, hint) from None


def _written(value: Any) -> Any:
    if is_dataclass(value):
        named = {"type": _NAMES[type(value)]} if isinstance(value, Model | Family | Node) else {}
        return named | {f.name: _written(getattr(value, f.name)) for f in fields(value) if f.name != "span"}
    if isinstance(value, dict):
        return {key: _written(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and np.isfinite(value).all():
        return packed(value) if value.ndim == 2 and value.size > MOST_PLAIN_CELLS else value.tolist()
    return list(map(_written, value)) if isinstance(value, tuple) else publish(value)


def _read(value: Any, kind: Any, span: Span) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind == Floats:
        return unpacked(value) if is_packed(value) else np.array(_checked(value, list), dtype=np.float64)
    if origin is tuple:
        kinds = arguments[:1] * len(value) if arguments[-1] is Ellipsis else arguments
        return tuple(_read(item, each, span) for item, each in zip(_checked(value, list), kinds, strict=True))
    if origin is dict:
        return {key: _read(item, arguments[1], span) for key, item in _checked(value, dict).items()}
    if origin is UnionType and NoneType in arguments and (value is None or len(arguments) == 2):
        return None if value is None else _read(value, arguments[0], span)
    if kind is float:
        return np.nan if value is None else _checked(value, int | float)
    if isinstance(value, dict):
        made = _TYPES[value["type"]] if "type" in value else kind
        hints = get_type_hints(made) if is_dataclass(made) else {}
        given = {f.name: _read(value[f.name], hints[f.name], span) for f in fields(made) if f.name in value}
        return _checked(made(**given | ({"span": span} if issubclass(made, Node) else {})), kind)
    return kind(value) if isinstance(kind, type) and issubclass(kind, Enum) else _checked(value, kind)


def _checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r} is not {kind}")
    return value
