import numpy as np
import pytest
from scipy.special import betaincinv
from scipy.stats import ks_2samp

from hypsim.errors import InputError
from hypsim.layouts.uniform import Uniform
from hypsim.parts import Parts
from hypsim.processes.geometric_attachment import GeometricPreferentialAttachment
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.streams import Streams
from tests.processes.draws import RIGHT, WRONG, tail_exponent, targets_of
from tests.processes.test_pso import distances


def simulation(nodes, dimension=1, layout=None, **keys):
    process = GeometricPreferentialAttachment(links=2, **keys)
    return Simulation(
        nodes=nodes, space=Sphere(dimension=dimension), layout=layout, process=process
    )


def covering(places, older, exponent):
    """How many caps cover each place. The first axis is the replica."""
    time, half = older.shape[1] + 1, (older.shape[2] - 1) / 2
    beta = 1 / (exponent - 1)
    shares = 2 / (np.pi * np.arange(1, time) ** beta * time ** (1 - beta))
    haversine = np.clip((1 - places @ older.transpose(0, 2, 1)) / 2, 0, 1)
    return (haversine <= betaincinv(half, half, shares)).sum(axis=2)


def direct_positions(replicas, nodes, dimension, exponent, base):
    rng, space = np.random.default_rng(1), Sphere(dimension=dimension)
    positions = space.sample(replicas, rng)[:, None]
    for time in range(2, nodes + 1):
        candidates = space.sample(replicas * time, rng).reshape(replicas, time, -1)
        weights = base + covering(candidates, positions, exponent) + 1e-12
        picked = np.argmin(rng.standard_exponential(weights.shape) / weights, axis=1)
        positions = np.hstack([positions, candidates[np.arange(replicas), picked, None]])
    return positions


def fast_positions(replicas, nodes, dimension, exponent, base):
    process = GeometricPreferentialAttachment(
        links=1, exponent=exponent, initial_attractiveness=base
    )
    parts = Parts({"nodes": nodes, "space": Sphere(dimension=dimension)})
    streams = (Streams(1, replica, {"process": ""}) for replica in range(replicas))
    return np.array([process.place(parts, stream).positions for stream in streams])


def agreement(first, second, exponent):
    """The least p-value over a few measures of crowding."""

    def measures(positions):
        later = range(1, positions.shape[1])
        crowding = sum(covering(positions[:, [t]], positions[:, :t], exponent)[:, 0] for t in later)
        cosines = (positions * positions[:, [0]]).sum(axis=2)
        return [crowding, cosines[:, 1], cosines[:, -1], np.linalg.norm(positions.mean(1), axis=1)]

    return ks_2samp(measures(first), measures(second), axis=1, method="asymp").pvalue.min()


@pytest.mark.parametrize(
    "case", [(3, 1, 2.5, 0), (16, 1, 2.5, 0), (16, 1, 2, 1), (12, 3, 4, 0.2)], ids=str
)
def test_positions_follow_the_direct_algorithm(case):
    assert agreement(fast_positions(1500, *case), direct_positions(1500, *case), case[2]) > RIGHT


def test_a_slightly_wrong_law_is_caught():
    fast, direct = fast_positions(1500, 16, 1, 2.5, 0.5), direct_positions(1500, 16, 1, 2.5, 0.8)
    assert agreement(fast, direct, 2.5) < WRONG


def test_links_go_to_the_nearest():
    network = simulation(500, 2).sample(seed=1)
    assert np.linalg.norm(network.positions, axis=1) == pytest.approx(1, abs=1e-14)
    for node, targets in list(enumerate(targets_of(network)))[3:]:
        assert np.array_equal(targets, np.argsort(distances(network, node))[:2])


@pytest.mark.parametrize("exponent", [2.5, 3])
def test_the_degree_exponent_is_the_one_asked_for(exponent):
    degrees = simulation(60_000, exponent=exponent, initial_attractiveness=2).sample(1).degrees
    assert tail_exponent(degrees, 20) == pytest.approx(exponent, abs=0.25)


def test_a_layout_is_refused_because_the_process_places_the_nodes():
    with pytest.raises(InputError, match="layout: is not used"):
        simulation(100, layout=Uniform())
