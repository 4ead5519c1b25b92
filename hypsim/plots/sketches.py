"""Cutting a network down to the few arrays that a picture needs."""

import attrs
import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.errors import InputError, suggest
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.results import Drawing

_DERIVED_COLOURS = {"degree", "direction", "none"}
_FAVOUR = 1.5  # A node's odds grow as this power of its degree, which fills the disk evenly.


def thinned(degrees: Array, most: int, rng: np.random.Generator) -> Integers:
    """At most this many nodes, in order, at random but favouring high degree.

    An even sample of a large, sparse network would have almost no edges.
    """
    if len(degrees) <= most:
        return np.arange(len(degrees))
    waits = rng.random(len(degrees)) / (degrees + 1.0) ** _FAVOUR
    return np.sort(np.argpartition(waits, most)[:most])


def are_directions(positions: Floats) -> bool:
    """Whether the positions lie on a sphere."""
    lengths = np.linalg.norm(positions, axis=1)
    return positions.shape[1] > 1 and np.allclose(lengths, 1, atol=1e-4)


def _wrapping(network: Network, edges: Integers) -> Array:
    """Which edges are much shorter in their space than a straight line is, as on a torus."""
    space = network.model.space if network.model else network.parts.given.get("space")
    positions = network.positions
    if space is None or positions is None or not len(edges) or are_directions(positions):
        return np.zeros(len(edges), bool)
    first, second = positions[edges.T]
    stretch = np.abs(first - second)[:, :2].max(axis=1) / (space.distance(first, second) + 1e-12)
    return stretch > 1.5 * max(np.median(stretch), 1)  # A space may have its own unit of length.


def _storable(values: Array) -> Array:
    return values if values.dtype.kind in "iuf" else np.array(list(map(str, values)), dtype=str)


@attrs.frozen(kw_only=True)
class _GraphSketch(Observable):
    """Some nodes and the edges among them. "totals" counts those edges, and the whole network."""

    max_nodes: int
    max_edges: int
    color: str | None = attrs.field(metadata={"seeds": False})

    def needs(self) -> frozenset[str]:
        return frozenset({"edges", "positions", self.color or "none"} - _DERIVED_COLOURS)

    def way_to(self, need: str, has: frozenset[str]) -> str:
        if need == self.color != "labels":
            arrays = has - {"edges", "positions", "probabilities"}
            return f"It is the `color`. {suggest(need, arrays | _DERIVED_COLOURS)}"
        return super().way_to(need, has)

    def measure(self, network: Network, rng: np.random.Generator) -> Drawing:
        if network.positions is None or not network.nodes:
            raise InputError("this network has no positions to draw. Embed it to get them.")
        nodes = thinned(network.degrees, self.max_nodes, rng)
        edges = network.subgraph(nodes).edges
        wraps = _wrapping(network, nodes[edges])
        edges = edges[~wraps]
        totals = np.array([network.nodes, len(network.edges), len(edges)])
        edges = rng.permutation(edges)[: self.max_edges]
        arrays = {
            "positions": network.positions[nodes].astype(np.float32),
            "degrees": network.degrees[nodes].astype(np.int32),
            "edges": edges.astype(np.min_scalar_type(len(nodes))),
            "totals": totals,
        }
        if wraps.any():
            arrays["wrapping"] = np.array([wraps.sum()])
        if "radii" in network.node_data or network.model:
            kernel = network.model.kernel if network.model else network.parts.given.get("kernel")
            arrays["radii"] = np.float32(kernel.zeta if kernel else 1) * network.radii[nodes]
        return Drawing(arrays | self._colours(network, nodes))

    def _colours(self, network: Network, nodes: Integers) -> dict[str, Array]:
        """The values that colour the nodes, unless their place on the page does."""
        key = self.color or ("direction" if network.labels is None else "labels")
        if key in ("direction", "none"):
            return {}
        known = {"degree": network.degrees} | network.node_arrays()
        known |= {"radii": network.radii} if key == "radii" else {}
        if key not in known or known[key].ndim != 1:
            choices = ["direction", "none", *(key for key in known if known[key].ndim == 1)]
            raise InputError(f"the nodes have no {key!r}. {suggest(key, choices)}", "color")
        return {"colours": _storable(known[key][nodes])}


@attrs.frozen(kw_only=True)
class _ProbabilitySketch(Observable):
    """The probabilities among some nodes, in order of label and then of longitude."""

    requires = ("probabilities", "positions")

    max_nodes: int

    def measure(self, network: Network, rng: np.random.Generator) -> Drawing:
        _, positions, kappa = network.geometry()
        nodes = thinned(kappa, self.max_nodes, rng)
        positions = positions[nodes]
        labels = (
            np.zeros(len(nodes)) if network.labels is None else _storable(network.labels[nodes])
        )
        names, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        place = positions[:, 0]
        if are_directions(positions):
            # Measured from its own centre, no community is cut in two where the angle wraps.
            turns = positions[:, 0] + 1j * positions[:, 1]
            centres = np.zeros(len(names), complex)
            np.add.at(centres, group, turns)
            place = np.angle(turns * np.exp(-1j * np.angle(centres))[group])
        nodes = nodes[np.lexsort((place, group))]
        matrix = network.pair_probabilities(nodes[:, None], nodes).astype(np.float16)
        arrays = {"probabilities": matrix, "totals": np.array([network.nodes])}
        return Drawing(
            arrays | ({} if network.labels is None else {"kinds": names, "sizes": sizes})
        )
