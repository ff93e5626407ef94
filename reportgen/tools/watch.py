"""Builds a job again whenever one of the files that it reads is saved."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import NamedTuple

import watchfiles

from reportgen.builds.build import build
from reportgen.builds.job import Job
from reportgen.builds.outcome import Outcome
from reportgen.data.read.paths import ANY_DATA_SUFFIX, search
from reportgen.errors import Mistake
from reportgen.language.parser import parse

_SETTLING = 5  # milliseconds without a change, after which an editor has saved a spec
_STILL = 0.2  # seconds without a change, after which any other save is taken to be complete
_MOST_WAITS = 25  # of that length: a file that a logger writes is never still
_LOOKING = 500  # milliseconds between looks at files whose changes the system does not announce


class Stamp(NamedTuple):
    inode: int
    size: int
    modified: int


Snapshot = dict[Path, Stamp | None]


def outcomes(job: Job, stop: Event) -> Iterator[Outcome]:
    """The first build's, then one for each change, until `stop` is set."""
    while not stop.is_set():
        # The snapshot comes first, so that a save during the build is a change too.
        before = _snapshot(job)
        yield build(job)
        _wait_for_change(job, before, stop)
        _wait_for_whole_save(job, before, stop)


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
            if _snapshot(job) != before:
                return


def _wait_for_whole_save(job: Job, before: Snapshot, stop: Event) -> None:
    """A spec is written in one go, so it is whole unless it is gone or empty. Data may come in pieces."""
    latest = _snapshot(job)
    spec = latest[job.spec]
    if spec and spec.size and latest == {**before, job.spec: spec}:
        return
    for _ in range(_MOST_WAITS):
        earlier = latest
        if stop.wait(_STILL) or (latest := _snapshot(job)) == earlier:
            return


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
            return Stamp(status.st_ino, status.st_size, status.st_mtime_ns)
    return None
