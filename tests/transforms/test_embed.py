import logging
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from hypsim.embedding.ascent import Ascent
from hypsim.embedding.start import first_positions
from hypsim.errors import HypsimError, InputError
from hypsim.io.read import read_network
from hypsim.network import Network
from hypsim.observables.fit import LogLikelihood
from hypsim.observables.routing import GreedyRouting
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.embed import embed, twin
from tests.embedding.planted import planted

WORM = Path(__file__).parents[3] / "shared/data/celegans/celegans.edge"


def misplacement(found, true):
    """The median angle between found and true positions, after the best rotation."""
    left, _, right = np.linalg.svd(found.T @ true)
    return np.median(Sphere().distance(found @ left @ right, true))


def score(observable, network, key=""):
    return observable.measure(network, np.random.default_rng(0))[key]


@pytest.mark.parametrize(("dimension", "coldness"), [(1, 1.5), (1, 3), (2, 1.5), (2, 3), (3, 2)])
def test_planted_positions_and_beta_are_recovered(dimension, coldness):
    true = planted(800, dimension, coldness)
    found = embed(Network(nodes=true.nodes, edges=true.edges), dimension=dimension, seed=1)
    assert misplacement(found.positions, true.positions) < 0.07 * (dimension + 1)
    assert found.model.kernel.beta == pytest.approx(coldness * dimension, rel=0.15)
    assert score(LogLikelihood(), found) > score(LogLikelihood(), true)
    # A degree is a noisy reading of κ, and the edges hold no better one.
    likeness = np.corrcoef(np.log([true.latent_degrees, found.latent_degrees, true.degrees]))[0]
    assert likeness[1] > likeness[2] - 0.05
    expected = found.probabilities().sum(axis=1)
    assert expected.sum() == pytest.approx(true.degrees.sum(), rel=0.01)
    assert np.abs(expected / true.degrees - 1).mean() < 0.06


@pytest.mark.skipif(not WORM.exists(), reason="needs the C. elegans connectome")
@pytest.mark.parametrize(
    ("dimension", "routing", "log_loss"), [(1, 0.918, 2.551), (2, 0.923, 2.515)]
)
def test_the_worm_is_embedded_better_than_by_d_mercator(dimension, routing, log_loss):
    found = embed(WORM, dimension=dimension, seed=1, steps=300)
    assert score(GreedyRouting(), found) > routing
    assert score(LogLikelihood(), found, "log_loss") < log_loss


def test_the_start_keeps_each_community_on_its_own_arc():
    graph = nx.planted_partition_graph(8, 40, 0.4, 0.004, seed=1)
    positions = first_positions(read_network(graph), Sphere(), np.random.default_rng(1))
    around = np.argsort(np.arctan2(*positions.T)) // 40
    assert np.count_nonzero(around != np.roll(around, 1)) <= 12


def test_the_start_closes_a_ring():
    positions = first_positions(
        read_network(nx.cycle_graph(500)), Sphere(), np.random.default_rng(1)
    )
    assert Sphere().distance(positions, np.roll(positions, 1, axis=0)).max() < 0.05


def test_the_result_depends_on_the_seed_and_the_edges_alone():
    true = planted(400, 2, 2.0)
    placed = true.replace(node_data={"radii": np.ones(true.nodes)})
    first = embed(placed, seed=1, steps=50, jobs=1)
    again = embed(Network(nodes=true.nodes, edges=true.edges), seed=1, steps=50, jobs=2)
    assert (first.positions == again.positions).all()
    assert (first.radii == again.radii).all()
    assert first.parts.space == first.model.space == Sphere(dimension=1)
    assert (first.positions != embed(true, seed=2, steps=50).positions).any()


@pytest.mark.parametrize("beta", [0.5, 2, 60])
def test_a_given_beta_is_held_and_mu_is_fitted_to_it(beta):
    found = embed(nx.karate_club_graph(), dimension=2, beta=beta, seed=1, steps=200)
    assert found.model.kernel.beta == beta
    assert found.probabilities().sum() / 2 == pytest.approx(78, rel=0.01)


def test_a_disconnected_network_gives_its_largest_component_and_says_so(caplog):
    graph = nx.union(nx.path_graph("xyz"), nx.florentine_families_graph())
    with caplog.at_level(logging.WARNING, "hypsim"):
        found = embed(graph, seed=1, steps=50)
    assert "15 of 18 nodes, and 20 of 22 edges" in caplog.text
    assert found.parent_nodes.tolist() == list(range(3, 18))
    assert nx.utils.edges_equal(found.to_networkx().edges, nx.florentine_families_graph().edges)


@pytest.mark.parametrize(
    ("graph", "log_loss"),
    [
        (nx.star_graph(40), 0.1),
        (nx.balanced_tree(3, 4), 1.5),
        (nx.path_graph(5), 1.0),
        (nx.complete_bipartite_graph(10, 15), 1.4),
        (nx.gnm_random_graph(240, 700, seed=1), 4.6),
    ],
    ids=["star", "tree", "path", "bipartite", "random"],
)
@pytest.mark.parametrize("dimension", [1, 2])
def test_graphs_without_triangles_are_fitted_with_a_caution(graph, log_loss, dimension):
    found = embed(graph, dimension=dimension, seed=1, steps=300)
    assert any("few or no triangles" in note for note in found.notes)
    assert score(LogLikelihood(), found, "log_loss") < log_loss
    assert np.isfinite(found.radii).all()


def test_a_beta_at_the_end_of_its_range_is_reported_and_consistent():
    found = embed(nx.connected_caveman_graph(6, 10), seed=1)
    assert found.model.kernel.beta == pytest.approx(10, rel=0.05)
    assert f"β/D = {found.model.kernel.beta:.3g} is at the end" in found.notes[0]
    assert found.probabilities().sum() / 2 == pytest.approx(len(found.edges), rel=0.01)


@pytest.mark.parametrize(
    ("graph", "keys", "message"),
    [
        (nx.complete_graph(8), {}, "every pair of nodes is linked"),
        (nx.empty_graph(8), {}, "largest component has 1"),
        (nx.path_graph(5), {"dimension": 3}, "needs 6 connected nodes"),
        (nx.path_graph(5), {"dimension": 0}, "dimension: must be at least 1"),
        (nx.path_graph(5), {"dimensions": 2}, "Did you mean 'dimension'"),
        (nx.path_graph(5), {"seed": -1}, "seed: must be a whole number"),
    ],
)
def test_what_cannot_be_embedded_is_refused(graph, keys, message):
    with pytest.raises(InputError, match=message):
        embed(graph, **keys)


def test_a_fit_that_diverged_is_never_returned(monkeypatch):
    def scramble(ascent, *_):
        ascent.centres = ascent.rng.permutation(ascent.centres)

    monkeypatch.setattr(Ascent, "step", scramble)
    with pytest.raises(HypsimError, match="did not converge"):
        embed(planted(400, 2, 2.0), seed=1, steps=50)


def test_twins_follow_the_model_on_the_same_nodes():
    found = embed(nx.les_miserables_graph(), seed=1, steps=100)
    twins = [twin(found, seed=seed) for seed in range(300)]
    frequencies = np.mean([drawn.to_scipy().toarray() for drawn in twins], axis=0)
    assert np.abs(frequencies - found.probabilities()).max() < 4.5 * 0.5 / np.sqrt(300)
    assert (twins[0].names == found.names).all()
    assert twins[0].parent is found
