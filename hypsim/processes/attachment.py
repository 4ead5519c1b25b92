"""Preferential attachment in a space."""

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.compiled.targets import edges_to
from hypsim.errors import ComponentError, InputError
from hypsim.kernels.base import has_formula
from hypsim.kernels.distance import PowerLaw
from hypsim.kernels.model import Model
from hypsim.network import Network, SimpleEdges
from hypsim.parts import Parts
from hypsim.processes.births import BirthProcess, first_targets
from hypsim.sampling.attachment import attach_nodes
from hypsim.spaces.sphere import Sphere
from hypsim.streams import Streams
from hypsim.theory.attachment import birth_to_radius

_FITNESS_RANGE = 1e-100, 1e100  # So that no sum of weights overflows.


@attrs.frozen(kw_only=True)
class PreferentialAttachment(BirthProcess):
    """Each newborn links to m older nodes, drawn without replacement by k f(θ).

    k is the older node's degree, and f the kernel's weight. Growth starts from a complete graph on
    m + 1 nodes. Nodes with an infinite f are drawn first, by degree. A newborn with fewer than m
    nodes in range links to just those, and a node with no links attracts as if it had one.

    With the kernel `power_law` and γ > 0, nodes have the radii that they have in the static dual.
    """

    def fitness(self, network: Network, rng: np.random.Generator) -> Floats | None:
        """Override this to multiply each node's k f(θ) by a positive number of its own.

        `network` has the nodes, with their positions, labels and birth times, but no edges yet.
        """
        return None

    def provides(self, parts: Parts) -> frozenset[str]:
        has = super().provides(parts) | ({"radii"} if _dual_gamma(parts) else set())
        overridden = type(self).fitness is not PreferentialAttachment.fitness
        return has | ({"fitness"} if overridden else set())

    def check(self, parts: Parts) -> None:
        super().check(parts)
        kernel = parts.kernel
        if kernel.uses_kappa:
            raise InputError(
                f"the process {self.type_name()!r} has no latent degrees, but the kernel "
                f"{kernel.type_name()!r} uses them. Choose a kernel of the distance alone, such "
                "as 'power_law'. Your own can subclass DistanceKernel.",
                "kernel.type",
            )
        if kernel.uses_mu and kernel.mu is None:
            raise InputError(
                "is missing, and attachment does not solve for it. Give it.", "kernel.mu"
            )

    def memory(self, parts: Parts) -> float:
        return super().memory(parts) + 64 * parts.nodes

    def grow(self, parts: Parts, streams: Streams) -> Network:
        network = self.unlinked(parts, streams)
        fitness = self._checked(self.fitness(network, streams.rng(purpose="fitness")), parts.nodes)
        model = Model(
            space=parts.space,
            kernel=parts.kernel,
            radius=parts.space.radius(parts.nodes),
            mu=parts.kernel.mu or 1.0,
        )
        targets = first_targets(parts.nodes, self.links)
        assert network.positions is not None
        attach_nodes(model, network.positions, fitness, targets, streams.rng(purpose="edges"))
        short = np.count_nonzero(targets[self.links :, -1] < 0)
        note = (
            f"{short:,} nodes had fewer than {self.links} older nodes in range, and so fewer links."
        )
        node_data = dict(network.node_data)
        if fitness is not None:
            node_data["fitness"] = fitness
        if gamma := _dual_gamma(parts):
            node_data["radii"] = birth_to_radius(network.birth_times, gamma)
        return network.replace(
            edges=SimpleEdges(edges_to(targets)),
            node_data=node_data,
            notes=(note,) if short else (),
        )

    def _checked(self, fitness: Floats | None, nodes: int) -> Floats | None:
        if fitness is None:
            return None
        fitness = np.asarray(fitness, float)
        least, most = _FITNESS_RANGE
        if fitness.shape != (nodes,) or not least <= fitness.min() <= fitness.max() <= most:
            wanted = f"one fitness from {least:g} to {most:g} for each of the {nodes} nodes"
            raise ComponentError(f"must give {wanted}.", self)
        return fitness


def _dual_gamma(parts: Parts) -> float:
    """The γ that maps birth times to radii, or 0 if there is no such map."""
    if has_formula(parts.kernel, PowerLaw) and isinstance(parts.space, Sphere):
        return parts.kernel.gamma_at(parts.space.dimension)
    return 0.0
