"""One pass over the rows of a model that is fitted by likelihood, for its checks. A verb adds its own."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from dataclasses import replace
from functools import reduce
from typing import Generic, TypeVar

import numpy as np

from reportgen.analyses.shared.models.prepare import Question
from reportgen.arrays import Floats, slices
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.frozen import Additive, frozen
from reportgen.models.families.likelihood import LikelihoodFamily
from reportgen.models.fit import Fit
from reportgen.models.spec import ORDER
from reportgen.stats.check import CheckResult
from reportgen.stats.compact import Factored, Linear, columns
from reportgen.stats.likelihood import checks
from reportgen.stats.likelihood.cases import Cases, Derivatives, block_rows
from reportgen.stats.likelihood.newton import Iterate
from reportgen.stats.regression.independence import Independence
from reportgen.stats.sample import TopRows

CHECKS = 4  # they share alpha between them
PLOTTED_ROWS = 500

Own = TypeVar("Own")
F = TypeVar("F", bound=LikelihoodFamily)


@frozen
class Examined(Additive, Generic[Own]):
    own: Own
    information: float  # of all the cases about η
    extended: Derivatives | None
    influential: TopRows
    remote: TopRows
    lags: checks.Lags | None

    @property
    def reach(self) -> float:
        return float(self.remote.priority[0])


@frozen
class Examiner(ABC, Generic[F, Own]):
    question: Question
    family: F
    model: Fit  # with classical errors
    last: Iterate
    rows: int  # that are fitted, which a sample is drawn from

    @abstractmethod
    def examine(self, batch: Batch, cases: Cases, z: Linear) -> tuple[Own, Floats, Floats]:
        """The verb's own sums; and for each row, its information about η and its Cook's distance."""

    def run(self, table: Table) -> Examined[Own]:
        design, is_compact = self.question.design, self.family.is_compact
        # Besides its predictors, a row has values for its equations and cuts, and any squares held whole.
        beside = len(self.last.gamma) ** 2 + 4 * len(self.last.own)
        beside += len(self._measured) if design.absorbed else 0

        def of_batch(batch: Batch) -> Examined[Own]:
            return reduce(operator.add, map(self._of_block, design.blocks(batch, beside, is_compact)))

        return (table.sorted(ORDER) if self.question.options.order_by else table).total(of_batch)

    @property
    def level(self) -> float:
        return self.question.alpha / CHECKS

    def linearity(self, examined: Examined[Own], dispersion: float = 1) -> checks.Misfit | None:
        """None if every predictor is a category. `dispersion` is the rows' variance over the model's."""
        if examined.extended is None:
            return None
        found = checks.bends(examined.extended, self.last, self._measured, dispersion)
        names = [column.name for column in self.question.design.columns]
        return checks.check_linearity(found, names, examined.information / dispersion, self.level)

    def influence(self, examined: Examined[Own], dispersion: float = 1) -> CheckResult:
        """The largest distance is one row's, so a private report has only the verdict."""
        check = checks.check_influence(float(examined.influential.values[0, 0]) / dispersion)
        return replace(check, statistic=None, size=None) if self.question.private else check

    def independence(self, examined: Examined[Own]) -> Independence | None:
        """None unless the order of collection is given."""
        return checks.check_independence(examined.lags, self.level) if examined.lags else None

    def _of_block(self, batch: Batch) -> Examined[Own]:
        family, design, extended = self.family, self.question.design, None
        cases = family.cases(self.model.spec, batch)
        z = self.last.basis.rows(cases.x)
        own, information, distance = self.examine(batch, cases, z)
        if len(design.categories) < len(design.variables):
            extended = self._with_squares(cases, z)
        rounded = distance.astype(np.float32).astype(np.float64)  # rounding error must not break a tie
        return Examined(
            own,
            float(information @ cases.counts),
            extended,
            TopRows.greatest(rounded, batch.rows, distance),
            TopRows.greatest(self.model.region.remoteness(cases.x), batch.rows),
            checks.Lags.of(family.residuals(self.model, batch)) if self.question.options.ordered else None,
        )

    def _with_squares(self, cases: Cases, z: Linear) -> Derivatives:
        """This is the widest work, so it goes in pieces that stay in the processor's cache."""
        last, likelihood, measured = self.last, self.family.likelihood, self._measured
        rows = len(z) if isinstance(z, Factored) else block_rows(z.shape[1], len(last.gamma))
        pieces = ((cases.take(piece), z[piece]) for piece in slices(len(z), rows))
        return reduce(operator.add, (checks.with_squares(likelihood, last, *p, measured) for p in pieces))

    def first_predictor(self, cases: Cases) -> Floats:
        """For a plot: rows × 1, or × 0 if there is none."""
        return columns(cases.x, range(min(cases.x.shape[1], 1)))

    @property
    def _measured(self) -> list[int]:
        """The columns that are one number, and not a category's mark or a product."""
        return [at for at, column in enumerate(self.question.design.columns) if column.is_one_number]
