"""Posteriors, tail areas, critical values and adjusted p-values; a root finder to invert a distribution.

All come from `scipy.special`: importing `scipy.stats` or `scipy.optimize` outlasts a whole report.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from reportgen.arrays import Floats

_HALVINGS = 50


def posteriors(log_scores: Floats) -> Floats:
    """exp(dₖ) / Σ exp(d) for each row of cases × groups, finite however far out a case is."""
    by_group = np.ascontiguousarray(log_scores.T)
    odds: Floats = by_group - by_group.max(axis=0)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds.T


def normal_cdf(z: float) -> float:
    return float(special.ndtr(z))


def normal_p(z: float) -> float:
    """Two-sided."""
    return 2 * normal_cdf(-abs(z))


def normal_critical(alpha: float) -> float:
    """Two-sided: 1.96 for .05."""
    return -float(special.ndtri(alpha / 2))


def t_p(t: float, df: float) -> float:
    """Two-sided."""
    return 2 * float(special.stdtr(df, -abs(t)))


def t_critical(alpha: float, df: float) -> float:
    """Two-sided."""
    return -float(special.stdtrit(df, alpha / 2))


def t_criticals(alpha: float, dfs: Floats) -> Floats:
    return np.asarray(-special.stdtrit(dfs, alpha / 2))


def chi2_p(chi2: float, df: float) -> float:
    return float(special.chdtrc(df, max(chi2, 0.0)))


def chi2_critical(alpha: float, df: float) -> float:
    return float(special.chdtri(df, alpha))


def f_p(f: float, df1: float, df2: float) -> float:
    return float(special.fdtrc(df1, df2, max(f, 0.0)))


def f_critical(alpha: float, df1: float, df2: float) -> float:
    return float(special.fdtri(df1, df2, 1 - alpha))


def wilson_interval(successes: float, n: float, alpha: float) -> tuple[float, float]:
    """Wilson's (1927) score interval for a proportion."""
    z = normal_critical(alpha)
    centre = (successes + z**2 / 2) / (n + z**2)
    half_width = z * (successes * (n - successes) / n + z**2 / 4) ** 0.5 / (n + z**2)
    low = 0.0 if successes == 0 else centre - half_width
    high = 1.0 if successes == n else centre + half_width
    return low, high


def bonferroni(p: float, tests: int) -> float:
    return min(tests * p, 1.0)


def holm(p: Floats) -> Floats:
    """Holm's (1979) adjusted p-values: the running maximum of (m − i + 1) p₍ᵢ₎."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


def bisect(decreasing: Callable[[Floats], Floats], target: Floats, low: Floats, high: Floats) -> Floats:
    """Where each entry of the function falls to its target, or else the nearer end."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        beyond = decreasing(middle) > target
        low, high = np.where(beyond, middle, low), np.where(beyond, high, middle)
    return low
