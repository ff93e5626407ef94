"""The folder that reports go to: what may be replaced there, and what becomes of older reports."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath

from reportgen.builds.drafting.names import INDEX, STALE, folded
from reportgen.builds.drafting.record import load_record
from reportgen.builds.hashes import hash_file, hash_value, is_sealed
from reportgen.builds.job import FIGURE_FORMATS, FORMATS, Job
from reportgen.builds.output.staging import Content, Staged, best_guarded, refuse_if_open, staging_folder
from reportgen.builds.state import HIDDEN, State, all_states, load_state, spec_from_reports, state_path
from reportgen.compose.provenance import Provenance
from reportgen.errors import Mistake
from reportgen.frozen import frozen

_REPORT_ENDINGS = {f".{ending}" for ending in (*FORMATS, "zip")}
_DATA_ENDINGS = (".csv", ".json")  # such a file may be someone's only copy of their data
_ELSEWHERE = 'choose another name with `output "…"`, or another folder with `-o DIR`'


@frozen
class Earlier:
    """A report that an earlier build of the same job left."""

    name: str
    provenance: Provenance

    def agrees_with(self, written: Mapping[str, Provenance]) -> bool:
        """A report in a format that was not asked for this time stays, if it would say the same."""
        old, new = self.provenance, written.get(self.name.rpartition(".")[0])
        return new is not None and _basis(old) == _basis(new)


class Destination:
    """The files of one stem. Names are paths from the job's destination, with forward slashes."""

    def __init__(self, job: Job, stem: str, parameters: Mapping[str, str]) -> None:
        self._job, self._stem, self._parameters = job, stem, parameters
        self._folder = job.destination
        self._lock = self._folder / HIDDEN / f"{hash_value(folded(stem))[:24]}.lock"
        self._serial = count()
        self._ours: dict[str, str] = {}  # name → SHA-256, of the files of this job's last good build
        self._as_written: dict[str, str] = {}  # and of all that any build or `save` has left under this stem
        self._exported: set[tuple[str, str]] = set()  # name and SHA-256, as the replaced reports record them
        self._spellings: dict[str, str] = {}  # the names written, by their folded form
        self.inputs: list[Path] = [job.spec]
        self.written: dict[str, str] = {}
        self.set_aside: list[Path] = []
        self.edited: list[Path] = []

    @contextmanager
    def held(self) -> Iterator[None]:
        """Everything else must happen within this."""
        try:
            self._folder.absolute()
        except FileNotFoundError:
            raise Mistake("the current folder has been deleted", hint="change to one that exists") from None
        if blocked := next((p for p in (self._folder, *self._folder.parents) if _is_not_folder(p)), None):
            raise Mistake(f"{blocked} is not a folder, so reports cannot go there", hint="change `-o`")
        with staging_folder(self._lock) as self._staging:
            state = load_state(state_path(self._job))
            self._ours = state.outputs if state and state.stem == self._stem else {}
            register = self._lock.with_suffix(".written")
            self._as_written = self._ours | (before := _read_register(register))
            try:
                yield
            finally:
                if self._as_written != before:
                    with suppress(OSError):  # without it, old reports are kept that could have gone
                        (self._staging / register.name).write_text(json.dumps(self._as_written))
                        (self._staging / register.name).replace(register)

    def stage(self, content: Content) -> Staged:
        return Staged(self._staging / f"{next(self._serial)}.part", content)

    def claim(self, name: str, sha256: str | None = None) -> None:
        """Raises a Mistake unless a file may be written under this name."""
        path = self._folder / name
        if _is_not_folder(path.parent) or path.is_dir():
            raise Mistake(f"{path if path.is_dir() else path.parent} is in the way", hint=_ELSEWHERE)
        if not path.exists():
            return
        if self._is_input(path):
            raise Mistake(f"writing {path} would overwrite an input", hint=_ELSEWHERE)
        refuse_if_open(path)
        found = hash_file(path)
        if found in (sha256, self._ours.get(name)) or (name, found) in self._exported:
            return
        if is_sealed(path):  # an index of several specs, which will take another name
            return
        if provenance := self._provenance(name):
            if not self._job.force and (objection := self._objection(name, provenance)):
                raise Mistake(f"{path} {objection}", hint=f"add --force to replace it, or {_ELSEWHERE}")
            self._note_exports(name, provenance)
        elif name not in self._ours and (name.endswith(_DATA_ENDINGS) or not self._job.force):
            cure = "move it" if name.endswith(_DATA_ENDINGS) else "add --force to replace it"
            raise Mistake(
                f"{path} exists, and is not an earlier output of this report", hint=f"{cure}, or {_ELSEWHERE}"
            )

    def refuse_if_outdated_and_open(self, report: str, made: Provenance) -> None:
        """A new report must not come to lie beside an old one in another format that cannot be set aside."""
        for name in sorted(report + ending for ending in _REPORT_ENDINGS):
            try:
                refuse_if_open(self._folder / name)
            except PermissionError:
                if (old := self._provenance(name)) and _basis(old) != _basis(made):
                    raise

    def publish(self, files: Mapping[str, Staged]) -> None:
        """All are written already, so that neither a full disk nor an open file leaves a set half new."""
        for name, staged in files.items():
            if folded(name) in self._spellings:
                raise Mistake(f"two outputs are both called {name}", hint="rename an analysis with `as`")
            self.claim(name, staged.sha256)
        for name, staged in files.items():
            path = self._folder / name
            path.parent.mkdir(exist_ok=True)
            staged.guard_like(path if path.exists() else _stale(path, 1))
            if self._may_be_edited(name, staged):
                self.edited.append(self._move_aside(name))
            staged.path.replace(path)
            self._as_written[name] = staged.sha256
            self.written[name], self._spellings[folded(name)] = staged.sha256, name
        for name in files:
            self._remove_superseded(name)

    def keep_state(self, state: State) -> None:
        """It holds the findings, so it is guarded like the best guarded of the reports."""
        staged, reports = self.stage(state.encoded()), (self._folder / name for name in self.written)
        staged.guard_like(best_guarded(reports) or state_path(self._job))
        staged.path.replace(state_path(self._job))

    def earlier(self) -> list[Earlier]:
        """This job's reports that this build has not written. They are told by their own records."""
        groups = self._folder / self._stem
        names = [self._stem + ending for ending in sorted(_REPORT_ENDINGS)]
        names += [f"{self._stem}/{path.name}" for path in sorted(groups.glob("*")) if STALE not in path.name]
        return [
            Earlier(name, provenance)
            for name in names
            if not self._was_written(name)
            and (provenance := self._provenance(name))
            and ("/" not in name or provenance.group is not None or PurePosixPath(name).stem == INDEX)
            and (self._job.force or not self._objection(name, provenance))
        ]

    def retire(self, reports: Iterable[Earlier], keep_figures: bool = False) -> None:
        """Renames these reports, and every earlier CSV file or figure that has not been written again."""
        endings = (".csv",) if keep_figures else (".csv", *FIGURE_FORMATS)
        names = []
        for report in reports:
            names.append(report.name)
            self._note_exports(report.name, report.provenance)
        names += [
            name
            for name, sha256 in sorted({*self._exported, *self._ours.items()})
            if name.endswith(endings)
            and name not in self.written
            and hash_file(self._folder / name) == sha256
        ]
        troubles = []
        for name in names:
            try:
                if not self._is_input(self._folder / name):
                    self._move_aside(name)
            except OSError as trouble:  # one file that is open must not keep the rest under their names
                troubles.append(trouble)
        if troubles:
            raise troubles[0]

    def _is_input(self, path: Path) -> bool:
        return any(file.exists() and path.samefile(file) for file in self.inputs)

    def _note_exports(self, name: str, made: Provenance) -> None:
        self._exported.update((_beside(name, file.path), file.sha256) for file in made.exports)

    def _was_written(self, name: str) -> bool:
        """`A.html` and `a.html` are one file on some systems, and two on others."""
        path, alike = self._folder / name, self._spellings.get(folded(name))
        return alike is not None and path.exists() and path.samefile(self._folder / alike)

    def _provenance(self, name: str) -> Provenance | None:
        if PurePosixPath(name).suffix in _REPORT_ENDINGS:
            with suppress(Mistake):
                return load_record(self._folder / name).provenance
        return None

    def _objection(self, name: str, made: Provenance) -> str | None:
        """Why a report is not this job's to replace."""
        if spec := self._other_spec(name, made):
            return f"is the report of another spec, {spec}"
        compared = sorted({*made.overridden, *dict(self._job.settings)} & made.parameters.keys())
        if other := [key for key in compared if made.parameters[key] != self._parameters.get(key)]:
            how = {key: "--set" if key in made.overridden else "the default" for key in other}
            return "was made with " + ", ".join(f"{how[key]} {key}={made.parameters[key]}" for key in other)
        return None

    def _other_spec(self, name: str, made: Provenance) -> Path | None:
        """A spec that was renamed or moved has no claim left."""
        specs = [self._job.folder / made.spec.file] if made.spec.file != self._job.spec.name else []
        found, own = hash_file(self._folder / name), spec_from_reports(self._job)
        if found != self._ours.get(name):
            owners = (state.spec for state in all_states(self._folder) if state.outputs.get(name) == found)
            specs += [(self._folder / spec).resolve() for spec in owners if spec and spec != own]
        return next((spec for spec in specs if spec.is_file()), None)

    def _may_be_edited(self, name: str, staged: Staged) -> bool:
        """A file of ours may hold notes that exist nowhere else, unless its bytes are known to be our own."""
        found = hash_file(self._folder / name)
        if found in (None, staged.sha256, self._as_written.get(name)) or (name, found) in self._exported:
            return False
        return name in self._as_written or self._provenance(name) is not None

    def _move_aside(self, name: str) -> Path:
        path = self._folder / name
        refuse_if_open(path)
        candidates = (_stale(path, number) for number in count(1))
        aside = path.rename(next(other for other in candidates if not other.exists()))
        if name in self._as_written:
            self._as_written[_beside(name, aside.name)] = self._as_written.pop(name)
        self.set_aside.append(aside)
        return aside

    def _remove_superseded(self, name: str) -> None:
        """What a failed build set aside is replaced now, as it would have been then, unless it was edited."""
        stale = _stale(Path(name), 1).as_posix()
        made = self._provenance(stale)
        if made and not self._objection(stale, made):
            exports = {
                _stale(Path(_beside(name, file.path)), 1).as_posix(): file.sha256 for file in made.exports
            }
            for old, sha256 in {**exports, stale: self._as_written.get(stale, "")}.items():
                path = self._folder / old
                if hash_file(path) == sha256 and not self._is_input(path):
                    with suppress(PermissionError):  # it is open
                        path.unlink()
                        self._as_written.pop(old, None)


def _basis(made: Provenance) -> object:
    """What a report's results follow from."""
    return made.spec, made.parameters, made.inputs


def _read_register(path: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return {name: str(sha256) for name, sha256 in dict(json.loads(path.read_bytes())).items()}
    return {}


def _is_not_folder(path: Path) -> bool:
    return (path.exists() or path.is_symlink()) and not path.is_dir()


def _beside(report: str, export: str) -> str:
    """Only the last part of a recorded path is used, since a record may come from anyone."""
    return (PurePosixPath(report).parent / Path(export).name).as_posix()


def _stale(path: Path, number: int) -> Path:
    return path.with_name(f"{path.stem}{STALE}{f'-{number}' if number > 1 else ''}{path.suffix}")
