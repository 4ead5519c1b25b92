import math

import networkx as nx
import numpy as np
import pytest

from hypsim.degrees.distributions import Pareto
from hypsim.errors import InputError
from hypsim.kernels.fermi import Fermi
from hypsim.layouts.clusters import Clusters, Hierarchy
from hypsim.network import Network
from hypsim.observables.communities import (
    BlockEntropy,
    BlockMatrix,
    CommunityDegree,
    InterCommunityEdges,
    Mixing,
    Modularity,
    StableRank,
)
from hypsim.observables.lengths import EdgeLengths
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere

SCALARS = [InterCommunityEdges, StableRank, BlockEntropy, CommunityDegree, Mixing, Modularity]


def simulate(layout, nodes=500, **more):
    parts = {"space": Sphere(dimension=2), "degrees": Pareto(mean=8), "kernel": Fermi(beta=5)}
    return Simulation(nodes=nodes, layout=layout, **parts, **more)


def measure(observable, network):
    return observable.measure(network, np.random.default_rng(0))


def disparity_degree(weights, alpha, sparse):
    related = np.zeros(weights.shape, bool)
    for row, line in enumerate(weights):
        others = np.count_nonzero(line) if sparse else len(line) - 1
        for column in np.flatnonzero(line):
            if (1 - line[column] / line.sum()) ** (others - 1) < alpha:
                related[row, column] = related[column, row] = True
    return related.sum(axis=1).mean()


@pytest.mark.parametrize("source", ["probabilities", "edges"])
@pytest.mark.parametrize(
    ("layout", "labels"),
    [
        (Clusters(count=12, dispersion=0.9), "labels"),
        (Clusters(count=450, dispersion=0.5), "labels"),
        (Hierarchy(counts=[4, 3]), "level_1"),
    ],
)
def test_measures_follow_their_equations(layout, labels, source):
    network = simulate(layout).sample(seed=1)
    weights = network.to_scipy().toarray() if source == "edges" else network.probabilities()
    names = network.node_arrays()[labels]
    members = (names[:, None] == np.unique(names)).astype(float)
    sums = members.T @ weights @ members
    between = sums - np.diag(np.diag(sums))
    m = between.sum() / 2
    matrix = between / m
    singular = np.linalg.svd(matrix, compute_uv=False)
    upper = matrix[np.triu(matrix) > 0]
    degrees = weights.sum(axis=1)
    surplus = weights - np.outer(degrees, degrees) / degrees.sum()
    keys = {"source": source, "labels": labels}
    for observable, value in [
        (InterCommunityEdges(**keys), m),
        (StableRank(**keys), np.sum(singular**2) / singular[0] ** 2 / len(matrix)),
        (BlockEntropy(**keys), -np.sum(upper * np.log2(upper))),
        (CommunityDegree(**keys), (between > 1).sum(axis=1).mean()),
        (CommunityDegree(threshold=10, **keys), (between > 10).sum(axis=1).mean()),
        (CommunityDegree(disparity=0.2, **keys), disparity_degree(between, 0.2, source == "edges")),
        (Mixing(**keys), 2 * m / weights.sum()),
        (Modularity(**keys), surplus[names[:, None] == names].sum() / degrees.sum()),
    ]:
        assert measure(observable, network) == pytest.approx(value), observable
    np.testing.assert_allclose(measure(BlockMatrix(**keys), network).values, matrix)
    counts = measure(BlockMatrix(counts=True, **keys), network).values
    np.testing.assert_allclose(counts, (sums + between) / 2)


@pytest.mark.parametrize("kind", [str, object])
def test_labels_can_be_words(kind):
    graph = nx.karate_club_graph()
    clubs = np.array([club for _, club in graph.nodes(data="club")], kind)
    network = Network(nodes=34, edges=np.array(graph.edges), labels=clubs)
    halves = [set(np.flatnonzero(clubs == club)) for club in set(clubs)]
    assert measure(Modularity(source="edges"), network) == pytest.approx(
        nx.community.modularity(graph, halves, weight=None)
    )
    assert measure(BlockMatrix(source="edges"), network).labels.tolist() == ["Mr. Hi", "Officer"]


@pytest.mark.parametrize(
    ("labels", "edges", "values"),
    [
        ([7, 7, 7, 7], [[0, 1], [1, 2]], [0, 0, 0, 0, 0, 0]),
        ([0, 0, 1, 1], [[0, 1], [2, 3]], [0, 0, 0, 0, 0, 0.5]),
        ([0, 0, 1, 1], [], [0, 0, 0, 0, 0, 0]),
        ([0, 0, 5, 5], [[0, 2], [1, 3]], [2, 1, 0, 1, 1, -0.5]),
    ],
    ids=["one community", "no edges between", "no edges", "empty communities"],
)
def test_degenerate_cases_have_their_documented_values(labels, edges, values):
    network = Network(nodes=4, edges=np.array(edges, int), labels=np.array(labels))
    assert [measure(kind(source="edges"), network) for kind in SCALARS] == pytest.approx(values)
    assert measure(CommunityDegree(source="edges", disparity=0.2), network) == 0
    matrix = measure(BlockMatrix(source="edges"), network).values
    assert matrix.shape == (len(set(labels)),) * 2
    assert matrix.sum() == (2 if values[0] else 0)


def test_one_source_never_stands_in_for_the_other():
    bare = Network(nodes=2, edges=np.array([[0, 1]]), labels=np.arange(2))
    with pytest.raises(InputError, match="no pair probabilities"):
        measure(Mixing(), bare)
    network = simulate(Clusters(count=3)).sample(seed=1)
    expected = measure(Mixing(), network)
    assert not network.edges_drawn
    assert measure(Mixing(source="edges"), network) != expected


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="needs labels"):
        simulate(None, observables=[Mixing()])
    with pytest.raises(InputError, match="needs level_3"):
        simulate(Hierarchy(counts=[2, 2]), observables=[Mixing(labels="level_3")])
    with pytest.raises(InputError, match="not both"):
        CommunityDegree(threshold=2, disparity=0.2)
    with pytest.raises(InputError, match="at most 5,000 communities"):
        measure(BlockMatrix(), Network(nodes=6000, labels=np.arange(6000)))


def test_edge_lengths_are_the_angles_of_the_edges():
    network = simulate(None).sample(seed=1)
    first, second = network.positions[network.edges.T]
    angles = np.arccos((first * second).sum(axis=1))
    measured = measure(EdgeLengths(bins=20), network)
    assert measured["mean"] == pytest.approx(angles.mean())
    assert measured[""].y == pytest.approx(np.histogram(angles, 20, (0, math.pi), density=True)[0])
    assert measure(EdgeLengths(), network.replace(edges=np.empty((0, 2), int)))["mean"] == 0
