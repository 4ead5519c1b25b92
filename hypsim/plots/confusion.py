"""How often each true value gave each measured one."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from hypsim.errors import InputError
from hypsim.observables.base import Observable
from hypsim.plots.maps import CellPlot, write_numbers
from hypsim.plots.panels import check_column, numbers
from hypsim.plots.style import INK, mark_places
from hypsim.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_VALUES = 20


@attrs.frozen(kw_only=True)
class Confusion(CellPlot):
    """A confusion matrix: the tasks by a swept number and its measured value, nan included.

    It counts over all other sweep keys, but for those of `row` and `column`.

    truth: the sweep key.
    value: an observable's column, which takes up to 20 values.
    """

    truth: str
    value: str

    def named_keys(self) -> Iterator[tuple[str, str]]:
        yield from self._set("truth")
        yield from super().named_keys()

    def check(self, keys: Sequence[str], observables: Sequence[Observable]) -> None:
        super().check(keys, observables)
        check_column(self.value, "value", (), observables)

    def draw(self, results: Results) -> "Figure":
        rows = self.select(results)
        true, found = (numbers(results, getattr(self, key), key) for key in ("truth", "value"))
        down = np.unique(true[rows.index])
        across = np.unique([*down, *found[rows.index], np.nan])
        if len(across) > _MOST_VALUES + 1:
            raise InputError(f"takes over {_MOST_VALUES} values. Use the plot 'lines'.", "value")
        notes: list[str] = []
        figure, panels = self.grid(rows, list(rows.columns), notes)
        cells = np.zeros((len(panels), len(down), len(across)))
        for panel, counts in zip(panels, cells, strict=True):
            index = panel.rows.index
            np.add.at(
                counts, (down.searchsorted(true[index]), across.searchsorted(found[index])), 1
            )
        notes += self.paint_cells(panels, list(cells), "tasks", "Blues")
        for (axes, _, leftmost, lowest), counts in zip(panels, cells, strict=True):
            axes.set(aspect="auto")
            for axis, values in [(axes.xaxis, across), (axes.yaxis, down)]:
                mark_places(axis, [self.label(f"{value:g}") for value in values])
            axes.set_xlabel(self.label(self.value) if lowest else "", color=INK)
            axes.set_ylabel(self.label(self.truth) if leftmost else "", color=INK)
            write_numbers(axes, counts)
        return self.finish(figure, notes)
