"""The fast sampler against the dense matrix of probabilities."""

import math

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hypsim import Fermi, Hyperbolic, Network
from hypsim.compiled.walk import is_deep
from hypsim.sampling.all_pairs import AllPairsSampler
from hypsim.sampling.sampler import sampler_for
from hypsim.sampling.tree_sampler import TreeSampler
from hypsim.testing.frequencies import fits, pair_counts
from tests.sampling.cases import Additive, Gaussian, Opposite, network_of

DRAWS = 150
ARRANGEMENTS = ["uniform", "clustered", "coincident"]
KERNELS = {
    "cold": Fermi(beta_per_dimension=3.5),
    "warm": Fermi(beta_per_dimension=1.2),
    "critical": Fermi(beta_per_dimension=1),
    "hot": Fermi(beta=0.5),
    "hyperbolic": Hyperbolic(beta_per_dimension=2.5, curvature=0.7),
    "hot hyperbolic": Hyperbolic(beta_per_dimension=0.7),
    "plugin of chi": Gaussian(),
    "other plugin": Additive(),
}


def edge_set(edges):
    return set(map(tuple, np.sort(edges, axis=1).tolist()))


def brute_force_edges(network):
    return edge_set(np.argwhere(np.triu(network.probabilities())))


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
def test_each_pair_has_its_probability(kernel, dimension, arrangement):
    network = network_of(kernel, dimension, arrangement)
    sampler = TreeSampler.build(*network.geometry())
    counts, _ = pair_counts(sampler, network.model, DRAWS)
    assert fits(counts, DRAWS, network.probabilities())


@pytest.mark.parametrize(
    "change", [{"mu": 1.03}, {"kernel": Fermi(beta=3.3)}], ids=["mu 3% off", "beta 6% off"]
)
def test_the_check_fails_on_a_slightly_wrong_model(change):
    network = network_of(Fermi(beta=3.5), 1)
    if "mu" in change:
        change = {"mu": network.model.mu * change["mu"]}
    wrong = attrs.evolve(network.model, **change)
    counts, _ = pair_counts(TreeSampler.build(*network.geometry()), wrong, DRAWS)
    assert not fits(counts, DRAWS, network.probabilities())


@pytest.mark.parametrize("dimension", [1, 3])
def test_the_far_tail_is_not_cut_off(dimension):
    """With thousands of nodes, most of these edges come from skipping through distant blocks."""
    network = network_of(Fermi(beta_per_dimension=1.3), dimension, count=2000, mean_degree=4)
    counts, _ = pair_counts(TreeSampler.build(*network.geometry()), network.model, DRAWS)
    assert fits(counts, DRAWS, network.probabilities())


def test_pairs_are_independent():
    network = network_of(Fermi(beta=3), 2)
    _, sizes = pair_counts(TreeSampler.build(*network.geometry()), network.model, 2000)
    chances = np.triu(network.probabilities())
    assert sizes.var() == pytest.approx((chances * (1 - chances)).sum(), rel=0.12)


@pytest.mark.parametrize("boost", [0.05, 30])
def test_a_boost_scales_each_probability(boost):
    network = network_of(Fermi(beta=4), 2)
    counts, _ = pair_counts(TreeSampler.build(*network.geometry()), network.model, DRAWS, boost)
    assert fits(counts, DRAWS, np.minimum(boost * network.probabilities(), 1))


def test_a_kernel_with_no_bound_visits_every_pair():
    network = network_of(Opposite(), 2)
    sampler = sampler_for(*network.geometry())
    assert isinstance(sampler, AllPairsSampler)
    assert fits(pair_counts(sampler, network.model, 60)[0], 60, network.probabilities())


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
@pytest.mark.parametrize("kernel", [Fermi(beta=math.inf), Hyperbolic(beta=math.inf)])
def test_a_hard_threshold_gives_the_brute_force_edges(kernel, dimension, arrangement):
    network = network_of(kernel, dimension, arrangement, count=1200)
    edges = TreeSampler.build(*network.geometry()).edges(network.model, np.random.default_rng(0))
    assert edge_set(edges) == brute_force_edges(network)
    assert len(edges) == len(edge_set(edges))


@settings(max_examples=60)
@given(
    count=st.integers(1, 400),
    dimension=st.integers(1, 3),
    arrangement=st.sampled_from(ARRANGEMENTS),
    log_mu=st.floats(-25, 8),
    isolated=st.integers(0, 5),
    seed=st.integers(0, 1000),
)
def test_any_nodes_give_the_brute_force_edges(
    count, dimension, arrangement, log_mu, isolated, seed
):
    network = network_of(Fermi(beta=math.inf), dimension, arrangement, count, None, seed)
    kappa = network.latent_degrees.copy()
    kappa[1 : 1 + isolated] = 0
    model = attrs.evolve(network.model, mu=math.exp(log_mu))
    network = network.replace(model=model, latent_degrees=kappa)
    edges = TreeSampler.build(*network.geometry()).edges(model, np.random.default_rng(0))
    assert edge_set(edges) == brute_force_edges(network)


@pytest.mark.parametrize("kernel", [Fermi(beta=math.inf), Hyperbolic(beta=math.inf)])
def test_edges_are_right_at_angles_of_a_billionth_and_radii_of_forty(kernel):
    """Nodes 10⁻⁹ apart on an arc, with a reach of 2.5 × 10⁻⁹: each links to the next two."""
    count = 500
    angles = 1 + 1e-9 * np.arange(count)
    network = Network(
        nodes=count,
        positions=np.column_stack([np.cos(angles), np.sin(angles)]),
        model=attrs.evolve(network_of(kernel, 1).model, radius=1.0, mu=2.5e-9, kappa_min=1.0),
    )
    assert network.radii.min() > 40
    edges = sampler_for(*network.geometry()).edges(network.model, np.random.default_rng(0))
    assert edge_set(edges) == {(i, i + step) for step in (1, 2) for i in range(count - step)}


def test_a_deep_tree_gives_each_range_of_probability_its_edges():
    """Too large for a dense matrix, so the rows of some nodes stand for it."""
    network = network_of(Fermi(beta_per_dimension=1.5), 2, count=140_000, mean_degree=30)
    sampler = TreeSampler.build(*network.geometry())
    assert is_deep(network.nodes, 3)
    some, rng = np.arange(150), np.random.default_rng(0)
    edges = np.concatenate([sampler.edges(network.model, rng) for _ in range(2)])
    ends = np.concatenate([edges[edges[:, 0] < 150], edges[edges[:, 1] < 150, ::-1]])
    decades = 10.0 ** np.arange(-9, 1)
    drawn = np.histogram(network.pair_probabilities(*ends.T), decades)[0]
    rows = (network.pair_probabilities(node, np.arange(network.nodes)) for node in some)
    expected = 2 * sum(np.histogram(row, decades, weights=row)[0] for row in rows)
    assert (np.abs(drawn - expected) < 4 * np.sqrt(expected + 1)).all()
    assert not (np.abs(drawn - 1.1 * expected) < 4 * np.sqrt(expected + 1)).all()
