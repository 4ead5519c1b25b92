"""The structural observables, beside igraph and NetworKit.

Our time starts from the bare edge list. Theirs starts from a graph that is already built.
"""

from importlib.util import find_spec

import numpy as np

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.machine import thread_limit
from hypsim.observables.clustering import Clustering
from hypsim.observables.degrees import Assortativity, DegreeDistribution, NeighbourDegree
from hypsim.observables.paths import Components, PathLength
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from tests.benchmarks.harness import faster, seconds

CASES = {
    "N = 10⁶": (10**6, 10, 2.5),
    "N = 10⁶, γ = 2.1": (10**6, 10, 2.1),
    "N = 50,000, mean degree 200": (50_000, 200, 2.5),
    "N = 1,000": (1000, 10, 2.5),
}
SOURCES = 64

IGRAPH = {
    Clustering(): lambda graph: graph.transitivity_avglocal_undirected(mode="zero"),
    DegreeDistribution(): lambda graph: graph.degree_distribution(),
    NeighbourDegree(): lambda graph: graph.knn(),
    Assortativity(): lambda graph: graph.assortativity_degree(),
    Components(): lambda graph: graph.connected_components(),
    PathLength(sources=SOURCES): lambda graph: graph.distances(range(SOURCES)),
}


def ours(observable, network, jobs):
    with thread_limit(jobs):
        return seconds(
            lambda seed: observable.measure(network.replace(), np.random.default_rng(seed))
        )


def networkit_seconds(network):
    """Its times for clustering and for components, by the observable and the thread count."""
    import networkit

    graph = networkit.GraphFromCoo(tuple(network.edges.T.copy()), n=network.nodes)
    algorithms = {
        Clustering(): lambda _: networkit.centrality.LocalClusteringCoefficient(graph, True).run(),
        Components(): lambda _: networkit.components.ConnectedComponents(graph).run(),
    }
    times = {}
    for jobs in (1, 2):
        networkit.setNumberOfThreads(jobs)
        times |= {(observable, jobs): seconds(run) for observable, run in algorithms.items()}
    return times


def lines():
    for case, (nodes, mean, exponent) in CASES.items():
        degrees = Pareto(mean=mean, exponent=exponent)
        model = Simulation(nodes=nodes, space=Sphere(), degrees=degrees, kernel=Fermi(beta=3.5))
        network = model.sample(seed=1)
        graph = network.replace(positions=None, latent_degrees=None).to_igraph()
        for observable, theirs in IGRAPH.items():
            time = seconds(lambda _: theirs(graph), repeats=1 if nodes > 1000 else 3)  # noqa: B023
            name = f"{observable.title}, {case}, 1 thread"
            yield faster(name, ours(observable, network, 1), "igraph", time, 1)
            if observable == Assortativity():
                # Most of its time goes to counting degrees, which igraph's graph already holds.
                known = seconds(lambda _: observable.measure(network, None))  # noqa: B023
                yield faster(f"{name}, degrees known", known, "igraph", time, 1)
        times = networkit_seconds(network) if find_spec("networkit") else {}
        for observable, jobs in [(Clustering(), 1), (Clustering(), 2), (Components(), 2)]:
            name = f"{observable.title}, {case}, {jobs} thread{'s' * (jobs - 1)}"
            factor = 2 if (observable, case) == (Clustering(), "N = 10⁶") else 1
            time = times.get((observable, jobs))
            yield faster(name, ours(observable, network, jobs), "NetworKit", time, factor)
