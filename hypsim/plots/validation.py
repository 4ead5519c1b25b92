"""The figure that sets a network against synthetic twins from its model."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import whole
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.observables.clustering import ClusteringByDegree
from hypsim.observables.degrees import DegreeDistribution, NeighbourDegree
from hypsim.observables.fit import ConnectionProbability
from hypsim.plots.panels import Panel
from hypsim.plots.pictures import Arrays, NetworkPlot
from hypsim.plots.style import INK, PALETTE, add_legend, mark_short_log, style_axes
from hypsim.results import Curve, Drawing
from hypsim.transforms.embed import Twin

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CURVES: dict[str, DegreeDistribution | ClusteringByDegree | NeighbourDegree] = {
    "degrees": DegreeDistribution(bins_per_decade=6),
    "clustering": ClusteringByDegree(bins_per_decade=6),
    "neighbours": NeighbourDegree(bins_per_decade=6),
}
_REAL: dict[str, Any] = {"color": INK, "marker": "o", "markersize": 3.5, "linestyle": "none"}
_TWINS: dict[str, Any] = {"color": PALETTE[0], "linewidth": 1.5}


@attrs.frozen(kw_only=True)
class _TwinSketch(Observable):
    """For each quantity: `real` holds (x, y), and `twins` holds (x, mean, low, high)."""

    requires = ("edges", "probabilities")

    twins: int

    def measure(self, network: Network, rng: np.random.Generator) -> Drawing:
        def curves(graph: Network) -> dict[str, Curve]:
            return {key: curve.measure(graph, rng) for key, curve in _CURVES.items()}

        twins = [curves(Twin().apply(network, rng)) for _ in range(self.twins)]
        bands = {key: _band([twin[key] for twin in twins]) for key in _CURVES}
        law = ConnectionProbability().measure(network, rng)
        bands["law"] = _band([law["model"]])
        arrays = {f"{key}_twins": band for key, band in bands.items()}
        for key, curve in (curves(network) | {"law": law[""]}).items():
            arrays[f"{key}_real"] = np.array([curve.x, curve.y])
            arrays[f"{key}_labels"] = np.array([curve.x_label, curve.y_label])
        return Drawing(arrays)


def _band(curves: list[Curve]) -> Floats:
    x = np.unique(np.concatenate([curve.x for curve in curves]))
    y = np.full((len(curves), len(x)), curves[0].absent)
    for row, curve in zip(y, curves, strict=True):
        row[np.searchsorted(x, curve.x)] = curve.y
    band = np.array([x, np.nanmean(y, axis=0), *np.nanquantile(y, [0.05, 0.95], axis=0)])
    return band[:, x > 0]


@attrs.frozen(kw_only=True)
class Validation(NetworkPlot):
    """The network's degrees, clustering, k_NN and connection probability, against its twins'.

    A twin has the same nodes, and new edges drawn from the model, as after `embed`.

    twins: how many twins to draw.
    """

    panel_size = (6.6, 5.2)

    twins: int = attrs.field(default=20, validator=whole(at_least=1))

    def sketch(self) -> Observable:
        return _TwinSketch(twins=self.twins)

    def paint(self, figure: "Figure", panels: list[Panel], drawings: list[Arrays]) -> list[str]:
        for (whole_panel, *_), arrays in zip(panels, drawings, strict=True):
            quarters = whole_panel.get_subplotspec().subgridspec(2, 2)  # type: ignore[union-attr]
            title = whole_panel.get_title()
            whole_panel.remove()
            for place, key in enumerate([*_CURVES, "law"]):
                style_axes(axes := figure.add_subplot(quarters[place]))
                x, mean, low, high = arrays[f"{key}_twins"]
                axes.fill_between(x, low, high, color=PALETTE[0], alpha=0.2, linewidth=0)
                axes.plot(x, mean, **_TWINS)
                x, y = arrays[f"{key}_real"]
                axes.plot(x, y if key == "clustering" else np.where(y > 0, y, np.nan), **_REAL)
                axes.set_xscale("log", nonpositive="mask")
                if key != "clustering":
                    axes.set_yscale("log")
                x_label, y_label = map(str, arrays[f"{key}_labels"])
                axes.set_xlabel(self.label(x_label), color=INK)
                axes.set_ylabel(self.label(y_label), color=INK)
                axes.set_title("" if place else title, fontsize=9.5, color=INK, loc="left")
                axes.spines[["top", "right"]].set_visible(False)
                mark_short_log(axes.xaxis)
                mark_short_log(axes.yaxis)
        add_legend(figure, [(_REAL, self.label("network")), (_TWINS, self.label("twins"))])
        return [
            f"Lines are means, and bands hold 90% of {self.twins} twins. Values of 0 are off the "
            "logarithmic axes."
        ]
