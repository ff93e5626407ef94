"""New cases for `predict`, `validate` and `invert`: typed in the spec, or the rows of a source."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.analyses.verb import Export, Study
from reportgen.arrays import Flags, Floats, Integers
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.table import Table
from reportgen.data.dataset import ROW, Dataset, names_like
from reportgen.data.expressions.computed import spelt
from reportgen.data.levels import MISSING, UNKNOWN
from reportgen.data.select import Need, Selection, select_all_rows
from reportgen.document.translation import _
from reportgen.errors import Mistake, did_you_mean, listed
from reportgen.frozen import frozen
from reportgen.language.expressions import Name
from reportgen.language.plan import Assignment, Clause, Source, walk
from reportgen.language.spelling import spell, typed_name
from reportgen.models.fit import Answers


@frozen
class NewRows:
    """Every row of one clause, whether or not it has what the model needs."""

    dataset: Dataset
    needs: tuple[Need, ...]
    table: Table
    typed: tuple[Assignment, ...]  # empty for a source

    def usable(self, batch: Batch) -> Flags:
        lacking = [np.logical_or(*_faults(batch[need.name])) for need in self.needs]
        return np.asarray(~np.any(lacking, axis=0))

    def usable_rows(self, batch: Batch) -> Batch:
        return batch.take(self.usable(batch))

    def first_fault(self, batch: Batch) -> Integers:
        """2i where need i is missing, 2i + 1 where it has an unknown level, and −1 for a usable row."""
        first = np.full(len(batch), -1)
        faults = [fault for need in self.needs for fault in _faults(batch[need.name])]
        for position, fault in reversed(list(enumerate(faults))):
            first[fault] = position
        return first

    def losses(self, cases: Floats) -> tuple[dict[str, int], dict[str, int]]:
        """From the cases with each `first_fault`, a Usage's `missing` and `left_out`."""
        missing, unknown = {}, {}
        for need, (lacking, strange) in zip(
            self.needs, cases.reshape(-1, 2).astype(int).tolist(), strict=True
        ):
            name = spell(need.expression)
            if lacking:
                missing[name] = lacking
            if strange:
                unknown[_("{name} has a level that the fitted rows lack").format(name=name)] = strange
        return missing, unknown

    def reasons(self, batch: Batch) -> pl.Series:
        """Why each row has no result; null where it has one."""
        faults = (
            _("{name} is missing, or cannot be read or computed"),
            _("{name} has a level that the fitted rows lack"),
        )
        told = [fault.format(name=spell(need.expression)) for need in self.needs for fault in faults]
        return pl.Series("note", [None, *told], pl.String).gather(self.first_fault(batch) + 1)

    def first(self, rows: int) -> Batch:
        """The rows that the report itself shows."""
        batches: list[Batch] = []
        for batch in self.table.batches():
            batches.append(batch)
            if sum(map(len, batches)) >= rows:
                break
        return concatenate(batches).take(slice(rows))

    def export(self, file_name: str, answer: Callable[[Batch], Answers]) -> Export:
        """`answer` is given only the usable rows; the others get their reason."""

        def answered(batch: Batch) -> pl.DataFrame:
            usable = self.usable(batch)
            answers = pl.DataFrame([_column(*each) for each in answer(batch.take(usable)).items()])
            if not usable.all():
                positions = pl.Series(np.cumsum(usable) - 1).set(pl.Series(~usable), None)
                answers = pl.DataFrame([column.gather(positions) for column in answers])
            return answers.hstack([self.reasons(batch)])

        def frames() -> Iterator[pl.DataFrame]:
            names = self.dataset.store.frames([self.dataset.id_column or ROW])
            for answers, name in zip(self.table.map(answered), names, strict=True):
                yield pl.DataFrame([_named(name.to_series(), self.dataset), *answers])

        return Export(file_name, frames)


