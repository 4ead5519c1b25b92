import math

import attrs
import numpy as np
import pytest

from hypsim import Fermi, Hyperbolic, InputError, Model, Pareto, Simulation, Sphere


def sample(kernel, dimension, nodes, **degrees):
    return Simulation(
        nodes=nodes,
        space=Sphere(dimension=dimension),
        degrees=Pareto(**{"mean": 8, "exponent": 3.5} | degrees),
        kernel=kernel,
    ).sample(seed=2)


@pytest.mark.parametrize(("beta", "dimension"), [(7, 2), (2, 2), (0.5, 3), (3, 1)])
def test_fermi_is_the_formula(beta, dimension):
    model = Model(space=Sphere(dimension=dimension), kernel=Fermi(beta=beta), radius=9.0, mu=0.04)
    wanted = 1 / (1 + (9 * 0.3) ** beta / (0.04 * 5 * 11) ** (max(beta, dimension) / dimension))
    assert model.weights(np.array([0.3]), np.array(5.0), np.array(11.0)) == pytest.approx(wanted)


@pytest.mark.parametrize(("beta", "dimension"), [(3.5, 1), (3, 2), (10, 3)])
def test_the_closed_form_of_mu(beta, dimension):
    wanted = beta * math.gamma(dimension / 2) * math.sin(math.pi * dimension / beta)
    wanted /= 2 * math.pi ** (1 + dimension / 2) * 8
    assert sample(Fermi(beta=beta), dimension, 50, calibrate="none").model.mu == pytest.approx(
        wanted
    )


@pytest.mark.parametrize("beta_per_dimension", [0.6, 1, 2.5, math.inf])
@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_the_two_geometries_converge(beta_per_dimension, dimension):
    def gap(nodes):
        network = sample(Fermi(beta_per_dimension=beta_per_dimension), dimension, nodes)
        kernel = Hyperbolic(beta_per_dimension=beta_per_dimension, curvature=1.7)
        twin = network.replace(model=attrs.evolve(network.model, kernel=kernel))
        rng = np.random.default_rng(0)
        # Near pairs only: at long range, H^(D+1) has 2 sin(θ/2) where S^D has θ.
        angles = rng.uniform(0.1, 3, 5000) * (8 / nodes) ** (1 / dimension)
        kappa = rng.choice(network.latent_degrees, (2, 5000))
        sphere, ball = (each.model.weights(angles, *kappa) for each in (network, twin))
        return np.abs(sphere - ball).sum() / sphere.sum()

    large = gap(50_000)
    assert large < 0.01
    assert large < gap(200) / 4 + 1e-3


@pytest.mark.parametrize("beta", [0.7, 5, math.inf])
def test_kappa_and_radius_map_both_ways(beta):
    network = sample(Hyperbolic(beta=beta, curvature=2), 2, 2000)
    model = network.model
    assert model.kappas(network.radii) == pytest.approx(network.latent_degrees)
    assert network.radii.max() == pytest.approx(model.ball_radius)
    assert model.radii(np.array([1e30])) == 0


@pytest.mark.parametrize("keys", [{}, {"beta": 2, "beta_per_dimension": 1}])
def test_beta_is_given_in_exactly_one_way(keys):
    with pytest.raises(InputError, match="exactly one of beta and beta_per_dimension"):
        Fermi(**keys)
