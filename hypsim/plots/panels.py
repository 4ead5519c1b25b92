"""What the built-in plots share: choosing rows, naming things, and a grid of panels."""

import math
import re
from abc import ABC
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

import attrs

from hypsim.component import Validator, number
from hypsim.errors import InputError, suggest
from hypsim.observables.base import Observable
from hypsim.plots.base import Plot
from hypsim.plots.points import Level, chosen, level_names, levels, split, varies
from hypsim.plots.style import INK, add_notes, evenly, new_figure, plain, style_axes
from hypsim.results import Results

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Stored = TypeVar("Stored")

MOST_PANELS = 36
_MOST_IN_LINE = 8


def _flat(table: Any) -> Any:
    """TOML reads an unquoted `space.dimension = 2` as a table in a table."""
    if not isinstance(table, Mapping):
        return table
    flat = {key: value for key, value in table.items() if not isinstance(value, Mapping)}
    for key in [key for key in table if key not in flat]:
        flat |= {f"{key}.{inner}": value for inner, value in _flat(table[key]).items()}
    return flat


def _is_table(_: object, field: "attrs.Attribute[Any]", table: Any) -> None:
    if not isinstance(table, Mapping):
        raise InputError(f"must be a table, {{ key = value }}, not {table!r}.", field.name)


def pair_of(each: Validator) -> Validator:
    """Validate two values, or None."""

    def validate(owner: object, field: "attrs.Attribute[Any]", pair: Any) -> None:
        if pair is not None and not (isinstance(pair, list | tuple) and len(pair) == 2):
            raise InputError(f"must be a list of two numbers, not {pair!r}.", field.name)
        for value in pair or ():
            each(owner, field, value)

    return validate


def check_limits(limits: Sequence[float] | None, log: bool, key: str) -> None:
    """Refuse limits that no axis can have. An infinite end is left to the data."""
    if limits is None:
        return
    if len(limits) != 2 or not limits[0] < limits[1]:
        raise InputError(f"must be [low, high], not {list(limits)}.", key)
    if log and any(-math.inf < end <= 0 for end in limits):
        raise InputError("must be above 0 on a logarithmic scale. -inf leaves an end open.", key)


def finite_ends(limits: Sequence[float] | None) -> list[Any]:
    """Two limits as matplotlib takes them: None for an open end."""
    return [end if math.isfinite(end) else None for end in limits or (-math.inf, math.inf)]


def check_column(name: str, key: str, keys: Sequence[str], measured: Sequence[Observable]) -> None:
    """Refuse a name that no observable can give."""
    titles = [observable.title for observable in measured]
    if name not in keys and not any(f"{name}.".startswith(f"{title}.") for title in titles):
        mend = suggest(name, [*titles, *keys]) if titles else "Add it to [[observables]]."
        raise InputError(f"no observable is named {name!r}. {mend}", key)


def numbers(results: Results, name: str, key: str) -> "pd.Series[float]":
    """A column of the table, as floats."""
    from pandas.api.types import is_numeric_dtype

    table = results.table
    known = [column for column in table if is_numeric_dtype(table[column])]
    if name not in known:
        raise InputError(f"the results hold no number named {name!r}. {suggest(name, known)}", key)
    return table[name].astype(float)


def stored(results: Results, name: str, kind: type[Stored], key: str) -> Mapping[int, Stored]:
    """The curves, matrices or drawings of one observable, by the table's row."""

    def holds(name: str) -> bool:
        return isinstance(next(iter(results.arrays.get(name, {}).values()), None), kind)

    if not holds(name):
        known = list(filter(holds, results.arrays))
        mend = suggest(name, known) if known else "Run the scenario with it."
        raise InputError(f"the results hold no {kind.__name__.lower()} named {name!r}. {mend}", key)
    return results.arrays[name]  # type: ignore[return-value]


class Panel(NamedTuple):
    """One pair of axes, and the rows that it shows."""

    axes: "Axes"
    rows: "pd.DataFrame"
    leftmost: bool
    lowest: bool


