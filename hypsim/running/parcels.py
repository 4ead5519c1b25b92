"""Sending tasks to a worker that shares no disk, with their plugin files and input files."""

import hashlib
import io
import pickle
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import cloudpickle

from hypsim.errors import HypsimError
from hypsim.registry import Registry, installed
from hypsim.running.tasks import Outcome, Task, attempt
from hypsim.textfiles import read_raw, write_raw

if TYPE_CHECKING:
    from hypsim.simulation import Simulation

Plugins = tuple[tuple[str, Path], ...]
"""Each plugin file's text and path."""

_unpacking = threading.Lock()


@attrs.frozen
class Parcel:
    """A batch of tasks as plain data, so that only the worker that runs it loads its classes."""

    tasks: Sequence[tuple[bytes, int, int, tuple[str, ...], str]]
    files: Mapping[str, bytes]
    plugins: Plugins
    versions: Mapping[str, str]
    threads: int
    nonce: str = attrs.field(factory=lambda: uuid.uuid4().hex)
    """Dask would answer an equal parcel from its memory."""


class Packer:
    """Makes the parcels of one run."""

    def __init__(self, plugins: Plugins, threads: int) -> None:
        self._plugins, self._threads = plugins, threads
        self._read = lru_cache(maxsize=8)(_named_content)

    def pack(self, tasks: Sequence[Task]) -> Parcel:
        files: dict[str, bytes] = {}
        versions: dict[str, str] = {}
        pickles: dict[int, bytes] = {}
        for key, simulation in {id(task.simulation): task.simulation for task in tasks}.items():
            inputs = {path: self._read(path) for path in simulation.input_files()}
            files.update(inputs.values())
            versions |= simulation.packages()
            pickles[key] = _pickled(simulation, {path: name for path, (name, _) in inputs.items()})
        packed = [
            (pickles[id(t.simulation)], t.seed, t.replica, t.export, t.fingerprint) for t in tasks
        ]
        return Parcel(packed, files, self._plugins, versions, self._threads)


def content_name(name: str, content: bytes) -> str:
    """A relative path that changes with the file's content, and keeps its name."""
    return f"{hashlib.sha256(content).hexdigest()[:16]}/{name}"


def _named_content(path: Path) -> tuple[str, bytes]:
    content = read_raw(path)
    return content_name(path.name, content), content


def _pickled(simulation: "Simulation", names: Mapping[Path, str]) -> bytes:
    class Relocating(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Path) and value in names:
                return _delivered, (names[value],)
            return super().reducer_override(value)

    buffer = io.BytesIO()
    (Relocating if names else cloudpickle.Pickler)(buffer).dump(simulation)
    return buffer.getvalue()


def run_parcel(parcel: Parcel) -> tuple[list[Outcome], float]:
    """On a worker: the outcomes of as many of the first tasks as fit a batch, and the time."""
    here = {entry.origin: entry.version for entry in installed().entries}
    for package, version in parcel.versions.items():
        if here.get(package) != version:
            raise HypsimError(
                f"A worker has {package} {here.get(package, 'missing')}, but this run uses "
                f"{version}. Install the same version everywhere."
            )
    with _unpacking:
        for name, content in parcel.files.items():
            if not (path := _delivered(name)).exists():
                path.parent.mkdir(exist_ok=True)
                write_raw(path, [content])

    def tasks() -> Iterator[Task]:
        for pickled, *rest in parcel.tasks:
            yield Task(_unpickled(pickled, parcel.plugins), *rest)  # type: ignore[arg-type]

    start = time.perf_counter()
    return list(attempt(tasks(), parcel.threads)), time.perf_counter() - start


@lru_cache(maxsize=4)
def _unpickled(pickled: bytes, plugins: Plugins) -> "Simulation":
    """Cached, so that a simulation reads its files once for all its replicas."""
    with _unpacking:
        _load(plugins)
        return pickle.loads(pickled)


def registry_with(plugins: Plugins) -> Registry:
    """The installed components, and those of these files."""
    registry = installed()
    for source, path in plugins:
        registry = registry.with_source(source, path)
    return registry


_load = lru_cache(maxsize=1)(registry_with)


def _delivered(name: str) -> Path:
    return Path(_inbox().name, name)


@cache
def _inbox() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="hypsim-")
