"""Detecting a network's dimension from its short cycles."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.calibration.surrogates import Surrogates
from hypsim.component import whole
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.observables.cycles import SAMPLES, edge_densities, inner_edges, some_edges

_COLUMNS = ("", "confidence", "low", "high", "nearest", "beta", "misfit")
_FEWEST_EDGES = 100
_FEATURES = 6
_HOTTEST = 2.0  # The temperature is D/β. Past this, clustering no longer comes from geometry.
_SLOPE = -0.45  # Roughly how the root of the triangle density changes with the temperature.
_SIDES = np.array([-1.0, 0.0, 1.0])  # Where surrogates are drawn, in steps of the temperature.
_BEND = 7  # Roughly a signature's curvature over one step, in its own noise, divided by the step.
_BATCH = 6
_SMALL_EDGES = 6000  # Below it, the dimensions lie close, and need more surrogates to part them.
_TAIL = 20  # Student's ν. A network that fits no D well then gets a wider interval.
_NEGLIGIBLE = 1e-3
_WORST_MISFIT = 6  # S^D networks on uniform positions seldom pass it.


def _signature(network: Network, rng: np.random.Generator) -> Floats:
    """The roots of the three mean densities, then the means of their roots.

    Roots make the noise more alike across D. The second three tell how evenly the cycles are
    spread over the edges, which doubles the gap between D = 1 and 2 when they are warm.
    """
    densities = edge_densities(network, some_edges(inner_edges(network), SAMPLES, rng))
    count = max(len(densities), 1)
    return np.append(np.sqrt(densities.sum(axis=0) / count), np.sqrt(densities).sum(axis=0) / count)


@attrs.define
class _Candidate:
    """Surrogates of one dimension, at one temperature and a step to either side."""

    surrogates: Surrogates
    dimension: int
    temperature: float
    step: float
    rng: np.random.Generator
    signatures: Floats = attrs.field(factory=lambda: np.empty((0, len(_SIDES), _FEATURES)))
    """By round, side and feature."""

    def _draw(self, temperature: float) -> Floats:
        return _signature(self.surrogates.draw(self.dimension, temperature, self.rng), self.rng)

    def tune(self, triangles: float) -> None:
        """Move the temperature until surrogates have this many triangles, or its range ends."""
        slope, last = _SLOPE, None
        for _ in range(8):
            before, found = self.temperature, self._draw(self.temperature)[0]
            if last is not None:
                slope = np.clip((found - last[1]) / (before - last[0]), 2 * _SLOPE, _SLOPE / 4)
            last, aim = (before, found), before + (triangles - found) / slope
            self.temperature = float(np.clip(aim, 1.2 * self.step, _HOTTEST))
            if abs(self.temperature - before) < self.step:
                return

    def extend(self, count: int) -> None:
        sides = self.temperature + self.step * _SIDES
        more = [[self._draw(side) for side in sides] for _ in range(count // len(sides))]
        self.signatures = np.concatenate([self.signatures, more])

    def _curve(self, offsets: Floats) -> tuple[Floats, Floats]:
        """The mean signature some steps away, and its variance over that of one surrogate.

        It is a parabola: a small network needs a long step, over which a chord would miss by
        as much as the dimensions differ. A prior keeps it straight over a short step.
        """
        drawn, wanted = np.vander(_SIDES, 3), np.vander(offsets, 3)
        rounds = len(self.signatures)
        precision = rounds * drawn.T @ drawn + np.diag([(_BEND * self.step) ** -2, 0, 0])
        weights = np.linalg.solve(precision, wanted.T).T
        return weights @ drawn.T @ self.signatures.sum(axis=0), np.sum(weights * wanted, axis=1)

    def residuals(self) -> Floats:
        return (self.signatures - self._curve(_SIDES)[0]).reshape(-1, _FEATURES)

    def fit(self, observed: Floats, covariance: Floats) -> "_Fit":
        """Sum the likelihood over the temperature."""
        temperatures = self.temperature + self.step * np.linspace(-3, 3, 121)
        temperatures = temperatures[temperatures > 0]
        offsets = (temperatures - self.temperature) / self.step
        means, variances = self._curve(offsets)
        gaps, noise = observed - means, 1 + variances
        squares = np.sum(gaps * np.linalg.solve(covariance, gaps.T).T, axis=1) / noise
        density = (1 + squares / _TAIL) ** (-(_TAIL + _FEATURES) / 2) / noise ** (_FEATURES / 2)
        outside = max(gaps[:, 0].min(), -gaps[:, 0].max())
        # Far from the surrogates, the curve is so uncertain that any network would seem to fit.
        best = np.where(np.abs(offsets) <= 1.5, squares, np.inf).argmin()
        return _Fit(
            likelihood=density.sum(),
            beta=self.dimension / temperatures[best],
            misfit=math.sqrt(squares[best]),
            has_clustering=outside < 4 * math.sqrt(covariance[0, 0]),
        )


@attrs.frozen(kw_only=True)
class _Fit:
    likelihood: float
    beta: float
    misfit: float
    has_clustering: bool
    """Whether some temperature gives the network's triangles."""


