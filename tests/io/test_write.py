import csv
import json
import subprocess
import sys
from pathlib import Path

import attrs
import igraph
import networkx as nx
import numpy as np
import pytest

from hypsim.degrees.distributions import Pareto
from hypsim.errors import InputError
from hypsim.io.read import read_network
from hypsim.io.write import holds_nodes, write_network
from hypsim.kernels.fermi import Fermi, Hyperbolic
from hypsim.network import Network
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere
from tests.io.helpers import SHARED, links, needs_shared

PIECES = [*" ,;|\t\"'#%=+-@&<\\é.01", "a", "NA", "source", "target", "name", "from", "to", "\n"]


def ring(names):
    nodes = np.arange(len(names))
    edges = np.column_stack([nodes, np.roll(nodes, 1)])
    return Network(nodes=len(names), edges=edges, names=np.array(names, object))


def drawn(dimension, kernel):
    degrees = Pareto(mean=4, exponent=2.5)
    model = Simulation(nodes=60, space=Sphere(dimension=dimension), degrees=degrees, kernel=kernel)
    return model.sample(seed=1)


@pytest.mark.parametrize("suffix", [".edge", ".txt", ".csv", ".tsv", ".graphml"])
def test_any_names_survive_or_are_refused(tmp_path, suffix):
    rng = np.random.default_rng(0)
    path, table = tmp_path / f"a{suffix}", tmp_path / f"a.nodes{suffix}"
    refusals = []
    for _ in range(150):
        pieces = rng.choice(PIECES, 4)
        names = list(
            dict.fromkeys("".join(rng.choice(pieces, rng.integers(1, 4))) for _ in "abcde")
        )
        if len(names) < 3:
            continue
        network = ring(names)
        try:
            write_network(network, path)
        except InputError as error:
            refusals.append((str(error), "".join(names)))
            continue
        assert links(read_network(path)) == links(network), names
        if suffix in (".csv", ".tsv"):
            write_network(network.replace(labels=network.names), table)
            both = read_network(path, node_table=table)
            assert both.names.tolist() == names == list(map(str, both.labels))
    assert len(refusals) < 100
    for message, text in refusals:
        assert "rename the node" in message
        assert suffix != ".graphml"
        assert "\n" in text or suffix in (".edge", ".txt")


@pytest.mark.parametrize("suffix", [".edge", ".txt.gz", ".csv", ".graphml", ".npz"])
def test_numbered_nodes_keep_their_numbers(tmp_path, suffix):
    network = ring(range(70_000)).replace(names=None)
    write_network(network, tmp_path / f"a{suffix}")
    again = read_network(tmp_path / f"a{suffix}")
    assert (again.to_scipy() != network.to_scipy()).nnz == 0


def test_other_programs_read_our_files(tmp_path):
    network = drawn(2, Fermi(beta=5))
    for suffix in (".txt", ".graphml"):
        write_network(network, tmp_path / f"a{suffix}")
    plain = igraph.Graph.Read_Edgelist(str(tmp_path / "a.txt"), directed=False)
    whole = igraph.Graph.Read_GraphML(str(tmp_path / "a.graphml"))
    assert links(read_network(plain)) == links(read_network(whole)) == links(network)
    graph = nx.read_graphml(tmp_path / "a.graphml")
    assert graph.nodes["7"]["latent_degrees"] == network.latent_degrees[7]
    assert graph.graph["beta"] == 5


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    network = ring(["=1+1", "@ana", "-x", "+a", "'=b", "-1"])
    for name in ("a.csv", "nodes.csv"):
        write_network(network.replace(labels=network.names), tmp_path / name)
        cells = {cell for row in csv.reader((tmp_path / name).read_text().split()) for cell in row}
        assert cells > {"'=1+1", "'@ana", "'-x", "'+a", "''=b", "-1"}
        assert not cells & set(network.names[:4])


