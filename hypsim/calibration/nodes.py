"""Solving for the latent degrees that give each node its target expected degree."""

from typing import NamedTuple

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.calibration.all_pairs import AllPairs
from hypsim.calibration.expected import EXACT_UP_TO, expected_degrees
from hypsim.calibration.newton import SparseSystem, ran_away
from hypsim.calibration.partners import Partners
from hypsim.calibration.softening import STEEPENING, approaches, profile
from hypsim.degrees.feasibility import why_impossible
from hypsim.errors import InputError
from hypsim.kernels.model import Model

BYTES_A_NODE = 2500
"""Roughly the peak memory of a calibration."""

_REFINEMENTS = 10
_RESAMPLES = 4
_MOST_ENTRIES = 3e8
_MARGIN_SHARE = 0.45  # Of the tolerance. The rest is for the noise of the estimate before.
_GRAIN = 0.1  # Of a node's target: the most that one entry of its first sparse row stands for.


class Calibrated(NamedTuple):
    """The model with its κ₀ set, each node's κ, and the largest relative error of a degree."""

    model: Model
    kappa: Floats
    error: float


def check_kernel(model: Model) -> None:
    """Refuse a kernel under which expected degrees cannot be tuned one by one."""
    named = f"the kernel {model.kernel.type_name()!r}"
    if not model.kernel.uses_kappa:
        raise InputError(f'{named} has no latent degrees to solve for. Use "mean" or "none".')
    if len(np.unique(profile(model)[1])) == 2:
        raise InputError(
            f"{named} is a hard threshold here, so expected degrees jump by whole edges and "
            'cannot be tuned to targets. Use "mean", or a smooth kernel, such as a finite beta.'
        )


def calibrate_nodes(
    model: Model,
    positions: Floats,
    targets: Floats,
    tolerance: float | None = None,
    start: Floats | None = None,
) -> Calibrated:
    """Solve for the κ that give each node its target expected degree, at the model's μ.

    `tolerance` is the largest relative error of any node: by default 10⁻³ for up to 5,000 nodes,
    and 10⁻² for more, where it includes the margin of `expected_degrees`. `start` is a guess at κ.
    A target of 0 gives κ = 0. Targets that cannot be met raise InputError.
    """
    targets = np.asarray(targets, dtype=float)
    if targets.shape != (len(positions),) or not (np.isfinite(targets) & (targets >= 0)).all():
        raise InputError("the targets must be one finite number, 0 or more, for each node.")
    if reason := why_impossible(targets):
        raise InputError(reason)
    check_kernel(model)
    tolerance = tolerance or (1e-3 if len(targets) <= EXACT_UP_TO else 1e-2)
    active = np.flatnonzero(targets)
    kappa = np.zeros(len(targets))
    if not len(active):
        return Calibrated(model, kappa, 0.0)
    positions, targets = positions[active], targets[active]
    _check_coincident(model, positions, targets * (1 + tolerance))
    if start is not None:
        start = np.where(start[active] > 0, start[active], targets)
    problem = _Problem(model, AllPairs(model.space, positions), targets)
    model, kappa[active], errors = problem.solve(tolerance, start)
    if (error := float(np.abs(errors).max())) > tolerance:
        # A node that falls short drags others over their targets, so it is the likelier cause.
        worst = errors.argmin() if errors.min() < -tolerance else errors.argmax()
        raise InputError(
            f"no latent degrees were found that meet the targets within {tolerance:g}. Node "
            f"{active[worst]} stays near an expected degree of "
            f"{targets[worst] * (1 + errors[worst]):.6g}, for a target of {targets[worst]:.6g}. "
            f"The kernel {model.kernel.type_name()!r} may not reach that at any κ, or be too "
            'close to a hard threshold. Change the targets or the kernel, or use "mean".'
        )
    return Calibrated(model, kappa, error)


