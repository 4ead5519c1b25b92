"""The cores and the memory that this process may use."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TypeVar

from hypsim.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CGROUP_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


@cache
def cores() -> int:
    """The cores that affinity masks and container quotas leave to this process."""
    from loky import cpu_count

    return cpu_count()


@cache
def memory() -> int:
    """The bytes of memory on this machine, or in this container."""
    import psutil

    limits = [path.read_text().strip() for path in map(Path, _CGROUP_LIMITS) if path.exists()]
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdigit, limits))])


def threads() -> int:
    """How many threads the code that is running now may use."""
    return _thread_limit.get() or cores()


@contextmanager
def thread_limit(jobs: int | None) -> Iterator[None]:
    """Hold `thread_map` to this many threads. None keeps the present limit."""
    if jobs is not None and (not hasattr(jobs, "__index__") or jobs < 1):
        raise InputError(f"must be a whole number, 1 or more, not {jobs!r}.", "jobs")
    token = _thread_limit.set(jobs or _thread_limit.get())
    try:
        yield
    finally:
        _thread_limit.reset(token)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map in order, on the allowed threads. It pays for NumPy and for `nogil` functions."""
    work = list(items)
    workers = min(threads(), len(work)) if len(work) > 1 else 1
    if workers == 1:
        yield from map(function, work)
        return
    with ThreadPoolExecutor(workers, initializer=_thread_limit.set, initargs=(1,)) as pool:
        yield from pool.map(function, work)
