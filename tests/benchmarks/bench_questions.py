"""Cycles, dimension detection, renormalisation and branching."""

import numpy as np

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.observables.cycles import Cycles
from hypsim.observables.dimension import Dimension
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.branch import Branch
from hypsim.transforms.renormalise import Renormalise
from tests.benchmarks.harness import Line, seconds, shown, under


def drawn(nodes, dimension, exponent=2.5, coldness=2.5):
    network = Simulation(
        nodes=nodes,
        space=Sphere(dimension=dimension),
        degrees=Pareto(mean=10, exponent=exponent),
        kernel=Fermi(beta_per_dimension=coldness),
    ).sample(seed=1)
    return network.replace(edges=network.edges)


def timed(method, network):
    """One call, after one on a small network has loaded the compiled code."""
    method(drawn(500, 2), np.random.default_rng(0))
    return seconds(lambda seed: method(network, np.random.default_rng(seed)), repeats=1)


def lines():
    for dimension, exponent, coldness in [(1, 2.3, 1.5), (4, 2.3, 1.5), (4, 3.5, 4)]:
        case = f"dimension, N = 3,000, D = {dimension}, γ = {exponent}, β/D = {coldness}"
        yield under(
            case, timed(Dimension().measure, drawn(3000, dimension, exponent, coldness)), 30
        )
    for dimension in (1, 3):
        network = drawn(10**6, dimension)
        yield under(
            f"renormalise, N = 10⁶, D = {dimension}", timed(Renormalise().apply, network), 30
        )
        grow, seed = Branch(layers=10, inflation=1.15), drawn(1000, dimension)
        yield under(f"branch, N = 10³ to 10⁶, D = {dimension}", timed(grow.apply, seed), 30)
    yield Line("cycles, N = 10⁶, D = 3, γ = 2.5", shown(timed(Cycles().measure, network)))
