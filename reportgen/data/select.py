"""Dataset → the Table of one analysis: its variables computed, and its incomplete rows counted out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import field, replace
from enum import Enum, auto

import numpy as np
import polars as pl

from reportgen.batches.batch import Batch
from reportgen.batches.passes import Parts
from reportgen.batches.table import Table
from reportgen.data.dataset import ROW, Dataset, Kind
from reportgen.data.expressions.compiler import (
    compile_expression,
    compile_labels,
    compile_number,
    compile_order,
)
from reportgen.data.expressions.computed import Computed, days, value_fault
from reportgen.data.expressions.running import columns_read, evaluate, refuse_faults
from reportgen.data.ledger import LedgerLine
from reportgen.data.levels import Levels, label_of, order_levels
from reportgen.data.limits import MOST_LEVELS
from reportgen.data.subjects import SOURCE_ROW, Candidate, candidates_among
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.language.expressions import Expression, Name
from reportgen.language.spelling import spell
from reportgen.results import Unpublished

_COUNTS = "\0counts"
_LOSSES_NAMED = 4
_LARGEST_COUNT = 1e15  # beyond it, sums of floats are no longer exact


class Role(Enum):
    NUMBER = auto()  # text is a mistake
    CATEGORY = auto()  # numbers are labels too
    ANY = auto()  # as the column is; a date is a number of days from 1970
    ORDER = auto()  # as ANY, but labels such as 2024-03 are dates
    IDENTITY = auto()  # only tells equal values from unequal ones, by a hash, so there may be millions


@frozen
class Need:
    """A value that an analysis needs of every row."""

    expression: Expression
    role: Role
    key: str = ""  # its name in a batch, if not the expression's spelling
    if_text: str | None = None  # the hint when a NUMBER turns out to be text
    most_levels: int = MOST_LEVELS

    @property
    def name(self) -> str:
        return self.key or spell(self.expression)


@frozen
class Variable:
    """What prose, tables and axes need to know of a selected value."""

    name: str  # as typed, which is its name in results
    label: str  # as `label` gives it, else the name
    unit: str | None
    kind: Kind
    levels: tuple[str, ...] = ()  # those among the rows used, in order
    sizes: tuple[int, ...] = ()  # the cases in each level


@frozen
class Usage:
    """The rows of one analysis. With `counts`, these are numbers of cases. It always adds up."""

    n: int
    dropped: int = 0
    missing: dict[str, int] = field(default_factory=dict)  # by the first needed value that a row lacks
    left_out: dict[str, int] = field(default_factory=dict)  # by the analysis's own reason
    source: str | None = None
    rows: int | None = None  # with `counts`, how many rows of the source held these cases
    rules: Unpublished[tuple[LedgerLine, ...]] = ()  # of the source, that left rows out

    def with_losses(self, cause: str) -> str:
        """For a mistake about too few rows or levels: what cost the most rows comes first."""
        losses = [(line.rows, f"`{line.rule}` left out {line.rows:,}") for line in self.rules]
        losses += [(rows, f"{rows:,} lack `{name}`") for name, rows in self.missing.items()]
        in_order = [words for _rows, words in sorted(losses, key=lambda loss: -loss[0])]
        return f"{cause} ({', '.join(in_order[:_LOSSES_NAMED])})" if losses else cause


@frozen
class Selection:
    dataset: Dataset
    needs: tuple[Need, ...]
    variables: dict[str, Variable]  # by the need's name
    levels: dict[str, Levels]
    usage: Usage
    table: Table
    counts: Name | None = None

    def stored(self) -> Selection:
        """For many passes: the values are computed, and the labels coded, only once."""
        return replace(self, table=self.table.stored())

    def only(self, keys: Collection[str]) -> Selection:
        """The same rows from fewer columns: these, and any whose gaps left rows out."""
        missing = self.usage.missing
        needs = tuple(need for need in self.needs if need.name in keys or spell(need.expression) in missing)
        table = _Evaluation(self.dataset, _with_counts(needs, self.counts)).table(self.levels)
        return replace(self, needs=needs, table=table)

    def levels_of_whole(self, key: str) -> tuple[str, ...]:
        """The levels that numbers given without labels bind to: under `for each`, those of all groups."""
        dataset, memo = self.dataset, f"{key} among {', '.join(need.name for need in self.needs)}"
        if dataset.whole is not None and memo not in dataset.whole_levels:
            dataset.whole_levels[memo] = select(dataset.whole, self.needs).variables[key].levels
        return dataset.whole_levels.get(memo, self.variables[key].levels)


def select(dataset: Dataset, needs: Sequence[Need], counts: Name | None = None) -> Selection:
    """The rows that have every needed value. A row whose count is 0 stands for nothing."""
    evaluation = _Evaluation(dataset, _with_counts(needs, counts))
    census = evaluation.census()
    levels = {
        name: order_levels(sizes[name], evaluation.computed[name].declared)
        for name, sizes in census.sizes.items()
    }

    variables = {need.name: evaluation.variable(need, levels.get(need.name), census) for need in needs}
    usage = Usage(
        n=census.n,
        dropped=sum(census.missing.values()),
        missing=dict(census.missing),
        source=dataset.name,
        rows=dataset.store.rows if counts else None,
        rules=tuple(line for line in dataset.account.ledger if line.rows),
    )
    return Selection(dataset, tuple(needs), variables, levels, usage, evaluation.table(levels), counts)


def with_subjects(selection: Selection, but: Collection[str]) -> tuple[Table, list[Candidate]]:
    """Its rows, also with the keys of each column that may tell their subjects apart, `but` some.

    A row that lacks a key has one of its own. Rows that `stack` made of one row share the key `row`.
    """
    dataset = selection.dataset

    def filled(name: str) -> pl.Expr:
        return pl.col(name).fill_null(-0.5 - pl.col(ROW)) if dataset.store.nulls[name] else pl.col(name)

    keys = {
        candidate: filled(candidate.stored_as)
        for candidate in candidates_among(dataset.store.schema)
        if candidate.name in dataset.header and candidate.name not in but
    }
    if dataset.stacked:
        keys[Candidate(dataset.id_column or SOURCE_ROW, False)] = (pl.col(ROW) - 1) // dataset.copies * 1.0
    if not keys:
        return selection.table, []
    beside = {candidate.stored_as: values for candidate, values in keys.items()}
    return _Evaluation(dataset, _with_counts(selection.needs, selection.counts)).table(
        selection.levels, beside=beside
    ), list(keys)


def labels_at(dataset: Dataset, name: Name, rows: Sequence[int]) -> list[str]:
    """A column's values in a few rows: the labels behind an IDENTITY."""
    column = dataset.column(name)
    found = dict(dataset.store.where([ROW, column.name], pl.col(ROW).is_in(rows)).iter_rows()) if rows else {}
    return [label_of(found[row], column) for row in rows]


