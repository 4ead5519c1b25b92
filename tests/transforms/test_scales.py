import math

import attrs
import numpy as np
import pytest

from hypsim.degrees.distributions import Constant, Pareto, Poisson
from hypsim.errors import InputError
from hypsim.kernels.base import ConnectionKernel
from hypsim.kernels.fermi import Fermi, Hyperbolic
from hypsim.layouts.clusters import Clusters
from hypsim.network import Network
from hypsim.observables.fit import LinkPrediction
from hypsim.observables.scaling import RescaledCurves
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.branch import Branch, _log_shares, at_least_one
from hypsim.transforms.hold_out import HoldOut
from hypsim.transforms.renormalise import Renormalise
from hypsim.transforms.scales import nearby_blocks


def simulation(nodes, dimension, coldness, *transforms, **parts):
    parts.setdefault("degrees", Pareto(mean=8, exponent=2.7))
    parts["kernel"] = parts.get("kernel") or Fermi(beta_per_dimension=coldness)
    space = Sphere(dimension=dimension)
    return Simulation(nodes=nodes, space=space, transforms=transforms, **parts)


def sample(*arguments, jobs=1, **parts):
    return simulation(*arguments, **parts).sample(seed=1, jobs=jobs)


def pairs(edges):
    return {frozenset(edge) for edge in edges.tolist()}


def law_errors(network):
    """Edges over expected edges, and the share of edges that lie in the wrong tenth of p."""
    upper = np.triu_indices(network.nodes, 1)
    chances, linked = network.probabilities()[upper], network.to_scipy().toarray()[upper]
    bins = np.minimum(10 * chances, 9).astype(int)
    misses = np.bincount(bins, linked - chances)
    return linked.sum() / chances.sum(), np.abs(misses).sum() / (2 * linked.sum())


