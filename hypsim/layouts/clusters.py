"""Communities as clusters of positions on a sphere."""

import math
from abc import ABC
from collections.abc import Sequence
from typing import Any, ClassVar

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.vectors import normalise
from hypsim.component import number, numbers_field, one_of, whole
from hypsim.errors import InputError, located
from hypsim.layouts.base import Layout, Placement
from hypsim.layouts.centres import even_ball, even_centres, nearest_centre
from hypsim.spaces.base import Space
from hypsim.spaces.sphere import Sphere

_DISPERSION = number(at_least=0, at_most=1)


@attrs.frozen(kw_only=True)
class ClusteredLayout(Layout, ABC):
    """Labelled clusters on a sphere. Nodes come in random order, so births favour no cluster."""

    ordered: ClassVar[bool] = True

    @property
    def provides(self) -> frozenset[str]:
        return frozenset({"labels"})

    def check(self, count: int, space: Space) -> None:
        if not isinstance(space, Sphere):
            raise InputError(
                f"{self.type_name()!r} places nodes on a sphere, not in the space "
                f"{space.type_name()!r}. Use a sphere, or another layout.",
                "type",
            )


@attrs.frozen(kw_only=True)
class Clusters(ClusteredLayout):
    """Equal clusters, spread evenly over the sphere (Désy et al.).

    A node is its centre plus s·N(0, I), normalised, where s = 2 sin(σ σ_max / 2) and
    σ_max = (|S^D|/n)^(1/D) / √(2π). Its label is then the nearest centre.

    count: n, the number of clusters.
    dispersion: σ. At 0 a cluster is one point, and at 1 the nodes are nearly uniform.
    """

    count: int = attrs.field(validator=whole(at_least=1))
    dispersion: float = attrs.field(default=0.5, validator=_DISPERSION)

    def check(self, count: int, space: Space) -> None:
        super().check(count, space)
        _check_room(self.count, count, "count")

    def place(self, count: int, space: Space, rng: np.random.Generator) -> Placement:
        return Placement(*_nested(count, space, [self.count], [self.dispersion], rng))


def _listed(value: Any) -> Any:
    return tuple(value) if isinstance(value, list | tuple | np.ndarray) else value


