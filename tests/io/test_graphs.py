import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from hypsim.errors import InputError
from hypsim.io.read import EXAMPLES, read_network
from tests.io.helpers import links, saved

NAMES = ["007", "São Paulo", 'R&D "<1>"', "alone"]
ARCS = [(0, 1), (0, 1), (1, 0), (1, 2), (2, 2)]


def networkx_graph():
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((name, {"side": side}) for name, side in zip(NAMES, "xyxy", strict=True))
    graph.add_edges_from((NAMES[a], NAMES[b]) for a, b in ARCS)
    graph.edges[NAMES[1], NAMES[2], 0]["weight"] = 2.0
    return graph


def igraph_graph():
    return igraph.Graph(4, ARCS, directed=True, vertex_attrs={"name": NAMES, "side": list("xyxy")})


SOURCES = {
    "networkx": lambda path: networkx_graph(),
    "igraph": lambda path: igraph_graph(),
    "networkx.graphml": lambda path: nx.write_graphml(networkx_graph(), path),
    "networkx.graphml.gz": lambda path: nx.write_graphml(networkx_graph(), path),
    "latin.graphml": lambda path: nx.write_graphml(networkx_graph(), path, encoding="latin1"),
    "networkx.gml": lambda path: nx.write_gml(networkx_graph(), path),
    "igraph.graphml": lambda path: igraph_graph().write_graphml(path),
    "igraph.gml": lambda path: igraph_graph().write_gml(path),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_each_library_and_its_files_give_one_network(tmp_path, kind):
    path = str(tmp_path / kind)
    network = read_network(SOURCES[kind](path) or path, labels="side")
    assert network.names.tolist() == NAMES
    assert network.labels.tolist() == list("xyxy")
    assert network.edges.tolist() == [[0, 1], [1, 2]]
    counts = [network.info[key] for key in ("loops", "duplicates", "reversed", "directions")]
    assert counts == [1, 1, 1, 5]
    assert network.info["weights"] == ("igraph" not in kind)


def test_graphml_defaults_and_comments(tmp_path):
    text = """<graphml><key id="k" for="node" attr.name="labels"><default>x</default></key>
    <graph edgedefault="undirected"><edge source="a" target="b"/>
    <!-- <edge source="a" target="c"/> -->
    <node id="a"><data key="k">y</data></node><node id="b"/><node id="c"/></graph></graphml>"""
    network = read_network(saved(tmp_path, text, "a.graphml"))
    assert links(network) == {("a", "b")}
    assert network.labels.tolist() == ["y", "x", "x"]


def test_a_large_graphml_file_is_read_across_its_blocks(tmp_path):
    graph = igraph.Graph.Lattice([100, 100])
    graph.write_graphml(str(tmp_path / "a.graphml"))
    edges = read_network(tmp_path / "a.graphml").edges
    assert list(map(tuple, edges.tolist())) == sorted(graph.get_edgelist())


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.graphml", '<graphml><graph><node id="a"/>', "not whole GraphML"),
        ("a.graphml", '<graph><node id="a"/><edge source="a" target="b"/></graph>', "ends at 'b'"),
        ("a.graphml", "<graphml><graph/><graph/></graphml>", "more than one graph"),
        ("a.gml", "graph [ node [ id 1 ]", "not whole GML"),
        ("a.gml", "graph [ node [ id 1 ] node [ id 1 ] ]", "several nodes"),
        ("a.net", "*Vertices 2", "not read"),
        ("a.mtx", "1 2", "not a Matrix Market"),
    ],
)
def test_broken_files_are_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_network(saved(tmp_path, text, name))


def test_matrices(tmp_path):
    upper = sparse.coo_array(([2.0, 1, 0], ([0, 1, 0], [1, 2, 2])), shape=(4, 4))
    for matrix, directions in [(upper, 2), (sparse.csc_matrix(upper + upper.T), 0)]:
        network = read_network(matrix)
        assert (network.nodes, network.edges.tolist()) == (4, [[0, 1], [1, 2]])
        assert (network.info["weights"], network.info["directions"]) == (1, directions)
    io.mmwrite(tmp_path / "a.mtx", upper + upper.T)
    assert links(read_network(tmp_path / "a.mtx")) == {("1", "2"), ("2", "3")}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (sparse.csr_array((2, 3)), "must be square"),
        ({1: 2}, "cannot read a network from a dict"),
        (np.eye(3), "columns: .*adjacency matrix"),
        (np.zeros((2, 2, 2)), "not a table"),
        ([], "has no nodes"),
        (nx.Graph([(1, "1")]), "several nodes have the name '1'"),
        (nx.Graph(), "has no nodes"),
    ],
)
def test_objects_that_are_no_network_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_network(source)


@pytest.mark.parametrize("example", EXAMPLES)
def test_examples(example):
    graph = getattr(nx, f"{example}_graph")()
    assert links(read_network(example=example)) == {tuple(sorted(map(str, e))) for e in graph.edges}


PAIRS = [(10, 2), (10, 2), (2, 10), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (PAIRS, {}),
        (np.array(PAIRS), {}),
        (np.array([*PAIRS, (7, np.nan)]), {}),
        (pd.DataFrame([*PAIRS, (7, None)]), {}),
        (pd.DataFrame([(0.5, *pair) for pair in PAIRS], columns=["w", "from", "to"]), {}),
        ([("x", *pair) for pair in PAIRS], {"columns": [2, 3]}),
    ],
)
def test_pairs_in_memory_are_cleaned_as_a_file_is(source, options):
    network = read_network(source, **options)
    assert network.names.tolist() == ["2", "3", "10"]
    assert links(network) == {("10", "2"), ("2", "3")}
    assert [network.info[key] for key in ("loops", "duplicates", "reversed")] == [1, 1, 1]
    assert network.info["incomplete_rows"] == len(source) - len(PAIRS)


def test_named_pairs_in_memory():
    assert links(read_network([("a b", "c"), ("c", "NA"), ("c", "")])) == {
        ("a b", "c"),
        ("NA", "c"),
    }
