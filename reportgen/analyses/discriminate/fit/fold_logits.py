"""The ten logistic models of a cross-validation, each fitted without one fold.

They all lie near the fit to every row. So one pass there gives each its information, and they then climb
together, in passes that find only their scores (the chord method).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from operator import add

import numpy as np

from reportgen.analyses.shared.classification.passes import FOLD, folds_of
from reportgen.analyses.shared.summaries.measure import GROUP
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table, merge_each
from reportgen.models.families.likelihood import data_of
from reportgen.stats.classification.folds import FOLDS
from reportgen.stats.likelihood.cases import Cases, Data, Derivatives
from reportgen.stats.likelihood.logit import Multinomial, scores_at
from reportgen.stats.likelihood.newton import Iterate, Point, evaluate, maximise, starting_point, survey_of

_SETTLED = 1e-14  # the squared length, in standard errors, that a further step would have
_SLOWEST = 0.25  # that length over the one before; where it falls no faster, Newton's method is quicker


class FoldLogits:
    def __init__(self, table: Table, names: Sequence[str], groups: int, rows: int) -> None:
        """`table` is from `with_folds`."""
        self._table, self._names, self._likelihood, self._rows = table, names, Multinomial(groups), rows
        self._survey = survey_of(self._data())
        self._last: Iterate | None = None

    def without(self, fold: int) -> Iterate:
        """A model that is far from the rest, as when its groups are separated, climbs by itself."""
        self._last = self._climbed.get(fold) or maximise(self._data(fold), self._last)
        return self._last

    def _data(self, without: int | None = None) -> Data:
        cases = partial(_cases, self._names, without=without)
        return data_of(self._table, cases, self._likelihood, self._rows)

    @cached_property
    def _climbed(self) -> dict[int, Iterate]:
        try:
            centre = self._near_whole_fit()
            return self._climb(centre) if centre else {}
        except np.linalg.LinAlgError:
            return {}

    def _near_whole_fit(self) -> Point | None:
        """One step from a sample's fit comes as near as the folds' own fits are. None under separation."""
        data = self._data()
        start = starting_point(data, self._survey)
        if isinstance(start, Iterate):
            return start.moved(self._likelihood.step(evaluate(data, start).at))
        whole = maximise(data)
        return whole if whole.converged else None

    @np.errstate(all="ignore")  # a fold that goes astray is left out
    def _climb(self, centre: Point) -> dict[int, Iterate]:
        """The models that settle, each with its derivatives at `centre`."""
        own = self._derivatives(centre)
        others = [reduce(add, own[:fold] + own[fold + 1 :]) for fold in range(FOLDS)]
        scores = {fold: at.score for fold, at in enumerate(others)}
        points, gains, settled = dict.fromkeys(scores, centre), dict.fromkeys(scores, np.inf), {}
        while True:
            for fold, score in scores.items():
                at = others[fold]
                step = self._likelihood.step(replace(at, score=score))
                gain = float(score @ step)
                fall, gains[fold] = gain / gains[fold], gain
                point = points.pop(fold).moved(step)
                if 0 < gain * fall < _SETTLED and fall < _SLOWEST:
                    settled[fold] = Iterate(point.basis, point.gamma, point.own, at, converged=True)
                elif gain > 0 and fall < _SLOWEST:
                    points[fold] = point
            if not points:
                return settled
            scores = dict(zip(points, self._scores(points), strict=True))

    def _derivatives(self, point: Point) -> list[Derivatives]:
        """Of each fold's own cases."""
        data, names = self._data(), self._names

        def of_batch(batch: Batch) -> list[Derivatives]:
            return [evaluate(data.holding(_cases(names, part)), point).at for part in folds_of(batch)]

        return self._table.total(of_batch, merge_each)

    def _scores(self, points: dict[int, Point]) -> Floats:
        """At each fold's point, of the cases outside that fold."""
        basis, folds = next(iter(points.values())).basis, np.array(list(points))
        gammas, names = np.array([point.gamma for point in points.values()]), self._names

        def of_batch(batch: Batch) -> Floats:
            scores = np.zeros(gammas.shape)
            for fold, part in enumerate(folds_of(batch)):
                if (outside := folds != fold).any() and len(part):
                    for cases in _cases(names, part).blocks(gammas.shape[1]):
                        scores[outside] += scores_at(gammas[outside], basis.of(cases.x), cases)
            return scores

        return self._table.total(of_batch).reshape(len(points), -1)


def _cases(names: Sequence[str], batch: Batch, without: int | None = None) -> Cases:
    """The fold's own cases count for nothing, which is quicker than taking them out."""
    counts = batch.frequencies if without is None else batch.frequencies * (batch[FOLD] != without)
    return Cases(batch.matrix(names), batch[GROUP], counts)
