"""Running a scenario into an output folder, and only what that folder lacks."""

import hashlib
import json
import logging
import platform
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import attrs
from tqdm import tqdm

from hypsim.errors import InputError
from hypsim.machine import cores, memory, thread_limit, threads
from hypsim.results import Results
from hypsim.running.dispatch import Finished, run_tasks
from hypsim.running.executors import LocalWorkers
from hypsim.running.parcels import content_name
from hypsim.running.tasks import Failure, Task
from hypsim.simulation import draw_seed
from hypsim.streams import digest
from hypsim.study.folder import SCENARIO, Folder, locked, network_file, write_whole
from hypsim.study.loading import load_results
from hypsim.study.outputs import write_outputs
from hypsim.study.reading import read_scenario
from hypsim.study.resolving import SHARED, differences, facts_of, resolved, to_toml
from hypsim.study.scenario import Point, Scenario, file_name
from hypsim.study.store import NAME, Run
from hypsim.study.sweep import plain
from hypsim.textfiles import read_raw

_WORKER_BYTES = 300e6
_LOOKED_UP_AT_ONCE = 1000
_LIBRARIES = ("numpy", "scipy", "numba")
_RESUMABLE = ("replicas", "plots", "export")


@attrs.frozen
class Completed:
    """What a run did."""

    results: Results
    ran: int
    """How many tasks it ran, the failed ones included."""
    bad_input: bool
    """Whether every one of those failed on a mistake in the input."""
    unlisted: int
    """Stored tasks that the scenario no longer asks for."""
    figures: list[str]
    problems: list[Exception]
    """Why the other figures could not be drawn."""


def run_scenario(
    path: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
) -> Results:
    """Do what `hypsim run` does, on local workers or on any executor.

    changes: dotted keys and their values, as with `--set`. None removes a key.
    jobs: the cores to use here, or how many tasks the executor can run at once.
    """
    scenario = read_scenario(Path(path), changes)
    folder = default_folder(Path(path), changes or {}) if out is None else Path(out)
    completed = run_study(scenario, folder, jobs=jobs, executor=executor, overwrite=overwrite)
    for line in [*completed.results.notes, *map(str, completed.problems)]:
        logging.getLogger("hypsim").warning(line)
    if failed := len(completed.results.failures):
        logging.getLogger("hypsim").warning("%d tasks failed. See `Results.failures`.", failed)
    return completed.results


def default_folder(path: Path, changes: Mapping[str, Any]) -> Path:
    """Named for the scenario, and for the changes that would not fit in with its results."""
    settings = [
        f"{key}={'' if value is None else plain(value)}"
        for key, value in sorted(changes.items())
        if key.partition(".")[0] not in _RESUMABLE
    ]
    return Path("results", file_name(",".join([path.stem, *settings])))


def local_workers(scenario: Scenario, jobs: int | None, tasks: int) -> tuple[int, int]:
    """How many workers the cores and the memory allow, and the threads of each."""
    with thread_limit(jobs):
        usable = min(threads(), cores())
    fitting = int(0.8 * memory() / (scenario.survey.memory + _WORKER_BYTES))
    workers = max(1, min(usable, tasks, fitting))
    return workers, usable // workers


def run_study(
    given: Scenario,
    out: Path,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
    setup: Callable[[], None] | None = None,
) -> Completed:
    """Run a scenario. `setup` is called in the first local worker, as it starts."""
    files = {path: read_raw(path) for path in given.survey.inputs}
    files |= {path: source.encode() for source, path in given.plugins}
    if given.path.resolve() == (out / SCENARIO).resolve() and not (out / NAME).exists():
        raise InputError(
            "would be replaced by its resolved form. Choose another --out.", file=given.path
        )
    with locked(out, overwrite) as folder:
        scenario = _begin(given, files, folder)
        del files
        missing = sum(1 for _ in _missing(scenario, folder))
        bad_inputs = 0
        with ExitStack() as stack:
            if executor is None:
                workers, each = local_workers(given, jobs, missing)
                jobs = each
                # Even one worker keeps a task that crashes from ending the run.
                if workers * each > 1 and scenario.tasks > 1:
                    executor, jobs = stack.enter_context(LocalWorkers(workers, each, setup)), None
            done = scenario.tasks - missing
            bar = tqdm(total=scenario.tasks, initial=done, unit="task", disable=None, leave=False)
            stack.enter_context(bar)
            batches = run_tasks(_tasks(scenario, folder), executor, jobs, scenario.plugins)
            for finished in stack.enter_context(closing(batches)):
                try:
                    _store(finished, folder)
                except KeyboardInterrupt:
                    _store(finished, folder)
                    raise
                bad_inputs += sum(isinstance(o, Failure) and o.bad_input for _, o in finished)
                bar.update(len(finished))
        results = load_results(out)
        figures, problems = write_outputs(folder, scenario, results)
        unlisted = folder.store.stored() - len(results.table)
        return Completed(results, missing, 0 < missing == bad_inputs, unlisted, figures, problems)


