"""Bounding-box trees over points in Morton order, one for each layer of points."""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.jit import inline, jit
from hypsim.compiled.lanes import LANES, extremes
from hypsim.machine import thread_map

LEAF = LANES
_GATHERED_AT_ONCE = 2**17
_DIGIT = 11  # Bits of a coordinate that one table look-up interleaves.


class Tree(NamedTuple):
    """Points are numbered in sorted order: by layer, then along the Morton curve.

    A cell holds the points from `start` up to `end`. The first cells are the layers' roots, and
    children come after their parent.
    """

    order: Integers
    """The node that each point is."""
    points: Floats
    """A row for each axis, then a row of scales. LANES columns of padding follow the points."""
    start: Integers
    end: Integers
    child: Integers
    """The first of a cell's two adjacent children, or 0 in a leaf."""
    boxes: Floats
    """For each cell: its low corner, its high corner, its least scale and its squared diagonal."""
    depth: int


def build_tree(coordinates: Floats, layers: Integers, scales: Floats) -> Tree:
    """Build a tree for each layer. `layers` is uint8, and one with no points gets no tree."""
    count, axes = coordinates.shape
    index_bits = max(count - 1, 1).bit_length()
    code_bits = 63 - index_bits - int(layers.max()).bit_length()
    keys = layers.astype(np.int64)
    keys <<= index_bits + code_bits
    _add_codes(keys, 0, count, coordinates, np.arange(count, dtype=np.int32), index_bits, code_bits)
    keys.sort()
    order = np.empty(count, np.int32)
    np.bitwise_and(keys, (1 << index_bits) - 1, out=order, casting="unsafe")
    layer_keys = np.arange(int(layers.max()) + 1) << (index_bits + code_bits)
    limits = np.unique(np.append(np.searchsorted(keys, layer_keys), count))

    cells = np.empty((4, 2 * count), np.int32)
    start, end, child, depth = cells
    total = len(limits) - 1
    start[:total], end[:total], depth[:total] = limits[:-1], limits[1:], 0
    # Points too close for the code to tell apart get new codes, within their own box.
    cell, total = _split(keys, cells, 0, total, index_bits, False)
    while cell < total:
        crowd = slice(start[cell], end[cell])
        keys[crowd] = 0
        _add_codes(
            keys, int(start[cell]), int(end[cell]), coordinates, order, index_bits, code_bits
        )
        keys[crowd].sort()
        order[crowd] = keys[crowd] & ((1 << index_bits) - 1)
        cell, total = _split(keys, cells, cell, total, index_bits, True)
    start, end, child = cells[:3, :total].copy()
    points = np.empty((axes + 1, count + LANES))
    points[:, count:] = 0

    def gather(first: int) -> None:
        some = order[first : first + _GATHERED_AT_ONCE]
        _gather(coordinates, some, points[:axes], first)
        _gather(scales.reshape(-1, 1), some, points[axes:], first)

    list(thread_map(gather, range(0, count, _GATHERED_AT_ONCE)))
    return Tree(
        order, points, start, end, child, _boxes(points, start, end, child), int(depth[total - 1])
    )


@jit
def _gather(by_node: Floats, nodes: Integers, points: Floats, first: int) -> None:
    # In stretches, so that a node's later coordinates are still in cache.
    for start in range(0, len(nodes), 2048):
        for row in range(len(points)):
            for at in range(start, min(start + 2048, len(nodes))):
                points[row, np.uint32(first + at)] = by_node[np.uint32(nodes[np.uint32(at)]), row]


