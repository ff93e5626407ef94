"""An intercept for each group, drawn from a normal distribution, by restricted maximum likelihood.

With γ = τ²/σ², the mean of a group of m rows has the weight w = m / (1 + mγ), and differences within groups
keep theirs. So the likelihood needs only the groups' means, merged for each m.
"""

from __future__ import annotations

import math
from dataclasses import field, replace
from functools import cached_property, partial

import numpy as np

from reportgen.arrays import Floats, distinct_keys, squared_lengths
from reportgen.batches.batch import Batch, concatenate
from reportgen.batches.table import Table
from reportgen.errors import Mistake
from reportgen.frozen import frozen
from reportgen.models.families.generalised import (
    Remedy,
    Whitened,
    coordinates_of,
    likeliest,
    residuals_of,
    starting_fit,
    weights_of,
)
from reportgen.models.families.least_squares import new_weights, normal_answers
from reportgen.models.fit import Answers, Fit, Rows
from reportgen.models.spec import GROUP, ModelSpec
from reportgen.stats.compact import Predictors, expanded
from reportgen.stats.distributions import t_criticals
from reportgen.stats.scatter import triangular_factor

SIZE, MEAN = "\0size", "\0mean"  # of a group: its total weight, and its mean residual
_GRID = np.linspace(-14, 24, 20)  # of log(γ × the mean size); the lowest stands for γ = 0
_NOTHING = 1e-10


@frozen
class RandomIntercept(Remedy):
    """The groups are the values of `key` in a batch. The solution's scale is σ, the SD within them."""

    key: str = GROUP
    name: str = ""  # of the column, for a message
    groups: int = 0
    ratio: float = 0.0  # γ
    # For Satterthwaite's degrees of freedom, derivatives in γ:
    growth: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # of the coordinates' covariance / σ²
    drift: float = 0.0  # of log σ²
    uncertainty: float = 0.0  # half the variance of γ's estimate; 0 at the boundary

    def fit(self, spec: ModelSpec, rows: Rows) -> Fit:
        start = starting_fit(spec, rows, "random")
        means = self._sums(start, rows, whole=True).total(partial(_Means.of, self.key))
        df = start.n - start.solution.width
        within = np.diag([*[1.0] * start.solution.width, df]) - means.products(means.row_sizes)
        self._refuse_unusable_groups(start, means, within)
        mean_size = float(means.sizes @ means.counts / means.counts.sum())

        def ratio_at(at: float) -> float:
            return 0.0 if at == _GRID[0] else math.exp(at) / mean_size

        def whitened(at: float) -> Whitened:
            between = means.products(_weights(means.row_sizes, ratio_at(at)))
            return Whitened.of(within + between, float(means.counts @ np.log1p(means.sizes * ratio_at(at))))

        best = likeliest(whitened, _GRID, start.n)
        family = self._at(ratio_at(best), whitened(best), means, df)
        fit = whitened(best).fit(start, family, whitened, _GRID)
        return replace(fit, df=float(family._dfs(fit, fit.solution.from_coordinates).min()))

    def sd(self, fit: Fit) -> float:
        """τ, of the groups' intercepts."""
        return fit.solution.scale * math.sqrt(self.ratio)

    def df(self, fit: Fit, contrasts: Floats) -> float | None:
        """Satterthwaite's; for several combinations, that of Fai and Cornelius (1996), as in lmerTest."""
        if fit.clusters or not contrasts.any():
            return fit.df
        independent = np.linalg.svd(contrasts @ fit.solution.from_coordinates, full_matrices=False)[2]
        dfs = self._dfs(fit, independent)
        if len(dfs) == 1 or np.ptp(dfs) < 1e-8:
            return float(dfs.mean())
        if dfs.min() <= 2:
            return 2.0
        expected = float((dfs / (dfs - 2)).sum())
        return 2 * expected / (expected - len(dfs))

    def group_residuals(self, fit: Fit, rows: Rows) -> Batch:
        """Of the fitted rows: one for each group, in the order of `key`, with its SIZE and MEAN."""
        if not self._found:
            sums = concatenate(list(self._sums(fit, rows, whole=False).batches()))
            columns = {self.key: sums[self.key], SIZE: sums[SIZE], MEAN: sums["0"] / sums[SIZE]}
            self._found.append(Batch(columns, sums.rows))
        return self._found[0]

    @cached_property
    def _found(self) -> list[Batch]:
        """Every check needs the groups' residuals. They are no field, since the record must not have them."""
        return []

    def in_context(self, fit: Fit, rows: Rows) -> Rows:
        """Each with its group's SIZE and MEAN."""
        keys, sizes, means = self.group_residuals(fit, rows).matrix([self.key, SIZE, MEAN]).T

        def of_group(batch: Batch) -> Answers:
            own, group = distinct_keys(batch[self.key])
            at = np.searchsorted(keys, own)[group]
            return {SIZE: sizes[at], MEAN: means[at]}

        return rows.with_columns(of_group)

    def intercepts(self, batch: Batch) -> Floats:
        """The best prediction of each group's own departure, from its SIZE and MEAN."""
        return np.asarray(self.ratio * _weights(batch[SIZE], self.ratio) * batch[MEAN])

    def mended_residuals(self, fit: Fit, batch: Batch) -> Floats:
        """Less just so much of their group's mean as leaves them uncorrelated (Fuller and Battese, 1973)."""
        share = 1 - 1 / np.sqrt(1 + batch[SIZE] * self.ratio)
        return np.asarray(residuals_of(fit, batch) - share * batch[MEAN])

    def scores(self, fit: Fit, batch: Batch) -> Floats:
        """X'V⁻¹e, row by row. Only their sums over whole groups are independent."""
        z = coordinates_of(fit, batch)
        return np.asarray(
            (z[:-1] * weights_of(batch) * (z[-1] - self.intercepts(batch) / fit.solution.scale)).T
        )

    def answers(self, fit: Fit, x: Predictors, batch: Batch, alpha: float) -> Answers:
        """For a group that was not fitted, whose own intercept is unknown."""
        directions, own = fit.solution.directions(expanded(x)), 1 / new_weights(fit.spec, batch) + self.ratio
        for_mean = t_criticals(alpha, self._dfs(fit, directions))
        for_one = t_criticals(alpha, self._dfs(fit, directions, own))
        return normal_answers(fit, x, fit.solution.scale * np.sqrt(own), for_mean, for_one)

    def _dfs(self, fit: Fit, directions: Floats, own: Floats | None = None) -> Floats:
        """2 / Var(log v), for the variance v of each combination, plus any of a new case's `own`."""
        if fit.clusters:
            return np.full(len(directions), fit.clusters - 1.0)
        variance, growth = squared_lengths(directions), ((directions @ self.growth) * directions).sum(axis=1)
        if own is not None:
            variance, growth = variance + own, growth + 1
        slope = growth / np.where(variance > 0, variance, 1) + self.drift
        return np.asarray(1 / (1 / (fit.n - fit.solution.width) + self.uncertainty * slope**2))

    def _sums(self, fit: Fit, rows: Rows, whole: bool) -> Table:
        """For each group, the weighted sums of z if `whole`, or else of the residual."""

        def weighted(batch: Batch) -> Answers:
            weights = weights_of(batch)
            z = coordinates_of(fit, batch) if whole else residuals_of(fit, batch)[None, :]
            return {self.key: batch[self.key], SIZE: weights} | {str(i): v * weights for i, v in enumerate(z)}

        return fit.spec.design.in_blocks(rows.table).derive(weighted).tallied(self.key)

    def _at(self, ratio: float, best: Whitened, means: _Means, df: float) -> RandomIntercept:
        """The deviance is df log S + L, for the sum of squares S and the log-determinants L; dw/dγ = −w²."""
        inverse, weights = np.linalg.inv(best.root), _weights(means.row_sizes, ratio)
        squares, cubes = (inverse.T @ means.products(weights**power) @ inverse for power in (2, 3))
        growth, drift = squares[:-1, :-1], -float(squares[-1, -1])
        of_squares = 2 * cubes[-1, -1] - 2 * squares[-1, :-1] @ squares[-1, :-1] - drift**2
        of_logs = 2 * cubes[:-1, :-1].trace() - (growth**2).sum()
        bend = float(df * of_squares + of_logs - means.counts @ _weights(means.sizes, ratio) ** 2)
        uncertainty = 1 / bend if ratio and bend > 0 else 0.0
        groups = round(means.counts.sum())
        return replace(self, groups=groups, ratio=ratio, growth=growth, drift=drift, uncertainty=uncertainty)

    def _refuse_unusable_groups(self, start: Fit, means: _Means, within: Floats) -> None:
        groups, total = means.counts.sum(), means.sizes @ means.counts
        unexplained = total - means.products(means.row_sizes**2)[:-1, :-1].trace()
        explained = (
            within[-1, :-1] @ np.linalg.pinv(within[:-1, :-1], _NOTHING, hermitian=True) @ within[-1, :-1]
        )
        hint = "name another column, or remove `random`"
        if groups == 1:
            cause = f"`{self.name}` puts every row in one group, and `random` needs at least 2"
        elif groups == start.n:
            cause = f"every group of `{self.name}` has just one row, so groups cannot be told from scatter"
        elif unexplained <= _NOTHING * total:
            cause = f"the formula already gives each group of `{self.name}` its own level"
            hint = "remove the term that tells the groups apart, or remove `random`"
        elif within[-1, -1] - explained <= _NOTHING * start.n:
            cause = f"the response has no scatter, or all but none, within the groups of `{self.name}`"
            hint = "if each group's value is repeated on its rows, keep one row of each and remove `random`"
        else:
            return
        raise Mistake(cause, start.spec.formula.span, hint)