@pytest.mark.parametrize(("dimension", "size"), [(1, 2), (1, 5), (2, 2), (3, 7), (8, 3)])
def test_blocks_are_even_and_compact(dimension, size):
    space = Sphere(dimension=dimension)
    positions = space.sample(2003, np.random.default_rng(size))
    blocks = nearby_blocks(positions, size)
    assert np.bincount(blocks).tolist() == [size] * (2003 // size) + [2003 % size]
    distances = space.distance(positions[:, None], positions)
    within = distances[blocks[:, None] == blocks].mean()
    # On the circle, the next node is on average twice as far as the nearest.
    assert within < 2.2 * np.sort(distances)[:, :size].mean()
    assert set(np.bincount(nearby_blocks(positions[[0] * 6 * size], size))) == {size}


@pytest.mark.parametrize(("dimension", "coldness"), [(1, 2.5), (2, 0.6), (3, 1.5)])
def test_renormalising_agrees_with_the_formulas(dimension, coldness):
    merge = Renormalise(size=3, calibrate="none")
    merged = sample(300, dimension, coldness, merge, layout=Clusters(count=4, dispersion=0.5))
    fine, blocks, power = merged.parent, merged.data["blocks"], max(coldness, 1)
    assert pairs(merged.edges) == {pair for pair in pairs(blocks[fine.edges]) if len(pair) == 2}
    assert len(pairs(merged.edges)) == len(merged.edges)
    for block in range(100):
        members = np.flatnonzero(blocks == block)
        weights = fine.latent_degrees[members] ** power
        centre = weights @ fine.positions[members]
        assert merged.latent_degrees[block] == pytest.approx(weights.sum() ** (1 / power))
        assert merged.positions[block] == pytest.approx(centre / np.linalg.norm(centre))
        assert merged.parent_nodes[block] == members[weights.argmax()]
    assert np.array_equal(merged.labels, fine.labels[merged.parent_nodes])
    assert merged.model.radius == pytest.approx(fine.model.space.radius(100))
    assert merged.model.mu == pytest.approx(fine.model.mu / 3 ** min(coldness, 1))


@pytest.mark.parametrize(("dimension", "coldness"), [(1, 0.7), (1, 2.5), (2, 2.5), (3, 1.5)])
@pytest.mark.parametrize(("nodes", "transform"), [(4000, Renormalise()), (1000, Branch())])
def test_the_result_follows_the_connection_law(dimension, coldness, nodes, transform):
    network = sample(nodes, dimension, coldness, transform)
    ratio, miss = law_errors(network)
    assert ratio == pytest.approx(1, abs=0.01)
    assert miss < 0.05
    colder = attrs.evolve(network.model, kernel=Fermi(beta_per_dimension=2 * coldness))
    assert law_errors(network.replace(model=colder))[1] > 0.05


@pytest.mark.parametrize(("coldness", "most"), [(0.7, 1.05), (2.5, 1.1), (math.inf, 1.06)])
def test_the_flow_of_mu_is_a_little_low_on_the_circle(coldness, most):
    assert 1 < law_errors(sample(4000, 1, coldness, Renormalise(calibrate="none")))[0] < most


@pytest.mark.parametrize("dimension", [1, 2])
def test_rescaled_curves_collapse(dimension):
    degrees = Pareto(mean=20, exponent=2.5)
    merged = sample(20_000, dimension, 2.5, Renormalise(size=4), degrees=degrees)
    assert merged.degrees.mean() > 1.4 * merged.parent.degrees.mean()
    fine, coarse = (RescaledCurves().measure(one, None) for one in (merged.parent, merged))
    x = np.geomspace(0.7, 8, 8)
    for name in ("degrees", "clustering"):
        one, other = (np.interp(x, curves[name].x, curves[name].y) for curves in (fine, coarse))
        assert other == pytest.approx(one, rel=0.2)


def test_rescaled_curves_of_small_graphs():
    kite = Network(nodes=5, edges=np.array([[0, 1], [1, 2], [0, 2], [2, 3]]))
    curves = RescaledCurves(bins_per_decade=1).measure(kite, None)
    assert curves["degrees"].x == pytest.approx([0.1, 1])
    assert curves["degrees"].y == pytest.approx([4 / 5, 3 / 5])
    assert curves["clustering"].y == pytest.approx([7 / 9])
    assert not len(RescaledCurves().measure(Network(nodes=3), None)["clustering"].x)


@pytest.mark.parametrize("dimension", [1, 2, 5])
@pytest.mark.parametrize(
    ("kernel", "degrees", "probability"),
    [
        (Fermi(beta_per_dimension=2.5), Pareto(mean=6), 1),
        (Fermi(beta_per_dimension=0.5), Constant(mean=6), 0.4),
        (Fermi(beta=math.inf), Poisson(mean=3), 0.8),
        (Hyperbolic(beta=500), Pareto(mean=6), 1),
    ],
)
def test_renormalising_by_ancestry_returns_the_parent(dimension, kernel, degrees, probability):
    grow = Branch(probability=probability, calibrate="none")
    undo = Renormalise(by="parent_nodes", calibrate="none")
    _, grown, seed = lineage = [
        *sample(300, dimension, None, grow, undo, kernel=kernel, degrees=degrees).lineage()
    ]
    back, active = lineage[0], seed.latent_degrees > 0
    assert grown.nodes == pytest.approx(300 * (1 + probability), abs=25)
    assert len(pairs(grown.edges)) == len(grown.edges) > len(seed.edges)
    assert pairs(back.edges) == pairs(seed.edges)
    assert back.latent_degrees == pytest.approx(seed.latent_degrees)
    assert back.positions[active] == pytest.approx(seed.positions[active], abs=1e-9)
    assert back.probabilities() == pytest.approx(seed.probabilities(), abs=1e-6)


def test_levels_record_the_ancestry_whatever_the_threads():
    steps = Branch(layers=2), Branch(layers=2, probability=0.5, name="again")
    network = sample(2500, 2, 2.5, *steps)
    first, seed = network.parent, network.parent.parent
    assert np.array_equal(first.level_1, np.arange(10_000) // 4)
    assert np.array_equal(first.level_2, np.arange(10_000) // 2)
    assert np.array_equal(network.level_3, network.parent_nodes)
    assert np.array_equal(network.level_1, network.labels)
    assert np.array_equal(network.level_1, network.level_3 // 4)
    assert set(network.node_data) <= steps[1].provides(steps[0].provides(frozenset()))
    back = Renormalise(by="level_1").apply(network, np.random.default_rng(1))
    assert pairs(back.edges) == pairs(seed.edges)
    assert back.latent_degrees == pytest.approx(seed.latent_degrees)
    assert back.positions == pytest.approx(seed.positions, abs=1e-3)
    assert back.model.mu == pytest.approx(seed.model.mu, rel=0.04)
    assert np.array_equal(sample(2500, 2, 2.5, *steps, jobs=3).edges, network.edges)


def test_children_keep_their_labels_and_stay_in_tight_clusters():
    network = sample(800, 2, 2.5, Branch(layers=3), layout=Clusters(count=5, dispersion=0.02))
    seed = network.parent
    assert np.array_equal(network.labels, seed.labels[network.parent_nodes])
    first, last = (one.positions[one.labels == 0].std(axis=0).sum() for one in (seed, network))
    assert last == pytest.approx(first, rel=0.15)


def test_conditioned_trials_agree_with_enumeration():
    chances = np.array([0.05, 0.3, 0.0, 0.1])
    drawn = at_least_one(np.tile(chances[:, None], 100_000), np.random.default_rng(1))
    bits = np.arange(16)[:, None] >> np.arange(4) & 1
    exact = np.where(bits, chances, 1 - chances).prod(axis=1) * bits.any(axis=1)
    found = np.bincount(2 ** np.arange(4) @ drawn, minlength=16) / 100_000
    assert found == pytest.approx(exact / exact.sum(), abs=0.004)
    assert not found[exact == 0].any()


def test_splitting_a_stable_law_gives_the_same_law():
    rng = np.random.default_rng(1)
    z = rng.standard_normal(50_000) ** -2  # Lévy's law, with α = 1/2.
    children = z[:, None] * np.exp(_log_shares(z ** (1 / 3), 3, rng))
    levels = [0.05, 0.25, 0.5, 0.75, 0.95]
    assert children.sum(axis=1) == pytest.approx(z)
    assert np.quantile(4 * children, levels) == pytest.approx(np.quantile(z, levels), rel=0.06)


def test_inflation_adds_the_edges_that_a_larger_mu_expects():
    plain, inflated = (sample(800, 1, 2, Branch(inflation=a, calibrate="none")) for a in (1, 2))
    assert inflated.model.mu == 2 * plain.model.mu
    assert len(pairs(inflated.edges)) == len(inflated.edges)
    missing = [one.probabilities().sum() / 2 - len(one.edges) for one in (plain, inflated)]
    assert abs(missing[1]) < missing[0] + 0.02 * len(inflated.edges)


@pytest.mark.parametrize("size", [1, 10, 19, 20, 50])
def test_any_size_of_block_works(size):
    merged = sample(20, 2, 2.5, Renormalise(size=size), Branch(layers=2)).parent
    assert merged.nodes == math.ceil(20 / size)
    assert np.isfinite(merged.probabilities()).all()


def test_a_rising_mean_degree_is_stopped_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr("hypsim.transforms.branch.memory", lambda: 10**7)
    keys = {"degrees": Constant(mean=4)}
    assert sample(50, 1, 1.5, Branch(layers=8), **keys).nodes == 12_800
    with pytest.raises(InputError, match="not fit in memory"):
        sample(50, 1, math.inf, Branch(layers=8), **keys)


class Gaussian(ConnectionKernel):
    def weight(self, pairs):
        return np.exp(-(pairs.scaled_distance**2))


def test_what_has_no_meaning_is_refused():
    with pytest.raises(InputError, match=r"transforms\.branch: needs the kernel 'fermi'"):
        sample(50, 1, None, Branch(), kernel=Gaussian())
    with pytest.raises(InputError, match=r"transforms\.branch\.layers: .* not fit in memory"):
        sample(50, 1, 2, Branch(layers=60))
    with pytest.raises(InputError, match="needs labels"):
        simulation(50, 1, 2, Renormalise(by="labels"))
    with pytest.raises(InputError, match="no single value of 'positions'"):
        sample(50, 1, 2, Renormalise(by="positions"))
    with pytest.raises(InputError, match="needs hold_out"):
        simulation(50, 1, 2, HoldOut(), Renormalise(), observables=[LinkPrediction()])
    with pytest.raises(InputError, match="only one of size and by"):
        Renormalise(size=2, by="labels")
