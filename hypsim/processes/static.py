"""The static model: every pair is linked independently."""

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.calibration.mean_degree import solve_mu
from hypsim.calibration.nodes import BYTES_A_NODE, calibrate_nodes, check_kernel
from hypsim.errors import InputError, located
from hypsim.kernels.model import Model, least_positive
from hypsim.machine import thread_map
from hypsim.network import Network, SimpleEdges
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
        targets = {"target_degrees"} if _calibration(parts) == "nodes" else set()
        return super().provides(parts) | {"probabilities", "latent_degrees", "radii", *targets}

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
        if "degrees" in self.uses(parts) and _calibration(parts) == "nodes":
            with located("degrees.calibrate"):
                check_kernel(first_model(parts))

    def memory(self, parts: Parts) -> float:
        calibrating = BYTES_A_NODE * parts.nodes if _calibration(parts) == "nodes" else 0
        return super().memory(parts) + calibrating

    def expected_edges(self, parts: Parts) -> float:
        given_mu = parts.kernel.mu is not None and _calibration(parts) != "nodes"
        if given_mu or "degrees" not in self.uses(parts):
            return 0.0
        return parts.nodes * parts.degrees.mean_degree / 2

    def grow(self, parts: Parts, streams: Streams) -> Network:
        model = first_model(parts)
        if _calibration(parts) == "nodes":
            return self._grow_to_targets(parts, streams, model)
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
            edges=lambda: SimpleEdges(sampler.edges(model, streams.rng(purpose="edges"))),
            positions=placement.positions,
            latent_degrees=kappa,
            labels=placement.labels,
            node_data=placement.node_data,
            model=model,
            notes=notes,
        )

    def _grow_to_targets(self, parts: Parts, streams: Streams, model: Model) -> Network:
        placement = parts.place(streams)
        positions, degrees = placement.positions, parts.degrees
        with located("degrees.calibrate"):
            targets, redraws = degrees.targets(parts.nodes, streams.rng("degrees"), model)
            model, kappa, error = calibrate_nodes(model, positions, targets, degrees.tolerance)
        return Network(
            nodes=parts.nodes,
            edges=lambda: sampler_for(model, positions, kappa).edges(
                model, streams.rng(purpose="edges")
            ),
            positions=positions,
            latent_degrees=kappa,
            labels=placement.labels,
            node_data={**placement.node_data, "target_degrees": targets},
            model=model,
            info={"calibration_error": error, "target_redraws": redraws},
        )

    def _kappa(self, parts: Parts, streams: Streams, model: Model) -> Floats:
        if "degrees" not in self.uses(parts):
            return np.ones(parts.nodes)
        return parts.degrees.draw(parts.nodes, streams.rng("degrees"), model)


def first_model(parts: Parts) -> Model:
    """The model before any calibration."""
    return Model(
        space=parts.space,
        kernel=parts.kernel,
        radius=parts.space.radius(parts.nodes),
        mu=_stated_mu(parts) or 1 / parts.degrees.mean_degree,
    )


def _calibration(parts: Parts) -> str:
    kernel = parts.kernel
    if "degrees" in parts.given and (kernel.uses_kappa or kernel.uses_mu):
        return parts.degrees.calibrate
    return "none"


def _stated_mu(parts: Parts) -> float | None:
    if not parts.kernel.uses_mu:
        return 1.0
    return parts.kernel.mu or parts.kernel.closed_form_mu(parts.space, parts.degrees.mean_degree)
