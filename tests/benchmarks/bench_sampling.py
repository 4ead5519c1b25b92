"""The static sampler, beside girgs' `genhrg` and `gengirg` if they are on PATH."""

import math
import re
import shutil
import subprocess
import sys

import attrs

from hypsim import Clusters, ConnectionKernel, Fermi, Pareto, Simulation, Sphere
from tests.benchmarks.harness import Line, faster, seconds, shown, within

# D, β/D, N, and how many times as fast as girgs we should be
CASES = [
    (1, math.inf, 10**6, 2),
    (1, 3.5, 10**6, 2),
    (1, 1.5, 10**6, 2),
    (2, 3.5, 10**6, 4),
    (2, 1.5, 10**6, 4),
    (3, 3.5, 10**6, 10),
    (3, 1.5, 10**6, 10),
    (5, 3.5, 10**5, 20),
]


@attrs.frozen(kw_only=True)
class Longhand(ConnectionKernel):
    """Fermi at β/D = 3.5, as a plugin's author would copy it from the paper."""

    monotone = True

    def weight(self, pairs):
        reach = (pairs.mu * pairs.kappa1 * pairs.kappa2) ** (1 / pairs.dimension)
        return 1 / (1 + (pairs.radius * pairs.distance / reach) ** (3.5 * pairs.dimension))


def simulation(dimension, coldness=3.5, nodes=10**6, **changes):
    parts = {"degrees": Pareto(mean=10, exponent=2.5), "kernel": Fermi(beta_per_dimension=coldness)}
    return Simulation(nodes=nodes, space=Sphere(dimension=dimension), **parts | changes)


def ours(model, jobs=1, repeats=3):
    """The whole public call: nodes, μ and edges."""
    attrs.evolve(model, nodes=3000).sample(seed=0).edges  # noqa: B018
    return seconds(lambda seed: model.sample(seed=seed, jobs=jobs).edges, repeats)


def girgs(dimension, coldness, nodes, jobs):
    """The sum of the times that the program reports, which leaves out its start-up."""
    if dimension == 1:
        command = ["genhrg", "-alpha", 0.75, "-t", 1 / coldness]
    else:
        command = ["gengirg", "-d", dimension, "-ple", 2.5, "-alpha", coldness]
    if not shutil.which(command[0]):
        return None
    command = list(map(str, [*command, "-n", nodes, "-deg", 10, "-threads", jobs]))
    reports = [
        subprocess.check_output(command, text=True) for _ in range(3 if dimension < 3 else 1)
    ]
    return min(sum(map(int, re.findall(r"done in (\d+)ms", text))) / 1000 for text in reports)


def peak_bytes_an_edge():
    program = (
        "import resource; from tests.benchmarks.bench_sampling import simulation\n"
        "edges = simulation(2, nodes=10**7).sample(seed=1).edges\n"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / len(edges))"
    )
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * float(subprocess.check_output([sys.executable, "-c", program]))


def lines():
    # First, because a child's peak memory starts from its parent's.
    peak = peak_bytes_an_edge()
    yield Line("peak memory, N = 10⁷, D = 2", f"{peak:.1f} B/edge", target="≤ 40", met=peak <= 40)
    for dimension, coldness, nodes, factor in CASES:
        for jobs in (1, 2):
            case = f"D = {dimension}, β/D = {coldness:g}, N = {nodes:,}, jobs = {jobs}"
            time = ours(simulation(dimension, coldness, nodes), jobs)
            yield faster(case, time, "girgs", girgs(dimension, coldness, nodes, jobs), factor)
    for dimension in (1, 2):
        uniform = ours(simulation(dimension))
        plugin = ours(simulation(dimension, kernel=Longhand()))
        yield within(f"a plugin's kernel, D = {dimension}", plugin, "built-in", uniform, 1.2)
        clustered = ours(simulation(dimension, layout=Clusters(count=15, dispersion=0.3)))
        yield within(f"15 clusters, D = {dimension}", clustered, "uniform", uniform, 2)
        large = ours(simulation(dimension, nodes=10**7), repeats=2)
        yield within(f"N = 10⁷, D = {dimension}", large, "N = 10⁶", uniform, 13)
    yield Line("N = 1,000, D = 2", shown(ours(simulation(2, nodes=1000), repeats=20)))
