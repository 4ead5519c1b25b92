"""Running a stream of tasks of any length, in bounded memory."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from itertools import islice, tee

from hypsim.errors import HypsimError
from hypsim.running.parcels import Packer, Plugins, run_parcel
from hypsim.running.tasks import BATCH_SECONDS, Failure, Outcome, Task, attempt, one_blas_thread

Finished = list[tuple[Task, Outcome]]
Pending = Future[tuple[list[Outcome], float]]

_LARGEST_BATCH = 1000
_UNKNOWN_WIDTH = 64
_RETRIES = 1


def run_tasks(
    tasks: Iterable[Task],
    executor: Executor | None = None,
    jobs: int | None = None,
    plugins: Plugins = (),
) -> Generator[Finished, None, None]:
    """Yield batches of tasks with their outcomes, as they finish.

    With no executor they run here, on `jobs` threads. With one, `jobs` is how many tasks it can
    run at once, if it does not say so itself. A task gets its `threads`, or else one.
    """
    if executor is None:
        return _run_here(iter(tasks), jobs)
    return _run_on(executor, iter(tasks), jobs, Packer(plugins, getattr(executor, "threads", 1)))


def _run_here(tasks: Iterator[Task], threads: int | None) -> Generator[Finished, None, None]:
    to_run, to_report = tee(tasks)
    while True:
        finished: Finished = []
        try:
            for outcome in attempt(to_run, threads):
                finished.append((next(to_report), outcome))
        except KeyboardInterrupt:
            yield finished
            raise
        if not finished:
            return
        yield finished


def _run_on(
    executor: Executor, tasks: Iterator[Task], jobs: int | None, packer: Packer
) -> Generator[Finished, None, None]:
    running: dict[Pending, tuple[list[Task], int]] = {}
    left_over: deque[Task] = deque()
    size = 1

    def submit(batch: list[Task], losses: int = 0) -> None:
        parcel = packer.pack(batch)
        try:
            running[executor.submit(run_parcel, parcel)] = batch, losses
        except Exception as error:
            raise _stopped(error) from error

    def fill() -> None:
        while len(running) < 2 * (jobs or getattr(executor, "_max_workers", _UNKNOWN_WIDTH)):
            batch = [left_over.popleft() for _ in range(min(size, len(left_over)))]
            batch += islice(tasks, size - len(batch))
            if not batch:
                return
            submit(batch)

    # Threads of this process restore the BLAS limit that they find, which must not be another's.
    with one_blas_thread():
        try:
            fill()
            while running:
                done = wait(running, return_when=FIRST_COMPLETED).done
                # All that came back goes out together, so many workers cost few commits.
                finished: Finished = []
                for future in [future for future in done if not _lost(future)]:
                    batch, _ = running.pop(future)
                    outcomes, seconds = future.result()
                    finished += zip(batch, outcomes, strict=False)
                    left_over.extend(batch[len(outcomes) :])
                    fitting = int(0.8 * BATCH_SECONDS * len(outcomes) / max(seconds, 1e-6))
                    size = max(1, min(fitting, 4 * size, _LARGEST_BATCH))
                if finished:
                    yield finished
                for future in filter(_lost, done):
                    batch, losses = running.pop(future)
                    cause = _cause_of_loss(future)
                    if len(batch) > 1:  # Halving finds the task that kills its worker, if one does.
                        submit(batch[::2])
                        submit(batch[1::2])
                    elif losses < _RETRIES:
                        submit(batch, losses + 1)
                    else:
                        yield [(batch[0], Failure(cause))]
                fill()
        finally:
            for future in running:
                future.cancel()


def _lost(future: Pending) -> bool:
    return future.cancelled() or future.exception() is not None


def _cause_of_loss(future: Pending) -> str:
    """Why a batch did not come back. Raise, if no other batch would either."""
    error = None if future.cancelled() else future.exception()
    if isinstance(error, HypsimError):
        raise error
    if error is None or isinstance(error, BrokenExecutor):
        raise _stopped(error or "it cancelled a task, as it does when its scheduler is lost.")
    return f"{type(error).__name__}: {error}"


def _stopped(cause: object) -> HypsimError:
    return HypsimError(f"The executor stopped working: {cause}")
