import math

import numpy as np
import pytest

from hypsim.calibration import expected
from hypsim.calibration.expected import expected_blocks, expected_degrees
from hypsim.degrees.distributions import Exponential, Pareto, Poisson
from hypsim.kernels.fermi import Fermi, Hyperbolic
from hypsim.layouts.clusters import Clusters
from tests.calibration.test_nodes import Lopsided, Tent, Unbounded, simulate

CASES = {
    "cold": {"degrees": Pareto(mean=6)},
    "heavy tail": {"kernel": Fermi(beta=3), "degrees": Pareto(mean=10, exponent=2.1)},
    "hot": {"kernel": Fermi(beta=0.5), "dimension": 1, "degrees": Pareto(mean=6)},
    "hard": {"kernel": Fermi(beta=math.inf), "degrees": Poisson(mean=3)},
    "very cold": {"kernel": Fermi(beta=500), "degrees": Pareto(mean=2)},
    "tight": {"layout": Clusters(count=15, dispersion=0.02), "degrees": Pareto(mean=6, exponent=4)},
    "D = 5": {"dimension": 5, "degrees": Exponential(mean=6)},
    "hyperbolic": {"kernel": Hyperbolic(beta=5), "degrees": Pareto(mean=6)},
    "lopsided": {"kernel": Lopsided(), "degrees": Pareto(mean=6)},
    "tent": {"kernel": Tent(), "degrees": Pareto(mean=6)},
    "no bound": {"kernel": Unbounded(), "degrees": Pareto(mean=6)},
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    network = simulate(1500, **CASES[request.param]).sample(seed=1)
    return network, network.probabilities()


@pytest.fixture
def sampled(monkeypatch):
    """Send small networks down the path of large ones."""
    monkeypatch.setattr(expected, "EXACT_UP_TO", 0)
    monkeypatch.setattr(expected, "_ENTRY_COST", 0)


def dense_blocks(probabilities, groups):
    members = np.eye(groups.max() + 1)[groups]
    sums = members.T @ probabilities @ members
    return np.triu(sums) - np.diag(np.diag(sums)) / 2


def found_blocks(network, groups):
    first, second, edges = expected_blocks(*network.geometry(), groups)
    sums = np.zeros((groups.max() + 1,) * 2)
    sums[first, second] = edges
    return sums


def test_few_nodes_are_summed_exactly(case):
    network, probabilities = case
    degrees, margins = expected_degrees(*network.geometry())
    np.testing.assert_allclose(degrees, probabilities.sum(axis=1), rtol=1e-10)
    assert not margins.any()
    truth = dense_blocks(probabilities, network.labels)
    np.testing.assert_allclose(found_blocks(network, network.labels), truth, rtol=1e-10)


@pytest.mark.usefixtures("sampled")
@pytest.mark.parametrize("tolerance", [0.1, 0.005])
def test_sampled_degrees_keep_within_their_margins(case, tolerance):
    network, probabilities = case
    degrees, margins = expected_degrees(*network.geometry(), tolerance)
    truth = probabilities.sum(axis=1)
    assert (np.abs(degrees - truth) <= margins + 1e-10 * truth).all()
    assert (margins <= tolerance * degrees + 1e-250).all()
    assert np.mean(degrees[truth > 1e-200] / truth[truth > 1e-200]) == pytest.approx(
        1, abs=tolerance / 50
    )


@pytest.mark.usefixtures("sampled")
@pytest.mark.parametrize("geometric", [True, False])
def test_sampled_blocks_keep_within_their_standard_errors(case, geometric, monkeypatch):
    monkeypatch.setattr(expected, "_BLOCK_SAMPLES", 1e4)
    network, probabilities = case
    groups = network.labels if geometric else np.arange(network.nodes) % 7
    truth = dense_blocks(probabilities, groups)
    totals = np.where(np.eye(len(truth)), truth.sum(), np.triu(truth, 1).sum())
    allowed = 3 * np.sqrt(truth * totals / 1e4) + totals / 1e4
    assert (np.abs(found_blocks(network, groups) - truth) <= allowed).all()
