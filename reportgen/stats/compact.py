"""Matrices of rows × columns in which a category of many levels is never expanded.

A design matrix is `Coded`: a few columns of numbers, and each row's level. Any linear function of it is
`Factored`: a row for each level, plus what the numbers add within the level. Sums over the rows are taken
level by level, so their cost does not grow with the number of levels.

Both follow an array's notation where they can. The functions below take either them or a plain array.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen import arrays
from reportgen.arrays import Flags, Floats, Integers, sums_of_products
from reportgen.frozen import frozen
from reportgen.stats.scatter import Scatter, column_lengths, triangular_factor


@frozen
class Coded:
    """The matrix is `numbers`, with a row of `marks` put among them at `first`."""

    numbers: Floats
    codes: Integers  # each row's level
    levels: int
    first: int  # the column of the first mark
    shift: Floats  # what has been subtracted from each mark; the last levels have one each

    __array_ufunc__ = None  # numpy must not take it for a single value

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.numbers.shape[1] + len(self.shift)

    @property
    def marks(self) -> Floats:
        """Levels × the category's columns."""
        return np.eye(self.levels, len(self.shift), len(self.shift) - self.levels) - self.shift

    def __getitem__(self, rows: slice | Integers) -> Coded:
        return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])

    def __sub__(self, row: Floats) -> Coded:
        of_numbers, of_marks = self._parted(row)
        return replace(self, numbers=self.numbers - of_numbers, shift=self.shift + of_marks)

    def __matmul__(self, vector: Floats) -> Floats:
        of_numbers, of_marks = self._parted(vector)
        return np.asarray(np.dot(self.numbers, of_numbers) + self._by_level(of_marks)[self.codes])

    def column(self, at: int) -> Floats:
        mark, count = at - self.first, len(self.shift)
        if 0 <= mark < count:
            return np.asarray((self.codes == self.levels - count + mark) - self.shift[mark])
        return self.numbers[:, at if mark < 0 else at - count]

    def times(self, matrix: Floats) -> Factored:
        """The numbers are centred in each level and turned by QR, so that no later square loses digits."""
        of_numbers, of_marks = self._parted(matrix)
        _, means, within = _about_means(self.numbers, self.codes, self.levels)
        q, r = np.linalg.qr(of_numbers.T)
        return Factored(np.dot(r, within.T).T, q.T, self.codes, means @ of_numbers + self._by_level(of_marks))

    def condensed(self, matrix: Floats, constant: Floats | float) -> Floats:
        """Each level's part is split into what lies along the numbers' parts, and the length of the rest."""
        of_numbers, of_marks = self._parted(matrix)
        table, (q, r) = self._by_level(of_marks) + constant, np.linalg.qr(of_numbers.T)
        along = table @ q
        rows = np.vstack([along.T, column_lengths(table.T - q @ along.T)]).take(self.codes, axis=1)
        rows[:-1] += np.dot(r, self.numbers.T)
        return rows.T

    def joined(self, of_numbers: Floats, of_marks: Floats) -> Floats:
        """Values for each kind of column, along the last axis, in the order of the matrix."""
        before, after = np.split(of_numbers, [self.first], axis=-1)
        return np.concatenate([before, of_marks, after], axis=-1)

    def _parted(self, values: Floats) -> tuple[Floats, Floats]:
        """The reverse of `joined`, along the first axis."""
        marks = slice(self.first, self.first + len(self.shift))
        return np.delete(values, marks, axis=0), values[marks]

    def _by_level(self, of_marks: Floats) -> Floats:
        """`marks @ of_marks`, without the multiplications by 0."""
        unmarked = np.zeros((self.levels - len(of_marks), *of_marks.shape[1:]))
        return np.asarray(np.concatenate([unmarked, of_marks]) - self.shift @ of_marks)