def select_all_rows(dataset: Dataset, needs: Sequence[Need], levels: dict[str, Levels]) -> Table:
    """New rows, coded as the fitted ones were. What is lacking is NaN, MISSING or UNKNOWN.

    Under `for each` a group may have none, and then there is one empty batch.
    """
    return _Evaluation(dataset, needs).table(levels, keeps_incomplete=True)


@frozen
class _Census:
    n: int
    missing: Counter[str]
    sizes: dict[str, pl.DataFrame]  # for each category, its values and their cases


class _Evaluation:
    """The needed values of each stored batch."""

    def __init__(self, dataset: Dataset, needs: Sequence[Need]) -> None:
        self.dataset = dataset
        self.needs = {need.name: need for need in needs}
        self.computed = {name: _compiled(need, dataset) for name, need in self.needs.items()}

    def table(
        self,
        levels: dict[str, Levels],
        keeps_incomplete: bool = False,
        beside: dict[str, pl.Expr] | None = None,
    ) -> Table:
        values = self._values(self.needs) | (beside or {})

        def to_batches(stored: pl.DataFrame) -> Iterator[Batch]:
            frame = evaluate(stored, values)
            if keeps_incomplete or (frame := _complete(frame)).height:
                yield _to_batch(frame, levels)

        return Table(Parts(self.dataset.store.parts(columns_read(values.values()))), (to_batches,))

    def census(self) -> _Census:
        """One pass that counts the rows, finds the levels and refuses values that cannot be analysed."""
        names = [name for name in self.computed if not self._is_plain(name)]
        values, faults = (
            self._values(names),
            [fault for name in names for fault in self.computed[name].faults],
        )
        categories = [name for name in names if self.computed[name].kind is Kind.CATEGORY]

        def count(stored: pl.DataFrame) -> _Census:
            refuse_faults(stored, faults, self.dataset)
            frame = evaluate(stored, values)
            complete = _complete(frame)
            sizes = {name: self._few_levels(name, _cases_by(name, complete)) for name in categories}
            return _Census(_cases(complete), self._missing(frame, names), sizes)

        def merge(first: _Census, second: _Census) -> _Census:
            both = {name: pl.concat([first.sizes[name], second.sizes[name]]) for name in categories}
            sizes = {name: self._few_levels(name, _cases_by(name, both[name])) for name in categories}
            return _Census(first.n + second.n, first.missing + second.missing, sizes)

        return self.dataset.store.total(columns_read(values.values(), faults), count, merge)

    def _values(self, names: Iterable[str]) -> dict[str, pl.Expr]:
        return {ROW: pl.col(ROW), **{name: self.computed[name].values for name in names}}

    def _missing(self, frame: pl.DataFrame, names: list[str]) -> Counter[str]:
        missing: Counter[str] = Counter()
        for name in names:
            if frame[name].has_nulls():
                lacking = frame[name].is_null()
                if cases := _cases(frame.filter(lacking)):
                    missing[spell(self.needs[name].expression)] += cases
                frame = frame.filter(~lacking)
        return missing

    def _few_levels(self, name: str, sizes: pl.DataFrame) -> pl.DataFrame:
        if len(sizes) > (most := self.needs[name].most_levels):
            expression = self.needs[name].expression
            raise Mistake(
                f"`{spell(expression)}` has more than {most:,} values, too many for a category",
                expression.span,
                "it looks like an id or a measurement; name a column that puts rows in groups",
            )
        return sizes

    def _is_plain(self, name: str) -> bool:
        """Whether it is a stored column of numbers in which there is nothing to find."""
        computed = self.computed[name]
        if computed.column is None or computed.kind is Kind.CATEGORY or computed.faults:
            return False
        return not self.dataset.store.nulls[computed.column.name] and not self.dataset.is_text(
            computed.column
        )

    def variable(self, need: Need, levels: Levels | None, census: _Census) -> Variable:
        def labelled(name: Name) -> str:
            column = self.dataset.find(name.text)
            return (column and column.label) or name.text

        computed = self.computed[need.name]
        unit = computed.column.unit if computed.column else None
        labels = levels.labels if levels else ()
        cases = dict(census.sizes[need.name].iter_rows()) if levels else {}
        sizes = tuple(cases[value] for value in levels.values) if levels else ()
        label = spell(need.expression, labelled)
        return Variable(spell(need.expression), label, unit, computed.kind, labels, sizes)


