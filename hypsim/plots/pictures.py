"""Pictures of networks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.component import number, one_of, whole
from hypsim.errors import InputError, suggest
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.plots.colouring import are_kinds, brightened, by_amount, by_direction, by_kind
from hypsim.plots.maps import CellPlot
from hypsim.plots.panels import Panel, PanelPlot, pair_of
from hypsim.plots.scenes import Scene, ball, flat, globe, paint_scene
from hypsim.plots.sketches import _GraphSketch, _ProbabilitySketch, are_directions
from hypsim.plots.style import FAINT_INK, INK, colours, mark_places
from hypsim.results import Drawing, Results, table_of
from hypsim.streams import digest
from hypsim.tables import to_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Arrays = Mapping[str, Array]

_RADIAL = one_of("conformal", "linear")


@attrs.frozen(kw_only=True, slots=False)  # Only one base of a class can have slots.
class NetworkPlot(PanelPlot, ABC):
    """A picture of the first replica's network, with a panel for each sweep point.

    on: the stage to draw: "process", or a transform's name. By default it is the last.
    """

    on: str | None = None

    @abstractmethod
    def sketch(self) -> Observable:
        """What gives the Drawing."""

    @abstractmethod
    def paint(self, figure: "Figure", panels: list[Panel], drawings: list[Arrays]) -> list[str]:
        """Fill the panels, and return notes for the reader."""

    @property
    def stem(self) -> str:
        return self._stem(self.type_name(), self.on)

    def observables(self) -> Sequence[Observable]:
        """Pictures that need the same Drawing give it the same name, and so share it."""
        sketch = attrs.evolve(self.sketch(), on=self.on)
        return [attrs.evolve(sketch, name=f"picture_{digest(to_table(sketch))[:8]}")]

    def draw(self, results: Results) -> "Figure":
        (sketch,) = self.observables()
        if sketch.title not in results.arrays:
            raise InputError("the results hold nothing for this picture. Run the scenario with it.")
        rows, drawings = self.select_stored(results, sketch.title, Drawing, "")
        notes: list[str] = []
        figure, panels = self.grid(rows, [], notes)
        notes += self.paint(figure, panels, [drawings[p.rows.index[0]].arrays for p in panels])
        return self.finish(figure, notes)


@attrs.frozen(kw_only=True)
class GraphPlot(NetworkPlot, ABC):
    """Nodes at their positions, sized by degree, with their edges.

    color: "labels", "degree", another per-node array, "direction" or "none". By default it is
        the labels if there are any, and otherwise the direction.
    max_nodes: the most nodes to show. They are picked at random, favouring high degree.
    max_edges: the most edges to show, picked at random from those among the nodes shown.
    view: for D ≥ 2, the [longitude, latitude] in degrees that faces the reader.
    dark: a dark ground.
    """

    panel_size = (4.6, 4.6)

    color: str | None = None
    max_nodes: int = attrs.field(default=4000, validator=whole(at_least=1, at_most=100_000))
    max_edges: int = attrs.field(default=20_000, validator=whole(at_most=200_000))
    view: tuple[float, float] | None = attrs.field(default=None, validator=pair_of(number()))
    dark: bool = False

    @abstractmethod
    def scene(self, arrays: Arrays) -> Scene:
        """Project a Drawing whose positions lie on a sphere."""

    def sketch(self) -> Observable:
        return _GraphSketch(max_nodes=self.max_nodes, max_edges=self.max_edges, color=self.color)

    def paint(self, figure: "Figure", panels: list[Panel], drawings: list[Arrays]) -> list[str]:
        scenes = [self.scene(d) if are_directions(d["positions"]) else flat(d) for d in drawings]
        shades = self._colours(figure, panels, drawings, scenes)
        inches = min(self.size or self.panel_size)
        notes = []
        for (axes, *_), arrays, scene, shade in zip(panels, drawings, scenes, shades, strict=True):
            paint_scene(axes, scene, arrays, shade, self.dark, inches)
            nodes, edges, among = arrays["totals"].tolist()
            shown = len(arrays["degrees"]), len(arrays["edges"])
            if shown != (nodes, edges) and self.notes:
                counts = f"{_part(shown[0], nodes)} nodes, {_part(shown[1], edges)} edges"
                axes.text(0, -1.05, counts, ha="center", va="top", size=8, color=FAINT_INK)
            notes += ["Nodes are picked at random, favouring high degree."] * (shown[0] < nodes)
            notes += ["Edges are picked at random."] * (0 < shown[1] < among)
            notes += scene.notes
        return notes

    def _colours(
        self, figure: "Figure", panels: list[Panel], drawings: list[Arrays], scenes: list[Scene]
    ) -> list[Floats]:
        shades = [
            colours(1).repeat(len(scene.nodes), 0)
            if self.color == "none"
            else by_direction(scene.nodes)
            for scene in scenes
        ]
        shades = [brightened(shade) if self.dark else shade for shade in shades]
        valued = [place for place, arrays in enumerate(drawings) if "colours" in arrays]
        if valued:
            parts = [drawings[place]["colours"] for place in valued]
            name, values = self.color or "labels", np.concatenate(parts)
            if are_kinds(values, name):
                every = by_kind(figure, values, self.label, self.dark)
            else:
                every = by_amount(
                    [panel.axes for panel in panels], values, self.label(name), self.dark
                )
            ends = np.cumsum([len(part) for part in parts])
            for place, shade in zip(valued, np.split(every, ends[:-1]), strict=True):
                shades[place] = shade
        return shades


def _part(shown: int, total: int) -> str:
    return f"{shown:,} of {total:,}" if shown < total else f"all {total:,}"


@attrs.frozen(kw_only=True)
class PoincareDisk(GraphPlot):
    """The Poincaré disk, with its geodesics as edges. For D ≥ 2 it is the ball, seen from afar.

    radial: "conformal" puts a node at tanh(ζr/2), which is exact but crowds the rim. "linear"
        puts it at a distance in proportion to r.
    """

    radial: str = attrs.field(default="conformal", validator=_RADIAL)

    def scene(self, arrays: Arrays) -> Scene:
        return ball(arrays, self.radial, self.view)


@attrs.frozen(kw_only=True)
class Globe(GraphPlot):
    """The nodes on the sphere S², joined by great circles. For D = 1 it is the circle."""

    def scene(self, arrays: Arrays) -> Scene:
        return globe(arrays, self.view)


@attrs.frozen(kw_only=True)
class Picture(PoincareDisk):
    """A picture for any D: the Poincaré disk for D = 1, the globe for D = 2, and else the ball."""

    radial: str = attrs.field(default="linear", validator=_RADIAL)

    def scene(self, arrays: Arrays) -> Scene:
        on_globe = arrays["positions"].shape[1] == 3
        return globe(arrays, self.view) if on_globe else super().scene(arrays)


@attrs.frozen(kw_only=True)
class ProbabilityMatrix(NetworkPlot, CellPlot):
    """Each pair's probability, with the nodes in order of label, and then of longitude.

    max_nodes: the most nodes to show. They are picked at random, favouring high latent degree.
    """

    panel_size = (3.6, 3.6)

    max_nodes: int = attrs.field(default=500, validator=whole(at_least=1, at_most=3000))

    def sketch(self) -> Observable:
        return _ProbabilitySketch(max_nodes=self.max_nodes)

    def paint(self, figure: "Figure", panels: list[Panel], drawings: list[Arrays]) -> list[str]:
        cells = [arrays["probabilities"].astype(np.float32) for arrays in drawings]
        notes = self.paint_cells(panels, cells, self.label("probability"), "Blues")
        for (axes, *_), arrays in zip(panels, drawings, strict=True):
            shown, total = len(arrays["probabilities"]), int(arrays["totals"][0])
            order = "label and longitude" if "kinds" in arrays else "longitude"
            axes.set_xlabel(f"{_part(shown, total)} nodes, by {order}", size=9, color=INK)
            axes.set(xticks=[], yticks=[])
            if "kinds" in arrays:
                names = [self.label(str(kind)) for kind in arrays["kinds"]]
                mark_places(
                    axes.yaxis, names, np.cumsum(arrays["sizes"]) - arrays["sizes"] / 2 - 0.5
                )
            notes += ["Nodes are picked at random, favouring high latent degree."] * (shown < total)
        return notes


def draw(network: Network, picture: NetworkPlot | None = None, **keys: Any) -> "Figure":
    """Draw a network as a `Picture` with these keys, or as another picture such as `Globe()`."""
    picture = picture or Picture()
    for key in sorted(keys.keys() - (known := attrs.fields_dict(type(picture))).keys()):
        raise InputError(f"unknown key. {suggest(key, known)}", key)
    picture = attrs.evolve(picture, **keys)
    stages = {stage.stage: stage for stage in reversed(list(network.lineage()))}
    if (on := picture.on or network.stage) not in stages:
        raise InputError(f"there is no stage {on!r}. {suggest(on, stages)}", "on")
    (sketch,) = picture.observables()
    drawing: Any = sketch.measure(stages[on], np.random.default_rng(0))
    return picture.draw(Results(table_of([{"replica": 0}]), {sketch.title: {0: drawing}}, seed=0))
