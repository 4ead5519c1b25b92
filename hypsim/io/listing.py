"""What a reader found, before it becomes a simple graph."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from hypsim.arrays import Integers
from hypsim.textfiles.table import Cells

_SET_ASIDE = {
    "header_rows": "row{s} of title or header",
    "incomplete_rows": "row{s} with a name missing",
    "loops": "loop{s}",
    "duplicates": "duplicate edge{s}",
    "reversed": "edge{s} also listed the other way round",
    "directions": "direction{s}",
    "weights": "weight{s} or other edge value{s}",
    "unlinked_nodes": "node{s} of the node table with no edge (unlinked = true keeps them)",
    "unused_node_rows": "row{s} of the node table, nameless or repeated",
    "unplaced_nodes": "node{s} with no coordinates",
    "unplaced_edges": "edge{s} of those nodes",
    "node_columns": "column{s} of node values",
}


def places_among(names: list[str], others: list[str], packed: bytes = b"") -> Integers:
    """Where in `names` each of `others` is, or -1. More of them may follow as packed cells."""
    joined = "\0".join([*names, *others, ""]).encode() + packed
    codes, _ = Cells.packed(joined).distinct(np.arange(joined.count(0)))
    places = np.full(len(codes), -1)
    places[codes[: len(names)]] = np.arange(len(names))
    return places[codes[len(names) :]]


@attrs.define(kw_only=True, eq=False)
class Listing:
    """Nodes and pairs as a source lists them."""

    nodes: int
    names: list[str] | None
    pairs: Integers = attrs.field(factory=lambda: np.empty((0, 2), np.int64))
    attributes: dict[str, Sequence[Any]] = attrs.field(factory=dict)
    """Columns with a value for each node, or None where it has none."""
    parameters: dict[str, Any] = attrs.field(factory=dict)
    """What the source says of the whole network, such as beta and mu."""
    counts: dict[str, int] = attrs.field(factory=lambda: dict.fromkeys(_SET_ASIDE, 0))
    notes: list[str] = attrs.field(factory=list)

    def set_aside(self, **counts: Any) -> None:
        for key, count in counts.items():
            self.counts[key] += int(count)

    def nodes_named(self, wanted: Sequence[str]) -> list[int]:
        names = self.names or []
        return [names.index(name) for name in wanted if name in names]

    def keep_nodes(self, kept: Integers) -> None:
        """Keep these nodes, in this order, with the pairs among them."""
        place = np.full(self.nodes, -1)
        place[kept] = np.arange(len(kept))
        pairs = place[self.pairs]
        self.pairs = pairs.compress((pairs[:, 0] >= 0) & (pairs[:, 1] >= 0), axis=0)
        self.nodes, chosen = len(kept), kept.tolist()
        self.names = self.names and [self.names[node] for node in chosen]
        self.attributes = {
            title: [values[node] for node in chosen] for title, values in self.attributes.items()
        }

    def simple_edges(self) -> Integers:
        """Each linked pair once, in order. What that leaves out is counted."""
        first, second = self.pairs.T
        keys = np.minimum(first, second) << 32
        keys |= np.maximum(first, second) << 1
        keys |= first > second
        keys = keys[first != second]
        keys.sort()
        repeats = np.count_nonzero(keys[1:] == keys[:-1])
        keys >>= 1
        fresh = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=fresh[1:])
        unique = keys[fresh]
        self.set_aside(
            loops=len(first) - len(keys),
            duplicates=repeats,
            reversed=len(keys) - len(unique) - repeats,
        )
        edges = np.empty((len(unique), 2), np.int64)
        np.right_shift(unique, 31, out=edges[:, 0])
        np.bitwise_and(unique, 2**31 - 1, out=edges[:, 1])
        return edges

    def sentences(self) -> list[str]:
        """What the user should know about the reading."""
        parts = [
            f"{count:,} {words.format(s='s' * (count > 1))}"
            for key, words in _SET_ASIDE.items()
            if (count := self.counts[key])
        ]
        return [f"set aside {'; '.join(parts)}."] * bool(parts) + self.notes
