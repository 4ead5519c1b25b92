"""Inferring a network's geometry, and drawing twins from it."""

import logging
from typing import Any

import attrs
import numpy as np

from hypsim.component import number, whole
from hypsim.embedding.fit import fit_model
from hypsim.errors import InputError, refuse_unknown
from hypsim.io.read import read_network
from hypsim.kernels.fermi import Fermi
from hypsim.machine import thread_limit
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.sampling.sampler import sampler_for
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.base import Transform
from hypsim.transforms.hold_out import FITTED
from hypsim.transforms.largest_component import largest_component_nodes


@attrs.frozen(kw_only=True)
class Embed(Transform):
    """Infer positions on S^D, latent degrees, β and μ from the edges, by likelihood.

    The result has the kernel `fermi`. A disconnected network gives its largest component.

    dimension: D. The circle has D = 1.
    beta: hold β at this value. By default it is inferred.
    steps: the steps of the ascent. Time grows in proportion, and the fit improves slowly.
    """

    dimension: int = attrs.field(default=1, validator=whole(at_least=1, at_most=16))
    beta: float | None = attrs.field(default=None, validator=number(at_least=0.1, at_most=160))
    steps: int = attrs.field(default=500, validator=whole(at_least=50))

    def provides(self, before: frozenset[str]) -> frozenset[str]:
        return before | {"positions", "latent_degrees", "radii", "probabilities", FITTED}

    def parts_after(self, parts: Parts) -> Parts:
        fitted = {"space": Sphere(dimension=self.dimension), "kernel": Fermi(beta=self.beta or 1)}
        return Parts(parts.given | fitted)

    def apply(self, network: Network, rng: np.random.Generator) -> Network:
        kept = network.subgraph(largest_component_nodes(network))
        if kept.nodes < network.nodes:
            note = (
                f"The network is disconnected. Its largest component is embedded: {kept.nodes:,} "
                f"of {network.nodes:,} nodes, and {len(kept.edges):,} of {len(network.edges):,} "
                "edges."
            )
            kept = kept.replace(notes=(*kept.notes, note))
        fitted = fit_model(kept, Sphere(dimension=self.dimension), self.beta, self.steps, rng)
        return fitted.replace(info={**fitted.info, FITTED: "edges"})


@attrs.frozen(kw_only=True)
class Twin(Transform):
    """Draw new edges from the network's own pair probabilities, on the same nodes."""

    requires = ("probabilities",)

    def provides(self, before: frozenset[str]) -> frozenset[str]:
        return before - {FITTED}

    def apply(self, network: Network, rng: np.random.Generator) -> Network:
        model, positions, kappa = network.geometry()
        info = {key: value for key, value in network.info.items() if key != FITTED}
        edges = sampler_for(model, positions, kappa).edges(model, rng)
        return network.replace(edges=edges, info=info)


def embed(source: Any, *, seed: int | None = None, jobs: int | None = None, **keys: Any) -> Network:
    """Embed a Network, or anything that `read_network` takes, with the keys of `Embed`."""
    refuse_unknown(keys, attrs.fields_dict(Embed))
    transform, network = Embed(**keys), read_network(source)
    with thread_limit(jobs):
        embedded = transform.apply(network, _rng(seed))
    for note in embedded.notes[len(network.notes) if source is network else 0 :]:
        logging.getLogger("hypsim").warning(note)
    return embedded.replace(parent=network, stage=transform.title)


def twin(network: Network, *, seed: int | None = None) -> Network:
    """A synthetic twin of an embedded network, or of any other with pair probabilities."""
    drawn = Twin().apply(network, _rng(seed))
    return drawn.replace(parent=network, stage=Twin.type_name())


def _rng(seed: int | None) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"must be a whole number, 0 or more, not {seed!r}.", "seed") from None
