import math
from functools import cache

import networkx as nx
import numpy as np
import pytest

from hypsim.compiled.search import path_totals
from hypsim.degrees.distributions import Pareto
from hypsim.errors import InputError
from hypsim.kernels.fermi import Fermi
from hypsim.machine import thread_limit
from hypsim.network import Network
from hypsim.observables.clustering import Clustering, ClusteringByDegree, Transitivity, triangles
from hypsim.observables.degrees import (
    Assortativity,
    DegreeDistribution,
    MeanDegree,
    NeighbourDegree,
)
from hypsim.observables.parameters import Parameters
from hypsim.observables.paths import Components, PathLength
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere

GRAPHS = {
    "karate": nx.Graph(nx.karate_club_graph().edges),
    "star": nx.star_graph(40),
    "path": nx.path_graph(150),
    "clique and loner": nx.disjoint_union(nx.complete_graph(70), nx.path_graph(3)),
    "hubs": nx.powerlaw_cluster_graph(300, 3, 0.6, seed=1),
    **{f"random {p}": nx.gnp_random_graph(130, p, seed=2) for p in (0.008, 0.03, 0.3)},
}
every_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)


def network_of(graph):
    rng = np.random.default_rng(0)
    return Network(nodes=len(graph), edges=rng.permuted(rng.permutation(graph.edges), axis=1))


def measured(observable, network, seed=0):
    return observable.measure(network, np.random.default_rng(seed))


def points(curve):
    return dict(zip(curve.x.tolist(), curve.y.tolist(), strict=True))


def simulation(nodes, **more):
    degrees = Pareto(mean=10, exponent=2.3)
    return Simulation(nodes=nodes, space=Sphere(), degrees=degrees, kernel=Fermi(beta=2.5), **more)


@cache
def large():
    return simulation(30_000).sample(seed=1)


@every_graph
def test_numbers_match_networkx(graph):
    network = network_of(graph)
    assert dict(enumerate(triangles(network))) == nx.triangles(graph)
    for observable, expected in {
        MeanDegree(): np.mean([degree for _, degree in graph.degree]),
        Clustering(): nx.average_clustering(graph),
        Transitivity(): nx.transitivity(graph),
        Assortativity(): nx.degree_assortativity_coefficient(graph),
    }.items():
        assert measured(observable, network) == pytest.approx(expected, rel=1e-9)
    sizes = [len(component) for component in nx.connected_components(graph)]
    assert measured(Components(), network) == {"": len(sizes), "largest": max(sizes) / len(graph)}


@every_graph
def test_curves_match_networkx(graph):
    network = network_of(graph)
    shares = np.array(nx.degree_histogram(graph)) / len(graph)
    assert points(measured(DegreeDistribution(), network)) == dict(enumerate(shares))
    expected = {k: mean for k, mean in nx.average_degree_connectivity(graph).items() if k}
    assert points(measured(NeighbourDegree(), network)) == pytest.approx(expected)
    local = nx.clustering(graph)
    expected = {
        k: np.mean([local[node] for node in graph if graph.degree[node] == k])
        for k in expected.keys() - {1}
    }
    assert points(measured(ClusteringByDegree(), network)) == pytest.approx(expected)


@every_graph
def test_paths_match_networkx(graph):
    network = network_of(graph)
    lengths = dict(nx.all_pairs_shortest_path_length(graph))
    for source in range(0, len(graph), 11):
        expected = sum(lengths[source].values()), len(lengths[source]) - 1
        assert path_totals(*network.adjacency, np.array([source])) == expected
    mean = np.mean([hops for row in lengths.values() for hops in row.values() if hops])
    assert measured(PathLength(sources=len(graph)), network) == pytest.approx(mean, rel=1e-12)


def test_sampled_path_length_centres_on_the_exact_one():
    network = network_of(GRAPHS["hubs"])
    samples = [measured(PathLength(sources=10), network, seed) for seed in range(200)]
    error = np.std(samples) / math.sqrt(len(samples))
    assert 0 < error < 0.01
    assert abs(np.mean(samples) - measured(PathLength(sources=300), network)) < 4 * error


