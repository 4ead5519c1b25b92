"""Expected degrees and expected edges between groups: exact for few nodes, near-linear for many."""

from functools import partial
from typing import Any

import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.calibration.all_pairs import AllPairs
from hypsim.calibration.partners import Partners, Rows
from hypsim.kernels.model import Model

EXACT_UP_TO = 5000
"""Up to this many nodes, every pair is visited."""

_STANDARD_ERRORS = 6.0
_PILOT_ROWS = 64
_ENTRY_COST = 12  # A row of N / this many entries costs as much as a row of every pair.
_NOTHING = 1e-250
_BLOCK_SAMPLES = 4e6

BlockSums = tuple[Integers, Integers, Floats]
"""Two groups, the first no greater than the second, and the edges between them."""


def expected_degrees(
    model: Model,
    positions: Floats,
    kappa: Floats,
    tolerance: float = 0.01,
    guess: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Each node's expected degree, and a margin that its error stays within.

    The margin is 0 for up to 5,000 nodes. For more, it is six standard errors plus what the sample
    may have missed, and at most `tolerance` times the degree. A `guess` at the degrees saves time.
    """
    degrees, margins = np.zeros((2, len(kappa)))
    active, positions, kappa = _linkable(model, positions, kappa)
    partners = Partners.build(model, positions, kappa) if len(kappa) > EXACT_UP_TO else None
    guess = None if guess is None else guess[active]
    if partners is not None:
        estimate = partial(_estimate, partners, kappa, tolerance, guess)
        # Under a heavy tail the rows are long, and every pair may be less work than they are.
        pilot = np.arange(len(kappa)) % (len(kappa) // _PILOT_ROWS) == 0
        if estimate(pilot)[2] / pilot.sum() * _ENTRY_COST < len(kappa):
            degrees[active], margins[active], _ = estimate(np.ones(len(kappa), bool))
            return degrees, margins
    degrees[active] = AllPairs(model.space, positions).degrees(model, kappa)
    return degrees, margins


def _estimate(
    partners: Partners, kappa: Floats, tolerance: float, guess: Floats | None, chosen: Array
) -> tuple[Floats, Floats, int]:
    """The chosen nodes' degrees and margins, and the number of entries that they took.

    A node's row is drawn more and more finely until its margin is small enough.
    """
    (degrees, doubts), variances = np.zeros((2, 2, len(kappa)))

    def measure(rows: Rows) -> int:
        terms = rows.terms(partners.model, rows.spread(kappa), kappa.take(rows.partners))
        degrees[rows.nodes], doubts[rows.nodes] = rows.sums(terms), rows.doubts
        variances[:, rows.nodes] = rows.variances(terms)
        return len(terms)

    # The two levels are the rows' grain and faint, and start as these shares of the degree.
    shares = np.array([[1 / 4], [1 / 100]]) * tolerance
    levels = shares * (np.full(len(kappa), 1 / tolerance) if guess is None else guess)
    entries, most = 0, 200.0 if guess is None else 100 / tolerance  # The first levels are a guess.
    while chosen.any():
        entries += sum(partners.map(measure, chosen * levels[0], levels[1], most=most))
        margins = _STANDARD_ERRORS * np.sqrt(variances.sum(axis=0)) + doubts
        chosen, most = margins > tolerance * degrees + _NOTHING, np.inf
        # Each level is lowered by as much as the variance that it causes is too large.
        scale = np.maximum(degrees, margins)[chosen]
        allowed = (tolerance * scale / _STANDARD_ERRORS) ** 2 / 5
        shrink = np.clip(allowed / (variances[:, chosen] + 1e-300), 0.02, 0.8) ** [[0.7], [1.0]]
        levels[:, chosen] = np.minimum(levels[:, chosen] * shrink, shares * scale)
    return degrees, margins, entries


def expected_blocks(model: Model, positions: Floats, kappa: Floats, groups: Integers) -> BlockSums:
    """The expected edges within and between groups, which are numbered from 0. Zeros are left out.

    They are exact for up to 5,000 nodes. For more they are unbiased, and a sum S has a standard
    error below √(S·T)/2000. T is the total between groups, or for a sum within one, of all edges.
    """
    active, positions, kappa = _linkable(model, positions, kappa)
    groups = groups[active]
    partners = Partners.build(model, positions, kappa) if len(kappa) > EXACT_UP_TO else None
    if partners is None:
        return _exact_blocks(model, positions, kappa, groups)
    everything, grain = _sampled_blocks(partners, kappa, groups, 2.0 * len(kappa))
    within = everything[0] == everything[1]
    likely = everything[2][~within].sum() + grain
    between, _ = _sampled_blocks(partners.outside(groups), kappa, groups, likely)
    return _joined([tuple(column[within] for column in everything), between])


def sum_blocks(first: Integers, second: Integers, weights: Floats) -> BlockSums:
    """Add up weights by unordered pair of groups."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    size = int(high.max(initial=0)) + 1
    keys = low.astype(np.int64) * size + high
    if size**2 <= 4 * len(keys) + 2**12:
        present = np.flatnonzero(totals := np.bincount(keys, weights))
        return *np.divmod(present, size), totals[present].astype(float)
    present, places = np.unique(keys[weights > 0], return_inverse=True)
    return *np.divmod(present, size), np.bincount(places, weights[weights > 0]).astype(float)


def _linkable(model: Model, positions: Floats, kappa: Floats) -> tuple[Any, Floats, Floats]:
    """An index of the nodes that can have edges, and their positions and κ."""
    if not model.kernel.uses_kappa:
        return slice(None), positions, np.ones(len(kappa))
    active = slice(None) if kappa.all() else kappa > 0
    return active, positions[active], kappa[active]


def _joined(pieces: list[Any]) -> BlockSums:
    nothing = np.empty(0, int), np.empty(0, int), np.empty(0)
    return sum_blocks(*map(np.concatenate, zip(nothing, *pieces, strict=True)))


def _exact_blocks(model: Model, positions: Floats, kappa: Floats, groups: Integers) -> BlockSums:
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    opens = np.flatnonzero(np.diff(ordered, prepend=-1))

    def reduce(rows: slice, weights: Floats) -> tuple[Integers, Integers, Floats]:
        columns = np.append(rows.start, opens[opens > rows.start])
        lines = columns[columns < rows.stop]
        sums = np.add.reduceat(weights, columns - rows.start, axis=1)
        sums = np.add.reduceat(sums, lines - rows.start)
        first, second = np.nonzero(sums)
        return ordered[lines[first]], ordered[columns[second]], sums[first, second]

    pairs = AllPairs(model.space, positions[order])
    return _joined(list(pairs.strips(model, kappa[order], reduce)))


def _sampled_blocks(
    partners: Partners, kappa: Floats, groups: Integers, likely: float
) -> tuple[BlockSums, float]:
    """Sample more and more finely, until no entry stands for more than a set share of the total.

    `likely` is a guess at the total. Returns the most that an entry stands for, too.
    """

    def reduce(rows: Rows) -> tuple[BlockSums, float]:
        terms = rows.terms(partners.model, rows.spread(kappa), kappa.take(rows.partners))
        return sum_blocks(rows.spread(groups), groups.take(rows.partners), terms), rows.doubts.sum()

    while True:
        grain = likely / _BLOCK_SAMPLES / 2
        grains = np.full(len(kappa), grain)
        pieces, doubts = zip(*partners.map(reduce, grains, grains / 2, once=True), strict=True)
        blocks = _joined(list(pieces))
        total = blocks[2].sum()
        if grain <= total / _BLOCK_SAMPLES + _NOTHING or not any(doubts):
            return blocks, grain
        likely = total + grain  # The sample may have missed about that much.
