"""A pass: the same pure work on each part of some rows, with the outcomes in the order of the parts.

Parts that a cluster keeps are worked on there. Those at hand are worked on by threads, since numpy and polars
compute without Python's lock, or by any `concurrent.futures` executor, which is sent one part at a time.
"""

from __future__ import annotations

import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from io import BytesIO
from itertools import chain, count, groupby, islice
from threading import Event
from types import MethodType
from typing import Any, Generic, NoReturn, Protocol, TypeVar

from reportgen.batches.places import Cluster, Kept, Stock, kept_here

T = TypeVar("T")
U = TypeVar("U")
S = TypeVar("S")
Rows = TypeVar("Rows", covariant=True)
Setting = Callable[[], AbstractContextManager[object]]

THREADS = min(os.cpu_count() or 1, 4)  # more would only hold more batches in memory
_STRETCHES_AHEAD = 16  # for each worker, so that none waits for the merging
_PARTS_IN_A_FETCH, _MOST_FETCHES = 8, 16  # where an outcome may be as large as its part

_elsewhere: ContextVar[tuple[Executor, int] | None] = ContextVar("elsewhere", default=None)
_settings: ContextVar[tuple[Setting, ...]] = ContextVar("settings", default=())
_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


class Partition(Protocol[Rows]):
    """Some rows, the same whenever and wherever they are read. It pickles without those of other parts."""

    @property
    def home(self) -> Kept | None:
        """The same for all the parts of a stretch."""

    def read(self) -> Rows: ...


class Resident:
    """Holds the rows of many parts, or open files. Work that refers to it travels without it."""


class Parts(Resident, Generic[T]):
    def __init__(self, parts: Iterable[T]) -> None:
        self.all = tuple(parts)


class _LeftBehind:
    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"the work on one part cannot read the other parts (it asked for `{name}`)")


def run_pass(work: Callable[[T], U], parts: Sequence[Partition[T]]) -> Iterator[U]:
    """An outcome for each part."""
    _stop_if_asked()
    if cluster := _keeper(parts):
        packed = _packed(partial(_on_stretch, work, list))
        tasks = (cluster.submit(_unpacked, packed, few) for few in _few_at_a_time(parts))
        return chain.from_iterable(in_order(tasks, min(cluster.workers, _MOST_FETCHES)))
    if elsewhere := _elsewhere.get():
        executor, workers = elsewhere
        packed = _packed(partial(_on_part, work))
        return in_order((executor.submit(_unpacked, packed, part) for part in parts), workers)
    if len(parts) == 1:
        return (work(part.read()) for part in parts)
    return map_in_order(partial(_on_part, work), parts)


def gathered(
    work: Callable[[T], U], parts: Sequence[Partition[T]], gather: Callable[[Iterator[U]], S]
) -> Iterator[S]:
    """An outcome for each stretch, which `gather` makes of all those of its parts, where they are kept."""
    if cluster := _keeper(parts):
        packed = _packed(partial(_on_stretch, work, gather))
        tasks = (cluster.submit(_unpacked, packed, stretch) for stretch in _stretches(parts))
        return in_order(tasks, _STRETCHES_AHEAD * cluster.workers)
    outcomes = run_pass(work, parts)
    return (gather(islice(outcomes, len(stretch))) for stretch in _stretches(parts))


def restocked(
    work: Callable[[T], U],
    parts: Sequence[Partition[T]],
    gather: Callable[[Iterator[U]], tuple[Stock[Any], S]],
) -> Iterator[tuple[Kept, S]]:
    """The same, where `gather` makes new rows, which stay with their stretch, and a summary of them."""
    if cluster := _keeper(parts):
        packed = _packed(partial(_on_stretch, work, gather))
        return _kept_by(cluster, (partial(_unpacked, packed, stretch) for stretch in _stretches(parts)))
    return (kept_here(*made) for made in gathered(work, parts, gather))


def stocked(
    tasks: Iterable[Callable[[], tuple[Stock[Any], S]]], cluster: Cluster | None
) -> Iterator[tuple[Kept, S]]:
    """New stretches, each of which stays where its task ran."""
    if cluster:
        return _kept_by(cluster, (partial(_unpacked, _packed(task)) for task in tasks))
    return (kept_here(*task()) for task in tasks)