@attrs.frozen(kw_only=True)
class Hierarchy(ClusteredLayout):
    """Clusters within clusters, with labels at each level.

    The top level is that of `clusters`. Each cluster's children are spread evenly through a ball
    σ times as wide as its share of the space, and share that ball. Nodes scatter about the last
    level's centres, and `labels` is the nearest of those. The node data `level_1` (the coarsest),
    `level_2` and so on hold its ancestors.

    counts: the number of clusters at the top, then the number of children at each later level.
    dispersion: σ, from 0 to 1: one number, or one for each level.
    """

    counts: tuple[int, ...] = attrs.field(converter=_listed)
    dispersion: float | tuple[float, ...] = attrs.field(default=0.5, converter=_listed)

    def __attrs_post_init__(self) -> None:
        fields = attrs.fields(Hierarchy)
        if not isinstance(self.counts, tuple) or not self.counts:
            raise InputError("must be a list with a number for each level, as [4, 3].", "counts")
        if len(self._dispersions) != len(self.counts):
            wanted = f"one number, or one for each of the {len(self.counts)} levels"
            raise InputError(f"must be {wanted}.", "dispersion")
        for children, dispersion in zip(self.counts, self._dispersions, strict=True):
            whole(at_least=1)(self, fields.counts, children)
            _DISPERSION(self, fields.dispersion, dispersion)
        if 0 in self._dispersions[:-1]:
            raise InputError("must be above 0, or a cluster's children coincide.", "dispersion")

    @property
    def _dispersions(self) -> tuple[float, ...]:
        given = self.dispersion
        return given if isinstance(given, tuple) else (given,) * len(self.counts)

    @property
    def _descendants(self) -> dict[str, int]:
        """For each level, how many of the smallest clusters one of its own holds."""
        levels = range(1, len(self.counts) + 1)
        return {f"level_{level}": math.prod(self.counts[level:]) for level in levels}

    @property
    def provides(self) -> frozenset[str]:
        return super().provides.union(self._descendants)

    def check(self, count: int, space: Space) -> None:
        super().check(count, space)
        _check_room(math.prod(self.counts), count, "counts")

    def place(self, count: int, space: Space, rng: np.random.Generator) -> Placement:
        positions, labels = _nested(count, space, self.counts, self._dispersions, rng)
        levels = {level: labels // size for level, size in self._descendants.items()}
        return Placement(positions, labels, levels)


@attrs.frozen(kw_only=True)
class Mixture(ClusteredLayout):
    """Clusters with your own centres, sizes and spreads.

    A node is its centre plus s·N(0, I), normalised.

    centres: a vector of D+1 numbers for each cluster. On the circle, an angle in radians will do.
    sizes: each cluster's nodes, as numbers or in proportion. By default they are equal.
    spreads: s, which is nearly in radians while it is small: one number, or one for each cluster.
    label_by: "origin" is the cluster that a node was drawn in, and "nearest" the nearest centre.
    """

    centres: Floats = numbers_field(attrs.NOTHING)
    sizes: Floats | None = numbers_field()
    spreads: float | tuple[float, ...] = attrs.field(default=0.1, converter=_listed)
    label_by: str = attrs.field(default="origin", validator=one_of("origin", "nearest"))

    def __attrs_post_init__(self) -> None:
        each = f"one for each of the {len(self.centres)} centres"
        sizes = self.sizes
        if sizes is not None and (sizes.shape != (len(self.centres),) or sizes.min() <= 0):
            raise InputError(f"must list numbers above 0, {each}.", "sizes")
        if isinstance(self.spreads, tuple) and len(self.spreads) != len(self.centres):
            raise InputError(f"must be one number, or {each}.", "spreads")
        for spread in self.spreads if isinstance(self.spreads, tuple) else [self.spreads]:
            number(at_least=0, at_most=1e6)(self, attrs.fields(Mixture).spreads, spread)

    def check(self, count: int, space: Space) -> None:
        super().check(count, space)
        _check_room(len(self.centres), count, "centres")
        with located("centres"):
            self._centres(space)

    def place(self, count: int, space: Space, rng: np.random.Generator) -> Placement:
        centres = self._centres(space)
        origin = _memberships(
            count, np.ones(len(centres)) if self.sizes is None else self.sizes, rng
        )
        spreads = np.broadcast_to(self.spreads, len(centres))[origin, None]
        positions = _scatter(centres, origin, spreads, rng)
        nearest = self.label_by == "nearest"
        return Placement(positions, nearest_centre(positions, centres) if nearest else origin)

    def _centres(self, space: Space) -> Floats:
        return space.as_positions(self.centres.reshape(len(self.centres), -1))


def _check_room(clusters: int, nodes: int, key: str) -> None:
    if clusters > nodes:
        raise InputError(f"{nodes} nodes cannot fill {clusters} clusters. Ask for fewer.", key)


def _nested(
    count: int,
    space: Space,
    counts: Sequence[int],
    dispersions: Sequence[float],
    rng: np.random.Generator,
) -> tuple[Floats, Integers]:
    """Positions in nested clusters, and the nearest of the last level's centres."""
    dimension = space.dimension
    centres = even_centres(counts[0], dimension)
    width = (space.volume / counts[0]) ** (1 / dimension)  # Of a cube with one cluster's share.
    for children, dispersion in zip(counts[1:], dispersions, strict=False):
        radius = dispersion * width / space.unit_ball ** (1 / dimension)
        centres = _around(centres, radius * even_ball(children, dimension))
        width *= dispersion / children ** (1 / dimension)
    spread = 2 * math.sin(dispersions[-1] * width / math.sqrt(2 * math.pi) / 2)
    positions = _scatter(centres, _memberships(count, np.ones(len(centres)), rng), spread, rng)
    return positions, nearest_centre(positions, centres)


def _around(centres: Floats, offsets: Floats) -> Floats:
    """For each centre in turn, the points that lie at these tangent vectors from it."""
    angle = np.linalg.norm(offsets, axis=1, keepdims=True)
    tangents = np.linalg.svd(centres[:, None])[2][:, 1:]
    points = np.cos(angle) * centres[:, None] + np.sinc(angle / np.pi) * (offsets @ tangents)
    return points.reshape(-1, centres.shape[1])


def _memberships(count: int, sizes: Floats, rng: np.random.Generator) -> Integers:
    """Each node's cluster, in random order, with sizes rounded by largest remainder."""
    exact = sizes / sizes.sum() * count
    members = exact.astype(int)
    members[np.argsort(members - exact, kind="stable")[: count - members.sum()]] += 1
    return rng.permutation(np.repeat(np.arange(len(sizes)), members))


def _scatter(
    centres: Floats, origin: Integers, spread: Floats | float, rng: np.random.Generator
) -> Floats:
    positions = rng.standard_normal((len(origin), centres.shape[1]))
    positions *= spread
    positions += centres.take(origin, axis=0)
    return normalise(positions)
