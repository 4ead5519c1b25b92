import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hypsim.errors import ComponentError, InputError
from hypsim.kernels.base import ConnectionKernel
from hypsim.kernels.distance import DistanceKernel, ExponentialDecay, HardRange, PowerLaw
from hypsim.kernels.fermi import Fermi
from hypsim.kernels.model import Model
from hypsim.layouts.base import Layout, Placement
from hypsim.layouts.clusters import Clusters
from hypsim.layouts.given import Given
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.sampling import attachment
from hypsim.simulation import Simulation
from hypsim.spaces.base import Space
from hypsim.spaces.sphere import Sphere
from tests.processes.draws import (
    RIGHT,
    WRONG,
    angles,
    assert_simple,
    fit,
    tail_exponent,
    targets_of,
)

LINKS = 4


class Unbounded(ConnectionKernel):
    """Prefers far nodes, and has no bound."""

    uses_kappa = uses_mu = is_probability = False

    def weight(self, pairs):
        return pairs.distance**2


class Ring(Unbounded):
    """Has a bound, but is not monotone."""

    def weight(self, pairs):
        return np.exp(-8 * (pairs.distance - 1) ** 2)

    def bound(self, low, high):
        return self.weight(attrs.evolve(low, distance=np.clip(1, low.distance, high.distance)))


class Cliff(DistanceKernel):
    def weight(self, pairs):
        return np.where(pairs.distance < 0.02, 1, 1e-30)


class Bare(Sphere):
    coordinates = Space.coordinates


class Fit(PreferentialAttachment):
    def fitness(self, network, rng):
        return rng.random(network.nodes)


class Ageing(PreferentialAttachment):
    def fitness(self, network, rng):
        return np.exp(network.birth_times / 8)


def simulation(
    kernel, dimension=1, nodes=1200, process=PreferentialAttachment, links=LINKS, **parts
):
    parts.setdefault("space", Sphere(dimension=dimension))
    return Simulation(nodes=nodes, kernel=kernel, process=process(links=links), **parts)


def fit_to(network, kernel, power=1):
    model = Model(space=network.parts.space, kernel=kernel, radius=1)
    fitness = network.node_data.get("fitness", np.ones(network.nodes))

    def weigh(node, degrees):
        f = np.minimum(model.weights(angles(network, node), 1.0, 1.0), 1e100)
        return f * np.maximum(degrees, 1) ** power * fitness[:node]

    return fit(network, LINKS, weigh)


CASES = {
    "flat": simulation(PowerLaw(gamma=0)),
    "circle": simulation(PowerLaw(gamma=0.45)),
    "sphere": simulation(PowerLaw(gamma=0.9), 2),
    "five dimensions": simulation(PowerLaw(gamma=2), 5),
    "tight clusters": simulation(PowerLaw(gamma=0.8), 2, layout=Clusters(count=5, dispersion=1e-6)),
    "coincident": simulation(PowerLaw(gamma=0.1), layout=Clusters(count=20, dispersion=0)),
    "coincident, finite": simulation(
        ExponentialDecay(scale=0.5), layout=Clusters(count=8, dispersion=0)
    ),
    "exponential": simulation(ExponentialDecay(scale=0.3), 2),
    "steep": simulation(ExponentialDecay(scale=0.005), 2),
    "range": simulation(HardRange(range=0.6), 2),
    "short range": simulation(HardRange(range=0.02)),
    "cliff": simulation(Cliff(), nodes=400),
    "not monotone": simulation(Ring(), 2),
    "no bound": simulation(Unbounded()),
    "no coordinates": simulation(HardRange(range=0.3), space=Bare(dimension=2), process=Fit),
    "fitness": simulation(PowerLaw(gamma=0), process=Fit),
    "ageing": simulation(PowerLaw(gamma=0.3), process=Ageing),
}


@pytest.mark.parametrize("case", CASES)
def test_each_draw_follows_the_direct_law(case):
    network = CASES[case].sample(seed=1)
    assert_simple(network)
    assert fit_to(network, CASES[case].kernel) > RIGHT


def test_a_slightly_wrong_law_is_caught():
    network = simulation(PowerLaw(gamma=0.45), nodes=3000).sample(seed=1)
    assert fit_to(network, PowerLaw(gamma=0.45)) > RIGHT
    assert fit_to(network, PowerLaw(gamma=0.42)) < WRONG
    assert fit_to(network, PowerLaw(gamma=0.45), power=1.1) < WRONG


def test_draws_stay_exact_when_most_are_handed_back(monkeypatch):
    tabulate = attachment._tabulate

    def loosened(*arguments):
        tables = tabulate(*arguments)
        return tables._replace(limits=tables.limits * [0.3, 4], envelope=tables.envelope * 4)

    monkeypatch.setattr(attachment, "_tabulate", loosened)
    assert fit_to(CASES["circle"].sample(seed=2), PowerLaw(gamma=0.45)) > RIGHT


