"""The colours of a picture's nodes, alike in all its panels, and their key."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.plots.points import as_level, level_names
from hypsim.plots.style import PALETTE, add_colour_bar, add_legend, colours, hues

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_NUMBERS = 20  # Whole numbers with more values are amounts, unless they are labels.
_MOST_IN_LEGEND = 30


def by_direction(points: Floats) -> Floats:
    """A hue that turns with the angle on the page."""
    return hues(np.arctan2(points[:, 1], points[:, 0]) / (2 * np.pi))


def brightened(shades: Floats) -> Floats:
    """The same hues, light enough for a dark ground."""
    from matplotlib.colors import hsv_to_rgb, rgb_to_hsv

    hsv = rgb_to_hsv(shades[:, :3]) * [1, 0.85, 0.55] + [0, 0, 0.45]
    return np.column_stack([hsv_to_rgb(hsv), shades[:, 3]])


def are_kinds(values: Array, name: str) -> bool:
    """Whether the values name kinds of nodes, rather than measure an amount."""
    few = values.dtype.kind in "iu" and name != "degree" and len(np.unique(values)) <= _MOST_NUMBERS
    return few or values.dtype.kind == "U" or "labels" in name


def by_kind(figure: "Figure", values: Array, label: Callable[[str], str], dark: bool) -> Floats:
    """A colour for each kind, with a legend if that can be read."""
    kinds, index = np.unique(values, return_inverse=True)
    shades = brightened(colours(len(kinds))) if dark else colours(len(kinds))
    if len(kinds) <= (_MOST_IN_LEGEND if values.dtype.kind == "U" else len(PALETTE)):
        names = level_names([as_level(kind) for kind in kinds]).values()
        looks = [{"color": shade, "marker": "o", "linestyle": "none"} for shade in shades]
        add_legend(figure, list(zip(looks, map(label, names), strict=True)))
    return shades[index]


def by_amount(panels: Sequence["Axes"], values: Array, label: str, dark: bool) -> Floats:
    """A ramp of colour with its bar. It is logarithmic if the values span decades."""
    from matplotlib import colormaps
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import ListedColormap, LogNorm, Normalize

    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    low, high = finite.min(), finite.max()
    least = finite[finite > 0].min(initial=high)
    wide = low >= 0 and high > 30 * np.median(finite) > 0
    # One end of the ramp would vanish against the ground.
    ramp = ListedColormap(colormaps["plasma"](np.linspace(0, 0.8, 256) + (0.2 if dark else 0.05)))
    scale = ScalarMappable(
        LogNorm(least, high) if wide else Normalize(low, high), ramp.with_extremes(bad="#8b9099")
    )
    add_colour_bar(panels, scale, label, "min" if wide and low == 0 else "neither")
    return scale.to_rgba(np.maximum(values, least) if wide else values)