@pytest.mark.parametrize("dimension", [1, 3])
@pytest.mark.parametrize(
    "kernel", [Fermi(beta=0.8), Fermi(beta=np.inf), Hyperbolic(beta=7, curvature=2)]
)
def test_the_model_comes_back(tmp_path, dimension, kernel):
    network = drawn(dimension, kernel).subgraph(np.arange(50))
    for suffix in (".edge", ".inf_coord", ".graphml"):
        write_network(network, tmp_path / f"a{suffix}")
    for again in [
        read_network(tmp_path / "a.edge", node_table=tmp_path / "a.inf_coord"),
        read_network(tmp_path / "a.graphml"),
    ]:
        assert again.model == network.model
        assert links(again) == links(network)
        assert np.array_equal(again.latent_degrees, network.latent_degrees)
        assert again.probabilities() == pytest.approx(network.probabilities(), rel=1e-9)


def test_a_node_table_keeps_every_array_and_every_node(tmp_path, caplog):
    network = drawn(2, Fermi(beta=5))
    network = network.replace(labels=np.arange(60) % 3, node_data={"born": np.arange(60) / 7})
    write_network(network, tmp_path / "edges.csv")
    assert f"no edge ({(network.degrees == 0).sum()} of them)" in caplog.text
    write_network(network, tmp_path / "nodes.csv")
    again = read_network(tmp_path / "edges.csv", node_table=tmp_path / "nodes.csv")
    for key, values in network.node_arrays().items():
        assert again.node_arrays()[key] == pytest.approx(values, rel=1e-15)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xlsx", "no known suffix"),
        ("a.npz.gz", "no known suffix"),
        ("absent/a.csv", "folder that exists"),
        ("a.inf_coord", "no pair probabilities"),
    ],
)
def test_refusals_write_nothing(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_network(ring(list("abc")), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_which_paths_hold_nodes():
    holding = ["nodes.csv", "a_Nodes.tsv.gz", "a.inf_coord", "a.graphml", "a.npz"]
    others = ["a.csv", "anodes.csv", "nodes.edge", "nodes.xlsx"]
    assert [name for name in holding + others if holds_nodes(Path(name))] == holding


@needs_shared
@pytest.mark.parametrize("dimension", [1, 2])
def test_a_rewritten_embedding_scores_as_the_original(tmp_path, dimension):
    edges = SHARED / "data/celegans/celegans.edge"
    original = SHARED / f"data/formats/d-mercator-celegans-d{dimension}.inf_coord"
    write_network(read_network(original), tmp_path / "a.inf_coord")
    scorer = [sys.executable, SHARED / "tools/score_embedding.py", edges]
    theirs, ours = (
        json.loads(subprocess.check_output([*scorer, path]))
        for path in (original, tmp_path / "a.inf_coord")
    )
    assert ours == pytest.approx(theirs, abs=2e-4)


@attrs.frozen(kw_only=True)
class HomeMade(Fermi):
    """A kernel that is not installed."""


@attrs.frozen(kw_only=True)
class HomeMadeSpace(Sphere):
    """A space that is not installed."""


@pytest.mark.parametrize("suffix", [".graphml", ".inf_coord"])
@pytest.mark.parametrize("part", [HomeMade(beta=5), HomeMadeSpace(dimension=2)])
def test_an_unknown_part_does_not_lock_away_the_arrays(tmp_path, suffix, part):
    network = drawn(2, Fermi(beta=5))
    network = network.replace(model=attrs.evolve(network.model, **{part.kind: part}))
    write_network(network, tmp_path / f"a{suffix}")
    again = read_network(tmp_path / f"a{suffix}")
    assert again.model is None
    assert f"its {part.kind}" in again.notes[-1]
    assert np.array_equal(again.latent_degrees, network.latent_degrees)
    assert Sphere(dimension=2).as_positions(again.positions) == pytest.approx(network.positions)


@pytest.mark.parametrize("dimension", [1, 2])
def test_flat_positions_never_go_on_a_sphere_unsaid(tmp_path, dimension):
    positions = np.random.default_rng(0).random((3, dimension))
    write_network(ring(list("abc")).replace(positions=positions), tmp_path / "nodes.csv")
    titles = ["positions_1", "positions_2"][:dimension]

    def read(**options):
        return read_network([("a", "b"), ("b", "c")], node_table=tmp_path / "nodes.csv", **options)

    with pytest.raises(InputError, match=r"(circle|sphere), or positions = \[\] to keep it"):
        read()
    assert read(positions=titles).notes[-1].endswith(("on a circle.", "onto a sphere."))
    kept = read(positions=[]).node_data
    assert np.array_equal(np.column_stack([kept[title] for title in titles]), positions)
