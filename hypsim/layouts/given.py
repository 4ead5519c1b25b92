"""Positions that the user supplies."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

import attrs
import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.component import numbers_field, path_field, require_one
from hypsim.errors import InputError, located
from hypsim.layouts.base import Layout, Placement
from hypsim.spaces.base import Space
from hypsim.textfiles import read_numbers


@attrs.frozen(kw_only=True)
class Given(Layout):
    """Positions that you supply, one row for each node.

    On a sphere a row is a vector of D+1 numbers, of any length. On the circle it may also be
    one angle, in radians.

    positions: the rows.
    path: a text file of the rows, in place of `positions`.
    labels: each node's community, as a number or a word.
    """

    ordered: ClassVar[bool] = True

    positions: Floats | None = numbers_field()
    path: Path | None = path_field()
    labels: Array | None = attrs.field(
        default=None,
        converter=attrs.converters.optional(np.array),
        eq=attrs.cmp_using(eq=np.array_equal, require_same_type=False),
        hash=False,
    )

    def __attrs_post_init__(self) -> None:
        require_one(self, "positions", "path")

    @cached_property
    def _table(self) -> Floats:
        table = read_numbers(self.path) if self.path else np.asarray(self.positions)
        return table.reshape(len(table), -1)

    @property
    def provides(self) -> frozenset[str]:
        return frozenset(() if self.labels is None else ["labels"])

    def check(self, count: int, space: Space) -> None:
        with located("path" if self.path else "positions", self.path or ""):
            if (rows := len(self._table)) != count:
                raise InputError(f"has {rows} rows, but nodes = {count}. Set nodes = {rows}.")
            space.as_positions(self._table)
        if self.labels is not None and self.labels.shape != (count,):
            raise InputError(f"must list one label for each of the {count} nodes.", "labels")

    def place(self, count: int, space: Space, rng: np.random.Generator) -> Placement:
        return Placement(space.as_positions(self._table), self.labels)
