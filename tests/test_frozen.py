import pickle
from dataclasses import FrozenInstanceError, dataclass, field, replace

import pytest

from reportgen.frozen import frozen, frozen_keywords


@frozen
class Ours:
    x: float
    note: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Standard:
    x: float
    note: str = field(default="", compare=False, repr=False)


@frozen_keywords
class Extended(Ours):
    y: float


@pytest.mark.parametrize("kind", [Ours, Standard])
def test_it_behaves_as_a_frozen_dataclass(kind):
    value = kind(1.5, "a")
    assert value == kind(1.5, "b") != kind(2.5, "a")
    assert hash(value) == hash((1.5,))
    assert repr(value) == f"{kind.__name__}(x=1.5)"
    assert pickle.loads(pickle.dumps(replace(value, x=3))).x == 3
    for name in ("x", "note", "other"):
        with pytest.raises(FrozenInstanceError):
            setattr(value, name, 0)
    with pytest.raises(FrozenInstanceError):
        del value.x


def test_a_subclass_takes_its_own_fields_by_name_and_equals_no_other_class():
    assert Extended(1, y=2) != Ours(1)
    with pytest.raises(TypeError):
        Extended(1, "", 2)


@pytest.mark.parametrize("decorator", [frozen, dataclass(frozen=True)])
def test_it_takes_its_arguments_as_a_dataclass_does(decorator):
    @decorator
    class Sample:
        size: int
        rows: list = field(default_factory=list)
        name: str = field(default="a", kw_only=True)

    assert list(vars(Sample(name="b", size=2)).items()) == [("size", 2), ("rows", []), ("name", "b")]
    assert Sample(1).rows is not Sample(1).rows
    for args, kwargs in [((), {}), ((1, [], "b"), {}), ((1,), {"size": 1}), ((1,), {"other": 1})]:
        with pytest.raises(TypeError):
            Sample(*args, **kwargs)
