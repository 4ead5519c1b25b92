import math

import numpy as np
import pytest
from hypsim_torus import Torus

from hypsim import Constant, Fermi, Pareto, Simulation
from hypsim.testing import check_component


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_it_keeps_the_contract(dimension):
    check_component(Torus(dimension=dimension))


def test_distances_wrap_around():
    assert Torus(dimension=2).distance(
        np.array([0.05, 0.5]), np.array([0.9, 0.6])
    ) == pytest.approx(0.15)


@pytest.mark.parametrize("degrees", [Pareto(mean=10), Constant(mean=10, calibrate="none")])
def test_a_large_threshold_girg_has_the_mean_degree_asked_for(degrees):
    network = Simulation(
        nodes=100_000, space=Torus(dimension=2), degrees=degrees, kernel=Fermi(beta=math.inf)
    ).sample(seed=1)
    assert network.degrees.mean() == pytest.approx(10, rel=0.01)
    assert network.pair_probabilities(*network.edges.T).all()
