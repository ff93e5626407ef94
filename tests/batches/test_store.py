import gc

import numpy as np
import polars as pl
import pytest

from reportgen.batches import shelf, store
from reportgen.batches.shelf import Shelf
from reportgen.batches.store import FrameStore

VALUES = np.random.default_rng(1).normal(size=500)
ARRAYS = {
    "numbers": VALUES,
    "every other value": VALUES[::2],
    "special values": np.array([0.25, -0.0, np.nan, np.inf, -np.inf, 1e308, 5e-324]),
    "decimals": np.append(VALUES.round(4), [-0.0, np.nan]),
    "one decimal too many": np.append(VALUES.round(4), 0.1234567891),
    "amounts too long for single precision": np.array([1_234_567.89, 0.01]),
    "nothing but missing values": np.full(3, np.nan),
    "row numbers": np.arange(2**24, 2**24 + 9),
    "codes": np.array([-2, 0, 2**31]),
    "flags": np.array([True, False]),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_a_spilled_array_keeps_every_bit(name, monkeypatch):
    values = ARRAYS[name]
    monkeypatch.setattr(shelf, "MEMORY_BUDGET", 0)
    held = Shelf()
    slot = held.put(values)
    assert held.get(slot).dtype == values.dtype
    assert held.get(slot).tobytes() == values.tobytes()
    assert held.get(slot, 1, 2).tobytes() == values[1:2].tobytes()


@pytest.mark.parametrize("places", range(-3, 12))
def test_numbers_of_up_to_six_digits_take_half_the_room(places, monkeypatch):
    wholes = np.random.default_rng(places + 3).integers(-999_999, 999_999, 1_000)
    values = np.array([float(f"{whole}e{-places}") for whole in wholes])
    monkeypatch.setattr(shelf, "MEMORY_BUDGET", 0)
    held = Shelf()
    assert held.get(held.put(values)).tobytes() == values.tobytes()
    assert held._file.seek(0, 2) == values.nbytes // 2


def test_shelves_share_one_budget_and_give_it_back(monkeypatch):
    monkeypatch.setattr(shelf, "_memory", shelf._Memory())
    monkeypatch.setattr(shelf, "MEMORY_BUDGET", 1_000)
    held = Shelf().put(np.zeros(100))
    assert isinstance(held, np.ndarray)
    assert not isinstance(Shelf().put(np.zeros(100)), np.ndarray)
    del held
    gc.collect()
    assert isinstance(Shelf().put(np.zeros(100)), np.ndarray)


def test_a_wide_table_has_shorter_batches_however_its_rows_arrive(monkeypatch):
    monkeypatch.setattr(store, "BATCH_VALUES", 40)
    frame = pl.DataFrame(np.arange(100.0).reshape(25, 4))
    for rows in (3, 25):
        batches = list(FrameStore(frame.iter_slices(rows)).frames())
        assert [batch.height for batch in batches] == [10, 10, 5]
        assert pl.concat(batches).equals(frame)
