"""Reading the graphs of networkx, igraph and scipy."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from hypsim.errors import InputError
from hypsim.io.listing import Listing


def read_object(graph: Any) -> Listing:
    libraries = {cls.__module__.partition(".")[0] for cls in type(graph).__mro__}
    if "networkx" in libraries and hasattr(graph, "adjacency"):
        return _from_networkx(graph)
    if "igraph" in libraries and hasattr(graph, "get_edgelist"):
        return _from_igraph(graph)
    if "scipy" in libraries and hasattr(graph, "tocoo"):
        return _from_scipy(graph)
    raise InputError(
        f"cannot read a network from a {type(graph).__name__}. Give a path, a networkx or igraph "
        "graph, a scipy.sparse matrix, or pairs in an array, a list or a DataFrame."
    )


def distinct_names(keys: Iterable[Any]) -> list[str]:
    names = list(map(str, keys))
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise InputError(f"several nodes have the name {name!r}. Give each its own.")
    return names


def as_columns(rows: list[Mapping[Any, Any]]) -> dict[str, Any]:
    """Each node's attributes, as a column for each attribute."""
    titles = dict.fromkeys(chain.from_iterable(rows))
    return {str(title): [row.get(title) for row in rows] for title in titles}


def _from_networkx(graph: Any) -> Listing:
    place = {key: node for node, key in enumerate(graph)}
    ends = [(place[a], place[b], bool(values)) for a, b, values in graph.edges(data=True)]
    table = np.fromiter(chain.from_iterable(ends), np.int64).reshape(-1, 3)
    listing = Listing(
        nodes=len(place),
        names=distinct_names(place),
        pairs=table[:, :2],
        attributes=as_columns(list(graph.nodes.values())),
        parameters=dict(graph.graph),
    )
    listing.set_aside(weights=table[:, 2].sum(), directions=graph.is_directed() * len(table))
    return listing


def _from_igraph(graph: Any) -> Listing:
    attributes = {title: graph.vs[title] for title in graph.vs.attributes()}
    listing = Listing(
        nodes=graph.vcount(),
        names=distinct_names(attributes.pop("name")) if "name" in attributes else None,
        pairs=np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int64).reshape(-1, 2),
        attributes=attributes,
        parameters={key: graph[key] for key in graph.attributes()},
    )
    edges = graph.ecount()
    listing.set_aside(
        weights=bool(graph.es.attributes()) * edges, directions=graph.is_directed() * edges
    )
    return listing


def _from_scipy(matrix: Any) -> Listing:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not of shape {matrix.shape}.")
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if np.isnan(matrix.data).any():
        raise InputError("the matrix holds nan. Write 0 where there is no edge.")
    symmetric = not (matrix != matrix.T).nnz
    entries = matrix.tocoo()
    kept = entries.row <= entries.col if symmetric else slice(None)
    pairs = np.column_stack([entries.row[kept], entries.col[kept]]).astype(np.int64)
    listing = Listing(nodes=matrix.shape[0], names=None, pairs=pairs)
    listing.set_aside(
        weights=np.count_nonzero(entries.data[kept] != 1), directions=(not symmetric) * len(pairs)
    )
    return listing
