import numpy as np
import pytest
from hypsim_complementarity import Complementarity

from hypsim import Constant, Simulation, Sphere, Transitivity
from hypsim.testing import check_component


def test_it_keeps_the_contract():
    check_component(Complementarity(beta=6))


def test_opposites_link_and_close_no_triangles():
    simulation = Simulation(
        nodes=2000,
        space=Sphere(dimension=2),
        degrees=Constant(mean=10),
        kernel=Complementarity(beta=6),
        observables=[Transitivity()],
    )
    measured, network = simulation.measure(seed=1)
    assert network.degrees.mean() == pytest.approx(10, rel=0.03)
    assert np.median(Sphere().distance(*network.positions[network.edges.T])) > 3
    assert measured["transitivity"] == 0
