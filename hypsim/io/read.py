"""Reading a network from a file, or from another library's graph."""

import io
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from hypsim.errors import InputError, located, suggest
from hypsim.io.edge_lists import read_edge_list
from hypsim.io.graph_files import read_gml, read_graphml
from hypsim.io.graph_objects import read_object
from hypsim.io.listing import Listing
from hypsim.io.node_tables import COORDINATE_SUFFIXES, join_node_table, read_node_table
from hypsim.io.node_values import node_fields
from hypsim.io.options import ReadOptions
from hypsim.io.pair_tables import holds_pairs, read_pairs
from hypsim.network import Network
from hypsim.textfiles.disk import format_suffix, read_bytes

EXAMPLES = {
    "karate_club": "club",
    "les_miserables": None,
    "florentine_families": None,
    "davis_southern_women": "bipartite",
}
"""The real networks that networkx ships, with the attribute that holds their labels."""

_EDGE_LIST_KEYS = ("columns", "separator", "header")
_UNREAD = (".zip", ".tar", ".xlsx", ".xls", ".ods", ".net", ".gexf", ".json", ".dot", ".gt")


def read_network(source: Any = None, *, example: str | None = None, **options: Any) -> Network:
    """A simple, undirected network from a path, a networkx or igraph graph, or a sparse matrix.

    The source may also hold a pair of nodes in each row: an array, a list or a DataFrame.
    `example` names a real network that needs no file. The options are the keys of the process
    `file`. What was set aside is counted in the network's `info`, and said in its `notes`.
    """
    known = attrs.fields_dict(ReadOptions)
    for key in options.keys() - known.keys():
        raise InputError(f"unknown option. {suggest(key, known)}", key)
    chosen = ReadOptions(**options)
    if (source is None) == (example is None):
        raise InputError("give exactly one of a source and an example.")
    if example is not None:
        source = _example(example)
        if chosen.labels is None and chosen.node_table is None:
            chosen = attrs.evolve(chosen, labels=EXAMPLES[example])
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        with located(file=path):
            return _read_path(path, chosen)
    if isinstance(source, Network):
        chosen.refuse("the network is already whole", *known.keys() - {"comments"})
        return source
    if holds_pairs(source):
        chosen.refuse("the source is not text", "separator", "header")
        return _network(read_pairs(source, chosen), chosen, type(source).__name__)
    chosen.refuse("the source is not an edge list", *_EDGE_LIST_KEYS)
    return _network(read_object(source), chosen, example or type(source).__name__)


def holds_edges(path: Path) -> bool:
    """False for a coordinate file, which lists nodes only."""
    return format_suffix(path) not in COORDINATE_SUFFIXES


def _example(name: str) -> Any:
    import networkx

    if name not in EXAMPLES:
        raise InputError(f"cannot be {name!r}. {suggest(name, EXAMPLES)}", "example")
    return getattr(networkx, f"{name}_graph")()


def _read_path(path: Path, options: ReadOptions) -> Network:
    suffix = format_suffix(path)
    if suffix in _UNREAD:
        raise InputError(f"{suffix} files are not read. Unpack it, or export CSV or GraphML.")
    if suffix == ".npz" or (path.is_file() and zipfile.is_zipfile(path)):
        return read_network(Network.load(path), **attrs.asdict(options))
    readers = {".graphml": read_graphml, ".xml": read_graphml, ".gml": read_gml, ".mtx": _read_mtx}
    if suffix in readers:
        options.refuse("the file is not an edge list", *_EDGE_LIST_KEYS)
        listing = readers[suffix](path)
    elif holds_edges(path):
        listing = read_edge_list(path, options)
    else:
        options.refuse("a coordinate file has no edges", *_EDGE_LIST_KEYS, "node_table")
        listing = read_node_table(path, options, [])
        listing.notes.append("it has no edges. Read the edge list, with this as its node_table.")
    return _network(listing, options, path.name)


def _read_mtx(path: Path) -> Listing:
    from scipy.io import mmread
    from scipy.sparse import coo_array

    content = io.BytesIO(read_bytes(path))
    try:
        matrix = coo_array(mmread(content))
    except ValueError as error:
        raise InputError(f"is not a Matrix Market file ({error}). Correct its suffix.") from None
    listing = read_object(matrix)
    listing.names = list(map(str, range(1, listing.nodes + 1)))
    return listing


def _network(listing: Listing, options: ReadOptions, title: str) -> Network:
    listed = len(listing.pairs) + listing.counts["incomplete_rows"]
    with located(file=options.node_table or ""):
        if options.node_table is not None:
            join_node_table(listing, options.node_table.expanduser(), options)
        if not listing.nodes:
            raise InputError("has no nodes. Give a network with at least one.")
        fields = node_fields(listing, options)
    edges = listing.simple_edges()
    return Network(
        nodes=listing.nodes,
        edges=edges,
        names=None if listing.names is None else np.array(listing.names, object),
        info={"listed_edges": listed, **listing.counts},
        notes=tuple(f"{title}: {sentence}" for sentence in listing.sentences()),
        **fields,
    )
