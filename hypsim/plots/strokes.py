"""Putting lines and their spreads on axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from hypsim.arrays import Array
from hypsim.plots.averages import Averages
from hypsim.plots.points import Level, are_numbers
from hypsim.plots.style import PALETTE, colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Look = dict[str, Any]
"""Properties of a matplotlib line."""

PLAIN: Look = {
    "color": PALETTE[0],
    "linestyle": "-",
    "linewidth": 1.4,
    "marker": "o",
    "markersize": 3.6,
    "markeredgewidth": 0.8,
}
_DASHES = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2)))
_MARKERS = "os^Dv<>P"


def colour_looks(levels: Sequence[Level]) -> list[Look]:
    """A colour for each value of a key."""
    return [{"color": shade} for shade in colours(len(levels), ordered=are_numbers(levels))]


def style_looks(levels: Sequence[Level]) -> list[Look]:
    """Dashes and a marker for each value of a key."""
    return [
        {
            "linestyle": _DASHES[place % len(_DASHES)],
            "marker": _MARKERS[place % len(_MARKERS)],
            "markerfacecolor": "white" if place % 2 else "auto",
        }
        for place in range(len(levels))
    ]


@attrs.frozen
class Stroke:
    """One line of means, on axes whose scales are already set."""

    axes: "Axes"
    averages: Averages
    look: Look
    joined: bool
    marked: bool

    @property
    def off_scale(self) -> Array:
        """Which points a logarithmic axis cannot show."""
        log_x, log_y = self.axes.get_xscale() == "log", self.axes.get_yscale() == "log"
        return (log_x & (self.averages.x <= 0)) | (log_y & (self.averages.mean <= 0))

    def paint_means(self) -> None:
        x, y = (np.where(self.off_scale, np.nan, values) for values in self.averages[:2])
        # Without a marker, a point with no neighbour would not show.
        drawn = np.pad(np.isfinite(y), 1)
        markers = None if self.marked else drawn[1:-1] & ~drawn[:-2] & ~drawn[2:]
        look: Look = self.look | ({} if self.joined else {"linestyle": "none"})
        self.axes.plot(x, y, markevery=markers, **look)

    def paint_spread(self) -> None:
        """A band along a line, or a bar through each point that stands alone."""
        x, _, low, high, _ = self.averages
        shown, colour = ~self.off_scale, self.look["color"]
        if not (high > low).any():
            return
        if self.joined:
            self.axes.fill_between(x, low, high, shown, color=colour, alpha=0.18, linewidth=0)
        else:
            self.axes.vlines(x[shown], low[shown], high[shown], color=colour, linewidth=1, zorder=1)


def paint(strokes: Sequence[Stroke]) -> None:
    """Draw the means, then the spreads."""
    for stroke in strokes:
        stroke.paint_means()
    # A spread can come as near to 0 as it likes, so the means alone limit a logarithmic axis.
    for axes in dict.fromkeys(stroke.axes for stroke in strokes):
        if axes.get_yscale() == "log":
            axes.set_ylim(axes.get_ylim())
    for stroke in strokes:
        stroke.paint_spread()


def sample_of(strokes: Sequence[Stroke]) -> Look:
    """What a legend's line must leave out to resemble these strokes."""
    look = {} if any(stroke.joined for stroke in strokes) else {"linestyle": "none"}
    return look | ({} if any(stroke.marked for stroke in strokes) else {"marker": "none"})
