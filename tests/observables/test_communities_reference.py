"""The experiment of Désy et al. against an independent dense implementation, with 200 draws."""

import numpy as np
import pytest

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.layouts.clusters import Clusters
from hypsim.observables.communities import (
    BlockEntropy,
    CommunityDegree,
    InterCommunityEdges,
    StableRank,
)
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere

REPLICAS = 25
OBSERVABLES = [
    InterCommunityEdges(),
    StableRank(),
    BlockEntropy(),
    CommunityDegree(),
    CommunityDegree(name="community_degree_10", threshold=10),
]
# By (D, n, σ): each observable's mean, then each one's standard deviation.
REFERENCE = {
    (1, 15, 0.2): [[341.0, 0.1386, 4.589, 4.269, 1.225], [311.9, 0.02256, 0.3996, 1.767, 1.097]],
    (2, 15, 0.2): [[254.8, 0.1331, 4.265, 3.321, 0.9621], [240, 0.01406, 0.4969, 1.609, 0.9077]],
    (1, 5, 0.95): [[271.8, 0.3949, 2.552, 3.406, 2.208], [201.1, 0.04117, 0.1837, 0.5072, 0.671]],
    (2, 5, 0.95): [[353.5, 0.3324, 2.909, 3.8, 3.246], [191.3, 0.02177, 0.1117, 0.2045, 0.3808]],
    (1, 25, 0.95): [[596.6, 0.1301, 5.744, 5.731, 1.433], [340.7, 0.04142, 0.3112, 1.824, 0.8998]],
    (2, 25, 0.95): [[715.2, 0.1247, 6.103, 7.153, 1.765], [262.8, 0.03337, 0.1424, 1.228, 0.6977]],
}


def standard_errors_off(means, point):
    expected, deviation = np.array(REFERENCE[point])
    return np.abs((means - expected) / (deviation * np.sqrt(1 / REPLICAS + 1 / 200))).max()


@pytest.mark.parametrize(
    ("dimension", "count", "dispersion"), [(1, 15, 0.2), (1, 5, 0.95), (2, 25, 0.95)]
)
def test_results_match_the_reference_and_not_the_other_dimension(dimension, count, dispersion):
    table = (
        Simulation(
            nodes=1000,
            space=Sphere(dimension=dimension),
            layout=Clusters(count=count, dispersion=dispersion),
            degrees=Pareto(mean=4, exponent=2.5, calibrate="nodes"),
            kernel=Fermi(beta_per_dimension=3.5),
            observables=OBSERVABLES,
        )
        .run(REPLICAS, seed=1, jobs=1)
        .table
    )
    means = table[[observable.title for observable in OBSERVABLES]].mean().to_numpy()
    own = standard_errors_off(means, (dimension, count, dispersion))
    assert own < 3.2 < standard_errors_off(means, (3 - dimension, count, dispersion))
