"""Numbers as coloured cells: over two sweep keys, or from a matrix."""

from abc import ABC
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import InputError, suggest
from hypsim.observables.base import Observable
from hypsim.plots.averages import average, replica_note
from hypsim.plots.panels import (
    Panel,
    PanelPlot,
    check_column,
    check_limits,
    finite_ends,
    numbers,
)
from hypsim.plots.style import INK, add_colour_bar, mark_places
from hypsim.results import Matrix, Results

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_WRITTEN = 7  # A heat map with more rows or columns has no room for its numbers.
_DECADES = 6  # The span of a logarithmic scale that has no lower limit.


def write_numbers(axes: "Axes", grid: Floats) -> None:
    """Write each value on its painted cell, if the cells are large enough."""
    for i, j in np.argwhere(np.isfinite(grid) & (max(grid.shape) <= _MOST_WRITTEN)):
        shade = axes.images[0].to_rgba(axes.images[0].get_array()[i, j])  # type: ignore[index]
        ink = INK if np.dot(shade[:3], [0.3, 0.6, 0.1]) > 0.5 else "white"
        axes.text(j, i, f"{grid[i, j]:.3g}", ha="center", va="center", size=7, color=ink)


@attrs.frozen(kw_only=True)
class CellPlot(PanelPlot, ABC):
    """A plot of coloured cells, with one scale for all its panels.

    log: a logarithmic colour scale.
    limits: the scale's [low, high]. An infinite end follows the data.
    colormap: the name of a matplotlib colormap.
    """

    log: bool = False
    limits: tuple[float, float] | None = None
    colormap: str | None = None

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        check_limits(self.limits, self.log, "limits")
        if self.colormap is not None:
            from matplotlib import colormaps

            if self.colormap not in colormaps:
                mend = suggest(self.colormap, colormaps)
                raise InputError(f"cannot be {self.colormap!r}. {mend}", "colormap")

    def paint_cells(
        self, panels: Sequence[Panel], cells: Sequence[Floats], label: str, colormap: str
    ) -> list[str]:
        """Show an array in each panel, with a colour bar. It returns notes for the reader."""
        from matplotlib import colormaps
        from matplotlib.colors import LogNorm, Normalize

        values = np.concatenate([array.ravel() for array in cells])
        usable = values[np.isfinite(values) & (values > (0 if self.log else -np.inf))]
        least, most = (usable.min(), usable.max()) if len(usable) else (1.0, 1.0)
        low, high = finite_ends(self.limits)
        high = max(most, -np.inf if low is None else low) if high is None else high
        low = (
            min(max(least, high / 10**_DECADES) if self.log else least, high)
            if low is None
            else low
        )
        scale = (LogNorm if self.log else Normalize)(low, high)
        shades = colormaps[self.colormap or colormap].with_extremes(bad="#d5d7db")
        for panel, array in zip(panels, cells, strict=True):
            # A logarithmic scale shows 0 as it shows any other value below its range.
            shown = np.where(array == 0, low / 2, array) if self.log else array
            image = panel.axes.imshow(shown, shades, scale, interpolation="antialiased")
        below = least < low or (self.log and (values == 0).any())
        extend = ["neither", "min", "max", "both"][int(below) + 2 * int(most > high)]
        add_colour_bar([panel.axes for panel in panels], image, label, extend)
        undefined = ~np.isfinite(values) | (self.log & (values < 0))
        return ["Grey cells have no value on this scale."] if undefined.any() else []


