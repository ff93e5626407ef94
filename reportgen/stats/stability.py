"""Classes cut at the deciles, and the population stability index over their shares."""

from collections.abc import Callable

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.stats.distributions import chi2_critical

_EMPTY_CLASS = 0.5  # cases


def distinct_deciles(values: Floats, counts: Floats | None) -> Floats:
    """R's type 7, of the values written out `counts` times."""
    n = len(values) if counts is None else int(counts.sum())
    below, tenths = np.divmod((n - 1) * np.arange(1, 10), 10)
    ranks = np.array([below, below + (tenths > 0)])
    if counts is None:
        lows, highs = np.sort(values)[ranks]
    else:
        order = np.argsort(values)
        lows, highs = values[order[np.searchsorted(np.cumsum(counts[order]), ranks, side="right")]]
    # To 15 digits, so that 0.4 of the way from 27.5 to 28 is the 27.7 that a file would hold.
    between = [float(f"{cut:.15g}") for cut in lows + tenths / 10 * (highs - lows)]
    return np.unique(np.clip(between, lows, highs))


def classes_of(values: Floats, cuts: Floats) -> Integers:
    """A value on a cut goes below it. The cuts are so few that comparing with each beats a search."""
    classes = np.full(len(values), len(cuts), np.int8)
    for cut in cuts:
        classes -= values <= cut
    return classes.astype(np.int64)


def merged_starts(sums: Floats, is_enough: Callable[[Floats], bool]) -> list[int]:
    """Where each run of neighbouring classes starts, if runs grow until their summed rows are enough."""
    starts = [0]
    for at in range(1, len(sums)):
        if is_enough(sums[starts[-1] : at].sum(axis=0)) and is_enough(sums[at:].sum(axis=0)):
            starts.append(at)
    return starts


def psi_terms(old: Floats, new: Floats) -> Floats:
    """(new − old) ln(new/old) for each class's shares, from its cases. They sum to the PSI."""
    old, new = (np.where(cases > 0, cases, _EMPTY_CLASS) for cases in (old, new))
    old, new = old / old.sum(), new / new.sum()
    return np.asarray((new - old) * np.log(new / old))


def psi_by_chance(old: Floats, new: Floats, alpha: float) -> float:
    """What two samples of one population exceed with probability alpha: χ²(classes − 1) × (1/n + 1/m)."""
    df = max(int(np.count_nonzero(old)) - 1, 1)
    return chi2_critical(alpha, df) * float(1 / old.sum() + 1 / new.sum())
