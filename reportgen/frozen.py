"""`@frozen`: what `@dataclass(frozen=True)` gives, at a tenth of the cost to import.

That decorator compiles six methods for each class, and with a few hundred classes it takes a fifth of a
small report's time. Here all classes share the same six.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields, replace
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    return _freeze(cls, kw_only=False)


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def frozen_keywords(cls: type[T]) -> type[T]:
    """The same, with fields that are given by name only."""
    return _freeze(cls, kw_only=True)


class Additive:
    """A frozen summary of some rows, each of whose fields adds across batches, unless it is None."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __add__(self, later: Self) -> Self:
        present = (each.name for each in fields(self) if getattr(self, each.name) is not None)
        return replace(self, **{name: getattr(self, name) + getattr(later, name) for name in present})


def _freeze(cls: type[T], kw_only: bool) -> type[T]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # or else `dataclass` works out a signature for it
    for method in (__init__, __setattr__, __delattr__, __eq__, __hash__, __repr__):
        if method.__name__ not in vars(cls):
            setattr(cls, method.__name__, method)
    return dataclass(init=False, eq=False, repr=False, kw_only=kw_only)(cls)


class _Parameters(NamedTuple):
    positional: list[str]
    required: set[str]
    defaults: dict[str, object]  # of them all, in order; MISSING where there is none
    factories: dict[str, Callable[[], object]]


@cache
def _parameters(cls: Any) -> _Parameters:
    taken = [each for each in fields(cls) if each.init]
    factories = {each.name: each.default_factory for each in taken if each.default_factory is not MISSING}
    return _Parameters(
        positional=[each.name for each in taken if not each.kw_only],
        required={each.name for each in taken if each.default is MISSING} - factories.keys(),
        defaults={each.name: each.default for each in taken},
        factories=factories,
    )


def __init__(self: Any, /, *args: object, **kwargs: object) -> None:
    positional, required, defaults, factories = _parameters(self.__class__)
    given = dict(zip(positional, args, strict=False), **kwargs)
    if len(given) < len(args) + len(kwargs) or not required <= given.keys() <= defaults.keys():
        wanted = f"{type(self).__name__} takes {list(defaults)}"
        raise TypeError(f"{wanted}, and was given {len(args)} by position and {list(kwargs)} by name")
    for name, make in factories.items():
        if name not in given:
            given[name] = make()
    self.__dict__.update(defaults, **given)
    if hasattr(self, "__post_init__"):
        self.__post_init__()


def __setattr__(self: Any, name: str, value: object) -> None:
    """Each field is set once: one that `__init__` does not take, by `__post_init__`."""
    values = self.__dict__
    if name in values or name not in self.__dataclass_fields__:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")
    values[name] = value


def __delattr__(self: Any, name: str) -> None:
    raise FrozenInstanceError(f"cannot delete field {name!r}")


def __eq__(self: Any, other: object) -> bool:
    return other is self or (type(other) is type(self) and _compared(self) == _compared(other))


def __hash__(self: Any) -> int:
    return hash(_compared(self))


def __repr__(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _compared(value: Any) -> tuple[object, ...]:
    return tuple([getattr(value, name) for name in _compared_names(value.__class__)])


@cache
def _compared_names(cls: Any) -> list[str]:
    return [each.name for each in fields(cls) if each.compare]
