import math
from typing import ClassVar

import attrs
import numpy as np
import pytest
from scipy.optimize import linprog

from hypsim.calibration import expected, nodes
from hypsim.calibration.nodes import calibrate_nodes
from hypsim.degrees.distributions import Constant, Exponential, Pareto, Poisson
from hypsim.degrees.feasibility import why_impossible
from hypsim.degrees.sequence import Sequence
from hypsim.errors import InputError
from hypsim.kernels.base import ConnectionKernel
from hypsim.kernels.fermi import Fermi, Hyperbolic
from hypsim.layouts.clusters import Clusters
from hypsim.layouts.uniform import Uniform
from hypsim.network import Network
from hypsim.simulation import Simulation
from hypsim.spaces.base import Space
from hypsim.spaces.sphere import Sphere


@attrs.frozen(kw_only=True)
class Lopsided(ConnectionKernel):
    """No function of κκ' alone."""

    monotone: ClassVar[bool] = True

    def weight(self, pairs):
        pull = pairs.mu * pairs.kappa1 * pairs.kappa2 * (pairs.kappa1 + pairs.kappa2)
        return 1 / (1 + ((pairs.radius * pairs.distance) ** pairs.dimension / pull) ** 3)


@attrs.frozen(kw_only=True)
class Unbounded(ConnectionKernel):
    def weight(self, pairs):
        return np.exp(-pairs.scaled_distance)


@attrs.frozen(kw_only=True)
class Tent(ConnectionKernel):
    monotone: ClassVar[bool] = True
    height: float = 1.0

    def weight(self, pairs):
        return self.height * np.maximum(1 - pairs.scaled_distance, 0)


COLD = Fermi(beta_per_dimension=3.5)
PARETO = Pareto(mean=4, calibrate="nodes")


def simulate(count=400, dimension=2, layout=None, degrees=PARETO, kernel=COLD):
    layout = layout or Clusters(count=15, dispersion=0.3)
    space = Sphere(dimension=dimension)
    return Simulation(nodes=count, space=space, layout=layout, degrees=degrees, kernel=kernel)


def true_error(network):
    degrees, targets = network.probabilities().sum(axis=1), network.target_degrees
    assert not degrees[targets == 0].any()
    return np.abs(degrees[targets > 0] / targets[targets > 0] - 1).max()


def assert_calibrated(network, tolerance=1e-3):
    assert network.info["calibration_error"] == pytest.approx(true_error(network), abs=1e-11)
    assert network.info["calibration_error"] <= tolerance
    assert network.model.kappa_min == network.latent_degrees[network.target_degrees > 0].min()


@pytest.mark.parametrize(
    ("dimension", "layout"),
    [(1, Clusters(count=25, dispersion=0.05)), (2, Uniform()), (5, Clusters(count=5))],
)
@pytest.mark.parametrize(
    "kernel",
    [
        *(Fermi(beta_per_dimension=ratio) for ratio in (0.5, 1, 1.5, 3.5, 20, 250)),
        *(Hyperbolic(beta_per_dimension=ratio) for ratio in (3.5, 20)),
        Lopsided(),
        Unbounded(),
        Tent(),
    ],
    ids=repr,
)
def test_every_node_meets_its_target_under_any_kernel(kernel, dimension, layout):
    degrees = attrs.evolve(PARETO, exponent=2.8)
    assert_calibrated(simulate(300, dimension, layout, degrees, kernel).sample(seed=1))


@pytest.mark.parametrize(
    "degrees",
    [
        Pareto(mean=10, exponent=2.1),
        Pareto(mean=0.5),
        Constant(mean=1),
        Constant(mean=390),
        Exponential(mean=4),
        Poisson(mean=2),
    ],
    ids=repr,
)
@pytest.mark.parametrize("dimension", [1, 3])
def test_any_targets_are_met(degrees, dimension):
    degrees = attrs.evolve(degrees, calibrate="nodes")
    assert_calibrated(simulate(dimension=dimension, degrees=degrees).sample(seed=2))


@pytest.mark.parametrize("seed", range(40))
def test_small_random_cases_converge(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.integers(4, 80))
    degrees = Pareto(mean=rng.uniform(0.05, 0.5) * count, calibrate="nodes")
    layout = Clusters(count=int(rng.integers(1, 5)), dispersion=10 ** rng.uniform(-6, 0))
    kernel = Fermi(beta_per_dimension=10 ** rng.uniform(-0.3, 1.2))
    assert_calibrated(simulate(count, seed % 3 + 1, layout, degrees, kernel).sample(seed))


@pytest.mark.parametrize(
    "values", [[0.5, 0.5], [4, 1, 1, 1, 1], [3, 2, 2, 1, 0], [30] + [1.5] * 30]
)
def test_sequences_at_the_edge_of_the_possible_are_met(values):
    degrees = Sequence(values=values, calibrate="nodes")
    assert_calibrated(simulate(len(values), 2, Uniform(), degrees).sample(seed=1))


