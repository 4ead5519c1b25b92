"""Faults that have been reported against other generators, and must not appear here.

Precision at tiny angles is in sampling/test_exactness.py, and the radii in kernels/test_fermi.py.
"""

import math

import numpy as np
import pytest

from hypsim import Fermi, Hyperbolic, InputError, Pareto, Sequence, Simulation, Sphere
from hypsim.registry import installed


def simulation(**changes):
    parts = {
        "nodes": 1000,
        "space": Sphere(),
        "degrees": Pareto(mean=10),
        "kernel": Fermi(beta=2.5),
    }
    return Simulation(**parts | changes)


def expected_mean_degree(network):
    return network.probabilities().sum() / network.nodes


def test_a_given_sequence_gives_its_own_mean_degree():
    values = np.tile([0, 2, 4, 18], 250)
    network = simulation(degrees=Sequence(values=values)).sample(seed=1)
    assert expected_mean_degree(network) == pytest.approx(6, rel=0.01)
    assert (network.latent_degrees == values).all()
    assert not network.degrees[values == 0].any()


@pytest.mark.parametrize("kernel", [Fermi, Hyperbolic])
@pytest.mark.parametrize("beta", [2, 0.5, 500, 1, 4, 0.05, 1e9])
def test_no_temperature_divides_by_zero_or_overflows(kernel, beta):
    network = simulation(space=Sphere(dimension=2), kernel=kernel(beta=beta)).sample(seed=1)
    assert expected_mean_degree(network) == pytest.approx(10, rel=0.01)
    assert network.degrees.mean() == pytest.approx(10, rel=0.06)


@pytest.mark.parametrize("mean", [300, 990])
def test_dense_graphs_work(mean):
    network = simulation(degrees=Pareto(mean=mean)).sample(seed=1)
    assert network.degrees.mean() == pytest.approx(mean, rel=0.015)


def test_a_complete_graph_or_more_is_refused():
    with pytest.raises(InputError, match=r"degrees\.mean.*below nodes − 1 = 999"):
        simulation(degrees=Pareto(mean=999))


def test_node_arrays_line_up_with_the_edges():
    network = simulation(nodes=50_000, kernel=Fermi(beta=math.inf)).sample(seed=1)
    assert network.pair_probabilities(*network.edges.T).all()
    assert np.corrcoef(network.degrees, network.latent_degrees)[0, 1] > 0.95


@pytest.mark.parametrize("kernel", [Fermi(beta=2.5), Hyperbolic(beta=2.5)])
def test_threads_change_nothing(kernel):
    one, three = (simulation(nodes=60_000, kernel=kernel).sample(seed=5, jobs=n) for n in (1, 3))
    assert one.model == three.model
    assert np.array_equal(one.edges, three.edges)


def test_a_mistyped_option_is_an_error():
    with pytest.raises(InputError, match=r"betta: unknown key\. Did you mean 'beta'"):
        installed().build("kernel", {"type": "fermi", "betta": 3})
