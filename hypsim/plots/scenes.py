"""Projecting a Drawing onto the page, and painting it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.plots.geodesics import great_arcs, poincare_arcs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RIM = 0.975  # Where the outermost node stands when radii are drawn to scale.
_FAR_SIDE = 0.13  # The opacity of what lies behind a globe.
_MOST_VECTOR_EDGES = 2000  # More would make an SVG or a PDF slow to open.


class Scene(NamedTuple):
    """Points within the unit circle. A third coordinate, towards the reader, gives their depth."""

    nodes: Floats
    edges: Floats
    guides: Floats
    """Faint lines that show the space."""
    notes: list[str]
    outline: str = "circle"
    opaque: bool = False
    """What lies at a depth below 0 is on the far side."""


def _facing(positions: Floats, view: tuple[float, float] | None) -> Floats:
    """The rotation that turns a longitude and a latitude to the reader, with north up.

    By default it faces the nodes' mean direction, or if they are spread evenly, 25° north.
    """
    x, y, z = mean = positions.mean(axis=0)
    if view is None and np.linalg.norm(mean) > 0.2:
        longitude, latitude = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    else:
        longitude, latitude = np.radians(view or (0, 25))
    front = _on_globe(longitude, latitude)
    east = _on_globe(longitude + np.pi / 2, 0.0)
    return np.stack([east, np.cross(front, east), front], axis=1)


def _on_globe(longitude: Floats | float, latitude: Floats | float) -> Floats:
    ring = np.cos(latitude)
    xyz = ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
    return np.stack(np.broadcast_arrays(*xyz), axis=-1)


def _projection(positions: Floats, view: tuple[float, float] | None, notes: list[str]) -> Floats:
    """The matrix that takes positions to the page, and to a depth."""
    if (axes := positions.shape[1]) > 3:
        notes.append(f"D = {axes - 1} is seen in projection.")
    cut = np.eye(axes, 3)
    return cut if positions.shape[1] == 2 else cut @ _facing(positions @ cut, view)


def ball(arrays: Mapping[str, Array], radial: str, view: tuple[float, float] | None) -> Scene:
    """The Poincaré disk, or in more dimensions the ball seen from afar."""
    positions, notes = arrays["positions"].astype(float), []
    if "radii" in arrays:
        radii = arrays["radii"].astype(float)
    else:
        degrees = np.maximum(arrays["degrees"], 1)
        radii = 2 * np.log(2 * degrees.max() / degrees)
        notes.append("The network has no radii, so r is taken from the degree.")
    if radial == "conformal":
        lengths = np.tanh(radii / 2)
    else:
        outermost = radii.max(initial=0, where=np.isfinite(radii))
        lengths = _RIM * (np.minimum(radii / outermost, 1) if outermost else np.ones(len(radii)))
        notes.append(
            f"Radii in the {'disk' if positions.shape[1] == 2 else 'ball'} are on a linear scale."
        )
    points = positions * lengths[:, None]
    projection = _projection(positions, view, notes)
    arcs = poincare_arcs(*points[arrays["edges"].T])
    return Scene(points @ projection, arcs @ projection, np.empty((0, 2, 3)), notes)


def globe(arrays: Mapping[str, Array], view: tuple[float, float] | None) -> Scene:
    """The directions alone, on the sphere."""
    positions = arrays["positions"].astype(float)
    notes: list[str] = []
    projection = _projection(positions, view, notes)
    guides = np.empty((0, 2, 3))
    if solid := positions.shape[1] == 3:
        turn, steps = np.linspace(0, 2 * np.pi, 181), np.radians(np.arange(-60, 91, 30))[:, None]
        guides = np.vstack([_on_globe(steps, turn), _on_globe(turn, steps[:-1])]) @ projection
        notes.append("The globe's far side is faint.")
    # On the circle, great arcs would hide one another, so edges go through the disk.
    join = poincare_arcs if positions.shape[1] == 2 else great_arcs
    arcs = join(*positions[arrays["edges"].T])
    return Scene(positions @ projection, arcs @ projection, guides, notes, opaque=solid)


def flat(arrays: Mapping[str, Array]) -> Scene:
    """Positions that lie on no sphere, by their first two coordinates, with straight edges."""
    plane, notes = arrays["positions"][:, :2].astype(float), []
    if arrays["positions"].shape[1] > 2:
        notes.append("Only the first two coordinates are shown.")
    if "wrapping" in arrays:
        notes.append("Edges that wrap around the space are left out.")
    spans = np.ptp(plane, axis=0).max()
    if plane.shape[1] == 1:
        plane = np.column_stack([plane, np.log1p(arrays["degrees"])])
        spans = np.ptp(plane, axis=0)
        notes.append("Height grows with degree.")
    plane -= (plane.min(axis=0) + plane.max(axis=0)) / 2
    points = plane * 2 * _RIM / np.where(spans > 0, spans, 1) @ np.eye(2, 3)
    return Scene(points, points[arrays["edges"]], np.empty((0, 2, 3)), notes, outline="square")


def paint_scene(
    axes: "Axes",
    scene: Scene,
    arrays: Mapping[str, Array],
    colours: Floats,
    dark: bool,
    inches: float,
) -> None:
    """Paint the nodes in their RGBA colours, and each edge in that of its end of lower degree."""
    from matplotlib.collections import LineCollection
    from matplotlib.patches import Circle, Rectangle

    ground, rule = ("#0b1026", "#39425f") if dark else ("#fbfbfc", "#c3c7cf")
    shape = Circle((0, 0), 1) if scene.outline == "circle" else Rectangle((-1, -1), 2, 2)
    shape.set(facecolor=ground, edgecolor=rule, linewidth=0.7, zorder=0)
    axes.add_patch(shape)
    axes.set(xlim=(-1.025, 1.025), ylim=(-1.025, 1.025), aspect="equal")
    axes.set_axis_off()
    guides = np.where(scene.guides[..., 2:] >= 0, scene.guides[..., :2], np.nan)
    axes.add_collection(LineCollection(list(guides), colors=rule, linewidths=0.4, zorder=1))

    degrees, edges = arrays["degrees"], arrays["edges"]
    scale = max(inches / 5, np.sqrt(inches / 7))  # Marks shrink more slowly than a small panel.
    # The more ink the edges take, the lighter each must be for the picture to stay legible.
    lengths = np.linalg.norm(np.diff(scene.edges[..., :2], axis=1), axis=2).sum(axis=1)
    opacity = np.clip(11 / np.sqrt(lengths.sum() + 1), 0.05, 0.7)
    opacity = opacity * np.clip(np.sqrt(0.6 / (lengths + 1e-9)), 0.5, 2.5)
    shades = colours[np.where(np.less(*degrees[edges.T]), *edges.T)]
    shades[:, 3] = np.minimum(opacity, 0.8)
    width = scale * np.clip(3.5 / (len(edges) + 1) ** 0.25, 0.35, 1)

    room = np.clip(160 / np.sqrt(len(degrees)), 1, 30) * scale**2
    areas = room * (0.6 + 11 * (degrees / max(degrees.max(), 100)) ** 0.7)
    order = np.argsort(degrees, kind="stable")

    for near in (False, True) if scene.opaque else (True,):
        fade = [1, 1, 1, 1 if near else _FAR_SIDE]
        lines, points = (
            _side(part, near) if scene.opaque else part[..., :2]
            for part in (scene.edges, scene.nodes)
        )
        seen = ~np.isnan(lines[..., 0]).all(axis=1)
        strokes = LineCollection(list(lines[seen]), colors=shades[seen] * fade, linewidths=width)
        strokes.set(zorder=2 + 2 * near, rasterized=len(edges) > _MOST_VECTOR_EDGES)
        axes.add_collection(strokes, autolim=False)
        rims = np.where(areas[order] > 8 * scale**2, 0.4 * scale, 0) * near
        x, y = points[order].T
        dots = axes.scatter(x, y, s=areas[order], c=colours[order] * fade)
        dots.set(edgecolor=ground, linewidth=rims.tolist(), zorder=3 + 2 * near)


def _side(points: Floats, near: bool) -> Floats:
    """The page coordinates of the points on one side of a globe, and nan for the others."""
    return np.where((points[..., 2:] >= 0) == near, points[..., :2], np.nan)