def _with_counts(needs: Sequence[Need], counts: Name | None) -> list[Need]:
    return [*needs, Need(counts, Role.NUMBER, _COUNTS)] if counts else list(needs)


def _compiled(need: Need, dataset: Dataset) -> Computed:
    if need.role is Role.NUMBER:
        computed = compile_number(need.expression, dataset, need.if_text)
    elif need.role is Role.ORDER:
        computed = compile_order(need.expression, dataset)
    elif need.role is Role.ANY:
        computed = compile_expression(need.expression, dataset)
    else:
        computed = compile_labels(need.expression, dataset)
    if need.role is Role.IDENTITY:  # 62 bits always read as a finite float, which a table can sort
        hashed = (computed.values.hash() // 4).reinterpret(dtype=pl.Float64)
        return replace(computed, values=pl.when(computed.values.is_not_null()).then(hashed), kind=Kind.NUMBER)
    if computed.kind is Kind.DATE:
        return replace(computed, values=days(computed.values))
    if need.name == _COUNTS:
        count = computed.values
        is_bad = (count < 0) | (count != count.floor()) | (count > _LARGEST_COUNT)
        fault = value_fault(
            is_bad, count, need.expression, "which is not a count", "counts are whole, from 0 up"
        )
        return replace(computed, faults=(*computed.faults, fault))
    return computed


def _cases(frame: pl.DataFrame) -> int:
    return int(frame[_COUNTS].fill_null(1).sum()) if _COUNTS in frame else frame.height


def _cases_by(name: str, frame: pl.DataFrame) -> pl.DataFrame:
    if _COUNTS in frame:
        return frame.group_by(frame[name]).agg(pl.col(_COUNTS).sum().cast(pl.Int64))
    return frame[name].value_counts(name=_COUNTS).cast({_COUNTS: pl.Int64})


def _complete(frame: pl.DataFrame) -> pl.DataFrame:
    if any(column.has_nulls() for column in frame):
        frame = frame.drop_nulls()
    return frame.filter(frame[_COUNTS] > 0) if _COUNTS in frame else frame


def _to_batch(frame: pl.DataFrame, levels: dict[str, Levels]) -> Batch:
    columns = {
        column.name: levels[column.name].codes(column) if column.name in levels else column.to_numpy()
        for column in frame
    }
    rows = columns.pop(ROW).astype(np.int64, copy=False)
    counts = columns.pop(_COUNTS, None)
    return Batch(columns, rows, None if counts is None else counts.astype(np.float64, copy=False))
