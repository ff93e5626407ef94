"""The families that mend least squares, against R (remedies.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from fitting import SPAN, draw, fitted, result_from

from reportgen.arrays import slices
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.models.box_cox import profile_powers
from reportgen.models.covariance import robust
from reportgen.models.effects import zero_test
from reportgen.models.families import huber
from reportgen.models.families.autoregressive import Autoregressive
from reportgen.models.families.huber import Huber
from reportgen.models.families.random_intercept import RandomIntercept
from reportgen.models.record import from_record, to_record
from reportgen.models.spec import CLUSTER, RESPONSE
from support import analyse

R = json.loads(Path(__file__).with_name("remedies.json").read_text())
DATA = pd.read_csv(Path(__file__).with_name("remedies.csv")).to_dict("list")


@pytest.fixture(params=["one batch", "many"], autouse=True)
def batches(request):
    if request.param == "many":
        request.getfixturevalue("small_batches")


def refitted(tmp_path, family, options, expected):
    line, rows = fitted(tmp_path, f"regress y ~ x + z + k {options}", DATA)
    fit = family.fit(line.spec, rows)
    stored = from_record(json.loads(json.dumps(to_record(fit, private=False))), SPAN)
    for terms in (fit.coefficients(0.05).values(), stored.coefficients(0.05).values()):
        assert [term.estimate for term in terms] == pytest.approx(expected["estimate"], rel=1e-4, abs=1e-5)
        assert [term.se for term in terms] == pytest.approx(expected["se"], rel=1e-4)
    return fit, rows


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gaps", "order by t"),
        ("consecutive", "order by row"),
        ("weighted_series", "order by t weights w"),
        ("panel", "order by t cluster g"),
    ],
)
def test_autoregressive_errors_are_those_of_gls(tmp_path, name, options):
    fit, _ = refitted(tmp_path, Autoregressive(by_cluster=name == "panel"), options, R[name])
    found = [fit.family.correlation, fit.solution.scale, fit.aic]
    assert found == pytest.approx([R[name][key] for key in ("rho", "sigma", "aic")], rel=1e-4)


@pytest.mark.parametrize(("name", "options"), [("random", ""), ("weighted_random", "weights w")])
def test_a_random_intercept_is_that_of_lmertest(tmp_path, name, options):
    fit, _ = refitted(tmp_path, RandomIntercept(CLUSTER), f"cluster g {options}", R[name])
    found = [fit.family.sd(fit), fit.solution.scale, fit.aic]
    assert found == pytest.approx([R[name][key] for key in ("sd", "sigma", "aic")], rel=1e-4)
    assert [fit.family.df(fit, row[None, :]) for row in np.eye(5)] == pytest.approx(R[name]["df"], rel=1e-4)
    test = zero_test(fit, fit.spec.formula.terms[2:])
    assert [test.f, test.df2] == pytest.approx(R[name]["k"], rel=1e-4)


@pytest.mark.parametrize(("name", "options"), [("huber", ""), ("weighted_huber", "weights w")])
def test_hubers_estimate_is_that_of_rlm(tmp_path, name, options):
    fit, rows = refitted(tmp_path, Huber(), options, R[name])
    assert fit.family.sd == pytest.approx(R[name]["sigma"], rel=1e-4)
    if not options:
        errors = [term.se for term in robust(fit, rows, SPAN).coefficients(0.05).values()]
        assert errors == pytest.approx(R[name]["hc0"], rel=1e-4)


@pytest.mark.parametrize(("name", "options"), [("power", ""), ("weighted_power", "weights w")])
def test_the_profile_of_powers_is_that_of_boxcox(tmp_path, name, options):
    line, rows = fitted(tmp_path, f"regress v ~ x + k {options}", DATA)
    profile = profile_powers(line.spec, rows, 0.05)
    assert [profile.best, profile.low, profile.high] == pytest.approx(R[name], abs=3e-4)
    assert profile.plain == 0


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("series", "regress y ~ {} order by t errors ar1"),
        ("random", "regress y ~ {} random g"),
        ("overdispersed", "poisson round(v * v) ~ {} overdispersed"),
    ],
)
def test_the_step_between_two_models_is_that_of_r(tmp_path, name, statement):
    spec = f"{statement.format('x')} as small\n{statement.format('x + z + k')} as large\nmodels small, large"
    (step,) = analyse(tmp_path, spec, DATA).results["models"].steps
    assert [step.f or step.chi2, step.p] == pytest.approx(R["steps"][name], rel=1e-4)


@pytest.mark.parametrize("bounds", [(0, np.inf), (0.1, 5), (0, 0.01), (50, 60)])
def test_the_median_residual_is_exact_wherever_it_was_expected(tmp_path, small_batches, bounds):
    data = draw(1, 40)
    fit = result_from(tmp_path, "regress y ~ a", data).model
    y, a = np.array(data["y"]), np.array(data["a"])
    rows = Batch({RESPONSE: y, "a": a}, np.arange(40))
    table = Table.of(rows.take(part) for part in slices(40, 7))
    expected = np.median(np.abs(y - np.polyval(np.polyfit(a, y, 1), a)))
    assert huber._median_size(fit, table, *bounds) == pytest.approx(expected)
