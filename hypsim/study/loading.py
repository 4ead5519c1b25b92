"""Opening stored results."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import attrs

from hypsim.arrays import Integers
from hypsim.errors import InputError
from hypsim.network import Network
from hypsim.results import Curve, Drawing, Matrix, Results, distinct, table_of
from hypsim.running.tasks import WHOLE, confirmed, redraw
from hypsim.study.folder import SCENARIO, network_file
from hypsim.study.reading import read_scenario
from hypsim.study.resolving import SHARED
from hypsim.study.scenario import Scenario
from hypsim.study.store import Run, Store


def load_results(folder: str | PathLike[str]) -> Results:
    """The results in a run's output folder, even one that is unfinished or still running.

    Curves and matrices are read when they are asked for. No plugin's code runs until
    `Results.network` is called.
    """
    with Store(Path(folder).absolute()) as store:
        if (run := store.last_run()) is None:
            raise InputError("holds no results yet.", file=folder)
        points: list[str] = []

        def rows() -> Iterator[dict[str, Any]]:
            for point, row in store.tasks():
                points.append(sys.intern(point))
                yield row

        table = table_of(rows(), run.keys)
        replicas = table["replica"].to_numpy(copy=True)
        tasks = _StoredTasks(store.path.parent, store.first_run(), run, points, replicas)
        return Results(
            table,
            {name: _StoredArrays(tasks, name) for name in store.array_names()},
            tasks.seed,
            tuple(run.keys),
            notes=distinct(store.notes()),
            failures=tuple(store.failures()),
            unfinished=store.asked() - len(table),
            network_of=tasks.network,
        )


@attrs.frozen(eq=False)
class _StoredTasks:
    """The task behind each row of a table."""

    folder: Path
    first_run: str
    run: Run
    points: list[str]
    replicas: Integers

    @property
    def seed(self) -> int:
        return self.run.facts[SHARED]["seed"]

    @cached_property
    def scenario(self) -> Scenario:
        return read_scenario(self.folder / SCENARIO, text=self.run.scenario)

    @contextmanager
    def store(self) -> Iterator[Store]:
        with Store(self.folder) as store:
            if store.first_run() != self.first_run:
                raise InputError("was overwritten since it was loaded.", file=self.folder)
            yield store

    def __getitem__(self, row: int) -> tuple[str, int]:
        return self.points[row], int(self.replicas[row])

    def network(self, row: int) -> Network:
        key, replica = self[row]
        with self.store() as store:
            _, fingerprint = store.finished(key, range(replica, replica + 1))[replica]
        path = self.folder / network_file(json.loads(key), replica, WHOLE)
        if path.exists():
            classes = [entry.cls for entry in self.scenario.registry.entries]
            return confirmed(Network.load(path, classes), fingerprint)
        point = next(point for point in self.scenario.points() if point.key == key)
        return redraw(self.scenario.simulation(point), self.seed, replica, fingerprint)


@attrs.frozen(eq=False, repr=False)
class _StoredArrays(Mapping[int, Curve | Matrix | Drawing]):
    """One observable's values by row, which stay on the disk."""

    tasks: _StoredTasks
    name: str

    @cached_property
    def _rows(self) -> dict[int, None]:
        with self.tasks.store() as store:
            having = set(store.tasks_with(self.name))
        return {row: None for row in range(len(self.tasks.points)) if self.tasks[row] in having}

    def __contains__(self, row: object) -> bool:
        return row in self._rows

    def __getitem__(self, row: int) -> Curve | Matrix | Drawing:
        if row not in self:
            raise KeyError(row)
        with self.tasks.store() as store:
            return store.array(self.name, *self.tasks[row])

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<{self.name}, for {len(self):,} rows>"
