"""Times every verb, option and format on small and large tables, from the command and from Python.

python benchmarks/wide.py FOLDER [--rows 200 1000000 10000000] [--only WORD...]

Each cell is: seconds by the command (its peak MB) / seconds by `reportgen.run` in a warm process /
seconds for a script in which polars merely reads the same columns, from plain CSV whatever the format.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from timing import REPORTGEN, print_header, print_row, time_build, time_command
from wide_tables import write_tables

import reportgen

SUM = "regress y ~ x1 + x2 + x3"
LINE = f"{SUM} from data.csv"
RULE = "discriminate g by x1, x2, x3, x4, x5 from data.csv"
ODDS = "logistic pass ~ x1 + x2 + x3 from data.csv"
COST = "regress cost ~ age + arm + years from rough.csv"
RATE = "poisson visits ~ age + arm from rough.csv exposure years"
MANY = [f"x{j + 1}" for j in range(200)]
FILES = [
    "quoted.csv",
    "missing.csv",
    "gbk.csv",
    "commas.csv",
    "data.csv.gz",
    "data.parquet",
    "parts",
    "data.jsonl",
]
SLOW_FILES = ["data.xlsx", "data.sav", "data.json"]
MILLION = 1_000_000


@dataclass(frozen=True)
class Work:
    name: str
    spec: str
    form: str = "html"
    most_rows: int = sys.maxsize
    fewest_rows: int = 0

    def suits(self, rows: int) -> bool:
        return self.fewest_rows <= rows <= self.most_rows


WORK = [
    Work("regress", LINE),
    Work("regress weights", f"{LINE} weights n"),
    Work("regress robust", f"{LINE} robust"),
    Work("regress cluster", f"{LINE} cluster site"),
    Work("regress order by", f"{LINE} order by x5"),
    Work("regress counts", f"{LINE} counts n"),
    Work("regress, rough", COST),
    Work("regress random", f"{LINE} random site"),
    Work("regress random, rough", f"{COST} random clinic"),
    Work("regress ar1", "regress years ~ age + arm from rough.csv errors ar1 order by time"),
    Work("regress resistant", f"{LINE} resistant"),
    Work("regress resistant, rough", f"{COST} resistant"),
    Work("regress boxcox", f"{COST} boxcox"),
    Work("regress predict to a file", f"{LINE} predict new.csv"),
    Work("regress invert a file", "regress y ~ x1 from data.csv invert new.csv"),
    Work("regress, 200 predictors", f"regress y ~ {' + '.join(MANY)} from wide.csv", most_rows=MILLION),
    Work("regress, 500 levels", "regress y ~ x1 + shop from wide.csv", most_rows=MILLION),
    Work(
        "regress predict, 500 levels",
        "regress y ~ x1 + shop from data.csv predict new.csv",
        fewest_rows=MILLION,
    ),
    Work("discriminate", RULE),
    Work("discriminate quadratic", f"{RULE} method quadratic"),
    Work("discriminate stepwise", f"{RULE} stepwise"),
    Work("discriminate versus", f"{RULE} versus quadratic, logistic"),
    Work("discriminate, two groups", "discriminate pass by x1, x2, x3 from data.csv priors equal"),
    Work("discriminate predict, validate", f"{RULE} predict new.csv validate new.csv"),
    Work("discriminate, 50 groups", "discriminate team by x1, x2, x3 from data.csv priors equal"),
    Work(
        "discriminate, 200 variables", f"discriminate g by {','.join(MANY)} from wide.csv", most_rows=MILLION
    ),
    Work("logistic", ODDS),
    Work("logistic firth", f"{ODDS} firth"),
    Work("logistic, four levels", "logistic g ~ x1 + x2 + x3 from data.csv"),
    Work("logistic predict, validate", f"{ODDS} predict new.csv validate new.csv"),
    Work("logistic ordinal", "logistic score ~ age + arm + years from rough.csv ordinal"),
    Work(
        "logistic, 500 levels",
        "logistic pass ~ x1 + shop from wide.csv",
        most_rows=MILLION,
        fewest_rows=MILLION,
    ),
    Work("poisson", RATE),
    Work("poisson overdispersed", f"{RATE} overdispersed"),
    Work("poisson predict", f"{RATE} predict rough.csv"),
    Work("models", f"{LINE} as small\nregress y ~ x1 + x2 + x3 + x4 as large\nmodels small, large"),
    Work("monitor regress", 'monitor "approved.html" model line by g from data.csv'),
    Work("monitor logistic", 'monitor "approved.html" model odds by g from data.csv'),
    Work("crosstab", "crosstab g by pass from data.csv"),
    Work("crosstab given", "crosstab half by pass given g from data.csv"),
    Work("crosstab paired", "crosstab before by after paired from rough.csv"),
    Work("crosstab trend", "crosstab dose by after trend from rough.csv"),
    Work("goodness", "goodness g from data.csv"),
    Work("goodness running", "goodness half running from data.csv"),
    Work("correlate", "correlate y, x1, x2 from data.csv"),
    Work("correlate spearman", "correlate y, x1 method spearman from data.csv"),
    Work("correlate spearman, rough", "correlate cost, age, score method spearman from rough.csv"),
    Work("correlate given", "correlate y, x1 given x2, g from data.csv"),
    Work("compare", "compare y by g from data.csv"),
    Work("compare, 50 groups", "compare y by team from data.csv"),
    Work("compare paired", "compare y by half paired pair from data.csv"),
    Work("compare, rough", "compare cost by arm from rough.csv"),
    Work("compare against", "compare y against 0 from data.csv"),
    Work("compare two-way", "compare y by g, half from data.csv"),
    Work("compare given", "compare y by g given x1 from data.csv"),
    Work("compare ranks", "compare y by half method ranks from data.csv"),
    Work("compare ranks, rough", "compare cost by arm method ranks from rough.csv"),
    Work("compare ranks, 50 groups", "compare y by team method ranks from data.csv"),
    Work("compare ranks paired", "compare y by half paired pair method ranks from data.csv"),
    Work("compare ranks against", "compare cost against 90 method ranks from rough.csv"),
    Work("describe", "describe y, x1, g from data.csv"),
    Work("describe by", "describe y, x1, g by team from data.csv"),
    Work("describe tests, rough", "describe cost, age, score, after by arm tests from rough.csv"),
    Work("describe every column", "describe from data.csv"),
    Work("control", "control y order by x5 from data.csv"),
    Work("control by, rough", "control cost order by time by dose from rough.csv"),
    Work("plot", "plot y ~ x1 by g from data.csv"),
    Work("plot, rough", "plot cost ~ arm from rough.csv"),
    Work("join, derive", "data d from data.csv\n join sites.csv on site\n derive z = x1*area\nregress y ~ z"),
    Work("id, exclude", 'data d from data.csv\n id serial\n exclude x1 > 2 because "high"\nregress y ~ x1'),
    Work("stack", "data d from data.csv\n stack x1, x2, x3 into item, value\ncompare value by item"),
    Work("50 analyses", LINE + "".join(f"\nregress y ~ x{1 + k % 5}" for k in range(49)), most_rows=MILLION),
    *(Work(f"read {name}", f"{SUM} from {name}") for name in FILES),
    Work("read dates, currency", f"{SUM} from typed.csv order by day", most_rows=MILLION),
    *(Work(f"read {name}", f"{SUM} from {name}", most_rows=MILLION) for name in SLOW_FILES),
    Work("read data.db", f"data d from data.db table cases\n{SUM}", most_rows=MILLION),
    *(Work(f"write {form}", LINE, form) for form in ["json", "pdf", "docx"]),
]


def time_work(work: Work, folder: Path) -> str:
    command = time_build(work.spec, folder, "-f", work.form)
    spec = folder / "python.stat"
    spec.write_text(work.spec, encoding="utf-8")
    with tempfile.TemporaryDirectory(dir=folder) as output:
        start = time.perf_counter()
        reportgen.run(spec).save(Path(output, f"report.{work.form}"))
        in_python = time.perf_counter() - start
    reading = time_reading(work, folder)
    return f"{command.seconds:.2f} ({command.megabytes:.0f}) / {in_python:.2f} / {reading:.2f}"


def time_reading(work: Work, folder: Path) -> float:
    file = next((name for name in ["wide.csv", "rough.csv"] if name in work.spec), "data.csv")
    with (folder / file).open(encoding="utf-8") as lines:
        columns = [name for name in next(lines).strip().split(",") if re.search(rf"\b{name}\b", work.spec)]
    script = f"import polars; polars.read_csv({file!r}, columns={columns})"
    return time_command([sys.executable, "-c", script], folder).seconds


def write_approved_models(folder: Path) -> None:
    """The report that `monitor` reads."""
    spec = folder / "approved.stat"
    spec.write_text(f"{LINE} as line\n{ODDS} as odds\n", encoding="utf-8")
    subprocess.run([REPORTGEN, "build", spec.name, "--quiet"], cwd=folder, check=True)


def time_verify(folder: Path) -> str:
    subprocess.run([REPORTGEN, "build", "-e", LINE, "--force", "--quiet"], cwd=folder, check=True)
    return f"{time_command([REPORTGEN, 'verify', 'report.html'], folder).seconds:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[200, MILLION, 10 * MILLION])
    parser.add_argument("--only", nargs="+", default=[""])
    arguments = parser.parse_args()
    folders = {rows: write_tables(arguments.folder.resolve() / str(rows), rows) for rows in arguments.rows}
    for folder in folders.values():
        write_approved_models(folder)
    print_header("Work", *(f"{rows:,} rows" for rows in folders))
    for work in WORK:
        if any(word in work.name for word in arguments.only):
            cells = [time_work(work, at) if work.suits(rows) else "" for rows, at in folders.items()]
            print_row(work.name, *cells)
    if any(word in "verify" for word in arguments.only):
        print_row("verify", *map(time_verify, folders.values()))


if __name__ == "__main__":
    main()
