import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import attrs
import pandas as pd
import pytest

from hypsim.errors import HypsimError, InputError
from hypsim.observables.base import Observable
from hypsim.running.dispatch import run_tasks
from hypsim.running.executors import LocalWorkers
from hypsim.running.tasks import Task
from hypsim.simulation import Simulation


def simulation(seconds=0.0, fails=False):
    @attrs.frozen(kw_only=True)
    class Local(Observable):
        """No worker could import it."""

        requires = ()

        def measure(self, network, rng):
            time.sleep(seconds)
            return 1 / 0 if fails else rng.random()

    return Simulation(observables=[Local()])


def test_a_class_from_a_notebook_runs_on_workers():
    with LocalWorkers(1) as workers:
        there = simulation().run(replicas=50, seed=1, executor=workers)
        with pytest.raises(HypsimError, match="ZeroDivisionError"):
            simulation(fails=True).run(executor=workers)
    pd.testing.assert_frame_equal(there.table, simulation().run(replicas=50, seed=1).table)


def test_errors_here_are_raised_as_they_are():
    with pytest.raises(ZeroDivisionError):
        simulation(fails=True).run()
    with pytest.raises(InputError, match="replicas"):
        simulation().run(replicas=0)


@pytest.mark.parametrize("pooled", [False, True])
def test_slow_tasks_after_quick_ones_are_not_held_back(pooled):
    quick, slow = simulation(), simulation(0.06)
    tasks = [Task(slow if replica >= 300 else quick, 1, replica) for replica in range(304)]
    with ThreadPoolExecutor(2) as pool:
        batches = list(run_tasks(tasks, pool if pooled else None, jobs=1))
    assert sorted(task.replica for batch in batches for task, _ in batch) == list(range(304))
    in_flight = 2 if pooled else 1
    assert max(sum(task.simulation is slow for task, _ in batch) for batch in batches) <= in_flight
    assert len(batches) < 150


def test_tasks_are_taken_as_they_are_needed():
    tiny, replicas = simulation(), count()
    with ThreadPoolExecutor(1) as pool:
        batches = run_tasks((Task(tiny, 1, replica) for replica in replicas), pool)
        done = sum(map(len, islice(batches, 12)))
        batches.close()
    assert next(replicas) - done <= 3000


def test_a_worker_with_another_version_stops_the_run(monkeypatch):
    monkeypatch.setattr(Simulation, "packages", lambda _: {"hypsim": "99"})
    with ThreadPoolExecutor(1) as pool, pytest.raises(HypsimError, match="this run uses 99"):
        simulation().run(executor=pool)


def test_a_closed_executor_stops_the_run():
    pool = ThreadPoolExecutor(1)
    pool.shutdown()
    with pytest.raises(HypsimError, match="stopped working"):
        simulation().run(executor=pool)
