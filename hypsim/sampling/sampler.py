"""Choosing the sampler for a set of nodes."""

from hypsim.arrays import Floats
from hypsim.kernels.model import Model
from hypsim.sampling.all_pairs import AllPairsSampler
from hypsim.sampling.base import Sampler
from hypsim.sampling.tree_sampler import TreeSampler

_TREE_FROM = 256  # Below this, visiting every pair is quicker than tabulating the kernel.


def sampler_for(model: Model, positions: Floats, kappa: Floats) -> Sampler:
    """The quickest exact sampler for these nodes. It then serves the model under any μ."""
    tree = TreeSampler.build(model, positions, kappa) if len(kappa) >= _TREE_FROM else None
    return tree or AllPairsSampler(positions, kappa)
