"""From the columns that a source gives its nodes to labels, positions and a model."""

import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.errors import InputError, located
from hypsim.io.cells import NO_NAME
from hypsim.io.listing import Listing
from hypsim.io.options import ReadOptions, find_column, plain
from hypsim.io.parameters import stated_model, stated_parts
from hypsim.parts import Parts
from hypsim.spaces.sphere import Sphere
from hypsim.textfiles.numbers import as_numbers

UNKNOWN = "unknown"
"""The label of a node that has none."""

_TITLES = {
    "labels": "labels|community",
    "latent_degrees": "(?:inf)?kappa|latentdegrees?",
    "radii": "(?:inf)?hyprad|radii",
    "positions": r"(?:inf)?pos(?:itions?)?\d+|positions",
    "angle": "(?:inf)?theta",
}
_RESERVED = {"name", "names", "labels", "positions", "latent_degrees", "parent_nodes"}
_WHOLE = re.compile(r"(?:(?:0|-?[1-9]\d{0,17})\0)*+")
_LEADING_ZERO = re.compile(r"\0[-+]?0\d")


def known_columns(titles: list[str], options: ReadOptions) -> dict[str, list[str]]:
    """The titles of the columns that hold each array: as the options say, or else by name."""
    found = {key: [t for t in titles if re.fullmatch(p, plain(t))] for key, p in _TITLES.items()}
    found["positions"].sort(key=lambda title: int("0" + re.sub(r"\D", "", title)))
    angle = found.pop("angle")[:1]
    found["positions"] = [] if options.latitude else found["positions"] or angle
    real = [title for title in titles if not title.isdigit()] and titles
    for key in ("labels", "latent_degrees", "positions", "latitude", "longitude"):
        if (given := getattr(options, key)) is not None:
            if not titles:
                raise InputError("the nodes have no values to choose from. Add a node_table.", key)
            columns = given if isinstance(given, tuple) else [given]
            found[key] = [titles[find_column(c, real, len(titles), key)] for c in columns]
    return {key: chosen for key, chosen in found.items() if chosen}


def node_fields(listing: Listing, options: ReadOptions) -> dict[str, Any]:
    """The fields of a Network that the attributes fill. Nodes that lack coordinates are dropped."""
    columns = known_columns(list(listing.attributes), options)
    _drop_unplaced(listing, [t for key in columns.keys() - {"labels"} for t in columns[key]])

    def numbers(key: str) -> Floats:
        return np.column_stack([_numbers(listing, title) for title in columns[key]])

    fields: dict[str, Any] = {"node_data": _other_data(listing, columns)}
    if "labels" in columns:
        fields["labels"] = _labels(listing, columns["labels"][0], options.label_pattern)
    if "radii" in columns:
        fields["node_data"]["radii"] = numbers("radii")[:, 0]
    if "latent_degrees" in columns:
        fields["latent_degrees"] = np.ascontiguousarray(numbers("latent_degrees")[:, 0])
        if fields["latent_degrees"].min() < 0:
            raise InputError("must hold no negative number.", columns["latent_degrees"][0])
    if "latitude" in columns:
        table = _on_globe(numbers("latitude"), numbers("longitude"))
    elif "positions" in columns:
        table = numbers("positions")
    else:
        return fields
    stated = stated_parts(listing.parameters, listing.notes)
    space = stated.get("space", Sphere(dimension=max(table.shape[1] - 1, 1)))
    if space is None:
        return fields | {"positions": table}
    with located("positions"):
        if isinstance(space, Sphere):
            _check_on_sphere(table, columns.get("positions", []), listing, options)
        fields["positions"] = space.as_positions(table)
    parts: dict[str, Any] = {"space": space}
    if all(stated.values()) and ("latent_degrees" in fields or "kernel" in listing.parameters):
        kappa = fields.get("latent_degrees", np.ones(listing.nodes))
        if model := stated_model(listing.parameters, space, stated.get("kernel"), kappa):
            fields["model"], parts["kernel"] = model, model.kernel
    return fields | {"parts": Parts(parts)}


def _missing(values: Sequence[Any]) -> Array:
    def is_gap(value: Any) -> bool:
        if isinstance(value, str):
            return value in NO_NAME
        return value is None or (isinstance(value, float) and math.isnan(value))

    if isinstance(values[0], str) and all(values) and NO_NAME[1] not in values:
        return np.zeros(len(values), bool)
    return np.array(list(map(is_gap, values)), bool)


