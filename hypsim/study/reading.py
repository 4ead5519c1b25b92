"""Reading a scenario file strictly, with the launcher's changes to it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from hypsim.component import whole
from hypsim.errors import InputError, located, suggest
from hypsim.plots.base import Plot
from hypsim.registry import Registry, installed
from hypsim.running.parcels import Plugins
from hypsim.running.tasks import EXPORTS
from hypsim.study.keys import DEFAULT_TYPES, MODEL, Table, assigned, field_at, names_file, owner
from hypsim.study.scenario import Case, Scenario, entries_of
from hypsim.study.sweep import Axis, entries, read_axes
from hypsim.tables import from_table, keys
from hypsim.textfiles import read_text

_PER_CASE = (*MODEL, "sweep", "replicas")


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
        raise InputError(f"is not valid TOML: {error}.") from None


def read_scenario(
    path: Path, changes: Mapping[str, Any] | None = None, text: str | None = None
) -> Scenario:
    """Read a scenario. `changes` sets dotted keys, and removes those whose value is None."""
    text = read_text(path) if text is None else text
    folder, changes = path.parent.absolute(), dict(changes or {})
    with located(file=path):
        tables = parse(text)
        for key in [key for key in changes if key.partition(".")[0] not in _PER_CASE]:
            with located(key):
                tables = _changed(tables, key, changes.pop(key))
        _refuse_unknown(tables, [*_PER_CASE, *keys(_Settings), "cases", "plots"])
        settings = _settings(_Settings, tables, folder)
        for suffix in set(settings.export) - set(EXPORTS):
            raise InputError(f"cannot be {suffix!r}. {suggest(suffix, EXPORTS)}", "export")
        plugins = tuple((read_text(file), file) for file in dict.fromkeys(settings.plugins))
        registry = registry_with(plugins)
        cases = _merged_cases(tables)
        for key, value in changes.items():
            with located(key):
                cases = _changed_cases(cases, key, value, registry)
        first_line = text.partition("\n")[0]
        return Scenario(
            path=path,
            summary=first_line.lstrip("# ").strip() if first_line.startswith("#") else "",
            registry=registry,
            plugins=plugins,
            seed=settings.seed,
            export=tuple(dict.fromkeys(settings.export)),
            cases=_swept_cases(cases, registry),
            plots=read_plots(tables, registry, folder),
        )


def registry_with(plugins: Plugins) -> Registry:
    registry = installed()
    for source, file in plugins:
        registry = registry.with_source(source, file)
    return registry


def read_plots(tables: Table, registry: Registry, folder: Path) -> tuple[Plot, ...]:
    plots = []
    with located("plots"):
        for number, table in enumerate(entries_of(tables.get("plots", [])), start=1):
            with located(str(number)):
                plots.append(registry.build("plots", table, folder, DEFAULT_TYPES["plots"]))
    return tuple(plots)


def _refuse_unknown(table: Any, known: list[str]) -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"must be a table, not {table!r}.")
    for key in table:
        if key not in known:
            raise InputError(f"unknown key. {suggest(key, known)}", key)


def _settings(cls: type[Any], table: Table, folder: Path = Path()) -> Any:
    return from_table(cls, {key: table[key] for key in keys(cls) if key in table}, folder)


def _merged_cases(tables: Table) -> dict[str, Table]:
    """Each case's tables by its name, with the shared ones filled in."""
    shared = {key: tables[key] for key in tables if key in _PER_CASE}
    cases: dict[str, Table] = {}
    with located("cases"):
        for table in entries_of(tables.get("cases", [])):
            with located(str(table.get("name", "")) if isinstance(table, Mapping) else ""):
                _refuse_unknown(table, [*_PER_CASE, "name", "remove"])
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
    cases: dict[str, Table], key: str, value: Any, registry: Registry
) -> dict[str, Table]:
    """Change each case that has a place for the key. If none has, they all get to refuse it."""
    changed, refusals = {}, []
    for name in [name for name in cases if _takes(cases[name], key, registry)] or cases:
        # A shell completes paths from the working folder, so that is where they start.
        here = isinstance(value, str) and names_file(cases[name], key, registry)
        try:
            changed[name] = _changed(
                cases[name],
                key,
                str(Path(value).absolute()) if here and Path(value).exists() else value,
            )
        except InputError as error:
            refusals.append(error)
    if not changed:
        raise refusals[0]
    return cases | changed


def _changed(tables: Table, key: str, value: Any) -> Table:
    """Set a key. One that is swept keeps its column, and takes the new value or values."""
    sweep = dict(entries(tables.get("sweep", {})))
    name = key.removeprefix("sweep.")
    if name in sweep or name != key:
        if value is None:
            if sweep.pop(name, None) is None:
                raise InputError(f"is not swept. {suggest(name, sweep)}")
        elif isinstance(value, Mapping | list) or name in sweep:
            entry = value if isinstance(value, Mapping | list) else [value]
            if isinstance(old := sweep.get(name), Mapping) and "keys" in old:
                given = entry if isinstance(entry, Mapping) else {"values": entry}
                entry = {"keys": old["keys"], **given}
            sweep[name] = entry
        else:
            sweep[name] = [value]
        return tables | {"sweep": sweep}
    for axis in read_axes(sweep):
        if key in axis.keys:
            raise InputError(f"is swept as {axis.name!r}. Set sweep.{axis.name} instead.")
    return assigned(tables, key, value)


def _swept_cases(cases: dict[str, Table], registry: Registry) -> tuple[Case, ...]:
    """Give each case the sweep keys that it has a place for. A key that none has stays, to fail."""
    with located("sweep"):
        axes = {name: read_axes(tables.get("sweep", {})) for name, tables in cases.items()}
    taken = {
        (name, key)
        for name, tables in cases.items()
        for axis in axes[name]
        for key in axis.keys
        if _takes(tables, key, registry)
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
