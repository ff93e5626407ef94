"""A category's levels: their labels, their order and their codes."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.data.dataset import Column
from reportgen.data.values.labels import canonical
from reportgen.data.values.labels import level_label as level_label
from reportgen.frozen import frozen

MISSING = -1
UNKNOWN = -2  # in new rows, a level that the fitted rows did not have
_FEW_LEVELS = 10  # which are quicker to compare with, one by one, than to look up


@frozen
class Levels:
    values: pl.Series  # as stored, in the levels' order
    labels: tuple[str, ...]

    def codes(self, column: pl.Series) -> NDArray[np.int64]:
        """New rows may store a level otherwise, or write it in another case."""
        is_alike = column.dtype == self.values.dtype
        codes = self._positions(column) if is_alike else np.full(len(column), UNKNOWN, dtype=np.int64)
        if column.has_nulls():
            codes = np.where(column.is_null().to_numpy(), MISSING, codes)
        if (unknown := codes == UNKNOWN).any():
            others = column.filter(unknown).unique()
            finder = LevelFinder(self.labels)
            positions = (finder.find(level_label(value)) for value in others)
            found = _looked_up(column, others, [UNKNOWN if at is None else at for at in positions])
            codes = np.where(unknown, found, codes)
        return codes

    def _positions(self, column: pl.Series) -> NDArray[np.int64]:
        if column.dtype.is_float() and len(self.values) <= _FEW_LEVELS:
            numbers, codes = column.to_numpy(), np.full(len(column), UNKNOWN, np.int8)
            for code, value in enumerate(self.values):
                codes += (numbers == value) * np.int8(code - UNKNOWN)
            return codes.astype(np.int64)
        if column.dtype != pl.String:
            return _looked_up(column, self.values, range(len(self.values)))
        return (
            column.cast(self._enum, strict=False).to_physical().cast(pl.Int64).fill_null(UNKNOWN).to_numpy()
        )

    @cached_property
    def _enum(self) -> pl.Enum:
        """Keeps its hash table from batch to batch."""
        return pl.Enum(self.values)


class LevelFinder:
    """Finds the exact level, else the only one that differs by case or by how a number is written."""

    def __init__(self, levels: Sequence[str]) -> None:
        self._exact = {level: index for index, level in reversed(list(enumerate(levels)))}
        self._alike: dict[str, int | None] = {}
        for index, key in enumerate(map(canonical, levels)):
            self._alike[key] = None if key in self._alike else index

    def find(self, label: str) -> int | None:
        return self._exact[label] if label in self._exact else self._alike.get(canonical(label))


def find_level(label: str, levels: Sequence[str]) -> int | None:
    return LevelFinder(levels).find(label)


def order_levels(distinct: pl.Series, column: Column | None) -> Levels:
    """As `levels` declares, else as the value labels do, else by value or alphabetically."""
    values = distinct.sort()
    if values.dtype == pl.String:
        numbers = values.cast(pl.Float64, strict=False)
        values = values.gather(
            (values.str.to_lowercase() if numbers.has_nulls() else numbers).rank("ordinal").arg_sort()
        )
    labels = [label_of(value, column) for value in values.to_list()]
    if column and column.levels:
        finder, last = LevelFinder(column.levels), len(column.levels)
        positions = [last if (at := finder.find(label)) is None else at for label in labels]
        order = sorted(range(len(labels)), key=positions.__getitem__)
        values, labels = values.gather(pl.Series(order, dtype=pl.Int64)), [labels[index] for index in order]
    return Levels(values, tuple(labels))


def label_of(value: object, column: Column | None) -> str:
    value_labels = column.value_labels if column else ()
    return next((label for code, label in value_labels if code == value), None) or level_label(value)


def _looked_up(column: pl.Series, values: pl.Series, codes: Sequence[int]) -> NDArray[np.int64]:
    new = pl.Series(codes, dtype=pl.Int64)
    return column.replace_strict(values, new, default=UNKNOWN, return_dtype=pl.Int64).to_numpy()