@jit
def _add_codes(
    keys: Integers,
    start: int,
    end: int,
    coordinates: Floats,
    order: Integers,
    index_bits: int,
    code_bits: int,
) -> None:
    """Add to each key its node, and above that the node's Morton code in the range's own box."""
    axes = coordinates.shape[1]
    lows = np.empty(axes)
    width, widest = 0.0, 0
    for axis in range(axes):
        low, high = np.inf, -np.inf
        for point in range(start, end):
            value = coordinates[np.uint32(order[point]), axis]
            low, high = min(low, value), max(high, value)
        lows[axis] = low
        if high - low > width:
            width, widest = high - low, axis
    coded = min(axes, code_bits)
    bits = min(code_bits // coded, 2 * _DIGIT)
    spread = np.zeros(1 << _DIGIT, np.int64)
    for digit in range(1, 1 << min(bits, _DIGIT)):
        spread[digit] = (spread[digit >> 1] << coded) | (digit & 1)
    scale = ((1 << bits) - 0.5) / width if width > 1e-290 else 0.0
    for point in range(start, end):
        keys[point] |= order[point]
    for place in range(coded):
        axis = (widest + place) % axes
        low, shift = lows[axis], index_bits + coded - 1 - place
        upper_shift = min(_DIGIT * coded, 63)
        for point in range(start, end):
            step = np.int64((coordinates[np.uint32(order[point]), axis] - low) * scale)
            lower, upper = np.uint64(step & ((1 << _DIGIT) - 1)), np.uint64(step >> _DIGIT)
            keys[point] |= (spread[lower] | spread[upper] << upper_shift) << shift


@jit
def _split(
    keys: Integers, cells: Integers, first: int, total: int, index_bits: int, recoded: bool
) -> tuple[int, int]:
    """Split cells from `first` on, until one needs new codes. Return it, and the cell count."""
    start, end, child, depth = cells[0], cells[1], cells[2], cells[3]
    cell = first
    while cell < total:
        low, high = np.int64(start[cell]), np.int64(end[cell]) - 1
        child[cell] = 0
        if high - low >= LEAF:
            differing = (keys[low] ^ keys[high]) >> index_bits
            if differing == 0 and not (recoded and cell == first):
                return cell, total
            if differing == 0:  # The points coincide, so their ranks serve as codes.
                for point in range(low, high + 1):
                    keys[point] = (point - low) // LEAF << index_bits
            leftmost, rightmost = keys[low], keys[high]
            while high - low > 1:
                middle = (low + high) >> 1
                on_right = (keys[middle] ^ rightmost) < (keys[middle] ^ leftmost)
                low, high = (low, middle) if on_right else (middle, high)
            child[cell] = total
            start[total], end[total] = start[cell], high
            start[total + 1], end[total + 1] = high, end[cell]
            depth[total] = depth[total + 1] = depth[cell] + 1
            total += 2
        cell += 1
    return cell, total


@jit
def _boxes(points: Floats, start: Integers, end: Integers, child: Integers) -> Floats:
    axes = len(points) - 1
    boxes = np.empty((len(start), 2 * axes + 2))
    for cell in range(len(start) - 1, -1, -1):
        left = child[cell]
        diagonal = 0.0
        for row in range(axes + 1):
            lower = row if row < axes else 2 * axes
            if left:
                low = min(boxes[left, lower], boxes[left + 1, lower])
                high = max(boxes[left, axes + row], boxes[left + 1, axes + row])
            else:
                low, high = extremes(points, start[cell], end[cell] - start[cell], row)
            boxes[cell, lower] = low
            if row < axes:
                boxes[cell, axes + row] = high
                diagonal += (high - low) ** 2
        boxes[cell, 2 * axes + 1] = diagonal
    return boxes


@inline
def _larger(one: float, other: float) -> float:
    """One instruction, where `max` spends more on nan."""
    return one if one > other else other


@inline
def cell_gap(boxes: Floats, first: int, second: int) -> float:
    """The least squared chord between two cells."""
    axes = boxes.shape[1] // 2 - 1
    one, other = np.uint64(first), np.uint64(second)
    total = 0.0
    for axis in range(axes):
        low, high = np.uint64(axis), np.uint64(axes + axis)
        apart = _larger(boxes[one, low] - boxes[other, high], boxes[other, low] - boxes[one, high])
        total += _larger(apart, 0.0) ** 2
    return total


@inline
def point_gap(points: Floats, point: int, boxes: Floats, cell: int) -> float:
    """The least squared chord between a point and a cell."""
    axes = len(points) - 1
    column, box = np.uint64(point), np.uint64(cell)
    total = 0.0
    for axis in range(axes):
        low, high = np.uint64(axis), np.uint64(axes + axis)
        value = points[low, column]
        total += _larger(_larger(boxes[box, low] - value, value - boxes[box, high]), 0.0) ** 2
    return total


@inline
def squared_chord(points: Floats, first: int, second: int) -> float:
    """The squared chord between two points."""
    one, other = np.uint64(first), np.uint64(second)
    total = 0.0
    for axis in range(len(points) - 1):
        total += (points[np.uint64(axis), one] - points[np.uint64(axis), other]) ** 2
    return total
