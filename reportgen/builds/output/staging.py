"""A file is written in full where nobody else can see it, and only then given its name."""

import errno
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from reportgen.builds.hashes import hash_file

Content = bytes | Iterator[bytes] | Callable[[BinaryIO], object]  # whole, in pieces, or what writes it
# On Windows, a file would take a private folder's permissions with it, and shut out the report's readers.
_PRIVATE = 0o777 if sys.platform == "win32" else 0o700


class Staged:
    """A complete file that waits for its name."""

    def __init__(self, path: Path, content: Content) -> None:
        self.path, digest = path, hashlib.sha256()
        with path.open("wb") as file:
            if callable(content):
                content(file)
            else:
                for piece in [content] if isinstance(content, bytes) else content:
                    file.write(piece)
                    digest.update(piece)
            file.flush()
            os.fsync(file.fileno())
        self.size = path.stat().st_size
        # What writes a file itself may go back over it, as a zip does.
        self.sha256 = (hash_file(path) or "") if callable(content) else digest.hexdigest()

    def guard_like(self, model: Path) -> None:
        """Takes another file's mode and, as far as this user may give them, its group and owner."""
        if sys.platform != "win32" and model.exists():
            with suppress(OSError):
                os.chown(self.path, -1, model.stat().st_gid)
                os.chown(self.path, model.stat().st_uid, -1)
            with suppress(PermissionError):  # a FAT disk has no modes
                shutil.copymode(model, self.path)


def best_guarded(files: Iterable[Path]) -> Path | None:
    """Of those that exist, the one that the fewest may read."""
    return min(filter(Path.exists, files), key=lambda file: file.stat().st_mode & 0o044, default=None)


@contextmanager
def staging_folder(lock: Path) -> Iterator[Path]:
    """Waits for the lock, and gives a private folder beside it. What was made for them goes afterwards."""
    made = [parent for parent in lock.parents if parent == lock.parent or not parent.exists()]
    folder = lock.with_suffix(f".{os.getpid()}.parts")
    with _acquired(lock):
        try:
            for left_by_a_kill in lock.parent.glob(f"{lock.stem}.*.parts"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            folder.mkdir(_PRIVATE)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()  # it would shut out other users; filelock sees to those who wait on it
                for parent in made:
                    parent.rmdir()


def _acquired(lock: Path, retries: int = 20) -> AbstractContextManager[object]:
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(lock).acquire()
    except (FileNotFoundError, FileExistsError):  # the last holder has just removed a folder
        if not retries:
            raise
        return _acquired(lock, retries - 1)


def refuse_if_open(path: Path) -> None:
    """Windows will not rename a file that Word or Excel has open, not even to its own name."""
    try:
        with suppress(FileNotFoundError):
            path.replace(path)
    except PermissionError:
        advice = f"another program has it open\nhint: close {path.name}, and build again"
        raise PermissionError(errno.EACCES, advice, str(path)) from None
