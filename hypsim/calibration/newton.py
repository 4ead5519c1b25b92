"""Newton's method for the latent degrees, on sampled rows of the matrix of probabilities."""

from functools import cached_property

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.calibration.partners import Rows
from hypsim.compiled.partners import relax
from hypsim.kernels.model import Model
from hypsim.machine import thread_map

_STEPS = 60
_NUDGE = 1e-4
_REACH = 1.5
_LOG_KAPPA_RANGE = 150.0


def ran_away(kappa: Floats) -> bool:
    """Whether some κ has gone to the end of its range, after a degree that it cannot have."""
    return bool(np.abs(np.log(kappa)).max() > _LOG_KAPPA_RANGE - 1)


@attrs.frozen(eq=False)
class SparseSystem:
    """The degrees that fixed rows, one for each node, give as a function of κ."""

    model: Model
    batches: list[Rows]

    def scale(self, kappa: Floats, factors: Floats, tolerance: float, stride: float) -> Floats:
        """Move κ until each degree has changed by its factor."""
        goals = np.maximum(self._evaluate(kappa)[0], 1e-200) * factors
        return self.solve(kappa, goals, tolerance, stride)

    def solve(self, kappa: Floats, goals: Floats, tolerance: float, stride: float = 1.0) -> Floats:
        """Move κ until each degree is near its goal, or the steps run out.

        It solves ln(degree) = ln(goal) for ln κ. Each node has its own trust radius, which shrinks
        when the node overshoots, so that one hard node does not hold back the rest. It starts at
        `stride` times the largest.
        """
        log_kappa, reach = np.log(kappa), np.full(len(kappa), stride * _REACH)
        steps: Floats = np.zeros(len(kappa))
        before = steps
        for _ in range(_STEPS):
            kappa = np.exp(log_kappa)
            degrees, terms = self._evaluate(kappa)
            degrees = np.maximum(degrees, goals * 1e-30)
            misses = np.log(goals / degrees)
            worst = np.abs(misses).max()
            if worst <= tolerance:
                return kappa
            overshot = misses * np.sign(before) < -np.maximum(np.abs(before) / 2, tolerance / 2)
            held = (np.abs(steps) > reach / 2) & (misses * before > 0)
            reach = np.minimum(np.where(held, 1.5 * reach, reach), _REACH)
            reach = np.where(overshot, np.abs(steps) / 2 + reach / 16, reach)
            own, theirs = self._slopes(kappa, terms)
            wanted = misses * degrees
            damping = np.abs(wanted) / reach
            diagonal = np.maximum(own, damping) + damping / 16 + 1e-9 * degrees
            enough = max(min(worst, 1.0) / 100, tolerance / 10) * degrees
            steps = relax(*self._layout, theirs, diagonal, wanted, enough, reach)
            log_kappa = np.clip(log_kappa + steps, -_LOG_KAPPA_RANGE, _LOG_KAPPA_RANGE)
            before = misses
        return np.exp(log_kappa)

    @cached_property
    def _layout(self) -> tuple[Integers, Integers, Integers]:
        """Each row's node, where each row starts, and every entry's partner."""
        lengths = [np.diff(rows.ends, prepend=0) for rows in self.batches]
        return (
            np.concatenate([rows.nodes for rows in self.batches]).astype(np.int64),
            np.cumsum(np.concatenate([[0], *lengths])),
            np.concatenate([rows.partners for rows in self.batches]),
        )

    def _evaluate(self, kappa: Floats) -> tuple[Floats, list[Floats]]:
        degrees = np.empty(len(kappa))

        def evaluate(rows: Rows) -> Floats:
            terms = rows.terms(self.model, rows.spread(kappa), kappa.take(rows.partners))
            degrees[rows.nodes] = rows.sums(terms)
            return terms

        return degrees, list(thread_map(evaluate, self.batches))

    def _slopes(self, kappa: Floats, terms: list[Floats]) -> tuple[Floats, Floats]:
        """Derivatives by ln κ: of each degree by its own, and of each entry by its partner's."""
        own = np.empty(len(kappa))
        alike = self._is_product(kappa)

        def differentiate(batch: int) -> Floats:
            rows = self.batches[batch]
            first, second = rows.spread(kappa), kappa.take(rows.partners)

            def slope(first: Floats, second: Floats) -> Floats:
                rise = rows.terms(self.model, first, second) - terms[batch]
                return np.maximum(rise, 0.0) / _NUDGE

            slopes = slope(first * (1 + _NUDGE), second)
            own[rows.nodes] = rows.sums(slopes)
            return (slopes if alike else slope(first, second * (1 + _NUDGE))).astype(np.float32)

        return own, np.concatenate(list(thread_map(differentiate, range(len(self.batches)))))

    def _is_product(self, kappa: Floats) -> bool:
        """Whether the kernel seems to depend on κκ' alone, which makes its two slopes equal."""
        rows = self.batches[0]
        some = slice(None, None, 1 + len(rows.partners) // 200)
        first, second = rows.spread(kappa)[some], kappa[rows.partners[some]]
        doubled = first * [[1], [2]], second * [[2], [1]]
        one, other = self.model.weights(rows.distance[some], *doubled)
        return bool((np.abs(one - other) <= 1e-6 * one).all())
