"""Some rows of a table, as arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.frozen import frozen


@frozen
class Batch:
    """Numbers are float64; a category is the integer position of its level. Never write to the arrays."""

    columns: Mapping[str, NDArray[Any]]
    rows: NDArray[np.int64]  # row numbers in the source, from 1
    counts: NDArray[np.float64] | None = None  # how many identical rows each stands for; None is all 1

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: str) -> NDArray[Any]:
        return self.columns[key]

    @cached_property
    def notes(self) -> dict[str, Any]:
        """For what several steps would each compute from the same rows."""
        return {}

    @property
    def frequencies(self) -> NDArray[np.float64]:
        """`counts`, written out where they are all 1."""
        return np.ones(len(self)) if self.counts is None else self.counts

    def matrix(self, keys: Sequence[str]) -> NDArray[np.float64]:
        """Rows × keys, with each column contiguous."""
        return np.array([self.columns[key] for key in keys], dtype=np.float64).T

    def take(self, which: NDArray[Any] | slice) -> Batch:
        if not isinstance(which, slice) and which.dtype == bool:  # positions are several times quicker
            return self if which.all() else self.take(np.flatnonzero(which))
        columns = {key: values[which] for key, values in self.columns.items()}
        return Batch(columns, self.rows[which], None if self.counts is None else self.counts[which])


def concatenate(batches: Sequence[Batch]) -> Batch:
    columns = {key: np.concatenate([batch[key] for batch in batches]) for key in batches[0].columns}
    counts = None if batches[0].counts is None else np.concatenate([b.frequencies for b in batches])
    return Batch(columns, np.concatenate([batch.rows for batch in batches]), counts)