@attrs.frozen(kw_only=True)
class HeatMap(CellPlot):
    """The mean of a number over two sweep keys. Any other sweep key gets panels.

    x: the sweep key across.
    y: the sweep key up.
    value: an observable's column.
    """

    x: str
    y: str
    value: str

    @property
    def stem(self) -> str:
        return self._stem(self.value, "by", self.x, self.y)

    def named_keys(self) -> Iterator[tuple[str, str]]:
        yield from self._set("x", "y")
        yield from super().named_keys()

    def check(self, keys: Sequence[str], observables: Sequence[Observable]) -> None:
        super().check(keys, observables)
        check_column(self.value, "value", keys, observables)

    def draw(self, results: Results) -> "Figure":
        rows = self.select(results)
        values = numbers(results, self.value, "value")
        across, up = self.values(rows, self.x), self.values(rows, self.y)
        cell_of: Any = sum(
            stride * rows[key].map({level: place for place, level in enumerate(steps)})
            for key, steps, stride in [(self.x, across, 1), (self.y, up, len(across))]
        )
        notes: list[str] = []
        figure, panels = self.grid(rows, [self.x, self.y], notes)
        cells = np.full((len(panels), len(up), len(across)), np.nan)
        counts: list[int] = []
        for panel, grid in zip(panels, cells, strict=True):
            index = panel.rows.index
            averages = average(cell_of[index].to_numpy(int), values[index].to_numpy())
            grid.flat[averages.x] = averages.mean
            counts.extend(averages.counts)
        notes += self.paint_cells(panels, list(cells), self.label(self.value), "viridis")

        for (axes, _, leftmost, lowest), grid in zip(panels, cells, strict=True):
            axes.set(aspect="auto", ylim=(-0.5, len(up) - 0.5))
            mark_places(axes.xaxis, list(across.values()))
            mark_places(axes.yaxis, list(up.values()))
            axes.set_xlabel(self.label(self.x) if lowest else "", color=INK)
            axes.set_ylabel(self.label(self.y) if leftmost else "", color=INK)
            write_numbers(axes, grid)
        return self.finish(figure, [*replica_note(counts), *notes])


@attrs.frozen(kw_only=True)
class MatrixPlot(CellPlot):
    """An observable's matrix, with a panel for each sweep point.

    value: the observable's column.
    mean: average the replicas, whose rows must then mean the same. By default it shows the first.
    """

    panel_size = (3.0, 3.0)

    value: str
    mean: bool = False

    @property
    def stem(self) -> str:
        return self._stem(self.value)

    def check(self, keys: Sequence[str], observables: Sequence[Observable]) -> None:
        super().check(keys, observables)
        check_column(self.value, "value", (), observables)

    def draw(self, results: Results) -> "Figure":
        rows, matrices = self.select_stored(results, self.value, Matrix, "value")
        notes: list[str] = []
        figure, panels = self.grid(rows, [], notes)
        shown = [self._matrix(panel.rows, matrices) for panel in panels]
        counts = [len(panel.rows) for panel in panels]
        if self.mean:
            notes += replica_note(counts)
        elif max(counts) > 1:
            notes.append("Shows the first replica.")
        # An empty matrix has no extent to draw.
        cells = [m.values if m.values.size else np.full((1, 1), np.nan) for m in shown]
        notes += self.paint_cells(panels, cells, self.label(self.value), "Blues")
        for panel, matrix, array in zip(panels, shown, cells, strict=True):
            for axis, size in zip((panel.axes.yaxis, panel.axes.xaxis), array.shape, strict=True):
                named = matrix.labels is not None and len(matrix.labels) == size
                names = np.asarray(matrix.labels if named else range(size))
                mark_places(axis, [self.label(str(name)) for name in names])
            panel.axes.set(aspect="auto", box_aspect=1)
        return self.finish(figure, notes)

    def _matrix(self, rows: "pd.DataFrame", matrices: Mapping[int, Matrix]) -> Matrix:
        first, *others = (matrices[row] for row in (rows.index if self.mean else rows.index[:1]))
        for other in others:
            same_labels = np.array_equal(np.asarray(other.labels), np.asarray(first.labels))
            if other.values.shape != first.values.shape or not same_labels:
                raise InputError("the replicas' matrices have different rows. Remove it.", "mean")
        total = sum((other.values for other in others), first.values)
        return Matrix(total / (1 + len(others)), first.labels)
