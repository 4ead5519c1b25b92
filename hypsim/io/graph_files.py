"""Reading GraphML and GML.

Both are read as streams of elements. networkx's readers take ten times as long, and refuse or
merge the repeated edges that have to be counted here.
"""

import html
import re
from pathlib import Path
from typing import Any
from xml.parsers import expat

from hypsim.errors import InputError
from hypsim.io.graph_objects import as_columns, distinct_names
from hypsim.io.listing import Listing, places_among
from hypsim.textfiles.disk import read_bytes, read_text

_PLAIN_EDGE = re.compile(
    rb'<edge source="([^"&<\0-\x1f]*+)" target="([^"&<\0-\x1f]*+)" ?(?:/>|>\s*+</edge>)\s*+'
)
_HIDES_EDGES = re.compile(rb"<!(?!--[^<>]*-->)")  # Anything but a comment with no tag in it.
_OTHER_ENCODING = re.compile(rb"""[^>]*encoding=["'](?!utf-8)""", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_GML_ITEM = re.compile(
    r"""\s*+(?:edge\s*\[\s*source\s+(-?\d+)\s+target\s+(-?\d+)\s*\]  # The usual edge, in one step.
    |([A-Za-z_][\w.]*+)\s*+(?:"([^"]*)"|([^\s\]\["]+)|\[)|(\])|\#.*|(\S))""",
    re.VERBOSE,
)


def read_graphml(path: Path) -> Listing:
    keys: dict[str, dict[str, str]] = {}
    ids: list[str] = []
    nodes: list[dict[str, Any]] = []
    ends: list[str] = []
    graph: dict[str, Any] = {}
    weighted: set[int] = set()
    owner: dict[str, Any] | None = graph  # What the next value belongs to. None is an edge.
    directed = graphs = 0
    by_default = "false"
    parser = expat.ParserCreate()
    parser.buffer_text = True

    def start(tag: str, values: dict[str, str]) -> None:
        nonlocal directed, graphs, by_default, owner
        if tag == "edge":
            ends.append(values["source"])
            ends.append(values["target"])
            directed += values.get("directed", by_default) == "true"
            owner = None
        elif tag == "node":
            ids.append(values["id"])
            nodes.append({})
            owner = nodes[-1]
        elif tag == "data":
            key = keys.get(values["key"], {})
            if key.get("for") == "graph":
                collect(graph, key.get("attr.name", values["key"]))
            elif owner is None:
                weighted.add(len(ends))
            elif "attr.name" in key:
                collect(owner, key["attr.name"])
        elif tag == "key":
            owner = keys[values["id"]] = values
        elif tag == "default" and owner is not None:
            collect(owner, "default")
        elif tag == "graph":
            graphs += 1
            by_default = "true" if values.get("edgedefault") == "directed" else "false"
            owner = graph
        if tag == "hyperedge" or graphs > 1:
            raise InputError("holds hyperedges, or more than one graph. Save one flat graph.")

    def collect(values: dict[str, Any], title: str) -> None:
        pieces: list[str] = []

        def finish(_: str) -> None:
            values[title] = "".join(pieces)
            parser.CharacterDataHandler = parser.EndElementHandler = None

        parser.CharacterDataHandler, parser.EndElementHandler = pieces.append, finish

    parser.StartElementHandler = start
    rest, plain_ends = _without_plain_edges(read_bytes(path))
    try:
        parser.Parse(rest, True)
    except (expat.ExpatError, KeyError) as error:
        cause = f"an element lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"is not whole GraphML ({cause}). Export it again.") from None
    attributes = as_columns(list(nodes))
    for key in keys.values():
        if key.get("for") in ("node", "all") and {"default", "attr.name"} <= key.keys():
            given = attributes.get(key["attr.name"], [None] * len(ids))
            attributes[key["attr.name"]] = [key["default"] if v is None else v for v in given]
    # igraph numbers its nodes n0, n1 and so on, and keeps their names apart.
    numbered = all(name == f"n{node}" for node, name in enumerate(ids))
    listing = _listing(ids, ends, attributes, ["name"] * numbered, plain_ends)
    directed += (by_default == "true") * (len(listing.pairs) - len(ends) // 2)
    listing.parameters = graph
    listing.set_aside(weights=len(weighted), directions=directed)
    return listing


def _without_plain_edges(data: bytes) -> tuple[bytes, bytes]:
    """Take out the edges that need no parser, and give their ends as packed cells."""
    if _HIDES_EDGES.search(data) or _OTHER_ENCODING.match(data):
        return data, b""
    rest, ends, start = [], [], 0
    while start < len(data):
        stop = data.find(b"<edge ", start + 2**18) % (len(data) + 1)
        pieces = _PLAIN_EDGE.split(data[start:stop])
        rest.append(b"".join(pieces[::3]))
        del pieces[::3]
        ends.append(b"\0".join([*pieces, b""]))
        start = stop
    return b"".join(rest), b"".join(ends)


def read_gml(path: Path) -> Listing:
    nodes: list[dict[str, Any]] = []
    ends: list[str] = []
    graphs: list[dict[str, Any]] = []
    weights = 0
    opened: list[tuple[str, dict[str, Any]]] = [("", {})]
    broken = InputError("is not whole GML. Export it again.")
    for item in _GML_ITEM.finditer(read_text(path)):
        source, target, key, text, number, close, stray = item.groups()
        if source:
            ends += source, target
        elif key and text is None and number is None:
            opened.append((key, {}))
        elif key:
            opened[-1][1][key] = number or _ENTITY.sub(
                lambda entity: html.unescape(entity[0]), text
            )
        elif stray or (close and len(opened) == 1):
            raise broken
        elif close:
            key, values = opened.pop()
            if key == "node" and len(opened) == 2:
                nodes.append(values)
            elif key == "edge" and len(opened) == 2:
                ends += str(values.pop("source", "")), str(values.pop("target", ""))
                weights += bool(values.keys() - {"id", "key"})
            elif key == "graph":
                graphs.append(values)
            else:
                opened[-1][1][key] = values
    if len(opened) > 1 or len(graphs) != 1 or not all("id" in node for node in nodes):
        raise broken
    attributes = as_columns(list(nodes))
    listing = _listing(attributes.pop("id", []), ends, attributes, ["name", "label"])
    listing.parameters = graphs[0]
    listing.set_aside(
        weights=weights, directions=(graphs[0].get("directed") == "1") * len(ends) / 2
    )
    return listing


def _listing(
    ids: list[str],
    ends: list[str],
    attributes: dict[str, Any],
    name_titles: list[str],
    packed_ends: bytes = b"",
) -> Listing:
    """Nodes are named by the first of `name_titles` that tells all apart, or else by their ids."""
    places = places_among(distinct_names(ids), ends, packed_ends)
    if (places < 0).any():
        end = [*ends, *packed_ends.decode(errors="replace").split("\0")][places.argmin()]
        raise InputError(f"an edge ends at {end!r}, which is no node. Add that node.")
    pairs = places.reshape(-1, 2)
    for title in name_titles:
        if len(set(attributes.get(title, ())) - {None, ""}) == len(ids) > 0:
            ids = attributes.pop(title)
            break
    return Listing(nodes=len(ids), names=ids, pairs=pairs, attributes=attributes)
