"""What holds for every process with births."""

import attrs
import numpy as np
import pytest

from hypsim.errors import InputError
from hypsim.kernels.distance import ExponentialDecay, HardRange, PowerLaw
from hypsim.layouts.clusters import Clusters
from hypsim.observables.communities import BlockEntropy, BlockMatrix
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.processes.dual import StaticDual
from hypsim.processes.geometric_attachment import GeometricPreferentialAttachment
from hypsim.processes.pso import PSO
from hypsim.registry import installed
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere

CLUSTERED = {"nodes": 300, "space": Sphere(dimension=2), "layout": Clusters(count=4)}
GROWTHS = {
    "attachment": Simulation(
        **CLUSTERED, kernel=PowerLaw(gamma=0.6), process=PreferentialAttachment(links=3)
    ),
    "dual": Simulation(**CLUSTERED, kernel=PowerLaw(gamma=0.6), process=StaticDual(links=3)),
    "pso": Simulation(**CLUSTERED, process=PSO(links=3, temperature=0.2)),
    "geometric": Simulation(
        nodes=300, space=Sphere(), process=GeometricPreferentialAttachment(links=3)
    ),
}


@pytest.mark.parametrize("growth", GROWTHS)
def test_an_observable_either_works_or_is_refused_before_the_run(growth):
    accepted = []
    for name, entry in installed().of_kind("observables").items():
        fields = attrs.fields_dict(entry.cls)
        # `dimension` fits many surrogates, and needs nothing but edges.
        if name == "dimension" or any(field.default is attrs.NOTHING for field in fields.values()):
            continue
        observable = entry.cls(**({"source": "edges"} if "source" in fields else {}))
        try:
            attrs.evolve(GROWTHS[growth], observables=[*GROWTHS[growth].observables, observable])
        except InputError:
            continue
        accepted.append(observable)
    columns, _ = attrs.evolve(GROWTHS[growth], observables=accepted).measure(seed=1)
    assert 0 < columns["clustering"] < 1
    assert "greedy_routing" in {column.partition(".")[0] for column in columns}
    assert ("modularity" in columns) == (growth != "geometric")


@pytest.mark.parametrize("growth", ["attachment", "pso"])
def test_blocks_come_from_edges_where_there_are_no_probabilities(growth):
    with pytest.raises(InputError, match="probabilities"):
        attrs.evolve(GROWTHS[growth], observables=[BlockEntropy()])
    counted = attrs.evolve(GROWTHS[growth], observables=[BlockMatrix(source="edges")])
    columns, network = counted.measure(seed=1)
    first, second = network.labels[network.edges.T]
    between = np.sum((first == 0) & (second == 1) | (first == 1) & (second == 0))
    apart = np.sum(first != second)
    values = columns["block_matrix"].values
    assert values[0, 1] / np.triu(values, 1).sum() == pytest.approx(between / apart)


def test_attachment_kernels_that_are_probabilities_serve_the_static_process():
    network = Simulation(nodes=400, space=Sphere(), kernel=HardRange(range=0.1)).sample(seed=1)
    angles = Sphere().distance(network.positions[:, None], network.positions)
    assert np.array_equal(network.to_scipy().toarray() + np.eye(400), angles <= 0.1)
    waxman = Simulation(nodes=400, space=Sphere(), kernel=ExponentialDecay(scale=0.1)).sample(1)
    assert waxman.probabilities() + np.eye(400) == pytest.approx(np.exp(-10 * angles))
    with pytest.raises(InputError, match=r"'static' needs a probability.*'power_law'"):
        Simulation(nodes=400, space=Sphere(), kernel=PowerLaw(gamma=0.1))
