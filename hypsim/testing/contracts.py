"""What each kind of component promises."""

from typing import Any

import attrs
import numpy as np

from hypsim.component import Component
from hypsim.degrees.distributions import Pareto
from hypsim.errors import ComponentError
from hypsim.kernels.fermi import Fermi
from hypsim.kernels.model import Model, Pairs
from hypsim.layouts.clusters import Clusters
from hypsim.network import Network
from hypsim.parts import TABLES, Parts
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.processes.static import Static
from hypsim.registry import Registry, check_class, installed
from hypsim.sampling.sampler import sampler_for
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.tables import to_table
from hypsim.testing.frequencies import fits, pair_counts

_PROBES = 20_000
_DRAWS = 100


def check_component(component: Any, **around: Any) -> None:
    """Raise ComponentError, with the broken promise, unless a component keeps its contract.

    The component runs in a small simulation: 300 nodes on S², with Pareto degrees and a Fermi
    kernel. Keywords replace parts of it, as in `space=Sphere(dimension=1)`.
    """
    check_class(type(component))
    _check_keys(component)
    if component.kind == "plots":
        return
    parts = parts_around(component, around)
    if component.kind == "space":
        _check_space(component)
    if component.kind == "kernel":
        _check_kernel(component, parts["space"])
    simulation = Simulation(**parts)
    (columns, network), (again, twin) = (simulation.measure(1, jobs=jobs) for jobs in (1, 2))
    _require(
        _same([columns, _contents(network)], [again, _contents(twin)]),
        component,
        "gave two results for one seed. Take all randomness from the generator that it is given",
    )
    if not simulation.draws_network:
        return
    _check_network(component, simulation, network)
    if component.kind in ("space", "kernel") and network.model:
        counts, _ = pair_counts(sampler_for(*network.geometry()), network.model, _DRAWS)
        promise = "makes the fast sampler differ from the exact probabilities. Check its bounds"
        _require(fits(counts, _DRAWS, network.probabilities()), component, promise)


def _require(holds: object, component: Component, otherwise: str) -> None:
    if not holds:
        raise ComponentError(f"{otherwise}.", component)


def _same(first: Any, second: Any) -> bool:
    def plain(value: Any) -> Any:
        return attrs.asdict(attrs.make_class("Box", ["value"])(value))

    try:
        np.testing.assert_equal(plain(first), plain(second))
    except AssertionError:
        return False
    return True


def _contents(network: Network) -> dict[str, Any]:
    return {"edges": network.edges, **network.node_arrays()}


def parts_around(component: Any, around: dict[str, Any]) -> dict[str, Any]:
    """A simulation's arguments, with only those defaults that something uses."""
    is_step = component.kind in ("transforms", "observables")
    needs = component.needs() if is_step else frozenset()
    chosen: dict[str, Any] = around | {
        component.kind: [*around.get(component.kind, []), component] if is_step else component
    }
    defaults: dict[str, Any] = {
        "nodes": 300,
        "space": Sphere(dimension=2),
        "degrees": Pareto(mean=8),
        "kernel": Fermi(beta_per_dimension=2.5),
    }
    if "labels" in needs:
        defaults["layout"] = Clusters(count=4, dispersion=0.5)
    if component.kind == "kernel" and not component.is_probability:
        chosen.setdefault("process", PreferentialAttachment(links=3))
    if component.kind == "kernel" and (component.mu or not component.uses_mu):
        defaults["degrees"] = Pareto(mean=8, calibrate="none")
    used = needs
    if component.kind != "observables" or not needs <= set(TABLES):
        given = {key: part for key, part in (defaults | chosen).items() if key in TABLES}
        used |= chosen.get("process", Static()).uses(Parts(given))
    return {key: part for key, part in defaults.items() if key in used} | chosen


