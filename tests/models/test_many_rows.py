"""Fits that start from a sample give what statsmodels gives on all the rows."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

from reportgen import engine
from reportgen.batches.batch import concatenate
from reportgen.data.sources import Sources
from reportgen.language.parser import parse
from reportgen.models.spec import CLUSTER
from reportgen.stats.likelihood import newton
from reportgen.stats.likelihood.cases import Cases, Data
from reportgen.stats.likelihood.logit import Multinomial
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
    assert [term.se for term in result.terms.values()] == pytest.approx(
        expected.bse, rel=1e-5 if awkward else 1e-7
    )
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


def test_the_likelihood_of_huge_counts_is_that_at_the_maximum(tmp_path):
    """The sample's fit is so near in η that the first step is the last, yet it gains much."""
    x, _ = drawn("poisson", awkward=False)
    y = np.random.default_rng(1).poisson(1e8 * np.exp(x[:, 0] / 5))
    expected = sm.GLM(y, sm.add_constant(x), FAMILIES["poisson"]).fit()
    assert fitted(tmp_path, "poisson", x, y).aic == pytest.approx(expected.aic, abs=0.5)


def test_the_influence_of_one_wild_value(tmp_path):
    x, y = drawn("poisson", awkward=False)
    x[70_000, 1], y[70_000] = 1e6, 3
    glm = sm.GLM(y, sm.add_constant(x), FAMILIES["poisson"]).fit(tol=1e-12, tol_criterion="params")
    dispersion = max(glm.pearson_chi2 / glm.df_resid, 1)
    expected = glm.get_influence().cooks_distance[0].max() / dispersion
    assert fitted(tmp_path, "poisson", x, y).checks.influence.statistic == pytest.approx(expected, rel=1e-2)


def test_a_start_that_lacks_a_wild_value_does_not_stop_the_fit():
    x, y = drawn("logistic", awkward=False)
    x[70_000, 1], y[70_000] = 1e7, 0
    cases = Cases(x, y, np.ones(ROWS))
    fit = newton.maximise(Data(lambda summarise: [summarise(cases)], Multinomial(2), True, ROWS))
    expected = sm.GLM(y, sm.add_constant(x), FAMILIES["logistic"]).fit(tol=1e-12, tol_criterion="params")
    assert fit.converged
    assert fit.coefficients[0] == pytest.approx(expected.params, rel=1e-6)


def test_a_resistant_fit_names_the_farthest_rows(tmp_path):
    rng = np.random.default_rng(2)
    x, errors = rng.normal(size=(2, 8_000))
    errors[[6_999, 2_999, 4_999]] = 90, -70, 50
    pl.DataFrame({"x": x, "y": x + errors}).write_parquet(tmp_path / "far.parquet")
    (result,) = analyse(tmp_path, "regress y ~ x from far.parquet\n  resistant").results.values()
    assert result.finding.outliers == ("7000", "3000", "5000")


@pytest.mark.parametrize("counts", ["", "counts n"])
def test_a_selection_of_fewer_columns_has_the_same_rows(tmp_path, small_batches, counts):
    rng = np.random.default_rng(2)
    columns = {name: rng.integers(0, 9, 200).astype(float) for name in ("y", "a", "b", "c", "site", "n")}
    for name in "y", "b", "n":
        columns[name][rng.random(200) < 0.1] = np.nan
    pl.DataFrame(columns).write_parquet(tmp_path / "gaps.parquet")
    plan = parse(f"regress y ~ a + b + c from gaps.parquet cluster site {counts}", "report.stat")
    (problem,) = engine.prepare(plan, Sources(plan, tmp_path), "report").values()
    fewer = concatenate(list(problem.selection.only([CLUSTER]).table.batches()))
    is_used = ~np.isnan(columns["y"] + columns["b"]) & (columns["n"] > 0 if counts else True)
    assert fewer.rows.tolist() == (np.flatnonzero(is_used) + 1).tolist()
    assert {"a", "c"}.isdisjoint(fewer.columns) and CLUSTER in fewer.columns
