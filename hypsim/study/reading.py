"""Reading a scenario file strictly, with the launcher's changes to it."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from hypsim.component import whole
from hypsim.errors import InputError, located, refuse_unknown, suggest
from hypsim.plots.base import Plot
from hypsim.registry import Registry
from hypsim.running.parcels import registry_with
from hypsim.running.tasks import EXPORTS
from hypsim.study.keys import (
    DEFAULT_TYPES,
    LISTS,
    MODEL,
    SINGLES,
    Table,
    assigned,
    field_at,
    names_file,
    owner,
)
from hypsim.study.scenario import Case, Scenario, entries_of, explain_misplaced
from hypsim.study.sweep import Axis, entries, read_axes
from hypsim.tables import from_table, keys
from hypsim.textfiles import read_text

_PER_CASE = (*MODEL, "sweep", "replicas")
_PER_CASE_KEY = re.compile(rf"(?:cases\.(.+?)\.)?((?:{'|'.join(_PER_CASE)})(?:\..*)?)")


@attrs.frozen(kw_only=True)
class _Settings:
    seed: int | None = attrs.field(default=None, validator=whole(at_most=2**63 - 1))
    plugins: tuple[Path, ...] = ()
    export: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class _CaseSettings:
    name: str = ""
    remove: tuple[str, ...] = ()
    replicas: int = attrs.field(default=1, validator=whole(at_least=1, at_most=10**8))


def parse(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place, lines = re.search(r"at line (\d+)", str(error)), text.split("\n")
        shown = f" The line is {lines[int(place[1]) - 1][:200]!r}." if place else ""
        raise InputError(f"is not valid TOML: {error}.{shown}") from None


def read_scenario(
    path: Path, changes: Mapping[str, Any] | None = None, text: str | None = None
) -> Scenario:
    """Read a scenario. `changes` sets dotted keys, and removes those whose value is None."""
    text = read_text(path) if text is None else text
    folder, changes = path.parent.absolute(), dict(changes or {})
    with located(file=path):
        tables = parse(text)
        _refuse_replaced_everywhere(tables)
        for key in [key for key in changes if not _PER_CASE_KEY.fullmatch(key)]:
            with located(key):
                tables = _changed(tables, key, changes.pop(key))
        _check_keys(tables, [*_PER_CASE, *keys(_Settings), "cases", "plots"])
        settings = _settings(_Settings, tables, folder)
        for suffix in set(settings.export) - set(EXPORTS):
            raise InputError(f"cannot be {suffix!r}. {suggest(suffix, EXPORTS)}", "export")
        plugins = tuple((read_text(file), file) for file in dict.fromkeys(settings.plugins))
        registry = registry_with(plugins)
        cases = _merged_cases(tables)
        for key, value in changes.items():
            with located(key):
                cases = _changed_cases(cases, key, value, registry)
        own_sweeps = {case["name"] for case in tables.get("cases", []) if "sweep" in case}
        first_line = text.partition("\n")[0]
        return Scenario(
            path=path,
            summary=first_line.lstrip("# ").strip() if first_line.startswith("#") else "",
            registry=registry,
            plugins=plugins,
            seed=settings.seed,
            export=tuple(dict.fromkeys(settings.export)),
            cases=_swept_cases(cases, own_sweeps, registry),
            plots=read_plots(tables, registry, folder),
        )


def read_plots(tables: Table, registry: Registry, folder: Path) -> tuple[Plot, ...]:
    plots = []
    with located("plots"):
        for number, table in enumerate(entries_of(tables.get("plots", [])), start=1):
            with located(str(number)):
                try:
                    plots.append(registry.build("plots", table, folder, DEFAULT_TYPES["plots"]))
                except InputError as error:
                    explain_misplaced(error)
                    raise
    return tuple(plots)


def _check_keys(table: Any, known: list[str]) -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"must be a table, not {table!r}.")
    refuse_unknown(table, known)


def _refuse_replaced_everywhere(tables: Table) -> None:
    cases = _merged_cases(tables).values()
    for key in (*SINGLES, *LISTS):
        if key in tables and not any(case.get(key) is tables[key] for case in cases):
            raise InputError("would be ignored, as every case replaces it. Remove it.", key)


def _settings(cls: type[Any], table: Table, folder: Path = Path()) -> Any:
    return from_table(cls, {key: table[key] for key in keys(cls) if key in table}, folder)


def _merged_cases(tables: Table) -> dict[str, Table]:
    """Each case's tables by its name, with the shared ones filled in."""
    shared = {key: tables[key] for key in tables if key in _PER_CASE}
    cases: dict[str, Table] = {}
    with located("cases"):
        for table in entries_of(tables.get("cases", [])):
            with located(str(table.get("name", "")) if isinstance(table, Mapping) else ""):
                _check_keys(table, [*_PER_CASE, "name", "remove"])
                case = _settings(_CaseSettings, table)
                if not case.name or case.name in cases:
                    raise InputError("each case needs a name of its own.", "name")
                for key in set(case.remove) - {*shared, "nodes"}:
                    problem = f"there is no shared table {key!r}. {suggest(key, shared)}"
                    raise InputError(problem, "remove")
            kept = {key: value for key, value in shared.items() if key not in case.remove}
            # Any case can be given `nodes` by a sweep or a change, unless it says otherwise.
            kept |= {"nodes": None} if "nodes" in case.remove else {}
            cases[case.name] = kept | {key: table[key] for key in table if key in _PER_CASE}
    return cases or {"": shared}