def _begin(given: Scenario, files: Mapping[Path, bytes], folder: Folder) -> Scenario:
    """Record the run, and give the scenario as it runs: resolved, on copies of its files."""
    last = folder.store.last_run()
    cases = folder.store.cases()
    stored = {name: last.facts[name] for name in {SHARED, *cases}} if last and cases else {}
    recorded = stored[SHARED]["seed"] if stored else draw_seed()
    seed = recorded if given.seed is None else given.seed
    copies = {path: f"inputs/{content_name(path.name, text)}" for path, text in files.items()}
    scenario = attrs.evolve(resolved(given, copies), path=folder.path / SCENARIO, seed=seed)
    facts = facts_of(scenario, copies, given.survey.packages)
    if changes := differences(stored, facts):
        raise InputError(
            "holds the results of another study:\n"
            + "".join(f"  {line}\n" for line in changes[:20])
            + "Choose another --out, or pass --overwrite to delete them.",
            file=folder.path,
        )
    for path, content in files.items():
        write_whole(folder.path / copies[path], content)
    provenance = {
        "started": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "scenario": given.path.name,
        "versions": {**given.survey.packages, **{name: version(name) for name in _LIBRARIES}},
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "sha256": {copies[path]: hashlib.sha256(text).hexdigest() for path, text in files.items()},
    }
    facts = stored | facts | {SHARED: stored.get(SHARED, {}) | facts[SHARED]}
    run = Run(to_toml(scenario, copies), list(scenario.keys), facts, provenance)
    with folder.store.transaction():
        points = ((point.key, point.label, point.case.replicas) for point in scenario.points())
        folder.store.begin_run(run, points)
    folder.write(SCENARIO, run.scenario)
    folder.write("provenance.json", json.dumps(folder.store.provenance(), indent=2) + "\n")
    return scenario


@attrs.frozen
class _Slot:
    """A task's place in the store, with the extras that it will have and any hash that it has."""

    point: Point
    key: str
    replica: int
    extras: Mapping[str, str]
    fingerprint: str


def _missing(scenario: Scenario, folder: Folder) -> Iterator[_Slot]:
    """Each task that is not stored, or that lacks a picture or an export that is now wanted."""
    exports = {f".{suffix}": "" for suffix in scenario.export}
    pictures = exports | {each.title: digest(each, each.on)[:16] for each in scenario.pictured}
    for point in scenario.points():
        key, everyone = point.key, range(point.case.replicas)
        for start in everyone[::_LOOKED_UP_AT_ONCE]:
            replicas = everyone[start : start + _LOOKED_UP_AT_ONCE]
            stored = folder.store.finished(key, replicas)
            for replica in replicas:
                extras, fingerprint = stored.get(replica, ({}, ""))
                wanted = extras | (exports if replica else pictures)
                if replica not in stored or wanted != extras:
                    yield _Slot(point, key, replica, wanted, fingerprint)


def _tasks(scenario: Scenario, folder: Folder) -> Iterator[Task]:
    assert scenario.seed is not None
    for point, slots in groupby(_missing(scenario, folder), lambda slot: slot.point):
        build = cache(partial(scenario.simulation, point))
        for slot in slots:
            simulation = build(slot.replica == 0 and bool(scenario.pictured))
            yield Task(
                simulation, scenario.seed, slot.replica, scenario.export, slot.fingerprint, slot
            )


def _store(finished: Finished, folder: Folder) -> None:
    with folder.store.transaction():
        for task, outcome in finished:
            slot: _Slot = task.tag
            if isinstance(outcome, Failure):
                folder.store.add_failure(slot.key, task.replica, outcome)
                continue
            for suffix, content in outcome.files.items():
                name = network_file(slot.point.label, task.replica, suffix)
                write_whole(folder.path / name, content)
                folder.store.add_file(name)
            folder.store.add(slot.key, task.replica, outcome, slot.extras)