@attrs.frozen(kw_only=True)
class PanelPlot(Plot, ABC):
    """A plot with a panel for each value of the sweep keys that it shows in no other way.

    title: the text above the figure.
    row: a sweep key whose values each get a row of panels.
    column: a sweep key whose values each get a column of panels.
    where: the sweep values to show, such as { "layout.count" = [5, 15] }.
    labels: the text to show for keys, columns and words, such as { "space.dimension" = "D" }.
    math: read $...$ in the title and the labels as matplotlib's mathtext.
    size: a panel's [width, height] in inches.
    notes: print the sentences that say what was averaged or left out.
    """

    panel_size: ClassVar[tuple[float, float]] = (3.6, 2.9)

    title: str | None = None
    row: str | None = None
    column: str | None = None
    where: Any = attrs.field(factory=dict, converter=_flat, validator=_is_table, hash=False)
    labels: Any = attrs.field(factory=dict, converter=_flat, validator=_is_table, hash=False)
    math: bool = False
    size: tuple[float, float] | None = attrs.field(
        default=None, validator=pair_of(number(at_least=1, at_most=30))
    )
    notes: bool = True

    def __attrs_post_init__(self) -> None:
        for key, text in self.texts().items():
            if not isinstance(text, str | None):
                raise InputError(f"must be text in quotes, not {text!r}.", key)
            if text and self.math:
                _check_mathtext(text, key)
        taken: dict[str, str] = {}
        for field, key in self.named_keys():
            # A key has one place in the layout, but may be chosen or coloured as well.
            if field not in ("where", "color", "style") and taken.setdefault(key, field) != field:
                raise InputError(f"{key!r} is already the plot's {taken[key]}.", field)

    def texts(self) -> dict[str, str | None]:
        """The user's own text, by the key that holds it."""
        return {"title": self.title} | {f"labels.{k}": text for k, text in self.labels.items()}

    def named_keys(self) -> Iterator[tuple[str, str]]:
        """Each (field, sweep key) that the plot names."""
        yield from self._set("row", "column")
        yield from (("where", key) for key in self.where)

    def _set(self, *fields: str) -> Iterator[tuple[str, str]]:
        return ((field, key) for field in fields if (key := getattr(self, field)) is not None)

    def _stem(self, *words: str | None) -> str:
        return self.name or re.sub(r"[^\w-]+", "_", "-".join(filter(None, words)))[:100]

    def check(self, keys: Sequence[str], observables: Sequence[Observable]) -> None:
        self._check_keys(keys)

    def _check_keys(self, keys: Sequence[str]) -> None:
        for field, key in self.named_keys():
            if key not in (*keys, "replica"):
                mend = suggest(key, keys) if keys else "Add it to [sweep], or remove it."
                raise InputError(f"{key!r} is not a sweep key. {mend}", field)

    def select(self, results: Results, more: Collection[str | None] = ()) -> "pd.DataFrame":
        """The rows to show, with a column for each sweep key, and for `replica` if it is named."""
        self._check_keys(results.keys)
        if results.table.empty:
            raise InputError("there are no results to draw. Run the scenario first.")
        replica = (
            ["replica"] if "replica" in [*more, *(key for _, key in self.named_keys())] else []
        )
        rows = chosen(results.table, [*results.keys, *replica], self.where)
        if not len(rows):
            raise InputError("no result has all of these values. Remove one.", "where")
        return rows

    def select_stored(
        self, results: Results, name: str, kind: type[Stored], key: str
    ) -> tuple["pd.DataFrame", Mapping[int, Stored]]:
        """The rows to show that have a matrix or a drawing, first replicas first, and those."""
        arrays = stored(results, name, kind, key)
        rows = self.select(results)
        replicas = results.table["replica"][rows.index.intersection(list(arrays))]
        if replicas.empty:
            raise InputError(f"no {kind.__name__.lower()} is stored for these values.", "where")
        return rows.loc[replicas.sort_values(kind="stable").index], arrays

    def text(self, own: str) -> str:
        """The user's own text, ready for matplotlib."""
        return own if self.math else plain(own)

    def label(self, name: str, default: str = "") -> str:
        """The text for a key, a column or a word."""
        return self.text(self.labels[name]) if name in self.labels else plain(default or name)

    def values(self, rows: "pd.DataFrame", key: str) -> dict[Level, str]:
        """The text for each of a key's values."""
        return {level: self.label(name) for level, name in level_names(levels(rows, key)).items()}

    def captions(self, rows: "pd.DataFrame", key: str) -> dict[Level, str]:
        """Each of a key's values as `key = value`. The names of cases and columns stand alone."""
        prefix = "" if key in ("case", "y") else f"{self.label(key)} = "
        return {level: prefix + name for level, name in self.values(rows, key).items()}

    def grid(
        self, rows: "pd.DataFrame", within: Sequence[str], notes: list[str]
    ) -> tuple["Figure", list[Panel]]:
        """Panels in each of which no key varies but those `within`. It may add to the notes."""
        down, across = [self.row] if self.row else [], [self.column] if self.column else []
        for key in rows.columns:
            if varies(rows, key, [*within, *down, *across]):
                (down if across and not self.row else across).append(key)
        groups = split(rows, [*down, *across])
        if down:
            lines, columns = (
                evenly(list(split(rows, keys)), _MOST_IN_LINE) for keys in (down, across)
            )
            cells = {
                (i, j): line + column
                for i, line in enumerate(lines)
                for j, column in enumerate(columns)
                if line + column in groups
            }
        else:
            points = evenly(list(groups), MOST_PANELS)
            width = len(points) if len(points) <= 4 else math.ceil(math.sqrt(len(points)))
            cells = {divmod(place, width): point for place, point in enumerate(points)}
        if len(cells) < len(groups):
            notes.append(
                f"Shows {len(cells)} of {len(groups):,} panels: choose others with 'where'."
            )

        height, width = (max(places) + 1 for places in zip(*cells, strict=True))
        size = self.size or self.panel_size
        figure = new_figure(size[0] * width, size[1] * height)
        layout = figure.add_gridspec(height, width)
        captions = {key: self.captions(rows, key) for key in (*down, *across)}
        panels = []
        for (i, j), point in cells.items():
            style_axes(axes := figure.add_subplot(layout[i, j]))
            said = [
                captions[k][level] for k, level in zip(captions, point, strict=True) if k != "y"
            ]
            joint = ", " if len("".join(said)) < 11 * size[0] else "\n"
            axes.set_title(joint.join(said), fontsize=9.5, color=INK)
            panels.append(
                Panel(axes, groups[point], (i, j - 1) not in cells, (i + 1, j) not in cells)
            )
        return figure, panels

    def finish(self, figure: "Figure", notes: Sequence[str]) -> "Figure":
        """Add the title and the notes."""
        if self.title:
            figure.suptitle(self.text(self.title), fontsize=11.5, color=INK, wrap=not self.math)
            figure.set_figheight(figure.get_figheight() + 0.25)
        if self.notes:
            add_notes(figure, notes)
        return figure


def _check_mathtext(text: str, key: str) -> None:
    from matplotlib.cbook import is_math_text
    from matplotlib.mathtext import MathTextParser

    try:
        for line in filter(is_math_text, text.split("\n")):
            MathTextParser("path").parse(line)
    except ValueError as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(
            f"is not valid mathtext ({cause}). Mend it, or remove math.", key
        ) from None
