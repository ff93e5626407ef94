"""Coefficients and their covariance: the algebra that is the same for every family.

The coefficients of (1, x − centre) are W c, where W is `axes` and the coordinates c are uncorrelated, each
with the SD `scale`, if the model is right. Errors and tests are worked in those coordinates, where
ill-conditioned predictors do no harm.
"""

from __future__ import annotations

from functools import cached_property
from typing import overload

import numpy as np

from reportgen.arrays import Floats, block_diagonal, squared_lengths
from reportgen.frozen import frozen
from reportgen.stats.compact import Coded, Factored, Linear, Predictors, affine, condensed, row
from reportgen.stats.likelihood.cases import Basis
from reportgen.stats.regression.least_squares import LinearFit
from reportgen.stats.scatter import column_lengths

# A sandwich can say nothing of some directions, such as one that only a single cluster informs.
_LEAST_SE_RATIO = 1e-6  # to the classical standard error


@frozen
class Solution:
    coefficients: Floats  # equation by equation, each intercept first; then any of the family's own
    intercept: bool
    centre: Floats  # of X; zeros without an intercept
    heights: Floats  # each equation's value at the centre
    axes: Floats
    coordinates: Floats
    scale: float = 1.0  # the residual SD, where there is one; 0 for an exact fit
    remainder: float = 0.0  # what rounding took from the height, which matters to data such as 10¹² + 0.4
    sandwich: Floats | None = (
        None  # L, where scale² LL' is the coordinates' covariance, if it is not scale² I
    )

    @classmethod
    def of_least_squares(cls, line: LinearFit, scale: float) -> Solution:
        """Also for the last step of a family that is fitted by reweighting."""
        axes = np.zeros((line.parameters, line.parameters))
        axes[line.intercept :, line.intercept :] = line.inverse
        lost = line.scatter.mean_from(line.centre) * line.intercept  # in rounding the means
        if line.intercept:
            axes[0] = row(line.basis(-lost[None, :-1]), 0)
        centre, height, remainder = line.centre[:-1], line.centre[-1:], lost[-1] - lost[:-1] @ line.slopes
        return cls(
            line.coefficients, line.intercept, centre, height, axes, line.coordinates, scale, float(remainder)
        )

    @classmethod
    def of_likelihood(cls, basis: Basis, gamma: Floats, information: Floats, own: Floats) -> Solution:
        """`gamma` has a row on the basis for each equation; `information` is of them all, and of `own`."""
        root = np.linalg.cholesky(information)
        return cls(
            np.append(gamma @ basis.to_original(), own),
            basis.intercept,
            basis.centre,
            (gamma @ basis.transform)[:, 0] * basis.intercept,
            block_diagonal(np.kron(np.eye(len(gamma)), basis.transform.T), np.eye(len(own)))
            @ np.linalg.inv(root.T),
            root.T @ np.append(gamma, own),
        )

    @property
    def width(self) -> int:
        """The number of coefficients in each equation."""
        return len(self.centre) + self.intercept

    @property
    def equations(self) -> range:
        return range(len(self.heights))

    @cached_property
    def from_coordinates(self) -> Floats:
        """T, such that the coefficients are T × coordinates."""
        transform = self.axes.copy()
        for equation in self.equations if self.intercept else ():
            transform[equation * self.width] -= self.centre @ self.axes[self.slopes_of(equation)]
        return transform

    def linear(self, x: Predictors, equation: int = 0) -> Floats:
        """η = x'β for rows of the design."""
        return Placed(self, x - self.centre).linear(equation)

    @overload
    def directions(self, x: Floats, equation: int = 0) -> Floats: ...

    @overload
    def directions(self, x: Coded, equation: int = 0) -> Factored: ...

    def directions(self, x: Predictors, equation: int = 0) -> Linear:
        """∂η/∂c, for each row of the design."""
        return Placed(self, x - self.centre).directions(equation)

    def standard_errors(self, directions: Floats) -> Floats:
        """Of each row's combination of the coordinates; NaN where a sandwich cannot give one."""
        return self._errors(directions, None if self.sandwich is None else directions @ self.sandwich)

    def errors_at(self, x: Predictors) -> Floats:
        """The standard errors of η, for rows of the design."""
        centred, (slopes, at_centre), root = x - self.centre, self.gradient(0), self.sandwich
        sandwiched = None if root is None else condensed(centred, slopes @ root, at_centre @ root)
        return self._errors(condensed(centred, slopes, at_centre), sandwiched)

    def wald(self, contrasts: Floats) -> float:
        """d' Cov(d)⁻¹ d, for the rows' combinations d of the coefficients; NaN where it is undefined."""
        rows = (contrasts @ self.from_coordinates).T
        involved = rows.any(axis=1)  # rounding must not bring in any other coordinate
        directions = np.zeros_like(rows)
        directions[involved] = np.linalg.qr(rows[involved] / column_lengths(rows))[0]
        d = directions.T @ self.coordinates
        if self.sandwich is not None:
            axes, spreads, _ = np.linalg.svd(directions.T @ self.sandwich, full_matrices=False)
            d = axes.T @ d / np.where(spreads < _LEAST_SE_RATIO, np.nan, spreads)
        return float(((d / self.scale) ** 2).sum()) if self.scale else np.nan

    def slopes_of(self, equation: int) -> slice:
        return slice(equation * self.width + self.intercept, (equation + 1) * self.width)

    def gradient(self, equation: int) -> tuple[Floats, Floats]:
        """∂η/∂c for a unit of each column, and at the centre."""
        at_centre = self.axes[equation * self.width] if self.intercept else np.zeros(len(self.axes))
        return self.axes[self.slopes_of(equation)], at_centre

    def _errors(self, directions: Floats, sandwiched: Floats | None) -> Floats:
        size = np.abs(directions).max(axis=1, initial=1e-300)  # keeps squares in range, whatever the units
        spread = classical = np.sqrt(squared_lengths(directions / size[:, None]))
        if sandwiched is not None:
            spread = np.sqrt(squared_lengths(sandwiched / size[:, None]))
        defined = (spread >= _LEAST_SE_RATIO * classical) | (self.scale == 0)
        return np.where(defined, self.scale * size * spread, np.nan)


@frozen
class Placed:
    """Rows of the design, less the solution's centre: for those who ask several things of the same rows."""

    solution: Solution
    centred: Predictors

    def linear(self, equation: int = 0) -> Floats:
        return np.asarray(self.solution.heights[equation] + self._trend(equation))

    def residuals(self, y: Floats) -> Floats:
        """y − η, without the digits that subtracting `linear` would lose."""
        return np.asarray((y - self.solution.heights[0]) - self._trend(0))

    def directions(self, equation: int = 0) -> Linear:
        return affine(self.centred, *self.solution.gradient(equation))

    def _trend(self, equation: int) -> Floats:
        slopes = self.solution.coefficients[self.solution.slopes_of(equation)]
        return np.asarray(self.centred @ slopes + self.solution.remainder)
