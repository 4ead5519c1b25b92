import numpy as np

from hypsim.plots.pictures import draw
from hypsim.plots.validation import Validation
from tests.embedding.planted import planted


def clustering_gap(network):
    axes = draw(network, Validation(twins=8)).axes
    assert [panel.get_ylabel() for panel in axes] == [
        "p(k)",
        "clustering c(k)",
        "mean neighbour degree",
        "share of pairs linked",
    ]
    twins, real = (line.get_data() for line in axes[1].lines)
    return np.median(np.abs(np.interp(real[0], *twins) - real[1]))


def test_twins_match_a_network_from_their_model_and_no_other():
    network = planted(800, 2, 1.5)
    assert clustering_gap(network) < 0.02
    colder = planted(800, 2, 3)
    assert clustering_gap(colder.replace(model=network.model)) > 0.05
