"""The abstract observable."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Real
from typing import ClassVar

import attrs
import numpy as np

from hypsim.errors import ComponentError
from hypsim.network import Network
from hypsim.results import Curve, Drawing, Matrix, Measured, Measurement
from hypsim.transforms.base import Step


@attrs.frozen(kw_only=True)
class Observable(Step, ABC):
    """A measurement. Write `measure`, and list what it `requires`.

    name: its column. By default it is the type.
    on: the stage to measure: "process", or a transform's name. By default it is the last.
    """

    kind: ClassVar[str] = "observables"

    on: str | None = attrs.field(default=None, metadata={"seeds": False})

    @abstractmethod
    def measure(self, network: Network, rng: np.random.Generator) -> Measured:
        """A number, a Curve, a Matrix, or a mapping of those."""

    def columns(self, network: Network, rng: np.random.Generator) -> dict[str, Measurement]:
        """The measurements by column: `name.key` for a mapping, and `name` for its key ""."""
        measured = self.measure(network, rng)
        entries = measured if isinstance(measured, Mapping) else {"": measured}
        return {
            f"{self.title}.{key}" if key != "" else self.title: self._checked(value)
            for key, value in entries.items()
        }

    def _checked(self, value: object) -> Measurement:
        if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
            value = value.item()
        if isinstance(value, np.ndarray) and value.ndim == 2:
            return Matrix(value)
        if isinstance(value, int | Curve | Matrix | Drawing):
            return value
        if isinstance(value, Real):
            return float(value)
        wanted = "a number, a Curve, a Matrix, or a mapping of those"
        raise ComponentError(f"measured a {type(value).__name__}. It must give {wanted}.", self)