@frozen
class Factored:
    """Row i is scale[i] × (within[i] @ loadings + table[codes[i]])."""

    within: Floats
    loadings: Floats
    codes: Integers
    table: Floats
    scale: Floats | float = 1.0

    __array_ufunc__ = None

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.table.shape[1]

    def __getitem__(self, rows: slice | Integers) -> Factored:
        scale = np.broadcast_to(self.scale, len(self))[rows]
        return replace(self, within=self.within[rows], codes=self.codes[rows], scale=scale)

    def __matmul__(self, vector: Floats) -> Floats:
        unscaled = np.dot(self.within, self.loadings @ vector) + (self.table @ vector)[self.codes]
        return np.asarray(self.scale * unscaled)

    def sums(self, weights: Floats) -> Floats:
        weights = weights * self.scale
        by_level = np.bincount(self.codes, weights, len(self.table))
        return np.asarray(np.dot(weights, self.within) @ self.loadings + by_level @ self.table)

    def products(self, weights: Floats | float) -> Floats:
        """Σ w xx': within the levels, between them, and across the two."""
        weights, levels = np.broadcast_to(weights * self.scale**2, len(self)), len(self.table)
        heavy = self.within.T * weights
        between = self.table.T * np.sqrt(np.bincount(self.codes, weights, levels))
        inside = sums_of_products(heavy, self.within.T) @ self.loadings
        half = self.loadings.T @ (inside / 2 + _sums_by_level(heavy, self.codes, levels).T @ self.table)
        return np.asarray(sums_of_products(between, between) + half + half.T)

    def quadratic(self, matrix: Floats | None = None) -> Floats:
        """x'Mx for each row, where M is symmetric; by default, I."""
        loadings, table = (each if matrix is None else each @ matrix for each in (self.loadings, self.table))
        pulled = np.dot(loadings @ self.loadings.T, self.within.T)
        pulled += (2 * self.loadings @ table.T).take(self.codes, axis=1)
        between = np.einsum("ij,ij->i", table, self.table)[self.codes]
        return np.asarray((np.einsum("in,in->n", pulled, self.within.T) + between) * self.scale**2)

    def sums_in(self, groups: Integers, weights: Floats) -> Floats:
        """Groups × columns."""
        weights, levels, count = weights * self.scale, len(self.table), int(groups.max()) + 1
        cells = np.bincount(groups * levels + self.codes, weights, count * levels).reshape(count, levels)
        inside = _sums_by_level(self.within.T * weights, groups, count)
        return np.asarray(inside @ self.loadings + cells @ self.table)

    def beside(self, more: Floats) -> Factored:
        """With further columns, which are given as rows. It must not have been scaled."""
        added, (kept, width) = len(more), self.loadings.shape
        loadings = np.block([[self.loadings, np.zeros((kept, added))], [np.eye(added, width + added, width)]])
        table = np.pad(self.table, [(0, 0), (0, added)])
        return Factored(np.vstack([self.within.T, more]).T, loadings, self.codes, table)


Predictors = Floats | Coded
Linear = Floats | Factored  # a linear function of the predictors


def expanded(x: Predictors) -> Floats:
    return np.asfortranarray(x.joined(x.numbers, x.marks[x.codes])) if isinstance(x, Coded) else x


def column(x: Predictors, at: int) -> Floats:
    return x.column(at) if isinstance(x, Coded) else x[:, at]


def columns(x: Predictors, chosen: Sequence[int]) -> Floats:
    return np.array([column(x, at) for at in chosen]).reshape(len(chosen), len(x)).T


def extremes(x: Predictors) -> tuple[Floats, Floats]:
    """Each column's lowest and highest value."""
    if not isinstance(x, Coded):
        return x.min(axis=0), x.max(axis=0)
    marks = x.marks[np.bincount(x.codes, minlength=x.levels) > 0]
    lowest, highest = (x.joined(*ends) for ends in zip(extremes(x.numbers), extremes(marks), strict=True))
    return lowest, highest


def affine(x: Predictors, matrix: Floats, constant: Floats | float) -> Linear:
    """x @ matrix + constant."""
    if isinstance(x, Coded):
        product = x.times(matrix)
        return replace(product, table=product.table + constant)
    result: Floats = np.dot(matrix.T, x.T).T
    result += constant
    return result


def condensed(x: Predictors, matrix: Floats, constant: Floats | float) -> Floats:
    """Rows as long as those of `affine`, in few columns. A wild row costs the others no digits."""
    return x.condensed(matrix, constant) if isinstance(x, Coded) else np.asarray(affine(x, matrix, constant))


def beyond(x: Predictors, lows: Floats, highs: Floats) -> Flags:
    """Which rows have a value outside its column's range."""
    if not isinstance(x, Coded):
        return np.asarray(((x < lows) | (x > highs)).any(axis=1))
    of_numbers, of_marks = zip(x._parted(lows), x._parted(highs), strict=True)
    return beyond(x.numbers, *of_numbers) | beyond(x.marks, *of_marks)[x.codes]


def scaled(x: Linear, by: Floats | None) -> Linear:
    """Each row times its own number."""
    if by is None:
        return x
    return replace(x, scale=x.scale * by) if isinstance(x, Factored) else x * by[:, None]


def plus(x: Linear, more: Floats, loadings: Floats) -> Linear:
    """x + more @ loadings. It must not have been scaled."""
    if not isinstance(x, Factored):
        return np.asarray(x + np.dot(loadings.T, more.T).T)
    return replace(x, within=np.vstack([x.within.T, more.T]).T, loadings=np.vstack([x.loadings, loadings]))


def row(x: Linear, at: int) -> Floats:
    return sums(x[np.array([at])], np.ones(1))


