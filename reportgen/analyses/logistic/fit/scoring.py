"""How well the model's probabilities and decisions match cases whose outcomes are known."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.analyses.logistic.result import Logistic, Validation
from reportgen.analyses.shared.classification.costs import implied_costs
from reportgen.analyses.shared.classification.held_out import check_test_set
from reportgen.analyses.shared.classification.passes import roc_of
from reportgen.analyses.shared.classification.test_sets import LabelledCases
from reportgen.analyses.shared.models.weighing import has_problem
from reportgen.arrays import Flags, Floats, Integers
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.frozen import Additive, frozen
from reportgen.models.families.logit import Logit, log_odds
from reportgen.models.fit import Fit
from reportgen.models.spec import RESPONSE
from reportgen.stats.classification.checks import Bands, bands_of, binned, check_calibration
from reportgen.stats.classification.confusion import ErrorRates, confusion_counts, error_rates
from reportgen.stats.classification.roc import Roc
from reportgen.stats.distributions import posteriors


@frozen
class Score(Additive):
    confusion: Floats
    squared_error: float
    bins: Floats  # for calibration: of the event, or else of every level

    @classmethod
    def of(cls, batch: Batch, probabilities: Floats, family: Logit, assigned: Integers) -> Score:
        groups, counts = len(family.levels), batch.frequencies
        judged = slice(1, None) if groups == 2 else slice(None)
        predicted = probabilities.T[judged]
        happened = family.group_of(batch) == np.arange(groups)[judged, None]
        return cls(
            confusion_counts(batch[RESPONSE], assigned, groups, batch.counts),
            float(((happened - predicted) ** 2).sum(axis=0) @ counts),
            np.array([binned(*level, counts) for level in zip(predicted, happened, strict=True)]),
        )

    @property
    def brier(self) -> float:
        return self.squared_error / float(self.confusion.sum())

    def bands(self, family: Logit) -> dict[str, Bands]:
        levels = family.levels if family.event is None else [family.event]
        return dict(zip(levels, map(bands_of, self.bins), strict=True))


def rates_of(confusion: Floats, family: Logit, alpha: float) -> ErrorRates:
    """The model has no priors: groups weigh as they do among the cases."""
    return error_rates(confusion, family.levels, None, family.costs, alpha)


def roc_on(table: Table, sizes: Floats, fit: Fit, family: Logit, alpha: float) -> Roc | None:
    """`sizes` are by level. There is a curve for two levels, if both occur."""
    if len(sizes) > 2 or not sizes.all():
        return None

    def scored(batch: Batch) -> tuple[Floats, Flags]:
        design = fit.spec.design
        parts = [log_odds(fit, design.compact(block))[:, 1] for block in design.blocks(batch, compact=True)]
        return np.concatenate(parts), family.group_of(batch) == 1

    others, events = sizes[family.groups]
    return roc_of(table, scored, events, others, alpha)


def with_test_set(result: Logistic, cases: LabelledCases | None) -> Logistic:
    if cases is None:
        return result
    tested = validate(cases, result.model, result.family, result.alpha)
    found = check_test_set(
        cases,
        tested,
        tested.calibration,
        promised=result.approximate_leave_one_out,
        priors=None,
        costs=implied_costs(result.family),
        alpha=result.alpha,
    )
    checks = replace(result.checks, **vars(found))
    finding = result.finding
    if finding.verdict == "holds" and has_problem(*vars(found).values()):
        finding = replace(finding, verdict="fragile")
    return replace(result, validation=tested, test_usage=cases.usage, checks=checks, finding=finding)


def validate(cases: LabelledCases, fit: Fit, family: Logit, alpha: float) -> Validation:
    design = fit.spec.design

    def score_of(batch: Batch) -> Score:
        probabilities = posteriors(log_odds(fit, design.compact(batch)))
        return Score.of(batch, probabilities, family, family.decide(probabilities))

    score = design.in_blocks(cases.table, compact=True).total(score_of)
    roc, bands = roc_on(cases.table, cases.sizes, fit, family, alpha), score.bands(family)
    return Validation(
        **vars(rates_of(score.confusion, family, alpha)),
        source=cases.source,
        dropped=cases.usage.dropped,
        auc=roc.auc if roc else None,
        brier=score.brier,
        calibration=check_calibration(bands, fitted=False, level=alpha),
        roc=roc,
        bands=bands,
    )
