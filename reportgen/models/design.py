"""A formula → the columns of its design matrix, with categories coded as R codes them."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import chain, product
from math import ceil, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats, Integers, slices
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table
from reportgen.data.dataset import Kind
from reportgen.data.select import Need, Role, Usage, Variable
from reportgen.errors import Mistake, listed
from reportgen.frozen import frozen
from reportgen.language.expressions import Binary, Formula, Term
from reportgen.language.spelling import spell
from reportgen.stats.compact import Coded, Predictors
from reportgen.stats.scatter import Scatter, first_dependence, raw_lengths, uncentred_factor

INTERCEPT = "intercept"
MOST_COLUMNS = 1_000
_BLOCK_VALUES = 2**20
_MANY_LEVELS = 30  # from here on, summing by level is quicker than a column for each

Piece = tuple[str, int | None]  # a batch's key, and for a category the level that the column marks


@frozen
class DesignColumn:
    """The product of its parts."""

    name: str  # in results: education:type[prof]
    label: str  # in reports: Years of school × Kind of job [prof]
    term: Term
    parts: tuple[Piece, ...]
    marks_a_mean: bool  # its term has a column for every level, and so stands in for the intercept

    @property
    def is_numeric(self) -> bool:
        """No part of it marks a level."""
        return all(level is None for _key, level in self.parts)

    @property
    def is_one_number(self) -> bool:
        return self.is_numeric and len(self.parts) == 1

    def values(self, batch: Batch) -> NDArray[Any]:
        factors = (batch[key] if level is None else batch[key] == level for key, level in self.parts)
        return reduce(operator.mul, factors)


@frozen
class Design:
    intercept: bool
    columns: tuple[DesignColumn, ...]  # the intercept is not among them
    variables: dict[str, Variable]  # the terms' factors, by their keys in a batch

    @property
    def names(self) -> tuple[str, ...]:
        """Of the coefficients: the intercept first, if there is one."""
        return (INTERCEPT,) * self.intercept + tuple(column.name for column in self.columns)

    @property
    def equation_labels(self) -> list[str]:
        """Of the coefficients; the intercept's is empty."""
        return [""] * self.intercept + [column.label for column in self.columns]

    @property
    def is_saturated(self) -> bool:
        """Categories alone, with a coefficient for every combination of levels, assume no shape."""
        return prod(len(variable.levels) for variable in self.variables.values()) == len(self.names)

    @property
    def spans_constant(self) -> bool:
        return self.intercept or any(column.marks_a_mean for column in self.columns)

    @property
    def categories(self) -> list[str]:
        return [key for key, variable in self.variables.items() if variable.kind is Kind.CATEGORY]

    def columns_of(self, term: Term) -> Integers:
        return np.array(self._by_term.get(term, []), dtype=np.int64)

    @cached_property
    def _by_term(self) -> dict[Term, list[int]]:
        by_term: dict[Term, list[int]] = {}
        for index, column in enumerate(self.columns):
            by_term.setdefault(column.term, []).append(index)
        return by_term

    def main_column(self, key: str) -> int | None:
        """The column that is just this numeric factor."""
        return next((at for at, column in enumerate(self.columns) if column.parts == ((key, None),)), None)

    def label_of(self, term: Term) -> str:
        return " × ".join(self.variables[spell(factor)].label for factor in term.factors)

    def matrix(self, batch: Batch, *more: Floats) -> Floats:
        """Rows × columns, without the intercept's, and then any `more`. The caller may write to it."""
        return _matrix(self.columns, batch, more)

    @cached_property
    def absorbed(self) -> range:
        """The columns of the largest category that is a term by itself, if it has many levels."""
        marks: dict[str, list[int]] = {}
        for index, column in enumerate(self.columns):
            if len(column.parts) == 1 and not column.is_numeric:
                marks.setdefault(column.parts[0][0], []).append(index)
        most = max(marks.values(), key=len, default=[])
        return range(most[0], most[-1] + 1) if len(most) >= _MANY_LEVELS else range(0)

    def compact(self, batch: Batch, *more: Floats) -> Predictors:
        """The same as `matrix`, but the `absorbed` columns are never written out."""
        if not (marks := self.absorbed):
            return self.matrix(batch, *more)
        key = self.columns[marks.start].parts[0][0]
        numbers = _matrix(self.columns[: marks.start] + self.columns[marks.stop :], batch, more)
        codes, levels = batch[key].astype(np.int64, copy=False), len(self.variables[key].levels)
        return Coded(numbers, codes, levels, marks.start, np.zeros(len(marks)))

    def less(self, centre: Floats, batch: Batch, compact: bool = True) -> Predictors:
        """`compact` or `matrix`, less a row. Plain columns are then written just once."""
        if compact and self.absorbed:
            return self.compact(batch) - centre
        matrix = np.empty((len(batch), len(self.columns)), order="F")
        for column, mean, place in zip(self.columns, centre, matrix.T, strict=True):
            np.subtract(column.values(batch), mean, out=place)
        return matrix

    def blocks(self, batch: Batch, beside: int = 0, compact: bool = False) -> list[Batch]:
        """The batch, in even pieces short enough that the matrix, and any columns `beside` it, stay small."""
        width = max(len(self.columns) + beside, 1)
        if compact and self.absorbed:  # each block costs as much as levels³, so they are few
            width = max((width - len(self.absorbed)) // 2, 1)
        rows, most = max(len(batch), 1), max(_BLOCK_VALUES // width, 4 * width)
        return [batch.take(part) for part in slices(rows, ceil(rows / ceil(rows / most)))]

    def in_blocks(self, table: Table, beside: int = 0, compact: bool = False) -> Table:
        return table.split(lambda batch: self.blocks(batch, beside, compact))

    def refuse_dependent(self, scatter: Scatter) -> None:
        """`scatter` is that of `matrix`; any further columns are ignored."""
        size = len(self.columns)
        r = scatter.r if self.intercept else uncentred_factor(scatter)
        if found := first_dependence(r[:size, :size], raw_lengths(scatter)[:size]):
            column, others = self.columns[found.column], [self.columns[index] for index in found.on]
            raise _collinear(column, others) if others else _constant(column)


def predictor_needs(formula: Formula) -> list[Need]:
    """What the right-hand side needs of each row."""
    factors = {spell(factor): factor for term in formula.terms for factor in term.factors}
    return [Need(factor, Role.ANY) for factor in factors.values()]


def build_design(formula: Formula, selected: Mapping[str, Variable]) -> Design:
    """`selected` includes `predictor_needs(formula)`, from at least one row."""
    variables = {need.name: selected[need.name] for need in predictor_needs(formula)}
    _refuse_single_levels(formula, variables)
    codings = list(_codings(formula, variables))
    widths = [prod(map(len, coding)) for coding in codings]
    if sum(widths) > MOST_COLUMNS:
        raise Mistake(
            f"this model has {sum(widths):,} coefficients, and the limit is {MOST_COLUMNS:,}",
            formula.terms[widths.index(max(widths))].span,
            "drop an interaction, or merge levels with `derive`",
        )
    columns = tuple(
        _column(term, parts[::-1], variables, all(choices[0][1] == 0 for choices in coding))
        for term, coding in zip(formula.terms, codings, strict=True)
        for parts in product(*reversed(coding))  # the first factor's levels change fastest
    )
    design = Design(formula.intercept, columns, variables)
    _refuse_repeated_names(design)
    return design


def refuse_too_few_rows(formula: Formula, usage: Usage, coefficients: int) -> None:
    if usage.n <= coefficients:
        cause = f"too few rows: this model needs at least {coefficients + 1:,}, and has {usage.n:,}"
        hint = "add rows, or use fewer terms"
        if coefficients > len(formula.terms) + formula.intercept:
            hint += "; a column of text is a category, and each of its levels takes a coefficient"
        raise Mistake(usage.with_losses(cause), formula.span, hint)


def _matrix(columns: Sequence[DesignColumn], batch: Batch, more: Sequence[Floats]) -> Floats:
    matrix = np.empty((len(batch), len(columns) + len(more)), order="F")
    for index, values in enumerate(chain((column.values(batch) for column in columns), more)):
        matrix[:, index] = values
    return matrix


def _codings(formula: Formula, variables: Mapping[str, Variable]) -> Iterator[list[list[Piece]]]:
    """For each term, each factor's parts.

    A category loses its first level when an earlier term covers the rest of this term (Chambers and
    Hastie, Statistical Models in S, 2.4.1). Without an intercept, the first lone category keeps them all.
    """
    earlier: list[set[str]] = [set()]
    stands_in_for_intercept = not formula.intercept
    for term in formula.terms:
        keys = [spell(factor) for factor in term.factors]
        coding: list[list[Piece]] = []
        for key in keys:
            if variables[key].kind is not Kind.CATEGORY:
                coding.append([(key, None)])
                continue
            covered = any(set(keys) - {key} <= other for other in earlier)
            first = 1 if covered and not (stands_in_for_intercept and len(keys) == 1) else 0
            coding.append([(key, level) for level in range(first, len(variables[key].levels))])
            stands_in_for_intercept = False
        earlier.append(set(keys))
        yield coding


def _column(
    term: Term, parts: Sequence[Piece], variables: Mapping[str, Variable], marks_a_mean: bool
) -> DesignColumn:
    names, labels = [], []
    for key, level in parts:
        variable = variables[key]
        mark = "" if level is None else f"[{variable.levels[level]}]"
        names.append(variable.name + mark)
        labels.append(f"{variable.label} {mark}".rstrip())
    return DesignColumn(":".join(names), " × ".join(labels), term, tuple(parts), marks_a_mean)


def _refuse_single_levels(formula: Formula, variables: Mapping[str, Variable]) -> None:
    for need in predictor_needs(formula):
        variable, span = variables[need.name], need.expression.span
        if variable.kind is Kind.CATEGORY and len(variable.levels) == 1:
            cause = f"`{variable.name}` is constant: every row used is `{variable.levels[0]}`"
            raise Mistake(cause, span, "remove it from the formula")


def _refuse_repeated_names(design: Design) -> None:
    taken = {INTERCEPT} if design.intercept else set()
    for column in design.columns:
        if column.name in taken:
            cause = f"two coefficients would both be called `{column.name}`"
            raise Mistake(cause, column.term.span, "give the column another name with `derive`")
        taken.add(column.name)


def _constant(column: DesignColumn) -> Mistake:
    cause = f"`{column.name}` is constant in the rows used, so its coefficient cannot be estimated"
    return Mistake(cause, column.term.span, "remove it from the formula")


def _collinear(column: DesignColumn, others: Sequence[DesignColumn]) -> Mistake:
    names = listed(f"`{other.name}`" for other in others)
    hint = f"remove `{spell(column.term)}`, or a term that it depends on"
    match column.term.factors:
        case (Binary("^", base),):
            hint += f"; if `{spell(base)}` is far from 0, first subtract a typical value with `derive`"
        case (_, _, *_) if all(level is not None for key, level in column.parts):
            hint += "; an interaction of categories needs its main effects (`a * b`)"
    cause = f"`{column.name}` is collinear with {names}, so their coefficients cannot be told apart"
    return Mistake(cause, column.term.span, hint)
