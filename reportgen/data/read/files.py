"""Finds and opens the files of one build, and records exactly which bytes were analysed."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, BinaryIO

from reportgen.data.read.paths import (
    ANY_DATA_SUFFIX,
    DATA_SUFFIXES,
    Input,
    MissingInput,
    matching,
    only_reports,
    search,
    search_reports,
)
from reportgen.errors import ClusterError, Mistake, Span, closest, listed

PIECE_BYTES = 6 * 2**20  # each piece costs a few milliseconds, and those being read take twenty times this
SAME_FILES = "every worker needs the same files, under the same paths"


class DataFile:
    """May be read several times; it is a mistake if it is not the same each time."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path
        self.input: Input | None = None  # known once the file has been read to its end
        self._stamp = self._current_stamp()

    def __setstate__(self, sent: dict[str, Any]) -> None:
        """A worker that is sent a file must find it as the sender did, if perhaps under another inode."""
        import platform

        vars(self).update(sent)
        theirs, self._stamp = self._stamp, self._current_stamp()
        worker = f"a worker on {platform.node()}"
        if self._stamp is None or not os.access(self.path, os.R_OK):
            raise ClusterError(f"{worker} cannot see {self.path.absolute()}", SAME_FILES)
        if theirs is None or self._stamp[1:] != theirs[1:]:
            cause = f"{worker} sees another {self.path.absolute()}, or the file changed during the build"
            raise ClusterError(cause, SAME_FILES)

    @property
    def size(self) -> int:
        return self._stamp[1] if self._stamp else 0

    @contextmanager
    def opened(self) -> Iterator[BinaryIO]:
        try:
            stream = self.path.open("rb")
        except OSError as error:
            hint = "check its permissions, and close any program that has locked it"
            raise Mistake(f"{self.name} cannot be opened: {error.strerror}", hint=hint) from None
        with stream:
            yield stream
        self.confirm_unchanged()

    def pieces(self) -> Iterator[bytes]:
        """The whole file, hashed as it goes by."""
        digest, size = hashlib.sha256(), 0
        with self.opened() as stream:
            while piece := stream.read(PIECE_BYTES):
                digest.update(piece)
                size += len(piece)
                yield piece
        self.was_read_as(Input(self.name, size, digest.hexdigest()))

    def fingerprint(self) -> Input:
        """Hashes a file that a library reads for itself."""
        for _piece in self.pieces():
            pass
        assert self.input is not None
        return self.input

    def was_read_as(self, found: Input) -> None:
        if self.input not in (None, found):
            raise self._changed()
        self.input = found

    def confirm_unchanged(self) -> None:
        if self._current_stamp() != self._stamp:
            raise self._changed()

    def _changed(self) -> Mistake:
        return Mistake(f"{self.name} changed during the build", hint="build again once it has been written")

    def _current_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns


