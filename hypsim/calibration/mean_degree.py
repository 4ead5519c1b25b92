"""Solving for the μ that gives the drawn nodes the expected mean degree asked for."""

import math

import attrs
import numpy as np

from hypsim.calibration.roots import Point, bracket
from hypsim.calibration.surveys import Survey, drawn_pairs, every_pair, uniform_integral
from hypsim.errors import InputError
from hypsim.kernels.model import Model
from hypsim.sampling.base import Sampler, TooManyPairs

TOLERANCE = 0.01
_STANDARD_ERROR = TOLERANCE / 4.5
_PILOT_PAIRS = 4000
_EVERY_PAIR_UP_TO = 200


def solve_mu(
    sampler: Sampler,
    model: Model,
    mean_degree: float,
    rng: np.random.Generator,
    *,
    uniform: bool = False,
) -> tuple[Model, tuple[str, ...]]:
    """The model with μ solved for, starting from its own, and any note for the user.

    `uniform` promises that the positions were drawn uniformly, and independently of κ.
    """
    problem = _Problem(sampler, model, mean_degree)
    if len(sampler.kappa) <= _EVERY_PAIR_UP_TO:
        sides = problem.solve(every_pair(sampler, model), problem.origin)
    else:
        sides = (problem.solve_by_integral() if uniform else None) or problem.solve_by_survey(rng)
    log_mu, missed = _nearer(sides)
    if abs(math.expm1(missed)) <= TOLERANCE / 2:
        return problem.at(log_mu), ()
    if sides[0] == sides[1]:
        raise problem.unreachable(missed)
    return problem.at(log_mu), (
        f"No μ gives a mean degree of {mean_degree:g} on these nodes. The nearest attainable "
        f"value, {mean_degree * math.exp(missed):.4g}, is used.",
    )


def _nearer(sides: tuple[Point, Point]) -> Point:
    return min(sides, key=lambda point: abs(math.expm1(point.value)))


@attrs.frozen(eq=False)
class _Problem:
    """Its points are ln μ, and the miss: the log of the expected edges over the wanted ones."""

    sampler: Sampler
    model: Model
    mean_degree: float

    @property
    def wanted(self) -> float:
        return len(self.sampler.kappa) * self.mean_degree / 2

    @property
    def origin(self) -> float:
        return math.log(self.model.mu)

    def at(self, log_mu: float) -> Model:
        return attrs.evolve(self.model, mu=math.exp(log_mu))

    def miss(self, survey: Survey, log_mu: float) -> float:
        return math.log(max(survey.terms(self.at(log_mu)).sum() / self.wanted, 1e-9))

    def solve(self, survey: Survey, start: float) -> tuple[Point, Point]:
        return bracket(lambda at: self.miss(survey, at), start, 0, TOLERANCE / 25, self.origin)

    def solve_by_integral(self) -> tuple[Point, Point] | None:
        """Solve for the mean over uniform positions, if the drawn ones must be near that mean.

        Pairs are then uncorrelated, so M expected edges vary by at most √M with the positions.
        """
        if self.wanted < _STANDARD_ERROR**-2 or not self.sampler.is_scaled(self.model):
            return None
        integral = uniform_integral(self.model, self.sampler.kappa)
        sides = integral and self.solve(integral, self.origin)
        return sides if sides and self.sampler.is_scaled(self.at(sides[0].place)) else None

    def solve_by_survey(self, rng: np.random.Generator) -> tuple[Point, Point]:
        """Draw pairs at a μ a little too large, and solve on them. Draw more until that is sure."""
        share, ceiling = min(_PILOT_PAIRS / self.wanted, 4.0), self.origin + 0.3
        while True:
            survey, top = self._survey_above(ceiling, share, rng)
            sides = self.solve(survey, top.place - top.value)
            log_mu, missed = _nearer(sides)
            error = survey.standard_error(self.at(log_mu)) / self.wanted
            if error <= _STANDARD_ERROR:
                return sides
            share *= max(1.2 * (error / _STANDARD_ERROR) ** 2, 1.5)
            slope = (top.value - missed) / (top.place - log_mu) if top.place > log_mu else 1.0
            ceiling = log_mu + (3 * error + 0.01) / min(max(slope, 0.05), 1.0)

    def _survey_above(
        self, start: float, share: float, rng: np.random.Generator
    ) -> tuple[Survey, Point]:
        """A survey at a μ that gives enough edges, and not far more."""
        surveys: dict[float, Survey] = {}

        def surveyed(log_mu: float) -> float:
            model = self.at(log_mu)
            try:
                strata = self.sampler.survey(model, rng, share, 4 * self.wanted * share + 1000)
            except TooManyPairs:
                return math.inf
            survey = drawn_pairs(self.sampler, model, strata)
            if (missed := self.miss(survey, log_mu)) >= 0:
                surveys[log_mu] = survey
            return missed

        _, top = bracket(surveyed, start, 0.5, 0.5, self.origin)
        if top.place not in surveys:
            raise self.unreachable(top.value)
        return surveys[top.place], top

    def unreachable(self, missed: float) -> InputError:
        if missed > 0:
            return InputError(
                f"no μ gives a mean degree as low as {self.mean_degree:g}, because nodes that "
                "coincide link at any μ. Spread the nodes, or raise the mean."
            )
        return InputError(
            f"no μ gives a mean degree as high as {self.mean_degree:g} with this kernel and these "
            "nodes. Lower the mean."
        )
