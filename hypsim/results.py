"""What observables return, and the results of a run."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.errors import InputError, suggest

if TYPE_CHECKING:
    import pandas as pd

    from hypsim.network import Network


def _floats(values: object) -> Floats:
    return np.asarray(values, dtype=float)


@attrs.frozen(eq=False)
class Curve:
    """y against x. Replicas are averaged where their x are equal."""

    x: Floats = attrs.field(converter=_floats)
    y: Floats = attrs.field(converter=_floats)
    x_label: str = ""
    y_label: str = ""
    absent: float = math.nan
    """y where only other replicas have an x: 0 for a distribution. Means leave out nan."""

    def __attrs_post_init__(self) -> None:
        if self.x.ndim != 1 or self.x.shape != self.y.shape:
            raise ValueError(f"a Curve needs equal 1-D arrays, not {self.x.shape}, {self.y.shape}")


@attrs.frozen(eq=False)
class Matrix:
    """A 2-D array, with the names of its rows and columns if they have any."""

    values: Floats = attrs.field(converter=_floats)
    labels: Array | None = None


@attrs.frozen(eq=False)
class Drawing:
    """The few arrays from which a picture of a network is drawn, and drawn again later."""

    arrays: Mapping[str, Array]


Measurement = float | Curve | Matrix | Drawing
Measured = Measurement | Mapping[str, Measurement]


@attrs.frozen(eq=False, repr=False)
class Results:
    """A table with a row for each finished task, and the curves and matrices of its rows."""

    table: "pd.DataFrame"
    arrays: Mapping[str, Mapping[int, Curve | Matrix | Drawing]]
    """By the observable's name, then by the table's row."""
    seed: int
    keys: tuple[str, ...] = ()
    """The table's columns that name a sweep point: "case" and the dotted sweep keys."""
    notes: tuple[str, ...] = ()
    """What the networks had to tell the user, once each."""
    failures: tuple[Mapping[str, Any], ...] = ()
    """Each failed task's sweep keys, `replica`, `cause` and `traceback`."""
    unfinished: int = 0
    """How many tasks have no row, the failed ones included."""
    network_of: "Callable[[int], Network] | None" = None

    @property
    def measured(self) -> list[str]:
        """The table's columns that hold measurements."""
        return [column for column in self.table if column not in (*self.keys, "replica")]

    def means(self, confidence: float = 0.95) -> "pd.DataFrame":
        """A row for each sweep point, with each measurement's mean over the replicas.

        The columns `NAME.low` and `NAME.high` are the ends of Student's t interval for the mean.
        Values that are nan are left out.
        """
        import pandas as pd
        from scipy.special import stdtrit

        if not 0 < confidence < 1:
            raise InputError(f"must be between 0 and 1, not {confidence}.", "confidence")
        points = [self.table[key] for key in self.keys] or np.zeros(len(self.table))
        groups = self.table[self.measured].astype(float).groupby(points, sort=False, dropna=False)
        mean, count = groups.mean(), groups.count()
        half = groups.sem() * stdtrit(count - 1, (1 + confidence) / 2)
        ends = {"": mean, ".low": mean - half, ".high": mean + half}
        columns = {name + end: ends[end][name] for name in self.measured for end in ends}
        return pd.DataFrame({"replicas": groups.size(), **columns}).reset_index(drop=not self.keys)

    def network(self, row: int | Mapping[str, Any] = 0) -> "Network":
        """A task's network, stored or drawn again, and checked against the task's hash.

        Give the table's row, or values that pick one, such as {"nodes": 100, "replica": 3}.
        """
        rows = self.table.index
        if not isinstance(row, Mapping):
            rows = rows[rows == row]
        else:
            for key, value in row.items():
                if key not in self.table:
                    raise InputError(f"is not a column. {suggest(key, self.table)}", key)
                rows = rows[self.table.loc[rows, key] == value]
        if len(rows) != 1 or self.network_of is None:
            raise InputError(f"{row} picks {len(rows)} of the table's rows. It must pick one.")
        return self.network_of(int(rows[0]))

    def __repr__(self) -> str:
        missing = [f"{self.unfinished:,} unfinished"] if self.unfinished else []
        facts = [f"{len(self.table):,} tasks", *missing, f"seed {self.seed}"]
        return f"<Results: {', '.join([*facts, *self.measured, *self.arrays])}>"

    def _repr_html_(self) -> str:
        from html import escape

        lines = "".join(f"<p>{escape(line)}</p>" for line in [repr(self)[1:-1], *self.notes])
        return lines + self.means().to_html(max_rows=30, index=False, na_rep="")


def table_of(rows: Iterable[Mapping[str, Any]], keys: Iterable[str] = ()) -> "pd.DataFrame":
    """A results table. It is filled by column, which takes far less memory than a list of rows."""
    import pandas as pd

    columns: dict[str, list[Any]] = {key: [] for key in (*keys, "replica")}
    for count, row in enumerate(rows):
        for key in [key for key in row if key not in columns]:
            columns[key] = [math.nan] * count
        for key, values in columns.items():
            values.append(row.get(key, math.nan))
    return pd.DataFrame(columns)


def distinct(notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once. Of those that differ only in their numbers, the first stands for all."""
    kinds: dict[str, tuple[str, bool]] = {}
    for note in notes:
        kind = re.sub(r"\d[\d.,]*(e[-+]?\d+)?", "0", note)
        first, varies = kinds.get(kind, (note, False))
        kinds[kind] = first, varies or note != first
    return tuple(
        note + " (Other tasks had other numbers.)" * varies for note, varies in kinds.values()
    )