class Files:
    """With `pinned`, a map from recorded paths to real files, nothing else is opened or listed."""

    def __init__(
        self, folder: Path, pinned: Mapping[str, Path] | None = None, output: str | None = None
    ) -> None:
        self._folder, self._output = folder, output
        self._pinned = pinned
        self.opened: dict[str, DataFile] = {}
        self.searches: dict[str, tuple[str, ...]] = {}
        self.histories: dict[str, list[DataFile]] = {}  # the reports that each pattern matched, used or not

    @property
    def is_pinned(self) -> bool:
        return self._pinned is not None

    def named(self, location: str, span: Span | None) -> list[DataFile]:
        """The file at a path written in the spec, or all that match its `*`."""
        name = self._relative(location)
        if "*" not in name:
            paths = self._parquet_parts(name) or [name]
            return [self._file(path, self._folder / path, span) for path in paths]
        if found := self._search(name):
            return [self._file(match, self._folder / match, span) for match in found]
        raise MissingInput(f"no file matches {name}", span, "paths are relative to the spec's folder")

    def matches(self, pattern: str) -> tuple[str, ...]:
        """The files' names alone. None becomes an input."""
        return search(self._folder, self._relative(pattern), self._output)

    def reports(self, location: str, own: Path) -> tuple[str, list[DataFile]]:
        """The pattern as it is recorded, and the reports that match it. None is an input until it is kept."""
        pattern = self._relative(location)
        if self._pinned is None:
            paths = {name: self._folder / name for name in search_reports(self._folder, pattern, own)}
        else:
            paths = {name: self._pinned[name] for name in only_reports(matching(pattern, self._pinned))}
        self.histories[pattern] = [DataFile(name, path) for name, path in paths.items()]
        return pattern, self.histories[pattern]

    def existing(self, location: str, span: Span | None) -> Path:
        """A file that is no input itself, as a database is not."""
        name = self._relative(location)
        if not os.path.isfile(path := self._folder / name):  # noqa: PTH113 (never raises)
            raise MissingInput(f"there is no file {name}", span, "paths are relative to the spec's folder")
        return path

    def keep(self, file: DataFile) -> None:
        """Makes an input of a report or a snapshot."""
        self.opened[file.name] = file

    def given(self, path: Path) -> DataFile:
        """The file of `--data`. Outside the spec's folder it is recorded by its bare name."""
        if self._pinned is not None:
            return self._file(path.as_posix(), path, None)
        name = self._relative(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
        if name.startswith("../") or Path(name).is_absolute():
            name = path.name
        return self._file(name, path, None)

    def with_stem(self, stem: str, span: Span | None) -> DataFile:
        found = self._search(stem + ANY_DATA_SUFFIX)
        if len(found) == 1:
            return self._file(found[0], self._folder / found[0], span)
        if found:
            raise Mistake(f"the data could be any of {listed(found)}", span, f"add `from {found[0]}`")
        hint = f"add `from FILE`, pass `--data FILE`, or put {stem}.csv beside the spec"
        raise MissingInput("this statement has no data", span, hint)

    def _parquet_parts(self, name: str) -> list[str]:
        """Those of a folder, without the working files whose names start with `_`."""
        is_folder = os.path.isdir(self._folder / name) if self._pinned is None else name not in self._pinned  # noqa: PTH112
        found = self._search(f"{name}/**/*.parquet") if is_folder else ()
        if self._pinned is None and found and (self._folder / name / "_delta_log").exists():
            hint = "export its present rows as Parquet files"
            raise Mistake(f"{name} is a Delta table, whose files include rows that were deleted", hint=hint)
        return [path for path in found if "/_" not in path.removeprefix(name)]

    def _relative(self, location: str) -> str:
        path = PurePosixPath(location.replace("\\", "/"))
        if self._pinned is not None and PureWindowsPath(location).anchor:  # absolute on any system
            return _as_recorded(path, self._pinned)
        if not Path(path).is_absolute():
            return str(path)
        try:
            return Path(os.path.relpath(path, self._folder)).as_posix()
        except ValueError:  # another drive, on Windows
            return str(path)

    def _search(self, pattern: str) -> tuple[str, ...]:
        found = (
            search(self._folder, pattern, self._output)
            if self._pinned is None
            else matching(pattern, self._pinned)
        )
        self.searches[pattern] = found
        return found

    def _file(self, name: str, path: Path, span: Span | None) -> DataFile:
        if self._pinned is not None:
            if name not in self._pinned:
                raise MissingInput(f"{name} is not among the report's inputs", span)
            path = self._pinned[name]
        if os.path.isdir(path):  # noqa: PTH112 (never raises, even for an impossible name)
            hint = f'name a file in it, or write `from "{name}/*.csv"` in the spec; '
            hint += f'`from "{name}"` reads a folder of Parquet files, which `--data` does not'
            raise MissingInput(f"{name} is a folder", span, hint)
        if not os.path.isfile(path):  # noqa: PTH113
            raise MissingInput(f"there is no file {name}", span, self._suggestion(name, path))
        file = self.opened.setdefault(name, DataFile(name, path))
        if not os.path.samefile(file.path, path):  # noqa: PTH121
            raise Mistake(f"two different files are both called {name}", span, "rename one of them")
        return file

    def _suggestion(self, name: str, path: Path) -> str | None:
        if self._pinned is not None:
            return None
        # A misspelt report of `monitor` or a database is looked for among its own kind.
        endings = (*DATA_SUFFIXES, path.suffix.lower()) if path.suffix else DATA_SUFFIXES
        try:
            beside = sorted(n.name for n in path.parent.iterdir() if n.name.lower().endswith(endings))
        except (OSError, ValueError):
            beside = []
        if match := closest(path.name, beside):
            return f"did you mean `{PurePosixPath(name).with_name(match)}`?"
        if data_files := [each for each in beside if each.lower().endswith(DATA_SUFFIXES)]:
            return f"the data files there are {listed(data_files)}"
        return "paths are relative to the spec's folder"


def _as_recorded(path: PurePosixPath, recorded: Iterable[str]) -> str:
    """The spec has moved since it was built, so only the end of an absolute path or pattern still holds."""
    ends = []
    for name in recorded:
        above = "../" * name.count("../")
        for start in range(len(path.parts)):
            end = above + str(PurePosixPath(*path.parts[start:]))
            if end == name or name.startswith(f"{end}/") or matching(end, [name]):
                ends.append(end)
    return max(ends, key=lambda end: len(end.replace("../", "")), default=path.name)
