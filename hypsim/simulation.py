"""The runner, which wires components together."""

import logging
import secrets
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import attrs

from hypsim.component import Component, whole
from hypsim.degrees.base import DegreeModel
from hypsim.errors import ComponentError, InputError, located, suggest
from hypsim.kernels.base import ConnectionKernel
from hypsim.layouts.base import Layout
from hypsim.machine import memory, thread_limit
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.observables.degrees import MeanDegree
from hypsim.parts import TABLES, Parts
from hypsim.processes.base import GrowthProcess
from hypsim.processes.static import Static
from hypsim.registry import check_class, installed
from hypsim.results import Measurement, Results, distinct, table_of
from hypsim.running.dispatch import run_tasks
from hypsim.running.tasks import Failure, Success, Task, redraw
from hypsim.spaces.base import Space
from hypsim.streams import Streams, digest
from hypsim.transforms.base import Step, Transform

MOST_NODES = 2**31 - 2**10  # Compiled code indexes nodes with 32 bits.


def _steps(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, Component) else tuple(given)


def _of_kind(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
    for entry in value if isinstance(value, tuple) else [value]:
        if entry is None and field.default is None:
            continue
        if not isinstance(entry, Component) or entry.kind != field.name:
            raise InputError(
                f"must be an instance of a component for it, not {entry!r}.", field.name
            )
        check_class(type(entry))


def draw_seed() -> int:
    """A fresh seed that is short enough to type."""
    return secrets.randbits(48)


@attrs.frozen(kw_only=True)
class Simulation:
    """A model, its transforms and its observables. Building one checks that they fit together."""

    nodes: int | None = attrs.field(default=None, validator=whole(at_least=1, at_most=MOST_NODES))
    space: Space | None = attrs.field(default=None, validator=_of_kind)
    layout: Layout | None = attrs.field(default=None, validator=_of_kind)
    degrees: DegreeModel | None = attrs.field(default=None, validator=_of_kind)
    kernel: ConnectionKernel | None = attrs.field(default=None, validator=_of_kind)
    process: GrowthProcess = attrs.field(default=Static(), validator=_of_kind)
    transforms: Sequence[Transform] = attrs.field(default=(), converter=_steps, validator=_of_kind)
    observables: Sequence[Observable] = attrs.field(
        default=(MeanDegree(),), converter=_steps, validator=_of_kind
    )

    def __attrs_post_init__(self) -> None:
        self._check_tables()
        self.parts.check()
        if self.draws_network:
            self._check_process()
        self._check_steps()

    @cached_property
    def parts(self) -> Parts:
        return Parts({key: part for key in TABLES if (part := getattr(self, key)) is not None})

    @cached_property
    def draws_network(self) -> bool:
        """False if every observable needs only the parts, as a theory curve does."""
        needs = [observable.needs() for observable in self.observables]
        return bool(self.transforms) or not needs or any(need - set(TABLES) for need in needs)

    def memory(self) -> float:
        """Roughly the peak bytes of one replica."""
        return self.process.memory(self.parts) if self.draws_network else 0.0

    def sample(self, seed: int | None = None, replica: int = 0, jobs: int | None = None) -> Network:
        """One network, after all transforms. `jobs` limits the threads, and changes no result."""
        if not self.draws_network:
            self._check_process()
        with thread_limit(jobs):
            network = self._draw(self._streams(seed, replica))
        for note in network.notes:
            logging.getLogger("hypsim").warning(note)
        return network

    def measure(
        self, seed: int, replica: int = 0, jobs: int | None = None
    ) -> tuple[dict[str, Measurement], Network]:
        """One replica's measurements by column, and the network that `sample` would give."""
        streams = self._streams(seed, replica)
        columns: dict[str, Measurement] = {}
        with thread_limit(jobs):
            empty = not self.draws_network
            network = Network(nodes=0, parts=self.parts) if empty else self._draw(streams)
            stages = {stage.stage: stage for stage in network.lineage()}
            for observable in self.observables:
                stage = stages[observable.on or network.stage]
                with located(_key(observable)):
                    columns |= observable.columns(stage, streams.rng(_key(observable)))
        return columns, network

    def run(
        self,
        replicas: int = 1,
        seed: int | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
    ) -> Results:
        """Measure independent replicas, here on `jobs` threads, or on an executor.

        The first task that fails raises its error.
        """
        if not hasattr(replicas, "__index__") or replicas < 1:
            raise InputError(f"must be a whole number, 1 or more, not {replicas!r}.", "replicas")
        chosen = self._streams(seed, 0).seed
        done: dict[int, Success] = {}
        tasks = (Task(self, chosen, replica) for replica in range(replicas))
        for task, outcome in chain.from_iterable(run_tasks(tasks, executor, jobs)):
            if isinstance(outcome, Failure):
                raise outcome.exception()
            done[task.replica] = outcome
        outcomes = [done[replica] for replica in range(replicas)]
        arrays: dict[str, dict[int, Any]] = {}
        for replica, success in enumerate(outcomes):
            for column, value in success.arrays.items():
                arrays.setdefault(column, {})[replica] = value
        notes = distinct(note for success in outcomes for note in success.notes)
        for note in notes:
            logging.getLogger("hypsim").warning(note)
        return Results(
            table_of({"replica": row, **done[row].numbers} for row in range(replicas)),
            arrays,
            chosen,
            notes=notes,
            network_of=partial(self._redraw, chosen, [each.fingerprint for each in outcomes]),
        )

    def stages(self) -> dict[str, tuple[frozenset[str], Parts]]:
        """What each stage's network will have, in the words of `requires`, and its parts."""
        has = self.process.provides(self.parts) if self.draws_network else frozenset()
        stages = {"process": (has, parts := self.parts)}
        for transform in self.transforms:
            self._check_step(transform, has, parts)
            with located(_key(transform)):
                has, parts = transform.provides(has), transform.parts_after(parts)
            stages[transform.title] = has, parts
        return stages

    def components(self) -> list[Component]:
        """Every component that was given."""
        given = [part for part in self.parts.given.values() if isinstance(part, Component)]
        return [*given, self.process, *self.transforms, *self.observables]

    def input_files(self) -> list[Path]:
        """The files that the components' `Path` fields name."""
        return list(_paths(self.components()))

    def packages(self) -> dict[str, str]:
        """The version of hypsim, and of each installed plugin that a component comes from."""
        classes = {Static, *(cls for part in self.components() for cls in type(part).__mro__)}
        return {each.origin: each.version for each in installed().entries if each.cls in classes}

    def _redraw(self, seed: int, fingerprints: Sequence[str], replica: int) -> Network:
        return redraw(self, seed, replica, fingerprints[replica])

    def _draw(self, streams: Streams) -> Network:
        network = _returned(self.process.grow(self.parts, streams), self.process)
        network = network.replace(
            parts=Parts(self.parts.given | network.parts.given),
            info={**network.info, "seed": streams.seed, "replica": streams.replica},
        )
        for transform in self.transforms:
            with located(_key(transform)):
                output = _returned(
                    transform.apply(network, streams.rng(_key(transform))), transform
                )
            network = output.replace(parent=network, stage=transform.title)
        return network

    def _streams(self, seed: int | None, replica: int) -> Streams:
        for key, value in {"seed": 0 if seed is None else seed, "replica": replica}.items():
            if not hasattr(value, "__index__") or value < 0:
                raise InputError(f"must be a whole number, 0 or more, not {value!r}.", key)
        return Streams(draw_seed() if seed is None else int(seed), int(replica), self._stream_keys)

    @cached_property
    def _stream_keys(self) -> dict[str, str]:
        keys = {"layout": digest(self.nodes, self.space, self.parts.layout)}
        keys["degrees"] = digest(keys["layout"], self.degrees)
        keys["process"] = last = digest(keys["degrees"], self.kernel, self.process)
        stages = {"process": last}
        for transform in self.transforms:
            keys[_key(transform)] = stages[transform.title] = last = digest(last, transform)
        for observable in self.observables:
            keys[_key(observable)] = digest(stages.get(observable.on or "", last), observable)
        return keys

    def _check_tables(self) -> None:
        """Refuse a table that is missing, or that nothing would read."""
        steps = [*self.transforms, *self.observables]
        used = {need for step in steps for need in step.needs() if need in TABLES}
        if self.draws_network:
            used |= self.process.uses(self.parts)
        for key in TABLES:
            if key in used:
                getattr(self.parts, key)
        # A process that cannot read its parts is the cause of any unused ones, so it speaks first.
        if self.draws_network and self.parts.given.keys() - used:
            self.process.check(self.parts)
        for key in sorted(self.parts.given.keys() - used):
            user = (
                f"the process {self.process.type_name()!r}"
                if self.draws_network
                else "any observable"
            )
            raise InputError(f"is not used by {user} here, and would be ignored. Remove it.", key)
        if not self.draws_network and self.process != Static():
            raise InputError("would be ignored, as no observable needs a network.", "process")

    def _check_process(self) -> None:
        self.process.check(self.parts)
        if (needed := self.process.memory(self.parts)) > memory():
            raise InputError(
                f"this network needs about {needed / 1e9:,.0f} GB, and the machine has "
                f"{memory() / 1e9:,.0f} GB. Ask for fewer nodes or edges.",
                "nodes",
            )

    def _check_steps(self) -> None:
        for steps, taken in [(self.transforms, {"process"}), (self.observables, {"replica"})]:
            for step in steps:
                if step.title in taken:
                    raise InputError('this name is taken. Give it a name = "...".', _key(step))
                taken.add(step.title)
        stages = self.stages()
        for observable in self.observables:
            if observable.on is not None and observable.on not in stages:
                problem = f"there is no stage {observable.on!r}. {suggest(observable.on, stages)}"
                raise InputError(problem, f"{_key(observable)}.on")
            self._check_step(observable, *stages[observable.on or next(reversed(stages))])

    def _check_step(self, step: Step, has: frozenset[str], parts: Parts) -> None:
        with located(_key(step)):
            for need in sorted(step.needs() - has - set(TABLES)):
                raise InputError(
                    f"needs {need}, which the network from the process "
                    f"{self.process.type_name()!r} lacks at that stage. {step.way_to(need, has)}"
                )
            step.check(parts)


def _key(step: Step) -> str:
    return f"{step.kind}.{step.title}"


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif attrs.has(type(value)):
        yield from _paths(attrs.astuple(value, recurse=False))
    elif isinstance(value, list | tuple | Mapping):
        for entry in value.values() if isinstance(value, Mapping) else value:
            yield from _paths(entry)


def _returned(network: object, maker: Component) -> Network:
    if not isinstance(network, Network):
        raise ComponentError(f"gave a {type(network).__name__}. It must give a Network.", maker)
    return network
