import numpy as np
import pytest

from reportgen.stats.sample import sample_rows
from reportgen.stats.scatter import Scatter, triangular_factor


@pytest.mark.parametrize("cut", [0, 1, 2, 9_000])
def test_merged_scatter_is_the_covariance_of_all_rows(cut):
    rng = np.random.default_rng(cut)
    x, counts = rng.normal(1e6, 1, size=(20_000, 4)), rng.integers(1, 5, 20_000)
    merged = Scatter.of(x[:cut], counts[:cut] * 1.0) + Scatter.of(x[cut:], counts[cut:] * 1.0)
    assert merged.mean == pytest.approx(np.average(x, axis=0, weights=counts), rel=1e-13)
    assert merged.covariance == pytest.approx(np.cov(x.T, fweights=counts), abs=1e-10)


def test_the_sample_does_not_depend_on_where_batches_end():
    rows = np.arange(1, 10_001)
    whole = sample_rows(rows, rows, size=500)
    parts = sample_rows(rows[:777], rows[:777], size=500) + sample_rows(rows[777:], rows[777:], size=500)
    assert parts.rows.tolist() == whole.rows.tolist() == whole.values[:, 0].tolist()
    assert whole.rows.mean() == pytest.approx(5_000, abs=400)


@pytest.mark.parametrize("own_share", [1, 0.05, 0.03, 1e-4, 1e-7])
@pytest.mark.parametrize("unit", [1e-130, 1, 1e130])
def test_a_long_block_keeps_the_digits_of_a_column_that_others_all_but_explain(own_share, unit):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(20_000, 4))
    x[:, 3] = x[:, 0] + own_share * x[:, 3]
    found, expected = triangular_factor(x * unit) / unit, np.linalg.qr(x, mode="r")
    error = 1e-12 + 1e-15 / own_share
    assert np.abs(found.diagonal()) == pytest.approx(np.abs(expected.diagonal()), rel=error)
    assert found.T @ found == pytest.approx(x.T @ x, rel=1e-10)
