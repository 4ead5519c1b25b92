"""A task, which is one replica of one simulation, and what comes of it."""

import hashlib
import logging
import sys
import tempfile
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from threadpoolctl import ThreadpoolController

from hypsim.component import Component
from hypsim.errors import HypsimError, InputError
from hypsim.io.write import write_network
from hypsim.machine import thread_limit
from hypsim.network import Network
from hypsim.results import Curve, Drawing, Matrix

if TYPE_CHECKING:
    from hypsim.simulation import Simulation

BATCH_SECONDS = 0.05
"""Shorter tasks than this travel and are stored together."""

EXPORTS = ("edge", "edge.gz", "csv", "nodes.csv", "graphml", "inf_coord", "npz")
WHOLE = "npz"
"""The export format that `Network.load` opens."""

_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


@attrs.frozen
class Task:
    simulation: "Simulation"
    seed: int
    replica: int
    export: tuple[str, ...] = ()
    """The suffixes of the files to make of its network."""
    fingerprint: str = ""
    """The hash that its network must have, if it has run before."""
    tag: Any = None
    """Whatever the caller knows it by. It does not travel."""


@attrs.frozen
class Success:
    numbers: Mapping[str, float]
    arrays: Mapping[str, Curve | Matrix | Drawing]
    fingerprint: str
    notes: tuple[str, ...]
    files: Mapping[str, bytes]
    """The exported network, by suffix."""


@attrs.frozen
class Failure:
    cause: str
    trace: str = ""
    bad_input: bool = False
    error: BaseException | None = None
    """The exception itself, if it was raised in this process."""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        cause = str(error)
        if not isinstance(error, HypsimError):
            cause = f"{type(error).__name__}: {error}{_in_plugin(error)}"
        trace = "".join(traceback.format_exception(error))
        return cls(cause, trace, isinstance(error, InputError), error)

    def exception(self) -> BaseException:
        """The error to raise for it."""
        if self.error is not None:
            return self.error
        error = InputError(self.cause) if self.bad_input else HypsimError(self.cause)
        error.add_note(self.trace)
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        # Many exceptions cannot be unpickled, and one that cannot would break a whole pool.
        return Failure, (self.cause, self.trace, self.bad_input)


def _in_plugin(error: BaseException) -> str:
    """The last method of a user's component that an error passed through, if any."""
    places = [
        f" (in {frame.f_code.co_qualname}, at line {line} of {Path(frame.f_code.co_filename).name})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if isinstance(frame.f_locals.get("self"), Component)
        and not frame.f_globals.get("__name__", "").startswith("hypsim.")
    ]
    return "".join(places[-1:])


Outcome = Success | Failure


def attempt(tasks: Iterable[Task], threads: int | None) -> Iterator[Outcome]:
    """Run tasks in order, until one more like the last would overrun BATCH_SECONDS."""
    with one_blas_thread():
        start = last = time.perf_counter()
        for task in tasks:
            try:
                outcome: Outcome = _perform(task, threads)
            except (Exception, SystemExit) as error:
                outcome = Failure.of(error)
            yield outcome
            now = time.perf_counter()
            if (now - start) + (now - last) > BATCH_SECONDS:
                return
            last = now


def _perform(task: Task, threads: int | None) -> Success:
    with _warnings_kept() as warnings:
        columns, network = task.simulation.measure(task.seed, task.replica, threads)
        if task.fingerprint:
            confirmed(network, task.fingerprint)
        suffixes = task.export if task.simulation.draws_network else ()
        with thread_limit(threads):
            files = {suffix: _exported(network, suffix) for suffix in suffixes}
    notes = dict.fromkeys([*(n for stage in network.lineage() for n in stage.notes), *warnings])
    return Success(
        {key: value for key, value in columns.items() if isinstance(value, int | float)},
        {key: value for key, value in columns.items() if not isinstance(value, int | float)},
        _fingerprint(network, network.edges_drawn),
        tuple(notes),
        files,
    )


@contextmanager
def _warnings_kept() -> Iterator[list[str]]:
    """Collect what this thread logs to the user, who would otherwise see it for every task."""
    kept: list[str] = []
    token = _warnings.set(kept)
    try:
        yield kept
    finally:
        _warnings.reset(token)


def _logged_now(record: logging.LogRecord) -> bool:
    if (kept := _warnings.get()) is None or record.levelno < logging.WARNING:
        return True
    kept.append(record.getMessage())
    return False


logging.getLogger("hypsim").addFilter(_logged_now)


def _exported(network: Network, suffix: str) -> bytes:
    """The file's content. It goes back with the outcome, as a worker may share no disk."""
    with tempfile.TemporaryDirectory(prefix="hypsim-") as folder:
        path = Path(folder, f"network.{suffix}")
        write_network(network, path)
        return path.read_bytes()


def _fingerprint(network: Network, with_edges: bool) -> str:
    """A hash of the nodes, and of the edges unless that would draw them for nothing."""
    digest = hashlib.sha256(f"{network.nodes} {network.model and float(network.model.mu)}".encode())
    arrays = network.node_arrays() | ({"edges": network.edges} if with_edges else {})
    for _, values in sorted(arrays.items()):
        array = np.ascontiguousarray(values)
        digest.update(repr(array.tolist()).encode() if array.dtype.kind in "OUT" else array.data)
    return f"{'edges' if with_edges else 'nodes'}:{digest.hexdigest()[:32]}"


def confirmed(network: Network, fingerprint: str) -> Network:
    """The network, if it is the one that a task measured."""
    if _fingerprint(network, fingerprint.startswith("edges")) != fingerprint:
        raise HypsimError(
            "This is not the network that was measured: its hash differs from the stored one. "
            "Use the versions and the kind of processor that made the results."
        )
    return network


def redraw(simulation: "Simulation", seed: int, replica: int, fingerprint: str) -> Network:
    """A task's network, drawn again and checked."""
    with one_blas_thread():
        return confirmed(simulation.sample(seed, replica), fingerprint)


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS would oversubscribe the cores, and its last digits depend on its thread count."""
    return _blas_libraries(len(sys.modules)).limit(limits=1, user_api="blas")


@lru_cache(maxsize=1)
def _blas_libraries(_modules: int) -> ThreadpoolController:
    """The search is slow, so it is repeated only after an import."""
    return ThreadpoolController()
