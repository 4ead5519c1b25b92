"""The result store: one SQLite database, laid out as docs/results.md describes."""

import io
import json
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from hypsim.errors import HypsimError, InputError
from hypsim.results import Curve, Drawing, Matrix
from hypsim.running.tasks import Failure, Success

NAME = "results.db"
VERSION = 1

_APPLICATION = int.from_bytes(b"hyps")
_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (run INTEGER PRIMARY KEY, scenario TEXT, keys TEXT, facts TEXT, provenance TEXT);
CREATE TABLE points (position INTEGER PRIMARY KEY, point TEXT, label TEXT, replicas INTEGER);
CREATE TABLE tasks (
    point TEXT, replica INTEGER, run INTEGER, numbers TEXT, notes TEXT, network TEXT, extras TEXT,
    PRIMARY KEY (point, replica)
) WITHOUT ROWID;
CREATE TABLE arrays (
    name TEXT, point TEXT, replica INTEGER, content BLOB, PRIMARY KEY (name, point, replica)
);
CREATE TABLE failures (
    point TEXT, replica INTEGER, cause TEXT, traceback TEXT, PRIMARY KEY (point, replica)
);
CREATE TABLE files (name TEXT PRIMARY KEY) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_KINDS = {cls.__name__: cls for cls in (Curve, Matrix, Drawing)}
_WANTED = "points CROSS JOIN {} USING (point) WHERE replica < replicas"


@attrs.frozen
class Run:
    """One launch into a folder. Its facts include those of the runs before it."""

    scenario: str
    keys: list[str]
    facts: dict[str, dict[str, Any]]
    provenance: dict[str, Any]


