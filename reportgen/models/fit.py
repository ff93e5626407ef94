"""A fitted model, which holds no rows, and what a family must supply to make one."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.data.select import Selection
from reportgen.frozen import frozen
from reportgen.language.expressions import Term
from reportgen.models.region import Region
from reportgen.models.solution import Placed, Solution
from reportgen.models.spec import ModelSpec
from reportgen.stats.compact import Linear, Predictors
from reportgen.stats.distributions import normal_critical, normal_p, t_critical, t_p
from reportgen.stats.estimates import ChiSquare, FTest

Answers = Mapping[str, NDArray[Any]]  # heading in the CSV → a value for each row


@frozen
class Rows:
    """What a model is fitted to. A batch has RESPONSE, the predictors, and perhaps WEIGHT and CLUSTER."""

    table: Table
    count: int  # roughly
    place: Callable[[int], str]  # of a row, for a message

    @classmethod
    def of(cls, selection: Selection) -> Rows:
        return cls(selection.table, selection.dataset.store.rows, selection.dataset.place)

    def without(self, numbers: Sequence[int]) -> Rows:
        return replace(self, table=self.table.where(lambda batch: ~np.isin(batch.rows, numbers)))

    def with_columns(self, compute: Callable[[Batch], Answers]) -> Rows:
        """With columns added or replaced: another WEIGHT, say, or a working RESPONSE."""
        return replace(self, table=self.table.derive(lambda batch: {**batch.columns, **compute(batch)}))


class Family(ABC):
    """A frozen value, whose fields are its settings and any parameters that are not coefficients."""

    robust_errors: ClassVar[str] = "HC0"

    @abstractmethod
    def fit(self, spec: ModelSpec, rows: Rows) -> Fit:
        """With classical errors, and no diagnosis. Rows that have no fit are a Mistake."""

    @abstractmethod
    def scores(self, fit: Fit, batch: Batch) -> Linear:
        """Each row's pull on the coordinates: scale × ∂ℓ/∂c, for one case."""

    @abstractmethod
    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        """What it predicts for new rows, whose design is `x`."""

    @property
    def is_compact(self) -> bool:
        """Whether it works from `Design.compact`, and so can take long blocks of rows."""
        return False

    def in_context(self, fit: Fit, rows: Rows) -> Rows:
        """The rows, with whatever their scores need to know of other rows."""
        return rows

    def robust_scores(self, fit: Fit, batch: Batch) -> Linear:
        """Those whose squares sum to the covariance that `robust_errors` names."""
        return self.scores(fit, batch)

    def refined(self, contrast: Floats, alpha: float, wald: TestedEstimate) -> TestedEstimate:
        """With a better interval and test than Wald's, where it has them."""
        return wald

    def cluster_factor(self, fit: Fit) -> float:
        """A correction for few rows, beyond G/(G − 1)."""
        return 1.0

    def df(self, fit: Fit, contrasts: Floats) -> float | None:
        """For a test of these combinations of the coefficients, where that depends on which they are."""
        return fit.df


@frozen
class TestedEstimate:
    """What is undefined is NaN. `t` is z where there are no degrees of freedom."""

    estimate: float
    se: float
    t: float
    p: float
    low: float
    high: float

    @np.errstate(over="ignore")
    def ratios(self, step: float = 1) -> list[float]:
        """Of a logarithm, for a rise of `step`: the estimate and the ends of its interval."""
        return [float(np.exp(step * value)) for value in (self.estimate, self.low, self.high)]