def _check_keys(component: Component) -> None:
    """A scenario, a stored result and a worker all know a component by its table."""
    others = [
        entry for entry in installed().entries if entry.cls.type_name() != component.type_name()
    ]
    registry = Registry(tuple(others)).with_classes([type(component)])
    table = to_table(component)
    rebuilt = registry.build(component.kind, table)
    _require(to_table(rebuilt) == table, component, "changes when it is built from its own keys")


def _check_space(space: Any) -> None:
    points = np.asarray(space.sample(2 * _PROBES, np.random.default_rng(0)))
    _require(points.ndim == 2 and len(points) == 2 * _PROBES, space, "must sample a row a position")
    first, second = points[:_PROBES], points[_PROBES:]
    distance = space.distance(first, second)
    _require(np.shape(distance) == (_PROBES,), space, "must give one distance for each pair")
    _require((distance >= 0).all(), space, "gave a distance that is negative or nan")
    _require(np.allclose(distance, space.distance(second, first)), space, "is not symmetric")
    _require(space.distance(first, first).max() < 1e-12, space, "puts a point away from itself")
    grid = space.distance(first[:5, None], second[None, :7])
    broadcasts = np.shape(grid) == (5, 7) and np.allclose(np.diag(grid), distance[:5])
    _require(broadcasts, space, "must reduce only the last axis, and broadcast the others")
    if space.coordinates(first) is not None:
        chord = np.linalg.norm(space.coordinates(first) - space.coordinates(second), axis=1)
        least, greatest = space.distance_range(chord * (1 - 1e-9), chord * (1 + 1e-9))
        inside = (least <= distance) & (distance <= greatest)
        _require(inside.all(), space, "has distances outside its own distance_range")
    steps = np.linspace(0, np.median(distance), 2000)
    if (density := space.distance_density(steps)) is not None:
        half = np.trapezoid(density, steps)
        _require(abs(half - 0.5) < 0.02, space, "has a distance_density that its samples do not")


def _check_kernel(kernel: Any, space: Any) -> None:
    rng = np.random.default_rng(0)
    model = Model(space=space, kernel=kernel, radius=space.radius(1000), mu=kernel.mu or 0.05)
    reach = space.distance(space.sample(_PROBES, rng), space.sample(_PROBES, rng)).max()
    # For each of the distance and the two κ: a low value, one between, and a high one.
    spans = rng.random((3, 1, _PROBES)) + np.sort(rng.uniform(0, 0.1, (3, 3, _PROBES)), axis=1)
    distance = reach * (spans[0] / 1.1) ** 3
    low, middle, high = zip(distance, 300 ** spans[1], 300 ** spans[2], strict=True)
    weights = model.weights(*middle)

    def differs(other: Any) -> bool:
        return not np.allclose(weights, other, rtol=1e-9, atol=0)

    swapped = model.weights(middle[0], middle[2], middle[1])
    _require(not differs(swapped), kernel, "changes when kappa1 and kappa2 are swapped")
    by_kappa = differs(model.weights(middle[0], high[1], high[2]))
    _require(by_kappa == kernel.uses_kappa, kernel, f"needs uses_kappa = {by_kappa}")
    by_mu = differs(attrs.evolve(model, mu=2 * model.mu).weights(*middle))
    _require(by_mu == kernel.uses_mu, kernel, f"needs uses_mu = {by_mu}")
    bounds = model.bounds(Pairs(model, *low), Pairs(model, *high))
    if bounds is not None:
        holds = weights <= bounds * (1 + 1e-9) + 1e-300
        _require(holds.all(), kernel, "exceeds its own bound. Check `monotone`, or `bound`")


def _check_network(component: Any, simulation: Simulation, network: Network) -> None:
    promised = simulation.process.provides(simulation.parts)
    for transform in simulation.transforms:
        promised = transform.provides(promised)
    has = {"edges", *network.node_arrays(), *network.data, *network.info}
    has |= {"probabilities", "radii"} if network.model else set()
    _require(promised <= has, component, f"does not provide {', '.join(sorted(promised - has))}")
