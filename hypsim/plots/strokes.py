"""Putting lines and their spreads on axes."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from hypsim.arrays import Array
from hypsim.plots.averages import Averages
from hypsim.plots.points import Level, are_numbers, levels
from hypsim.plots.style import INK, PALETTE, colours, evenly

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Look = dict[str, Any]
"""Properties of a matplotlib line."""
Looks = dict[str, dict[Level, Look]]
"""For the sweep keys of the colour and of the style, what each of their values sets."""

_PLAIN: Look = {
    "color": PALETTE[0],
    "linestyle": "-",
    "linewidth": 1.4,
    "marker": "o",
    "markersize": 3.6,
    "markeredgewidth": 0.8,
}
_DASHES = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2)))
_MARKERS = "os^Dv<>P"
_MOST_MARKED = 40  # A longer line has no markers, unless they are asked for.
_MOST_NUMBERS_IN_LEGEND = 12


def looks_of(rows: "pd.DataFrame", colour: str | None, style: str | None) -> Looks:
    """A colour for each value of one key, and dashes and a marker for each value of another."""
    looks: Looks = {
        key: {level: {} for level in levels(rows, key)} for key in (colour, style) if key
    }
    if colour:
        shades = colours(len(looks[colour]), ordered=are_numbers(looks[colour]))
        for look, shade in zip(looks[colour].values(), shades, strict=True):
            look["color"] = shade
    for place, look in enumerate(looks[style].values() if style else ()):
        look["linestyle"] = _DASHES[place % len(_DASHES)]
        look["marker"] = _MARKERS[place % len(_MARKERS)]
        look["markerfacecolor"] = "white" if place % 2 else "auto"
    return looks


@attrs.frozen
class Stroke:
    """One line of means, on axes whose scales are already set."""

    axes: "Axes"
    averages: Averages
    point: dict[str, Level]
    """Its values of the keys that set its look."""
    marks: str

    @property
    def joined(self) -> bool:
        return self.marks != "points" and len(self.averages.x) > 1

    @property
    def marked(self) -> bool:
        short = self.marks == "auto" and len(self.averages.x) <= _MOST_MARKED
        return short or self.marks == "both" or not self.joined

    @property
    def off_scale(self) -> Array:
        """Which points a logarithmic axis cannot show."""
        log_x, log_y = self.axes.get_xscale() == "log", self.axes.get_yscale() == "log"
        return (log_x & (self.averages.x <= 0)) | (log_y & (self.averages.mean <= 0))

    def paint_means(self, look: Look) -> None:
        x, y = (np.where(self.off_scale, np.nan, values) for values in self.averages[:2])
        # Without a marker, a point with no neighbour would not show.
        drawn = np.pad(np.isfinite(y), 1)
        markers = None if self.marked else drawn[1:-1] & ~drawn[:-2] & ~drawn[2:]
        look = look | ({} if self.joined else {"linestyle": "none"})
        self.axes.plot(x, y, markevery=markers, **look)

    def paint_spread(self, colour: Any) -> None:
        """A band along a line, or a bar through each point that stands alone."""
        x, _, low, high, _ = self.averages
        shown = ~self.off_scale
        if not (high > low).any():
            return
        if self.joined:
            self.axes.fill_between(x, low, high, shown, color=colour, alpha=0.18, linewidth=0)
        else:
            self.axes.vlines(x[shown], low[shown], high[shown], color=colour, linewidth=1, zorder=1)


def paint(strokes: Sequence[Stroke], looks: Looks) -> None:
    """Draw the means, then the spreads."""
    own = [
        ChainMap(*(looks[key][level] for key, level in s.point.items()), _PLAIN) for s in strokes
    ]
    for stroke, look in zip(strokes, own, strict=True):
        stroke.paint_means(dict(look))
    # A spread can come as near to 0 as it likes, so the means alone limit a logarithmic axis.
    panels = dict.fromkeys(stroke.axes for stroke in strokes)
    for axes in panels:
        axes.set_ylim(axes.get_ylim())
        axes.set_autoscalex_on(False)  # Or else each band would rescale every panel.
    for stroke, look in zip(strokes, own, strict=True):
        stroke.paint_spread(look["color"])
    for axes in panels:
        axes.autoscale(axis="x" if axes.get_yscale() == "log" else "both")


def samples(strokes: Sequence[Stroke], looks: Looks) -> Iterator[tuple[str, Level, Look]]:
    """A legend's lines. With two keys, the colour's have no style, and the style's no colour."""
    for key, by_level in looks.items():
        alike: dict[Level, list[Stroke]] = {level: [] for level in by_level}
        for stroke in strokes:
            alike[stroke.point[key]] += [stroke] * bool(stroke.averages.counts.any())
        shown = [level for level in alike if alike[level]]
        for level in evenly(shown, _MOST_NUMBERS_IN_LEGEND) if are_numbers(shown) else shown:
            look = _PLAIN | ({"color": INK} if len(looks) > 1 else {}) | by_level[level]
            if len(looks) > 1 and "color" in by_level[level]:
                look |= {"marker": "none", "linewidth": 4}
            elif not any(stroke.joined for stroke in alike[level]):
                look |= {"linestyle": "none"}
            elif not any(stroke.marked for stroke in alike[level]):
                look |= {"marker": "none"}
            yield key, level, look
