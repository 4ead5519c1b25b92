"""Combinations that would give a wrong answer, or fail late, are refused before any work."""

import numpy as np
import pytest

import hypsim as hs
from hypsim.running.tasks import Failure
from hypsim.study.reading import read_scenario
from tests.test_docs import ROOT

GROWN = {
    "degrees": None,
    "kernel": hs.PowerLaw(gamma=0.3),
    "process": hs.PreferentialAttachment(links=2),
}


class Steeper(hs.Fermi):
    def weight(self, pairs):
        return np.exp(-pairs.scaled_distance)


class Cut(hs.PowerLaw):
    def weight(self, pairs):
        return super().weight(pairs) * (pairs.distance < 0.2)


class Line(hs.Space):
    def sample(self, count, rng):
        return rng.random((count, 1))

    def distance(self, first, second):
        return np.abs(first - second)[..., 0]


def simulation(**changes):
    parts = {
        "space": hs.Sphere(dimension=2),
        "degrees": hs.Pareto(mean=8),
        "kernel": hs.Fermi(beta=6),
    }
    return hs.Simulation(**{"nodes": 300} | parts | changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transforms": [hs.Embed(), hs.HoldOut()]}, "hold_out: .* Put it before 'embed'"),
        ({"kernel": Steeper(beta=6), "observables": [hs.EdgeAngleDensity()]}, "not of 'steeper'"),
        (
            {"kernel": Steeper(beta=6), "degrees": hs.Constant(mean=8, calibrate="none")},
            "no closed",
        ),
        ({"kernel": Steeper(beta=6), "transforms": [hs.Renormalise()]}, "needs the kernel 'fermi'"),
        (GROWN | {"kernel": Cut(gamma=0.3), "process": hs.StaticDual(links=2)}, "not by .*'cut'"),
        (
            GROWN | {"process": hs.StaticDual(links=2), "transforms": [hs.Branch()]},
            "needs the kernel",
        ),
        (GROWN | {"layout": hs.Clusters(count=3), "observables": hs.Mixing()}, 'source = "edges"'),
        ({"space": Line(), "observables": [hs.GreedyRouting()]}, "on a sphere"),
        ({"space": hs.Sphere(), "layout": hs.Given(positions=np.arange(300))}, "Give radians"),
        ({"nodes": np.int32(2_000_000_000), "degrees": hs.Pareto(mean=1000)}, "GB"),
    ],
)
def test_it_is_refused(changes, message):
    with pytest.raises(hs.InputError, match=message):
        simulation(**changes)


def test_later_steps_are_checked_against_what_embedding_gives():
    steps = [hs.Embed(), hs.Twin(), hs.HoldOut(), hs.Renormalise()]
    stages = simulation(space=Line(), transforms=steps, observables=[hs.GreedyRouting()]).stages()
    assert stages["renormalise"][1].space == hs.Sphere()


def test_edges_that_an_embedding_has_seen_cannot_be_held_out():
    embedded = hs.embed(hs.read_network(example="karate_club"), steps=50, seed=1)
    with pytest.raises(hs.InputError, match="has seen"):
        hs.HoldOut().apply(embedded, np.random.default_rng(0))


def test_numpy_scalars_are_plain_numbers():
    narrow = simulation(space=hs.Sphere(dimension=np.int8(2)), kernel=hs.Fermi(beta=np.float32(6)))
    assert np.array_equal(narrow.sample(seed=1).edges, simulation().sample(seed=1).edges)


@pytest.mark.parametrize(
    ("scenario", "changes", "message"),
    [
        (
            "quickstart",
            {"plots.picture.color": "degre"},
            r"plots\.picture: .*Did you mean 'degree'",
        ),
        ("quickstart", {"layout.count": 3}, "for the type 'uniform'. It is a key of 'clusters'"),
        ("quickstart", {"plots.picture.replicas": 3}, "belongs above the first"),
        ("pso", {"export": ["inf_coord"]}, "export: 'inf_coord' needs a static model"),
    ],
)
def test_a_scenario_is_refused(scenario, changes, message):
    with pytest.raises(hs.InputError, match=message):
        read_scenario(ROOT / "scenarios" / f"{scenario}.toml", changes).survey  # noqa: B018


def test_a_kernel_may_be_a_constant():
    class Even(hs.DistanceKernel):
        def weight(self, pairs):
            return 0.1

    network = simulation(degrees=None, kernel=Even()).sample(seed=1)
    assert network.degrees.mean() == pytest.approx(29.9, rel=0.05)


def test_an_exception_in_a_plugin_names_its_method():
    class Scribbler(hs.ConnectionKernel):
        def weight(self, pairs):
            distance = pairs.distance
            distance *= 3

    with pytest.raises(ValueError, match="read-only") as caught:
        simulation(kernel=Scribbler()).sample(seed=1)
    assert "Scribbler.weight, at line" in Failure.of(caught.value).cause
