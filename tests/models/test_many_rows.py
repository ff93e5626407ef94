"""Fits that start from a sample give what statsmodels gives on all the rows."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from reportgen.stats.likelihood import newton
from support import analyse

ROWS = 120_000
FAMILIES = {"logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}


def drawn(verb, awkward):
    """The awkward rows are sorted, and have a skewed predictor and a mark that the sample all but misses."""
    rng = np.random.default_rng(5)
    x = rng.normal(size=(ROWS, 3)).round(3)
    if awkward:
        x[:, 0], x[:, 1], x[:, 2] = np.sort(x[:, 0]), np.exp(x[:, 1]) / 4, rng.random(ROWS) < 40 / ROWS
    eta = x @ [0.4, 0.1, -0.5] - 0.3
    y = rng.logistic(eta) > 0 if verb == "logistic" else rng.poisson(np.exp(eta))
    return x, y.astype(int)


def fitted(folder, verb, x, y):
    pl.DataFrame({"y": y, "a": x[:, 0], "b": x[:, 1], "c": x[:, 2]}).write_parquet(folder / "many.parquet")
    (result,) = analyse(folder, f"{verb} y ~ a + b + c from many.parquet").results.values()
    return result


@pytest.mark.parametrize("verb", FAMILIES)
@pytest.mark.parametrize("awkward", [False, True])
def test_estimates_and_errors(tmp_path, verb, awkward):
    x, y = drawn(verb, awkward)
    result = fitted(tmp_path, verb, x, y)
    expected = sm.GLM(y, sm.add_constant(x), FAMILIES[verb]).fit(method="newton", tol=1e-12)
    assert [term.estimate for term in result.terms.values()] == pytest.approx(expected.params, abs=1e-9)
    assert [term.se for term in result.terms.values()] == pytest.approx(expected.bse, rel=1e-5)
    assert result.deviance == pytest.approx(expected.deviance, rel=1e-9)


@pytest.mark.parametrize("verb", FAMILIES)
def test_the_sample_foresees_the_second_step(tmp_path, monkeypatch, verb):
    evaluate, gains = newton.evaluate, []

    def noting_gains(data, point):
        fit = evaluate(data, point)
        if data.rows == ROWS:
            gains.append(fit.at.score @ fit.covariance @ fit.at.score)
        return fit

    def left_after_one_step():
        gains.clear()
        fitted(tmp_path, verb, *drawn(verb, awkward=False))
        return gains[1]

    monkeypatch.setattr(newton, "evaluate", noting_gains)
    with_foresight = left_after_one_step()
    monkeypatch.setattr(newton, "_MOST_FORESEEN", 0)
    assert with_foresight < left_after_one_step() / 100


@pytest.mark.parametrize("verb", FAMILIES)
def test_an_early_last_step_adds_no_square_that_is_already_in_the_model(tmp_path, monkeypatch, verb):
    x, y = drawn(verb, awkward=False)
    x[:, 1:] = x[:, 1:] > 0
    linearity = []
    for reach in 0, 0.09:
        monkeypatch.setattr(newton, "_LAST_REACH", reach)
        linearity.append(fitted(tmp_path, verb, x, y).checks.linearity)
    settled, early = linearity
    assert (early.p, early.bound) == pytest.approx((settled.p, settled.bound), rel=1e-2)
