"""Seeded synthetic tables for ratios.py. Each is written once, in a folder of its own."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

KINDS, SITES, SHOPS = 4, 100, 500
_ROWS_AT_ONCE = 1_000_000

Draw = Callable[[np.random.Generator, int, int], dict[str, np.ndarray | pl.Series]]


def measurements(rng: np.random.Generator, rows: int, predictors: int) -> dict[str, np.ndarray | pl.Series]:
    """y is linear in x1, x2, …, whose means differ by `kind`. Every `site` has as many rows."""
    kind = rng.integers(KINDS, size=rows)
    x = rng.standard_normal((predictors, rows)) + np.cos(np.outer(np.arange(1, predictors + 1), kind)) / 2
    y = np.linspace(1, -1, predictors) @ x + rng.standard_normal(rows)
    return {"y": y, **_named(x), "kind": _labels("k", kind), "site": _labels("s", np.arange(rows) % SITES)}


def sales(rng: np.random.Generator, rows: int, predictors: int) -> dict[str, np.ndarray | pl.Series]:
    """An amount, a yes or no and a count, which all depend on x1, x2, … and on the `shop`."""
    x, shop = rng.standard_normal((predictors, rows)), rng.integers(SHOPS, size=rows)
    eta = np.linspace(0.3, -0.3, predictors) @ x + 0.4 * np.sin(shop)
    return {
        **_named(x),
        "shop": _labels("s", shop),
        "y": rng.normal(eta),
        "bought": (rng.logistic(eta) > 0).astype(np.int8),
        "items": rng.poisson(np.exp(eta)),
    }


def table(folder: Path, draw: Draw, rows: int, predictors: int, name: str = "data.csv") -> Path:
    """The name's ending says whether it is CSV or Parquet."""
    path = folder / f"{draw.__name__}-{rows}x{predictors}" / name
    if path.exists():
        return path
    path.parent.mkdir(exist_ok=True)
    rng, unfinished = np.random.default_rng(rows), path.with_suffix(".part")
    with TemporaryDirectory(dir=folder) as pieces:
        for start in range(0, rows, _ROWS_AT_ONCE):
            part = pl.DataFrame(draw(rng, min(_ROWS_AT_ONCE, rows - start), predictors))
            part.with_columns(pl.selectors.float().round(4)).write_parquet(f"{pieces}/{start:012}.parquet")
        whole = pl.scan_parquet(f"{pieces}/*.parquet")
        if path.suffix == ".csv":
            whole.sink_csv(unfinished, float_precision=4)
        else:
            whole.sink_parquet(unfinished)
    return unfinished.rename(path)


def _named(x: np.ndarray) -> dict[str, np.ndarray]:
    return {f"x{number}": values for number, values in enumerate(x, 1)}


def _labels(prefix: str, codes: np.ndarray) -> pl.Series:
    return prefix + pl.Series(codes).cast(pl.String).str.zfill(len(str(codes.max())))
