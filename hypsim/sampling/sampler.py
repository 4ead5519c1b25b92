"""Choosing the sampler for a set of nodes."""

import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import ComponentError
from hypsim.kernels.model import Model
from hypsim.sampling.all_pairs import AllPairsSampler
from hypsim.sampling.base import Sampler
from hypsim.sampling.tree_sampler import TreeSampler

_PROBES = 256
_TREE_FROM = 256  # Below this, visiting every pair is quicker than tabulating the kernel.


def sampler_for(model: Model, positions: Floats, kappa: Floats) -> Sampler:
    """The quickest exact sampler for these nodes. It then serves the model under any μ."""
    _check_kappa_use(model, positions, kappa)
    tree = TreeSampler.build(model, positions, kappa) if len(kappa) >= _TREE_FROM else None
    return tree or AllPairsSampler(positions, kappa)


def _check_kappa_use(model: Model, positions: Floats, kappa: Floats) -> None:
    """The samplers meet a pair in either order, and trust `uses_kappa`."""
    some = slice(None, None, 1 + len(kappa) // _PROBES)
    first, second = kappa[some], kappa[some][::-1]
    # From long distances down to those of neighbours in any graph.
    shrink = np.geomspace(1, 1 / (1 + model.radius), len(first))
    distance = shrink * model.space.distance(positions[some], positions[some][::-1])
    if model.kernel.uses_kappa:
        other, fault = (second, first), "changes when kappa1 and kappa2 are swapped. It must not."
    else:
        other, fault = (first + 1, second + 1), "depends on κ, so it needs uses_kappa = True."
    weights = model.weights(distance, first, second)
    if (np.abs(weights - model.weights(distance, *other)) > 1e-6 * weights + 1e-12).any():
        raise ComponentError(fault, model.kernel)
