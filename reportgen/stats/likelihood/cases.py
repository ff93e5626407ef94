"""What every likelihood shares: its rows, the basis for their predictors, and its derivatives.

Cases run along the last axis of η, but are the rows of the predictors x and their coordinates z.
"""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats, Integers, slices
from reportgen.frozen import Additive, frozen
from reportgen.stats.compact import Coded, Factored, Linear, Predictors, affine, expanded

T = TypeVar("T")
_BLOCK_VALUES = 2**17  # bounds the working arrays, which are as wide as the model has coefficients
_FEWEST_BLOCK_ROWS = 1_024


@frozen
class Cases:
    x: Predictors  # rows × predictors, without a column for the intercept
    y: NDArray[Any]  # a group's number, or a count
    counts: Floats
    offset: Floats | None = None  # added to η

    def take(self, which: slice | Integers) -> Cases:
        offset = None if self.offset is None else self.offset[which]
        return Cases(self.x[which], self.y[which], self.counts[which], offset)

    def blocks(self, equations: int) -> Iterator[Cases]:
        return map(self.take, slices(len(self.x), block_rows(self.x.shape[1], equations)))


Summing = Callable[[Callable[[Cases], Any]], Iterable[Any]]


@frozen
class Data:
    """Rows that can be read many times: `sums(f)` gives terms that add up to f's sum over the batches."""

    sums: Summing
    likelihood: Likelihood
    intercept: bool = True
    rows: int = 0  # roughly; many rows are first fitted on a sample, which saves passes
    compact_sums: Summing | None = None  # the same rows, where their x can be Coded

    def holding(self, cases: Cases) -> Data:
        """These rows in place of its own."""
        return Data(lambda summarise: [summarise(cases)], self.likelihood, self.intercept, len(cases.y))

    def total_compact(self, summarise: Callable[[Cases], T]) -> T:
        """The same as `total`, for a summary that can take Coded predictors."""
        return (
            reduce(operator.add, self.compact_sums(summarise)) if self.compact_sums else self.total(summarise)
        )

    def total(self, summarise: Callable[[Cases], T]) -> T:
        """One pass, in blocks that stay in the processor's cache."""
        equations = self.likelihood.equations

        def of_batch(cases: Cases) -> T:
            return reduce(operator.add, map(summarise, cases.blocks(equations)))

        total: T = reduce(operator.add, self.sums(of_batch))
        return total


@frozen
class Basis:
    """Coordinates z = T (1, x − centre) in which the predictors are about orthonormal.

    The information matrix is then well conditioned, whatever the units and correlations of x.
    """

    centre: Floats  # zeros without an intercept
    transform: Floats
    intercept: bool

    def centred(self, x: Predictors) -> Floats:
        columns = np.empty((len(self.transform), len(x)))
        columns[: int(self.intercept)] = 1
        np.subtract(expanded(x).T, self.centre[:, None], out=columns[int(self.intercept) :])
        return columns

    def of(self, x: Predictors) -> Floats:
        """Coordinates × cases."""
        return self.transform @ self.centred(x)

    def rows(self, x: Predictors) -> Linear:
        """Cases × coordinates, as compact as x is."""
        return affine(x - self.centre, *self.gradient) if isinstance(x, Coded) else self.of(x).T

    @property
    def gradient(self) -> tuple[Floats, Floats]:
        """The coordinates of a unit of each column, and those of the centre."""
        return self.transform.T[int(self.intercept) :], self.transform[:, 0] * self.intercept

    def to_original(self) -> Floats:
        """The matrix A that turns coefficients on z into coefficients on (1, x): β = γA."""
        uncentre = np.eye(len(self.transform))
        if self.intercept:
            uncentre[1:, 0] = -self.centre
        return self.transform @ uncentre


@frozen
class Derivatives(Additive):
    """Of the log-likelihood. The coefficients come equation by equation, and then its own parameters."""

    log_likelihood: float
    score: Floats
    information: Floats

    def after(self, step: Floats) -> Derivatives:
        """Were the log-likelihood quadratic."""
        fall = self.information @ step
        height = self.log_likelihood + float((self.score - fall / 2) @ step)
        return Derivatives(height, self.score - fall, self.information)


class Likelihood(ABC):
    """A response's distribution, given one or more linear predictors η and any parameters of its own."""

    @property
    def equations(self) -> int:
        return 1

    @abstractmethod
    def totals(self, cases: Cases) -> Floats:
        """Sums of the response, from which `start` works."""

    @abstractmethod
    def start(self, totals: Floats) -> tuple[Floats, Floats]:
        """Without predictors: each equation's intercept, and its own parameters."""

    @abstractmethod
    def derivatives(self, eta: Floats, own: Floats, z: Linear, cases: Cases) -> Derivatives:
        """`eta` is equations × cases."""

    def step(self, at: Derivatives) -> Floats:
        return np.asarray(np.linalg.solve(at.information, at.score), dtype=np.float64)

    @abstractmethod
    def as_groups(self, cases: Cases) -> Cases:
        """Cases of a logit, whose groups are separated exactly when this likelihood has no maximum.

        Any columns of x beyond the predictors' stand for its own parameters.
        """


def block_rows(predictors: int, equations: int) -> int:
    return max(_BLOCK_VALUES // ((predictors + 1) * equations), _FEWEST_BLOCK_ROWS)


def joined(parts: Sequence[Cases]) -> Cases:
    offsets = [part.offset for part in parts if part.offset is not None]
    return Cases(
        np.asfortranarray(np.concatenate([expanded(part.x) for part in parts])),
        np.concatenate([part.y for part in parts]),
        np.concatenate([part.counts for part in parts]),
        np.concatenate(offsets) if offsets else None,
    )


def linear_predictors(gamma: Floats, z: Linear) -> Floats:
    """η: equations × cases."""
    return np.array([z @ each for each in gamma]) if isinstance(z, Factored) else np.dot(gamma, z.T)


def by_coordinate(z: Linear) -> Floats:
    """Coordinates × cases, for the likelihoods whose predictors are never Coded."""
    assert not isinstance(z, Factored)
    return z.T
