from itertools import product

import networkx as nx
import numpy as np
import pytest

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.machine import thread_limit
from hypsim.network import Network
from hypsim.observables.cycles import CYCLES, Cycles, edge_densities, inner_edges
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere


def network_of(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return Network(nodes=len(graph), edges=np.array(graph.edges))


def scale_free(nodes, mean, seed):
    degrees, kernel = Pareto(mean=mean, exponent=2.3), Fermi(beta=3.5)
    model = Simulation(nodes=nodes, space=Sphere(dimension=2), degrees=degrees, kernel=kernel)
    return model.sample(seed)


def listed_densities(network):
    """From networkx's list of every chordless cycle."""
    graph = network.to_networkx()
    counts = {frozenset(edge): np.zeros(3) for edge in graph.edges}
    for cycle in nx.chordless_cycles(graph, length_bound=5):
        for edge in nx.utils.pairwise(cycle, cyclic=True):
            counts[frozenset(edge)][len(cycle) - 3] += 1
    for u, v in inner_edges(network):
        pairs = list(product({*graph[u]} - {v, *graph[v]}, {*graph[v]} - {u, *graph[u]}))
        room = [(len(graph[a]) - 1) * (len(graph[b]) - 1) for a, b in pairs if b not in graph[a]]
        most = [min(len(graph[u]), len(graph[v])) - 1, len(pairs), sum(room)]
        yield counts[frozenset((u, v))] / np.maximum(most, 1)


@pytest.mark.parametrize("seed", range(6))
def test_every_edge_agrees_with_a_list_of_the_cycles(seed):
    random = network_of(nx.gnp_random_graph(22, 0.12 + 0.1 * seed, seed))
    for network in [random, scale_free(70, 5, seed)]:
        expected = np.array(list(listed_densities(network)))
        assert expected.any(axis=0).all()
        for jobs in (1, 3):
            with thread_limit(jobs):
                assert np.array_equal(edge_densities(network, inner_edges(network)), expected)


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.complete_graph(6), [1, 0, 0]),
        (nx.complete_bipartite_graph(3, 4), [0, 1, 0]),
        (nx.cycle_graph(5), [0, 0, 1]),
        (nx.cycle_graph(6), [0, 0, 0]),
        (nx.petersen_graph(), [0, 0, 1 / 4]),
        (nx.star_graph(5), [0, 0, 0]),
        (nx.path_graph(4), [0, 0, 0]),
        (nx.empty_graph(3), [0, 0, 0]),
    ],
)
def test_known_graphs(graph, expected):
    columns = Cycles().measure(network_of(graph), np.random.default_rng(1))
    assert [columns[name] for name in CYCLES] == expected
    assert not any(columns[f"{name}_error"] for name in CYCLES)


def test_the_stated_error_is_the_spread_of_samples():
    network, rng = scale_free(400, 8, 1), np.random.default_rng(1)
    exact = Cycles(samples=np.inf).measure(network, rng)
    # With half of the edges, an error that ignored the finite population would be 1.4 times off.
    sampled = [Cycles(samples=750).measure(network, rng) for _ in range(200)]
    for name in CYCLES:
        scores = [(one[name] - exact[name]) / one[f"{name}_error"] for one in sampled]
        assert abs(np.mean(scores)) < 0.25
        assert 0.85 < np.std(scores) < 1.2
