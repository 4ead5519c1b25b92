"""The embedder's speed and quality, against D-Mercator and CLOVE.

D-Mercator is timed at D = 1 if `mercator` is on PATH. The other figures were recorded once.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from hypsim.degrees.distributions import Pareto
from hypsim.io.read import read_network
from hypsim.io.write import write_network
from hypsim.kernels.fermi import Fermi
from hypsim.observables.fit import LinkPrediction
from hypsim.observables.routing import GreedyRouting
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.transforms.embed import embed
from hypsim.transforms.hold_out import HoldOut
from hypsim.transforms.largest_component import LargestComponent
from tests.benchmarks.harness import Line, faster, seconds, shown, under

SHARED = Path(__file__).parents[3] / "shared"
SCORER = SHARED / "tools/score_embedding.py"
FILES = {"airports": "openflights/airports.edge", "C. elegans": "celegans/celegans.edge"}

# D-Mercator's seconds on one thread, and the better peer's routing, precision and log loss.
# D-Mercator diverged on the airports at D = 2, so that row has the scores of D = 1.
PEERS = {
    ("airports", 1): (318, 0.804, 0.577, 2.495),
    ("airports", 2): (1794, 0.804, 0.577, 2.495),
    ("C. elegans", 1): (7.4, 0.918, 0.473, 2.551),
    ("C. elegans", 2): (136, 0.923, 0.521, 2.515),
}


def timed(network, repeats, **keys):
    """The least time, and each seed's embedding."""
    found = []
    return seconds(lambda seed: found.append(embed(network, seed=seed, **keys)), repeats), found


def scored(edges, network):
    with tempfile.TemporaryDirectory() as folder:
        write_network(network, path := Path(folder, "fit.inf_coord"))
        return json.loads(subprocess.check_output([sys.executable, SCORER, edges, path]))


def mercator_seconds(edges):
    with tempfile.TemporaryDirectory() as folder:
        command = ["mercator", "-d", "1", shutil.copy(edges, folder)]
        options = {"env": os.environ | {"OMP_NUM_THREADS": "1"}, "cwd": folder}
        return seconds(lambda _: subprocess.check_output(command, **options), repeats=1)


def real_lines(name, dimension, their_time, *their_scores):
    edges, case = SHARED / "data" / FILES[name], f"embed {name}, D = {dimension}"
    duration, found = timed(read_network(edges), 3, dimension=dimension, jobs=1)
    if dimension == 1 and shutil.which("mercator"):
        line = faster(case, duration, "D-Mercator", mercator_seconds(edges), 50)
    else:
        line = faster(case, duration, "D-Mercator, recorded", their_time, 50)
    yield line if name == "airports" else line._replace(target="", met=None)
    scores = [scored(edges, network) for network in found]
    for key, theirs in zip(["routing", "precision", "log_loss"], their_scores, strict=True):
        sign = -1 if key == "log_loss" else 1
        worst = sign * min(sign * score[key] for score in scores)
        yield Line(
            f"{case}: {key}, worst of 3 seeds",
            f"{worst:.3f}",
            f"the better peer, recorded: {theirs}",
            target="higher" if sign > 0 else "lower",
            met=sign * worst > sign * theirs,
        )


def large_lines():
    planted = Simulation(
        nodes=10**5,
        space=Sphere(dimension=2),
        degrees=Pareto(mean=10, exponent=2.5),
        kernel=Fermi(beta=5),
        transforms=[HoldOut(fraction=0.02), LargestComponent()],
    ).sample(seed=1)
    duration, (found,) = timed(planted, 1, dimension=2)
    yield under("embed N = 10⁵, D = 2", duration, 300)
    yield Line("the same: β", f"{found.model.kernel.beta:.2f}", "planted: 5")
    rng = np.random.default_rng(1)
    for observable, key in [(GreedyRouting(), ""), (LinkPrediction(), "auc")]:
        ours, truth = (observable.measure(network, rng)[key] for network in (found, planted))
        yield Line(f"the same: {key or 'routing'}", f"{ours:.3f}", f"planted: {truth:.3f}")
        duration = seconds(lambda _, observable=observable: observable.measure(found, rng), 1)
        yield Line(f"{observable.type_name()}, N = 10⁵", shown(duration))


def lines():
    embed(read_network(example="karate_club"), steps=50)
    if SCORER.exists():
        for (name, dimension), theirs in PEERS.items():
            yield from real_lines(name, dimension, *theirs)
    yield from large_lines()
