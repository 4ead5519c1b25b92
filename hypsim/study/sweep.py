"""The `[sweep]` table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import attrs

from hypsim.component import number, one_of, whole
from hypsim.errors import InputError, located, suggest
from hypsim.study.keys import LISTS, MODEL, SINGLES, Table
from hypsim.tables import from_table

MOST_POINTS = 10**7


@attrs.frozen(kw_only=True)
class Axis:
    """One column of a sweep: the keys that it sets, their values, and how each is shown."""

    name: str
    keys: tuple[str, ...]
    values: tuple[Any, ...]
    labels: tuple[Any, ...]


@attrs.frozen(kw_only=True)
class _Range:
    start: float = attrs.field(validator=number())
    stop: float = attrs.field(validator=number())
    num: int = attrs.field(validator=whole(at_least=2, at_most=MOST_POINTS))
    spacing: str = attrs.field(default="linear", validator=one_of("linear", "log"))
    whole: bool = False

    def values(self) -> list[float]:
        """Rounded, so that a longer or finer range repeats this one's values exactly."""
        last = self.num - 1
        if self.spacing == "log":
            if min(self.start, self.stop) <= 0:
                raise InputError("a log spacing needs a start and a stop above 0.")
            exact = [self.start * (self.stop / self.start) ** (i / last) for i in range(self.num)]
        else:
            start, stop = Fraction(str(self.start)), Fraction(str(self.stop))
            exact = [float(start + (stop - start) * i / last) for i in range(self.num)]
        values = [float(f"{value:.12g}") for value in exact]
        if self.whole or all(value.is_integer() for value in values):
            values = [round(value) for value in values]
        return list(dict.fromkeys(values))


def entries(sweep: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A sweep's entries. TOML nests a dotted key that has no quotes, and this joins it again."""
    if not isinstance(sweep, Mapping):
        raise InputError(f"must be a table, not {sweep!r}.")
    for name, entry in sweep.items():
        key = prefix + name
        parts = key.split(".")
        short = len(parts) < (3 if parts[0] in LISTS else 2 if parts[0] in SINGLES else 1)
        if short and isinstance(entry, Mapping):
            yield from entries(entry, f"{key}.")
        else:
            yield key, entry


def read_axes(sweep: Any) -> tuple[Axis, ...]:
    """The axes of a `[sweep]` table, in its order."""
    axes: list[Axis] = []
    for name, entry in entries(sweep):
        with located(name):
            axis = _axis(name, dict(entry) if isinstance(entry, Mapping) else {"values": entry})
            for key in {key for other in axes for key in other.keys} & set(axis.keys):
                raise InputError(f"{key} is swept twice. Keep one.")
            axes.append(axis)
    if (points := math.prod(len(axis.values) for axis in axes)) > MOST_POINTS:
        raise InputError(f"has {points:,} points, and the limit is {MOST_POINTS:,}.")
    return tuple(axes)


def sweep_table(axes: Sequence[Axis]) -> Table:
    """The `[sweep]` table that gives these axes."""
    tables = {
        axis.name: ({"keys": list(axis.keys)} if axis.keys != (axis.name,) else {})
        | ({"labels": list(axis.labels)} if axis.labels != axis.values else {})
        | {"values": list(axis.values)}
        for axis in axes
    }
    # TOML puts lists before tables, so a mixture would reorder the columns.
    short = all(len(table) == 1 for table in tables.values())
    return {name: table["values"] if short else table for name, table in tables.items()}


def _axis(name: str, table: Table) -> Axis:
    keys, labels = table.pop("keys", [name]), table.pop("labels", None)
    if not (isinstance(keys, list) and keys and all(isinstance(key, str) for key in keys)):
        raise InputError("must be a list of dotted keys in quotes.", "keys")
    for key in keys:
        if (head := key.partition(".")[0]) not in MODEL:
            raise InputError(f"{head!r} cannot be swept. {suggest(head, MODEL)}")
        if key in (*SINGLES, *LISTS):
            raise InputError("is a whole table. Sweep one of its keys, or use [[cases]].")
    if name in ("case", "replica"):
        raise InputError("is the name of another column. Choose another.")
    if "values" in table:
        values = table.pop("values")
        for key in table:
            raise InputError("cannot go with `values`. Remove it.", key)
    else:
        values = from_table(_Range, {"whole": "nodes" in keys} | table).values()
    if not isinstance(values, list) or not values:
        raise InputError(f"must be a list of values or {{ start, stop, num }}, not {values!r}.")
    if "nodes" in keys:
        values = [plain(value) for value in values]
    labels = values if labels is None else labels
    if not isinstance(labels, list) or len(labels) != len(values):
        raise InputError(f"must be a list of {len(values)}, one for each value.", "labels")
    labels = [label if isinstance(label, int | float | str) else str(label) for label in labels]
    if len(set(labels)) < len(labels):
        raise InputError("has a value twice. For more samples of it, raise `replicas`.")
    return Axis(name=name, keys=tuple(keys), values=tuple(values), labels=tuple(labels))


def plain(value: Any) -> Any:
    """2.0 as 2, so that one number has one spelling."""
    return (
        int(value) if isinstance(value, float) and abs(value) < 2**53 and value % 1 == 0 else value
    )
