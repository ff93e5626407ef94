import json
from array import array
from base64 import b64decode
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from fitting import SPAN, draw, encoded, stored

from reportgen.builds.audit.changes import changes
from reportgen.data.select import Need, Role
from reportgen.errors import Mistake
from reportgen.models.packing import packed, unpacked
from reportgen.models.predict import predict
from reportgen.models.record import from_record
from reportgen.models.spec import WEIGHT
from support import analyse

BLOCK = """data d from report.csv
  missing -99
  levels g: r, q, p
  category site
  derive big = if z > 1 then "yes" else "no"
  derive root = sqrt(z)
  derive twice = 2 * root
  derive a = a / 10
  label a "Dose" unit "mg"
"""


def assert_alike(answers, written):
    for name, values in answers.items():
        expected = written[name].to_list()
        assert values.tolist() == (
            pytest.approx(expected, rel=1e-12) if values.dtype == float else expected
        ), name


@pytest.mark.parametrize(
    "statement",
    [
        "regress y ~ poly(a, 2) + log(z)*g",
        "regress log(z) ~ 0 + g + a + site\n  robust\n  weights w",
        "regress y ~ big + twice\n  cluster site",
        "logistic won ~ a + log(z) + g\n  event 0\n  cutoff .3",
        "logistic kind ~ twice + big\n  firth\n  costs 0 -> 1 = 4",
        "logistic kind ~ a + g\n  ordinal",
        "poisson k ~ a + log(z) + g\n  overdispersed",
        "regress y ~ a + g\n  random site",
    ],
)
def test_a_fit_predicts_from_its_record_alone(tmp_path, statement):
    analysed = analyse(tmp_path, f"{BLOCK}{statement}\n  predict new.csv", draw(), new=draw(1, 40))
    written, fit = pl.concat(analysed.exports[0].frames()), stored(analysed)
    (tmp_path / "report.csv").unlink()
    needs = fit.spec.predictor_needs + [Need(fit.spec.weights, Role.NUMBER, WEIGHT)] * bool(fit.spec.weights)
    answers = predict(fit, 0.05, encoded(tmp_path, fit.spec.recipe, needs))
    assert list(answers) == written.columns[1:-1]
    assert_alike(answers, written)


@pytest.mark.parametrize("option", ["priors equal", "method quadratic", "functions 1", "costs 0 -> 1 = 4"])
def test_a_discriminant_rule_predicts_from_its_record_alone(tmp_path, option):
    spec = f"{BLOCK}discriminate kind by a, twice, y\n  {option}\n  predict new.csv"
    analysed = analyse(tmp_path, spec, draw(), new=draw(1, 40))
    rule = stored(analysed)
    batch = encoded(tmp_path, rule.recipe, [rule.response_need, *rule.predictor_needs])
    assert_alike(rule.predict(batch), pl.concat(analysed.exports[0].frames()))
    assert batch[rule.group_key].tolist() == draw(1, 40)["kind"].tolist()


def test_what_new_rows_lack_is_marked(tmp_path):
    new = {"a": [-99.0, 1.0, 2.0], "z": [1.0, -1.0, 2.0], "g": ["P", "q", "s"]}
    spec = stored(analyse(tmp_path, f"{BLOCK}regress y ~ a + log(z) + g", draw(), new=new)).spec
    batch = encoded(tmp_path, spec.recipe, spec.predictor_needs)
    assert batch["a"] == pytest.approx([np.nan, 0.1, 0.2], nan_ok=True)
    assert batch["log(z)"] == pytest.approx([0, np.nan, np.log(2)], nan_ok=True)
    assert batch["g"].tolist() == [2, 1, -2]


def numbers_in(value):
    if isinstance(value, dict | list):
        return [
            n for item in (value.values() if isinstance(value, dict) else value) for n in numbers_in(item)
        ]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize(
    "statement", ["regress y ~ a + z", "logistic won ~ a + z", "discriminate won by a, z"]
)
def test_a_private_record_holds_no_value_of_any_row(tmp_path, statement):
    data = draw()
    values = np.concatenate([data["a"], data["z"], data["y"]])
    kept = numbers_in(analyse(tmp_path, f"private\n{statement}", data).record["models"])
    assert len(kept) > 10
    assert not np.isclose(np.array(kept)[:, None], values, rtol=1e-9, atol=0).any()


def test_a_private_fit_does_not_claim_to_tell_an_extrapolation(tmp_path):
    fit = stored(analyse(tmp_path, "private\nregress y ~ a", draw(), new={"a": [99.0, 98.0]}))
    assert "extrapolation" not in predict(
        fit, 0.05, encoded(tmp_path, fit.spec.recipe, fit.spec.predictor_needs)
    )


