import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import log_expit

from hypsim.errors import InputError
from hypsim.layouts.clusters import Clusters
from hypsim.processes.pso import PSO
from hypsim.simulation import Simulation
from hypsim.spaces.hyperbolic import hyperbolic_distance
from hypsim.spaces.sphere import Sphere
from tests.processes.draws import (
    RIGHT,
    WRONG,
    angles,
    assert_simple,
    fit,
    tail_exponent,
    targets_of,
)

LINKS = 4


def simulation(dimension, nodes=1200, layout=None, links=LINKS, **keys):
    process = PSO(links=links, **keys)
    return Simulation(
        nodes=nodes, space=Sphere(dimension=dimension), layout=layout, process=process
    )


def radii_at(time, dimension, exponent=2.5, temperature=0):
    at_birth = 2 * max(1, temperature * dimension) * np.log(np.arange(1, time + 1))
    fading = 1 / (dimension * (exponent - 1))
    return fading * at_birth + (1 - fading) * at_birth[-1]


def distances(network, node, **keys):
    radii = radii_at(node + 1, network.parts.space.dimension, **keys)
    return hyperbolic_distance(radii[:-1], radii[-1], angles(network, node))


def fit_to(network, temperature, exponent=2.5):
    process = PSO(links=LINKS, temperature=temperature, exponent=exponent)
    cutoffs = process.cutoffs(network.birth_times, network.parts.space.dimension)

    def weigh(node, _):
        apart = distances(network, node, temperature=temperature, exponent=exponent)
        logs = log_expit((max(cutoffs[node], -1e3) - apart) / (2 * temperature))
        return np.exp(logs - logs.max()) + 1e-300

    return fit(network, LINKS, weigh)


@pytest.mark.parametrize(
    ("dimension", "exponent", "dispersion"),
    [(1, 2, None), (1, 2.5, 1e-4), (1, 3, 0), (2, 1.5, None), (2, 2.5, 0.2), (5, 4, None)],
)
def test_at_zero_temperature_a_node_links_to_the_nearest(dimension, exponent, dispersion):
    layout = None if dispersion is None else Clusters(count=4, dispersion=dispersion)
    network = simulation(dimension, layout=layout, exponent=exponent).sample(seed=1)
    for node, targets in list(enumerate(targets_of(network)))[LINKS + 1 :]:
        apart = distances(network, node, exponent=exponent)
        assert apart[targets] == pytest.approx(np.sort(apart)[:LINKS], rel=1e-9)


@pytest.mark.parametrize(
    ("dimension", "temperature", "dispersion"),
    [
        (1, 0.02, None),
        (1, 0.5, None),
        (1, 1, None),
        (1, 8, None),
        (1, 0.3, 0),
        (2, 0.3, 0.05),
        (2, 0.9, None),
        (4, 0.1, None),
    ],
)
def test_each_draw_follows_the_direct_law(dimension, temperature, dispersion):
    layout = None if dispersion is None else Clusters(count=4, dispersion=dispersion)
    network = simulation(dimension, layout=layout, temperature=temperature).sample(seed=1)
    assert_simple(network)
    assert fit_to(network, temperature) > RIGHT


def test_a_slightly_wrong_law_is_caught():
    network = simulation(1, 2000, temperature=0.5).sample(seed=1)
    assert fit_to(network, 0.5) > RIGHT
    assert fit_to(network, 0.56) < WRONG
    assert fit_to(network, 0.5, exponent=2.7) < WRONG


@pytest.mark.parametrize(("dimension", "temperature"), [(1, 0.4), (3, 0.1), (1, 2), (2, 1.5)])
@pytest.mark.parametrize("exponent", [2, 3])
def test_the_cutoff_makes_the_weights_add_up_to_m(dimension, temperature, exponent):
    time, space = 10**6, Sphere(dimension=dimension)
    process = PSO(links=LINKS, temperature=temperature, exponent=exponent)
    (cutoff,) = process.cutoffs(np.array([time]), dimension)
    radii = radii_at(time, dimension, exponent, temperature)
    angle = np.geomspace(1e-16, np.pi, 3000)

    def weight(log_birth):
        radius = radii[0] + (radii[-1] - radii[0]) * log_birth / np.log(time)
        apart = hyperbolic_distance(radius, radii[-1], angle)
        weights = np.exp(log_birth + log_expit((cutoff - apart) / (2 * temperature)))
        return np.trapezoid(weights * space.distance_density(angle), angle)

    assert quad(weight, 0, np.log(time), epsrel=1e-3)[0] == pytest.approx(LINKS, rel=0.1)


@pytest.mark.parametrize(
    ("dimension", "temperature", "exponent"), [(1, 0, 2.5), (1, 0.5, 3), (2, 0.2, 2.5), (2, 1, 3)]
)
def test_the_degree_exponent_is_the_one_asked_for(dimension, temperature, exponent):
    network = simulation(dimension, 40_000, temperature=temperature, exponent=exponent).sample(1)
    assert tail_exponent(network.degrees, 40) == pytest.approx(exponent, abs=0.25)
    assert network.radii == pytest.approx(radii_at(40_000, dimension, exponent, temperature))


@settings(max_examples=40)
@given(st.integers(1, 40), st.integers(1, 90), st.integers(1, 4), st.sampled_from([0, 1e-4, 1, 2]))
def test_any_size_gives_a_simple_graph_with_m_links_a_node(links, extra, dimension, temperature):
    network = simulation(dimension, links + extra, links=links, temperature=temperature).sample(1)
    assert_simple(network)
    made = [len(targets) for targets in targets_of(network)]
    assert made == np.minimum(np.arange(network.nodes), links).tolist()


def test_threads_change_nothing():
    grown = simulation(2, 20_000, temperature=0.2)
    assert np.array_equal(grown.sample(1, jobs=1).edges, grown.sample(1, jobs=3).edges)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"exponent": 1.4}, r"process.exponent: must be at least 1 \+ 1/D = 1.5"),
        ({"temperature": 4.5}, "process.temperature: must be at most 8/D = 4"),
    ],
)
def test_values_outside_the_model_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        simulation(2, **keys)
