"""Solving for the μ that gives the drawn nodes the expected mean degree asked for."""

import math
from collections.abc import Callable

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import InputError
from hypsim.kernels.model import Model
from hypsim.sampling.base import Sampler, Stratum, TooManyPairs

TOLERANCE = 0.01
_STANDARD_ERROR = TOLERANCE / 4.5
_PILOT_PAIRS = 4000
_ALL_PAIRS_UP_TO = 200
_LOG_MU_RANGE = 230.0

Point = tuple[float, float]
"""ln μ, and the log of the expected edges over the wanted ones."""


@attrs.frozen(eq=False)
class _Survey:
    """Weighted pairs that estimate the expected number of edges, at or below one μ."""

    model: Model
    distance: Floats
    kappa: Floats
    stands_for: Floats
    strata: list[Stratum]

    @classmethod
    def of(cls, strata: list[Stratum], sampler: Sampler, model: Model) -> "_Survey":
        pairs = np.concatenate([stratum.pairs for stratum in strata])
        sizes = [len(stratum.pairs) for stratum in strata]
        boost, stride = np.repeat([stratum[1:] for stratum in strata], sizes, axis=0).T
        distance, kappa = sampler.distances(model, pairs), sampler.kappa.take(pairs.T)
        if np.isfinite(boost).all():
            stride = stride / np.minimum(boost * model.weights(distance, *kappa), 1.0)
        return cls(model, distance, kappa, stride, strata)

    def terms(self, log_mu: float) -> Floats:
        model = attrs.evolve(self.model, mu=math.exp(log_mu))
        return model.weights(self.distance, *self.kappa) * self.stands_for

    def variance(self, terms: Floats) -> float:
        """The variance of the terms' sum, from the choice of pairs and the choice of nodes."""
        total, start = 0.0, 0
        for pairs, _, stride in self.strata:
            part = slice(start, start := start + len(pairs))
            total += float(np.sum(terms[part] ** 2 * (1 - 1 / self.stands_for[part])))
            if stride > 1 and len(pairs):
                # Pairs from one node come and go together. Neighbouring nodes are alike, so
                # take the spread between nodes, less what the pairs alone explain.
                _, node = np.unique(pairs[:, 0], return_inverse=True)
                spread = np.var(sums := np.bincount(node, terms[part])) * len(sums)
                total += max(float(spread - np.sum(terms[part] ** 2)), 0.0)
        return total


def solve_mu(
    sampler: Sampler, model: Model, mean_degree: float, rng: np.random.Generator
) -> tuple[Model, tuple[str, ...]]:
    """The model with μ solved for, starting from its own, and any note for the user.

    A sample of pairs is drawn at a μ a little too large. It then estimates the expected number of
    edges at any smaller μ. Samples grow until the standard error is well within the tolerance.
    """
    nodes = len(sampler.kappa)
    wanted = nodes * mean_degree / 2
    origin = math.log(model.mu)

    def at(log_mu: float) -> Model:
        return attrs.evolve(model, mu=math.exp(log_mu))

    def miss(edges: float) -> float:
        return math.log(max(edges / wanted, 1e-9))

    def search(point: Point, measure: Callable[[float], float], low: float, high: float) -> Point:
        """Find a ln μ whose miss lies between `low` and `high`."""
        below, above = _bracket(measure, point, (low + high) / 2, (high - low) / 2, origin)
        return below if below == above else above

    share = min(_PILOT_PAIRS / wanted, 4.0)
    ceiling, headroom = origin + 0.3, 0.6
    surveys: dict[float, _Survey] = {}

    def surveyed(log_mu: float) -> float:
        """Survey the pairs at this μ. One that is far too large is cut short."""
        surveys.clear()
        limit = 4 * wanted * share + 1000
        try:
            strata = sampler.survey(at(log_mu), rng, share, limit)
        except TooManyPairs:
            return math.inf
        surveys[log_mu] = _Survey.of(strata, sampler, at(log_mu))
        return miss(surveys[log_mu].terms(log_mu).sum())

    while True:
        if nodes <= _ALL_PAIRS_UP_TO:
            everything = Stratum(np.column_stack(np.triu_indices(nodes, 1)), math.inf, 1)
            survey = _Survey.of([everything], sampler, model)
            start = origin, miss(survey.terms(origin).sum())
        else:
            start = search((ceiling, surveyed(ceiling)), surveyed, 0.0, 2 * headroom)
            if start[0] not in surveys:
                raise _unreachable(mean_degree, start[1])
            survey = surveys[start[0]]
        below, above = _bracket(
            lambda log_mu, survey=survey: miss(survey.terms(log_mu).sum()),  # type: ignore[misc]
            start,
            0.0,
            TOLERANCE / 50,
            origin,
        )
        log_mu, missed = min(below, above, key=lambda point: abs(math.expm1(point[1])))
        error = math.sqrt(survey.variance(survey.terms(log_mu))) / wanted
        if error <= _STANDARD_ERROR:
            break
        # The variance falls at least as fast as 1/share.
        share *= max(1.2 * (error / _STANDARD_ERROR) ** 2, 1.5)
        slope = (start[1] - missed) / (start[0] - log_mu) if start[0] > log_mu else 1.0
        ceiling = log_mu + (4 * error + 0.01) / min(max(slope, 0.05), 1.0)
    if abs(math.expm1(missed)) <= TOLERANCE / 2:
        return at(log_mu), ()
    if below == above:
        raise _unreachable(mean_degree, missed)
    return at(log_mu), (
        f"No μ gives a mean degree of {mean_degree:g} on these nodes. The nearest attainable "
        f"value, {mean_degree * math.exp(missed):.4g}, is used.",
    )


def _unreachable(mean_degree: float, missed: float) -> InputError:
    if missed > 0:
        return InputError(
            f"no μ gives a mean degree as low as {mean_degree:g}, because nodes that coincide "
            "link at any μ. Spread the nodes, or raise the mean."
        )
    return InputError(
        f"no μ gives a mean degree as high as {mean_degree:g} with this kernel and these nodes. "
        "Lower the mean."
    )


def _bracket(
    measure: Callable[[float], float], start: Point, aim: float, within: float, origin: float
) -> tuple[Point, Point]:
    """Find where a rising function is `aim`, by secants that fall back on bisection.

    Returns one point twice if it is close enough, or if the range ends there. Returns the two
    sides if the function jumps over the aim.
    """
    below: Point | None = None
    above: Point | None = None
    point, previous, stride = start, None, 1.0
    for attempt in range(400):
        place, value = point
        if abs(value - aim) <= within:
            return point, point
        below, above = (point, above) if value < aim else (below, point)
        slope = 1.0
        if previous and math.isfinite(value - previous[1]):
            slope = (value - previous[1]) / (place - previous[0])
        guess = place + (aim - value) / slope if slope > 0 else math.inf
        if below and above:
            if abs(above[0] - below[0]) < 1e-10:
                break
            if not below[0] < guess < above[0] or attempt % 4 == 3:
                guess = (below[0] + above[0]) / 2
        elif abs(place - origin) > _LOG_MU_RANGE:
            return point, point
        else:
            stride = min(2 * stride, 32.0)
            guess = place + math.copysign(min(abs(guess - place), stride), aim - value)
        previous, point = point, (guess, measure(guess))
    return below or point, above or point
