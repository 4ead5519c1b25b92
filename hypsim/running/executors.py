"""Worker processes on this machine, and workers on a dask cluster."""

import logging
import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

from hypsim.errors import InputError
from hypsim.machine import cores

ONE_BLAS_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OPENBLAS", "MKL", "OMP")}


class WorkerDied(Exception):
    """A worker's process ended during a task."""


class LocalWorkers(Executor):
    """Worker processes on this machine. One that dies is replaced, and disturbs no other.

    workers: how many. By default there is one for each core.
    threads: the threads of each.
    setup: a function that the first worker calls as it starts.
    """

    def __init__(
        self, workers: int | None = None, threads: int = 1, setup: Callable[[], None] | None = None
    ) -> None:
        self._max_workers, self.threads = workers or cores(), threads
        self._setup = setup
        # A pool breaks whole when a process dies, so each thread here minds a pool of one.
        self._minders = ThreadPoolExecutor(self._max_workers)
        self._pools: dict[int, Any] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._scratch = TemporaryDirectory(prefix="hypsim-")  # A killed worker cannot tidy up.

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Future[Any]":
        return self._minders.submit(self._call, function, *args, **kwargs)

    def _call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        minder = threading.get_ident()
        try:
            with self._lock:
                if self._closed:
                    raise WorkerDied("the workers were stopped.")
                if minder not in self._pools:
                    self._pools[minder] = self._new_pool()
                future = self._pools[minder].submit(function, *args, **kwargs)
            return future.result()
        except BrokenExecutor as error:
            with self._lock:
                self._pools.pop(minder, None)
            codes = re.search(r"exit codes of the workers are \{(.*)\}", str(error))
            how = f" with {codes[1]}" if codes else ""
            raise WorkerDied(f"its process ended{how}: a crash, or too little memory.") from None

    def _new_pool(self) -> Any:
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            max_workers=1,
            initializer=_start_worker,
            initargs=(os.getpid(), None if self._pools else self._setup),
            env=ONE_BLAS_THREAD | {"TMPDIR": self._scratch.name},
        )

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop the workers. With `cancel_futures`, they are killed in mid-task."""
        self._minders.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        with self._lock:
            self._closed = True
            pools, self._pools = self._pools, {}
        for pool in pools.values():
            pool.shutdown(wait=wait, kill_workers=cancel_futures)
        self._scratch.cleanup()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.shutdown(cancel_futures=kind is not None)


def _start_worker(driver: int, setup: Callable[[], None] | None) -> None:
    def leave_with_driver() -> None:
        import psutil

        while os.getppid() == driver if os.name == "posix" else psutil.pid_exists(driver):
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the driver to handle.
    threading.Thread(target=leave_with_driver, daemon=True).start()
    if setup:
        setup()


@contextmanager
def dask_workers(address: str) -> Iterator[Executor]:
    """An executor on the dask scheduler at this address."""
    # With no address dask starts a cluster, and for "inproc" it probes a public address.
    if not re.fullmatch(r"((tcp|tls|wss?)://)?[^/]+:\d+", address):
        raise InputError(f"must be like tcp://HOST:PORT, not {address!r}.", "--scheduler")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("needs dask. Install hypsim's extra 'cluster'.", "--scheduler") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be reached ({error}).", "--scheduler") from None
    with client:
        if not client.nthreads():
            logging.getLogger("hypsim").warning("The scheduler has no workers yet. Waiting.")
        yield _DaskWorkers(client)


class _DaskWorkers(Executor):
    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._threads, self._counted = 0, -float("inf")

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Future[Any]":
        return self._executor.submit(function, *args, **kwargs)

    @property
    def _max_workers(self) -> int:
        """Workers come and go, and a cluster that scales itself must see waiting tasks."""
        if time.monotonic() > self._counted + 2 and self._client.status == "running":
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return self._threads + 4
