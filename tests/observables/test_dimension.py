import math
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from hypsim import read_network
from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.layouts.clusters import Clusters
from hypsim.network import Network
from hypsim.observables.dimension import Dimension
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere

WORM = Path(__file__).parents[3] / "shared/data/celegans/celegans.edge"


def detect(dimension, coldness, nodes=1500, jobs=1, layout=None, **keys):
    simulation = Simulation(
        nodes=nodes,
        space=Sphere(dimension=dimension),
        layout=layout,
        degrees=Pareto(mean=10, exponent=3),
        kernel=Fermi(beta_per_dimension=coldness),
        observables=[Dimension(**keys)],
    )
    return simulation.measure(seed=1, jobs=jobs)[0]


@pytest.mark.parametrize(("dimension", "coldness"), [(1, 2), (2, math.inf), (3, 2.5), (5, 3)])
def test_it_finds_the_planted_dimension_and_beta(dimension, coldness):
    columns = detect(dimension, coldness)
    assert columns["dimension"] == dimension
    assert columns["dimension.low"] <= dimension <= columns["dimension.high"] <= dimension + 1
    assert columns["dimension.confidence"] > 0.9
    assert columns["dimension.misfit"] < 6
    assert dimension / columns["dimension.beta"] == pytest.approx(1 / coldness, abs=0.05)


def test_the_highest_dimension_is_only_bounded():
    columns = detect(4, 2.5, highest=4)
    assert math.isnan(columns["dimension"])
    assert (columns["dimension.low"], columns["dimension.high"]) == (4, math.inf)


def test_tight_communities_do_not_pass_for_a_low_dimension():
    columns = detect(3, 2.5, layout=Clusters(count=15, dispersion=0.3))
    assert columns["dimension.nearest"] < 3
    assert columns["dimension.misfit"] > 10
    assert np.isnan([columns["dimension"], columns["dimension.confidence"]]).all()


def test_a_small_network_gets_a_wide_interval_whatever_the_threads():
    columns = detect(4, 1.6, nodes=100)
    assert columns["dimension.low"] <= 4 <= columns["dimension.high"]
    assert columns["dimension.high"] - columns["dimension.low"] >= 2
    np.testing.assert_equal(detect(4, 1.6, nodes=100, jobs=3), columns)


def test_small_networks_are_not_confidently_taken_for_circles():
    simulation = Simulation(
        nodes=300,
        space=Sphere(dimension=2),
        degrees=Pareto(mean=8),
        kernel=Fermi(beta=6),
        observables=[Dimension(highest=4)],
    )
    table = simulation.run(8, seed=1, jobs=1).table
    assert table["dimension.low"].le(2).all()
    assert table["dimension.high"].ge(2).all()
    assert table["dimension"].eq(2).sum() >= 5
    assert not (table["dimension"].eq(1) & table["dimension.confidence"].gt(0.95)).any()


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(5),
        nx.random_labeled_tree(300, seed=1),
        nx.complete_graph(5),
        nx.complete_graph(25),
        nx.gnm_random_graph(500, 2500, seed=1),
        nx.barabasi_albert_graph(500, 4, seed=1),
        nx.connected_caveman_graph(40, 8),
    ],
    ids=["empty", "tree", "tiny", "clique", "random", "attachment", "caves"],
)
def test_it_cannot_tell_without_geometry(graph):
    network = Network(nodes=len(graph), edges=np.array(graph.edges))
    columns = Dimension(highest=5).columns(network, np.random.default_rng(1))
    assert math.isnan(columns["dimension"])
    assert len(columns) == 7


@pytest.mark.skipif(not WORM.exists(), reason="needs the C. elegans connectome")
def test_an_uncertain_extrapolation_does_not_hide_a_misfit():
    columns = Dimension().columns(read_network(WORM), np.random.default_rng(1))
    assert columns["dimension.misfit"] > 8
    assert math.isnan(columns["dimension"])
