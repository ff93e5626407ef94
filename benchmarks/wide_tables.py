"""Seeded synthetic tables for wide.py, in each form that it times."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pyreadstat

MOST_WORKBOOK_ROWS = 100_000
MOST_SLOW_FORMAT_ROWS = 1_000_000


def write_tables(folder: Path, rows: int) -> Path:
    """wide.csv has 200 predictors, and a tenth of the rows but at least 2,000."""
    written_last = folder / "sites.csv"
    if written_last.exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    table = _table(rows, predictors=5)
    table.write_csv(folder / "data.csv", float_precision=4)
    shutil.copy(folder / "data.csv", folder / "new.csv")
    _write_other_forms(table.select("y", "^x.*$", "g"), folder)
    _rough_table(rows).write_csv(folder / "rough.csv")
    if rows <= MOST_SLOW_FORMAT_ROWS:
        _table(max(rows // 10, 2_000), predictors=200).write_csv(folder / "wide.csv", float_precision=4)
    sites = table.select(pl.col("site").unique().sort())
    sites.with_columns(area=pl.int_range(1, pl.len() + 1)).write_csv(written_last)
    return folder


def _table(rows: int, predictors: int) -> pl.DataFrame:
    rng = np.random.default_rng(rows)
    row = np.arange(rows)
    group = rng.integers(0, 4, rows)
    x = rng.normal(size=(rows, predictors)) + rng.normal(scale=0.5, size=(4, predictors))[group]
    y = x @ rng.normal(size=predictors) + rng.normal(size=rows)

    return pl.DataFrame(
        {
            "y": y,
            **{f"x{j + 1}": x[:, j] for j in range(predictors)},
            "g": _labels("g", group),
            "pass": _labels("p", (x[:, 0] + rng.logistic(size=rows) > 0).astype(int)),
            "half": _labels("h", row % 2),
            "pair": row // 2,
            "team": _labels("t", row % 50),
            "site": _labels("s", row % 100),
            "shop": _labels("shop", row % 500),
            "serial": _labels("no", row),
            "n": rng.integers(1, 5, rows),
        }
    )


def _rough_table(rows: int) -> pl.DataFrame:
    """As records often are: skewed, tied, incomplete, in many groups and in no order."""
    rng = np.random.default_rng(rows + 1)
    age, arm, dose = rng.integers(18, 90, rows), rng.integers(0, 2, rows), rng.integers(1, 4, rows)
    years = rng.gamma(2, size=rows).round(2) + 0.01
    clinic = rng.integers(0, max(rows // 200, 10), rows)
    risk = age / 50 + 0.3 * arm + 0.1 * dose + rng.normal(scale=0.3, size=clinic.max() + 1)[clinic]
    cost = np.exp(3 + risk + rng.normal(size=rows)).round(2)
    return pl.DataFrame(
        {
            "cost": pl.Series(np.where(rng.random(rows) < 0.05, np.nan, cost), nan_to_null=True),
            "score": np.digitize(risk + rng.logistic(size=rows), [0, 1, 2, 3]),
            "visits": rng.poisson(years * np.exp(risk - 1) * rng.gamma(2, 0.5, rows)),
            "before": _labels("b", (risk + rng.logistic(size=rows) > 2).astype(int)),
            "after": _labels("b", (risk + rng.logistic(size=rows) > 5).astype(int)),
            "age": age,
            "years": years.round(2),
            "arm": _labels("arm", arm),
            "dose": dose,
            "clinic": _labels("c", clinic),
            "time": rng.permutation(rows),
        }
    )


def _labels(prefix: str, codes: np.ndarray) -> pl.Series:
    return prefix + pl.Series(codes).cast(pl.String)


def _write_other_forms(table: pl.DataFrame, folder: Path) -> None:
    table = table.with_columns(pl.selectors.float().round(4))
    table.write_parquet(folder / "data.parquet")
    table.write_parquet(folder / "parts", partition_by="g")
    table.write_ndjson(folder / "data.jsonl")
    quoted = table.with_columns(note=pl.lit('said "yes", twice'))
    quoted.write_csv(folder / "quoted.csv", quote_style="always")
    gaps = table.with_columns(x1=pl.when(pl.int_range(pl.len()) % 20 > 0).then("x1"))
    gaps.write_csv(folder / "missing.csv", null_value="N/A")
    table.write_csv(folder / "commas.csv", separator=";", decimal_comma=True)
    chinese = table.with_columns(备注=pl.lit("北京市朝阳区")).write_csv()
    (folder / "gbk.csv").write_text(chinese, encoding="gbk")
    (folder / "data.csv.gz").write_bytes(gzip.compress(table.write_csv().encode(), compresslevel=1))
    if table.height <= MOST_SLOW_FORMAT_ROWS:
        day = pl.datetime(2024, 1, 13) + pl.duration(minutes=pl.int_range(pl.len()))
        typed = table.with_columns(y="$" + pl.col("y").cast(pl.String), day=day.dt.strftime("%d/%m/%Y %H:%M"))
        typed.write_csv(folder / "typed.csv")
        table.write_json(folder / "data.json")
        with closing(sqlite3.connect(folder / "data.db")) as database, database:
            database.execute(f"create table cases ({', '.join(table.columns)})")
            database.executemany(f"insert into cases values ({','.join('?' * table.width)})", table.rows())
        pyreadstat.write_sav(table, folder / "data.sav")
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in [table.columns, *table.head(MOST_WORKBOOK_ROWS).iter_rows()]:
            sheet.append(row)
        workbook.save(folder / "data.xlsx")
