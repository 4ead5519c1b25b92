"""What renormalisation and its inverse share: blocks of nodes, and the model's flow."""

from abc import ABC, abstractmethod

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.calibration.mean_degree import solve_mu
from hypsim.compiled.partition import sort_into_blocks
from hypsim.component import one_of
from hypsim.errors import InputError
from hypsim.kernels.base import ConnectionKernel
from hypsim.kernels.fermi import ThermalKernel, is_fermi_law
from hypsim.kernels.model import Model, least_positive
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.sampling.sampler import sampler_for
from hypsim.spaces.base import Space
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.base import Transform

_OF_ONE_SCALE = frozenset({"target_degrees", "hold_out"})
"""Node data that has no meaning once nodes have merged or split."""

_HARD = 1e12  # Stands for β = ∞. The sum of such powers is then the largest one.


@attrs.frozen(kw_only=True)
class ScaleChange(Transform, ABC):
    """A transform that merges or splits the nodes of an S^D network. Write `rescale`.

    calibrate: "mean" then solves for the μ whose expected mean degree is the real one. "none"
        keeps the μ of the formulas, which take a block to be a point.
    """

    requires = ("edges", "probabilities")

    calibrate: str = attrs.field(
        default="mean", validator=one_of("mean", "none"), metadata={"seeds": False}
    )

    @abstractmethod
    def rescale(self, network: Network, rng: np.random.Generator) -> Network:
        """The network at its new scale."""

    def check(self, parts: Parts) -> None:
        if {"kernel", "space"} <= parts.given.keys():
            _checked_kernel(parts.kernel, parts.space)

    def provides(self, before: frozenset[str]) -> frozenset[str]:
        return before - _OF_ONE_SCALE | {"parent_nodes"}

    def apply(self, network: Network, rng: np.random.Generator) -> Network:
        result = self.rescale(network, rng)
        if self.calibrate == "none" or not len(result.edges):
            return result
        model, positions, kappa = result.geometry()
        try:
            sampler = sampler_for(model, positions, kappa)
            model, notes = solve_mu(sampler, model, result.degrees.mean(), rng)
        except InputError:
            notes = (f"No μ gives the mean degree after {self.title!r}, so it is not solved for.",)
        return result.replace(model=model, notes=result.notes + notes)


def _checked_kernel(kernel: ConnectionKernel, space: Space) -> ThermalKernel:
    if not is_fermi_law(kernel) or not isinstance(space, Sphere):
        raise InputError(
            "needs the kernel 'fermi' or 'hyperbolic' on a sphere, but the network has "
            f"{kernel.type_name()!r} on {space.type_name()!r}. Use one of those, or put the "
            "transform 'embed' first."
        )
    return kernel


def additive_power(model: Model) -> float:
    """The power of κ that adds up when nodes merge: β/D, or 1 in the hot regime."""
    beta = _checked_kernel(model.kernel, model.space).beta_at(model.space.dimension)
    return min(beta / model.kappa_power, _HARD)


def rescaled(model: Model, growth: float, kappa: Floats) -> Model:
    """The model for `growth` times as many nodes: R keeps their density, and μ^(1/b)/R is kept."""
    stretch = growth ** (1 / model.space.dimension)
    return attrs.evolve(
        model,
        radius=model.radius * stretch,
        mu=model.mu * stretch**model.kappa_power,
        kappa_min=least_positive(kappa),
    )


def nearby_blocks(positions: Floats, size: int) -> Integers:
    """Each node's block of `size` near neighbours. The last block may be smaller."""
    order = np.arange(len(positions))
    if positions.shape[1] == 2:
        order = np.argsort(np.arctan2(positions[:, 1], positions[:, 0]))
    else:
        sort_into_blocks(positions.copy(), order, size)
    blocks = np.empty_like(order)
    blocks[order] = np.arange(len(order)) // size
    return blocks


def block_sums(blocks: Integers, rows: Floats) -> Floats:
    """The sum of each block's rows."""
    return np.column_stack([np.bincount(blocks, column) for column in rows.T])


def inherited(network: Network, sources: Integers) -> Network:
    """Unlinked nodes that have the labels and node data of some of a network's nodes."""
    lasting = network.node_data.keys() - _OF_ONE_SCALE - {"radii"}
    node_data = {key: values for key, values in network.node_data.items() if key in lasting}
    return network.replace(edges=[], node_data=node_data, data={}).subgraph(sources)


def distinct_edges(ends: Integers, count: int) -> Integers:
    """The pairs among `count` nodes, each once, without loops."""
    low, high = np.minimum(*ends.T), np.maximum(*ends.T)
    keys = np.sort((low * count + high)[low < high])
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], count))
