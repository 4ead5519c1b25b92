"""Writing a network in the format that a path's suffix names."""

import logging
import re
from collections.abc import Callable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from hypsim.arrays import Array
from hypsim.compiled.text import numbered_lines
from hypsim.errors import InputError, located
from hypsim.io.cells import DELIMITED, NO_NAME, STAMP, as_cells
from hypsim.io.graph_objects import distinct_names
from hypsim.io.parameters import model_parameters
from hypsim.network import Network
from hypsim.spaces.sphere import Sphere
from hypsim.textfiles.disk import format_suffix, write_bytes
from hypsim.textfiles.table import Cells

Chunks = Iterator[Any]
Encoder = Callable[[list[str]], list[str]]

_ROWS_AT_ONCE = 2**16
_SPACED = (".edge", ".edges", ".edgelist", ".txt")
SUFFIXES = (*_SPACED, *DELIMITED, ".inf_coord", ".graphml", ".npz")
_NOT_SPACED = re.compile(r'\s|\0["#%]')
_NOT_DELIMITED = re.compile(r"[\r\n]")
_NOT_XML = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_XML_TYPES = {"i": "long", "u": "long", "f": "double"}


def write_network(network: Network, path: str | PathLike[str]) -> None:
    """Write a network whole or not at all, in the format that the suffix names.

    Edge lists are .edge, .edges, .edgelist, .txt, .csv and .tsv. A name that ends in nodes.csv or
    nodes.tsv gives a table of the nodes. The others are .inf_coord, .graphml, and .npz, which
    keeps everything. A further .gz, .bz2 or .xz compresses.
    """
    path = Path(path).expanduser()
    check_writable(network, path)
    if format_suffix(path) == ".npz":
        return network.save(path)
    with located(file=path):
        write_bytes(path, _writer(path)(network))


def check_writable(network: Network, path: str | PathLike[str]) -> None:
    """Raise InputError if the path, or the nodes' names, would stop `write_network`."""
    path = Path(path).expanduser()
    suffix = format_suffix(path)
    if suffix not in SUFFIXES or (suffix == ".npz" != path.suffix.lower()):
        raise InputError(f"has no known suffix. Choose from: {', '.join(SUFFIXES)}.", file=path)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError("must be a file in a folder that exists. Check the path.", file=path)
    if suffix == ".npz" or network.names is None:
        return
    with located(file=path):
        names = distinct_names(network.names.tolist())
    banned, mend = _NOT_SPACED, "Write .csv, nodes.csv or .graphml, or rename the node."
    if suffix in DELIMITED:
        banned, mend = _NOT_DELIMITED, "Write .graphml, or rename the node."
    if suffix == ".graphml":
        banned, mend = _NOT_XML, "Write .npz, or rename the node."
    nameless = () if suffix == ".graphml" else NO_NAME

    def fits(some: list[str]) -> bool:
        joined = "\0".join(["", *some])
        whole = joined.count("\0") == len(some)
        return whole and not banned.search(joined) and not any(gap in some for gap in nameless)

    if not fits(names):
        name = next(name for name in names if not fits([name]))
        raise InputError(f"a {suffix} file cannot hold the name {name!r}. {mend}", file=path)


def holds_nodes(path: Path) -> bool:
    """Whether `write_network` stores the nodes' arrays at this path, and not just edges."""
    suffix = format_suffix(path)
    if suffix in DELIMITED:
        return re.search(rf"(?<![a-z])nodes\{suffix}(\.\w+)?$", path.name.lower()) is not None
    return suffix in SUFFIXES and suffix not in _SPACED


def _writer(path: Path) -> Callable[[Network], Chunks]:
    suffix = format_suffix(path)
    if suffix in DELIMITED:
        return partial(
            _node_table if holds_nodes(path) else _delimited_edges, gap=DELIMITED[suffix]
        )
    return {".inf_coord": _inf_coord, ".graphml": _graphml}.get(suffix, _spaced_edges)


def _texts(values: Array) -> list[str]:
    return list(map(str, values.tolist()))


def _ids(network: Network) -> Array:
    return np.arange(network.nodes) if network.names is None else network.names


def _edge_lines(network: Network, encode: Encoder, before: str, between: str, after: str) -> Chunks:
    """A line for each edge, with some text before, between and after its ends."""
    edges = network.edges
    blocks = (edges[at : at + _ROWS_AT_ONCE] for at in range(0, len(edges), _ROWS_AT_ONCE))
    if network.names is None:
        glue = np.frombuffer(f"{before}{between}{after}".encode(), np.uint8)
        cuts = np.cumsum([0, len(before), len(between), len(after)])
        return (numbered_lines(np.ascontiguousarray(block), glue, cuts) for block in blocks)
    names = encode(_texts(_ids(network)))
    firsts = before + f"{between}\0{before}".join(names) + f"{between}\0"
    seconds = f"{after}\0".join(names) + f"{after}\0"
    ends = Cells.packed((firsts + seconds).encode())
    return (ends.joined(block + np.array([0, len(names)])) for block in blocks)


def _lines(columns: list[Array], template: str) -> Chunks:
    """A line for each node. Floats get the fewest digits that read back exactly."""
    for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
        rows = zip(*(c[start : start + _ROWS_AT_ONCE].tolist() for c in columns), strict=True)
        yield "".join(map(template.__mod__, rows)).encode()


