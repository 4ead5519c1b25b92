"""Weighted pairs that stand for all pairs, and so give the expected edges under a range of μ."""

import math

import attrs
import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.kernels.model import Model, least_positive
from hypsim.sampling.base import Sampler, Stratum

_FINE = 16  # The integral's steps are this much finer where the kernel is evaluated.


@attrs.frozen(eq=False)
class Survey:
    """The expected number of edges is the sum of the pairs' weights times `stands_for`."""

    distance: Floats
    kappa: Floats
    """Two rows, for the pairs' two ends."""
    stands_for: Floats
    strata: list[Stratum] = attrs.field(factory=list)
    """The draws that chose the pairs, if chance did."""

    def terms(self, model: Model) -> Floats:
        """Each pair's part of the expected number of edges."""
        return model.weights(self.distance, *self.kappa) * self.stands_for

    def standard_error(self, model: Model) -> float:
        """That of the terms' sum, from the choice of pairs and the choice of nodes."""
        terms, variance, start = self.terms(model), 0.0, 0
        for pairs, _, stride in self.strata:
            part = slice(start, start := start + len(pairs))
            squares = terms[part] ** 2
            variance += np.sum(squares - squares / self.stands_for[part])
            if stride > 1 and len(pairs):
                # One node's pairs come and go together. Nodes are taken evenly from the layout,
                # so the spread between them is ample, less what the pairs alone explain.
                firsts = np.flatnonzero(np.diff(pairs[:, 0], prepend=-1))
                order = np.argsort(pairs[firsts, 0], kind="stable")
                nodes = np.flatnonzero(np.diff(pairs[firsts[order], 0], prepend=-1))
                sums = np.add.reduceat(np.add.reduceat(terms[part], firsts)[order], nodes)
                variance += max(np.var(sums) * len(sums) - squares.sum(), 0.0)
        return math.sqrt(variance)


def every_pair(sampler: Sampler, model: Model) -> Survey:
    """The exact survey, for a few nodes."""
    pairs = np.column_stack(np.triu_indices(len(sampler.kappa), 1))
    return Survey(sampler.distances(model, pairs), sampler.kappa.take(pairs.T), np.ones(len(pairs)))


def drawn_pairs(sampler: Sampler, model: Model, strata: list[Stratum]) -> Survey:
    """The survey of pairs that were drawn under this model. It holds for any smaller μ."""
    pairs = np.concatenate([stratum.pairs for stratum in strata])
    sizes = [len(stratum.pairs) for stratum in strata]
    boost = np.repeat([stratum.boost for stratum in strata], sizes)
    stride = np.repeat([stratum.stride for stratum in strata], sizes)
    distance, kappa = sampler.distances(model, pairs), sampler.kappa.take(pairs.T)
    chance = np.minimum(boost * model.weights(distance, *kappa), 1.0)
    return Survey(distance, kappa, stride / chance, strata)


def uniform_integral(model: Model, kappa: Floats) -> Survey | None:
    """The mean over uniform positions, for a function of χ. None if that cannot be had.

    ln χ is ln θ less a term for each κ, so its distribution is a convolution.
    """
    space, least = model.space, least_positive(kappa)
    step = 0.02 / space.dimension
    far = np.array([1e30])
    diameter = float(space.distance_range(far, far)[1][0])
    log_distance = -step * np.arange(int((math.log(len(kappa)) + 16) / space.dimension / step))
    distance = diameter * np.exp(log_distance)
    density = space.distance_density(distance)
    if density is None:
        return None
    mass = density * distance * step
    mass[0] /= 2
    if not abs(mass.sum() - 1) < 1e-3:
        return None
    nodes: Array = np.array([len(kappa)], float)
    if model.kernel.uses_kappa:
        active, per_log = (
            kappa if kappa.min() > 0 else kappa[kappa > 0],
            _FINE / (step * model.kappa_power),
        )
        size = int(math.log(active.max() / least) * per_log) + 2
        pieces = np.array_split(active, 1 + len(active) // 2**16)  # which stay in cache
        bins = (np.rint(np.log(piece / least) * per_log).astype(int) for piece in pieces)
        nodes = _coarsened(np.sum([np.bincount(each, minlength=size) for each in bins], axis=0))
    pairs = np.convolve(np.convolve(nodes, nodes) / 2, mass)
    fine = np.arange(len(pairs) * _FINE) / _FINE
    stands_for = np.interp(fine, np.arange(len(pairs)), pairs)
    stands_for *= pairs.sum() / stands_for.sum()
    return Survey(diameter * np.exp(-step * fine), np.full((2, 1), least), stands_for)


def _coarsened(counts: Array) -> Array:
    """Share each fine bin between its two coarse neighbours, which keeps the mean."""
    coarse, offset = np.divmod(np.arange(len(counts)), _FINE)
    upper = counts * offset / _FINE
    return np.bincount(np.append(coarse, coarse + 1), np.append(counts - upper, upper))
