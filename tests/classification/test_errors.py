import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from reportgen.analyses.shared.classification.passes import FOLD, roc_of, with_folds
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.table import Table
from reportgen.stats.classification.checks import bands_of, binned
from reportgen.stats.classification.confusion import blind_rule, error_rates
from reportgen.stats.classification.decision import assign, most_probable, unit_costs
from reportgen.stats.distributions import posteriors


def table_of(counts=None, **columns):
    n = len(next(iter(columns.values())))
    whole = Batch(columns, np.arange(1, n + 1), counts)
    return Table.of(whole.take(slice(start, start + 7)) for start in range(0, n, 7))


def test_the_most_probable_group_is_the_first_with_the_highest_score():
    rng = np.random.default_rng(4)
    scores = rng.integers(-3, 3, (500, 200)) * 400.0
    scores[:, 1] = -np.inf
    rounding = rng.normal(scale=1e-12, size=scores.shape)
    assert (most_probable(scores + rounding) == scores.argmax(axis=1)).all()


def test_assignment_has_least_expected_cost_and_ties_go_first():
    costs = np.array([[0, 10, 50], [500, 0, 200], [100, 50, 0]])
    assert assign(np.array([[0.05, 0.9, 0.05], [0.98, 0.01, 0.01]]), costs).tolist() == [1, 0]
    assert assign(np.array([[0.2, 0.4, 0.4], [0.3, 0.1 + 0.2, 0.2]]), unit_costs(3)).tolist() == [1, 0]


def test_far_out_cases_have_finite_posteriors():
    assert posteriors(np.array([[-1e300, -1e299], [5e4, 5e4]])).tolist() == [[0, 1], [0.5, 0.5]]


def test_error_rates_by_hand():
    costs, priors = np.array([[0.0, 1], [5, 0]]), np.array([0.7, 0.3])
    rates = error_rates(np.array([[80.0, 20], [5, 45]]), "ab", priors, costs, 0.05)
    assert (rates.errors, rates.weighted_error, rates.expected_cost) == pytest.approx((25, 0.17, 0.29))
    assert (rates.low, rates.high) == pytest.approx(proportion_confint(25, 150, method="wilson"))
    assert rates.cost_low < 0.29 < rates.cost_high
    assert blind_rule(priors, costs) == (1, pytest.approx(0.7))
    assert error_rates(np.array([[8.0, 2], [0, 0]]), "ab", priors, costs, 0.05).weighted_error is None


@pytest.mark.parametrize("seed", range(4))
def test_auc_with_ties_and_counts_and_its_delong_error(small_batches, seed):
    generator = np.random.default_rng(seed)
    event, counts = generator.random(90) < 0.4, generator.integers(1, 4, 90)
    score = np.round(event + generator.normal(size=90), seed % 2)
    table = table_of(counts.astype(float), score=score, event=event)
    roc = roc_of(table, lambda b: (b["score"], b["event"]), counts[event].sum(), counts[~event].sum(), 0.05)
    assert roc.auc == pytest.approx(roc_auc_score(event, score, sample_weight=counts))
    assert -np.trapezoid(roc.true_positive_rates, roc.false_positive_rates) == pytest.approx(roc.auc)
    events, others = (np.repeat(score[side], counts[side]) for side in (event, ~event))
    wins = (np.sign(events[:, None] - others) + 1) / 2
    variance = wins.mean(axis=1).var(ddof=1) / len(events) + wins.mean(axis=0).var(ddof=1) / len(others)
    assert roc.se == pytest.approx(variance**0.5)


@pytest.mark.parametrize("scores", [[0.3], [-1.0, -0.0, 0.0, 1.0], [-np.inf, -2.5, 1e-9, 2e-9, 1e12, np.inf]])
def test_auc_where_ties_run_over_many_batches(small_batches, scores):
    generator = np.random.default_rng(len(scores))
    event, score = generator.random(300) < 0.4, generator.choice(scores, 300)
    table = table_of(score=score, event=event)
    roc = roc_of(table, lambda b: (b["score"], b["event"]), event.sum(), (~event).sum(), 0.05)
    assert roc.auc == pytest.approx(roc_auc_score(event, score.clip(-1e99, 1e99)), rel=1e-12)


def test_folds_are_even_and_the_same_for_counted_and_expanded_rows():
    generator = np.random.default_rng(0)
    group, counts = generator.integers(0, 3, 40), generator.integers(1, 25, 40)

    def dealt(table):
        rows = concatenate(list(with_folds(table, "group", 3).batches()))
        return np.bincount(rows["row"] * 10 + rows[FOLD], rows.counts, 400).reshape(40, 10)

    counted = dealt(table_of(counts.astype(float), group=group, row=np.arange(40)))
    expanded = dealt(table_of(group=np.repeat(group, counts), row=np.repeat(np.arange(40), counts)))
    assert (counted == expanded).all()
    assert all(np.ptp(counted[group == level].sum(axis=0)) <= 1 for level in range(3))


def test_calibration_bands_are_tenths_with_hosmer_and_lemeshows_chi2():
    probability = np.linspace(0.2, 0.8, 200)
    happened = np.random.default_rng(0).random(200) < probability
    bands = bands_of(binned(probability, happened, np.ones(200)))
    observed, expected = happened.reshape(10, 20).sum(axis=1), probability.reshape(10, 20).sum(axis=1)
    squares = (observed - expected) ** 2
    assert bands.chi2 == pytest.approx((squares / expected + squares / (20 - expected)).sum())