def test_the_tolerance_can_be_tightened_and_keeps_the_targets():
    loose = simulate().sample(seed=1)
    tight = simulate(degrees=attrs.evolve(PARETO, tolerance=1e-8)).sample(seed=1)
    assert_calibrated(tight, 1e-8)
    assert np.array_equal(loose.target_degrees, tight.target_degrees)


def test_the_recorded_error_of_a_large_network_bounds_the_true_one():
    simulation = simulate(6000)
    network = simulation.sample(seed=1, jobs=1)
    degrees = expected.AllPairs(network.model.space, network.positions).degrees(
        network.model, network.latent_degrees
    )
    assert np.abs(degrees / network.target_degrees - 1).max() <= network.info["calibration_error"]
    assert network.info["calibration_error"] <= 1e-2
    assert np.array_equal(network.latent_degrees, simulation.sample(seed=1, jobs=2).latent_degrees)


def test_drawn_degrees_follow_their_targets():
    network = simulate(2000, degrees=Constant(mean=30, calibrate="nodes")).sample(seed=1)
    assert network.degrees.mean() == pytest.approx(30, rel=0.01)
    assert network.degrees.std() < math.sqrt(30)


def test_a_solution_is_a_good_start(monkeypatch):
    network = simulate().sample(seed=1)
    monkeypatch.setattr(nodes, "_REFINEMENTS", 1)
    model, positions, kappa = network.geometry()
    again = calibrate_nodes(model, positions, network.target_degrees, start=kappa)
    assert np.median(np.abs(again.kappa / kappa - 1)) < 1e-3


def test_impossible_draws_are_drawn_again_and_counted():
    simulation = simulate(12, 1, Uniform(), Pareto(mean=3, exponent=2.05, calibrate="nodes"))
    networks = [simulation.sample(seed) for seed in range(25)]
    assert any(network.info["target_redraws"] for network in networks)
    for network in networks:
        assert_calibrated(network)


def test_a_calibrated_network_is_stored_whole(tmp_path):
    simulate().sample(seed=1).save(tmp_path / "network")
    assert_calibrated(Network.load(tmp_path / "network"))


def test_a_given_sequence_is_scaled_to_its_mean():
    degrees = Sequence(values=[1, 2, 3] * 10, mean=4, calibrate="nodes")
    assert simulate(30, degrees=degrees).sample(1).target_degrees.tolist() == [2, 4, 6] * 10


def test_feasibility_agrees_with_a_linear_programme():
    rng = np.random.default_rng(0)
    first, second = np.triu_indices(6, 1)
    ends = (np.arange(6)[:, None] == first) | (np.arange(6)[:, None] == second)
    verdicts = []
    for targets in 5.2 * rng.random((150, 6)) ** 1.3:
        verdicts.append(linprog(np.zeros(15), A_eq=ends, b_eq=targets, bounds=(0, 1)).success)
        assert verdicts[-1] == (not why_impossible(targets))
    assert 20 < sum(verdicts) < 130


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kernel": Fermi(beta=math.inf)}, "degrees.calibrate: .* hard threshold"),
        ({"kernel": Hyperbolic(beta=math.inf)}, "hard threshold"),
        ({"degrees": Pareto(mean=4, tolerance=0.1)}, "degrees.tolerance: would be ignored"),
        (
            {"count": 20, "degrees": Sequence(values=[19, 19] + [1] * 18, calibrate="nodes")},
            "degrees.values: .* 2 largest targets total 38, .* only 20",
        ),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(changes, message):
    with pytest.raises(InputError, match=message):
        simulate(**changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"layout": Clusters(count=5, dispersion=0)}, "80 nodes share one position"),
        (
            {"count": 60, "kernel": Tent(height=0.1), "degrees": attrs.evolve(PARETO, mean=8)},
            "stays near an expected degree of .* may not reach",
        ),
    ],
)
def test_targets_out_of_reach_are_never_a_quiet_miss(changes, message):
    with pytest.raises(InputError, match=f"degrees.calibrate: .*{message}"):
        simulate(**changes).sample(seed=1)


@attrs.frozen(kw_only=True)
class Square(Space):
    """It has no coordinates, and so no tree."""

    def sample(self, count, rng):
        return rng.random((count, self.dimension))

    def distance(self, first, second):
        return np.abs(first - second).max(axis=-1)


def test_a_space_with_no_tree_is_calibrated_too():
    simulation = Simulation(nodes=300, space=Square(dimension=2), degrees=PARETO, kernel=COLD)
    assert_calibrated(simulation.sample(seed=1))
