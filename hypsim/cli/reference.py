"""Components' help, from their docstrings and fields: for the terminal, and as Markdown."""

import inspect
import json
import re
import textwrap
import types
import typing
from collections.abc import Iterator
from typing import Any

import attrs

from hypsim.component import Component
from hypsim.errors import InputError, suggest
from hypsim.registry import Entry, Registry
from hypsim.study.keys import DEFAULT_TYPES, LISTS, SINGLES
from hypsim.tables import keys, to_table

KINDS = (*SINGLES, *LISTS, "plots")

_UNSET = ("required", "optional")
_WORDS = {"int": "whole number", "float": "number", "str": "text", "bool": "true or false"}


@attrs.frozen
class Key:
    name: str
    holds: str
    default: str
    meaning: str


def _documented(cls: type) -> tuple[str, dict[str, str]]:
    """A class's own docstring, parted into its prose and its `key: meaning` lines."""
    names = "|".join(keys(cls)) or "$^"
    text = inspect.cleandoc(vars(cls).get("__doc__") or "")
    line = re.compile(rf"^((?:{names})(?:, (?:{names}))*): (.*(?:\n +.*)*)\n?", re.MULTILINE)
    meanings = {
        name: " ".join(meaning.split())
        for listed, meaning in line.findall(text)
        for name in listed.split(", ")
    }
    return line.sub("", text).strip(), meanings


def _summary(cls: type) -> str:
    return " ".join(_documented(cls)[0].partition("\n\n")[0].split())


def _keys(cls: type[Component]) -> list[Key]:
    meanings: dict[str, str] = {}
    for base in filter(attrs.has, reversed(cls.__mro__)):
        meanings |= _documented(base)[1]
    fields = sorted(keys(cls).values(), key=lambda field: field.name in ("name", "on"))
    return [Key(f.name, _holds(f.type), _default(f), meanings.get(f.name, "")) for f in fields]


def _holds(hint: Any) -> str:
    origin, members = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return " or ".join(dict.fromkeys(_holds(m) for m in members if m is not type(None)))
    if origin in (list, tuple) or "ndarray" in str(hint).lower():
        return "list"
    name = getattr(hint, "__name__", "")
    return "file" if name == "Path" else _WORDS.get(name, "table" if hint else "")


def _default(field: "attrs.Attribute[Any]") -> str:
    if field.default is attrs.NOTHING:
        return "required"
    if field.default is None or isinstance(field.default, attrs.Factory):  # type: ignore[arg-type]
        return "optional"
    return json.dumps(to_table(field.default), default=str).replace("Infinity", "inf")


def _header(kind: str) -> str:
    return f"[{kind}]" if kind in SINGLES else f"[[{kind}]]"


def _entries(registry: Registry, kind: str) -> list[tuple[str, Entry]]:
    return sorted(registry.of_kind(kind).items())


def kinds_for(word: str | None) -> tuple[str, ...]:
    """The kinds that a word names, in the singular or the plural. None names all."""
    chosen = tuple(
        kind for kind in KINDS if word in (None, kind, kind[:-1], f"{kind}s", f"{kind}es")
    )
    if not chosen:
        raise InputError(f"there is no kind {word!r}. {suggest(str(word), KINDS)}")
    return chosen


def listing(registry: Registry, kinds: tuple[str, ...]) -> Iterator[str]:
    """A line for each component, with the package that it comes from."""
    for kind in kinds:
        yield _header(kind)
        entries = list(_entries(registry, kind))
        names = max(len(name) for name, _ in entries)
        origins = max(len(entry.origin) for _, entry in entries)
        for name, entry in entries:
            summary = textwrap.shorten(_summary(entry.cls), 66, placeholder="…")
            yield f"  {name:<{names}}  {entry.origin:<{origins}}  {summary}"
        yield ""


def description(registry: Registry, name: str) -> Iterator[str]:
    """The help of each component with this name, which may be given as `kind.name`."""
    named = [(entry, entry.cls.type_name()) for entry in registry.entries]
    found = [e for e, own in named if name in (own, f"{e.cls.kind}.{own}", e.cls.__name__)]
    if not found:
        hint = suggest(name, {own for _, own in named})
        raise InputError(" ".join([f"there is no component {name!r}.", hint, *registry.failures]))
    for entry in found:
        origin = f"{entry.origin} {entry.version}".strip()
        yield f'{_header(entry.cls.kind)} type = "{entry.cls.type_name()}"    (from {origin})\n'
        yield _documented(entry.cls)[0] + "\n"
        for key in _keys(entry.cls):
            default = key.default if key.default in _UNSET else f"default {key.default}"
            yield f"  {key.name} ({', '.join(filter(None, [key.holds, default]))})"
            yield from textwrap.wrap(
                key.meaning, 96, initial_indent=" " * 6, subsequent_indent=" " * 6
            )
        yield ""


def markdown(registry: Registry, kinds: tuple[str, ...]) -> Iterator[str]:
    """The reference page."""
    yield "# Component reference\n"
    yield "`hypsim list --markdown` writes this page, and `hypsim describe NAME` shows one entry.\n"
    yield "| table | types |\n|---|---|"
    for kind in kinds:
        links = [f"[`{name}`](#{kind}-{name})" for name, _ in _entries(registry, kind)]
        yield f"| `{_header(kind)}` | {', '.join(links)} |"
    for kind in kinds:
        yield f"\n## `{_header(kind)}`"
        if kind in DEFAULT_TYPES:
            yield f"\nThe default type is `{DEFAULT_TYPES[kind]}`."
        for name, entry in _entries(registry, kind):
            yield f"\n### {kind}: `{name}`\n\n{_escaped(_documented(entry.cls)[0])}"
            if rows := _keys(entry.cls):
                yield "\n| key | holds | default | meaning |\n|---|---|---|---|"
            for key in rows:
                default = key.default if key.default in _UNSET else f"`{key.default}`"
                meaning = _escaped(key.meaning).replace("|", r"\|")
                yield f"| `{key.name}` | {key.holds} | {default} | {meaning} |"


def _escaped(text: str) -> str:
    """Formulas keep their signs. Code in backticks is left alone."""
    return re.sub(r"(`[^`]*`)|([*_<~$])", lambda found: found[1] or f"\\{found[2]}", text)
