import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from hypsim.errors import InputError
from hypsim.layouts.centres import even_ball, even_centres, nearest_centre
from hypsim.layouts.clusters import Clusters, Hierarchy, Mixture
from hypsim.spaces.sphere import Sphere
from hypsim.tables import from_table, to_table


def place(layout, nodes, dimension, seed=1):
    space = Sphere(dimension=dimension)
    layout.check(nodes, space)
    return layout.place(nodes, space, np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("count", "dimension", "best"),
    [(7, 1, 2 * math.sin(math.pi / 7)), (2, 3, 2), (5, 3, 2.5**0.5), (8, 3, 2**0.5), (24, 3, 1)],
)
def test_centres_are_nearly_as_far_apart_as_the_best_known(count, dimension, best):
    centres = even_centres(count, dimension)
    assert np.linalg.norm(centres, axis=1) == pytest.approx(1)
    assert pdist(centres).min() > 0.9 * best


@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
@pytest.mark.parametrize("count", [5, 15, 25, 300])
def test_centres_share_the_sphere_evenly(count, dimension):
    points = Sphere(dimension=dimension).sample(400 * count, np.random.default_rng(0))
    centres = even_centres(count, dimension)
    nearest = nearest_centre(points, centres)
    assert np.array_equal(nearest[:2000], cdist(points[:2000], centres).argmin(axis=1))
    assert np.bincount(nearest).std() < 0.1 * 400


@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
@pytest.mark.parametrize("count", [2, 3, 20])
def test_children_are_well_apart(count, dimension):
    assert pdist(even_ball(count, dimension)).min() > count ** (-1 / dimension)


@pytest.mark.parametrize(
    ("dimension", "widest"),
    [(1, math.sqrt(2 * math.pi) / 15), (2, math.sqrt(2 / 15)), (3, 0.43718)],
)
def test_clusters_have_the_published_spread_and_equal_sizes(dimension, widest):
    placed = place(Clusters(count=15, dispersion=0.1), 30_001, dimension)
    offsets = placed.positions - even_centres(15, dimension)[placed.labels]
    assert np.sqrt((offsets**2).sum(axis=1).mean() / dimension) == pytest.approx(
        0.1 * widest, rel=0.015
    )
    assert np.bincount(placed.labels).tolist() == [2001] + [2000] * 14
    assert len(set(placed.labels[:200])) == 15


def test_wide_clusters_are_labelled_by_the_nearest_centre():
    placed = place(Clusters(count=25, dispersion=0.95), 1000, 2)
    assert np.array_equal(placed.labels, cdist(placed.positions, even_centres(25, 2)).argmin(1))
    assert np.ptp(np.bincount(placed.labels)) > 0


@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
def test_a_hierarchy_is_nested_in_its_labels_and_in_space(dimension):
    layout = Hierarchy(counts=[3, 4, 2], dispersion=0.3)
    placed = place(layout, 1200, dimension)
    assert layout.provides == {"labels", *placed.node_data}
    levels = [placed.node_data[f"level_{level}"] for level in (1, 2, 3)]
    assert np.array_equal(levels[2], placed.labels)
    assert [len(set(labels)) for labels in levels] == [3, 12, 24]
    distance = cdist(placed.positions, placed.positions)
    shared = sum((labels[:, None] == labels).astype(int) for labels in levels)
    means = [distance[shared == depth].mean() for depth in range(4)]
    assert all(np.diff(np.log(means)) < -math.log(1.5))
    assert np.bincount(placed.labels).min() > 35


def test_a_hierarchy_of_one_level_is_clusters():
    one, other = place(Hierarchy(counts=[6]), 100, 2), place(Clusters(count=6), 100, 2)
    assert np.array_equal(one.positions, other.positions)


def test_a_mixture_has_its_sizes_centres_and_spreads():
    placed = place(Mixture(centres=[0, 1.5], sizes=[1, 3], spreads=[0.01, 0.1]), 8000, 1)
    angles = np.arctan2(placed.positions[:, 1], placed.positions[:, 0])
    for label, (size, centre, spread) in enumerate([(2000, 0, 0.01), (6000, 1.5, 0.1)]):
        own = angles[placed.labels == label]
        assert len(own) == size
        assert own.mean() == pytest.approx(centre, abs=0.1 * spread)
        assert own.std() == pytest.approx(spread, rel=0.05)


def test_a_mixture_can_label_by_the_nearest_centre():
    placed = place(Mixture(centres=[[0, 0, 2], [0, 0, -1]], spreads=2, label_by="nearest"), 500, 2)
    assert np.array_equal(placed.labels, placed.positions[:, 2] < 0)


@pytest.mark.parametrize(
    "layout",
    [
        Hierarchy(counts=[2, 3], dispersion=[0.5, 0.2]),
        Mixture(centres=[[1, 0], [0, 1]], sizes=[2, 1], spreads=[0.1, 0.2]),
    ],
)
def test_layouts_survive_a_table(layout):
    table = to_table(layout)
    del table["type"]
    assert from_table(type(layout), table) == layout


@pytest.mark.parametrize(
    ("kind", "table", "message"),
    [
        (Clusters, {"count": 11}, "count: 10 nodes cannot fill 11"),
        (Clusters, {"count": 2, "dispersion": 1.5}, "dispersion: must be"),
        (Hierarchy, {"counts": []}, "counts: must be a list"),
        (Hierarchy, {"counts": [2, 0]}, "counts: must be at least 1"),
        (Hierarchy, {"counts": [4, 3]}, "cannot fill 12"),
        (Hierarchy, {"counts": [2, 2], "dispersion": [0.5]}, "each of the 2 levels"),
        (Hierarchy, {"counts": [2, 2], "dispersion": 0}, "children coincide"),
        (Mixture, {"centres": [[1, 0]]}, "centres: has 2 numbers a row"),
        (Mixture, {"centres": [[1, 0, 0]], "sizes": [1, 2]}, "sizes: must list"),
        (Mixture, {"centres": [[1, 0, 0]], "spreads": -1}, "spreads: must be"),
    ],
)
def test_bad_layouts_are_refused(kind, table, message):
    with pytest.raises(InputError, match=message):
        place(from_table(kind, table), 10, 2)
