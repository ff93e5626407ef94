"""`stepwise` and `versus`."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from statsmodels.api import MNLogit, add_constant
from statsmodels.stats.contingency_tables import mcnemar

from reportgen.analyses.discriminate.fit.fold_logits import FoldLogits
from reportgen.analyses.shared.classification.passes import FOLD, with_folds
from reportgen.analyses.shared.summaries.measure import GROUP
from reportgen.arrays import slices
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.table import Table
from reportgen.stats.classification.folds import fold_of
from reportgen.stats.likelihood.logit import fitted_log_odds
from support import result_of


def wilks(x, codes):
    within = sum(np.atleast_2d(np.cov(x[codes == k].T, bias=True)) * (codes == k).sum() for k in set(codes))
    return np.linalg.det(within) / np.linalg.det(np.atleast_2d(np.cov(x.T, bias=True)) * len(x))


def spec_for(data, options):
    return f"discriminate g by {', '.join(name for name in data if name != 'g')} {options}"


def test_each_step_enters_the_variable_that_lowers_lambda_most(tmp_path):
    x, codes = load_wine(return_X_y=True)
    data = {"g": codes, **{f"x{j}": column for j, column in enumerate(x.T)}}
    inside = []
    steps = result_of(tmp_path, spec_for(data, "stepwise enter .05"), data)["steps"]
    for step in steps:
        lambdas = {j: wilks(x[:, [*inside, j]], codes) for j in range(13) if j not in inside}
        inside.append(min(lambdas, key=lambdas.get))
        assert (step["variable"], step["wilks"]) == (f"x{inside[-1]}", pytest.approx(lambdas[inside[-1]]))
    assert len(steps) == 9


def test_a_proxy_is_removed_once_its_parts_are_in(tmp_path):
    rng = np.random.default_rng(3)
    g = np.arange(400) % 2
    a, b = rng.normal(size=(2, 400)) + g
    data = {"g": g, "proxy": a + b + rng.normal(scale=0.7, size=400), "a": a, "b": b, "twin": 2 * a}
    result = result_of(tmp_path, spec_for(data, "stepwise"), data)
    assert [(s["variable"], s["action"]) for s in result["steps"]][::3] == [
        ("proxy", "entered"),
        ("proxy", "removed"),
    ]
    assert sorted(result["selected"]) == ["a", "b"]
    assert result["rejected"]["twin"] == {"f": None, "p": None}


def test_ten_folds_expose_selection_from_pure_noise(tmp_path, draw):
    data = draw([20, 20], 60, shift=0)
    result = result_of(tmp_path, spec_for(data, "stepwise"), data)
    assert result["leave_one_out"]["error_rate"] < 0.15
    assert result["cross_validation"]["low"] < 0.5 < result["cross_validation"]["high"]


def test_given_variables_stay_and_new_cases_need_only_those_selected(tmp_path, draw):
    data = draw([30, 30], 3, shift=0)
    data["x1"] = data["x1"] + 3 * (data["g"] == "g1")
    spec = """discriminate g by x1, x2 given x0 stepwise enter .001
      predict x0 = 0, x1 = 3
      predict x0 = 0, x1 = 3, x2 = 1
      predict new.csv"""
    result = result_of(tmp_path, spec, data, new={"x0": [0], "x1": [3], "x2": [None]})
    assert result["selected"] == ["x0", "x1"]
    assert [case["group"] for case in result["predictions"]] == ["g1"] * 3


def test_versus_equals_refitting_each_fold_by_hand(tmp_path, draw):
    data = draw([60, 60], 2, seed=5)
    data["x0"] = np.exp(2 * data["x0"])
    x, y = np.column_stack([data["x0"], data["x1"]]), (data["g"] == "g1").astype(int)
    folds = fold_of(np.where(y, np.cumsum(y), np.cumsum(1 - y)) - 1, y, 10)
    linear, logistic = np.zeros((2, 120), bool)
    for fold in range(10):
        train, test = folds != fold, folds == fold
        means = np.array([x[train & (y == k)].mean(0) for k in (0, 1)])
        weights = np.linalg.solve(np.cov((x - means[y])[train].T), means[1] - means[0])
        linear[test] = ((x[test] - means.mean(0)) @ weights > 0) == y[test]
        peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(x[train], y[train])
        logistic[test] = peer.predict(x[test]) == y[test]

    result = result_of(tmp_path, "discriminate g by x0, x1 versus logistic", data)
    rival, better, worse = (
        result["versus"]["logistic"],
        (logistic & ~linear).sum(),
        (linear & ~logistic).sum(),
    )
    assert (result["cross_validation"]["errors"], rival["errors"]) == ((~linear).sum(), (~logistic).sum())
    assert (rival["better_on"], rival["worse_on"]) == (better, worse)
    assert rival["p"] == pytest.approx(mcnemar([[0, better], [worse, 0]], exact=False).pvalue)


def test_versus_names_a_winner_only_when_there_is_one(tmp_path, draw, iris):
    data = draw([100, 100], 2, shift=0)
    data["x0"] = data["x0"] * np.where(data["g"] == "g0", 6, 1)
    rivals = result_of(tmp_path, "discriminate g by x0, x1 versus quadratic, logistic", data)["versus"]
    assert [rival["verdict"] for rival in rivals.values()] == ["better", "tie"]

    separated = result_of(tmp_path, "discriminate g by a, b, c, d versus logistic", iris)["versus"][
        "logistic"
    ]
    assert (separated["verdict"], separated["converged"]) == ("tie", False)
    assert separated["errors"] < 8


@pytest.mark.parametrize("sizes", [[40, 25, 12], [70_000, 30_000, 10_000]])
def test_the_logits_that_climb_together_are_each_the_fit_without_a_fold(draw, sizes):
    data = draw(sizes, 2, seed=3, shift=0.5)
    y = np.unique(data["g"], return_inverse=True)[1]
    batch = Batch({GROUP: y, "a": np.exp(data["x0"] / 2), "b": data["x1"] + 1e4}, np.arange(len(y)) + 1)
    table = with_folds(Table.of(batch.take(part) for part in slices(len(y), len(y) // 3)), GROUP, 3)
    logits, rows = FoldLogits(table, ["a", "b"], 3, len(y)), concatenate(list(table.batches()))
    x = rows.matrix(["a", "b"])
    for fold in (0, 7):
        train, centred = rows[FOLD] != fold, add_constant(x - x.mean(axis=0))
        peer = MNLogit(rows[GROUP][train], centred[train]).fit(disp=False)
        found = fitted_log_odds(logits.without(fold), x)[:, 1:]
        assert np.abs(found - centred @ peer.params).max() < 1e-6
