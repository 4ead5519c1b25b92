"""The components that a process works with."""

from typing import Any, TypeVar

import attrs
import numpy as np

from hypsim.degrees.base import DegreeModel
from hypsim.errors import ComponentError, InputError, located
from hypsim.kernels.base import ConnectionKernel
from hypsim.layouts.base import Layout, Placement
from hypsim.layouts.uniform import Uniform
from hypsim.spaces.base import Space
from hypsim.streams import Streams

Part = TypeVar("Part")

TABLES = ("nodes", "space", "layout", "degrees", "kernel")


def _present(part: Part | None, key: str) -> Part:
    if part is None:
        raise InputError("is missing, and this simulation needs it. Add it.", key)
    return part


@attrs.frozen
class Parts:
    """A simulation's size and model components. Asking for a missing one is an InputError."""

    given: dict[str, Any] = attrs.field(factory=dict)
    """What was given, by the names in TABLES."""

    @property
    def nodes(self) -> int:
        return _present(self.given.get("nodes"), "nodes")

    @property
    def space(self) -> Space:
        return _present(self.given.get("space"), "space")

    @property
    def layout(self) -> Layout:
        return self.given.get("layout") or Uniform()

    @property
    def degrees(self) -> DegreeModel:
        return _present(self.given.get("degrees"), "degrees")

    @property
    def kernel(self) -> ConnectionKernel:
        return _present(self.given.get("kernel"), "kernel")

    def check(self) -> None:
        """Refuse given components that do not fit the space or the number of nodes."""
        for key, needs in {
            "layout": ("nodes", "space"),
            "degrees": ("nodes",),
            "kernel": ("space",),
        }.items():
            if {key, *needs} <= self.given.keys():
                with located(key):
                    self.given[key].check(*(self.given[need] for need in needs))

    def place(self, streams: Streams) -> Placement:
        """Place the nodes, with the layout's own stream."""
        placement = self.layout.place(self.nodes, self.space, streams.rng("layout"))
        positions = np.asarray(getattr(placement, "positions", ()), dtype=float)
        if positions.ndim != 2 or len(positions) != self.nodes or not np.isfinite(positions.sum()):
            raise ComponentError(
                f"must give a Placement with a finite row for each of the {self.nodes} nodes. In "
                f"the space {self.space.type_name()!r} it gave the shape {positions.shape}.",
                self.layout,
            )
        return attrs.evolve(placement, positions=np.ascontiguousarray(positions))
