"""Numbers against a sweep key, and curves."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from hypsim.component import one_of
from hypsim.errors import InputError, suggest
from hypsim.observables.base import Observable
from hypsim.plots.averages import SPREADS, Averages, average, average_curves, replica_note
from hypsim.plots.panels import (
    Panel,
    PanelPlot,
    check_column,
    check_limits,
    finite_ends,
    numbers,
    stored,
)
from hypsim.plots.points import Level, are_numbers, levels, repeat_unset, split, varies
from hypsim.plots.strokes import Looks, Stroke, looks_of, paint, samples
from hypsim.plots.style import INK, add_legend, mark_places, mark_short_log, plain
from hypsim.results import Curve, Results

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_FREE_STYLES = 4  # An unnamed key with more values than this gets panels.


def _names(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(dict.fromkeys(value))


@attrs.frozen(kw_only=True)
class Lines(PanelPlot):
    """The mean and spread of numbers against x, or of curves.

    A sweep key that the plot does not name gets the colour, the line style or panels.

    x: a sweep key, or a measured number. Curves bring their own.
    y: an observable's column, or a list of them, which then get a panel each.
    color: the sweep key that sets the colour. "y" draws a list of y together.
    style: the sweep key that sets the dashes and markers, or "y".
    average: sweep keys to average over, as if their values were replicas.
    spread: "sd" (standard deviation), "sem" (standard error), "range" or "none".
    marks: "lines", "points", "both", or "auto", which marks the points of short lines.
    log_x: a logarithmic x axis.
    log_y: a logarithmic y axis.
    x_label: the text under the x axis.
    y_label: the text beside the y axis.
    x_limits: [low, high]. An infinite end follows the data.
    y_limits: [low, high]. An infinite end follows the data.
    """

    x: str | None = None
    y: str | tuple[str, ...]
    color: str | None = None
    style: str | None = None
    average: str | tuple[str, ...] = ()
    spread: str = attrs.field(default="sd", validator=one_of(*SPREADS))
    marks: str = attrs.field(default="auto", validator=one_of("auto", "lines", "points", "both"))
    log_x: bool = False
    log_y: bool = False
    x_label: str | None = None
    y_label: str | None = None
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.y:
            raise InputError("is empty. Name an observable.", "y")
        for field, key in self.named_keys():
            if key == self.x and field != "where":
                raise InputError(f"{key!r} is already the plot's x.", field)
            if key in _names(self.average) and field in ("color", "style"):
                raise InputError(f"{key!r} is already averaged over.", field)
        check_limits(self.x_limits, self.log_x, "x_limits")
        check_limits(self.y_limits, self.log_y, "y_limits")

    @property
    def stem(self) -> str:
        return self._stem(*_names(self.y), self.x and "by", self.x)

    def texts(self) -> dict[str, str | None]:
        return super().texts() | {"x_label": self.x_label, "y_label": self.y_label}

    def named_keys(self) -> Iterator[tuple[str, str]]:
        named = [*super().named_keys(), *self._set("color", "style")]
        yield from ((field, key) for field, key in named if key != "y" or field == "where")
        yield from (("average", key) for key in _names(self.average))

    def check(self, keys: Sequence[str], observables: Sequence[Observable]) -> None:
        super().check(keys, observables)
        for name in _names(self.y):
            check_column(name, "y", keys, observables)
        if self.x not in (None, "replica"):
            check_column(str(self.x), "x", keys, observables)

    def draw(self, results: Results) -> "Figure":
        import pandas as pd

        self._check_kinds(results)
        notes = [f"Averaged over {plain(key)}." for key in _names(self.average)]
        points = self.select(results, [self.x])
        for key in points.columns.intersection([self.x, self.row, self.column]):
            if (repeated := repeat_unset(points, key)) is not points:
                notes.append(f"A case with no {plain(key)} is repeated at each of its values.")
                points = repeated
        points = points.drop(columns=list(_names(self.average)))
        rows = pd.concat([points.assign(y=name) for name in _names(self.y)])
        along = self._along(points)
        steps = self.values(points, along) if along else {}
        looks = self._looks(rows, along)
        figure, panels = self.grid(rows, [*filter(None, [along]), *looks], notes)
        self._prepare_axes(results, panels, steps if along == self.x else {})

        strokes = []
        counts: list[int] = []
        for panel in panels:
            groups = split(panel.rows, list(looks))
            for place, (point, group) in enumerate(groups.items()):
                if (name := group["y"].iloc[0]) in results.arrays:
                    curves = stored(results, name, Curve, "y")
                    found = [curves[row] for row in group.index if row in curves]
                    averages, used = average_curves(found, self.spread), [len(found)]
                else:
                    averages = self._average_numbers(results, group, along, list(steps))
                    used = averages.counts.tolist()
                if sum(used) < len(group):
                    notes.append("Undefined values are left out.")
                counts.extend(filter(None, used))
                words = name not in results.arrays and any(isinstance(s, str) for s in steps)
                if words and along == self.x:  # Side by side, so that no bar hides another.
                    shift = 0.4 * ((place + 0.5) / len(groups) - 0.5)
                    averages = averages._replace(x=averages.x + shift)
                marks = "points" if words and self.marks == "auto" else self.marks
                strokes.append(
                    Stroke(panel.axes, averages, dict(zip(looks, point, strict=True)), marks)
                )

        paint(strokes, looks)
        if any(stroke.off_scale.any() for stroke in strokes):
            notes.append("Values of 0 or less are off the logarithmic axes.")
        for axes, *_ in panels:
            axes.set(xlim=finite_ends(self.x_limits), ylim=finite_ends(self.y_limits))
            mark_short_log(axes.xaxis)
            mark_short_log(axes.yaxis)
        add_legend(
            figure,
            [
                (look, self.captions(rows, key)[level])
                for key, level, look in samples(strokes, looks)
            ],
        )
        return self.finish(figure, [*replica_note(counts, self.spread), *notes])

    def _check_kinds(self, results: Results) -> None:
        """Numbers need an x, and curves have their own."""
        known = [*map(str, results.table), *results.arrays]
        for name in _names(self.y):
            if name not in known:
                raise InputError(f"the results hold no {name!r}. {suggest(name, known)}", "y")
        curves = [name for name in _names(self.y) if name in results.arrays]
        scalars = [name for name in _names(self.y) if name not in curves]
        for name in curves:
            stored(results, name, Curve, "y")
        if scalars and self.x is None:
            raise InputError(f"is missing, and {scalars[0]!r} is a number. Give a sweep key.", "x")
        if not scalars and self.x is not None:
            raise InputError(f"would be ignored, as {curves[0]!r} is a curve. Remove it.", "x")
        if scalars and curves and "y" in (self.color, self.style):
            raise InputError("a curve and a number cannot share axes. Use two plots.", "y")

    def _along(self, points: "pd.DataFrame") -> str | None:
        """The key that changes along a line: x, or for a measured x the last that is unnamed."""
        if self.x is None or self.x in points:
            return self.x
        named = [key for field, key in self.named_keys() if field != "where" and key in points]
        return next((key for key in reversed(points.columns) if varies(points, key, named)), None)

    def _looks(self, rows: "pd.DataFrame", along: str | None) -> Looks:
        """Unnamed keys take the colour and the style, if those are free."""
        colour, style = self.color, self.style
        for key in rows.columns.drop("y"):
            if varies(rows, key, [*filter(None, [along, colour, style, self.row, self.column])]):
                if colour is None:
                    colour = key
                elif style is None and len(levels(rows, key)) <= _MOST_FREE_STYLES:
                    style = key
        return looks_of(rows, colour, style)

    def _average_numbers(
        self, results: Results, group: "pd.DataFrame", along: str | None, steps: list[Level]
    ) -> Averages:
        """One line. Steps that cannot lie on an axis, such as words, stand at 0, 1, 2, …"""
        place_of = {step: place for place, step in enumerate(steps)}
        places = group[along].map(place_of).to_numpy(int) if along else np.zeros(len(group), int)
        y = numbers(results, group["y"].iloc[0], "y")[group.index].to_numpy()
        if along != self.x:
            x = numbers(results, str(self.x), "x")[group.index].to_numpy()
            x, y = np.where(np.isnan(x) | np.isnan(y), np.nan, [x, y])
            return average(places, y, self.spread)._replace(x=average(places, x).mean)
        return average(np.take(steps, places) if are_numbers(steps) else places, y, self.spread)

    def _prepare_axes(self, results: Results, panels: list[Panel], steps: dict[Level, str]) -> None:
        """Set the scales and the labels. Panels of the same y share their limits."""
        if self.log_x and not are_numbers(steps):
            raise InputError(f"needs finite numbers, which {self.x!r} lacks. Remove it.", "log_x")
        shown = [tuple(map(str, levels(panel.rows, "y"))) for panel in panels]
        alike = len(set(shown)) == 1
        for names, (axes, _, leftmost, lowest) in zip(shown, panels, strict=True):
            axes.set_xscale("log" if self.log_x else "linear")
            axes.set_yscale("log" if self.log_y else "linear")
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(color="#e9ebee", linewidth=0.6)
            axes.set_axisbelow(True)
            if (first := panels[shown.index(names)].axes) is not axes:
                axes.sharex(first)
                axes.sharey(first)
            if steps and names[0] not in results.arrays:
                _mark_steps(axes, steps)
            x_label, y_label = self._axis_labels(results, names)
            axes.set_xlabel(x_label if lowest or not alike else "", color=INK)
            axes.set_ylabel(y_label if leftmost or not alike else "", color=INK)

    def _axis_labels(self, results: Results, names: Sequence[str]) -> tuple[str, str]:
        x_name, own_labels = str(self.x), set(names)
        if names[0] in results.arrays:
            curves = [next(iter(stored(results, name, Curve, "y").values())) for name in names]
            x_name, own_labels = curves[0].x_label, {curve.y_label for curve in curves}
        common = own_labels.pop() if len(own_labels) == 1 else ""
        y_label = self.label(names[0], common) if len(names) == 1 else self.label(common)
        return (
            self.label(x_name) if self.x_label is None else self.text(self.x_label),
            y_label if self.y_label is None else self.text(self.y_label),
        )


def _mark_steps(axes: "Axes", steps: dict[Level, str]) -> None:
    """Name the steps that are words, and put no tick between whole numbers."""
    from matplotlib.ticker import MaxNLocator

    if not are_numbers(steps):
        mark_places(axes.xaxis, list(steps.values()))
        axes.update_datalim([(-0.4, 1), (len(steps) - 0.6, 1)], updatey=False)
    elif axes.get_xscale() == "linear" and all(float(step).is_integer() for step in steps):
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
