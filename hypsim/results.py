"""What observables return, and the results of a run."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs
import numpy as np

from hypsim.arrays import Array, Floats

if TYPE_CHECKING:
    import pandas as pd


def _floats(values: object) -> Floats:
    return np.asarray(values, dtype=float)


@attrs.frozen(eq=False)
class Curve:
    """y against x. Replicas are averaged where their x are equal."""

    x: Floats = attrs.field(converter=_floats)
    y: Floats = attrs.field(converter=_floats)
    x_label: str = ""
    y_label: str = ""

    def __attrs_post_init__(self) -> None:
        if self.x.ndim != 1 or self.x.shape != self.y.shape:
            raise ValueError(f"a Curve needs equal 1-D arrays, not {self.x.shape}, {self.y.shape}")


@attrs.frozen(eq=False)
class Matrix:
    """A 2-D array, with the names of its rows and columns if they have any."""

    values: Floats = attrs.field(converter=_floats)
    labels: Array | None = None


@attrs.frozen(eq=False)
class Drawing:
    """The few arrays from which a picture of a network is drawn, and drawn again later."""

    arrays: Mapping[str, Array]


Measurement = float | Curve | Matrix | Drawing
Measured = Measurement | Mapping[str, Measurement]


@attrs.frozen(eq=False)
class Results:
    """A table with a row for each task, and the curves and matrices that go with its rows."""

    table: "pd.DataFrame"
    arrays: Mapping[str, Mapping[int, Curve | Matrix | Drawing]]
    """By the observable's name, then by the table's row."""
    seed: int
    keys: tuple[str, ...] = ()
    """The table's columns that name a sweep point: "case" and the dotted sweep keys."""