@frozen
class Fit:
    spec: ModelSpec
    family: Family
    solution: Solution
    region: Region
    n: float  # of cases
    df: float | None  # of t and F; None where tests are by z and χ²
    log_likelihood: float
    parameters: int  # that AIC counts: the coefficients, and any such as σ
    errors: str = "classical"  # or HC3, HC0 or CR1
    clusters: int | None = None

    @property
    def exact(self) -> bool:
        return self.solution.scale == 0

    @property
    def aic(self) -> float:
        return -2 * self.log_likelihood + 2 * self.parameters

    @property
    def bic(self) -> float:
        return -2 * self.log_likelihood + math.log(self.n) * self.parameters

    def refit(self, rows: Rows, terms: tuple[Term, ...] | None = None) -> Fit:
        """The same family on other rows, weights or terms."""
        return self.family.fit(self.spec if terms is None else self.spec.with_terms(terms), rows)

    def to_score(self, rows: Rows) -> Table:
        """The rows, in blocks that the family's `scores` can take."""
        table = self.family.in_context(self, rows).table
        return self.spec.design.in_blocks(table, compact=self.family.is_compact)

    def placed(self, batch: Batch, compact: bool = True) -> Placed:
        """The batch keeps the latest, since its scores and its residuals both start from it."""
        key, solution = "compact" if compact and self.spec.design.absorbed else "whole", self.solution
        placed: Placed | None = batch.notes.get(key)
        if placed is None or placed.solution is not solution:
            centred = self.spec.design.less(solution.centre, batch, compact)
            placed = batch.notes[key] = Placed(solution, centred)
        return placed

    def with_reach(self, reach: float) -> Fit:
        """It can tell an extrapolation once a pass has found the greatest `region.remoteness`."""
        return replace(self, region=replace(self.region, reach=reach))

    def confirm_shapes(self) -> None:
        """Raises ValueError or the like if its parts do not belong together."""
        zeros = Batch(dict.fromkeys(self.spec.predictors, np.zeros(1)), np.arange(1))
        x = self.spec.design.matrix(zeros)
        self.coefficients(0.05), self.region.extrapolates(x), self.family.answers(self, x, zeros, 0.05)

    def critical(self, alpha: float) -> float:
        return _critical(alpha, self.df)

    def coefficients(self, alpha: float, equation: int = 0) -> dict[str, TestedEstimate]:
        if (alpha, equation) not in self._tested:
            every = self.in_equations(np.eye(self.solution.width), [equation])
            self._tested[alpha, equation] = self.estimates(every, alpha)
        return dict(zip(self.spec.design.names, self._tested[alpha, equation], strict=True))

    @cached_property
    def _tested(self) -> dict[tuple[float, int], list[TestedEstimate]]:
        """A report asks for the coefficients many times, and there may be hundreds."""
        return {}

    def in_equations(self, contrasts: Floats, equations: Sequence[int] | None = None) -> Floats:
        """Combinations of one equation's coefficients → of them all, once for each (or each given) one."""
        solution = self.solution
        chosen = np.eye(len(solution.equations))[list(solution.equations if equations is None else equations)]
        spread = np.kron(chosen, contrasts)
        return np.pad(spread, [(0, 0), (0, len(solution.coefficients) - spread.shape[1])])

    def estimates(self, contrasts: Floats, alpha: float) -> list[TestedEstimate]:
        """Of each row's combination of the coefficients."""
        values = contrasts @ self.solution.coefficients
        errors = self.solution.standard_errors(contrasts @ self.solution.from_coordinates)
        estimates = []
        for contrast, value, se in zip(contrasts, values.tolist(), errors.tolist(), strict=True):
            df, t = self.family.df(self, contrast[None, :]), value / se if se > 0 else math.nan
            p, margin = normal_p(t) if df is None else t_p(t, df), _critical(alpha, df) * se
            wald = TestedEstimate(value, se, t, p, value - margin, value + margin)
            estimates.append(self.family.refined(contrast, alpha, wald))
        return estimates

    def test(self, contrasts: Floats) -> FTest | ChiSquare:
        """Wald's, that the rows' combinations are all 0. For least squares, the usual partial F."""
        if not len(contrasts):  # `y ~ 1` has nothing to test
            return (
                ChiSquare(math.nan, 0, math.nan) if self.df is None else FTest(math.nan, 0, self.df, math.nan)
            )
        wald, q, df = self.solution.wald(contrasts), len(contrasts), self.family.df(self, contrasts)
        return ChiSquare.of(wald, q) if df is None else FTest.of(wald / q, q, df)


def _critical(alpha: float, df: float | None) -> float:
    return normal_critical(alpha) if df is None else t_critical(alpha, df)
