"""A network: arrays of edges and of per-node values, with the model that it came from."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import attrs
import numpy as np

from hypsim.archive import read_archive, write_archive
from hypsim.arrays import Array, Floats, Integers
from hypsim.compiled.adjacency import count_ends, neighbour_lists, pair_keys
from hypsim.component import Component
from hypsim.errors import InputError
from hypsim.kernels.model import Model
from hypsim.machine import memory, thread_limit, threads
from hypsim.parts import Parts
from hypsim.registry import Registry, installed
from hypsim.tables import to_table

Value = TypeVar("Value")

_NODE_ARRAYS = ("positions", "latent_degrees", "labels", "names")
_PAIRS_AT_ONCE = 2**15


class SimpleEdges(NamedTuple):
    """Edges that are known to name each pair of distinct nodes once, and so need no check."""

    pairs: Integers


Edges = Integers | SimpleEdges


@attrs.frozen(kw_only=True, eq=False, repr=False, getstate_setstate=False, slots=False)
class Network:
    """An undirected, simple graph on the nodes 0 to N−1. Every per-node array is in that order.

    `edges` may be given as a function, which runs when something first asks for them. The arrays
    are read-only, because stages and observables share them.
    """

    nodes: int
    _edges: Edges | Callable[[], Edges] = attrs.field(factory=lambda: np.empty((0, 2), int))
    positions: Floats | None = None
    latent_degrees: Floats | None = None
    labels: Array | None = None
    names: Array | None = None
    node_data: Mapping[str, Array] = attrs.field(factory=dict)
    """Other per-node arrays, such as `target_degrees`. Each is an attribute too."""
    data: Mapping[str, Array] = attrs.field(factory=dict)
    """Arrays that are not per node."""
    model: Model | None = None
    """The law that gives each pair's probability, if pairs are independent."""
    parts: Parts = attrs.field(factory=Parts)
    info: Mapping[str, Any] = attrs.field(factory=dict)
    """Numbers and words about how the network was made."""
    notes: tuple[str, ...] = ()
    """Sentences that the user should see."""
    stage: str = "process"
    parent: "Network | None" = None
    _shared: dict[Hashable, Any] = attrs.field(init=False, factory=dict)
    _threads: int = attrs.field(init=False, factory=threads)

    def __attrs_post_init__(self) -> None:
        for key in _NODE_ARRAYS:
            if (values := getattr(self, key)) is not None:
                object.__setattr__(self, key, _read_only(np.asarray(values)))
        for key in ("node_data", "data"):
            arrays = {name: _read_only(np.asarray(v)) for name, v in getattr(self, key).items()}
            object.__setattr__(self, key, arrays)
        for key, values in self.node_arrays().items():
            if len(values) != self.nodes:
                raise InputError(f"has {len(values)} rows for {self.nodes} nodes.", key)
        if not callable(self._edges):
            self._keep(self._edges)

    def _keep(self, edges: Edges) -> None:
        pairs = edges.pairs if isinstance(edges, SimpleEdges) else _checked(edges, self.nodes)
        object.__setattr__(self, "_edges", SimpleEdges(_read_only(pairs)))

    def __getattr__(self, key: str) -> Array:
        try:
            return vars(self)["node_data"][key]
        except KeyError:
            raise AttributeError(f"this network has no {key!r}") from None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_edges": SimpleEdges(self.edges), "_shared": {}}

    def __repr__(self) -> str:
        edges = f"{len(self.edges):,} edges" if self.edges_drawn else "edges not yet drawn"
        return f"<Network: {', '.join([f'{self.nodes:,} nodes', edges, *self.node_arrays()])}>"

    def _repr_html_(self) -> str:
        facts = {"nodes": f"{self.nodes:,}", "stage": self.stage}
        facts["edges"] = f"{len(self.edges):,}" if self.edges_drawn else "not yet drawn"
        facts["per node"] = ", ".join(self.node_arrays())
        if self.model:
            facts |= {"space": repr(self.model.space), "kernel": repr(self.model.kernel)}
            facts |= {"μ": f"{self.model.mu:.5g}", "R": f"{self.model.radius:.5g}"}
        facts |= {key: str(value) for key, value in self.info.items()}
        facts["notes"] = " ".join(self.notes)
        rows = (
            f'<tr><th>{escape(key)}</th><td style="text-align: left">{escape(text)}</td></tr>'
            for key, text in facts.items()
            if text
        )
        return f"<table><caption>Network</caption>{''.join(rows)}</table>"

    @property
    def edges(self) -> Integers:
        """An (M, 2) array with each linked pair once."""
        if callable(self._edges):
            with thread_limit(self._threads):
                self._keep(self._edges())
        return cast(SimpleEdges, self._edges).pairs

    @property
    def edges_drawn(self) -> bool:
        """False while nothing has asked for edges that were given as a function."""
        return not callable(self._edges)

    def shared(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute a value once for this network, however many observables ask for it."""
        if key not in self._shared:
            self._shared[key] = _read_only(compute())
        return self._shared[key]

    @property
    def degrees(self) -> Integers:
        return self.shared("degrees", lambda: count_ends(self.edges, self.nodes))

    @property
    def adjacency(self) -> tuple[Integers, Integers]:
        """(starts, neighbours): node i's are `neighbours[starts[i]:starts[i + 1]]`, unsorted."""
        return self.shared("adjacency", lambda: neighbour_lists(self.edges, self.degrees))

    @property
    def radii(self) -> Floats:
        """Each node's radial coordinate in hyperbolic space."""
        if "radii" in self.node_data:
            return self.node_data["radii"]
        model, _, kappa = self.geometry()
        return model.radii(kappa)

    def node_arrays(self) -> dict[str, Array]:
        """Every per-node array that the network has, by name."""
        named = {key: getattr(self, key) for key in _NODE_ARRAYS} | dict(self.node_data)
        return {key: values for key, values in named.items() if values is not None}

    def geometry(self) -> tuple[Model, Floats, Floats]:
        """The model, the positions and the latent degrees, which fix every pair's probability."""
        if self.model is None or self.positions is None:
            raise InputError("this network has no pair probabilities. Embed it to get them.")
        kappa = np.ones(self.nodes) if self.latent_degrees is None else self.latent_degrees
        return self.model, self.positions, kappa

    def pair_probabilities(self, first: Integers, second: Integers) -> Floats:
        """The probabilities of the pairs in two arrays of nodes, which broadcast."""
        model, positions, kappa = self.geometry()
        first, second = np.asarray(first), np.asarray(second)
        distance = model.space.distance(positions.take(first, 0), positions.take(second, 0))
        return np.where(first == second, 0.0, model.weights(distance, kappa[first], kappa[second]))

    def probabilities(self) -> Floats:
        """The dense N×N matrix of pair probabilities, for small N."""
        if 8 * self.nodes**2 > memory() / 2:
            raise InputError(
                f"a dense matrix for {self.nodes:,} nodes needs {8e-9 * self.nodes**2:,.0f} GB. "
                "Use pair_probabilities on the pairs that you need."
            )
        matrix = np.empty((self.nodes, self.nodes))
        everyone = np.arange(self.nodes)
        step = 1 + _PAIRS_AT_ONCE // self.nodes
        for start in range(0, self.nodes, step):
            rows = slice(start, start + step)
            matrix[rows] = self.pair_probabilities(everyone[rows, None], everyone)
        return matrix

    def replace(self, **changes: Any) -> "Network":
        """A copy with some fields changed. Edges that are not yet drawn are drawn once for both."""
        if "edges" not in changes:
            trust = SimpleEdges if changes.get("nodes", self.nodes) >= self.nodes else np.asarray
            changes["edges"] = trust(self.edges) if self.edges_drawn else lambda: trust(self.edges)
        return attrs.evolve(self, **changes)

    def subgraph(self, kept: Array) -> "Network":
        """The network on some nodes, given as a mask or as indices, with the model unchanged.

        Its `parent_nodes` holds each node's index in this network.
        """
        chosen = np.arange(self.nodes)[kept]

        def edges() -> Integers:
            index = np.full(self.nodes, -1)
            index[chosen] = np.arange(len(chosen))
            renamed = index[self.edges]
            return renamed.compress((renamed[:, 0] >= 0) & (renamed[:, 1] >= 0), axis=0)

        arrays = {key: values.take(chosen, 0) for key, values in self.node_arrays().items()}
        fields = _node_fields(arrays | {"parent_nodes": chosen})
        return self.replace(nodes=len(chosen), edges=edges, **fields)

    def lineage(self) -> Iterator["Network"]:
        """This network, then its parent, and so on back to the process's own."""
        yield self
        if self.parent is not None:
            yield from self.parent.lineage()

    def to_scipy(self) -> Any:
        """The symmetric adjacency matrix, as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        starts, neighbours = self.adjacency
        shape = (self.nodes, self.nodes)
        return csr_array((np.ones(len(neighbours)), neighbours, starts), shape).sorted_indices()

    def to_networkx(self) -> Any:
        """A `networkx.Graph`, keyed by name if nodes have names, with the per-node values."""
        import networkx

        columns = {key: values.tolist() for key, values in self.node_arrays().items()}
        keys = columns.pop("names", range(self.nodes))
        graph = networkx.Graph()
        graph.add_nodes_from(
            (key, dict(zip(columns, row, strict=True)))
            for key, *row in zip(keys, *columns.values(), strict=True)
        )
        graph.add_edges_from(
            (self.edges if self.names is None else self.names[self.edges]).tolist()
        )
        return graph

    def to_igraph(self) -> Any:
        """An `igraph.Graph` with the per-node values. It needs the extra `igraph`."""
        try:
            import igraph
        except ImportError:
            raise InputError("to_igraph needs igraph. Install hypsim's extra 'igraph'.") from None

        graph = igraph.Graph(n=self.nodes, edges=self.edges)
        for key, values in self.node_arrays().items():
            graph.vs["name" if key == "names" else key] = values.tolist()
        return graph

    def save(self, path: str | PathLike[str]) -> None:
        """Store the network and its parents whole, in one versioned file."""
        stages, arrays = [], {}
        for depth, network in enumerate(self.lineage()):
            plain = ("nodes", "stage", "info", "notes")
            described = {key: getattr(network, key) for key in plain}
            model = network.model and attrs.asdict(network.model, recurse=False)
            stages.append(to_table(described | {"model": model, "parts": network.parts.given}))
            arrays[f"{depth}/edges"] = network.edges
            arrays |= {f"{depth}/node/{k}": np.asarray(v) for k, v in network.node_arrays().items()}
            arrays |= {f"{depth}/data/{k}": np.asarray(v) for k, v in network.data.items()}
        write_archive(Path(path), stages, arrays)

    @classmethod
    def load(
        cls, path: str | PathLike[str], components: Iterable[type[Component]] = ()
    ) -> "Network":
        """Open what `save` stored. `components` lists classes that are not installed."""
        stages, arrays = read_archive(Path(path))
        registry = installed().with_classes(components)

        def under(prefix: str) -> dict[str, Array]:
            return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

        network = None
        for depth, stage in reversed(list(enumerate(stages))):
            network = cls(
                edges=arrays[f"{depth}/edges"],
                data=under(f"{depth}/data/"),
                parent=network,
                **_node_fields(under(f"{depth}/node/")),
                **_restored(stage, registry),
            )
        assert network is not None
        return network


def _read_only(value: Value) -> Value:
    """A view that cannot be written, of an array or of each array in a plain tuple."""
    if type(value) is tuple:
        return cast(Value, tuple(map(_read_only, cast(tuple[Any, ...], value))))
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False
        return cast(Value, view)
    return value


def _checked(edges: Integers, nodes: int) -> Integers:
    """Compiled code trusts a network's edges."""
    edges = np.asarray(edges) if len(edges) else np.empty((0, 2), int)
    if edges.ndim != 2 or edges.shape[1] != 2 or edges.dtype.kind not in "iu":
        raise InputError("must be two columns of whole numbers.", "edges")
    edges = np.require(edges, np.int64, ["C", "W"])
    mend = "read_network takes edges that need cleaning."
    keys, fault = pair_keys(edges, nodes)
    if fault >= 0:
        rule = f"must link a node between 0 and {nodes - 1} to another, not to itself"
        raise InputError(f"{edges[fault].tolist()} {rule}. {mend}", "edges")
    keys.sort()
    if (repeated := keys[1:] == keys[:-1]).any():
        pair = list(divmod(int(keys[repeated.argmax()]), nodes))
        raise InputError(f"{pair} is listed twice. {mend}", "edges")
    return edges


def _node_fields(arrays: Mapping[str, Array]) -> dict[str, Any]:
    node_data = {key: values for key, values in arrays.items() if key not in _NODE_ARRAYS}
    return {key: arrays.get(key) for key in _NODE_ARRAYS} | {"node_data": node_data}


def _restored(stage: dict[str, Any], registry: Registry) -> dict[str, Any]:
    """A stored stage's fields. A missing plugin must not lock away the arrays."""

    def built(tables: dict[str, Any]) -> dict[str, Any]:
        return {
            kind: registry.build(kind, table) if isinstance(table, dict) else table
            for kind, table in tables.items()
        }

    tables = {key: stage.pop(key) for key in ("model", "parts")}
    try:
        stage["model"] = tables["model"] and Model(**built(tables["model"]))
        stage["parts"] = Parts(built(tables["parts"]))
    except InputError as error:
        stage["info"] |= {"unloaded": tables}
        logging.getLogger("hypsim").warning(
            "A stored component is unknown (%s) Install its plugin, or pass its class in "
            "`components`. The arrays are whole, and info['unloaded'] describes the model.",
            error,
        )
    return stage | {"notes": tuple(stage["notes"])}
