"""Popularity × similarity optimisation."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.targets import edges_to
from hypsim.component import number
from hypsim.errors import InputError
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.processes.births import BirthProcess, first_targets
from hypsim.sampling.pso import link_nearest
from hypsim.spaces.sphere import Sphere
from hypsim.streams import Streams
from hypsim.theory.attachment import mean_attraction

_HOTTEST = 8  # The T × D up to which e^d stays within floating point.


@attrs.frozen(kw_only=True)
class PSO(BirthProcess):
    """Popularity × similarity optimisation, in any dimension. On a clustered layout it is nPSO.

    Node t is born at r_t = 2 max(1, TD) ln t, and each older node s has then drifted out to
    b r_s + (1 − b) r_t, with b = 1 / (D(γ − 1)). At T = 0 it links to the m nearest. Otherwise it
    draws m without replacement, by 1 / (1 + exp((d − R_t) / 2T)).

    exponent: γ, the degree exponent. It is at least 1 + 1/D.
    temperature: T, at most 8/D. Clustering is strongest at 0, and vanishes with N from 1/D on.
    """

    exponent: float = attrs.field(default=2.5, validator=number(above=1))
    temperature: float = attrs.field(default=0.0, validator=number(at_least=0))

    def uses(self, parts: Parts) -> frozenset[str]:
        return super().uses(parts) - {"kernel"}

    def provides(self, parts: Parts) -> frozenset[str]:
        return super().provides(parts) | {"radii"}

    def check(self, parts: Parts) -> None:
        super().check(parts)
        self.require_sphere(parts)
        dimension = parts.space.dimension
        if self.exponent < 1 + 1 / dimension:
            raise InputError(
                f"must be at least 1 + 1/D = {1 + 1 / dimension:g}, not {self.exponent:g}. Below "
                "that, old nodes would drift inward.",
                "process.exponent",
            )
        if self.temperature * dimension > _HOTTEST:
            raise InputError(
                f"must be at most {_HOTTEST}/D = {_HOTTEST / dimension:g}, not "
                f"{self.temperature:g}. Above that, the distances overflow.",
                "process.temperature",
            )

    def memory(self, parts: Parts) -> float:
        return super().memory(parts) + 48 * parts.nodes

    def grow(self, parts: Parts, streams: Streams) -> Network:
        network, dimension = self.unlinked(parts, streams), parts.space.dimension
        fading = 1 / (dimension * (self.exponent - 1))
        spacing = 2 * max(1.0, self.temperature * dimension)
        radii = spacing * np.log(network.birth_times)

        def edges() -> Integers:
            assert network.positions is not None
            targets = first_targets(parts.nodes, self.links)
            cutoffs = self.cutoffs(network.birth_times, dimension)
            rng = streams.rng(purpose="edges")
            link_nearest(network.positions, radii, fading, cutoffs, self.temperature, targets, rng)
            return edges_to(targets)

        return network.replace(
            edges=edges,
            node_data={**network.node_data, "radii": fading * radii + (1 - fading) * radii[-1]},
            info={**network.info, "radial_drift": (1 - fading) * spacing},
        )

    def cutoffs(self, times: Floats, dimension: int) -> Floats:
        """R_t, at which the weights of uniform nodes add up to m as t → ∞.

        It falls to −∞ from either side of T = 1/D, which leaves the weight exp(−d/2T). At T = 0 it
        plays no part.
        """
        from scipy.special import exprel

        heat = self.temperature * dimension
        if heat == 0 or math.isclose(heat, 1):
            return np.full(len(times), -np.inf)
        if heat < 1:
            sphere = Sphere(dimension=dimension)
            share = 2**dimension * sphere.unit_ball / sphere.volume / np.sinc(heat)
        else:
            power = 0.5 / self.temperature
            share = 2**power * mean_attraction(power, dimension)
        log_time, decay = np.log(times), 1 / (self.exponent - 1)
        # The sum of s^(−Db) over the older nodes, as an integral. Node 1 has none, and no cutoff.
        older = np.maximum(log_time * exprel((1 - decay) * log_time), 0.1)
        log_reach = np.log(self.links / (share * older)) + (2 * dimension - decay) * log_time
        return 2 * max(1.0, heat) / dimension * log_reach