def _warn_of_isolated(network: Network) -> None:
    if isolated := np.count_nonzero(network.degrees == 0):
        logging.getLogger("hypsim").warning(
            "An edge list leaves out nodes with no edge (%s of them). A nodes.csv, .graphml or "
            ".npz file keeps them.",
            f"{isolated:,}",
        )


def _spaced_edges(network: Network) -> Chunks:
    _warn_of_isolated(network)
    # Plain numbers need no stamp to be read back, and igraph reads no comments.
    numbered = network.names is None or "".join(_texts(_ids(network))).isdecimal()
    if not (numbered and len(network.edges)):
        yield f"{STAMP} edge list, version 1\n".encode()
    yield from _edge_lines(network, list, "", " ", "\n")


def _delimited_edges(network: Network, gap: str) -> Chunks:
    _warn_of_isolated(network)
    titles = ["source", "target"]
    while network.names is not None and any(title in network.names for title in titles):
        titles = [f"{title}_id" for title in titles]
    yield f"{gap.join(titles)}\n".encode()
    yield from _edge_lines(network, as_cells, "", gap, "\n")


def _node_columns(network: Network) -> dict[str, Array]:
    """Every per-node array but the names, with a numbered column for each axis."""
    arrays = network.node_arrays()
    arrays.pop("names", None)
    if "name" in arrays:
        arrays["given_name"] = arrays.pop("name")
    if network.model is not None and network.latent_degrees is not None:
        radii = network.radii
        arrays |= {"radii": radii} if np.isfinite(radii).all() else {}
    columns: dict[str, Array] = {}
    for key, values in arrays.items():
        axes = np.asarray(values).reshape(network.nodes, -1).T
        axes = axes.astype(int) if axes.dtype == bool else axes
        numbered = np.ndim(values) > 1
        columns |= {f"{key}_{n}" if numbered else key: axis for n, axis in enumerate(axes, 1)}
    return columns


def _encoded(values: Array, encode: Encoder) -> Array:
    return values if values.dtype.kind in _XML_TYPES else np.array(encode(_texts(values)), object)


def _node_table(network: Network, gap: str) -> Chunks:
    columns = {"name": _ids(network)} | _node_columns(network)
    yield f"{gap.join(as_cells(list(columns)))}\n".encode()
    cells = [_encoded(values, as_cells) for values in columns.values()]
    yield from _lines(cells, gap.join(["%s"] * len(cells)) + "\n")


def _inf_coord(network: Network) -> Chunks:
    model, positions, kappa = network.geometry()
    if not isinstance(model.space, Sphere):
        raise InputError("holds positions on a sphere only. Write .graphml or nodes.csv.")
    if not kappa.all():
        raise InputError("cannot hold a node with κ = 0, which has no radius. Write nodes.csv.")
    columns = {"Vertex": _ids(network), "Inf.Kappa": kappa}
    if model.space.dimension == 1:
        sphere, ball = "radius_S1:", "radius_H2:"
        angles = np.arctan2(positions[:, 1], positions[:, 0]) % (2 * np.pi)
        columns |= {"Inf.Theta": angles, "Inf.Hyp.Rad.": network.radii}
    else:
        sphere, ball = "radius_S^D:", "radius_H^D+1"
        columns["Inf.Hyp.Rad"] = network.radii
        columns |= {f"Inf.Pos.{n}": axis * model.radius for n, axis in enumerate(positions.T, 1)}
    stated: dict[str, Any] = {"nb. vertices:": network.nodes}
    for key, value in model_parameters(model).items():
        stated |= (
            {sphere: value, ball: model.ball_radius} if key == "radius" else {f"{key}:": value}
        )
    yield f"{STAMP} coordinates, version 1\n".encode()
    lines = ["Parameters"]
    lines += [f"  - {key:<18} {value}" for key, value in stated.items()]
    yield "".join(f"# {line}\n" for line in [*lines, " ".join(columns)]).encode()
    yield from _lines(list(columns.values()), " ".join(["%s"] * len(columns)) + "\n")


def _as_xml(texts: list[str]) -> list[str]:
    joined = "\0".join(["", *texts])
    if _NOT_XML.search(joined) or joined.count("\0") != len(texts):
        raise InputError("cannot hold the control characters in the nodes' values. Write .npz.")
    return escape(joined, _XML_ENTITIES).split("\0")[1:]


def _graphml(network: Network) -> Chunks:
    columns = _node_columns(network)
    stated = model_parameters(network.model) if network.model else {}
    whole = {key: np.array([value]) for key, value in stated.items()}
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
    ]
    data = {}
    for owner, arrays in {"graph": whole, "node": columns}.items():
        for n, (title, values) in enumerate(zip(_as_xml([*arrays]), arrays.values(), strict=True)):
            kind = _XML_TYPES.get(values.dtype.kind, "string")
            key = f'id="{owner[0]}{n}" for="{owner}" attr.name="{title}" attr.type="{kind}"'
            lines.append(f"<key {key}/>")
        data[owner] = "".join(f'<data key="{owner[0]}{n}">%s</data>' for n in range(len(arrays)))
    lines.append('<graph edgedefault="undirected">')
    lines.append(data["graph"] % tuple(_as_xml(list(map(str, stated.values())))))
    yield "".join(f"{line}\n" for line in lines).encode()
    cells = [_encoded(values, _as_xml) for values in (_ids(network), *columns.values())]
    yield from _lines(cells, f'<node id="%s">{data["node"]}</node>\n')
    yield from _edge_lines(network, _as_xml, '<edge source="', '" target="', '"/>\n')
    yield b"</graph>\n</graphml>\n"
