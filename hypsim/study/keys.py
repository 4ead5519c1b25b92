"""Dotted keys, such as `transforms.embed.dimension`, into a scenario's plain tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from hypsim.errors import InputError, suggest
from hypsim.registry import Registry
from hypsim.tables import keys

Table = dict[str, Any]

SINGLES = ("space", "layout", "degrees", "kernel", "process")
LISTS = ("transforms", "observables")
MODEL = ("nodes", *SINGLES, *LISTS)
DEFAULT_TYPES = {"layout": "uniform", "process": "static", "plots": "lines"}


def title(entry: Any) -> str:
    """The name by which a list's entry is addressed."""
    return str(entry.get("name") or entry.get("type", "")) if isinstance(entry, Mapping) else ""


def assigned(tables: Any, key: str, value: Any) -> Any:
    """A copy with one key set, or removed if the value is None. The rest is shared."""
    head, _, rest = key.partition(".")
    if isinstance(tables, list):
        titles = [title(entry) for entry in tables]
        if head not in titles:
            raise InputError(f"there is no entry {head!r}. {suggest(head, filter(None, titles))}")
        index = titles.index(head)
        entry = assigned(tables[index], rest, value) if rest else value
        return [*tables[:index], *([] if entry is None else [entry]), *tables[index + 1 :]]
    if not isinstance(tables, Mapping):
        raise InputError(f"{tables!r} is not a table, so it has no key {head!r}.")
    if rest:
        inner = tables.get(head, [] if head in (*LISTS, "plots", "cases") else {})
        value = assigned(inner, rest, value)
    elif value is None and head not in tables:
        raise InputError(f"is not set, so it cannot be removed. {suggest(head, tables)}")
    return {name: entry for name, entry in {**tables, head: value}.items() if entry is not None}


def owner(tables: Table, key: str) -> tuple[Table | None, str]:
    """The component's table that a key points into, if there is one, and the field's name."""
    kind, _, rest = key.partition(".")
    found = tables.get(kind, {} if kind in DEFAULT_TYPES else None)
    if isinstance(found, list):
        name, _, rest = rest.partition(".")
        found = next((entry for entry in found if title(entry) == name), None)
    return found if isinstance(found, dict) else None, rest.partition(".")[0]


def field_at(tables: Table, key: str, registry: Registry) -> "attrs.Attribute[Any] | None":
    """The component's field that a key would set, if it has one."""
    table, name = owner(tables, key)
    if table is None:
        return None
    kind = key.partition(".")[0]
    entry = registry.of_kind(kind).get(str(table.get("type", DEFAULT_TYPES.get(kind))))
    return keys(entry.cls).get(name) if entry else None


def names_file(tables: Table, key: str, registry: Registry) -> bool:
    """Whether a key's value is the path of an input file."""
    field = field_at(tables, key, registry)
    return field is not None and "Path" in str(field.type)


def flattened(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value under its dotted key."""
    if key in LISTS:
        value = {title(entry): entry for entry in value}
    if not isinstance(value, Mapping):
        yield key, value
        return
    for name, entry in value.items():
        yield from flattened(entry, f"{key}.{name}" if key else name)
