"""The abstract growth process."""

from abc import ABC, abstractmethod
from typing import ClassVar

import attrs

from hypsim.component import Component
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.streams import Streams


@attrs.frozen(kw_only=True)
class GrowthProcess(Component, ABC):
    """How a network comes about. Write `grow`, and say what it `uses` and `provides`."""

    kind: ClassVar[str] = "process"

    @abstractmethod
    def grow(self, parts: Parts, streams: Streams) -> Network:
        """Make one network. Hand it a function for the edges, if they can wait."""

    def uses(self, parts: Parts) -> frozenset[str]:
        """The tables that `grow` reads. All but "layout" must then be given."""
        return frozenset({"nodes", "space", "layout", "kernel"})

    def provides(self, parts: Parts) -> frozenset[str]:
        """What the networks have, in the words of an observable's `requires`."""
        return frozenset({"edges", "positions"}) | parts.layout.provides

    def check(self, parts: Parts) -> None:
        """Raise InputError, with the key's whole path, if these parts have no meaning here."""

    def expected_edges(self, parts: Parts) -> float:
        """Roughly how many edges a network will have, or 0 if that is unknown."""
        return 0.0

    def memory(self, parts: Parts) -> float:
        """Roughly the peak bytes that making and measuring one network takes."""
        axes = parts.space.dimension + 1 if "space" in parts.given else 0
        return parts.given.get("nodes", 0) * (48 + 24 * axes) + 32 * self.expected_edges(parts)