def _weights(sizes: Floats, ratio: float) -> Floats:
    return sizes / (1 + sizes * ratio)


@frozen
class _Means:
    """The groups' means of z. Many of one size are replaced by a few rows with the same sums of products."""

    sizes: Floats  # distinct
    counts: Floats  # of groups
    rows: Floats
    row_sizes: Floats

    @classmethod
    def of(cls, key: str, sums: Batch) -> _Means:
        z = sums.matrix([name for name in sums.columns if name not in (key, SIZE)]) / sums[SIZE][:, None]
        return cls(sums[SIZE], np.ones(len(sums)), z, sums[SIZE])._condensed()

    def __add__(self, other: _Means) -> _Means:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return _Means(*map(np.concatenate, pairs))._condensed()

    def products(self, weights: Floats) -> Floats:
        return np.asarray((self.rows.T * weights) @ self.rows)

    def _condensed(self) -> _Means:
        sizes, which = np.unique(self.sizes, return_inverse=True)
        width, (distinct, rows) = self.rows.shape[1], np.unique(self.row_sizes, return_counts=True)
        common = distinct[rows > width]
        rare = ~np.isin(self.row_sizes, common)
        factors = [triangular_factor(self.rows[self.row_sizes == size]) for size in common]
        return _Means(
            sizes,
            np.bincount(which, self.counts).astype(np.float64),
            np.vstack([self.rows[rare], *factors]),
            np.append(self.row_sizes[rare], np.repeat(common, width)),
        )