def _takes(tables: Table, key: str, registry: Registry) -> bool:
    """Whether a case has a place for a key."""
    head = key.partition(".")[0]
    if head in ("nodes", "replicas", "sweep"):
        return tables.get(head, True) is not None
    table, name = owner(tables, key)
    return table is not None and (name in ("", "type") or bool(field_at(tables, key, registry)))


def _changed_cases(
    cases: dict[str, Table], dotted: str, value: Any, registry: Registry
) -> dict[str, Table]:
    """Change each case that has a place for the key. If none has, they all get to refuse it."""
    found = _PER_CASE_KEY.fullmatch(dotted)
    assert found is not None
    only, key = found.groups()
    if only is not None and only not in cases:
        raise InputError(f"there is no case {only!r}. {suggest(only, filter(None, cases))}")
    names = [name for name in ([only] if only else cases) if _takes(cases[name], key, registry)]
    if key == "nodes" or key.startswith("sweep."):
        axis = key.removeprefix("sweep.")
        names = [n for n in names if key in cases[n] or axis in _sweep_of(cases[n])] or names
    changed, refusals = {}, []
    for name in names or ([only] if only else cases):
        # A shell completes paths from the working folder, so they are looked for there first.
        is_file = isinstance(value, str) and names_file(cases[name], key, registry)
        given = str(Path(value).absolute()) if is_file and Path(value).exists() else value
        try:
            changed[name] = _changed(cases[name], key, given)
        except InputError as error:
            refusals.append(error)
    if refusals and (value is not None or not changed):
        raise refusals[0]
    return cases | changed


def _sweep_of(tables: Table) -> Table:
    return dict(entries(tables.get("sweep", {})))


def _changed(tables: Table, key: str, value: Any) -> Table:
    """Set a key. One that is swept keeps its column, and takes the new value or values."""
    sweep, name = _sweep_of(tables), key.removeprefix("sweep.")
    if name == key and name not in sweep:
        for axis in [axis for axis in read_axes(sweep) if key in axis.keys]:
            raise InputError(f"is swept as {axis.name!r}. Set sweep.{axis.name} instead.")
        return assigned(tables, key, value)
    if value is None:
        if sweep.pop(name, None) is None:
            raise InputError(f"is not swept. {suggest(name, sweep)}")
        return tables | {"sweep": sweep}
    old = sweep.get(name)
    linked = {"keys": old["keys"]} if isinstance(old, Mapping) and "keys" in old else {}
    if not isinstance(value, Mapping):
        value = {"values": value if isinstance(value, list) else [value]}
    return tables | {"sweep": sweep | {name: {**linked, **value}}}


def _swept_cases(
    cases: dict[str, Table], own_sweeps: set[str], registry: Registry
) -> tuple[Case, ...]:
    """Give each case the shared sweep's keys that it has. A key that none has stays, to fail."""
    with located("sweep"):
        axes = {name: read_axes(tables.get("sweep", {})) for name, tables in cases.items()}
    taken = {
        (name, key)
        for name, tables in cases.items()
        for axis in axes[name]
        for key in axis.keys
        if name in own_sweeps or _takes(tables, key, registry)
    }
    somewhere = {key for _, key in taken}

    def own(name: str, axis: Axis) -> Axis:
        kept = [key for key in axis.keys if (name, key) in taken or key not in somewhere]
        return attrs.evolve(axis, keys=tuple(kept))

    return tuple(
        Case(
            name=name,
            tables={key: tables[key] for key in MODEL if tables.get(key) is not None},
            axes=tuple(mine for axis in axes[name] if (mine := own(name, axis)).keys),
            replicas=_settings(_CaseSettings, tables).replicas,
        )
        for name, tables in cases.items()
    )
