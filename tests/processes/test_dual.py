import attrs
import numpy as np
import pytest

from hypsim.errors import InputError
from hypsim.kernels.distance import HardRange, PowerLaw
from hypsim.network import Network
from hypsim.observables.clustering import Clustering, Transitivity
from hypsim.observables.degrees import MeanDegree
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.processes.dual import StaticDual, dual
from hypsim.processes.pso import PSO
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.theory.attachment import mean_field_probability, predicted_mu, radius_to_birth

# Direct simulations at N = 3,000 with m = 5 and the predicted μ: (mean, sd) over 40 draws each.
REFERENCE = {
    ("attachment", 1, 0.1): [(9.99, 0), (0.01899, 0.00115), (0.01391, 0.00044)],
    ("static_dual", 1, 0.1): [(9.54727, 0.39016), (0.01304, 0.00309), (0.01274, 0.00279)],
    ("attachment", 1, 0.45): [(9.99, 0), (0.05083, 0.00159), (0.03097, 0.00066)],
    ("static_dual", 1, 0.45): [(4.8391, 0.13231), (0.01029, 0.00109), (0.00949, 0.00085)],
    ("attachment", 2, 0.4): [(9.99, 0), (0.01919, 0.00123), (0.01415, 0.00039)],
    ("static_dual", 2, 0.4): [(9.53405, 0.3251), (0.01199, 0.00173), (0.012, 0.00167)],
}


def static(gamma, dimension=1, nodes=600, mu="solved"):
    return Simulation(
        nodes=nodes,
        space=Sphere(dimension=dimension),
        kernel=PowerLaw(gamma=gamma),
        process=StaticDual(links=5, mu=mu),
        observables=[MeanDegree(), Clustering(), Transitivity()],
    )


def worst_score(simulation, reference):
    """The largest distance of a mean from its reference, in standard errors."""
    table = simulation.run(replicas=20, seed=1).table.drop(columns="replica")
    means, spreads = np.transpose(reference)
    errors = np.sqrt(spreads**2 / 40 + table.var() / 20) + 1e-9
    return (np.abs(table.mean() - means) / errors).max()


@pytest.mark.parametrize("row", REFERENCE, ids=str)
def test_both_sides_agree_with_the_reference(row):
    model, dimension, gamma = row
    simulation = static(gamma, dimension, 3000, "predicted")
    assert (
        worst_score(dual(simulation) if model == "attachment" else simulation, REFERENCE[row]) < 3.5
    )


def test_the_reference_tells_a_slightly_wrong_gamma():
    wrong = static(0.44, 1, 3000, "predicted")
    assert worst_score(wrong, REFERENCE["static_dual", 1, 0.45]) > 5
    assert worst_score(dual(wrong), REFERENCE["attachment", 1, 0.45]) > 5


@pytest.mark.parametrize(("dimension", "gamma"), [(1, 0.45), (3, 1.2)])
def test_probabilities_follow_the_formula(dimension, gamma):
    network = static(gamma, dimension, 200, "predicted").sample(seed=1)
    radii, cosine = network.radii, network.positions @ network.positions.T
    cosh = (
        np.outer(np.cosh(radii), np.cosh(radii)) - np.outer(np.sinh(radii), np.sinh(radii)) * cosine
    )
    expected = predicted_mu(gamma, dimension, 5) * np.exp(-gamma * np.arccosh(cosh.clip(1)))
    np.fill_diagonal(expected, 0)
    assert network.probabilities() == pytest.approx(np.minimum(expected, 1), rel=1e-5)
    assert radius_to_birth(radii, gamma) == pytest.approx(network.birth_times)


@pytest.mark.parametrize("gamma", [0, 1e-7, 0.05])
def test_a_small_gamma_gives_the_mean_field(gamma):
    network = static(gamma, mu="predicted").sample(seed=1)
    first, second = np.triu_indices(network.nodes, 1)
    first, second = first[first > 5], second[first > 5]
    angle = Sphere().distance(network.positions[first], network.positions[second])
    births = network.birth_times
    expected = mean_field_probability(births[first], births[second], angle, gamma, 1, 5)
    assert network.pair_probabilities(first, second) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("dimension", "gamma"), [(1, 0), (1, 1e-7), (1, 0.49), (2, 0.8)])
def test_solved_mu_gives_2m_and_pairs_come_with_their_probabilities(dimension, gamma):
    network = static(gamma, dimension, 1500).sample(seed=1)
    chances = network.probabilities()
    assert chances.sum() / network.nodes == pytest.approx(10, rel=0.01)
    assert network.info["mu_ratio"] == network.model.mu / predicted_mu(gamma, dimension, 5)
    bands = [0, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1]
    expected = np.histogram(chances, bands, weights=chances)[0] / 2
    drawn = np.histogram(chances[*network.edges.T], bands)[0]
    assert (np.abs(drawn - expected) <= 4 * np.sqrt(expected)).all()


def test_the_dual_goes_both_ways_on_the_same_positions():
    simulation = static(0.3)
    growth = dual(simulation)
    assert growth.process == PreferentialAttachment(links=5)
    assert dual(growth) == simulation
    grown = growth.sample(seed=1)
    assert np.array_equal(grown.positions, simulation.sample(seed=1).positions)
    assert radius_to_birth(grown.radii, 0.3) == pytest.approx(grown.birth_times)


def test_a_stored_dual_keeps_its_probabilities(tmp_path):
    network = static(0.3, nodes=100).sample(seed=1)
    network.save(tmp_path / "dual.npz")
    loaded = Network.load(tmp_path / "dual.npz")
    assert np.array_equal(loaded.probabilities(), network.probabilities())
    assert np.array_equal(loaded.radii, network.radii)


def test_what_has_no_dual_is_refused():
    with pytest.raises(InputError, match=r"'static_dual' is the dual.*'hard_range'"):
        attrs.evolve(static(0.3), kernel=HardRange(range=1))
    with pytest.raises(InputError, match="'pso' has no dual"):
        dual(attrs.evolve(static(0.3), kernel=None, process=PSO(links=5)))
    with pytest.raises(InputError, match=r"process\.links: a mean degree of 10"):
        static(0.3, nodes=11)