def test_coincident_nodes_come_first():
    network = CASES["coincident"].sample(seed=1)
    for node, targets in list(enumerate(targets_of(network)))[LINKS + 1 :]:
        twins = np.count_nonzero(network.labels[:node] == network.labels[node])
        assert (network.labels[targets[:twins]] == network.labels[node]).all()


def test_nodes_nearer_than_the_tables_reach_are_not_taken_for_coincident():
    crowd = np.random.default_rng(1).integers(0, 40, 500) * 1e-22
    near = simulation(PowerLaw(gamma=0.3), nodes=500, layout=Given(positions=crowd))
    assert fit_to(near.sample(seed=1), near.kernel) > RIGHT


def test_a_node_short_of_neighbours_links_to_those_in_range_and_is_reported():
    network = CASES["short range"].sample(seed=1)
    made = np.array([len(targets) for targets in targets_of(network)])[LINKS + 1 :]
    in_range = [np.sum(angles(network, node) <= 0.02) for node in range(LINKS + 1, network.nodes)]
    assert np.array_equal(made, np.minimum(in_range, LINKS))
    assert network.notes[0].startswith(f"{np.sum(made < LINKS)} nodes had fewer than 4")
    assert not CASES["circle"].sample(seed=1).notes


@pytest.mark.parametrize("gamma", [0, 0.3])
def test_the_degrees_follow_barabasi_albert(gamma):
    degrees = simulation(PowerLaw(gamma=gamma), nodes=70_000).sample(seed=1).degrees
    k = np.arange(LINKS, 12)
    expected = 2 * LINKS * (LINKS + 1) / (k * (k + 1) * (k + 2))
    assert np.bincount(degrees)[k] / len(degrees) == pytest.approx(expected, rel=0.08)
    assert tail_exponent(degrees, 40) == pytest.approx(3, abs=0.2)


@settings(max_examples=40)
@given(st.integers(1, 40), st.integers(1, 90), st.integers(1, 4), st.sampled_from([0, 0.2, 0.499]))
def test_any_size_gives_a_simple_graph_with_m_links_a_node(links, extra, dimension, share):
    grown = simulation(PowerLaw(gamma=share * dimension), dimension, links + extra, links=links)
    network = grown.sample(seed=extra)
    assert_simple(network)
    made = [len(targets) for targets in targets_of(network)]
    assert made == np.minimum(np.arange(network.nodes), links).tolist()
    assert np.array_equal(network.edges, grown.sample(seed=extra, jobs=1).edges)
    assert np.array_equal(network.birth_times, np.arange(1, network.nodes + 1))


def test_birth_order_ignores_a_layouts_grouping_but_keeps_given_positions():
    class Halves(Layout):
        def place(self, count, space, rng):
            side = np.arange(count) >= count // 2
            return Placement(np.column_stack([2.0 * side - 1, 0 * side]), side, {"side": side})

    network = simulation(PowerLaw(gamma=0), layout=Halves()).sample(seed=1)
    assert network.labels[:600].mean() == pytest.approx(0.5, abs=0.06)
    assert np.array_equal(network.labels, network.positions[:, 0] > 0)
    assert np.array_equal(network.labels, network.side)
    given_angles = np.linspace(0, 3, 1200)
    network = simulation(PowerLaw(gamma=0), layout=Given(positions=given_angles)).sample(seed=1)
    assert network.positions[:, 0] == pytest.approx(np.cos(given_angles))


class NeedsMu(DistanceKernel):
    uses_mu = True

    def weight(self, pairs):
        return np.exp(-pairs.distance / pairs.mu)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kernel": PowerLaw(gamma=0.5)}, r"kernel.gamma: γ must be below D/2 = 0.5.*finite mean"),
        (
            {"kernel": PowerLaw(gamma_per_dimension=0.6), "dimension": 3},
            "dimension: γ.*1.5, not 1.8",
        ),
        ({"kernel": Fermi(beta=2)}, "'preferential_attachment' has no latent.*'fermi'"),
        ({"kernel": NeedsMu()}, "kernel.mu: is missing"),
        ({"kernel": PowerLaw(gamma=0), "nodes": LINKS}, "process.links: 4 links need 5 nodes"),
    ],
)
def test_meaningless_models_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        simulation(**arguments)


def test_a_false_claim_to_be_monotone_is_an_error():
    class Rising(Unbounded):
        monotone = True

    with pytest.raises(ComponentError, match=r"Rising.*exceeds its own bound"):
        simulation(Rising()).sample(seed=1)


@pytest.mark.parametrize("fitness", [np.zeros(1200), np.ones(3), np.full(1200, np.nan)])
def test_a_bad_fitness_names_its_process(fitness):
    class Unfit(PreferentialAttachment):
        def fitness(self, network, rng):
            return fitness

    with pytest.raises(ComponentError, match=r"Unfit.*one fitness"):
        simulation(PowerLaw(gamma=0), process=Unfit).sample(seed=1)
