import attrs
import numpy as np
import pytest

from hypsim.degrees.distributions import Pareto
from hypsim.errors import InputError
from hypsim.kernels.distance import PowerLaw
from hypsim.kernels.fermi import Fermi
from hypsim.layouts.given import Given
from hypsim.observables.clustering import Clustering
from hypsim.observables.degrees import DegreeDistribution, MeanDegree
from hypsim.observables.over_time import OverTime
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.processes.pso import PSO
from hypsim.registry import installed
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.snapshot import Snapshot

GROWTH = Simulation(
    nodes=500, space=Sphere(), kernel=PowerLaw(gamma=0.3), process=PreferentialAttachment(links=3)
)


def test_a_snapshot_is_the_growth_stopped_early():
    angles = np.random.default_rng(1).uniform(0, 2 * np.pi, 400)

    def pso(nodes, *transforms):
        layout = Given(positions=angles[:nodes])
        return Simulation(
            nodes=nodes, space=Sphere(), layout=layout, process=PSO(links=3), transforms=transforms
        ).sample(seed=1)

    past, stopped = pso(400, Snapshot(time=300, name="later"), Snapshot(time=100)), pso(100)
    assert np.array_equal(past.edges, stopped.edges)
    assert past.radii == pytest.approx(stopped.radii)
    assert past.parent.nodes == 300


def test_over_time_measures_the_same_growth_as_snapshots():
    table = {"type": "over_time", "observable": {"type": "clustering"}}
    spectrum = OverTime(observable=DegreeDistribution(), times=[50, 500], name="p")
    measured, network = attrs.evolve(
        GROWTH, observables=[installed().build("observables", table), spectrum, Clustering()]
    ).measure(seed=1)
    curve = measured["over_time"]
    assert curve.x.tolist() == [100, 215, 464, 500]
    assert curve.y[-1] == measured["clustering"]
    early = attrs.evolve(GROWTH, transforms=[Snapshot(time=215)], observables=[Clustering()])
    assert curve.y[1] == early.measure(seed=1)[0]["clustering"]
    assert measured["p.500"].x.max() == network.degrees.max() > measured["p.50"].x.max()


def test_snapshots_that_cannot_be_taken_are_refused():
    with pytest.raises(InputError, match=r"snapshot\.time: must be from 1 to nodes = 500"):
        attrs.evolve(GROWTH, transforms=[Snapshot(time=501)])
    with pytest.raises(InputError, match=r"over_time\.times: must be from 1"):
        attrs.evolve(GROWTH, observables=[OverTime(observable=MeanDegree(), times=[0, 10])])
    with pytest.raises(InputError, match="needs birth_times"):
        Simulation(
            nodes=100,
            space=Sphere(),
            degrees=Pareto(mean=5),
            kernel=Fermi(beta=2),
            transforms=[Snapshot(time=10)],
        )
    with pytest.raises(InputError, match="after this stage's own"):
        attrs.evolve(GROWTH, transforms=[Snapshot(time=9, name="a"), Snapshot(time=20)]).sample(1)
