"""What the processes share whose nodes are born one after another."""

from abc import ABC

import attrs
import numpy as np

from hypsim.arrays import Integers
from hypsim.component import whole
from hypsim.errors import InputError
from hypsim.layouts.base import Placement
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.processes.base import GrowthProcess
from hypsim.spaces.sphere import Sphere
from hypsim.streams import Streams


@attrs.frozen(kw_only=True)
class BirthProcess(GrowthProcess, ABC):
    """A process whose nodes are numbered in order of birth.

    links: m, the links that a node makes at its birth. The mean degree is close to 2m.
    """

    links: int = attrs.field(validator=whole(at_least=1))

    def provides(self, parts: Parts) -> frozenset[str]:
        return super().provides(parts) | {"birth_times"}

    def check(self, parts: Parts) -> None:
        if parts.nodes <= self.links:
            mend = f"Keep it below nodes = {parts.nodes}."
            raise InputError(
                f"{self.links} links need {self.links + 1} nodes. {mend}", "process.links"
            )

    def expected_edges(self, parts: Parts) -> float:
        return parts.nodes * self.links

    def place(self, parts: Parts, streams: Streams) -> Placement:
        """The nodes in order of birth, which a layout's grouping by community must not set."""
        placement = parts.place(streams)
        if parts.layout.ordered:
            return placement
        order = streams.rng("layout", "births").permutation(parts.nodes)
        return Placement(
            placement.positions.take(order, 0),
            None if placement.labels is None else np.take(placement.labels, order, 0),
            {key: np.take(values, order, 0) for key, values in placement.node_data.items()},
        )

    def unlinked(self, parts: Parts, streams: Streams) -> Network:
        """The placed nodes, born at the times 1 to N, with no edges."""
        placement = self.place(parts, streams)
        return Network(
            nodes=parts.nodes,
            positions=placement.positions,
            labels=placement.labels,
            node_data={**placement.node_data, "birth_times": np.arange(1, parts.nodes + 1)},
            parts=parts,
            info={"time": parts.nodes},
        )

    def require_sphere(self, parts: Parts) -> None:
        """Refuse a space that does not bound a hyperbolic one."""
        if not isinstance(parts.space, Sphere):
            raise InputError(
                f"the process {self.type_name()!r} needs angles, which the space "
                f"{parts.space.type_name()!r} lacks. Use a sphere.",
                "space.type",
            )


def first_targets(nodes: int, links: int) -> Integers:
    """A row of older targets for each node: a complete graph on the first m + 1, then all −1."""
    targets = np.full((nodes, links), -1, np.int32)
    rows, columns = np.tril_indices(links + 1, -1)
    targets[rows, columns] = columns
    return targets
