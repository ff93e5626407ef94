"""Ordered levels, by proportional odds. A positive slope means higher levels."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.errors import Mistake, listed
from reportgen.frozen import frozen
from reportgen.language.expressions import Term
from reportgen.language.spelling import spell
from reportgen.models.families.likelihood import (
    LikelihoodFamily,
    outcomes_by_level,
    refuse_absent_level,
    tamed,
)
from reportgen.models.fit import Answers, Fit, Rows, TestedEstimate
from reportgen.models.spec import RESPONSE, ModelSpec
from reportgen.stats.compact import Linear, Predictors, plus, scaled
from reportgen.stats.likelihood.cases import Cases
from reportgen.stats.likelihood.ordinal import Bounds, ProportionalOdds, level_probabilities


@frozen
class Ordinal(LikelihoodFamily):
    """The intercept is minus the first threshold. The last coefficients are the others' distances from it."""

    levels: tuple[str, ...]

    @property
    def likelihood(self) -> ProportionalOdds:
        return ProportionalOdds(len(self.levels))

    @property
    def is_compact(self) -> bool:
        return True

    def cases(self, spec: ModelSpec, batch: Batch) -> Cases:
        return Cases(spec.design.compact(batch), batch[RESPONSE], batch.frequencies)

    def thresholds(self, fit: Fit, alpha: float) -> list[TestedEstimate]:
        """ζₖ, such that the log odds of the kth level or a lower one are ζₖ − x'β."""
        unit = np.eye(len(fit.solution.coefficients))
        return fit.estimates(np.vstack([0 * unit[0], unit[fit.solution.width :]]) - unit[0], alpha)

    def residuals(self, fit: Fit, batch: Batch) -> Floats:
        return _bounds(fit, batch).residuals[:, None]

    def scores(self, fit: Fit, batch: Batch) -> Linear:
        scale, of_cuts = _bounds(fit, batch).scaled_scores()
        own_axes = fit.solution.axes[fit.solution.width :]
        return scaled(plus(fit.placed(batch).directions(), of_cuts, own_axes), scale)

    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        """`group` is the likeliest level."""
        chances = level_probabilities(fit.solution.linear(tamed(x)), _own(fit))
        by_level = {f"probability[{level}]": row for level, row in zip(self.levels, chances, strict=True)}
        return {"group": np.array(self.levels, object)[chances.round(12).argmax(axis=0)], **by_level}

    def refuse_response(self, spec: ModelSpec, rows: Rows, totals: Floats) -> None:
        refuse_absent_level(spec, dict(zip(self.levels, totals, strict=True)))

    def no_maximum(self, spec: ModelSpec, rows: Rows, terms: list[Term]) -> Mistake:
        by_level = outcomes_by_level(spec, rows, terms, lambda batch: batch[RESPONSE], len(self.levels))
        names, response = listed(f"`{spell(term)}`" for term in terms), spec.response.name
        extremes = [
            f"every case with {level} has {response} = {self.levels[end]}"
            for level, sizes in by_level.items()
            for end in (0, -1)
            if sizes[end] == sizes.sum()
        ]
        verb = "separates" if len(terms) == 1 else "together separate"
        detail = listed(extremes, most=3) if extremes else "they never overlap"
        cause = f"{names} {verb} the levels of `{response}`: {detail}, so a coefficient would be infinite"
        return Mistake(cause, terms[0].span, "merge levels with `derive`, or use fewer terms")


def _own(fit: Fit) -> Floats:
    return fit.solution.coefficients[fit.solution.width :]


def _bounds(fit: Fit, batch: Batch) -> Bounds:
    return Bounds.of(fit.placed(batch).linear(), _own(fit), batch[RESPONSE])
