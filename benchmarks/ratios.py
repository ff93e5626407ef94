"""Times the default report beside the scripts in peers/, and prints a table of ratios.

python benchmarks/ratios.py FOLDER [--only LINE...] [--rounds N] [--scale SHARE] [--python PATH]

The tables are made once in FOLDER (allow 12 GB). A peer that is not installed is skipped.
"""

import argparse
import compileall
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
from ratio_tables import measurements, sales, table
from timing import REPORTGEN, Command, Timing, interleaved, print_header, print_row, time_build, time_command

PROJECT = Path(__file__).resolve().parent.parent
PEERS = PROJECT / "benchmarks" / "peers"
NUMBERS = [f"x{number}" for number in range(1, 11)]
SUM = " + ".join(NUMBERS)

Table = Callable[[], Path]  # which is written when it is first needed
Contender = Callable[[], Timing]


@dataclass(frozen=True)
class Peer:
    name: str
    run: Contender
    probe: Command = ()  # succeeds if it is installed

    @property
    def is_installed(self) -> bool:
        try:
            return not self.probe or subprocess.run(self.probe, capture_output=True).returncode == 0
        except FileNotFoundError:
            return False


@dataclass(frozen=True)
class Race:
    work: str
    ours: Contender
    peer: Peer
    rounds: int


def build(spec: str, data: Table, form: str = "html") -> Contender:
    """FILE in the spec stands for the table."""
    return lambda: time_build(spec.replace("FILE", data().name) + "\n", data().parent, "-f", form)


def run_script(command: Command, data: Table, arguments: Command) -> Timing:
    with tempfile.TemporaryDirectory() as output:
        return time_command([*command, data(), *arguments], Path(output))


def python_peer(python: str, name: str, modules: str, script: str, data: Table, *arguments: str) -> Peer:
    run = partial(run_script, [python, PEERS / script], data, arguments)
    return Peer(name, run, [python, "-c", f"import {modules}"])


def r_peer(name: str, packages: str, script: str, data: Table, *arguments: Path) -> Peer:
    loading = "; ".join(f"library({package})" for package in ["data.table", *packages.split()])
    run = partial(run_script, ["Rscript", PEERS / script], data, arguments)
    return Peer(name, run, ["Rscript", "-e", loading])


def gretl(data: Table) -> Peer:
    def run() -> Timing:
        folder = data().parent
        return time_command(["gretlcli", "--batch", shutil.copy(PEERS / "gretl_model.inp", folder)], folder)

    return Peer("gretl", run, ["gretlcli", "--version"])


def nothing_changed(data: Table) -> Timing:
    specs = data().parent / "unchanged"
    specs.mkdir(exist_ok=True)
    for (site,), rows in pl.read_csv(data()).group_by("site", maintain_order=True):
        rows.write_csv(specs / f"{site}.csv")
        (specs / f"{site}.stat").write_text("regress y ~ x1\n")
    time_command([REPORTGEN, "build", "."], specs)
    return time_command([REPORTGEN, "build", "."], specs)


def save_to_page(data: Table) -> Timing:
    """From the third save of the spec until `watch` serves a page with the new title."""
    spec = data().with_name("watched.stat")
    spec.write_text("regress y ~ x1 from data.csv\n")
    with subprocess.Popen(
        [REPORTGEN, "watch", spec, "--no-open"], stdout=subprocess.PIPE, text=True
    ) as watcher:
        try:
            address = next(found[0] for line in watcher.stdout if (found := re.search(r"http://\S+", line)))
            return [retitle(spec, address, f"Save {number}") for number in range(3)][-1]
        finally:
            watcher.terminate()


def retitle(spec: Path, address: str, title: str) -> Timing:
    time.sleep(1)
    start = time.perf_counter()
    spec.write_text(f'title "{title}"\n' + spec.read_text().splitlines()[-1])
    while title.encode() not in urllib.request.urlopen(address).read():
        if time.perf_counter() - start > 10:
            raise TimeoutError("the page did not change")
        time.sleep(0.01)
    return Timing(time.perf_counter() - start, 0)


