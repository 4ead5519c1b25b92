"""The abstract plot."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

import attrs

from hypsim.component import Component
from hypsim.observables.base import Observable
from hypsim.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen(kw_only=True)
class Plot(Component, ABC):
    """A figure, drawn from stored results alone. Write `draw`.

    name: the figure's file name, without a suffix.
    """

    kind: ClassVar[str] = "plots"

    name: str | None = None

    @abstractmethod
    def draw(self, results: Results) -> "Figure":
        """Draw the figure."""

    @property
    def stem(self) -> str:
        """Its `name`, or else one that says what it shows."""
        return self.name or self.type_name()

    def observables(self) -> Sequence[Observable]:
        """What it needs measured besides the scenario's observables, on replica 0 only."""
        return ()

    def check(self, keys: Sequence[str], observables: Sequence[Observable]) -> None:
        """Raise InputError if it names something that is not a sweep key or an observable."""