def new_rows(clause: Clause, needs: Sequence[Need], fitted: Selection, study: Study) -> NewRows:
    """Values typed in the spec must all be usable; a source's rows need not be."""
    typed = clause.all(Assignment)
    dataset = _prepared(clause, fitted, study)
    names = _names(needs, fitted.dataset)
    _refuse_unused(typed, names, fitted.dataset)
    for name in names:
        if dataset.find(name) is None:
            raise _not_given(name, dataset, clause, fitted.dataset)
    if dataset.store.rows == 0 and (study.sources.group is None or clause.keyword == "validate"):
        raise Mistake(f"{dataset.name} has no rows", clause.span, f"add rows, or remove `{clause.keyword}`")
    rows = NewRows(dataset, tuple(needs), select_all_rows(dataset, needs, fitted.levels), typed)
    if typed:
        _refuse_unusable(rows, clause, fitted)
    return rows


def can_compute(clause: Clause, need: Need, fitted: Selection, study: Study) -> bool:
    """Whether the clause's rows have the columns of a value that they may lack."""
    dataset = _prepared(clause, fitted, study)
    return all(dataset.find(name) for name in _names([need], fitted.dataset))


def _prepared(clause: Clause, fitted: Selection, study: Study) -> Dataset:
    return study.sources.new_rows(clause.all(Assignment) or clause.first(Source), fitted.dataset)


def _names(needs: Sequence[Need], fitted: Dataset) -> list[str]:
    names = walk(tuple(need.expression for need in needs), Name)
    return list(dict.fromkeys(column.name for name in names if (column := fitted.find(name.text))))


def _refuse_unused(typed: Sequence[Assignment], names: Sequence[str], fitted: Dataset) -> None:
    usable = fitted.with_ingredients(names)
    for name in (assignment.name for assignment in typed):
        if not names_like(name.text, usable):
            hint = did_you_mean(name.text, usable, "values that it takes")
            raise Mistake(f"the model does not use `{name.text}`", name.span, hint)


def _not_given(name: str, dataset: Dataset, clause: Clause, fitted: Dataset) -> Mistake:
    if names_like(name, dataset.header):
        return Mistake(f"{dataset.name} has more than one column `{name}`", clause.span, "rename one of them")
    parts = [part for part in fitted.with_ingredients([name])[1:] if not dataset.find(part)]
    instead = f", or {listed(f'`{part}`' for part in parts)} from which it comes" if parts else ""
    if clause.all(Assignment):
        hint = f"add `{typed_name(name)} = …`{instead}"
        return Mistake(f"`{clause.keyword}` needs a value of `{name}`", clause.span, hint)
    hint = f"add that column{instead}; its columns are {listed(dataset.header)}"
    return Mistake(f"{dataset.name} has no column `{name}`", clause.first(Source).span, hint)


def _refuse_unusable(rows: NewRows, clause: Clause, fitted: Selection) -> None:
    batch = rows.first(1)
    for need in rows.needs:
        missing, unknown = _faults(batch[need.name])
        name = spell(need.expression)
        if missing.any():
            raise Mistake(f"`{name}` cannot be computed from these values", clause.span, "give other values")
        if unknown.any():
            hint = f"the levels are {listed(fitted.variables[need.name].levels)}"
            raise Mistake(f"the fitted rows have no such level of `{name}`", clause.span, hint)


def _column(name: str, values: NDArray[Any]) -> pl.Series:
    if values.dtype == object:  # labels
        return pl.Series(name, values.tolist(), pl.String)
    return pl.Series(name, values, nan_to_null=True)


def _named(names: pl.Series, dataset: Dataset) -> pl.Series:
    if dataset.id_column is None:
        return names.alias("row")
    return names.alias("id") if names.dtype == pl.String else pl.select(id=spelt(pl.lit(names))).to_series()


def _faults(values: NDArray[Any]) -> tuple[Flags, Flags]:
    """Which values are missing, and which are unknown levels."""
    if values.dtype == np.float64:
        return ~np.isfinite(values), np.zeros(len(values), dtype=bool)
    return values == MISSING, values == UNKNOWN
