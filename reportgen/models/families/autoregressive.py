"""Errors that each carry over a share ρ of the one before, AR(1), by restricted maximum likelihood.

Rows k steps apart have the correlation ρᵏ, so the likelihood needs only the sums of products of each row
with the one before it, merged for each k.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.arrays import Floats, sums_of_products
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.table import Table, merge_each
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.models.families.generalised import (
    Remedy,
    Whitened,
    coordinates_of,
    likeliest,
    residuals_of,
    starting_fit,
    weights_of,
)
from reportgen.models.families.least_squares import LeastSquares
from reportgen.models.fit import Answers, Fit, Rows
from reportgen.models.spec import CLUSTER, ORDER, RESPONSE, WEIGHT, ModelSpec
from reportgen.stats.compact import Predictors

_GRID = np.linspace(-6, 6, 25)  # of atanh ρ
_BEFORE, _GAP = "\0before", "\0gap"  # a prefix for the previous row's values; the time since it, or 0
_ONE_STEP = 1.5  # times the least gap: months and years differ a little in length
_OFF_STEP = 0.2
_LEAST_DF = 3
_COPIES = 3  # of a block's columns, that a pass works on beside the block itself


@frozen
class Autoregressive(Remedy):
    """The rows are in the order of ORDER, or else of the file. The solution's scale is the errors' own SD."""

    by_cluster: bool = False  # each cluster is a series of its own
    correlation: float = 0.0  # ρ
    step: float | None = 1.0  # in ORDER; None where rows are unevenly spaced, and count as one step apart
    gaps: int = 0  # how often a row is more than one step after the last

    @property
    def is_at_limit(self) -> bool:
        """The likelihood was still rising as ρ neared 1 or −1."""
        return abs(self.correlation) >= math.tanh(_GRID[-1])

    def fit(self, spec: ModelSpec, rows: Rows) -> Fit:
        start = starting_fit(spec, rows, "errors ar1")
        pairs = self.in_context(start, rows).table
        spaced = replace(self, step=_step(pairs))
        by_lag = pairs.total(partial(spaced._products, start), _merge_by_lag)
        if start.n - start.solution.width < _LEAST_DF or not any(by_lag):
            cause = "too few rows follow one another to estimate the correlation of their errors"
            raise Mistake(cause, spec.formula.span, "add rows, or remove `errors ar1`")
        lags = np.array(list(by_lag))
        counts, products = (np.array(part) for part in zip(*by_lag.values(), strict=True))
        whitened = partial(_whitened, lags, counts, products)
        best = likeliest(whitened, _GRID, start.n)
        family = replace(spaced, correlation=math.tanh(best), gaps=int(counts[lags > 1].sum()))
        return whitened(best).fit(start, family, whitened, _GRID)

    def in_context(self, fit: Fit, rows: Rows) -> Rows:
        """In order, each with the values of the row before."""
        table = rows.table
        if ORDER in next(table.batches()).columns:
            table = table.sorted(ORDER)
        if self.by_cluster:
            table = table.sorted(CLUSTER)
        design = fit.spec.design
        blocks = design.in_blocks(table, beside=_COPIES * len(design.names))
        return replace(rows, table=Table.of(self._paired(fit.spec, rows, blocks)))

    def mended_residuals(self, fit: Fit, batch: Batch) -> Floats:
        """The part of each residual that the one before does not foretell."""
        innovations = self._innovations(batch, residuals_of(fit, batch), residuals_of(fit, _before(batch)))
        return np.asarray(innovations / np.sqrt(weights_of(batch)))

    def scores(self, fit: Fit, batch: Batch) -> Floats:
        z = self._innovations(batch, coordinates_of(fit, batch), coordinates_of(fit, _before(batch)))
        return np.asarray((z[:-1] * z[-1]).T)

    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        """For a time far from any that was fitted: no residual is carried forward."""
        return LeastSquares().answers(fit, x, batch, alpha)

    def _lags(self, batch: Batch) -> Floats:
        return np.asarray(np.sign(batch[_GAP]) if self.step is None else np.rint(batch[_GAP] / self.step))

    def _innovations(self, batch: Batch, now: Floats, before: Floats) -> Floats:
        carried = _carried(self.correlation, self._lags(batch))
        now, before = now * np.sqrt(weights_of(batch)), before * np.sqrt(weights_of(_before(batch)))
        return np.asarray((now - carried * before) / np.sqrt(1 - carried**2))

    def _products(self, start: Fit, batch: Batch) -> dict[float, tuple[int, Floats]]:
        """For each lag, its number of rows and the sums of products of (z, the z before)."""
        z = np.vstack([coordinates_of(start, b) * np.sqrt(weights_of(b)) for b in (batch, _before(batch))])
        lags = self._lags(batch)
        parts = ((lag, z[:, lags == lag]) for lag in np.unique(lags).tolist())
        return {lag: (part.shape[1], sums_of_products(part, part)) for lag, part in parts}

    def _paired(self, spec: ModelSpec, rows: Rows, in_order: Table) -> Iterator[Batch]:
        last = None
        for batch in in_order.batches():
            before = concatenate([last or batch.take(slice(1)), batch.take(slice(-1))])
            follows = before.rows != batch.rows
            if self.by_cluster:
                follows &= before[CLUSTER] == batch[CLUSTER]
            gap = batch[ORDER] - before[ORDER] if ORDER in batch.columns else np.ones(len(batch))
            for at in np.flatnonzero(follows & (gap == 0))[:1]:
                raise _tied(spec, rows.place(int(before.rows[at])), rows.place(int(batch.rows[at])))
            kept = [key for key in (*spec.predictors, RESPONSE, WEIGHT) if key in batch.columns]
            more = {_BEFORE + key: before[key] for key in kept} | {_GAP: np.where(follows, gap, 0.0)}
            yield Batch({**batch.columns, **more}, batch.rows)
            last = batch.take(slice(-1, None))


def _before(batch: Batch) -> Batch:
    keys = (key for key in batch.columns if key.startswith(_BEFORE))
    return Batch({key.removeprefix(_BEFORE): batch[key] for key in keys}, batch.rows)


def _carried(correlation: float, lags: Floats) -> Floats:
    """The first row of a series has the lag 0, and carries nothing over."""
    return np.where(lags > 0, correlation**lags, 0.0)


def _whitened(lags: Floats, counts: Floats, products: Floats, atanh: float) -> Whitened:
    """Σ (z − φ z₋)(z − φ z₋)' / (1 − φ²), where φ = ρᵏ (Prais and Winsten, 1954)."""
    carried, size = _carried(math.tanh(atanh), lags), products.shape[1] // 2
    mix = np.array([np.ones(len(lags)), -carried]) / np.sqrt(1 - carried**2)
    total = np.einsum("ak,bk,kaibj->ij", mix, mix, products.reshape(-1, 2, size, 2, size))
    return Whitened.of(total, float(counts @ np.log1p(-(carried**2))))


