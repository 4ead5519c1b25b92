"""A sparse, unbiased stand-in for the matrix of probabilities: a few partners for each node.

Strong pairs are listed. Each cell of weak ones is represented by members drawn from it, under
fixed seeds, so that equal input gives equal rows on any number of threads.
"""

import math
from collections.abc import Callable, Iterator
from typing import TypeVar

import attrs
import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.compiled.partners import Guide, draw_rows, row_sums, row_variances
from hypsim.compiled.tree import Tree
from hypsim.kernels.model import Model
from hypsim.machine import thread_map
from hypsim.sampling.tree_sampler import TreeSampler

Result = TypeVar("Result")

_ENTRIES_AT_ONCE = 2**15
_STEEPEST = 3.5  # The power of κ at which roomy bounds fall.
_ROWS_A_TASK = 2048


@attrs.frozen(eq=False)
class Rows:
    """Some nodes' partners. Row k belongs to `nodes[k]`, and its entries stop at `ends[k]`."""

    nodes: Integers
    ends: Integers
    doubts: Floats
    """The error that each row's sum may have, even if its entries show no variance."""
    partners: Integers
    stands_for: Floats
    kinds: Integers
    distance: Floats

    def spread(self, by_node: Array) -> Array:
        """Each entry's value for its row's node."""
        return by_node.take(self.nodes, axis=0).repeat(np.diff(self.ends, prepend=0), axis=0)

    def terms(self, model: Model, own: Floats, theirs: Floats) -> Floats:
        """What each entry adds to its row's sum, given the κ of its two nodes."""
        return model.weights(self.distance, own, theirs) * self.stands_for

    def sums(self, terms: Floats) -> Floats:
        return row_sums(self.ends, terms)

    def variances(self, terms: Floats) -> Floats:
        return row_variances(self.ends, terms, self.kinds)


@attrs.frozen(eq=False)
class Partners:
    """Draws rows for nodes whose κ are all positive."""

    model: Model
    positions: Floats
    tree: Tree
    guide: Guide

    @classmethod
    def build(
        cls, model: Model, positions: Floats, kappa: Floats, *, roomy: bool = False
    ) -> "Partners | None":
        """None if the space has no coordinates or the kernel no bound.

        `roomy` rows reach past the edge of a steep kernel, so that they still serve once κ moves.
        """
        sampler = TreeSampler.build(model, positions, kappa)
        if sampler is None:
            return None
        sampler, bounds = sampler.serving(model)
        layers, longest, least = sampler.layers, sampler.longest, float(kappa.min())
        tree = layers.tree
        sizes = (tree.end - tree.start)[: len(layers)]
        relative = kappa[tree.order] / layers.kappa_ranges[:, 1].repeat(sizes)
        appeal = np.append(0.0, np.cumsum(relative ** _tail_power(model, longest, least) + 1e-3))
        alone = np.arange(len(kappa))
        falling = np.maximum.accumulate(bounds.upper[:, ::-1], axis=1)[:, ::-1]
        upper = np.ascontiguousarray(np.minimum(falling, 1.0))
        if roomy:
            fall = _STEEPEST * model.kappa_power / 2 * np.log(bounds.edges[1:])
            upper = np.exp(np.maximum.accumulate(np.log(upper + 1e-300) + fall, axis=1) - fall)
        guide = Guide(bounds.shift, bounds.first, upper, sampler.table_of, appeal, alone, alone + 1)
        return cls(model, positions, tree, guide)

    def outside(self, groups: Integers) -> "Partners":
        """The same, but with no partner from a node's own group."""
        ordered = groups[self.tree.order].astype(np.int64)
        ends = np.append(np.flatnonzero(np.diff(ordered)) + 1, len(ordered))
        runs = ends.repeat(np.diff(ends, prepend=0))
        return attrs.evolve(self, guide=self.guide._replace(groups=ordered, runs=runs))

    def map(
        self,
        use: Callable[[Rows], Result],
        grain: Floats,
        faint: Floats,
        *,
        cover: Floats | float = 0.0,
        most: Floats | float = math.inf,
        once: bool = False,
    ) -> Iterator[Result]:
        """Apply a function to batches of rows, for the nodes with a positive `grain`.

        No entry stands for a sum much above its node's `grain`, and cells and points below `faint`
        are sampled only now and then. Both grow if the row would have over `most` entries. A row
        reaches out until it stands for `cover` nodes, which biases it a little. With `once`, a pair
        counts in only one of its two rows.
        """
        order = self.tree.order
        points = np.flatnonzero(grain[order] > 0)
        demands = np.column_stack(np.broadcast_arrays(grain, faint, cover, most))

        def task(first: int) -> list[Result]:
            sources = points[first : first + _ROWS_A_TASK]
            return list(map(use, self._batches(sources, demands[order[sources]], once)))

        for results in thread_map(task, range(0, len(points), _ROWS_A_TASK)):
            yield from results

    def _batches(self, sources: Integers, demands: Floats, once: bool) -> Iterator[Rows]:
        room = _ENTRIES_AT_ONCE
        while len(sources):
            by_row: list[Array] = [np.empty(len(sources), kind) for kind in (np.int64, float)]
            by_entry: list[Array] = [
                np.empty(room, kind) for kind in (np.int32, np.float32, np.int8)
            ]
            done = draw_rows(self.tree, self.guide, sources, demands, once, *by_row, *by_entry)
            if not done:
                room *= 4
                continue
            ends, doubts = (values[:done].copy() for values in by_row)
            partners, stands_for, kinds = (values[: ends[-1]] for values in by_entry)
            nodes = self.tree.order[sources[:done]]
            own = self.positions.take(nodes, axis=0).repeat(np.diff(ends, prepend=0), axis=0)
            distance = self.model.space.distance(own, self.positions.take(partners, axis=0))
            yield Rows(nodes, ends, doubts, partners, stands_for, kinds, distance)
            sources, demands = sources[done:], demands[done:]


def _tail_power(model: Model, longest: float, least: float) -> float:
    """The power of κ by which a weak pair's probability grows. It only steers the sampling."""
    far = model.space.distance_range(*np.full((2, 1), math.sqrt(longest) / 4))[0]
    weak, stronger = model.weights(far, np.array(least), least * np.array([1.0, 2.0]))
    return float(np.clip(math.log2(stronger / weak), 0, 3)) if weak and stronger else 0.0
