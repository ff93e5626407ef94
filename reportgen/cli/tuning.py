"""Settings of the whole process. Only the command uses them; a library must not."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader
from io import TextIOWrapper
from typing import NoReturn

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS")
_COLLECT_AFTER = 400_000  # new objects: twice what start-up makes, so that the modules are not scanned
_STACK_SLOTS = 2**16


def tune() -> None:
    """To be called before numpy is imported. Batches run side by side, so BLAS needs no threads."""
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    gc.freeze()
    gc.set_threshold(_COLLECT_AFTER)
    sys.meta_path.insert(0, _UnusedLibraries())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinds, as Ctrl-C does
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under `nohup`
        signal.signal(signal.SIGHUP, _hang_up)
    _write_every_letter()


def with_room_for_calls(work: Callable[[], int]) -> int:
    """CPython keeps its frames in small chunks, and a call that crosses into the next maps and frees it.

    A loop that happens to sit at such a depth is many times slower: a small report loses 15 to 85 ms.
    One very large frame makes a chunk with room for all the calls beneath it.
    """
    work.__code__ = work.__code__.replace(co_stacksize=_STACK_SLOTS)
    return work()


class _UnusedLibraries:
    """scipy names every part of numpy, even its Fortran and testing tools. They load if they are used."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in ("numpy.f2py", "numpy.testing") else None
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
        return spec


def _write_every_letter() -> None:
    """Windows gives a pipe or a file its local code page, which may have no χ and no Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def _hang_up(number: int, frame: object) -> NoReturn:
    """A terminal that closes sends the signal twice, and the second must not cut the tidying short."""
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def leave(status: int) -> NoReturn:
    """Every file is closed by now, and taking the libraries apart would only keep the user waiting."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)
