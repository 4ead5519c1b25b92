"""Growing networks, beside the Barabási–Albert generators of igraph and NetworKit."""

import igraph
import networkit

from hypsim.kernels.distance import PowerLaw
from hypsim.processes.attachment import PreferentialAttachment
from hypsim.processes.dual import StaticDual
from hypsim.processes.geometric_attachment import GeometricPreferentialAttachment
from hypsim.processes.pso import PSO
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from tests.benchmarks.harness import faster, seconds, under, within

NODES, LINKS = 10**6, 5


def ours(process, dimension, share=None, jobs=1, repeats=2):
    kernel = None if share is None else PowerLaw(gamma_per_dimension=share)

    def grow(nodes, seed):
        space = Sphere(dimension=dimension)
        simulation = Simulation(nodes=nodes, space=space, kernel=kernel, process=process)
        return simulation.sample(seed, jobs=jobs).edges

    grow(1000, 0)
    return seconds(lambda seed: grow(NODES, seed), repeats)


def lines():
    attachment = PreferentialAttachment(links=LINKS)
    theirs = seconds(lambda _: igraph.Graph.Barabasi(NODES, LINKS), 2)
    for dimension, factor in [(1, 1.5), (2, 3)]:
        case = f"attachment, N = 10⁶, D = {dimension}, γ = 0.4 D"
        yield within(case, ours(attachment, dimension, 0.4), "igraph, no geometry", theirs, factor)
    for jobs in (1, 2):
        networkit.setNumberOfThreads(jobs)
        generator = networkit.generators.BarabasiAlbertGenerator(LINKS, NODES, LINKS + 1)
        theirs = seconds(lambda _, generator=generator: generator.generate())
        case = f"attachment, N = 10⁶, γ = 0, threads: {jobs}"
        yield faster(case, ours(attachment, 1, 0, jobs, 3), "NetworKit", theirs, 2)
    for dimension in (1, 2):
        cases = {
            "static dual, γ = 0.4 D": (StaticDual(links=LINKS), 0.4),
            "PSO, T = 0": (PSO(links=LINKS), None),
            "PSO, T = 0.5/D": (PSO(links=LINKS, temperature=0.5 / dimension), None),
            "geometric attachment": (GeometricPreferentialAttachment(links=LINKS), None),
        }
        for name, (process, share) in cases.items():
            case = f"{name}, N = 10⁶, D = {dimension}, one thread"
            yield under(case, ours(process, dimension, share, repeats=1), 10)