def test_a_step_that_names_a_person_is_neither_kept_nor_silently_skipped(tmp_path):
    data = draw() | {"who": [f"S{n}" for n in range(150)]}
    block = 'data d from report.csv\n  id who\n  derive a = if who == "S17" then 0 else a * 10\n'
    analysed = analyse(tmp_path, f"private\n{block}regress y ~ a", data, new=draw(1))
    assert "S17" not in json.dumps(analysed.record["models"])
    spec = stored(analysed).spec
    with pytest.raises(Mistake, match="does not say how `a` was changed"):
        encoded(tmp_path, spec.recipe, spec.predictor_needs)


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model.pop("solution"),
        lambda model: model["solution"]["axes"].pop(),
        lambda model: model["solution"]["coefficients"].append(1.0),
        lambda model: model["solution"].update(scale="1"),
        lambda model: model["family"].update(type="Name", text="x"),
        lambda model: model["family"].update(type="Path"),
        lambda model: model["spec"]["predictors"].clear(),
    ],
)
def test_a_damaged_model_is_a_mistake(tmp_path, damage):
    model = analyse(tmp_path, "regress y ~ a + g", draw()).record["models"]["regress"]
    damage(model)
    with pytest.raises(Mistake, match="cannot be read"):
        from_record(model, SPAN)


def test_rounding_in_a_stored_direction_is_no_change_but_an_edit_is(tmp_path):
    made, copy = (
        {"models": analyse(tmp_path, "regress y ~ a + z", draw()).record["models"]} for _ in range(2)
    )
    row = copy["models"]["regress"]["solution"]["axes"][0]
    row[1] += 1e-15
    assert not list(changes(copy, made))
    row[1] += 1e-4
    assert [change.is_rounding for change in changes(copy, made)] == [False]


def test_a_model_stored_by_release_0_2_still_predicts(tmp_path):
    """From x = 1, 10, 100 and y = 3, 6, 6, with u = 10 x. By hand, ŷ = 2 + 1.5 log10(u) and s² = 1.5."""
    fit = from_record(json.loads((Path(__file__).parent / "stored_fit.json").read_text()), SPAN)
    (tmp_path / "new.csv").write_text("x\n10\n1000\n")
    answers = predict(fit, 0.05, encoded(tmp_path, fit.spec.recipe, fit.spec.predictor_needs))
    assert answers["fit"] == pytest.approx([5, 8])
    assert answers["se"] ** 2 == pytest.approx([1.5 / 3, 1.5 * (1 / 3 + 4 / 2)])
    assert answers["extrapolation"].tolist() == [False, True]


@pytest.fixture
def wide_fit(tmp_path):
    """Its matrices are large enough to be packed."""
    rows = draw(0, 600) | {"shop": [f"s{row % 60}" for row in range(600)]}
    return analyse(tmp_path, "regress y ~ a + shop\n  robust", rows)


def test_a_large_matrix_is_stored_to_the_last_bit_as_the_manual_says(wide_fit):
    record = json.loads(json.dumps(wide_fit.record["models"]["regress"]))
    axes = record["solution"]["axes"]
    values = iter(array("d", b64decode(axes["values"])))
    bits = "".join(f"{byte:08b}" for byte in b64decode(axes["nonzero"]))
    cells = [next(values) if bit == "1" else 0 for bit in bits[: 61 * 61]]
    assert axes["shape"] == [61, 61]
    assert cells == from_record(record, SPAN).solution.axes.ravel().tolist()
    matrix = np.triu(np.random.default_rng(0).normal(size=(7, 9)) * 1e-300)
    assert (unpacked(packed(matrix)) == matrix).all()


def test_packed_matrices_are_compared_by_their_numbers(wide_fit):
    axes = unpacked(wide_fit.record["models"]["regress"]["solution"]["axes"])

    def differences(other):
        return list(changes({"axes": other}, {"axes": packed(axes)}, ("models",)))

    assert not differences(packed(axes * (1 + 1e-13)))
    assert differences(packed(axes * 1.001))
    assert [change.old for change in differences(packed(axes) | {"values": ""})] == ["damaged"]


@pytest.mark.parametrize(
    "damage", [{"shape": [10**9, 10**9]}, {"shape": [61, -1]}, {"shape": "ab"}, {"values": "AAAAAAAAAAA="}]
)
def test_a_damaged_matrix_is_refused(wide_fit, damage):
    record = wide_fit.record["models"]["regress"]
    record["solution"]["axes"] |= damage
    with pytest.raises(Mistake, match="cannot be read"):
        from_record(record, SPAN)
