"""Holding each draw of a grown network to the law of the direct algorithm."""

import numpy as np
from scipy.stats import kstest

RIGHT, WRONG = 1e-3, 1e-6


def targets_of(network):
    """Each node's older targets, in the order of drawing."""
    older, younger = network.edges.T
    return np.split(older, np.searchsorted(younger, np.arange(1, network.nodes)))


def angles(network, node):
    chords = np.linalg.norm(network.positions[:node] - network.positions[node], axis=1)
    return 2 * np.arcsin(np.minimum(chords / 2, 1))


def fit(network, links, weigh):
    """A p-value for the draws, given `weigh(node, degrees)`, the weights of the older nodes.

    With the older nodes in a row, the weight before a drawn node is uniform if the law is right.
    The row is sorted by angle, then by age, then by degree. Nodes of weight 0 must not be drawn,
    and any other must be if there is a link to spare.
    """
    rng = np.random.default_rng(0)
    degrees, ranks = np.zeros(network.nodes), []
    for node, targets in enumerate(targets_of(network)):
        if node > links:
            weights = np.array(weigh(node, degrees[:node]), float)
            assert len(targets) == min(links, np.count_nonzero(weights))
            rows = np.array([angles(network, node), np.arange(node), degrees[:node]])
            rows += rng.random(node) * [[1e-15], [0], [0.5]]
            for target in targets:
                assert weights[target] > 0
                before = (rows < rows[:, [target]]) @ weights
                ranks.append((before + rng.random() * weights[target]) / weights.sum())
                weights[target] = 0
        degrees[targets] += 1
        degrees[node] = len(targets)
    return kstest(np.array(ranks), "uniform").pvalue.min()


def tail_exponent(degrees, least):
    """The maximum-likelihood exponent of the degrees from `least` up."""
    return 1 + 1 / np.log(degrees[degrees >= least] / (least - 0.5)).mean()


def assert_simple(network):
    older, younger = network.edges.T
    assert (older >= 0).all()
    assert (older < younger).all()
    assert len(np.unique(older * network.nodes + younger)) == len(older)
