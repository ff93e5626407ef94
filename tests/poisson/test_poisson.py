"""Expected values come from statsmodels, SciPy and simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from fitting import draw, encoded, result_from, stored
from scipy import stats

from reportgen.analyses.poisson.present import present
from reportgen.errors import Mistake
from reportgen.models.predict import predict
from reportgen.stats.likelihood import newton
from reportgen.stats.likelihood.cases import Cases, Data
from reportgen.stats.likelihood.counts import Counts, count_interval
from support import analyse


def spread_out(n=150):
    data, rng = draw(n=n), np.random.default_rng(1)
    return data | {"k": rng.poisson(data["w"] * np.exp(1 + 0.5 * data["a"]) * rng.gamma(1.5, 1 / 1.5, n))}


def figures(result, name):
    return [getattr(term, name) for term in result.terms.values()]


@pytest.mark.parametrize("errors", ["", "robust", "cluster site"])
def test_rates_agree_with_statsmodels(tmp_path, errors):
    data = pd.DataFrame(draw())
    result = result_from(tmp_path, f"poisson k ~ g + a exposure w {errors}", draw())
    kind = {
        "": {},
        "robust": {"cov_type": "HC0"},
        "cluster site": {"cov_type": "cluster", "cov_kwds": {"groups": data.site, "use_correction": False}},
    }[errors]
    expected = smf.glm("k ~ g + a", data, family=sm.families.Poisson(), exposure=data.w).fit(
        tol=1e-13, **kind
    )
    factor = np.sqrt(12 / 11) if "cluster" in errors else 1
    assert figures(result, "rate_ratio") == pytest.approx(list(np.exp(expected.params)))
    assert figures(result, "se") == pytest.approx(list(expected.bse * factor))
    assert (result.deviance, result.null_deviance) == pytest.approx(
        (expected.deviance, expected.null_deviance)
    )
    assert result.aic == pytest.approx(expected.aic)
    assert result.checks.dispersion.size == pytest.approx(expected.pearson_chi2 / expected.df_resid)


def test_the_negative_binomial_agrees_with_statsmodels(tmp_path):
    data = pd.DataFrame(spread_out())
    result = result_from(tmp_path, "poisson k ~ a exposure w overdispersed", spread_out())
    joint = smf.negativebinomial("k ~ a", data, exposure=data.w).fit(method="newton", disp=0, tol=1e-12)
    family = sm.families.NegativeBinomial(alpha=joint.params["alpha"])
    known = smf.glm("k ~ a", data, family=family, exposure=data.w).fit(tol=1e-13)
    assert [*figures(result, "estimate"), 1 / result.theta] == pytest.approx(list(joint.params))
    assert figures(result, "se") == pytest.approx(list(known.bse))
    assert (result.aic, result.deviance) == pytest.approx((joint.aic, known.deviance))
    assert result.checks.dispersion.verdict == "ok"


def test_overdispersion_is_a_problem_and_the_plain_interval_is_not_endorsed(tmp_path):
    result = result_from(tmp_path, "poisson k ~ a exposure w", spread_out())
    finding = present(result).finding.in_full
    assert result.checks.dispersion.verdict == "problem"
    assert "vary" in finding
    assert "support this" not in finding


def test_even_counts_have_an_infinite_theta_and_the_poisson_fit(tmp_path):
    data = {"x": range(12), "k": [3, 4, 3, 4, 3, 5, 3, 4, 4, 5, 4, 5]}
    plain, wide = (result_from(tmp_path, f"poisson k ~ x {more}", data) for more in ("", "overdispersed"))
    assert wide.theta is None
    assert wide.terms == plain.terms
    assert "θ is infinite" in present(wide).finding.in_full


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("k ~ g", "`k` is always 0 where g = a"),
        ("last ~ x", "a part of the data that `x` can single out"),
        ("(k - 1) ~ x", "is -1 in report.csv, line 2, and a count cannot be negative"),
        ("k/2 ~ x", "is 0.5 in report.csv, line 6, and a count is a whole number"),
        ("k ~ x exposure x", "the exposure `x` is 0 in report.csv, line 2"),
        ("k ~ x exposure log(x)", "takes the logarithm itself"),
        ("(k * 0) ~ x", "is 0 in every row"),
    ],
)
def test_counts_that_have_no_fit_name_the_cause(tmp_path, statement, cause):
    data = {"x": range(12), "g": list("aaaabbbbcccc"), "k": [0, 0, 0, 0, 1, 2, 0, 2, 4, 3, 9, 5]}
    with pytest.raises(Mistake) as raised:
        result_from(tmp_path, f"poisson {statement}", data | {"last": [0] * 11 + [5]})
    assert cause in str(raised.value)


def test_a_stored_model_predicts_rates(tmp_path):
    analysed = analyse(tmp_path, "poisson k ~ a exposure w overdispersed predict a = 1, w = 3", spread_out())
    (result,), fit = analysed.results.values(), stored(analysed)
    (tmp_path / "new.csv").write_text("a\n1\n")
    answers = predict(fit, 0.05, encoded(tmp_path, fit.spec.recipe, fit.spec.predictor_needs))
    assert answers["rate"][0] == pytest.approx(np.exp(sum(figures(result, "estimate"))))
    assert result.predictions[0].fit == pytest.approx(3 * answers["rate"][0])
    assert fit.family.theta == result.theta


def test_a_known_mean_gives_the_distributions_own_quantiles():
    means, certain = np.geomspace(0.01, 3000, 400), np.zeros(400)
    assert np.array_equal(count_interval(means, certain, 0, 0.05), stats.poisson.interval(0.95, means))
    expected = stats.nbinom.interval(0.95, 2, 2 / (2 + means))
    assert np.array_equal(count_interval(means, certain, 0.5, 0.05), expected)


def test_runs_in_time_are_a_problem_only_where_there_are_some(tmp_path):
    rng, time = np.random.default_rng(2), np.random.default_rng(3).permutation(300)
    data = {"t": time, "x": rng.normal(size=300), "calm": rng.poisson(4, 300)}
    data["waves"] = rng.poisson(4 * np.exp(np.sin(time / 5) / 2))
    results = [result_from(tmp_path, f"poisson {y} ~ x order by t", data) for y in ("calm", "waves")]
    assert [result.checks.independence.verdict for result in results] == ["ok", "problem"]


def test_many_rows_take_three_passes_after_the_survey():
    rng, passes = np.random.default_rng(0), []
    x = rng.normal(size=(1_000_000, 2))
    cases = Cases(x, 1.0 * rng.poisson(np.exp(x @ [0.3, -0.2])), np.ones(len(x)))
    fit = newton.maximise(
        Data(lambda summarise: passes.append(1) or [summarise(cases)], Counts(), rows=len(x))
    )
    residuals = cases.y - np.exp(fit.linear(x)[0])
    assert len(passes) <= 4
    assert [residuals.sum(), *(residuals @ x)] == pytest.approx([0, 0, 0], abs=1e-6)
