"""What the record keeps of the fitted rows, for later rows to be compared with.

The names of the fields are the stored format: one may be added, with a default, but never renamed or removed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields

import numpy as np

from reportgen.arrays import Floats
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.passes import running_here
from reportgen.batches.table import Table
from reportgen.data.dataset import Kind
from reportgen.data.select import Need, Role, Selection, select
from reportgen.frozen import frozen
from reportgen.language.expressions import Expression, Name
from reportgen.language.plan import walk
from reportgen.models.discriminant import DiscriminantRule
from reportgen.models.fit import Fit
from reportgen.models.monitoring.performance import measure
from reportgen.models.monitoring.scoring import SCORE, Scorer, rounded_beside
from reportgen.stats.sample import uniform_by_row
from reportgen.stats.stability import classes_of, distinct_deciles, merged_starts

EXACT_ROWS = 100_000  # beyond them, deciles come from a seeded sample of about as many
_MOST_VALUES = 5_000_000  # in that sample, so that a wide model's is shorter


@frozen
class Spread:
    """Cases among a category's levels, or among the classes that the cuts make of a number."""

    cases: Floats
    cuts: Floats | None = None
    levels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        classes = len(self.levels) if self.cuts is None else len(self.cuts) + 1
        is_ordered = self.cuts is None or (np.diff(self.cuts, prepend=-np.inf) > 0).all()
        if self.cases.shape != (classes,) or not (is_ordered and self.cases.min() >= 0 < self.cases.sum()):
            raise ValueError("the classes do not match their cases")

    @classmethod
    def of(cls, values: Floats, counts: Floats | None, fewest: int) -> Spread:
        """Neighbouring classes merge until each has the `fewest` cases."""
        cuts = distinct_deciles(values, counts)
        cases = np.bincount(classes_of(values, cuts), counts, len(cuts) + 1).astype(np.float64)
        starts = np.array(merged_starts(cases, lambda total: bool(total >= fewest)))
        return cls(np.add.reduceat(cases, starts), cuts[starts[1:] - 1])

    def count(self, values: Floats, counts: Floats | None) -> Floats:
        """Other rows, in the same classes. A value that is lacking is in none."""
        is_there = values >= 0 if self.cuts is None else ~np.isnan(values)
        classes = values[is_there] if self.cuts is None else classes_of(values[is_there], self.cuts)
        cases = np.bincount(classes, None if counts is None else counts[is_there], len(self.cases))
        return cases.astype(np.float64)


@frozen
class Input:
    expression: Expression
    label: str
    kind: Kind
    spread: Spread

    @property
    def need(self) -> Need:
        return Need(self.expression, Role.ANY)


@frozen
class Figures:
    """How the model did on the rows that it was fitted to. They are named as in `Performance`."""

    observed: float | None = None
    expected: float | None = None
    auc: float | None = None
    gini: float | None = None
    ks: float | None = None
    brier: float | None = None
    rmse: float | None = None
    error_rate: float | None = None
    weighted_error: float | None = None


@frozen
class Baseline:
    n: int
    sampled: int | None  # how many cases the deciles and figures come from, if not from all
    figures: Figures
    score: Spread
    inputs: dict[str, Input]


def baseline_of(model: Fit | DiscriminantRule, fitted: Selection, fewest: int) -> Baseline:
    """No class of a number has under the `fewest` cases, so that no cut is one person's extreme."""
    scorer = Scorer(model)
    fitted, needs = _with_inputs(scorer, fitted)
    rows = sample_of(fitted.table, min(fitted.usage.n, fitted.dataset.store.rows), len(fitted.needs))
    scored = Batch(scorer.scored(rows), rows.rows, rows.counts)
    with running_here():
        found = measure(Table.of([scored]), scorer, 0.05, with_slope=False)
    figures = {field.name: getattr(found, field.name) for field in fields(Figures)}
    if scorer.task == "amount":
        # A mean of 0 must hold no rounding error, which no other machine would repeat.
        means = rounded_beside(np.array([found.observed, found.expected]), found.rmse or 0, places=8)
        figures["observed"], figures["expected"] = (means + 0.0).tolist()
    if scorer.task == "group":
        levels = scorer.response.levels
        score = Spread(np.bincount(scored[SCORE], rows.counts, len(levels)).astype(np.float64), levels=levels)
    else:
        score = Spread.of(scored[SCORE], rows.counts, fewest)
    inputs = {}
    for need in needs:
        variable = fitted.variables[need.name]
        if variable.levels:
            spread = Spread(np.array(variable.sizes, dtype=np.float64), levels=variable.levels)
        else:
            spread = Spread.of(rows[need.name], rows.counts, fewest)
        inputs[need.name] = Input(need.expression, variable.label, variable.kind, spread)
    n = fitted.usage.n
    return Baseline(n, found.outcomes if found.outcomes < n else None, Figures(**figures), score, inputs)


def sample_of(table: Table, rows: int, width: int = 1) -> Batch:
    """All the table's `rows` if they are few enough, or else a seeded sample that no batch size changes."""
    if (share := min(EXACT_ROWS, _MOST_VALUES // width) / rows) < 1:
        table = table.where(lambda batch: uniform_by_row(batch.rows) < share)
    return concatenate(list(table.batches()))


def _with_inputs(scorer: Scorer, fitted: Selection) -> tuple[Selection, list[Need]]:
    """An input is a column: `x`, for the terms log(x) and x². If that would lose rows, it is the term."""
    factors = scorer.spec.predictor_needs
    inputs = {need.name: need for factor in factors for need in _columns_behind(factor, fitted)}
    if not (further := [need for name, need in inputs.items() if name not in fitted.variables]):
        return fitted, list(inputs.values())
    wider = select(fitted.dataset, [*fitted.needs, *further], fitted.counts)
    return (wider, list(inputs.values())) if wider.usage.n == fitted.usage.n else (fitted, factors)


def _columns_behind(factor: Need, fitted: Selection) -> Iterator[Need]:
    columns = [(name, fitted.dataset.find(name.text)) for name in walk(factor.expression, Name)]
    are_numbers = all(
        column and column.kind is Kind.NUMBER and not column.has_strays for _, column in columns
    )
    if are_numbers and not fitted.variables[factor.name].levels:
        yield from (Need(name, Role.ANY) for name, _ in columns)
    else:
        yield factor
