"""A scenario: the simulations that a study runs, and the figures that it draws."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import attrs

from hypsim.errors import InputError, located
from hypsim.observables.base import Observable
from hypsim.plots.base import Plot
from hypsim.registry import Registry
from hypsim.running.parcels import Plugins
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.study.keys import DEFAULT_TYPES, LISTS, SINGLES, Table, assigned, title
from hypsim.study.sweep import Axis, plain

_TOP_LEVEL = ("nodes", "replicas", "seed", "plugins", "export")


@attrs.frozen(kw_only=True)
class Case:
    """One model and its sweep. A scenario with no `[[cases]]` has one, with no name."""

    name: str
    tables: Table
    axes: tuple[Axis, ...]
    replicas: int

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    def points(self) -> Iterator["Point"]:
        for indices in product(*(range(len(axis.values)) for axis in self.axes)):
            yield Point(self, indices)


@attrs.frozen(eq=False)
class Point:
    """A case, at one value of each of its axes."""

    case: Case
    indices: tuple[int, ...]

    @property
    def label(self) -> Table:
        """Its cells in the results table."""
        pairs = zip(self.case.axes, self.indices, strict=True)
        named = {"case": self.case.name} if self.case.name else {}
        return named | {axis.name: axis.labels[index] for axis, index in pairs}

    @property
    def key(self) -> str:
        """Its name in the store, whatever the order of the axes and the spelling of numbers."""
        return json.dumps({name: plain(value) for name, value in sorted(self.label.items())})

    def tables(self) -> Table:
        tables = self.case.tables
        for axis, index in zip(self.case.axes, self.indices, strict=True):
            for key in axis.keys:
                with located(f"sweep.{key}"):
                    tables = assigned(tables, key, axis.values[index])
        return tables


def explain_misplaced(error: InputError) -> None:
    """TOML gives a key at the end of a file to the last table, which is seldom what was meant."""
    if error.key.rpartition(".")[2] in _TOP_LEVEL and error.message.startswith("unknown key"):
        error.message = "belongs above the first [table] of the file. Move it there."


def described(label: Mapping[str, Any]) -> str:
    """A point or a task, as a message names it."""
    return ", ".join(f"{key} = {value}" for key, value in label.items())


@attrs.frozen
class Survey:
    """What building every point's simulation showed."""

    memory: float
    """The bytes that the largest task needs."""
    inputs: tuple[Path, ...]
    packages: Mapping[str, str]


