"""The sparse likelihood and its slopes, against sums over every pair."""

import attrs
import numpy as np
import pytest

from hypsim.compiled.embedding import gather_pulls
from hypsim.embedding import likelihood
from hypsim.embedding.evidence import Points, weigh
from hypsim.embedding.jumps import better_places
from hypsim.embedding.likelihood import linked, log_likelihood
from tests.embedding.planted import dense_log_likelihood, planted

REGIMES = [(1, 2.5), (2, 0.7), (3, 1.5)]


def points_of(network):
    model, positions, kappa = network.geometry()
    reach = np.log(kappa * np.sqrt(model.mu)) / model.kappa_power - np.log(model.radius) / 2
    return Points(positions, reach, model.kernel.beta_at(model.space.dimension))


def exactly(network, points):
    model, kappa = points.law()
    moved = network.replace(model=model, positions=points.positions, latent_degrees=kappa)
    return dense_log_likelihood(moved)


def test_linked_agrees_with_the_matrix():
    network = planted(80, 2, 2.0)
    network = network.replace(edges=network.edges[::7])  # Some nodes are now alone.
    pairs = np.indices((network.nodes,) * 2).reshape(2, -1).T.copy()
    assert (linked(network, pairs) == network.to_scipy().toarray().ravel()).all()


@pytest.mark.parametrize(("dimension", "coldness"), REGIMES)
def test_the_likelihood_is_the_sum_over_every_pair(dimension, coldness, monkeypatch):
    network, rng = planted(400, dimension, coldness), np.random.default_rng(1)
    truth = dense_log_likelihood(network)
    assert log_likelihood(network, rng) == pytest.approx(truth, rel=1e-10)
    assert exactly(network, points_of(network)) == pytest.approx(truth, rel=1e-10)
    monkeypatch.setattr(likelihood, "EXACT_UP_TO", 0)
    monkeypatch.setattr(likelihood, "_SAMPLED_PAIRS", 50_000)
    assert log_likelihood(network, rng) == pytest.approx(truth, rel=0.002)


@pytest.mark.parametrize(("dimension", "coldness"), REGIMES)
def test_the_ascents_sample_is_unbiased(dimension, coldness):
    network, rng = planted(400, dimension, coldness), np.random.default_rng(2)
    points = points_of(network)
    losses = [weigh(network, points, 1.0, rng).losses().sum() for _ in range(60)]
    error = 3.5 * np.std(losses) / np.sqrt(len(losses))
    assert abs(np.mean(losses) + exactly(network, points)) < error
    nudged = attrs.evolve(points, reach=points.reach + 0.15 / points.beta)
    assert abs(np.mean(losses) + exactly(network, nudged)) > error


@pytest.mark.parametrize(("dimension", "coldness"), REGIMES)
def test_slopes_match_finite_differences(dimension, coldness):
    network, rng = planted(120, dimension, coldness), np.random.default_rng(3)
    points, step = points_of(network), 1e-7
    evidence = weigh(network, points, 1e12, rng)
    surprise, information = evidence.slopes()
    pulls, missing, _ = gather_pulls(
        points.positions,
        np.zeros(network.nodes),
        evidence.pairs,
        evidence.angles,
        surprise,
        information,
    )

    def slope(**change):
        sides = [
            {key: getattr(points, key) + sign * step * way for key, way in change.items()}
            for sign in (1, -1)
        ]
        ahead, behind = (exactly(network, attrs.evolve(points, **side)) for side in sides)
        return (ahead - behind) / (2 * step)

    way = rng.standard_normal(network.nodes)
    assert points.beta * missing @ way == pytest.approx(slope(reach=way), rel=1e-4)
    assert surprise @ evidence.odds / points.beta == pytest.approx(slope(beta=1.0), abs=1e-3)
    pulls -= points.positions * (pulls * points.positions).sum(axis=1, keepdims=True)
    assert points.beta * (pulls**2).sum() == pytest.approx(slope(positions=pulls), rel=1e-4)


def test_jumps_bring_lost_nodes_home_and_raise_the_likelihood():
    network, rng = planted(400, 2, 3.0), np.random.default_rng(4)
    positions, lost = network.positions.copy(), np.arange(0, network.nodes, 10)
    positions[lost] *= -1
    points = attrs.evolve(points_of(network), positions=positions)
    truth, before = dense_log_likelihood(network), exactly(network, points)
    for _ in range(20):
        nodes, positions[nodes], points.reach[nodes] = better_places(network, points, 4.0, rng)
    assert (positions * network.positions).sum(axis=1)[lost].min() > 0
    assert exactly(network, points) > truth + 0.1 * (before - truth)
