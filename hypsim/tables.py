"""Strict conversion between attrs classes and plain tables, as TOML and JSON hold them."""

import os
import types
import typing
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import attrs
import cattrs
import numpy as np

from hypsim.component import Component
from hypsim.errors import InputError, located, refuse_unknown

Built = TypeVar("Built")

_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text in quotes"}


def _wrong(value: object, wanted: str) -> InputError:
    shown = str(value).lower() if isinstance(value, bool) else repr(value)
    return InputError(f"must be {wanted}, not {shown}.")


def _scalar(value: Any, kind: type) -> Any:
    """cattrs would turn 2.7 into 2 and "false" into True. Only lossless changes pass here."""
    whole_float = kind is int and type(value) is float and value.is_integer()
    if type(value) is kind or whole_float or (kind is float and type(value) is int):
        return kind(value)
    raise _wrong(value, _WORDS[kind])


def _is_array(hint: Any) -> bool:
    return "ndarray" in str(hint).lower() and not _is_union(hint)


def _is_sequence(hint: Any) -> bool:
    origin: object = typing.get_origin(hint)
    return origin in (list, tuple)


def _is_union(hint: Any) -> bool:
    return typing.get_origin(hint) in (typing.Union, types.UnionType)


@cache
def _converter(folder: Path) -> cattrs.Converter:
    converter = cattrs.Converter(detailed_validation=False)

    def union(value: Any, hint: Any) -> Any:
        errors = []
        for member in typing.get_args(hint):
            try:
                if member is not type(None):
                    return converter.structure(value, member)
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def sequence(value: Any, hint: Any) -> Any:
        if not isinstance(value, list | tuple):
            raise _wrong(value, "a list in square brackets")
        members = typing.get_args(hint)
        if len(members) == 1 or members[-1] is ...:
            members = members[:1] * len(value)
        if len(members) != len(value):
            raise _wrong(value, f"a list of {len(members)} values")
        container = list if typing.get_origin(hint) is list else tuple
        return container(map(converter.structure, value, members))

    for kind in _WORDS:
        converter.register_structure_hook(kind, _scalar)
    converter.register_structure_hook(
        Path, lambda value, _: folder / os.path.expanduser(_scalar(value, str))
    )
    converter.register_structure_hook_func(_is_array, lambda value, _: value)
    converter.register_structure_hook_func(
        attrs.has,
        lambda value, cls: value if isinstance(value, cls) else from_table(cls, value, folder),
    )
    converter.register_structure_hook_func(_is_sequence, sequence)
    converter.register_structure_hook_factory(_is_union, lambda _: union)
    return converter


def keys(cls: type) -> dict[str, "attrs.Attribute[Any]"]:
    """The fields of an attrs class that a table can set."""
    return {field.name: field for field in attrs.fields(attrs.resolve_types(cls)) if field.init}


def from_table(cls: type[Built], table: object, folder: Path = Path()) -> Built:
    """Build an attrs class, refusing unknown keys and wrong types. Paths start from `folder`."""
    if not isinstance(table, Mapping):
        raise _wrong(table, "a table")
    fields = keys(cls)
    refuse_unknown(table, fields)
    values = {}
    for key, value in table.items():
        with located(key):
            values[key] = _converter(folder).structure(value, fields[key].type or Any)
    for key, field in fields.items():
        if key not in values and field.default is attrs.NOTHING:
            raise InputError("is missing. Give it a value.", key)
    return cls(**values)


def to_table(value: Any) -> Any:
    """The plain form that `from_table` reads back. A component's table has its `type` too."""
    if attrs.has(type(value)):
        table = {"type": value.type_name()} if isinstance(value, Component) else {}
        for key in keys(type(value)):
            entry = to_table(getattr(value, key))
            if entry is not None:
                table[key] = entry
        return table
    if isinstance(value, Mapping):
        return {key: to_table(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [to_table(entry) for entry in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return str(value) if isinstance(value, Path) else value
