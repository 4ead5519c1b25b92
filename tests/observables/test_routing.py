import math

import networkx as nx
import numpy as np
import pytest

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi, Hyperbolic
from hypsim.machine import thread_limit
from hypsim.network import Network
from hypsim.observables.routing import GreedyRouting
from hypsim.simulation import Simulation
from hypsim.spaces.hyperbolic import hyperbolic_distance
from hypsim.spaces.sphere import Sphere


def drawn(nodes, dimension, kernel):
    degrees = Pareto(mean=5, exponent=2.6)
    space = Sphere(dimension=dimension)
    return Simulation(nodes=nodes, space=space, degrees=degrees, kernel=kernel).sample(seed=3)


def route_by_hand(network, zeta=1.0):
    graph = network.to_networkx()
    fewest = dict(nx.all_pairs_shortest_path_length(graph))
    stretches = []
    for target in graph:
        angle = Sphere().distance(network.positions, network.positions[target])
        distance = hyperbolic_distance(network.radii, network.radii[target], angle, zeta)
        for source in fewest[target].keys() - {target}:
            path = [source]
            while path[-1] != target and path[-1] not in path[:-1]:
                path.append(min(graph[path[-1]], key=distance.__getitem__))
            if path[-1] == target:
                stretches.append((len(path) - 1) / fewest[target][source])
    return {"": len(stretches) / (len(graph) * (len(graph) - 1)), "stretch": np.mean(stretches)}


def measure(network, **keys):
    return GreedyRouting(**keys).measure(network, np.random.default_rng(1))


@pytest.mark.parametrize(
    ("dimension", "kernel"),
    [(1, Fermi(beta=2)), (2, Hyperbolic(beta=5, curvature=2)), (3, Fermi(beta=2))],
)
def test_every_pair_matches_routing_by_hand(dimension, kernel):
    network = drawn(90, dimension, kernel)
    assert measure(network) == pytest.approx(route_by_hand(network, kernel.zeta))


def test_radii_that_overflow_sinh_need_no_model():
    network = drawn(60, 2, Fermi(beta=5))
    bare = Network(
        nodes=60,
        edges=network.edges,
        positions=network.positions,
        node_data={"radii": network.radii + 900},
    )
    assert measure(bare) == pytest.approx(route_by_hand(bare))


def test_a_sample_agrees_with_every_pair_on_any_threads():
    network = drawn(600, 2, Fermi(beta=4))
    with thread_limit(1):
        sampled = measure(network, pairs=50_000)
    assert sampled == pytest.approx(measure(network), abs=0.007)
    with thread_limit(2):
        assert measure(network, pairs=50_000) == sampled


def test_without_edges_nothing_arrives():
    network = drawn(20, 1, Fermi(beta=2)).replace(edges=np.empty((0, 2), int))
    measured = measure(network)
    assert measured[""] == 0
    assert math.isnan(measured["stretch"])
