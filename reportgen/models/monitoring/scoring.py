"""One set of columns for what any model says of a row, and for what really happened."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.data.recipe import Recipe
from reportgen.data.select import Need, Role, Variable
from reportgen.frozen import frozen
from reportgen.models.discriminant import DiscriminantRule
from reportgen.models.families.likelihood import tamed
from reportgen.models.families.logit import Logit, log_odds
from reportgen.models.families.ordinal import Ordinal
from reportgen.models.families.poisson import Poisson
from reportgen.models.fit import Answers, Fit
from reportgen.models.predict import predict
from reportgen.models.spec import EXPOSURE, WEIGHT, ModelSpec
from reportgen.stats.classification.decision import unit_costs
from reportgen.stats.compact import Predictors
from reportgen.stats.distributions import posteriors

Task = Literal["event", "group", "count", "amount"]  # what the model predicts

SCORE = "\0score"  # a probability, a rate or a fitted value; for groups, the one assigned
PREDICTED = "\0predicted"  # the expected OUTCOME
OUTCOME = "\0outcome"  # NaN where it is not known; for groups, whether the assigned one was right
LOG_ODDS = "\0log odds"
ACTUAL, ASSIGNED = "\0actual", "\0assigned"  # levels
COVERED = "\0covered"  # by its prediction interval; NaN where it has none

# Equal rows must get equal scores, though a matrix product's last bits depend on a row's place in its batch.
_PLACES = 10


@frozen
class Scorer:
    model: Fit | DiscriminantRule

    @property
    def task(self) -> Task:
        if isinstance(self.model, DiscriminantRule) or isinstance(self.model.family, Ordinal):
            return "group"
        if isinstance(self.model.family, Logit):
            return "group" if self.model.family.event is None else "event"
        return "count" if isinstance(self.model.family, Poisson) else "amount"

    @property
    def spec(self) -> ModelSpec | DiscriminantRule:
        return self.model.spec if isinstance(self.model, Fit) else self.model

    @property
    def recipe(self) -> Recipe:
        return self.spec.recipe

    @property
    def response(self) -> Variable:
        return self.spec.response

    @property
    def event(self) -> str | None:
        family = self.model.family if isinstance(self.model, Fit) else None
        return family.event if isinstance(family, Logit) else None

    @property
    def size_need(self) -> Need | None:
        """A row's exposure or weight, which its score does not depend on."""
        if not isinstance(spec := self.spec, ModelSpec):
            return None
        if spec.exposure:
            return Need(spec.exposure, Role.NUMBER, EXPOSURE)
        return Need(spec.weights, Role.NUMBER, WEIGHT) if spec.weights else None

    @property
    def stakes(self) -> tuple[Floats | None, Floats]:
        """A classifier's priors, if it has any, and its costs."""
        if isinstance(self.model, DiscriminantRule):
            return self.model.priors, self.model.costs
        family = self.model.family
        return None, family.costs if isinstance(family, Logit) else unit_costs(len(self.response.levels))

    def answers(self, alpha: float, batch: Batch) -> Answers:
        """As `predict` gives them under the model's own verb."""
        return predict(self.model, alpha, batch) if isinstance(self.model, Fit) else self.model.predict(batch)

    def scored(self, batch: Batch, alpha: float | None = None) -> dict[str, NDArray[Any]]:
        """The rows must have every predictor. With `alpha`, amounts are set against their intervals."""
        actual = batch.columns.get(self.spec.response_need.name)
        if actual is None:
            actual = np.full(len(batch), -1 if self.response.levels else np.nan)
        if isinstance(self.model, DiscriminantRule) or self.task == "group":
            return self._groups(batch, actual)
        fit = self.model
        blocks = fit.spec.design.blocks(batch, compact=True)
        with np.errstate(over="ignore", invalid="ignore"):
            linear = np.concatenate([self._linear(fit, fit.spec.design.compact(block)) for block in blocks])
            if isinstance(fit.family, Logit):
                return _events(fit.family, linear, actual)
            if self.task == "count":
                exposure = batch.columns.get(EXPOSURE, np.nan) if fit.spec.exposure else 1.0
                mean = np.exp(linear) * np.where(exposure > 0, exposure, np.nan)
                known = np.where(np.isnan(mean), np.nan, actual)
                return {SCORE: np.exp(linear), PREDICTED: mean, OUTCOME: known}
            return _amounts(fit, linear, actual, batch, alpha)

    def _linear(self, fit: Fit, x: Predictors) -> Floats:
        if self.task == "amount":
            return rounded_beside(fit.solution.linear(x), _spread(fit))
        return np.round(fit.solution.linear(tamed(x)), _PLACES)

    def _groups(self, batch: Batch, actual: NDArray[Any]) -> dict[str, NDArray[Any]]:
        if isinstance(fit := self.model, Fit) and isinstance(fit.family, Logit):
            blocks = fit.spec.design.blocks(batch, compact=True)
            chances = np.vstack([posteriors(log_odds(fit, fit.spec.design.compact(each))) for each in blocks])
            assigned, chances = fit.family.decide(chances), chances[:, fit.family.groups]
        else:
            answers, levels = self.answers(0.05, batch), self.response.levels
            kind = "probability" if isinstance(fit, Fit) else "posterior"
            chances = np.column_stack([answers[f"{kind}[{level}]"] for level in levels])
            positions = {level: position for position, level in enumerate(levels)}
            assigned = np.array([positions[level] for level in answers["group"]], np.int64)
        return {
            SCORE: assigned,
            PREDICTED: chances[np.arange(len(batch)), assigned].round(_PLACES),
            OUTCOME: np.where(actual < 0, np.nan, actual == assigned),
            ACTUAL: actual,
            ASSIGNED: assigned,
        }


def _events(family: Logit, linear: Floats, actual: NDArray[Any]) -> dict[str, NDArray[Any]]:
    chance = special.expit(linear)
    return {
        SCORE: chance,
        PREDICTED: chance,
        LOG_ODDS: linear,
        OUTCOME: np.where(actual < 0, np.nan, actual == family.order[1]),
        ACTUAL: actual,
        ASSIGNED: family.decide(np.column_stack([special.expit(-linear), chance])),
    }


def _amounts(
    fit: Fit, linear: Floats, actual: Floats, batch: Batch, alpha: float | None
) -> dict[str, NDArray[Any]]:
    """A value that differs from an exact fit only by rounding is on it."""
    is_on = fit.exact & np.isclose(actual, linear, rtol=1e-12, atol=_spread(fit) / 10 ** (_PLACES - 1))
    columns = {SCORE: linear, PREDICTED: np.where(is_on, actual, linear), OUTCOME: actual}
    if alpha is not None:
        answers = predict(fit, alpha, batch)
        is_within = is_on | ((answers["low"] <= actual) & (actual <= answers["high"]))
        columns[COVERED] = np.where(np.isnan(answers["low"]), np.nan, is_within)
    return columns


def _spread(fit: Fit) -> float:
    """A bound on the SD of the fitted values."""
    return float(np.abs(fit.solution.coefficients[fit.solution.intercept :]) @ fit.region.sds)


def rounded_beside(values: Floats, spread: float, places: int = _PLACES) -> Floats:
    """To so many places after the first digit of the spread."""
    return np.round(values, places - math.floor(math.log10(spread))) if 0 < spread < math.inf else values
