"""The resolved scenario, which leaves nothing to a default or to a file that may change."""

import os
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import tomli_w

from hypsim.errors import InputError
from hypsim.study.keys import MODEL, Table, assigned, flattened, names_file, owner, title
from hypsim.study.scenario import Case, Scenario
from hypsim.study.sweep import Axis, plain, sweep_table
from hypsim.tables import to_table

Facts = dict[str, Table]
"""What fixes the numbers, by dotted key: for each case by its name, and for all under SHARED."""

SHARED = "*"


def resolved(scenario: Scenario, copies: Mapping[Path, str]) -> Scenario:
    """With every default written out, and with the input files' copies in their place."""
    return attrs.evolve(
        scenario, cases=tuple(_resolved_case(scenario, case, copies) for case in scenario.cases)
    )


def _resolved_case(scenario: Scenario, case: Case, copies: Mapping[Path, str]) -> Case:
    first = next(case.points())
    simulation = scenario.simulation(first)
    full = {key: to_table(part) for key in MODEL if (part := getattr(simulation, key))}
    tables = _relocated(full, {str(path): copy for path, copy in copies.items()})
    tables.setdefault("observables", [])
    given = first.tables()
    for key in [key for axis in case.axes for key in axis.keys]:
        table, name = owner(tables, key)
        if name == "type" and table is not None:  # The other types have other defaults.
            for default in table.keys() - (owner(given, key)[0] or {}).keys():
                del table[default]
        else:
            with suppress(InputError):
                tables = assigned(tables, key, None)

    def with_copies(axis: Axis) -> Axis:
        if not names_file(given, axis.keys[0], scenario.registry):
            return axis
        paths = {
            value: copies.get(path := scenario.folder / os.path.expanduser(value), str(path))
            for _, value in flattened(dict(enumerate(axis.values)))
            for value in (value if isinstance(value, list) else [value])
            if isinstance(value, str)
        }
        return attrs.evolve(axis, values=tuple(_relocated(list(axis.values), paths)))

    return attrs.evolve(case, tables=tables, axes=tuple(map(with_copies, case.axes)))


def _relocated(value: Any, paths: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _relocated(entry, paths) for key, entry in value.items()}
    if isinstance(value, list):
        return [_relocated(entry, paths) for entry in value]
    return paths.get(value, value) if isinstance(value, str) else value


def to_toml(scenario: Scenario, copies: Mapping[Path, str]) -> str:
    """A resolved scenario's file."""
    cases = [
        {"replicas": case.replicas, **case.tables}
        | ({"sweep": sweep_table(case.axes)} if case.axes else {})
        for case in scenario.cases
    ]
    names = [case.name for case in scenario.cases]
    tables = {
        "seed": scenario.seed,
        "plugins": [copies.get(path, str(path)) for _, path in scenario.plugins],
        "export": list(scenario.export),
        "cases": [{"name": n, **case} for n, case in zip(names, cases, strict=True) if n],
        "plots": to_table(scenario.plots),
    }
    tables = ({} if names[0] else cases[0]) | {
        k: v for k, v in tables.items() if v not in (None, [])
    }
    return (f"# {scenario.summary}\n" if scenario.summary else "") + tomli_w.dumps(tables)


def facts_of(scenario: Scenario, copies: Mapping[Path, str], packages: Mapping[str, str]) -> Facts:
    """A resolved scenario's facts. Replicas, plots and the extent of a sweep are not among them."""
    shared = {"seed": scenario.seed, "plugins": sorted(copies[p] for _, p in scenario.plugins)}
    facts: Facts = {SHARED: shared | {f"the version of {k}": v for k, v in packages.items()}}
    for case in scenario.cases:
        facts[case.name] = {
            **dict(flattened(case.tables)),
            "the order of transforms": [
                title(entry) for entry in case.tables.get("transforms", [])
            ],
            "the swept keys": sorted([axis.name, *axis.keys] for axis in case.axes),
        }
        facts[SHARED] |= {
            f"{case.name and f'cases.{case.name}.'}sweep.{axis.name} at {plain(label)}": value
            for axis in case.axes
            for label, value in zip(axis.labels, axis.values, strict=True)
            if label != value
        }
    return facts


def differences(stored: Facts, facts: Facts) -> list[str]:
    """A line for each change that would mix unlike results."""
    before, now = stored.keys() - {SHARED}, facts.keys() - {SHARED}
    if stored and not before & now:
        return [_change("cases", sorted(before - {""}), sorted(now - {""}))]
    lines = []
    for name in sorted(stored.keys() & facts.keys()):
        old, new = stored[name], facts[name]
        # A shared fact may be about a case or a sweep value that only one side has.
        keys = old.keys() & new.keys() if name == SHARED else old.keys() | new.keys()
        prefix = "" if name in ("", SHARED) else f"case {name}: "
        lines += [
            _change(prefix + key, old.get(key), new.get(key))
            for key in sorted(keys)
            if old.get(key) != new.get(key)
        ]
    return lines


def _change(key: str, old: Any, new: Any) -> str:
    def shown(value: Any) -> str:
        return "not set" if value in (None, []) else textwrap.shorten(repr(value), 200)

    files = " (a file's folder is named for its content)" if "inputs/" in f"{old}" else ""
    return f"{key} was {shown(old)}, and is now {shown(new)}{files}"
