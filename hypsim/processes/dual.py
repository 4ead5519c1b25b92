"""The static hyperbolic model that is dual to preferential attachment."""

from typing import TYPE_CHECKING

import attrs
import numpy as np

from hypsim.calibration.mean_degree import solve_mu
from hypsim.component import one_of
from hypsim.errors import InputError, located
from hypsim.kernels.base import has_formula
from hypsim.kernels.distance import PowerLaw
from hypsim.kernels.dual import HyperbolicDecay
from hypsim.kernels.model import Model
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.processes.births import BirthProcess
from hypsim.sampling.sampler import sampler_for
from hypsim.streams import Streams
from hypsim.theory.attachment import mean_field_degree, predicted_mu

if TYPE_CHECKING:
    from hypsim.simulation import Simulation


@attrs.frozen(kw_only=True)
class StaticDual(BirthProcess):
    """The static twin of attachment by the kernel `power_law`, whose γ it reads.

    Birth times t are uniform from 1 to N + 1, and give the radii r = ln t / (2γ). Each pair is
    linked independently, with p = min(1, μ exp(−γd)) at the exact hyperbolic distance d.

    mu: "solved" makes the expected mean degree 2m. "predicted" takes the μ of the limit N → ∞.
    """

    mu: str = attrs.field(default="solved", validator=one_of("solved", "predicted"))

    def provides(self, parts: Parts) -> frozenset[str]:
        has = super().provides(parts) | {"probabilities", "latent_degrees"}
        return has | ({"radii"} if self._gamma(parts) else set())

    def check(self, parts: Parts) -> None:
        super().check(parts)
        self.require_sphere(parts)
        self._gamma(parts)
        if self.mu == "solved" and 2 * self.links >= parts.nodes - 1:
            raise InputError(
                f"a mean degree of {2 * self.links} needs more than {parts.nodes} nodes. Keep it "
                f"below (nodes − 1)/2 = {(parts.nodes - 1) / 2:g}.",
                "process.links",
            )

    def grow(self, parts: Parts, streams: Streams) -> Network:
        network, gamma, end = self.unlinked(parts, streams), self._gamma(parts), parts.nodes + 1
        births = np.sort(streams.rng("layout", "birth times").uniform(1, end, parts.nodes))
        kappa = mean_field_degree(births, end, self.links)
        predicted = float(predicted_mu(gamma, parts.space.dimension, self.links))
        central = float(mean_field_degree(1, end, self.links))
        model = Model(
            space=parts.space,
            kernel=HyperbolicDecay(gamma=gamma, central_degree=central),
            radius=parts.space.radius(parts.nodes),
            mu=predicted,
            kappa_min=self.links,
        )
        assert network.positions is not None
        sampler = sampler_for(model, network.positions, kappa)
        notes: tuple[str, ...] = ()
        if self.mu == "solved":
            with located("process.links"):
                model, notes = solve_mu(sampler, model, 2 * self.links, streams.rng(purpose="mu"))
        radii = {"radii": model.radii(kappa)} if gamma else {}
        return network.replace(
            edges=lambda: sampler.edges(model, streams.rng(purpose="edges")),
            latent_degrees=kappa,
            node_data={**network.node_data, "birth_times": births, **radii},
            model=model,
            info={"time": end, "predicted_mu": predicted, "mu_ratio": model.mu / predicted},
            notes=notes,
        )

    def _gamma(self, parts: Parts) -> float:
        if not has_formula(parts.kernel, PowerLaw):
            raise InputError(
                f"the process {self.type_name()!r} is the dual of attachment by 'power_law' only, "
                f"not by the kernel {parts.kernel.type_name()!r}.",
                "kernel.type",
            )
        return parts.kernel.gamma_at(parts.space.dimension)


def dual(simulation: "Simulation", mu: str = "solved") -> "Simulation":
    """The simulation on the other side of the duality. One seed gives both the same positions.

    `mu` is that of the static side.
    """
    process = simulation.process
    if type(process) is StaticDual:
        return attrs.evolve(simulation, process=PreferentialAttachment(links=process.links))
    if type(process) is PreferentialAttachment:
        return attrs.evolve(simulation, process=StaticDual(links=process.links, mu=mu))
    raise InputError(
        f"{process.type_name()!r} has no dual. Use 'preferential_attachment' or 'static_dual'.",
        "process.type",
    )
