"""Tables that bound a kernel by squared chord, so that compiled code never calls the kernel."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.lanes import LEVELS, rough_log2
from hypsim.compiled.walk import Bounds
from hypsim.errors import ComponentError
from hypsim.kernels.model import Model, Pairs

SLACK = 1e-9
"""The relative margin that covers rounding."""

_OCTAVES = 100  # Squared chords below 2^−100 of the longest share a bin.
_FAR = 2.0**-9  # Below this probability, skipping through a leaf is cheaper than sifting it.
_PROBES = 4096


@attrs.frozen(eq=False)
class BoundTables:
    """Bounds on the weight, in bins of x = chord² × the two nodes' scales.

    Bins are logarithmic, and found from a float's top bits by `table_bin(x, shift, first, …)`.
    """

    shift: int
    first: int
    upper: Floats
    """A row for each table, and a column for each bin."""
    lower: Floats
    lower_reach: float = 0.0
    """The squared chord up to which `lower` holds."""

    @property
    def edges(self) -> Floats:
        """The x at which each bin starts, and that at which the last one ends."""
        return _edges(self.shift, self.first, self.upper.shape[1])

    def for_walk(self, boost: float) -> Bounds:
        """The compiled walk's tables, for the probabilities min(1, boost × weight)."""
        limits = np.minimum(boost * np.stack([self.lower, self.upper], axis=-1), 1.0)
        envelope = np.maximum.accumulate(limits[:, ::-1, 1], axis=1)[:, ::-1].copy()
        with np.errstate(divide="ignore"):
            rates = -np.log1p(-envelope)
        ends = self.edges[1:]
        far = np.append(0.0, ends)[(envelope > _FAR).sum(axis=1)]
        far_rate = np.where(envelope > _FAR, 0.0, rates).max(axis=1)
        lines = np.column_stack([far, far_rate, *_power_laws(envelope, ends)])
        return Bounds(self.shift, self.first, self.lower_reach, limits, envelope, rates, lines)


def _power_laws(envelope: Floats, ends: Floats) -> tuple[Floats, Floats, Floats]:
    """A power of x that lies above each falling table: its unit of x, its slope and its height."""
    knee, foot = ((envelope >= envelope[:, :1] * part).sum(axis=1) - 1 for part in (1 / 4, 1 / 256))
    unit = ends[knee]
    slope = 6 / np.maximum(np.log2(ends[foot] / unit), 0.01)
    slope[foot == len(ends) - 1] /= 2  # The table ended before it fell that far.
    heights = rough_log2(envelope * LEVELS) + slope[:, None] * rough_log2(ends / unit[:, None])
    # The lowest level always passes, so bins below it need no cover.
    height = np.where(envelope * LEVELS >= 1, heights, -1e3).max(axis=1)
    return unit, slope, height + 1e-4 * (slope + 10)


def _edges(shift: int, first: int, bins: int) -> Floats:
    edges = (np.arange(first, first + bins + 1, dtype=np.int64) << shift).view(float)
    edges[0] = 0.0
    return edges


def _bins(longest: float, octaves: float, bits: int) -> tuple[int, int, Floats]:
    """Bins up to the squared chord `longest`, with 2^bits of them in an octave."""
    shift, bins = 52 - bits, int(octaves) << bits
    last = int(np.float64(longest * (1 + SLACK)).view(np.int64)) >> shift
    first = max(last - bins + 1, 1)
    return shift, first, _edges(shift, first, bins)


def kappa_scales(model: Model, kappa: Floats, least: float) -> Floats:
    """The scales at which a function of χ is a function of x."""
    with np.errstate(divide="ignore"):
        return (least / kappa) ** (2 / model.kappa_power)