def _drop_unplaced(listing: Listing, titles: list[str]) -> None:
    unplaced = np.zeros(listing.nodes, bool)
    for title in titles:
        unplaced |= _missing(listing.attributes[title])
    if unplaced.any():
        if unplaced.all():
            raise InputError(f"no node has all of {', '.join(sorted(titles))}. Fill them in.")
        listed = len(listing.pairs)
        listing.keep_nodes(np.flatnonzero(~unplaced))
        listing.set_aside(unplaced_nodes=unplaced.sum(), unplaced_edges=listed - len(listing.pairs))


def _numbers(listing: Listing, title: str) -> Floats:
    """A column as numbers. A graph's attribute may hold a vector for each node."""
    values = listing.attributes[title]

    def where(node: int) -> str:
        return f"column {title}, node {listing.names[node] if listing.names else node}"

    if not np.ndim(values[0]):
        return as_numbers(values, where)
    if len({np.shape(vector) for vector in values}) > 1:
        raise InputError("must hold vectors of one length.", title)
    return np.column_stack([as_numbers(axis, where) for axis in zip(*values, strict=True)])


def _check_on_sphere(
    table: Floats, titles: list[str], listing: Listing, options: ReadOptions
) -> None:
    """Columns may hold degrees, or another space's coordinates. If chosen, they get a note."""
    lengths = np.linalg.norm(table, axis=1)
    if table.shape[1] == 1:
        fits = lengths.max() <= 7 and re.fullmatch(_TITLES["angle"], plain(titles[0]))
        change = "read as radians on a circle"
    else:
        fits = lengths.max() <= 1.01 * lengths.min()
        change = "scaled onto a sphere"
    if fits:
        return
    if options.positions is None:
        raise InputError(
            f"{', '.join(titles)} holds neither radians titled Theta nor vectors of one length. "
            f"Set positions = {titles} to have it {change}, or positions = [] to keep it unchanged "
            "in node_data. A .graphml or .npz file keeps a model's own space."
        )
    listing.notes.append(f"the positions in {', '.join(titles)} were {change}.")


def _on_globe(latitude: Floats, longitude: Floats) -> Floats:
    if np.abs(latitude).max() > 90:
        mend = "Check that latitude and longitude are not swapped."
        raise InputError(f"reaches {np.abs(latitude).max():g} degrees, past 90. {mend}", "latitude")
    up, around = np.radians(latitude), np.radians(longitude)
    return np.hstack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


def _labels(listing: Listing, title: str, pattern: str | None) -> Array:
    values = listing.attributes[title]
    texts = ["" if gap else str(v) for v, gap in zip(values, _missing(values), strict=True)]
    if pattern is not None:
        found = {text: re.search(pattern, text) for text in set(texts) - {""}}
        kept = {text: part[min(part.re.groups, 1)] for text, part in found.items() if part}
        texts = [kept.get(text) or "" for text in texts]
    listing.counts["unlabelled_nodes"] = unlabelled = texts.count("")
    if unlabelled:
        listing.notes.append(
            f"the label is {UNKNOWN!r} where none was found ({unlabelled:,} nodes)."
        )
    if _WHOLE.fullmatch("\0".join([*texts, ""])):
        return np.array(list(map(int, texts)))
    return np.array([text or UNKNOWN for text in texts], object)


def _other_data(listing: Listing, columns: dict[str, list[str]]) -> dict[str, Array]:
    """The other titled columns: as numbers where that loses nothing, and otherwise as text."""
    used = {title for titles in columns.values() for title in titles}
    data = {}
    for title, values in listing.attributes.items():
        if title in used or values == listing.names:
            continue
        is_plain = all(issubclass(kind, str | Real | None) for kind in set(map(type, values)))
        if title.isdigit() or not is_plain:
            listing.set_aside(node_columns=1)
            continue
        key = f"given_{title}" if title in _RESERVED else title
        texts = ["" if value is None else str(value) for value in values]
        joined = "\0".join(["", *texts, ""])
        try:
            if _WHOLE.fullmatch(joined, 1):
                data[key] = np.array(list(map(int, texts)))
            elif not _LEADING_ZERO.search(joined) and "_" not in joined:
                data[key] = np.array([float(text or "nan") for text in texts])
        except ValueError:
            pass
        data.setdefault(key, np.array(texts, object))
    return data
