"""A grown network as it was at an earlier time."""

import math
from collections.abc import Collection
from typing import ClassVar

import attrs
import numpy as np

from hypsim.component import number
from hypsim.errors import InputError, located
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.transforms.base import Transform


def as_of(network: Network, time: float) -> Network:
    """The nodes born by a time, and their links.

    A grown network's `info` holds its `time`. If its radii drift, `radial_drift` is how far they
    move for each unit of ln t, and they move back.
    """
    now = network.info.get("time", math.inf)
    if time > now:
        raise InputError(f"the time {time:g} is after this stage's own, {now:g}. Lower it.")
    born = network.birth_times <= time
    if not born.any():
        first = network.birth_times.min()
        raise InputError(f"the time {time:g} is before the first birth, at {first:g}. Raise it.")
    past = network.subgraph(born)
    node_data = dict(past.node_data)
    if "radial_drift" in network.info and past.model is None:  # An embedding has its own radii.
        node_data["radii"] = past.radii + network.info["radial_drift"] * math.log(time / now)
    return past.replace(node_data=node_data, info={**past.info, "time": time})


def check_time(time: float, parts: Parts) -> None:
    """Refuse a time outside the growth."""
    end = parts.given.get("nodes", math.inf)
    if not 1 <= time <= end:
        raise InputError(f"must be from 1 to nodes = {end}, not {time:g}.")


@attrs.frozen(kw_only=True)
class Snapshot(Transform):
    """The network as it was at an earlier time of the same growth.

    time: the time. Node t is born at the time t, so it is also the number of nodes.
    """

    requires: ClassVar[Collection[str]] = ("birth_times",)

    time: float = attrs.field(validator=number(at_least=1))

    def check(self, parts: Parts) -> None:
        with located("time"):
            check_time(self.time, parts)

    def apply(self, network: Network, rng: np.random.Generator) -> Network:
        return as_of(network, self.time)
