"""Reading and writing a network of 10⁶ nodes and 5·10⁶ edges, beside igraph and NetworKit."""

import importlib.util
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from hypsim.degrees.distributions import Pareto
from hypsim.io.read import read_network
from hypsim.io.write import write_network
from hypsim.kernels.fermi import Fermi
from hypsim.network import Network
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from hypsim.textfiles import read_numbers
from tests.benchmarks.harness import faster, seconds, within

NODES = 10**6


def compared(case, ours, peer, theirs, repeats):
    """`theirs` is None if the peer is not installed."""
    peers = theirs and seconds(lambda _: theirs(), repeats)
    return faster(case, seconds(lambda _: ours(), repeats), peer, peers, 1)


def lines(nodes=NODES, repeats=2):
    degrees = Pareto(mean=10, exponent=2.5)
    model = Simulation(
        nodes=nodes, space=Sphere(dimension=2), degrees=degrees, kernel=Fermi(beta=7)
    )
    drawn = model.sample(seed=1)
    plain = Network(nodes=nodes, edges=drawn.edges)
    named = plain.replace(names=np.array([f"user_{7 * n:08}" for n in range(nodes)], object))
    igraph, networkit = (
        importlib.util.find_spec(name) and importlib.import_module(name)
        for name in ("igraph", "networkit")
    )
    graph, named_graph = (igraph and network.to_igraph() for network in (plain, named))
    line = partial(compared, repeats=repeats)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = (lambda suffix, who=who: f"{folder}/{who}{suffix}" for who in "ab")

        def write(network, suffix):
            return partial(write_network, network, ours(suffix))

        def read(path):
            return partial(read_network, path)

        write(plain, ".txt")()
        if networkit:
            kit_read = partial(networkit.graphio.EdgeListReader(" ", 0).read, ours(".txt"))
            writer = networkit.graphio.EdgeListWriter(" ", 0)
            kit_write = partial(writer.write, kit_read(), theirs(".txt"))
        yield line("write an edge list", write(plain, ".txt"), "NetworKit", networkit and kit_write)
        yield line("read an edge list", read(ours(".txt")), "NetworKit", networkit and kit_read)

        ncol = igraph and partial(named_graph.write_ncol, theirs(".txt"), weights=None)
        yield line("write one with names", write(named, ".txt"), "igraph", ncol)
        ncol = igraph and partial(igraph.Graph.Read_Ncol, theirs(".txt"), directed=False)
        yield line("read one with names", read(ours(".txt")), "igraph", ncol)

        peer = igraph and partial(graph.write_graphml, theirs(".graphml"))
        yield line("write GraphML", write(plain, ".graphml"), "igraph", peer)
        peer = igraph and partial(igraph.Graph.Read_GraphML, ours(".graphml"))
        yield line("read GraphML", read(ours(".graphml")), "igraph", peer)
        if igraph:
            graph.write_gml(theirs(".gml"))
            peer = partial(igraph.Graph.Read_GML, theirs(".gml"))
            yield line("read GML", read(theirs(".gml")), "igraph", peer)

        table = np.column_stack(
            [np.arange(nodes), drawn.latent_degrees, drawn.radii, drawn.positions]
        )
        for case, call, baseline, theirs_call in [
            (
                "write .inf_coord",
                write(drawn, ".inf_coord"),
                "numpy.savetxt",
                partial(np.savetxt, theirs(".dat"), table, "%.17g"),
            ),
            (
                "read .inf_coord",
                read(ours(".inf_coord")),
                "numpy.loadtxt",
                partial(np.loadtxt, ours(".inf_coord")),
            ),
            (
                "read a table of numbers",
                partial(read_numbers, Path(theirs(".dat"))),
                "numpy.loadtxt",
                partial(np.loadtxt, theirs(".dat")),
            ),
        ]:
            times = [seconds(lambda _, run=run: run(), repeats) for run in (call, theirs_call)]
            yield within(case, times[0], baseline, times[1], 2)
