"""Kernels that break their contract are named, and those that only look simple stay exact."""

import attrs
import numpy as np
import pytest

from hypsim import ComponentError, ConnectionKernel, Fermi, InputError
from hypsim.sampling import base
from hypsim.sampling.sampler import sampler_for
from hypsim.testing.frequencies import fits, pair_counts
from tests.sampling.cases import Additive, Gaussian, network_of


def draw(kernel):
    network = network_of(kernel, 2, mean_degree=None)
    return sampler_for(*network.geometry()).edges(network.model, np.random.default_rng(0))


def kernel_of(formula, **members):
    members = {"weight": lambda self, pairs: formula(pairs), "monotone": True} | members
    return type("Faulty", (ConnectionKernel,), members)()


@pytest.mark.parametrize(
    ("kernel", "complaint"),
    [
        (kernel_of(lambda pairs: pairs.distance / 4), "exceeds its own bound"),
        (kernel_of(lambda pairs: np.exp(-pairs.distance * pairs.kappa1 * pairs.kappa2)), "exceeds"),
        (kernel_of(lambda pairs: 0.5 * (np.abs(pairs.distance - 2) < 0.05)), "exceeds"),
        (
            kernel_of(
                lambda pairs: np.exp(-pairs.distance),
                monotone=False,
                bound=lambda self, low, high: 0 * low.distance,
            ),
            "exceeds its own bound",
        ),
        (kernel_of(lambda pairs: 2 / (1 + pairs.scaled_distance)), "between 0 and 1"),
        (kernel_of(lambda pairs: -np.tanh(pairs.distance)), "between 0 and 1"),
        (kernel_of(lambda pairs: np.sqrt(1 - pairs.distance)), "nan"),
        (kernel_of(lambda pairs: np.ones(3)), "shape"),
        (kernel_of(lambda pairs: np.exp(-pairs.distance / pairs.kappa1)), "swapped"),
        (kernel_of(lambda pairs: np.exp(-pairs.scaled_distance), uses_kappa=False), "uses_kappa"),
    ],
)
def test_a_broken_kernel_is_named(kernel, complaint):
    with pytest.raises(ComponentError, match=f"Faulty.*{complaint}"):
        draw(kernel)


@attrs.frozen(kw_only=True)
class CappedHubs(ConnectionKernel):
    """A function of χ for all but the largest few κ."""

    monotone = True

    def weight(self, pairs):
        kappa = np.minimum(pairs.kappa1, 60), np.minimum(pairs.kappa2, 60)
        return Fermi(beta=5).weight(attrs.evolve(pairs, kappa1=kappa[0], kappa2=kappa[1]))


@pytest.mark.parametrize(
    ("kernel", "scaled"),
    [(Fermi(beta=1), True), (Gaussian(), True), (Additive(), False), (CappedHubs(), False)],
)
@pytest.mark.parametrize("dimension", [2, 5])
def test_a_function_of_chi_is_recognised_however_it_is_written(kernel, scaled, dimension):
    network = network_of(kernel, dimension)
    assert sampler_for(*network.geometry()).is_scaled(network.model) == scaled


def test_a_kernel_that_is_nearly_a_function_of_chi_is_exact():
    network = network_of(CappedHubs(), 2)
    counts, _ = pair_counts(sampler_for(*network.geometry()), network.model, 100)
    assert fits(counts, 100, network.probabilities())


def test_a_graph_that_outgrows_memory_is_refused(monkeypatch):
    monkeypatch.setattr(base, "memory", lambda: 48_000)
    with pytest.raises(InputError, match="will not fit in memory"):
        draw(kernel_of(lambda pairs: np.exp(-pairs.distance)))