def scaled_table(model: Model, longest: float, least: float, greatest: float) -> BoundTables | None:
    """One tight table for all pairs, if the kernel is a falling function of χ alone.

    κ runs from `least` to `greatest`, and squared chords up to `longest`. Whether the kernel has
    that form is found by probing, so its formula may be written in any way.
    """
    octaves = _OCTAVES + 4 / model.kappa_power * math.log2(greatest / least)
    if not model.kernel.monotone or octaves > 800:
        return None
    shift, first, edges = _bins(longest, octaves, bits=5)
    # Distance is nearly proportional to the chord, up to the chord where it bends away.
    chords = math.sqrt(longest) * 2 ** -np.linspace(50, 0, 401)
    shortest, farthest = (end / chords for end in model.space.distance_range(chords, chords))
    straight = np.maximum.accumulate(farthest) <= farthest[0] * 1.01
    stretch = shortest.min() * (1 - 1e-4), farthest[straight].max() * (1 + 1e-4)
    kappa = np.array(least)
    upper = model.weights(np.sqrt(edges[:-1]) * stretch[0], kappa, kappa) * (1 + SLACK)
    lower = model.weights(np.sqrt(edges[1:]) * stretch[1], kappa, kappa)
    lower = np.minimum(np.where(lower < 1, lower * (1 - SLACK), lower), upper)
    tables = BoundTables(shift, first, upper[None], lower[None], chords[straight][-1] ** 2)
    ranges = np.array([[[least, greatest]] * 2])
    return None if _probe(tables, model, ranges, longest, scaled=True) else tables


def layer_tables(model: Model, longest: float, ranges: Floats) -> BoundTables | None:
    """Upper bounds by squared chord, or None if the kernel has no bound.

    `ranges[t]` holds the least and greatest κ of the first node, then of the second, in table t.
    """
    shift, first, edges = _bins(longest, _OCTAVES, bits=2)
    chords = np.sqrt(edges)
    distances = model.space.distance_range(chords[:-1] * (1 - SLACK), chords[1:] * (1 + SLACK))
    low, high = (
        Pairs(
            model, *np.broadcast_arrays(distance, ranges[:, 0, end, None], ranges[:, 1, end, None])
        )
        for end, distance in enumerate(distances)
    )
    upper = model.bounds(low, high)
    if upper is None:
        return None
    tables = BoundTables(shift, first, upper * (1 + SLACK), np.zeros_like(upper))
    if violation := _probe(tables, model, ranges, longest, scaled=False):
        raise false_bound(model, violation)
    return tables


def false_bound(model: Model, where: str) -> ComponentError:
    """The error for a weight above the kernel's own bound."""
    mend = "Set monotone = False, or mend" if model.kernel.monotone else "Mend"
    return ComponentError(
        f"exceeds its own bound at {where}, so edges would be lost. {mend} its `bound` (or the "
        f"`distance_range` of the space {model.space.type_name()!r}).",
        model.kernel,
    )


def _probe(
    tables: BoundTables, model: Model, ranges: Floats, longest: float, *, scaled: bool
) -> str | None:
    """Describe a made-up pair that breaks the tables, if one is found.

    A bound that is too low hides the pairs that would expose it, so proposals cannot be the test.
    """
    rng = np.random.default_rng(0)
    table, place = _probed_bins(tables, rng)
    # Clipping puts some probes on the very ends of each range.
    share = np.clip(rng.uniform(-0.1, 1.1, (3, len(table))), 0, 1)
    least, greatest = ranges[table].transpose(2, 1, 0)
    kappa = np.minimum(least * (greatest / least) ** share[:2], greatest)
    edges = tables.edges
    square = edges[place] + rng.random(len(place)) * (edges[place + 1] - edges[place])
    if scaled:
        square /= kappa_scales(model, kappa, ranges.min()).prod(axis=0)
    chord = np.sqrt(np.minimum(square, longest))
    shortest, farthest = model.space.distance_range(chord, chord)
    pairs = Pairs(model, shortest + share[2] * (farthest - shortest), *kappa)
    weights = model.weights(pairs.distance, *kappa)
    broken = weights > tables.upper[table, place] + 1e-300
    broken |= (weights + 1e-300 < tables.lower[table, place]) & (square <= tables.lower_reach)
    broken &= square <= longest
    return pairs.describe(int(broken.argmax())) if broken.any() else None


def _probed_bins(tables: BoundTables, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Bins from all over, from the longest chords, and from where the bound changes fastest."""
    count, bins = tables.upper.shape
    change = np.abs(np.diff(np.minimum(tables.upper, 1.0), axis=1, prepend=0.0))
    change[:, 0] = 0
    cumulative = np.cumsum(change + 1e-12)
    steep = np.searchsorted(cumulative, np.linspace(0, cumulative[-1], _PROBES // 2))
    steep = np.clip(steep + rng.integers(-3, 3, len(steep)), 0, count * bins - 1)
    spread = (bins * (1 - rng.random(_PROBES // 2) ** 2)).astype(int).clip(max=bins - 1)
    spread += bins * rng.integers(count, size=len(spread))
    return np.divmod(np.concatenate([steep, spread]), bins)
