import numpy as np
import pytest
from scipy.integrate import quad

from hypsim.errors import InputError
from hypsim.kernels.distance import PowerLaw
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.theory.attachment import (
    birth_to_radius,
    mean_attraction,
    mean_field_degree,
    mean_field_probability,
    predicted_mu,
    radius_to_birth,
)


@pytest.mark.parametrize("dimension", [1, 2, 5])
def test_the_mean_attraction_is_the_integral_of_f(dimension):
    density = Sphere(dimension=dimension).distance_density
    gammas = np.array([0, 0.1, 0.4]) * dimension
    integrals = [
        quad(lambda angle, g=g: (2 * np.sin(angle / 2) ** 2) ** -g * density(angle), 0, np.pi)[0]
        for g in gammas
    ]
    assert mean_attraction(gammas, dimension) == pytest.approx(integrals)


def test_known_values_of_the_predicted_mu():
    assert predicted_mu([0, 0.5], 2, 5) == pytest.approx([2.5, 1.25])


def test_the_mean_field_describes_a_grown_network():
    network = Simulation(
        nodes=20_000,
        space=Sphere(dimension=2),
        kernel=PowerLaw(gamma=0.3),
        process=PreferentialAttachment(links=5),
    ).sample(seed=1)
    old, young = slice(1000, 2000), slice(10_000, 11_000)
    births = network.birth_times
    expected = mean_field_degree(births[old], network.nodes, 5).mean()
    assert network.degrees[old].mean() == pytest.approx(expected, rel=0.04)
    angle = Sphere().distance(network.positions[old, None], network.positions[young])
    chances = mean_field_probability(births[old, None], births[young], angle, 0.3, 2, 5)
    assert network.to_scipy()[old, young].sum() == pytest.approx(chances.sum(), rel=0.12)


def test_radii_and_birth_times_map_both_ways():
    assert birth_to_radius([1, np.e], 0.25) == pytest.approx([0, 2])
    assert radius_to_birth([0, 2], 0.25) == pytest.approx([1, np.e])


def test_gammas_with_no_meaning_are_refused():
    with pytest.raises(InputError, match="no finite mean"):
        mean_attraction([0.1, 0.5], 1)
    with pytest.raises(InputError, match="radii are infinite"):
        birth_to_radius(3, 0)