@attrs.frozen(eq=False)
class _Problem:
    """Nodes whose targets are all positive."""

    model: Model
    pairs: AllPairs
    targets: Floats

    def solve(self, tolerance: float, start: Floats | None) -> tuple[Model, Floats, Floats]:
        """The model, κ, and each node's relative error, which is in tolerance unless it failed.

        Newton's method runs on a sparse sample of the pairs. The true degrees then say by what
        factor each sampled one must still change. Where that stalls, a finer sample is drawn.
        """
        targets, grain = self.targets, _GRAIN
        kappa = targets if start is None else start
        stages = approaches(_with_rim(self.model, kappa))
        if start is None:
            kappa = self._sample(stages[0], kappa, grain).solve(kappa, targets, 0.3)
        for stage, gentler in enumerate(stages[:-1]):
            kappa = self._settle(gentler, kappa, grain, STEEPENING**-stage)[1]
        stride = STEEPENING ** (1 - len(stages))
        for _ in range(_REFINEMENTS):
            system, kappa = self._settle(self.model, kappa, grain, stride)
            error, falling = np.inf, True
            while falling:
                model = _with_rim(self.model, kappa)
                degrees, margins = self._true_degrees(model, kappa, tolerance)
                errors = (degrees - targets + np.copysign(margins, degrees - targets)) / targets
                last, error = error, np.abs(errors).max()
                if error <= tolerance:
                    return model, kappa, errors
                if falling := error < min(0.7 * last, 0.5):
                    system = attrs.evolve(system, model=model)
                    kappa = system.scale(kappa, targets / degrees, tolerance / 5, stride)
            if ran_away(kappa):
                break
            grain *= 0.6
            del system  # It is large.
        return model, kappa, errors

    def _true_degrees(self, model: Model, kappa: Floats, tolerance: float) -> tuple[Floats, Floats]:
        if len(kappa) <= EXACT_UP_TO:
            return self.pairs.degrees(model, kappa), np.zeros(len(kappa))
        allowed = _MARGIN_SHARE * tolerance
        return expected_degrees(model, self.pairs.positions, kappa, allowed, self.targets)

    def _settle(
        self, stage: Model, kappa: Floats, grain: float, stride: float
    ) -> tuple[SparseSystem, Floats]:
        """Sample and solve, until κ has moved so little that the sample still describes it."""
        attempts = 0
        while True:
            attempts += 1
            system = self._sample(stage, kappa, grain)
            solved = system.solve(kappa, self.targets, 0.02, stride)
            moves, kappa = np.abs(np.log(solved / kappa)), solved
            settled = moves.max() < 1.5 and moves.mean() < 0.2
            if settled or attempts == _RESAMPLES or ran_away(kappa):
                return system, kappa
            del system

    def _sample(self, stage: Model, kappa: Floats, grain: float) -> SparseSystem:
        """A sparse system for a stage, in which each node has the partners to reach its target."""
        model, targets = _with_rim(self.model, kappa), self.targets
        grains = grain * np.minimum(targets, np.sqrt(targets * targets.mean()))
        cover = np.minimum(3 * targets + 8, (targets + len(targets) - 1) / 2)
        if partners := Partners.build(model, self.pairs.positions, kappa, roomy=True):
            most = min(12 / grain, max(_MOST_ENTRIES / len(kappa), 200)) + 4 * targets
            batches = partners.map(lambda rows: rows, grains, grains / 16, cover=cover, most=most)
        else:
            batches = self.pairs.thinned(_with_rim(stage, kappa), kappa, grains / 16, cover)
        return SparseSystem(_with_rim(stage, kappa), list(batches))


def _with_rim(model: Model, kappa: Floats) -> Model:
    return attrs.evolve(model, kappa_min=float(kappa.min()))


def _check_coincident(model: Model, positions: Floats, ceilings: Floats) -> None:
    """Refuse nodes whose twins at the same position alone give them too high a degree."""
    if np.diff(np.sort(positions[:, 0])).all():
        return
    _, site, crowds = np.unique(positions, axis=0, return_inverse=True, return_counts=True)
    twins = crowds[site.ravel()] - 1
    least = model.weights(np.zeros(1), np.array(1e-100), np.array(1e-100))[0]
    if (over := twins * least > ceilings).any():
        worst = np.argmax(over * twins)
        raise InputError(
            f"{twins[worst] + 1} nodes share one position, as they do at dispersion = 0. They link "
            f"at any latent degree, so none can have an expected degree below "
            f'{twins[worst] * least:.4g}. Spread the nodes, or use "mean" or "none".'
        )
