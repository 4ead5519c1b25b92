"""A research extension: spatial attachment in which nodes differ in fitness."""

import attrs
import numpy as np

from hypsim import Component, Floats, Network, Observable, PreferentialAttachment, hookimpl, number


@attrs.frozen(kw_only=True)
class FitnessAttachment(PreferentialAttachment):
    """Attachment by η k f(θ), where each node has a fitness η with density ∝ (1 − η)^rarity.

    rarity: how scarce fit nodes are. At 0, fitness is uniform.
    """

    rarity: float = attrs.field(default=0.0, validator=number(at_least=0, at_most=1000))

    def fitness(self, network: Network, rng: np.random.Generator) -> Floats:
        return rng.beta(1, self.rarity + 1, network.nodes)


@attrs.frozen(kw_only=True)
class Condensation(Observable):
    """The share of all link ends that the fittest nodes hold.

    top: the fraction of the nodes that count as the fittest.
    """

    requires = ("edges", "fitness")

    top: float = attrs.field(default=0.01, validator=number(above=0, at_most=1))

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        fittest = network.fitness >= np.quantile(network.fitness, 1 - self.top)
        return network.degrees[fittest].sum() / network.degrees.sum()


@hookimpl
def hypsim_components() -> list[type[Component]]:
    return [FitnessAttachment, Condensation]
