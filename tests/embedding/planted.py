"""Networks whose geometry is known."""

from functools import cache

import numpy as np

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.largest_component import LargestComponent


@cache
def planted(nodes, dimension, coldness, seed=7):
    return Simulation(
        nodes=nodes,
        space=Sphere(dimension=dimension),
        degrees=Pareto(mean=10, exponent=2.6),
        kernel=Fermi(beta_per_dimension=coldness),
        transforms=[LargestComponent()],
    ).sample(seed=seed)


def dense(network):
    """Whether each pair is linked, and its probability."""
    upper = np.triu_indices(network.nodes, 1)
    return network.to_scipy().toarray()[upper] > 0, network.probabilities()[upper]


def dense_log_likelihood(network):
    links, chances = dense(network)
    return np.log(np.where(links, chances, 1 - chances)).sum()
