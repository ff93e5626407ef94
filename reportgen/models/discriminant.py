"""A discriminant rule as a record keeps it: enough to classify new rows, and nothing of the fitted ones."""

import numpy as np

from reportgen.arrays import Floats, squared_lengths
from reportgen.batches.batch import Batch
from reportgen.data.recipe import Recipe
from reportgen.data.select import Need, Role, Variable
from reportgen.frozen import frozen
from reportgen.language.expressions import Expression
from reportgen.models.fit import Answers
from reportgen.stats.classification.decision import assign
from reportgen.stats.distributions import posteriors


@frozen
class DiscriminantRule:
    """ln fₖ(x) = constantₖ + (x − centre)'slopesₖ − ½ |(x − meanₖ)' whiteningₖ|², up to a common term."""

    group: Expression
    group_key: str  # in a batch
    response: Variable
    variables: tuple[Expression, ...]
    recipe: Recipe
    priors: Floats
    costs: Floats  # [true, assigned]
    constants: Floats
    centre: Floats
    means: Floats  # groups × variables
    slopes: Floats | None = None  # variables × groups, for a linear rule
    whitening: Floats | None = None  # groups × variables × variables, for a quadratic one

    @property
    def predictor_needs(self) -> list[Need]:
        return [Need(variable, Role.NUMBER) for variable in self.variables]

    @property
    def response_need(self) -> Need:
        return Need(self.group, Role.CATEGORY, self.group_key)

    def predict(self, batch: Batch) -> Answers:
        """The rows must have every variable."""
        x, levels = batch.matrix([need.name for need in self.predictor_needs]), self.response.levels
        probabilities = posteriors(self._log_densities(x) + np.log(self.priors))
        return {
            "group": np.array(levels, object)[assign(probabilities, self.costs)],
            **{f"posterior[{level}]": probabilities[:, k] for k, level in enumerate(levels)},
        }

    def confirm_shapes(self) -> None:
        """Raises ValueError or the like if its parts do not belong together."""
        self.predict(Batch({need.name: np.zeros(1) for need in self.predictor_needs}, np.arange(1)))

    def _log_densities(self, x: Floats) -> Floats:
        if self.whitening is None:
            return np.asarray(self.constants + (x - self.centre) @ np.asarray(self.slopes))
        distances = [squared_lengths((x - m) @ w) for m, w in zip(self.means, self.whitening, strict=True)]
        return np.asarray(self.constants - np.array(distances).T / 2)
