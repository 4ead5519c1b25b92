import numpy as np
import pytest

from hypsim.calibration.surrogates import Surrogates
from hypsim.degrees.distributions import Constant, Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere


def degrees_of(model):
    parts = {"space": Sphere(dimension=2), "kernel": Fermi(beta=4)}
    return Simulation(nodes=4000, degrees=model, **parts).sample(1).degrees


def distance(first, second):
    """Kolmogorov and Smirnov's, between the positive degrees."""
    shares = [
        np.searchsorted(np.sort(k[k > 0]), range(100)) / np.sum(k > 0) for k in (first, second)
    ]
    return np.abs(shares[0] - shares[1]).max()


@pytest.mark.parametrize(("dimension", "temperature"), [(1, 0.01), (3, 0.6), (8, 0.3), (2, 1.5)])
@pytest.mark.parametrize("model", [Pareto(mean=8, exponent=2.3), Constant(mean=8)])
def test_surrogates_have_the_degree_distribution(model, dimension, temperature):
    degrees = degrees_of(model)
    drawn = Surrogates.like(degrees).draw(dimension, temperature, np.random.default_rng(1)).degrees
    assert distance(degrees, drawn) < 0.035
    assert drawn.sum() == pytest.approx(degrees.sum(), rel=0.04)
    assert np.sort(drawn)[-10:].sum() == pytest.approx(np.sort(degrees)[-10:].sum(), rel=0.15)


def test_degrees_taken_as_expected_degrees_would_fail():
    degrees = degrees_of(Constant(mean=8))
    naive = Surrogates(*np.unique(degrees[degrees > 0], return_counts=True))
    assert distance(degrees, naive.draw(2, 0.5, np.random.default_rng(1)).degrees) > 0.07