def first_column(x: Linear) -> Floats:
    return x @ np.eye(1, x.shape[1])[0] if isinstance(x, Factored) else x[:, 0]


def sums(x: Linear, weights: Floats) -> Floats:
    """Σ w x. Weights that are rows × k give columns × k."""
    if not isinstance(x, Factored):
        return np.asarray(np.dot(x.T, weights))
    if weights.ndim == 1:
        return x.sums(weights)
    return np.array([x.sums(each) for each in weights.T]).reshape(-1, x.shape[1]).T  # k may be 0


def products(x: Linear, weights: Floats | None = None) -> Floats:
    """Σ w xx', for weights that are not negative."""
    if isinstance(x, Factored):
        return x.products(1.0 if weights is None else weights)
    weighted = x.T if weights is None else x.T * np.sqrt(weights)
    return sums_of_products(weighted, weighted)


def squared_lengths(x: Linear) -> Floats:
    return x.quadratic() if isinstance(x, Factored) else arrays.squared_lengths(x)


def quadratic(x: Linear, matrix: Floats) -> Floats:
    """x'Mx for each row. M must be symmetric if x is Factored."""
    if isinstance(x, Factored):
        return x.quadratic(matrix)
    return np.asarray(np.einsum("in,in->n", matrix @ x.T, x.T))


def beside(x: Linear, more: Floats) -> Linear:
    """With further columns, which are given as rows."""
    return x.beside(more) if isinstance(x, Factored) else np.vstack([x.T, more]).T


@frozen
class ScatterByLevel:
    """A Scatter for each level, with their R pooled: that of the Schur complement of the category."""

    layout: Coded  # without rows
    weights: Floats
    origins: Floats  # levels × numbers
    offsets: Floats
    r: Floats

    @classmethod
    def of(cls, x: Coded, weights: Floats | None) -> ScatterByLevel:
        _, origins, within = _about_means(x.numbers, x.codes, x.levels, weights)
        sizes, offsets, within = _about_means(within, x.codes, x.levels, weights)  # what rounding left
        r = triangular_factor(within if weights is None else within * np.sqrt(weights)[:, None])
        return cls(x[np.arange(0)], sizes, origins, offsets, r)

    def __add__(self, other: ScatterByLevel) -> ScatterByLevel:
        """As for a Scatter, in every level at once."""
        weights = self.weights + other.weights
        origins = np.where(self.weights[:, None] > 0, self.origins, other.origins)
        share = (other.weights / np.where(weights > 0, weights, 1))[:, None]
        d = (other.origins - origins) + other.offsets - self.offsets
        r = triangular_factor(np.vstack([self.r, other.r, np.sqrt(self.weights[:, None] * share) * d]))
        return ScatterByLevel(self.layout, weights, origins, self.offsets + d * share, r)

    def whole(self) -> Scatter:
        """Of the expanded matrix: the scatter between the levels' means, and that within them."""
        x, heaviest = self.layout, self.weights.argmax()
        origin, no_marks = self.origins[heaviest], np.zeros((len(self.r), len(x.shift)))
        means = x.joined((self.origins - origin) + self.offsets, x.marks)
        between = Scatter.of(means[self.weights > 0], self.weights[self.weights > 0])
        r = triangular_factor(np.vstack([between.r, x.joined(self.r, no_marks)]))
        return Scatter(between.weight, x.joined(origin, np.zeros(len(x.shift))), between.mean, r)


@frozen
class ScatterSum:
    """The Scatter of any predictors, in the form that is quickest to merge."""

    part: Scatter | ScatterByLevel

    @classmethod
    def of(cls, x: Predictors, weights: Floats | None) -> ScatterSum:
        return cls(ScatterByLevel.of(x, weights) if isinstance(x, Coded) else Scatter.of(x, weights))

    def __add__(self, other: ScatterSum) -> ScatterSum:
        return ScatterSum(self.part + other.part)  # type: ignore[operator]  # one design gives one form

    @cached_property
    def whole(self) -> Scatter:
        return self.part if isinstance(self.part, Scatter) else self.part.whole()


def _sums_by_level(variables: Floats, codes: Integers, levels: int) -> Floats:
    """Variables × rows → levels × variables."""
    totals = [np.bincount(codes, values, levels) for values in variables]
    return np.array(totals, dtype=np.float64).reshape(-1, levels).T


def _about_means(
    x: Floats, codes: Integers, levels: int, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Each level's weight and means (0 if it is absent), and the rows less their level's means."""
    sizes = np.bincount(codes, weights, levels).astype(np.float64)
    totals = _sums_by_level(x.T if weights is None else x.T * weights, codes, levels)
    means = totals / np.where(sizes > 0, sizes, 1)[:, None]
    within = means.T.take(codes, axis=1)
    return sizes, means, np.subtract(x.T, within, out=within).T