def _step(pairs: Table) -> float | None:
    """The usual gap between neighbours, if every gap is about a whole number of them."""
    gaps = pairs.derive(lambda batch: {_GAP: batch[_GAP]})
    least = gaps.total(lambda batch: float(batch[_GAP].min(where=batch[_GAP] > 0, initial=np.inf)), min)

    def single_steps(batch: Batch) -> tuple[float, int]:
        single = batch[_GAP][(batch[_GAP] > 0) & (batch[_GAP] < _ONE_STEP * least)]
        return float(single.sum()), len(single)

    length, count = gaps.total(single_steps, merge_each)
    step = float(length / count) if count else 1.0
    off = gaps.total(lambda batch: float(np.abs((batch[_GAP] / step + 0.5) % 1 - 0.5).max()), max)
    return step if off <= _OFF_STEP else None


def _merge_by_lag(
    first: dict[float, tuple[int, Floats]], second: dict[float, tuple[int, Floats]]
) -> dict[float, tuple[int, Floats]]:
    return first | {
        lag: merge_each(first[lag], sums) if lag in first else sums for lag, sums in second.items()
    }


def _tied(spec: ModelSpec, first: str, second: str) -> Mistake:
    return Mistake(
        f"`errors ar1` needs one row at each time, but {first} and {second} tie in `order by`",
        spec.formula.span,
        "if there are several series, name the column that tells them apart with `cluster COLUMN`",
    )
