"""The binomial and multinomial logit, by maximum likelihood or Firth's penalty, and its rule for deciding."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.arrays import Flags, Floats, Integers
from reportgen.batches.batch import Batch
from reportgen.errors import Mistake, listed
from reportgen.frozen import frozen
from reportgen.language.expressions import Term
from reportgen.language.spelling import spell
from reportgen.models.families.likelihood import (
    LikelihoodFamily,
    Surveyed,
    outcomes_by_level,
    refuse_absent_level,
    tamed,
)
from reportgen.models.fit import Answers, Fit, Rows, TestedEstimate
from reportgen.models.solution import Placed
from reportgen.models.spec import RESPONSE, ModelSpec
from reportgen.stats.classification.decision import assign
from reportgen.stats.compact import Linear, Predictors, scaled
from reportgen.stats.distributions import chi2_p, posteriors
from reportgen.stats.likelihood.cases import Cases, by_coordinate
from reportgen.stats.likelihood.firth import fit_firth
from reportgen.stats.likelihood.logit import Multinomial
from reportgen.stats.likelihood.newton import Iterate


@frozen
class Profiles:
    """From the penalised likelihood, for each coefficient."""

    alpha: float
    chi2: Floats
    lows: Floats
    highs: Floats


@frozen
class Logit(LikelihoodFamily):
    """The model numbers its groups from the reference, which is not the first level if that is the event."""

    levels: tuple[str, ...]
    order: tuple[int, ...]  # each level's group in the model; the same numbers map back
    costs: Floats  # by level
    cutoff: float | None = None  # for two levels
    firth: bool = False
    profiles: Profiles | None = None  # of Firth's fit, in place of Wald's intervals and tests

    @property
    def groups(self) -> Integers:
        return np.array(self.order)

    @property
    def reference(self) -> str:
        return self.levels[self.order[0]]

    @property
    def compared(self) -> list[str]:
        """The levels that have an equation."""
        return [self.levels[level] for level in self.order[1:]]

    @property
    def event(self) -> str | None:
        return self.compared[0] if len(self.levels) == 2 else None

    def group_of(self, batch: Batch) -> Integers:
        return np.asarray(self.groups.take(batch[RESPONSE]))

    def decide(self, probabilities: Floats) -> Integers:
        """From cases × the model's groups to levels. A cutoff c is the rule for costs of c and 1 − c."""
        costs = self.costs
        if self.cutoff is not None:
            costs = np.array([[0, self.cutoff], [1 - self.cutoff, 0]])[np.ix_(self.groups, self.groups)]
        return assign(probabilities.T[self.groups].T, costs)

    @property
    def likelihood(self) -> Multinomial:
        return Multinomial(len(self.levels))

    @property
    def is_compact(self) -> bool:
        return len(self.levels) == 2

    def cases(self, spec: ModelSpec, batch: Batch) -> Cases:
        x = spec.design.compact(batch) if self.is_compact else spec.design.matrix(batch)
        return Cases(x, self.group_of(batch), batch.frequencies)

    def solve(self, spec: ModelSpec, rows: Rows, surveyed: Surveyed) -> tuple[Fit, Iterate]:
        if not self.firth:
            return super().solve(spec, rows, surveyed)
        try:
            last = fit_firth(surveyed.data, surveyed.survey)
        except np.linalg.LinAlgError:  # the information has become singular
            raise self.unsettled(spec) from None
        return replace(self, profiles=None).fit_at(spec, surveyed, last), last

    def refined(self, contrast: Floats, alpha: float, wald: TestedEstimate) -> TestedEstimate:
        """A multiple of one coefficient has that coefficient's profile."""
        profiles, used = self.profiles, np.flatnonzero(contrast)
        if profiles is None or len(used) != 1 or alpha != profiles.alpha:
            return wald
        low, high = sorted(
            float(contrast[used[0]] * ends[used[0]]) for ends in (profiles.lows, profiles.highs)
        )
        p = chi2_p(profiles.chi2[used[0]], 1)
        return wald if math.isnan(low + high + p) else replace(wald, p=p, low=low, high=high)

    def residuals(self, fit: Fit, batch: Batch) -> Floats:
        """(y − p)/√p for each group, whose products sum to those of Pearson's residuals."""
        chances = np.maximum(_chances(fit.placed(batch)), 1e-300)
        return np.asarray(((self._happened(batch) - chances) / np.sqrt(chances)).T)

    def scores(self, fit: Fit, batch: Batch) -> Linear:
        """Σ (y − p) ∂η/∂c over the equations. Firth's penalty is left out, as it is of the information."""
        placed = fit.placed(batch, self.is_compact)
        residuals = self._happened(batch)[1:] - _chances(placed)[1:]
        pulls = [scaled(placed.directions(equation), each) for equation, each in enumerate(residuals)]
        return pulls[0] if self.is_compact else np.asarray(sum(map(by_coordinate, pulls))).T

    def _happened(self, batch: Batch) -> Flags:
        """The model's groups × cases."""
        return np.asarray(batch[RESPONSE] == self.groups[:, None])

    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        """The event's interval is Wald's, on the log odds."""
        eta = log_odds(fit, x)
        probabilities = posteriors(eta)
        answers = {"group": np.array(self.levels, object)[self.decide(probabilities)]}
        for level, group in zip(self.levels, self.order, strict=True):
            answers[f"probability[{level}]"] = probabilities[:, group]
        if self.event is not None:
            margin = fit.critical(alpha) * fit.solution.errors_at(tamed(x))
            answers[f"low[{self.event}]"] = special.expit(eta[:, 1] - margin)
            answers[f"high[{self.event}]"] = special.expit(eta[:, 1] + margin)
        return answers

    def refuse_response(self, spec: ModelSpec, rows: Rows, totals: Floats) -> None:
        refuse_absent_level(spec, dict(zip(self.levels, totals[self.groups], strict=True)))

    def no_maximum(self, spec: ModelSpec, rows: Rows, terms: list[Term]) -> Mistake:
        names, response = listed(f"`{spell(term)}`" for term in terms), spec.response.name
        verb = "separates" if len(terms) == 1 else "together separate"
        detail = "it is predicted without error for some cases or all"
        hint = "add `firth` for estimates that stay finite"
        by_level = outcomes_by_level(spec, rows, terms, lambda batch: batch[RESPONSE], len(self.levels))
        if empty := [
            f"{level} with {response} = {self.levels[outcome]}"
            for level, sizes in by_level.items()
            for outcome in np.flatnonzero(sizes == 0)
        ]:
            detail = f"no case has {listed(empty, most=3)}"
            hint += ", or merge levels with `derive`"
        cause = f"{names} {verb} the groups of `{response}`: {detail}, so a coefficient would be infinite"
        return Mistake(cause, terms[0].span, hint)

    def unsettled(self, spec: ModelSpec) -> Mistake:
        cause = (
            "the fit does not settle: the predictors all but separate the groups, or are all but collinear"
        )
        hint = "look for wild values, or use fewer terms" + ("" if self.firth else ", or add `firth`")
        return Mistake(cause, spec.formula.span, hint)


def log_odds(fit: Fit, x: Predictors) -> Floats:
    """Cases × the model's groups, against the first."""
    x = tamed(x)
    return np.array([np.zeros(len(x)), *(fit.solution.linear(x, k) for k in fit.solution.equations)]).T


def _chances(placed: Placed) -> Floats:
    """The model's groups × cases, of rows that were fitted."""
    eta = [np.zeros(len(placed.centred)), *map(placed.linear, placed.solution.equations)]
    return posteriors(np.array(eta).T).T
