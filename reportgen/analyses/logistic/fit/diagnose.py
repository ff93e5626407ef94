"""One pass over the fitted rows, for every check, error rate and listing."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.analyses.logistic.fit.scoring import Score
from reportgen.analyses.logistic.result import Case, Checks
from reportgen.analyses.shared.models.examining import PLOTTED_ROWS, Examined, Examiner
from reportgen.arrays import Floats, Integers
from reportgen.batches.batch import Batch
from reportgen.data.dataset import Dataset
from reportgen.frozen import Additive, frozen
from reportgen.models.families.logit import Logit
from reportgen.models.spec import RESPONSE
from reportgen.stats.classification.checks import check_calibration, check_events
from reportgen.stats.classification.confusion import confusion_counts
from reportgen.stats.compact import Linear
from reportgen.stats.distributions import posteriors
from reportgen.stats.likelihood.cases import Cases
from reportgen.stats.likelihood.checks import Misfit
from reportgen.stats.likelihood.leverage import Leverage
from reportgen.stats.sample import TopRows, sample_rows


@frozen
class Diagnosis(Additive):
    score: Score
    left_out: Floats  # the confusion counts when each case is left out of the fit
    listed: TopRows  # the fields of Case, after its id
    plotted: TopRows


class DiagnosisPass(Examiner[Logit, Diagnosis]):
    def checks(self, examined: Examined[Diagnosis]) -> Checks:
        design, sizes = self.question.design, self.question.spec.response.sizes
        calibration = check_calibration(examined.own.score.bands(self.family), fitted=True, level=self.level)
        return Checks(
            events=check_events(float(min(sizes)), len(design.columns), self.family.firth),
            linearity=self.linearity(examined),
            calibration=Misfit(verdict="ok") if design.is_saturated else calibration,
            influence=self.influence(examined),
            independence=self.independence(examined),
        )

    def listed_cases(self, diagnosis: Diagnosis, dataset: Dataset) -> tuple[Case, ...]:
        levels, listed = self.family.levels, diagnosis.listed
        return tuple(
            Case(name, int(n), levels[int(actual)], levels[int(assigned)], probability, distance)
            for name, (n, actual, assigned, probability, distance) in zip(
                dataset.ids(listed.rows), listed.values.tolist(), strict=True
            )
        )

    def examine(self, batch: Batch, cases: Cases, z: Linear) -> tuple[Diagnosis, Floats, Floats]:
        family, last = self.family, self.last
        leverage = Leverage.of(last.gamma, last.covariance, z)
        probabilities = leverage.probabilities
        assigned = family.decide(probabilities.T)
        log_odds_without, pull = leverage.without_each(cases.y)
        assigned_without, distance = family.decide(posteriors(log_odds_without.T)), pull / last.gamma.size
        diagnosis = Diagnosis(
            Score.of(batch, probabilities.T, family, assigned),
            confusion_counts(batch[RESPONSE], assigned_without, len(family.levels), batch.counts),
            self._listed(batch, probabilities, assigned, distance),
            sample_rows(
                batch.rows,
                self.first_predictor(cases).sum(axis=1),
                cases.y,
                size=PLOTTED_ROWS,
                among=self.rows,
            ),
        )
        return diagnosis, (probabilities * (1 - probabilities)).mean(axis=0), distance

    def _listed(self, batch: Batch, probabilities: Floats, assigned: Integers, distance: Floats) -> TopRows:
        """Every row in order, or else the wrongly assigned ones whose own group seemed least likely."""
        actual, lists_all = batch[RESPONSE], self.question.options.lists_all
        shown = np.arange(len(batch)) if lists_all else np.flatnonzero(actual != assigned)
        own = probabilities[self.family.group_of(batch)[shown], shown]
        priority = np.zeros(len(batch)) if lists_all else -own
        top = TopRows.of(self.question.listed_rows, priority, batch.rows.take(shown), shown, own)
        at, own = top.values[:, 0].astype(np.int64), top.values[:, 1]
        details = batch.frequencies[at], actual[at], assigned[at], own, distance[at]
        return replace(top, values=np.column_stack(details))
