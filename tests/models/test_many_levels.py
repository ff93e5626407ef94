"""A category of many levels is summed by level, and gives what its expanded columns give."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from fitting import draw, result_from

from reportgen.batches.batch import Batch
from reportgen.errors import Mistake
from reportgen.models import design
from reportgen.models.predict import predict
from reportgen.results import publish

ROWS, LEVELS = 1_200, 34


def shops():
    rng, data = np.random.default_rng(4), draw(3, ROWS)
    shop = np.sort(rng.integers(LEVELS, size=ROWS))  # so that each batch lacks most levels
    return (
        data
        | {
            "shop": [f"s{each:02}" for each in shop],
            "far": 1e9 + shop + rng.normal(size=ROWS) / 100,  # all but decided by the shop
            "lone": ["single", *(f"s{each:02}" for each in shop[1:])],
            "times": rng.integers(1, 4, ROWS),
        }
    )


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}.{key}")
    else:
        yield path, value


@pytest.mark.parametrize(
    "spec",
    [
        "regress y ~ shop",
        "regress y ~ 0 + shop + a",
        "regress y ~ a + lone + z",
        "regress y ~ a * g + shop + z\n  weights w\n  robust",
        "regress y ~ a + shop\n  counts times\n  cluster site",
        "regress y ~ a + shop\n  resistant",
        "regress y ~ a + shop\n  resistant\n  weights w\n  cluster site",
        "regress w ~ a + shop\n  boxcox",
        "logistic kind ~ a + shop\n  ordinal\n  robust",
        "logistic won ~ shop + a\n  ordinal\n  cluster site",
        "logistic won ~ a + shop + z",
        "logistic won ~ a + shop\n  firth\n  cluster site",
        "logistic kind ~ a + shop\n  robust",
        "poisson k ~ shop + a\n  exposure w\n  robust",
        "poisson k ~ shop + g\n  overdispersed",
    ],
)
def test_every_result_is_that_of_the_expanded_columns(tmp_path, monkeypatch, spec):
    monkeypatch.setattr(design, "_BLOCK_VALUES", 900)
    compact = result_from(tmp_path, spec, shops())
    assert compact.model.spec.design.absorbed
    monkeypatch.setattr(design, "_MANY_LEVELS", 10**6)
    expanded = dict(leaves(publish(result_from(tmp_path, spec, shops()))))
    assert dict(leaves(publish(compact))) == {
        path: pytest.approx(value, rel=1e-7, abs=1e-10) if isinstance(value, float) else value
        for path, value in expanded.items()
    }


def test_a_predictor_that_the_category_all_but_decides_keeps_its_digits(tmp_path, monkeypatch):
    monkeypatch.setattr(design, "_BLOCK_VALUES", 900)
    data = pd.DataFrame(shops())
    found = result_from(tmp_path, "regress y ~ far + shop + a\n  robust", shops()).terms["far"]
    data["far"] -= 1e9 + data.shop.str[1:].astype(int)
    expected = smf.ols("y ~ far + shop + a", data).fit(cov_type="HC3")
    assert (found.estimate, found.se) == pytest.approx((expected.params.far, expected.bse.far), rel=1e-9)


@pytest.mark.parametrize(("option", "errors"), [("", "nonrobust"), ("robust", "HC3")])
def test_a_wild_new_row_costs_the_predictions_for_its_level_no_digits(tmp_path, option, errors):
    data = pd.DataFrame(shops())
    fit = result_from(tmp_path, f"regress y ~ a + shop + z {option}", shops()).model
    new, codes = data.assign(a=np.append(1e13, data.a[1:])), data.shop.str[1:].astype(int).to_numpy()
    batch = Batch({"a": new.a.to_numpy(), "z": new.z.to_numpy(), "shop": codes}, np.arange(ROWS))
    found = predict(fit, 0.05, batch)
    expected = smf.ols("y ~ a + shop + z", data).fit(cov_type=errors).get_prediction(new)
    assert found["fit"] == pytest.approx(expected.predicted_mean, rel=1e-9)
    assert found["se"] == pytest.approx(expected.se_mean, rel=1e-9)
    assert np.flatnonzero(found["extrapolation"]).tolist() == [0]


def test_a_predictor_that_the_category_decides_is_refused(tmp_path):
    data = shops()
    data["size"] = [0.1 * int(shop[1:]) ** 2 for shop in data["shop"]]
    with pytest.raises(Mistake, match="`size` is collinear with `shop"):
        result_from(tmp_path, "regress y ~ shop + size", data)