def races(folder: Path, scale: float, python: str) -> dict[str, Race]:
    """By the names that --only takes."""
    small, sites = (partial(table, folder, measurements, rows, 1) for rows in (200, 20_000))
    sizes = round(10**6 * scale), round(10**7 * scale)
    million, large = (partial(table, folder, measurements, rows, 10) for rows in sizes)
    shops, large_shops = (partial(table, folder, sales, rows, 10) for rows in sizes)
    one, ten = (f"{rows:,} × 10" for rows in sizes)

    script = partial(python_peer, python)
    statsmodels = partial(script, "statsmodels", "statsmodels, weasyprint", "statsmodels_report.py")
    glum = partial(script, "glum", "glum, pyarrow", "glum_model.py")
    pyfixest = script("pyfixest", "pyfixest, pyarrow", "pyfixest_model.py", shops)
    duckdb = script("DuckDB, sums alone", "duckdb", "duckdb_sums.py", large)
    sklearn = script("scikit-learn, no leave-one-out", "sklearn", "sklearn_lda.py", large)
    markdown = r_peer("R Markdown", "rmarkdown lmtest", "rmarkdown_report.R", small, PEERS / "report.Rmd")
    lme4, mass = r_peer("lme4", "lme4", "lme4_model.R", shops), r_peer("MASS", "MASS", "mass_lda.R", large)
    lark = Peer("import lark", partial(time_command, [sys.executable, "-c", "import lark"], folder))

    line, regress = "regress y ~ x1 from FILE", f"regress y ~ {SUM} from FILE"
    each, discriminate = f"for each site\n{line}", f"discriminate kind by {', '.join(NUMBERS)} from FILE"
    tenth, huge = (partial(table, folder, measurements, n * sizes[1], 10, "data.parquet") for n in (1, 10))

    def by_likelihood(verb: str, family: str, response: str, data: Table, *more: str) -> Race:
        ours = build(f"{verb} {response} ~ {' + '.join([SUM, *more])} from FILE", data)
        size = f"{one} + 500 levels" if more else ten
        return Race(f"{verb}, {size}", ours, glum(data, family, response, *more), 3)

    return {
        "html": Race("200 rows → HTML", build(line, small), markdown, 9),
        "pdf": Race("200 rows → PDF", build(line, small, "pdf"), statsmodels(small, "pdf"), 5),
        "many-html": Race("100 reports, HTML", build(each, sites), statsmodels(sites, "html", "site"), 3),
        "many-pdf": Race("100 reports, PDF", build(each, sites, "pdf"), statsmodels(sites, "pdf", "site"), 1),
        "regress-gretl": Race(f"regress, {one}", build(regress, million), gretl(million), 5),
        "regress": Race(f"regress, {ten}", build(regress, large), statsmodels(large, "html"), 3),
        "regress-duckdb": Race(f"regress, {ten}", build(regress, large), duckdb, 3),
        "regress-levels": Race(
            f"regress, {one} + 500 levels", build(f"regress y ~ {SUM} + shop from FILE", shops), pyfixest, 3
        ),
        "random": Race(f"regress … random, {one}", build(f"{regress}\n  random shop", shops), lme4, 3),
        "logistic": by_likelihood("logistic", "binomial", "bought", large_shops),
        "logistic-levels": by_likelihood("logistic", "binomial", "bought", shops, "shop"),
        "poisson": by_likelihood("poisson", "poisson", "items", large_shops),
        "poisson-levels": by_likelihood("poisson", "poisson", "items", shops, "shop"),
        "discriminate-mass": Race(f"discriminate, {ten}", build(discriminate, large), mass, 1),
        "discriminate": Race(f"discriminate, {ten}", build(discriminate, large), sklearn, 3),
        "parquet": Race(
            f"regress, {10 * sizes[1]:,} × 10, Parquet",
            build(regress, huge),
            Peer("ours on a tenth", build(regress, tenth)),
            3,
        ),
        "unchanged": Race("Nothing changed, 100 specs", partial(nothing_changed, sites), lark, 9),
        "watch": Race(
            "watch: save to new page",
            partial(save_to_page, small),
            Peer("our cold build", build(line, small)),
            5,
        ),
    }


def describe(timing: Timing) -> str:
    memory = f", {timing.megabytes:,.0f} MB" if timing.seconds > 1 else ""
    return f"{timing.seconds:.3g} s{memory}"


def ratio(faster: float) -> str:
    return f"{faster:.2f}× faster" if faster >= 1 else f"{1 / faster:.2f}× the time"


def main() -> None:
    lines = list(races(Path(), 1, sys.executable))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--only", nargs="+", choices=lines, default=lines, metavar="LINE", help=", ".join(lines)
    )
    parser.add_argument("--rounds", type=int, help="for every line; by default, fewer for the slow ones")
    parser.add_argument("--scale", type=float, default=1, help="of the large tables' rows, such as 0.05")
    parser.add_argument("--python", default=sys.executable, help="the interpreter that has the Python peers")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(PROJECT / "reportgen", quiet=1)
    every = races(
        folder, arguments.scale, str(Path(shutil.which(arguments.python) or arguments.python).absolute())
    )
    print_header("Work", "reportgen", "Peer", "Its time", "Ratio")
    for race in (every[line] for line in arguments.only):
        rounds = arguments.rounds or race.rounds
        if race.peer.is_installed:
            ours, theirs = interleaved([race.ours, race.peer.run], rounds)
            compared = describe(theirs), ratio(theirs.seconds / ours.seconds)
        else:
            (ours,), compared = interleaved([race.ours], rounds), ("skipped: not installed", "")
        print_row(race.work, describe(ours), race.peer.name, *compared)


if __name__ == "__main__":
    main()