@attrs.frozen(kw_only=True)
class Scenario:
    """A scenario file, read. Its simulations are built as they are needed, and not kept."""

    path: Path
    summary: str
    """The comment on its first line."""
    registry: Registry
    plugins: Plugins
    seed: int | None
    export: tuple[str, ...]
    cases: tuple[Case, ...]
    plots: tuple[Plot, ...]
    _recent: dict[tuple[str, str], tuple[Any, Any]] = attrs.field(init=False, factory=dict)

    @cached_property
    def folder(self) -> Path:
        """Where its relative paths start."""
        return self.path.parent.absolute()

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that name a point."""
        names = (name for case in self.cases for name in next(case.points()).label)
        return tuple(dict.fromkeys(names))

    @property
    def tasks(self) -> int:
        return sum(case.size * case.replicas for case in self.cases)

    @cached_property
    def pictured(self) -> tuple[Observable, ...]:
        """What the plots need measured on replica 0."""
        needed = {each.title: each for plot in self.plots for each in plot.observables()}
        return tuple(needed.values())

    def points(self) -> Iterator[Point]:
        for case in self.cases:
            yield from case.points()

    def simulation(self, point: Point, pictured: bool = False) -> Simulation:
        """A point's simulation, with or without what only the plots need."""
        with self._at(point):
            parts: Table = {}
            for kind, table in point.tables().items():
                with located(kind):
                    if kind in LISTS:
                        parts[kind] = [self._entry(kind, entry) for entry in entries_of(table)]
                    else:
                        parts[kind] = self._built(kind, table) if kind in SINGLES else plain(table)
            simulation = Simulation(**parts)
            if pictured and self.pictured:
                titles = {observable.title for observable in simulation.observables}
                extra = [each for each in self.pictured if each.title not in titles]
                parts["observables"] = [*simulation.observables, *extra]
                try:
                    return Simulation(**parts)
                except InputError as error:  # The user knows these observables by their plots.
                    for stem, plot in stems(self.plots).items():
                        for each in plot.observables():
                            error.key = error.key.replace(
                                f"observables.{each.title}", f"plots.{stem}"
                            )
                    raise
            return simulation

    @cached_property
    def survey(self) -> Survey:
        """Build every point once, which finds each mistake before any work."""
        memory, draws_network = 0.0, False
        inputs: dict[Path, None] = {}
        packages: dict[str, str] = {}
        observables: dict[str, Observable] = {}
        keys = self.keys
        for point in self.points():
            simulation = self.simulation(point, pictured=True)
            draws_network |= simulation.draws_network
            if "inf_coord" in self.export and simulation.draws_network:
                with self._at(point):
                    _check_coordinates(simulation)
            memory = max(memory, simulation.memory())
            inputs |= dict.fromkeys(simulation.input_files())
            packages |= simulation.packages()
            observables |= {each.title: each for each in simulation.observables}
        if self.export and not draws_network:
            raise InputError("no observable here needs a network. Remove it.", "export", self.path)
        for name in observables.keys() & set(keys):
            mend = 'a sweep key has this name. Give it a name = "...".'
            raise InputError(mend, f"observables.{name}", self.path)
        for stem, plot in stems(self.plots).items():
            with located(f"plots.{stem}", self.path):
                plot.check(keys, list(observables.values()))
        return Survey(memory, tuple(inputs), packages)

    def _entry(self, kind: str, table: Any) -> Any:
        with located(title(table)):
            return self._built(kind, table)

    def _built(self, kind: str, table: Any) -> Any:
        """Neighbouring points share most tables, and a component may have read a file."""
        slot = kind, title(table)
        if self._recent.get(slot, [None])[0] is not table:
            default = DEFAULT_TYPES.get(kind, "")
            self._recent[slot] = table, self.registry.build(kind, table, self.folder, default)
        return self._recent[slot][1]

    @contextmanager
    def _at(self, point: Point) -> Iterator[None]:
        try:
            with located(file=self.path):
                yield
        except InputError as error:
            explain_misplaced(error)
            error.message += f" (At {described(point.label)}.)" if point.label else ""
            raise


def _check_coordinates(simulation: Simulation) -> None:
    *_, (has, parts) = simulation.stages().values()
    if "probabilities" not in has or not isinstance(parts.given.get("space"), Sphere | None):
        mend = "Export 'nodes.csv' instead, or add the transform 'embed'."
        raise InputError(f"'inf_coord' needs a static model on a sphere. {mend}", "export")


def entries_of(value: Any) -> list[Any]:
    """A list of tables, which TOML writes in double brackets."""
    if not isinstance(value, list):
        raise InputError("must be a list of tables. Write its name in [[double brackets]].")
    return value


def stems(plots: Sequence[Plot]) -> dict[str, Plot]:
    """Plots by file name. Repeats are numbered."""
    named: dict[str, Plot] = {}
    taken: Counter[str] = Counter()
    for plot in plots:
        stem = base = file_name(plot.stem)
        while taken[stem.lower()]:
            taken[base.lower()] += 1
            stem = f"{base}-{taken[base.lower()]}"
        taken[stem.lower()] += 1
        named[stem] = plot
    return named


def file_name(text: str) -> str:
    """A safe, short file name. A hash tells apart the texts that had to be changed."""
    safe = re.sub(r"[^\w.,=+-]+|^[.-]", "_", text)
    if safe == text and len(text.encode()) <= 120:
        return text
    return f"{safe[:60]}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
