"""Builds a job again whenever one of the files that it reads is saved."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event

import watchfiles

from reportgen.builds.build import build
from reportgen.builds.job import Job
from reportgen.builds.outcome import Outcome
from reportgen.data.read.paths import ANY_DATA_SUFFIX, search
from reportgen.errors import Mistake
from reportgen.language.parser import parse

_SETTLING = 5  # milliseconds without a change, after which an editor has finished saving
_MID_SAVE = 0.2  # seconds more, if a file is gone or empty
_LOOKING = 500  # milliseconds between looks at files whose changes the system does not announce

Stamp = tuple[int, int, int]  # a file's inode, size and time
Snapshot = dict[Path, Stamp | None]


def outcomes(job: Job, stop: Event) -> Iterator[Outcome]:
    """The first build's, then one for each change, until `stop` is set."""
    while not stop.is_set():
        # The snapshot comes first, so that a save during the build is a change too.
        before = _snapshot(job)
        yield build(job)
        _wait_for_change(job, before, stop)


def _wait_for_change(job: Job, before: Snapshot, stop: Event) -> None:
    """Folders are watched, not files, because many editors save by replacing the file."""
    if _snapshot(job) != before:
        return
    folders = {job.folder, *(path.resolve().parent for path in before)}
    events = watchfiles.watch(
        *(folder for folder in folders if folder.is_dir()),
        watch_filter=None,
        step=_SETTLING,
        stop_event=stop,
        rust_timeout=_LOOKING,
        yield_on_timeout=True,
        recursive=False,
    )
    with suppress(FileNotFoundError):  # a folder that has just gone is a change as well
        for _ in events:
            if (after := _snapshot(job)) != before:
                if any(_size(before[file]) and not _size(after.get(file)) for file in before):
                    stop.wait(_MID_SAVE)
                return


def _size(stamp: Stamp | None) -> int:
    return stamp[1] if stamp else 0


def _snapshot(job: Job) -> Snapshot:
    files = [job.spec, *_data_files(job), *(job.theme.glob("*") if job.theme else ())]
    return {file: _stamp(file) for file in files}


def _data_files(job: Job) -> list[Path]:
    """Whatever the spec could read, whether or not it exists yet."""
    names: list[str] = []

    def included(name: str) -> str:
        names.append(name)
        return job.included(name)

    with suppress(Mistake, OSError):
        plan = parse(job.text(), str(job.spec), dict(job.settings), included)
        names += plan.locations
    found = [
        name for pattern in (job.spec.stem + ANY_DATA_SUFFIX, *names) for name in search(job.folder, pattern)
    ]
    logs = [f"{name}-wal" for name in names]  # SQLite may write a change only there
    return [job.folder / name for name in (*logs, *names, *found)] + ([job.data] if job.data else [])


def _stamp(file: Path) -> Stamp | None:
    with suppress(OSError, ValueError):
        status = file.stat()
        if status.st_size or not file.name.endswith("-wal"):  # a reader leaves an empty one
            return status.st_ino, status.st_size, status.st_mtime_ns
    return None
