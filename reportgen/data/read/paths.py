"""Which files a path in a spec stands for. Up-to-date checks import this, so it imports nothing heavy."""

import glob
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from reportgen.errors import Mistake
from reportgen.frozen import frozen

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".prn", ".psv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
LABELLED_SUFFIXES = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
DATA_SUFFIXES = (
    *TEXT_SUFFIXES,
    *(f"{suffix}.gz" for suffix in TEXT_SUFFIXES),
    *WORKBOOK_SUFFIXES,
    *PARQUET_SUFFIXES,
    *LABELLED_SUFFIXES,
)
SNAPSHOT_SUFFIX = ".snapshot.parquet"  # follows a block's name, for the rows that its query gave
REPORT_SUFFIXES = (".html", ".htm", ".pdf", ".docx", ".json", ".zip")
ANY_DATA_SUFFIX = ".<data>"  # ends the pattern for the data file with the spec's own stem
_ENTRY = re.compile(r"-entry(\d{6,18})(?=\.\w+$)")  # in the name of a file in an archive
_EXPORT_ENDING = re.compile(r"-(predictions|inversions)(-\d+)?(\.stale(-\d+)?)?\.csv$")


@frozen
class Input:
    """A file as it was analysed."""

    path: str  # relative to the spec, with forward slashes
    size: int
    sha256: str


class MissingInput(Mistake):
    """A data file is not there, or is not among those that may be read."""


def search(folder: Path, pattern: str, output: str | None = None) -> tuple[str, ...]:
    """The files that match, relative to `folder`. Only `*` is special: `peas [1].csv` is a plain name.

    With a spec's `output_pattern`, the files that it writes itself are left out.
    """
    parts = (
        part if part == "**" else "*" if "*" in part else glob.escape(part) for part in pattern.split("/")
    )
    wide = "/".join(parts).replace(ANY_DATA_SUFFIX, ".*")
    found = glob.glob(wide, root_dir=folder, recursive=True)  # noqa: PTH207 (skips hidden files)
    paths = [
        p for p in matching(pattern, (Path(path).as_posix() for path in found)) if (folder / p).is_file()
    ]
    return tuple(path for path in paths if not (output and _is_export(folder / path, output)))


def search_reports(folder: Path, pattern: str, own: Path) -> tuple[str, ...]:
    """Without those that were set aside, or are the spec's `own`: their path, short of an ending."""
    own = own.resolve()
    places = {path: (folder / path).resolve() for path in only_reports(search(folder, pattern))}
    return tuple(path for path, place in places.items() if not _is_own(place, own))


def _is_own(report: Path, own: Path) -> bool:
    """The reports of a `for each` lie in a folder of that name, and `own` then ends in `*`."""
    return report.parent == own.parent and own.name in (report.stem, "*")


def only_reports(paths: Iterable[str]) -> list[str]:
    return [
        path
        for path in paths
        if path.lower().endswith(REPORT_SUFFIXES) and not re.search(r"\.stale(-\d+)?\.\w+$", path)
    ]


def archived_name(name: str, entry: int) -> str:
    """pack.pdf is kept as pack-entry000012.pdf."""
    stem, _, ending = name.rpartition(".")
    return f"{stem}-entry{entry:06}.{ending}"


def original_name(name: str) -> str:
    return _ENTRY.sub("", name)


def entry_number(name: str) -> int | None:
    """None for a file that is not named as those in an archive are."""
    return int(found[1]) if (found := _ENTRY.search(name)) else None


def _is_export(file: Path, output: str) -> bool:
    """Named as the spec's CSV files are, or its groups', and with their column of notes."""
    if not (ending := _EXPORT_ENDING.search(path := file.absolute().as_posix())):
        return False
    stem = "[^/]*".join(map(re.escape, output.split("*")))
    if not re.search(rf"/{stem}(/[^/]+)?-[^/]+$", path[: ending.start()]):
        return False
    with file.open("rb") as stream:
        return bool(re.search(rb'[,;\t]"?note\b', stream.readline(2**20)))


def matching(pattern: str, paths: Iterable[str]) -> tuple[str, ...]:
    """In natural order, day-2 before day-10, and without the lock files that Excel leaves."""
    stem = pattern.removesuffix(ANY_DATA_SUFFIX)
    *folders, name = stem.split("/")
    expression = "".join("(?:[^/]+/)*" if part == "**" else _expression(part) + "/" for part in folders)
    expression += ".+" if name == "**" else _expression(name)
    endings = DATA_SUFFIXES if stem != pattern else ("",)
    found = {
        path
        for path in paths
        for ending in endings
        if path.lower().endswith(ending) and re.fullmatch(expression, path[: len(path) - len(ending)])
    }
    return tuple(sorted((p for p in found if not PurePosixPath(p).name.startswith("~$")), key=_naturally))


def _expression(name: str) -> str:
    """A name with `*` matches in either case, so that `*.csv` finds FEB.CSV on every system."""
    expression = "[^/]*".join(map(re.escape, re.split(r"\*+", name)))
    return f"(?i:{expression})" if "*" in name else expression


def _naturally(path: str) -> tuple[str, str]:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path), path
