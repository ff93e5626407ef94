"""Means and sums of squares and products, kept as a triangular factor that batches can merge.

X'X squares the condition number, so it is used only for long blocks whose columns are far from collinear.
The factor also shows which columns are constant, or combinations of others, whatever their units.
"""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats, sums_of_products
from reportgen.frozen import frozen

_BLOCK_VALUES = 32_768  # a block of this many numbers stays in the processor's cache
_LOCKED_COLUMNS = 500  # numpy lets other threads run only while it factors blocks with more columns in all
_LEAST_EIGENVALUE, _SAFE_POWER = 1e-3, 100  # of the correlations; of ten, in a column's length
_ROUNDING = 1e-14  # of a number that was stored to 15 digits and has been through some arithmetic
_LEAST_OWN_SHARE = 1e-10  # of a column's length; NIST's Filip, which must fit, leaves 5e-8
_NOTABLE_PART = 1e-6


@frozen
class Scatter:
    """R'R = Σ w (x − x̄)(x − x̄)'.

    The mean is held as origin + offset, so that data such as 1,000,000,000,000.4 keep their digits.
    """

    weight: float  # Σ w, which is n for unweighted rows
    origin: Floats
    offset: Floats
    r: Floats

    @classmethod
    def of(cls, x: Floats, weights: Floats | None = None) -> Scatter:
        """From rows × variables. There may be no rows."""
        rows, variables = x.shape
        weight = float(rows if weights is None else weights.sum())
        if weight == 0:
            return cls(0.0, np.zeros(variables), np.zeros(variables), np.zeros((variables, variables)))
        origin = x[0].copy()
        centred = x - origin
        offset = centred.mean(axis=0) if weights is None else weights @ centred / weight
        centred -= offset
        if weights is not None:
            centred *= np.sqrt(weights)[:, None]
        return cls(weight, origin, offset, triangular_factor(centred))

    def __add__(self, other: Scatter) -> Scatter:
        """S = S₁ + S₂ + (w₁w₂ / w) dd', with d the difference of the means (Chan, Golub and LeVeque)."""
        if self.weight == 0 or other.weight == 0:
            return self if other.weight == 0 else other
        weight = self.weight + other.weight
        d = other.mean_from(self.origin) - self.offset
        between = np.sqrt(self.weight * other.weight / weight) * d
        r = triangular_factor(np.vstack([self.r, other.r, between]))
        return Scatter(weight, self.origin, self.offset + d * other.weight / weight, r)

    @property
    def mean(self) -> Floats:
        return self.origin + self.offset

    def mean_from(self, point: Floats) -> Floats:
        """x̄ − point, exact to more digits than subtracting from `mean`."""
        return (self.origin - point) + self.offset

    @property
    def sums_of_squares(self) -> Floats:
        return np.asarray((self.r**2).sum(axis=0))

    @property
    def covariance(self) -> Floats:
        return np.asarray(self.r.T @ self.r / (self.weight - 1))


def triangular_factor(x: Floats) -> Floats:
    """The square R of x = QR."""
    is_long = x.size > _BLOCK_VALUES and len(x) > 8 * x.shape[1]
    r = _by_cholesky(x) if is_long else None
    return _by_reflections(x) if r is None else r


@np.errstate(all="ignore")
def _by_cholesky(x: Floats) -> Floats | None:
    """From R'R = X'X, which is several times quicker. None if that could cost over three digits."""
    products = sums_of_products(x.T, x.T)
    lengths = np.sqrt(products.diagonal())
    if not (np.abs(np.log10(lengths)) < _SAFE_POWER).all():
        return None
    correlations = products / lengths / lengths[:, None]
    if np.linalg.eigvalsh(correlations)[0] < _LEAST_EIGENVALUE:
        return None
    return np.asarray(np.linalg.cholesky(correlations).T * lengths)


def _by_reflections(x: Floats) -> Floats:
    """Householder's, on cache-sized blocks of rows."""
    rows, columns = x.shape
    together = 1 + _LOCKED_COLUMNS // max(columns, 1)
    block = max(min(_BLOCK_VALUES // max(columns, 1), rows // together), 8 * columns)
    if x.size > _BLOCK_VALUES and rows >= 2 * block:
        whole = rows - rows % block
        blocks = x[:whole].reshape(-1, block, columns)
        stacks = (blocks[start : start + together] for start in range(0, len(blocks), together))
        factors = [np.reshape(np.linalg.qr(stack, mode="r"), (-1, columns)) for stack in stacks]
        return _by_reflections(np.vstack([*factors, x[whole:]]))
    r = np.zeros((columns, columns))
    r[: min(rows, columns)] = np.linalg.qr(x, mode="r")
    return r


@frozen
class Dependence:
    """`column` is a combination of the earlier columns `on`; where there are none, it is constant."""

    column: int
    on: tuple[int, ...]


def first_dependence(r: Floats, sizes: Floats | None = None) -> Dependence | None:
    """From the triangular factor of the columns. |rⱼⱼ| is what earlier columns leave of column j.

    `sizes` are the columns' lengths before centring (`raw_lengths`), which set their rounding error.
    """
    lengths = column_lengths(r)
    sizes = lengths if sizes is None else sizes
    inverse = np.zeros_like(r)  # of the leading block of r, with columns scaled to length 1
    for j in range(r.shape[1]):
        if lengths[j] <= _ROUNDING * sizes[j]:
            return Dependence(j, ())
        parts = inverse[:j, :j] @ (r[:j, j] / lengths[j])
        own = r[j, j] / lengths[j]
        noise = rounding_noise(np.append(parts, 1), sizes[: j + 1] / lengths[: j + 1])
        if abs(own) <= max(noise, _LEAST_OWN_SHARE):
            notable = np.abs(parts) > _NOTABLE_PART * np.abs(parts).max(initial=0)
            return Dependence(j, tuple(np.flatnonzero(notable).tolist()))
        inverse[: j + 1, j] = np.append(-parts, 1) / own
    return None


def rounding_noise(coefficients: Floats, sizes: Floats) -> float:
    """The length that rounding alone can give a combination of columns of these sizes."""
    return _ROUNDING * float(np.abs(coefficients) @ sizes)


def column_lengths(matrix: Floats) -> Floats:
    """Euclidean lengths, without squaring, which could overflow."""
    return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0.0))


def raw_lengths(scatter: Scatter) -> Floats:
    """The length of each column before it was centred."""
    return np.asarray(np.hypot(column_lengths(scatter.r), np.sqrt(scatter.weight) * scatter.mean))


def uncentred_factor(scatter: Scatter) -> Floats:
    """The triangular factor of the columns as they are: R'R = Σ w xx'."""
    return triangular_factor(np.vstack([np.sqrt(scatter.weight) * scatter.mean, scatter.r]))
