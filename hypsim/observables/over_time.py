"""An observable at snapshots of one growth."""

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import numbers_field
from hypsim.errors import InputError, located
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.parts import Parts
from hypsim.results import Curve, Measurement
from hypsim.transforms.snapshot import as_of, check_time

_FIRST_TIME = 100
_TIMES_PER_DECADE = 3


@attrs.frozen(kw_only=True)
class OverTime(Observable):
    """Another observable at snapshots of a single growth.

    Each of its numbers becomes a curve against time. A curve or a matrix is kept for each time, as
    `name.time`.

    observable: the other observable, such as { type = "clustering" }.
    times: the times of the snapshots. Node t is born at the time t. By default there are three to
        a decade, from 100 to the end.
    """

    observable: Observable = attrs.field()
    times: Floats | None = numbers_field()

    @observable.validator
    def _is_plain_observable(self, _: object, value: object) -> None:
        if not isinstance(value, Observable):
            raise InputError(f"must be an observable, not {value!r}.", "observable")
        if value.on is not None:
            raise InputError("would be ignored. Give it to 'over_time' itself.", "observable.on")

    def needs(self) -> frozenset[str]:
        return self.observable.needs() | {"birth_times"}

    def check(self, parts: Parts) -> None:
        for time in () if self.times is None else self.times.ravel():
            with located("times"):
                check_time(float(time), parts)
        with located("observable"):
            self.observable.check(parts)

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, Measurement]:
        numbers: dict[str, dict[float, float]] = {}
        others: dict[str, Measurement] = {}
        for time in np.unique(_default_times(network) if self.times is None else self.times):
            for column, value in self.observable.columns(as_of(network, time), rng).items():
                key = column.removeprefix(self.observable.title).removeprefix(".")
                if isinstance(value, int | float):
                    numbers.setdefault(key, {})[time] = value
                else:
                    others[f"{key}.{time:.12g}".removeprefix(".")] = value
        for key, series in numbers.items():
            label = f"{self.observable.title}.{key}".removesuffix(".")
            others[key] = Curve(list(series), list(series.values()), "time", label)
        return others


def _default_times(network: Network) -> Floats:
    end = network.info.get("time", network.nodes)
    steps = np.arange(_TIMES_PER_DECADE * np.log10(end / _FIRST_TIME))
    times = np.round(_FIRST_TIME * 10 ** (steps / _TIMES_PER_DECADE))
    return np.append(times[times < end], end)
