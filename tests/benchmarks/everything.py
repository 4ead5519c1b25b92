"""Time every component at several sizes, to find any that grows faster than it should.

Run `python -m tests.benchmarks.everything [--launcher] [--nodes N ...] [--only WORD ...]`. A row is
the whole of one replica, on all cores: the network, the component, and for a plot its PNG.
"""

import argparse
import io
import logging
import tempfile
from pathlib import Path

import attrs
import tomli_w

import hypsim
from hypsim import Fermi, Pareto, Simulation, Sphere
from hypsim.tables import to_table
from hypsim.testing.contracts import parts_around
from tests.benchmarks.harness import launch, seconds, shown
from tests.examples import BUILT_IN, example

PICTURES = {"Picture", "PoincareDisk", "Globe", "ProbabilityMatrix"}
AWKWARD = {
    "tight clusters": {"layout": hypsim.Clusters(count=15, dispersion=0.001)},
    "γ = 2.1": {"degrees": Pareto(mean=10, exponent=2.1)},
    "mean degree 200": {"degrees": Pareto(mean=200)},
    "β just above D": {"kernel": Fermi(beta=2.02)},
    "hot": {"kernel": Fermi(beta=1)},
    "D = 8": {"space": Sphere(dimension=8)},
}


def cases():
    """Each case's name, and a function from N to its simulation's arguments and its plots."""

    def of_class(cls, nodes):
        component, around = example(cls, nodes)
        if cls.kind != "plots":
            return parts_around(component, {"nodes": nodes, **around}), []
        return parts_around(hypsim.Static(), {"nodes": nodes}), [component]

    def awkward(changes, nodes):
        return parts_around(hypsim.Clustering(), {"nodes": nodes, **changes}), []

    for cls in BUILT_IN:
        # The others' work does not grow with N. bench_files.py has the readers and writers.
        sized = cls.kind != "plots" or cls.__name__ in PICTURES
        if sized and cls is not hypsim.File and not cls.__module__.endswith("theory"):
            yield f"{cls.kind}: {cls.type_name()}", lambda nodes, cls=cls: of_class(cls, nodes)
    for name, changes in AWKWARD.items():
        yield f"awkward: {name}", lambda nodes, changes=changes: awkward(changes, nodes)


def through_python(parts, plots):
    simulation = Simulation(**parts)
    wanted = [observable for plot in plots for observable in plot.observables()]
    simulation = attrs.evolve(simulation, observables=[*simulation.observables, *wanted])

    def run(seed):
        results = simulation.run(seed=seed)
        for plot in plots:
            hypsim.save_figure(plot.draw(results), io.BytesIO(), "png")

    return seconds(run, repeats=1)


def through_launcher(parts, plots):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.toml")
        path.write_text(tomli_w.dumps(to_table({"seed": 1, **parts, "plots": plots})))
        return seconds(lambda _: launch("run", path, "--out", Path(folder, "out")), repeats=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launcher", action="store_true")
    parser.add_argument("--nodes", type=int, nargs="+", default=[10**3, 10**5, 10**6])
    parser.add_argument("--only", nargs="+", default=[""])
    parser.add_argument("--patience", type=float, default=60, help="skip what would take longer")
    options = parser.parse_args()
    logging.getLogger("hypsim").setLevel(logging.ERROR)
    timed = through_launcher if options.launcher else through_python
    for name, build in cases():
        if not any(word in name for word in options.only):
            continue
        through_python(*build(1000))  # Compiles.
        cells, likely = [], 0.0
        for nodes in options.nodes:
            try:
                taken = timed(*build(nodes)) if likely <= options.patience else None
            except hypsim.InputError:
                cells.append("refused")
                continue
            cells.append("skipped" if taken is None else shown(taken))
            likely = likely if taken is None else 10 * taken
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
