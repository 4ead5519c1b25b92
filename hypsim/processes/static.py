"""The static model: every pair is linked independently."""

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.calibration.mean_degree import solve_mu
from hypsim.errors import ComponentError, InputError, located
from hypsim.kernels.model import Model, least_positive
from hypsim.machine import thread_map
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.processes.base import GrowthProcess
from hypsim.sampling.sampler import sampler_for
from hypsim.streams import Streams


@attrs.frozen(kw_only=True)
class Static(GrowthProcess):
    """Each pair is linked independently, with the kernel's weight as its probability."""

    def uses(self, parts: Parts) -> frozenset[str]:
        kernel = parts.kernel
        needs_degrees = kernel.uses_kappa or (kernel.uses_mu and kernel.mu is None)
        return super().uses(parts) | ({"degrees"} if needs_degrees else set())

    def provides(self, parts: Parts) -> frozenset[str]:
        return super().provides(parts) | {"probabilities", "latent_degrees", "radii"}

    def check(self, parts: Parts) -> None:
        kernel = parts.kernel
        named = f"the kernel {kernel.type_name()!r}"
        if not kernel.is_probability:
            raise InputError(
                f"the process {self.type_name()!r} needs a probability, but {named} gives a "
                "weight. Choose another kernel, or a process that attaches by weight.",
                "kernel.type",
            )
        if _calibration(parts) == "mean" and not kernel.uses_mu:
            raise InputError(f'{named} has no μ to solve for. Use "none".', "degrees.calibrate")
        if _calibration(parts) == "mean" and kernel.mu is not None:
            mend = 'Remove it, or set degrees.calibrate = "none".'
            raise InputError(f"would be ignored, because μ is solved for. {mend}", "kernel.mu")
        if _calibration(parts) == "none" and _stated_mu(parts) is None:
            mend = 'Give it, or set degrees.calibrate = "mean".'
            raise InputError(f"is missing, and {named} has no closed form. {mend}", "kernel.mu")

    def expected_edges(self, parts: Parts) -> float:
        if "degrees" not in self.uses(parts) or parts.kernel.mu is not None:
            return 0.0
        return parts.nodes * parts.degrees.mean_degree / 2

    def grow(self, parts: Parts, streams: Streams) -> Network:
        model = Model(
            space=parts.space,
            kernel=parts.kernel,
            radius=parts.space.radius(parts.nodes),
            mu=_stated_mu(parts) or 1 / parts.degrees.mean_degree,
        )
        draws: list[Callable[[], Any]] = [
            partial(parts.place, streams),
            partial(self._kappa, parts, streams, model),
        ]
        placement, kappa = thread_map(lambda draw: draw(), draws)
        model = attrs.evolve(model, kappa_min=least_positive(kappa))
        sampler = sampler_for(model, placement.positions, kappa)
        notes: tuple[str, ...] = ()
        if _calibration(parts) == "mean":
            with located("degrees.mean"):
                rng = streams.rng(purpose="mu")
                mean, uniform = parts.degrees.mean_degree, parts.layout.is_uniform
                model, notes = solve_mu(sampler, model, mean, rng, uniform=uniform)
        return Network(
            nodes=parts.nodes,
            edges=lambda: sampler.edges(model, streams.rng(purpose="edges")),
            positions=placement.positions,
            latent_degrees=kappa,
            labels=placement.labels,
            node_data=placement.node_data,
            model=model,
            notes=notes,
        )

    def _kappa(self, parts: Parts, streams: Streams, model: Model) -> Floats:
        if "degrees" not in self.uses(parts):
            return np.ones(parts.nodes)
        kappa = np.asarray(parts.degrees.sample(parts.nodes, streams.rng("degrees"), model), float)
        if kappa.shape != (parts.nodes,) or not 0 <= kappa.min() <= kappa.max() < np.inf:
            wanted = f"one finite number, 0 or more, for each of the {parts.nodes} nodes"
            raise ComponentError(f"must give {wanted}.", parts.degrees)
        return kappa


def _calibration(parts: Parts) -> str:
    kernel = parts.kernel
    if "degrees" in parts.given and (kernel.uses_kappa or kernel.uses_mu):
        return parts.degrees.calibrate
    return "none"


def _stated_mu(parts: Parts) -> float | None:
    if not parts.kernel.uses_mu:
        return 1.0
    return parts.kernel.mu or parts.kernel.closed_form_mu(parts.space, parts.degrees.mean_degree)
