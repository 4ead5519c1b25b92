import math
from itertools import combinations

import numpy as np
import pytest

from hypsim.errors import InputError
from hypsim.layouts.clusters import Clusters
from hypsim.network import Network
from hypsim.observables.recovery import CommunityRecovery, adjusted_rand
from hypsim.spaces.sphere import Sphere


def recovery(positions, labels):
    network = Network(nodes=len(labels), positions=positions, labels=labels)
    return CommunityRecovery().measure(network, np.random.default_rng(1))


@pytest.mark.parametrize("seed", range(5))
def test_the_index_agrees_with_counting_pairs(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(4, size=40)
    second = np.where(rng.random(40) < seed / 4, first, rng.integers(6, size=40))
    table = np.zeros((2, 2))
    for i, j in combinations(range(40), 2):
        table[int(first[i] == first[j]), int(second[i] == second[j])] += 1
    (d, c), (b, a) = table
    expected = 2 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d))
    assert adjusted_rand(first, second) == pytest.approx(expected)


@pytest.mark.parametrize(("dimension", "nodes"), [(1, 600), (3, 12_000)])
def test_planted_clusters_are_recovered_and_shuffled_ones_are_not(dimension, nodes):
    rng = np.random.default_rng(1)
    placed = Clusters(count=8, dispersion=0.2).place(nodes, Sphere(dimension=dimension), rng)
    assert recovery(placed.positions, np.array(list("abcdefgh"))[placed.labels]) > 0.99
    assert abs(recovery(placed.positions, rng.permutation(placed.labels))) < 0.02


def test_degenerate_cases():
    same = np.tile([1.0, 0.0], (300, 1))
    assert math.isnan(recovery(same, np.zeros(300)))
    assert recovery(same, np.arange(300) % 3) == pytest.approx(0)
    with pytest.raises(InputError, match="up to 256 communities"):
        recovery(same, np.arange(300))