def test_a_large_graph_matches_igraph_on_any_number_of_threads():
    graph = large().to_igraph()
    observables = [Clustering(), Transitivity(), Assortativity(), Components(), PathLength()]
    values = []
    for jobs in (1, 2, 3):
        with thread_limit(jobs):
            network = large().replace()
            values.append([measured(observable, network) for observable in observables])
    assert values[0] == values[1] == values[2]
    assert values[0][:3] == pytest.approx(
        [
            graph.transitivity_avglocal_undirected(mode="zero"),
            graph.transitivity_undirected(),
            graph.assortativity_degree(),
        ],
        rel=1e-9,
    )
    assert values[0][3][""] == len(graph.connected_components())


@pytest.mark.parametrize("nodes", [0, 1, 5])
@pytest.mark.parametrize("bins", [None, 4])
def test_graphs_without_edges(nodes, bins):
    network = Network(nodes=nodes)
    for observable in (MeanDegree(), Clustering(), Transitivity()):
        assert measured(observable, network) == 0
    for observable in (Assortativity(), PathLength()):
        assert math.isnan(measured(observable, network))
    for kind in (NeighbourDegree, ClusteringByDegree):
        assert points(measured(kind(bins_per_decade=bins), network)) == {}
    distribution = measured(DegreeDistribution(bins_per_decade=bins), network)
    assert points(distribution) == ({0: 1} if nodes else {})
    assert measured(Components(), network) == {"": nodes, "largest": nodes and 1 / nodes}


def test_a_regular_graph_has_no_assortativity():
    assert math.isnan(measured(Assortativity(), network_of(nx.cycle_graph(9))))


def test_a_huge_hub_does_not_overflow_assortativity():
    leaves = np.arange(1, 4_000_000)
    star = Network(nodes=4_000_000, edges=np.column_stack([0 * leaves, leaves]))
    assert measured(Assortativity(), star) == pytest.approx(-1)


def test_logarithmic_bins():
    network = large()
    degrees = network.degrees
    neighbours = network.to_scipy() @ degrees / np.maximum(degrees, 1)
    distribution = points(measured(DegreeDistribution(bins_per_decade=2), network))
    means = points(measured(NeighbourDegree(bins_per_decade=2), network))
    assert distribution[0] == np.mean(degrees == 0)
    for first, last in [(1, 3), (4, 9), (10, 31), (32, 99), (100, 316), (317, 999)]:
        inside = (degrees >= first) & (degrees <= last)
        centre = math.sqrt(first * last)
        assert distribution[centre] == pytest.approx(inside.mean() / (last - first + 1))
        assert means[centre] == pytest.approx(neighbours[inside].mean())


@pytest.mark.parametrize("leaves", [1, 9, 10, 11, 99, 100])
def test_bins_do_not_depend_on_the_largest_degree(leaves):
    observable = DegreeDistribution(bins_per_decade=5)
    star = measured(observable, network_of(nx.star_graph(leaves)))
    assert star.x.tolist() == measured(observable, large()).x[: len(star.x)].tolist()
    assert star.y[-1] > 0


def test_a_node_of_degree_one_is_not_in_a_bin_of_clustering():
    paw = network_of(nx.Graph([(0, 1), (1, 2), (0, 2), (2, 3)]))
    assert measured(ClusteringByDegree(bins_per_decade=1), paw).y == pytest.approx([7 / 9])


def test_bad_keys_are_refused():
    with pytest.raises(InputError, match="bins_per_decade"):
        DegreeDistribution(bins_per_decade=0)
    with pytest.raises(InputError, match="sources"):
        PathLength(sources=0)


def test_parameters_reports_the_model_and_draws_no_edges():
    columns, network = simulation(500, observables=[Parameters()]).measure(seed=1)
    assert "not yet drawn" in repr(network)
    assert columns["parameters.mu"] == network.model.mu
    assert columns["parameters.radius"] == pytest.approx(500 / (2 * math.pi))
    assert columns["parameters.ball_radius"] == pytest.approx(network.radii.max())
    assert columns["parameters.beta"] == 2.5


def test_parameters_reports_recorded_numbers_only():
    info = {"seed": 1, "replica": 0, "error": 0.5, "steps": np.int64(3), "method": "newton"}
    assert measured(Parameters(), Network(nodes=1, info=info)) == {"error": 0.5, "steps": 3}