def read_each(parts: Sequence[Partition[T]]) -> Iterator[T]:
    """Brings the rows themselves to this process."""
    return run_pass(lambda rows: rows, parts) if _keeper(parts) else (part.read() for part in parts)


def map_in_order(function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `map`, on this process's threads, and reading only a few items ahead."""
    with ThreadPoolExecutor(THREADS) as pool:
        yield from in_order((pool.submit(copy_context().run, function, item) for item in items), THREADS)


def prefetched(items: Iterator[T]) -> Iterator[T]:
    """The same items, none of which is None, made one ahead on a thread of their own."""
    with ThreadPoolExecutor(1) as beside:
        for item in in_order((beside.submit(next, items, None) for _ in count()), 1):
            if item is None:
                return
            yield item


@contextmanager
def running_here() -> Iterator[None]:
    """For many passes over a few rows that are at hand, which are not worth sending anywhere."""
    token = _elsewhere.set(None)
    try:
        yield
    finally:
        _elsewhere.reset(token)


@contextmanager
def running_on(executor: Executor, workers: int) -> Iterator[None]:
    """Passes go to the executor, which can work on this many parts at once."""
    token = _elsewhere.set((executor, workers))
    try:
        yield
    finally:
        _elsewhere.reset(token)


@contextmanager
def everywhere(setting: Setting) -> Iterator[None]:
    """Puts a setting in force here, and in each process while it works on a part."""
    token = _settings.set((*_settings.get(), setting))
    try:
        with setting():
            yield
    finally:
        _settings.reset(token)


@contextmanager
def stopping_at(signal: Event) -> Iterator[None]:
    """For a thread that Ctrl-C cannot reach: once the signal is set, a pass is interrupted."""
    token = _stop.set(signal)
    try:
        yield
    finally:
        _stop.reset(token)


def _stop_if_asked() -> None:
    if (stop := _stop.get()) and stop.is_set():
        raise KeyboardInterrupt


def _keeper(parts: Sequence[Partition[Any]]) -> Cluster | None:
    home = parts[0].home if parts else None
    return home.cluster if home else None


def _stretches(parts: Sequence[Partition[T]]) -> Iterator[list[Partition[T]]]:
    return (list(stretch) for _home, stretch in groupby(parts, lambda part: part.home))


def _few_at_a_time(parts: Sequence[Partition[T]]) -> Iterator[list[Partition[T]]]:
    """The first goes alone, since often no other is wanted."""
    for stretch in chain(_stretches(parts[:1]), _stretches(parts[1:])):
        yield from (stretch[at : at + _PARTS_IN_A_FETCH] for at in range(0, len(stretch), _PARTS_IN_A_FETCH))


def _on_part(work: Callable[[T], U], part: Partition[T]) -> U:
    return work(part.read())


def _on_stretch(work: Callable[[T], U], gather: Callable[[Iterator[U]], S], parts: list[Partition[T]]) -> S:
    return gather(run_pass(work, parts))


def _kept_by(
    cluster: Cluster, tasks: Iterable[Callable[[], tuple[Stock[Any], S]]]
) -> Iterator[tuple[Kept, S]]:
    return in_order(map(cluster.keep, tasks), _STRETCHES_AHEAD * cluster.workers)


def in_order(submitted: Iterable[Future[U]], ahead: int) -> Iterator[U]:
    """The results, with only so many more tasks submitted. Those that are left over are cancelled."""
    running: deque[Future[U]] = deque()
    try:
        for future in submitted:
            running.append(future)
            _stop_if_asked()
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def _packed(work: object) -> bytes:
    """With the settings in force. Work is mostly closures, which `pickle` alone refuses."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> Any:
            if isinstance(value, Resident):
                return _LeftBehind, ()
            if isinstance(value, MethodType):  # by name: a class method would go with its code and decorators
                return getattr, (value.__self__, value.__name__)
            return super().reducer_override(value)

    packed = BytesIO()
    Pickler(packed).dump((work, _settings.get()))
    return packed.getvalue()


def _unpacked(packed: bytes, *given: object) -> Any:
    work, settings = pickle.loads(packed)
    with ExitStack() as in_force:
        for setting in settings:
            in_force.enter_context(setting())
        return work(*given)
