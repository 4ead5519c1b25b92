"""Cutting points into compact blocks of one size."""

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.jit import inline, jit


@inline
def _select(points: Floats, order: Integers, axis: int, low: int, high: int, rank: int) -> None:
    """Swap rows from `low` to `high`, until none before `rank` lies beyond any from it on."""
    while low < high:
        pivot, left, right = points[rank, axis], low, high
        while left <= right:
            while points[left, axis] < pivot:
                left += 1
            while points[right, axis] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for column in range(points.shape[1]):
                    held = points[left, column]
                    points[left, column] = points[right, column]
                    points[right, column] = held
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high


@jit
def sort_into_blocks(points: Floats, order: Integers, size: int) -> None:
    """Rearrange the points, and `order` with them, so that each run of `size` is compact.

    Ranges are halved across their widest axis, at a multiple of `size`.
    """
    ranges = [(0, len(points))]
    while ranges:
        start, end = ranges.pop()
        blocks = -((start - end) // size)
        if blocks < 2:
            continue
        widest, width = 0, 0.0
        for axis in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for row in range(start, end):
                low, high = min(low, points[row, axis]), max(high, points[row, axis])
            if high - low > width:
                widest, width = axis, high - low
        middle = start + blocks // 2 * size
        _select(points, order, widest, start, end - 1, middle)
        ranges.append((start, middle))
        ranges.append((middle, end))
