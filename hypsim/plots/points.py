"""The sweep points of a table of results: choosing, splitting and naming them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hypsim.errors import InputError, suggest

if TYPE_CHECKING:
    import pandas as pd

Level = float | str
"""A value of a sweep key."""

UNSET = "unset"
"""The level of a case to which a key does not apply."""

_POWERS: dict[Level, str] = {10**n: f"10{digit}" for n, digit in enumerate("²³⁴⁵⁶⁷⁸⁹", start=2)}


def as_level(value: Any) -> Level:
    """Numbers stay numbers. Anything else becomes the text that a scenario would hold."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and not math.isnan(value):
        return value
    if value is None or isinstance(value, float):
        return UNSET
    return str(list(value) if isinstance(value, tuple) else value)


def are_numbers(values: Iterable[Level]) -> bool:
    """Whether the values can lie on an axis."""
    return all(not isinstance(value, str) and math.isfinite(value) for value in values)


def levels(rows: "pd.DataFrame", key: str) -> list[Level]:
    """A key's values: numbers in rising order, and words in the order of the scenario."""
    values = list(dict.fromkeys(rows[key].tolist()))
    if any(isinstance(value, str) and value != UNSET for value in values):
        return values
    return sorted(values, key=lambda value: (value == UNSET, value))


def repeat_unset(rows: "pd.DataFrame", key: str) -> "pd.DataFrame":
    """Give the rows to which a key does not apply each of the values that the others have."""
    import pandas as pd

    unset = rows[key] == UNSET
    if unset.all() or not unset.any():
        return rows
    copies = [rows[unset].assign(**{key: level}) for level in levels(rows[~unset], key)]
    return pd.concat([rows[~unset], *copies])


def split(rows: "pd.DataFrame", keys: Sequence[str]) -> dict[tuple[Level, ...], "pd.DataFrame"]:
    """The rows for each combination of these keys that occurs, in the order of their levels."""
    if not keys:
        return {(): rows}
    places = [{level: place for place, level in enumerate(levels(rows, key))} for key in keys]
    groups = dict(iter(rows.groupby(list(keys), sort=False)))
    order = sorted(groups, key=lambda point: list(map(dict.__getitem__, places, point)))
    return {point: groups[point] for point in order}


def varies(rows: "pd.DataFrame", key: str, given: Sequence[str]) -> bool:
    """Whether a key still takes several values once the given keys are fixed."""
    before = len(rows.drop_duplicates(set(given))) if given else 1
    return len(rows.drop_duplicates({*given, key})) > before


def chosen(table: "pd.DataFrame", keys: Sequence[str], where: Mapping[str, Any]) -> "pd.DataFrame":
    """The columns of these keys, as levels, in the rows that `where` lets through.

    It lets through the cases to which its keys do not apply.
    """
    everything = table[list(keys)].astype(object).map(as_level)
    kept = np.ones(len(table), bool)
    for key, wanted in where.items():
        names = level_names(levels(everything, key))
        # A value can be typed as a figure shows it, without all the digits of a range's step.
        known = {name: level for level, name in names.items()}
        matches = []
        for value in map(as_level, wanted if isinstance(wanted, list | tuple) else [wanted]):
            if value not in names and str(value) not in known:
                problem = f"no result has the value {value!r}. {suggest(str(value), known)}"
                raise InputError(problem, f"where.{key}")
            matches.append(value if value in names else known[str(value)])
        kept &= everything[key].isin([*matches, UNSET]).to_numpy()
    return everything[kept]


def level_names(values: Sequence[Level]) -> dict[Level, str]:
    """Short text for each value, with as many digits as tell them apart."""
    if _POWERS.keys() >= set(values) and max(map(float, values), default=0) > 1000:
        return {value: _POWERS[value] for value in values}
    for digits in range(3, 18):
        names = {value: _shown(value, digits) for value in values}
        if len(set(names.values())) == len(names):
            break
    return names


def _shown(value: Level, digits: int) -> str:
    if isinstance(value, str):
        return value
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{int(value):,}" if value == int(value) and abs(value) < 1e15 else f"{value:.{digits}g}"
