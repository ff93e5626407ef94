"""Evaluates compiled expressions on a dataset, batch by batch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl

from reportgen.data.dataset import ROW, Dataset
from reportgen.data.expressions.computed import Fault


def columns_read(values: Iterable[pl.Expr], faults: Sequence[Fault] = ()) -> list[str]:
    expressions = [*values, *(fault.rows for fault in faults)]
    return list(dict.fromkeys([ROW, *(name for each in expressions for name in each.meta.root_names())]))


def checked_frames(
    dataset: Dataset, values: Iterable[pl.Expr], faults: Sequence[Fault]
) -> Iterator[pl.DataFrame]:
    """The stored columns that the values need, from batches in which there is no fault."""
    for frame in dataset.store.frames(columns_read(values, faults)):
        refuse_faults(frame, faults, dataset)
        yield frame


def refuse_faults(frame: pl.DataFrame, faults: Sequence[Fault], dataset: Dataset) -> None:
    """Of the faults that the batch has, the one that was met first in computing; and its first row."""
    if not faults:
        return
    found = evaluate(frame, {str(index): fault.rows for index, fault in enumerate(faults)})
    for fault, rows in zip(faults, found, strict=True):
        if rows.any():
            first = frame.filter(rows).head(1)
            raise fault.mistake(
                evaluate(first, {"shown": fault.shown}).item(), dataset.place(first[ROW].item())
            )


def evaluate(frame: pl.DataFrame, values: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """A column for each value, with constants repeated for every row."""
    computed = {name: value for name, value in values.items() if not value.meta.is_column()}
    found = frame.select(pl.col(ROW), *(v.alias(n) for n, v in computed.items())) if computed else frame
    # A query takes longer to start than plain columns take to pick.
    return pl.DataFrame(
        {name: found[name] if name in computed else frame[v.meta.output_name()] for name, v in values.items()}
    )
