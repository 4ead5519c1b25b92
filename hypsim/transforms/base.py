"""The abstract transform, and what it shares with observables."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import ClassVar

import attrs
import numpy as np

from hypsim.component import Component
from hypsim.network import Network
from hypsim.parts import Parts

_SOURCES = {
    "labels": "Use a layout with communities, or read labels from a file.",
    "probabilities": "Use a static process, or add the transform 'embed'.",
    "positions": "Add the transform 'embed', or read positions from a file.",
}


@attrs.frozen(kw_only=True)
class Step(Component, ABC):
    """A named entry of a simulation's list of transforms or of observables."""

    requires: ClassVar[Collection[str]] = ("edges",)
    """What it needs, which is checked before the run.

    Of a network: "edges", "positions", "labels", "latent_degrees", "radii", "probabilities", or
    a key of `node_data`. Of `network.parts`: "nodes", "space", "layout", "degrees", "kernel".
    """

    name: str | None = attrs.field(default=None, metadata={"seeds": False})

    @property
    def title(self) -> str:
        """Its `name`, or else its type."""
        return self.name or self.type_name()

    def needs(self) -> frozenset[str]:
        """`requires`. Override this where the needs depend on a field."""
        return frozenset(self.requires)

    def way_to(self, need: str, has: frozenset[str]) -> str:
        """The mend for a need that a network with `has` lacks."""
        return _SOURCES.get(need, "Choose a process or a transform that gives it.")

    def check(self, parts: Parts) -> None:
        """Raise InputError if it has no meaning for these parts."""


@attrs.frozen(kw_only=True)
class Transform(Step, ABC):
    """Network in, network out. Write `apply`.

    name: the name of the stage that it makes. By default it is the type.
    """

    kind: ClassVar[str] = "transforms"

    @abstractmethod
    def apply(self, network: Network, rng: np.random.Generator) -> Network:
        """A new network, usually from `network.replace` or `network.subgraph`.

        The runner sets its `parent`. One that changes the nodes gives `parent_nodes` in
        `node_data`, if each node has one.
        """

    def provides(self, before: frozenset[str]) -> frozenset[str]:
        """What the output has, given what the input has."""
        return before

    def parts_after(self, parts: Parts) -> Parts:
        """The output's `parts`, against which later steps are checked before the run."""
        return parts
