"""The one pass over all the rows that second opinions need. The rest is done with the rows that it keeps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.arrays import Flags, Floats
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.passes import running_here
from reportgen.batches.table import Table, merge_each
from reportgen.frozen import frozen
from reportgen.models.covariance import meat_of
from reportgen.models.families.generalised import Remedy, residuals_of, weights_of
from reportgen.models.families.huber import Huber
from reportgen.models.families.least_squares import LeastSquares
from reportgen.models.families.likelihood import LikelihoodFamily
from reportgen.models.families.logit import Logit
from reportgen.models.fit import Fit, Rows
from reportgen.models.spec import ORDER
from reportgen.stats.compact import Factored, Linear, first_column, squared_lengths
from reportgen.stats.relatedness import GroupSums
from reportgen.stats.sample import TopRows, sample_rows

SAMPLE_ROWS = 5_000
FEW_ROWS = 3  # that are left out, or named
LARGEST_COOKS = 1e30  # of a row that does not alone decide the claim
_OUTLYING_ROWS = 30


@frozen
class Kept:
    """The rows of highest priority, highest first, with all their columns."""

    size: int
    priority: Floats
    batch: Batch

    @classmethod
    def of(cls, size: int, priority: Floats, batch: Batch) -> Kept:
        return cls.at(TopRows.of(size, priority, batch.rows, np.arange(len(batch))), batch)

    @classmethod
    def at(cls, positions: TopRows, batch: Batch) -> Kept:
        return cls(positions.size, positions.priority, batch.take(positions.values[:, 0].astype(np.int64)))

    def __add__(self, other: Kept) -> Kept:
        if len(self.batch) == self.size and other.priority[0] < self.priority[-1]:
            return self
        both = concatenate([self.batch, other.batch])
        return Kept.of(self.size, np.append(self.priority, other.priority), both)

    @property
    def in_file_order(self) -> Batch:
        return self.batch.take(np.argsort(self.batch.rows))


@frozen
class Survey:
    rows: int
    meat: Floats | None  # of robust errors, which a logit never needs: its means fix its variances
    pulls: Floats  # Σ u² and Σ u⁴, of each row's pull on the claim
    sample: Kept  # every row, unless there are many
    first: Kept  # a stretch of neighbours, in the order of ORDER or else of the file
    influential: Kept  # by Cook's distance, which is infinite for a row that alone decides the claim
    outlying: Kept
    groups: list[GroupSums]  # for each key

    def __add__(self, other: Survey) -> Survey:
        return Survey(
            self.rows + other.rows,
            None if self.meat is None or other.meat is None else self.meat + other.meat,
            self.pulls + other.pulls,
            self.sample + other.sample,
            self.first + other.first,
            self.influential + other.influential,
            self.outlying + other.outlying,
            merge_each(self.groups, other.groups),
        )

    @property
    def robust_df(self) -> float:
        """Satterthwaite's, for the claim's robust variance: few, if a few rows give most of it."""
        squares, fourths = self.pulls.tolist()
        return float(3 * squares**2 / fourths) if fourths else math.inf

    @property
    def is_whole(self) -> bool:
        return len(self.sample.batch) == self.rows


def survey(fit: Fit, rows: Rows, contrast: Floats, keys: Sequence[str]) -> Survey:
    return fit.to_score(rows).total(partial(_summary, fit, contrast, keys))


def held(rows: Rows, batch: Batch) -> Rows:
    """Kept rows, to be fitted in place of them all."""
    return replace(rows, table=Table.of([batch]), count=len(batch))


def where_they_are(rows: Rows) -> AbstractContextManager[None]:
    """Passes over kept rows stay in this process."""
    return running_here() if rows.count <= SAMPLE_ROWS else nullcontext()


def is_linear(fit: Fit) -> bool:
    """Whether it models the mean of a measurement, so that a residual is a plain difference."""
    return isinstance(fit.family, LeastSquares | Remedy)


def residuals(fit: Fit, batch: Batch) -> Floats:
    """Which would be independent and alike in spread, were the model right. Of several, the last level's."""
    if isinstance(fit.family, LikelihoodFamily):
        return fit.family.residuals(fit, batch)[:, -1]
    plain = (
        fit.family.mended_residuals(fit, batch)
        if isinstance(fit.family, Remedy)
        else residuals_of(fit, batch)
    )
    return np.asarray(plain * np.sqrt(weights_of(batch)) / fit.solution.scale)


def robust_scores(fit: Fit, batch: Batch) -> tuple[Linear, Flags]:
    """And which rows decide their own fitted value. Those have no residual, so a typical one stands in."""
    scores = fit.family.robust_scores(fit, batch)
    alone = np.isnan(first_column(scores))
    if isinstance(scores, Factored):  # each row is its direction, scaled
        return replace(scores, scale=np.where(alone, np.sqrt(weights_of(batch)), scores.scale)), alone
    if alone.any():
        own = batch.take(alone)
        scores[alone] = (
            fit.solution.directions(fit.spec.design.matrix(own)) * np.sqrt(weights_of(own))[:, None]
        )
    return scores, alone


def _summary(fit: Fit, contrast: Floats, keys: Sequence[str], batch: Batch) -> Survey:
    scores, alone = robust_scores(fit, batch)
    cooks = np.minimum(squared_lengths(scores) / scores.shape[1], LARGEST_COOKS)
    direction = contrast @ fit.solution.from_coordinates
    squares = (scores @ (direction / math.hypot(*direction))) ** 2
    if alone.any():  # the only row of some level matters to that level alone
        cooks[alone] = np.where(squares[alone] > 1e-12, np.inf, 0)
    errors, counts = residuals(fit, batch), batch.frequencies
    # Huber's mended residuals are drawn in, so that all the far ones tie.
    distances = fit.family.distances(fit, batch) if isinstance(fit.family, Huber) else errors
    order = batch[ORDER] if ORDER in batch.columns else batch.rows
    among = round(fit.n) if batch.counts is None else 1  # with counts, n overstates the rows
    return Survey(
        len(batch),
        None if isinstance(fit.family, Logit) else meat_of(scores, batch),
        np.array([squares @ counts, squares**2 @ counts]),
        Kept.at(sample_rows(batch.rows, np.arange(len(batch)), size=SAMPLE_ROWS, among=among), batch),
        Kept.of(SAMPLE_ROWS, -order.astype(np.float64), batch),
        Kept.of(FEW_ROWS, _without_last_bits(cooks), batch),
        Kept.of(_OUTLYING_ROWS, np.abs(distances), batch),
        [GroupSums.of(batch[key], errors, batch.counts) for key in keys],
    )


def _without_last_bits(values: Floats) -> Floats:
    """So that rows which tie come in the same order on every machine."""
    return values.astype(np.float32).astype(np.float64)