class Store:
    """A folder's database. It keeps SQLite's rollback journal, which works on network disks."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.path = folder / NAME
        if not create and not self.path.is_file():
            raise InputError(f"holds no {NAME}. Give the output folder of a run.", file=folder)
        with self._errors():
            self._db = sqlite3.connect(self.path, timeout=600)
        try:
            self._check(create)
        except HypsimError:
            self._db.close()
            raise

    def _check(self, create: bool) -> None:
        if create and not self._one("PRAGMA page_count"):
            with self._errors():
                self._db.executescript(_SCHEMA)
        if self._one("PRAGMA application_id") != _APPLICATION:
            raise InputError("is not a store of hypsim's results.", file=self.path)
        if (version := self._one("PRAGMA user_version")) > VERSION:
            raise InputError(f"has the newer format {version}. Upgrade hypsim.", file=self.path)

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise HypsimError(f"{self.path}: {error}. Check the disk and its free space.") from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"is not a whole store ({error}).", file=self.path) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written inside is stored, or none of it."""
        with self._errors(), self._db:
            yield

    def _rows(self, query: str, *values: Any) -> Iterator[Any]:
        with self._errors():
            yield from self._db.execute(query, values)

    def _one(self, query: str, *values: Any) -> Any:
        return next(iter([row[0] for row in self._rows(query, *values)]), None)

    def begin_run(self, run: Run, points: Iterable[tuple[str, Mapping[str, Any], int]]) -> None:
        """Record a run, and the points that it asks for: each one's key, label and replicas."""
        encoded = map(json.dumps, (run.keys, run.facts, run.provenance))
        self._db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)", (run.scenario, *encoded))
        self._db.execute("DELETE FROM failures")
        self._db.execute("DELETE FROM points")
        self._db.executemany(
            "INSERT INTO points VALUES (NULL, ?, ?, ?)",
            ((key, json.dumps(label), replicas) for key, label, replicas in points),
        )

    def add(self, point: str, replica: int, outcome: Success, extras: Mapping[str, str]) -> None:
        """`extras` has the pictures and exports that were made too, with their digests."""
        texts = map(json.dumps, (outcome.numbers, outcome.notes))
        self._db.execute(
            "REPLACE INTO tasks VALUES (?, ?, (SELECT max(run) FROM runs), ?, ?, ?, ?)",
            (point, replica, *texts, outcome.fingerprint, json.dumps(extras)),
        )
        for name, value in outcome.arrays.items():
            row = name, point, replica, _encoded(value)
            self._db.execute("REPLACE INTO arrays VALUES (?, ?, ?, ?)", row)

    def add_failure(self, point: str, replica: int, failure: Failure) -> None:
        row = point, replica, failure.cause, failure.trace
        self._db.execute("REPLACE INTO failures VALUES (?, ?, ?, ?)", row)

    def add_file(self, name: str) -> None:
        self._db.execute("REPLACE INTO files VALUES (?)", (name,))

    def files(self) -> list[str]:
        """The files that runs wrote into the folder."""
        return [name for (name,) in self._rows("SELECT name FROM files")]

    def last_run(self) -> Run | None:
        query = "SELECT scenario, keys, facts, provenance FROM runs ORDER BY run DESC LIMIT 1"
        runs = [Run(text, *map(json.loads, rest)) for text, *rest in self._rows(query)]
        return runs[0] if runs else None

    def first_run(self) -> str:
        """What tells this store from another that takes its place."""
        return self._one("SELECT provenance FROM runs WHERE run = 1")

    def provenance(self) -> list[dict[str, Any]]:
        return [json.loads(text) for (text,) in self._rows("SELECT provenance FROM runs")]

    def finished(self, point: str, replicas: range) -> dict[int, tuple[dict[str, str], str]]:
        """The extras and the network's hash, for each of these replicas that is stored."""
        where = "point = ? AND replica BETWEEN ? AND ?"
        query = f"SELECT replica, extras, network FROM tasks WHERE {where}"
        rows = self._rows(query, point, replicas[0], replicas[-1])
        return {replica: (json.loads(extras), network) for replica, extras, network in rows}

    def stored(self) -> int:
        """How many tasks are stored, whether or not the last run asked for them."""
        return self._one("SELECT count(*) FROM tasks")

    def cases(self) -> set[str]:
        """The names of the cases that have a stored task."""
        points = self._rows("SELECT DISTINCT point FROM tasks")
        return {json.loads(point).get("case", "") for (point,) in points}

    def asked(self) -> int:
        """How many tasks the last run asked for."""
        return self._one("SELECT sum(replicas) FROM points")

    def tasks(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each finished task's point and table row, in the scenario's order."""
        columns = "point, replica, label, numbers"
        query = f"SELECT {columns} FROM {_WANTED.format('tasks')} ORDER BY position, replica"
        for point, replica, label, numbers in self._rows(query):
            yield point, json.loads(label) | {"replica": replica} | json.loads(numbers)

    def notes(self) -> Iterator[str]:
        query = f"SELECT notes FROM {_WANTED.format('tasks')} AND notes != '[]'"
        for (notes,) in self._rows(f"{query} ORDER BY position, replica"):
            yield from json.loads(notes)

    def failures(self) -> Iterator[dict[str, Any]]:
        query = f"SELECT label, replica, cause, traceback FROM {_WANTED.format('failures')}"
        for label, replica, cause, trace in self._rows(f"{query} ORDER BY position, replica"):
            trace = sys.intern(trace)  # Failures tend to be many and alike.
            yield json.loads(label) | {"replica": replica, "cause": cause, "traceback": trace}

    def array_names(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT name FROM arrays")]

    def tasks_with(self, name: str) -> Iterator[tuple[str, int]]:
        return self._rows("SELECT point, replica FROM arrays WHERE name = ?", name)

    def array(self, name: str, point: str, replica: int) -> Curve | Matrix | Drawing:
        query = "SELECT content FROM arrays WHERE name = ? AND point = ? AND replica = ?"
        return _decoded(self._one(query, name, point, replica))


def _encoded(value: Curve | Matrix | Drawing) -> bytes:
    """A line of JSON with the kind and the arrays' names, then each array in NumPy's format."""
    fields = value.arrays if isinstance(value, Drawing) else attrs.asdict(value, recurse=False)
    arrays = {name: np.asarray(array) for name, array in fields.items() if array is not None}
    kind = next(name for name, cls in _KINDS.items() if isinstance(value, cls))
    buffer = io.BytesIO()
    buffer.write(json.dumps({"kind": kind, "arrays": list(arrays)}).encode() + b"\n")
    for array in arrays.values():
        text = array.dtype.kind in "OT"
        np.save(buffer, np.array(array.astype(object), str) if text else array, allow_pickle=False)
    return buffer.getvalue()


def _decoded(content: bytes) -> Curve | Matrix | Drawing:
    buffer = io.BytesIO(content)
    header = json.loads(buffer.readline())
    arrays = {name: np.load(buffer, allow_pickle=False) for name in header["arrays"]}
    if (cls := _KINDS[header["kind"]]) is Drawing:
        return Drawing(arrays)
    return cls(**{name: a if a.ndim else a.item() for name, a in arrays.items()})
