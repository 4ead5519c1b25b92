"""Latent degrees that the user supplies."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import number, numbers_field, path_field, require_one
from hypsim.degrees.base import DegreeModel
from hypsim.degrees.feasibility import why_impossible
from hypsim.errors import InputError, located
from hypsim.textfiles import read_numbers

if TYPE_CHECKING:
    from hypsim.kernels.model import Model


@attrs.frozen(kw_only=True)
class Sequence(DegreeModel):
    """Latent degrees that you supply, in node order. A node with κ = 0 has no edges.

    values: the latent degrees.
    path: a text file with one a line, in place of `values`.
    mean: the mean degree asked for. By default it is the mean of the values. Under
        calibrate = "nodes" the values are scaled to it.
    """

    values: Floats | None = numbers_field()
    path: Path | None = path_field()
    mean: float | None = attrs.field(default=None, validator=number(above=0))  # type: ignore[assignment]

    def __attrs_post_init__(self) -> None:
        require_one(self, "values", "path")

    @cached_property
    def _kappa(self) -> Floats:
        table = read_numbers(self.path) if self.path else np.asarray(self.values)
        if table.size != len(table):
            raise InputError("must have one number a line. Write decimals with a point.")
        if table.min() < 0 or table.max() == 0:
            raise InputError("must hold no negative number, and some positive ones.")
        return table.ravel()

    @property
    def _targets(self) -> Floats:
        return self._kappa * (self.mean_degree / self._kappa.mean())

    @property
    def mean_degree(self) -> float:
        return self.mean or float(self._kappa.mean())

    def check(self, count: int) -> None:
        with located("path" if self.path else "values", self.path or ""):
            if (given := len(self._kappa)) != count:
                raise InputError(f"has {given} values, but nodes = {count}. Set nodes = {given}.")
            if self.calibrate == "nodes" and (reason := why_impossible(self._targets)):
                raise InputError(reason)
        super().check(count)

    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        return self._kappa.copy()

    def targets(self, count: int, rng: np.random.Generator, model: "Model") -> tuple[Floats, int]:
        return self._targets, 0
