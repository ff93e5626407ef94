"""`validate`: labelled cases that had no part in fitting a rule."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.analyses.shared.new_rows import NewRows, can_compute, new_rows
from reportgen.analyses.shared.privacy import refuse_small_groups
from reportgen.analyses.verb import Study, Summarised
from reportgen.arrays import Floats
from reportgen.batches.batch import Batch
from reportgen.batches.table import Table, merge_each
from reportgen.data.dataset import ROW
from reportgen.data.levels import UNKNOWN, level_label
from reportgen.data.select import Need, Role, Selection, Usage
from reportgen.errors import Mistake, did_you_mean
from reportgen.frozen import frozen
from reportgen.language.expressions import Name
from reportgen.language.plan import Statement, walk

_COUNTS = "\0test counts"


@frozen
class LabelledCases:
    source: str
    selection: Selection  # the rows that have every needed value, and no level that the fitted rows lack
    sizes: Floats  # of the groups among them

    @property
    def table(self) -> Table:
        return self.selection.table

    @property
    def usage(self) -> Usage:
        return self.selection.usage


def labelled_cases(
    statement: Statement, group: Need, predictors: Sequence[Need], fitted: Selection, study: Study
) -> LabelledCases | None:
    """Where the statement has `counts`, so does a test set that has that column."""
    clause = statement.clause("validate")
    if clause is None:
        return None
    counts = [Need(name, Role.NUMBER, _COUNTS) for name in statement.values("counts", Name)]
    counts = [need for need in counts if can_compute(clause, need, fitted, study)]
    rows = new_rows(clause, [group, *predictors, *counts], fitted, study)
    levels = fitted.variables[group.name].levels

    def sizes_in(batch: Batch) -> tuple[Floats, list[int]]:
        """After the groups come the cases dropped for each fault. With the first row of an unknown group."""
        fault, cells = rows.first_fault(batch), len(levels) + 2 * len(rows.needs)
        position = np.where(fault < 0, batch[group.name], len(levels) + fault)
        strangers = batch.rows[batch[group.name] == UNKNOWN][:1].tolist()
        return np.bincount(position, _counts(batch, rows), cells).astype(float), strangers

    cases, strangers = rows.table.total(sizes_in, merge_each)
    if strangers:
        raise _unknown_group(rows, strangers[0], group, levels)
    sizes, lost = np.split(cases, [len(levels)])
    if not sizes.any():
        cause = f"no row of {rows.dataset.name} has all the values that the rule needs"
        raise Mistake(cause, clause.span, "fill them in, or remove `validate`")
    if study.private:
        refuse_small_groups(
            dict(zip(levels, sizes, strict=True)), fitted.variables[group.name].name, clause.span
        )
    counted = rows.table.transform(lambda batch: Batch(batch.columns, batch.rows, _counts(batch, rows)))
    usable = counted.where(lambda batch: rows.usable(batch) & (batch.frequencies > 0))
    groups = {group.name: replace(fitted.variables[group.name], sizes=tuple(map(int, sizes)))}
    usage = Usage(int(sizes.sum()), int(lost.sum()), *rows.losses(lost), rows.dataset.name)
    selection = Selection(rows.dataset, (group, *predictors), groups, fitted.levels, usage, usable)
    return LabelledCases(rows.dataset.name, selection, sizes)


def fitted_and_tested(fitted: Selection, test_set: LabelledCases | None) -> list[Summarised]:
    """A test set has totals of its own."""
    return [Summarised(fitted), *([Summarised(test_set.selection, is_test_set=True)] if test_set else [])]


def _counts(batch: Batch, rows: NewRows) -> Floats | None:
    """A row whose count is missing is one dropped case."""
    if _COUNTS not in batch.columns:
        return None
    counts = np.where(np.isnan(batch[_COUNTS]), 1.0, batch[_COUNTS])
    for row in batch.rows[(counts < 0) | (counts != np.floor(counts))][:1]:
        cause = f"this count is not a whole number from 0 up in {rows.dataset.place(int(row))}"
        raise Mistake(cause, rows.needs[-1].expression.span)
    return counts


def _unknown_group(rows: NewRows, row: int, group: Need, levels: Sequence[str]) -> Mistake:
    column = rows.dataset.column(next(walk(group.expression, Name))).name
    label = level_label(rows.dataset.store.where([ROW, column], pl.col(ROW) == row)[column][0])
    cause = f"{rows.dataset.place(row)} has the group `{label}`, which the rule was not fitted to"
    return Mistake(cause, group.expression.span, did_you_mean(label, levels, "groups"))