def _compare(candidates: Sequence[_Candidate], observed: Floats) -> tuple[Floats, list[_Fit]]:
    """Each candidate's probability and fit, with the noise pooled over all."""
    residuals = np.concatenate([one.residuals() for one in candidates])
    # With this divisor it is the inverse that has no bias.
    freedom = len(residuals) - len(_SIDES) * len(candidates) - _FEATURES - 1
    covariance = residuals.T @ residuals / max(freedom, 1)
    fits = [one.fit(observed, covariance + 1e-12 * np.eye(_FEATURES)) for one in candidates]
    likelihoods = np.array([fit.likelihood for fit in fits])
    return likelihoods / likelihoods.sum(), fits


@attrs.frozen(kw_only=True)
class Dimension(Observable):
    """The D of the S^D networks whose short cycles are most like this one's, after Almagro et al.

    For each D, it draws surrogates with the network's degree distribution, at the β that gives its
    density of triangles, and compares the densities that `cycles` describes.

    The column `dimension` is the most probable D, `dimension.confidence` is its probability, and
    `dimension.low` and `dimension.high` bound a 95% interval, with inf if that reaches `highest`.
    `dimension.nearest` is the D that fits best, however badly, `dimension.beta` is its β, and
    `dimension.misfit` is the distance from its surrogates, in standard deviations.

    `dimension` is nan if the data cannot tell: the misfit is above 6, no D has a probability of one
    half, the best is `highest`, the clustering is too weak (β ≤ D) or stronger than any
    surrogate's, most pairs are linked, or under 100 edges could lie on a cycle.

    highest: the highest D to try.
    surrogates: the most to draw for each D that stays in contention. A network of under 6,000
        edges gets two to four times as many.
    """

    highest: int = attrs.field(default=10, validator=whole(at_least=2, at_most=64))
    surrogates: int = attrs.field(default=24, validator=whole(at_least=2 * _BATCH))

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, float]:
        columns = dict.fromkeys(_COLUMNS, math.nan)
        observed = _signature(network, rng)
        if not observed[0] or len(inner_edges(network)) < _FEWEST_EDGES:
            return columns
        # Degrees are then far from Poisson, so no surrogate is like the network.
        if len(network.edges) > math.comb(np.count_nonzero(network.degrees), 2) / 2:
            return columns
        chances, fits = self._search(network, observed, rng)
        best = int(chances.argmax()) + 1
        chance, fit = chances[best - 1], fits[best - 1]
        if fit.beta <= best or not fit.has_clustering:
            return columns
        columns |= {"nearest": float(best), "beta": fit.beta, "misfit": fit.misfit}
        if fit.misfit > _WORST_MISFIT:
            return columns
        low, high = 1 + np.searchsorted(np.cumsum(chances), [0.025, 0.975])
        return columns | {
            "": float(best) if chance >= 0.5 and best < self.highest else math.nan,
            "confidence": chance,
            "low": float(low),
            "high": float(high) if high < self.highest else math.inf,
        }

    def _search(
        self, network: Network, observed: Floats, rng: np.random.Generator
    ) -> tuple[Floats, list[_Fit]]:
        """Go up in D until the fit is clearly worse, then draw more for the closest few."""
        surrogates = Surrogates.like(network.degrees)
        step = min(4 / math.sqrt(min(len(network.edges), SAMPLES)), 0.25)
        batch = _BATCH * min(math.ceil(_SMALL_EDGES / len(network.edges)), 4)
        candidates: list[_Candidate] = []
        for dimension in range(1, self.highest + 1):
            start = candidates[-1].temperature if candidates else 0.5
            candidates.append(_Candidate(surrogates, dimension, start, step, rng))
            candidates[-1].tune(observed[0])
            candidates[-1].extend(batch)
            chances, fits = _compare(candidates, observed)
            if dimension > 2 and chances[-1] < _NEGLIGIBLE:
                break
        for _ in range(self.surrogates // _BATCH - 1):
            for rank, index in enumerate(np.argsort(-chances)[:4]):
                if rank < 2 or chances[index] > _NEGLIGIBLE:
                    candidates[index].extend(batch)
            chances, fits = _compare(candidates, observed)
            if chances.max() > 1 - _NEGLIGIBLE:
                break
        return chances, fits
