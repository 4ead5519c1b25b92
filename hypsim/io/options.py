"""The choices that a user can make about how a network is read."""

import re
from pathlib import Path
from typing import Any

import attrs

from hypsim.component import one_of, path_field
from hypsim.errors import InputError, suggest
from hypsim.textfiles.table import SEPARATORS

Column = int | str
"""A title, or a number counted from 1."""


def _separator(given: Any) -> Any:
    return {sign: name for name, sign in SEPARATORS.items()}.get(given, given)


def _listed(given: Any) -> Any:
    return given if given is None else (given,) if isinstance(given, int | str) else tuple(given)


def _columns(_: object, field: "attrs.Attribute[Any]", given: Any) -> None:
    for column in _listed(given) or ():
        if not isinstance(column, str) and (type(column) is not int or column < 1):
            problem = f"needs a title, or a column's number counted from 1, not {column!r}."
            raise InputError(problem, field.name)


def _row_count(_: object, field: "attrs.Attribute[Any]", given: Any) -> None:
    if given is not None and (not isinstance(given, int) or given < 0):
        raise InputError(f"must be true, false or a number of rows, not {given!r}.", field.name)


def _separator_field() -> Any:
    known = attrs.validators.optional(one_of(*SEPARATORS))
    return attrs.field(default=None, converter=_separator, validator=known)


@attrs.frozen(kw_only=True)
class ReadOptions:
    """How to read a network. A column is given by its title, or by its number counted from 1.

    columns: the two columns of an edge list that hold node names.
    separator: "space", "tab", "comma", "semicolon" or "pipe". By default it is found.
    header: true, false, or how many rows stand above the edges. By default it is found.
    comments: the characters that start a comment line. With "", no line is a comment.
    node_table: a second file with a row for each node: a table, or a coordinate file.
    node_names: its column of node names.
    node_separator: its `separator`.
    node_header: its `header`.
    unlinked: whether its nodes with no edge are kept. By default, only if it has latent degrees.
    labels: the column, or the graph's node attribute, that holds communities.
    label_pattern: a regular expression for the part of that value to keep, such as "[^/]+".
    positions: the columns of a vector, or the one column of an angle in radians.
    latitude: a column in degrees. With `longitude`, it places nodes on the sphere.
    longitude: a column in degrees.
    latent_degrees: the column of κ.
    """

    columns: tuple[Column, Column] | None = attrs.field(
        default=None, converter=_listed, validator=_columns
    )
    separator: str | None = _separator_field()
    header: bool | int | None = attrs.field(default=None, validator=_row_count)
    comments: str = "#%"
    node_table: Path | None = path_field()
    node_names: Column | None = attrs.field(default=None, validator=_columns)
    node_separator: str | None = _separator_field()
    node_header: bool | int | None = attrs.field(default=None, validator=_row_count)
    unlinked: bool | None = None
    labels: Column | None = attrs.field(default=None, validator=_columns)
    label_pattern: str | None = None
    positions: tuple[Column, ...] | None = attrs.field(
        default=None, converter=_listed, validator=_columns
    )
    latitude: Column | None = attrs.field(default=None, validator=_columns)
    longitude: Column | None = attrs.field(default=None, validator=_columns)
    latent_degrees: Column | None = attrs.field(default=None, validator=_columns)

    def __attrs_post_init__(self) -> None:
        if self.columns is not None and len(self.columns) != 2:
            raise InputError("must list two columns.", "columns")
        if not re.fullmatch(r"[!#-/:-@\[-`{-~]*", self.comments):
            raise InputError('must hold punctuation only, as "#%" does.', "comments")
        if (self.latitude is None) != (self.longitude is None):
            raise InputError("give both latitude and longitude, or neither.")
        if self.latitude is not None:
            self.refuse("latitude and longitude give the positions", "positions")
        if self.labels is None:
            self.refuse("labels is not set", "label_pattern")
        if self.node_table is None:
            keys = "node_names", "node_separator", "node_header", "unlinked"
            self.refuse("there is no node_table", *keys)
        try:
            re.compile(self.label_pattern or "")
        except re.error as error:
            raise InputError(f"is no regular expression ({error}).", "label_pattern") from None

    def refuse(self, reason: str, *keys: str) -> None:
        """Raise InputError if any of these keys is set."""
        for key in keys:
            if getattr(self, key) is not None:
                raise InputError(f"would be ignored, because {reason}. Remove it.", key)


def plain(title: str) -> str:
    """A title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", title).casefold()


def find_column(column: Column, titles: list[str], width: int, key: str) -> int:
    """A column's place, counted from 0."""
    if isinstance(column, int):
        if column > width:
            raise InputError(f"there is no column {column}. Choose from 1 to {width}.", key)
        return column - 1
    for spelling in (str, plain):
        if spelling(column) in (spelled := list(map(spelling, titles))):
            return spelled.index(spelling(column))
    mend = suggest(column, filter(None, titles)) if titles else "Give its number, counted from 1."
    raise InputError(f"no column has the title {column!r}. {mend}", key)
