import numpy as np
import polars as pl
import pytest

from reportgen.arrays import distinct_keys
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.store import FrameStore
from reportgen.batches.table import Table

pytestmark = pytest.mark.usefixtures("small_batches")


@pytest.fixture(params=[1, 3, 40, 10_000], ids=lambda distinct: f"{distinct} values")
def rows(request):
    rng = np.random.default_rng(request.param)
    columns = {"key": rng.integers(0, request.param, 500).astype(float), "value": rng.normal(size=500)}
    return Batch(columns, np.arange(1, 501), rng.integers(1, 4, 500).astype(float))


def table_of(rows):
    return Table.of(rows.take(slice(start, start + 7)) for start in range(0, len(rows), 7))


def test_sorting_is_stable_across_batches(rows):
    found = concatenate(list(table_of(rows).sorted("key").batches()))
    order = sorted(range(500), key=lambda index: rows["key"][index])
    assert found.rows.tolist() == rows.rows[order].tolist()
    assert found["value"].tolist() == rows["value"][order].tolist()
    assert found.counts.tolist() == rows.counts[order].tolist()


@pytest.mark.parametrize("is_counted", [False, True])
def test_a_column_can_be_sorted_alone(rows, is_counted):
    given = Batch(rows.columns, rows.rows, rows.counts if is_counted else None)
    found = concatenate(list(table_of(given).ascending("key").batches()))
    expected = sorted(np.repeat(rows["key"], given.frequencies.astype(int)))
    assert np.repeat(found["key"], found.frequencies.astype(int)).tolist() == expected


@pytest.mark.parametrize("values", [1, 5, 1_500, 50_000])
@pytest.mark.parametrize("arrange", [np.asarray, np.sort], ids=["shuffled", "sorted"])
def test_the_distinct_keys_of_a_long_batch(values, arrange):
    rng = np.random.default_rng(values)
    rare = [0.0, -0.0, np.inf, 5e-324]
    keys = arrange(np.append(rng.choice(rng.normal(size=values), 30_000), rare))
    distinct, places = distinct_keys(keys)
    assert distinct.tolist() == sorted(set(keys.tolist()))
    assert (distinct[places] == keys).all()


def test_ties_make_neither_many_small_batches_nor_a_large_one(rows):
    tied = Batch({"key": np.minimum(rows["key"], np.median(rows["key"]))}, rows.rows)
    batches = list(table_of(tied).sorted("key").batches())
    assert set(map(len, batches[:-1])) == {14}
    assert concatenate(batches).rows.tolist() == rows.rows[np.argsort(tied["key"], kind="stable")].tolist()


def test_a_table_is_divided_by_its_codes(rows):
    codes = np.random.default_rng(0).choice([-1, 0, 5], 500)
    found = table_of(Batch({"code": codes}, rows.rows)).divided("code")
    numbers = {code: concatenate(list(table.batches())).rows.tolist() for code, table in found.items()}
    assert numbers == {code: rows.rows[codes == code].tolist() for code in (-1, 0, 5)}


def test_no_group_straddles_two_batches(rows):
    batches = list(table_of(rows).grouped("key").batches())
    assert [key for batch in batches for key in np.unique(batch["key"])] == sorted(set(rows["key"]))
    assert sum(map(len, batches)) == 500


def test_tallies_are_weighted_sums(rows):
    found = concatenate(list(table_of(rows).tallied("key").batches()))
    members = [rows["key"] == key for key in sorted(set(rows["key"]))]
    assert found.counts.tolist() == [rows.counts[member].sum() for member in members]
    assert found["value"] == pytest.approx([rows.counts[m] @ rows["value"][m] for m in members])


def test_spilled_frames_come_back_whole():
    frame = pl.DataFrame({"x": [1.5, None, 3.0] * 10, "label": ["a", None, "é"] * 10, "row": range(30)})
    stored = FrameStore([frame.head(11), frame.slice(11)])
    assert [part.height for part in stored.frames()] == [7, 7, 7, 7, 2]
    assert pl.concat(stored.frames()).equals(frame)


@pytest.mark.parametrize(
    ("step", "heights"),
    [
        (lambda frame: frame.filter(pl.col("row") != 3), [6, 7, 7, 7]),
        (lambda frame: frame.filter(pl.col("row") % 7 < 3), [6, 6]),
        (lambda frame: frame.filter(pl.col("row").is_between(7, 13)), [7]),
        (lambda frame: frame.clear(), [0]),
        (lambda frame: pl.concat([frame.filter(pl.col("row") < 7)] * 2), [7, 7]),
    ],
)
def test_a_step_keeps_each_parts_rows_together_and_leaves_no_part_empty(step, heights):
    frame = pl.DataFrame({"row": range(28)})
    changed = FrameStore([frame]).transformed(step)
    assert [part.height for part in changed.frames()] == heights
    assert pl.concat(changed.frames()).equals(step(frame))


@pytest.mark.parametrize(
    "keys", [[2, -1, 2, 0, -1], [2.0, -1.0, 2.0, 0.0, -1.0], [2.5, -1, 2.5, 0, -1], [9e9, -1, 9e9, 0, -1]]
)
def test_a_tally_is_the_same_whether_or_not_its_keys_are_small_whole_numbers(keys):
    batch = Batch({"k": np.array(keys), "v": np.arange(5.0)}, np.arange(11, 16), np.array([1.0, 2, 3, 4, 5]))
    (tally,) = Table.of([batch]).tallied("k").batches()
    assert tally["k"].tolist() == [-1, 0, keys[0]]
    assert (tally["v"].tolist(), tally.counts.tolist(), tally.rows.tolist()) == (
        [22, 12, 6],
        [7, 4, 4],
        [12, 14, 11],
    )
