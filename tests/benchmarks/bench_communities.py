"""The experiment of Désy et al., and the per-node calibration of large networks."""

import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

from hypsim.degrees.distributions import Pareto
from hypsim.kernels.fermi import Fermi
from hypsim.layouts.clusters import Clusters
from hypsim.observables.communities import BlockEntropy, BlockMatrix, CommunityDegree, StableRank
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from tests.benchmarks.harness import Line, faster, launch, seconds, under

SCENARIO = Path(__file__).parents[2] / "scenarios" / "communities.toml"
AUTHORS_SECONDS = 8.0  # Their code is no package. It took 4 to 11 s, at a tolerance of 0.2.


def simulation(nodes, dimension=2, count=15, dispersion=0.5):
    return Simulation(
        nodes=nodes,
        space=Sphere(dimension=dimension),
        layout=Clusters(count=count, dispersion=dispersion),
        degrees=Pareto(mean=4, exponent=2.5, calibrate="nodes"),
        kernel=Fermi(beta_per_dimension=3.5),
        observables=[BlockMatrix(), StableRank(), BlockEntropy(), CommunityDegree()],
    )


def one_realisation():
    points = [
        simulation(1000, dimension, count, dispersion)
        for dimension in (1, 2)
        for count in (5, 15, 25)
        for dispersion in (0.05, 0.35, 0.65, 0.95)
    ]
    took = seconds(lambda seed: [point.measure(seed, jobs=1) for point in points]) / len(points)
    peer = "the authors' code, recorded"
    yield faster("communities, one realisation", took, peer, AUTHORS_SECONDS, 200)


def whole_experiment(*options):
    with tempfile.TemporaryDirectory() as folder:
        arguments = "run", SCENARIO, "--out", Path(folder, "out"), "--jobs", 2, *options
        took = seconds(lambda _: launch(*arguments), repeats=1)
    yield under("communities, all 4,500 on 2 cores", took, 120)


def calibrate(nodes):
    """The seconds, and this process's peak gigabytes."""
    start = time.perf_counter()
    simulation(nodes).measure(1, jobs=2)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def large(nodes, limit, gigabytes=None):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        took, peak = pool.apply(calibrate, [nodes])
    case = f"per-node calibration and block matrix, D = 2, N = {nodes:,}"
    yield under(case, took, limit)
    if gigabytes:
        yield Line(
            f"{case}: memory", f"{peak:.1f} GB", target=f"≤ {gigabytes} GB", met=peak <= gigabytes
        )


def lines():
    yield from one_realisation()
    yield from whole_experiment()
    yield from large(10**5, 20)
    yield from large(10**6, 300, gigabytes=4)
