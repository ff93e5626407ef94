import numpy as np
import pytest
from scipy import stats

from reportgen.analyses.shared.summaries.measure import Measure
from reportgen.analyses.shared.summaries.ranking import ranked
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.table import Table
from reportgen.stats.summaries.histogram import Bins, merge_bins
from reportgen.stats.summaries.moments import Observations

pytestmark = pytest.mark.filterwarnings("error")

SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "ties": lambda rng, n: rng.integers(0, 4, n).astype(float),
    "constant": lambda rng, n: np.full(n, 0.1),
    "mostly zero": lambda rng, n: np.where(rng.random(n) < 0.6, 0, rng.exponential(size=n)),
    "one wild value": lambda rng, n: np.append(rng.normal(size=n - 1), 1e15),
    "every magnitude": lambda rng, n: rng.choice([-1, 1], n) * 10 ** rng.uniform(-300, 308, n),
    "large offset": lambda rng, n: 1e12 + rng.integers(0, 9, n) / 8,
    "ascending": lambda rng, n: np.sort(rng.normal(size=n)),
}


def table_of(columns, counts=None, rows=13):
    whole = Batch(columns, np.arange(1, len(columns["x"]) + 1), counts)
    return Table.of(whole.take(slice(start, start + rows)) for start in range(0, len(whole), rows))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 2, 150])
def test_quantiles_by_group_equal_those_of_the_expanded_rows(shape, n, small_batches):
    rng = np.random.default_rng(n)
    x, group, counts = SHAPES[shape](rng, n), rng.choice([0, 1, 3], n), rng.integers(1, 5, n)
    shares = (0, 0.25, 0.5, 0.75, 1)
    found = Measure(table_of({"x": x, "g": group}, counts.astype(float)), "x", "g", 5).quantiles(shares)
    for level in range(5):
        values = np.repeat(x, counts * (group == level))
        expected = np.quantile(values, shares) if len(values) else np.full(5, np.nan)
        np.testing.assert_allclose(found[level], expected, rtol=1e-14)


@pytest.mark.parametrize("shape", SHAPES)
def test_quartiles_of_many_rows_are_exact(shape):
    x = SHAPES[shape](np.random.default_rng(1), 40_001)
    found = Measure(table_of({"x": x}, rows=9_000), "x").quartiles[0]
    assert found.tolist() == np.sort(x)[[10_000, 20_000, 30_000]].tolist()


@pytest.mark.parametrize("shape", SHAPES)
def test_ranks_equal_those_of_the_expanded_rows(shape, small_batches):
    rng = np.random.default_rng(2)
    x, counts = SHAPES[shape](rng, 150), rng.integers(1, 4, 150)
    found = concatenate(list(ranked(table_of({"x": x}, counts.astype(float)), ["x"]).batches()))
    expected = stats.rankdata(np.repeat(x, counts))[np.cumsum(counts) - 1]
    assert found["x"].tolist() == expected.tolist()


def test_a_value_on_an_edge_falls_in_the_bin_that_starts_there():
    assert Bins(0, 0.1, 8).locate(np.array([-1, 0, 0.3, 0.7, 0.79, 5])).tolist() == [0, 1, 4, 8, 8, 9]


@pytest.mark.parametrize("shape", SHAPES)
def test_private_classes_hold_five_rows_and_no_cut_is_an_extreme(shape):
    x = SHAPES[shape](np.random.default_rng(3), 90)
    least, q1, q3, greatest = np.quantile(x, [0, 0.25, 0.75, 1]).tolist()
    bins = Bins.choose(90, least, q1, q3, greatest, whole=shape == "ties")
    classes = merge_bins(bins, bins.count(Observations(x, np.zeros(90, int), 1))[0], 5, greatest)
    assert classes.counts.tolist() == np.bincount(np.searchsorted(classes.cuts, x, "right")).tolist()
    assert classes.counts.min() >= 5
    assert all(least < cut < greatest for cut in classes.cuts)


def test_a_stored_table_is_computed_once(small_batches):
    passes = []
    source = table_of({"x": np.arange(100.0)})
    stored = source.transform(lambda batch: passes.append(1) or batch).stored()
    assert [stored.total(lambda batch: batch["x"].sum()) for _ in range(2)] == [4950, 4950]
    assert len(passes) == len(source.parts.all)
