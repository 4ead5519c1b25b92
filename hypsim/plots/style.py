"""How figures look, and how they are saved."""

import io
import textwrap
import threading
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import InputError, suggest

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.cm import ScalarMappable
    from matplotlib.figure import Figure

INK = "#22252b"
FAINT_INK = "#6b7078"
# The first colours stay apart under the common kinds of colour blindness.
PALETTE = (
    *("#2467b5", "#e2721b", "#12996f", "#b8327f", "#3bbfd9"),
    *("#d4a90f", "#6a4bb0", "#8a5a3c", "#e8879c", "#5d6670"),
)
_WHEEL = ("#2f6fde", "#7b4fe0", "#d6409f", "#f2573f", "#f0a51c", "#57b84a", "#11aeb8", "#2f6fde")
DPI = 200

# With no date and a fixed salt, equal figures give equal files. Journals refuse Type 3 fonts.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_SAVE_SETTINGS: dict[Any, Any] = {"svg.hashsalt": "hypsim", "pdf.fonttype": 42}
_SAVING = threading.Lock()
_LEGEND_ROW_INCHES = 0.21
_LETTERS_AN_INCH = 12
_TICKS_AN_INCH = 6

FORMATS = tuple(_METADATA)


def save_figure(
    figure: "Figure", path_or_buffer: str | PathLike[str] | IO[bytes], format: str | None = None
) -> None:
    """Write a figure as "png", "svg" or "pdf". By default the path's suffix decides."""
    from matplotlib import rc_context

    if format is None:
        named = isinstance(path_or_buffer, str | PathLike)
        format = Path(str(path_or_buffer)).suffix[1:] if named else "png"
    if (format := format.lower()) not in FORMATS:
        raise InputError(f"cannot be {format!r}. {suggest(format, FORMATS)}", "format")
    # Matplotlib takes these two settings from its global table only, so they are lent and restored.
    with _SAVING, rc_context(_SAVE_SETTINGS):
        figure.savefig(path_or_buffer, format=format, dpi=DPI, metadata=_METADATA[format])


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure, sized in inches, which lays itself out and shows itself in a notebook."""
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    layout = ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.07, compress=True)
    figure = Figure((width, height), layout=layout, facecolor="white")
    vars(figure)["_repr_png_"] = partial(_notebook_image, figure)
    return figure


def _notebook_image(figure: "Figure") -> tuple[bytes, dict[str, int]]:
    save_figure(figure, buffer := io.BytesIO())
    return buffer.getvalue(), {"width": round(100 * figure.get_figwidth())}


def style_axes(axes: "Axes") -> None:
    """Thin, dark rules and small tick labels."""
    axes.tick_params(which="both", labelsize=8.5, color=INK, labelcolor=INK, width=0.6)
    axes.spines[:].set(linewidth=0.7, color=INK)


def plain(text: object) -> str:
    """Text that matplotlib shows as it is, rather than as mathematics."""
    return str(text).replace("$", r"\$")


def colours(count: int, ordered: bool = False) -> Floats:
    """Distinct RGBA colours. Past the palette they are a ramp if `ordered`, or else mixed hues."""
    from matplotlib import colormaps
    from matplotlib.colors import to_rgba_array

    if count <= len(PALETTE):
        return to_rgba_array(PALETTE[:count])
    if ordered:
        return colormaps["viridis"](np.linspace(0, 0.92, count))
    # Steps of the golden ratio keep neighbours in the list far apart in hue.
    shades = hues(np.arange(count) * 0.618034)
    shades[1::2, :3] *= 0.68
    return shades


def hues(turns: Floats) -> Floats:
    """RGBA colours of like strength, around a wheel."""
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("wheel", _WHEEL)(turns % 1)


def evenly(items: Sequence[Any], most: int) -> list[Any]:
    """At most this many of the items, at equal steps from the first."""
    return list(items[:: -(-len(items) // most) or 1])


def mark_places(axis: "Axis", names: Sequence[str], places: Floats | None = None) -> None:
    """Name the places 0, 1, 2, … of an axis, or other places, as far as there is room."""
    ticks = list(zip(range(len(names)) if places is None else places, names, strict=True))
    inches = (
        axis.axes.get_position(original=True).size * cast("Figure", axis.figure).get_size_inches()
    )
    letters, room = int(_LETTERS_AN_INCH * inches[0]), int(_TICKS_AN_INCH * min(inches)) + 1
    slant: dict[str, Any] = {}
    if axis is axis.axes.xaxis:
        widths = [1 + max(map(len, name.split()), default=0) for name in names]
        width = max(widths)
        if max(map(sum, pairwise(widths)), default=0) / 2 * len(names) <= letters:
            line = max(width, letters // len(names))
            ticks = [(at, name if "$" in name else textwrap.fill(name, line)) for at, name in ticks]
        elif width > 7:
            slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        else:
            room = max(letters // width, 1)
    axis.set_ticks([at for at, _ in evenly(ticks, room)])
    axis.set_ticklabels([name for _, name in evenly(ticks, room)], **slant)


def mark_short_log(axis: "Axis") -> None:
    """Give a logarithmic axis of under two decades plain numbers, in place of 3×10¹."""
    from matplotlib.ticker import AutoLocator, LogLocator, NullFormatter

    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and 1e-4 < low < high < min(100 * low, 1e5):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 6 * low else AutoLocator())
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())


def add_legend(figure: "Figure", entries: Sequence[tuple[dict[str, Any], str]]) -> None:
    """Widen the figure by a legend. An entry is the properties of a line, and its text."""
    from matplotlib.lines import Line2D

    if not entries:
        return
    rows = max(int(figure.get_figheight() / _LEGEND_ROW_INCHES) - 1, 1)
    legend = figure.legend(
        [Line2D([], [], **look) for look, _ in entries],
        # Matplotlib 3.9 drops an entry whose text starts with an underscore.
        [f" {text}" for _, text in entries],
        loc="outside right center",
        ncols=-(-len(entries) // rows),
        frameon=False,
        fontsize=9,
        labelcolor=INK,
        handlelength=2.6 if any(look.get("linestyle") != "none" for look, _ in entries) else 1,
        handletextpad=0.3,
    )
    figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi)


def add_colour_bar(
    panels: Sequence["Axes"], scale: "ScalarMappable", label: str, extend: str = "neither"
) -> None:
    """Widen the panels' figure by a colour bar."""
    figure = cast("Figure", panels[0].figure)
    length = min(0.85, 3 / figure.get_figheight())
    bar = figure.colorbar(scale, ax=panels, extend=extend, shrink=length, aspect=22, pad=0.02)
    bar.set_label(label, color=INK)
    style_axes(bar.ax)
    figure.set_figwidth(figure.get_figwidth() + 0.8)


def add_notes(figure: "Figure", notes: Sequence[str]) -> None:
    """Lengthen the figure by a few sentences of small print."""
    lines = textwrap.wrap(" ".join(dict.fromkeys(notes)), int(17 * figure.get_figwidth()))
    if lines:
        figure.supxlabel("\n".join(lines), fontsize=7, color=FAINT_INK)
        figure.set_figheight(figure.get_figheight() + 0.05 + 0.12 * len(lines))
