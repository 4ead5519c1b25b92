import json
import pickle
from pathlib import Path

import attrs
import numpy as np
import pytest

from hypsim import Fermi, InputError, Network, Pareto, Simulation, Sphere

STORED = Path(__file__).parent / "stored" / "network-1.npz"
NAMES = ["007", "NA", "São Paulo", "a,b", "<b>", "nul\0"]


@attrs.frozen(kw_only=True)
class Unregistered(Fermi):
    pass


def sample(kernel=None, nodes=40):
    kernel = kernel or Fermi(beta=float("inf"))
    parts = {"space": Sphere(dimension=2), "degrees": Pareto(mean=6), "kernel": kernel}
    return Simulation(nodes=nodes, **parts).sample(seed=1)


def with_everything():
    parent = sample()
    return parent.subgraph(np.arange(10, 16)).replace(
        names=np.array(NAMES, dtype=object),
        labels=np.array([1, 1, 2, 2, 3, 3]),
        data={"held_out": np.array([[0, 1]])},
        notes=("A note.",),
        stage="six",
        parent=parent,
    )


def assert_same(first, second):
    for one, other in zip(first.lineage(), second.lineage(), strict=True):
        for key in ("nodes", "model", "parts", "info", "notes", "stage"):
            assert getattr(one, key) == getattr(other, key)
        np.testing.assert_equal(one.edges, other.edges)
        np.testing.assert_equal(one.node_arrays(), other.node_arrays())
        np.testing.assert_equal(dict(one.data), dict(other.data))


def test_edges_are_drawn_once_and_only_when_asked_for():
    calls = []
    network = Network(nodes=2, edges=lambda: calls.append(1) or np.array([[0, 1]]))
    copy = network.replace(stage="copy")
    assert "not yet drawn" in repr(copy) + copy._repr_html_()
    assert not calls
    assert copy.edges.tolist() == network.edges.tolist() == [[0, 1]]
    assert calls == [1]


def test_dropping_nodes_changes_no_probability():
    network, kept = sample(Fermi(beta=3)), np.array([30, 2, 17, 5, 8, 9, 21])
    part = network.subgraph(kept)
    assert np.array_equal(part.probabilities(), network.probabilities()[np.ix_(kept, kept)])
    assert np.array_equal(
        part.to_scipy().toarray(), network.to_scipy().toarray()[np.ix_(kept, kept)]
    )
    assert np.array_equal(part.parent_nodes, kept)


def test_exports_hold_the_same_graph():
    network = sample()
    edges = set(map(frozenset, network.edges.tolist()))
    assert set(map(frozenset, network.to_networkx().edges)) == edges
    assert set(map(frozenset, network.to_igraph().get_edgelist())) == edges
    assert np.array_equal(network.to_scipy().toarray(), network.probabilities())
    assert network.to_networkx().nodes[3]["latent_degrees"] == network.latent_degrees[3]


def test_exports_keep_names_and_lone_nodes():
    network = with_everything()
    assert list(network.to_networkx()) == network.to_igraph().vs["name"] == NAMES
    assert len(Network(nodes=3).to_networkx()) == Network(nodes=3).to_igraph().vcount() == 3


def test_a_saved_network_comes_back_whole(tmp_path):
    with_everything().save(tmp_path / "network")
    assert_same(Network.load(tmp_path / "network"), with_everything())
    assert [path.name for path in tmp_path.iterdir()] == ["network"]


def test_format_1_opens():
    network = Network.load(STORED)
    assert network.names.tolist() == NAMES
    assert (network.stage, network.notes, network.parent.nodes) == ("six", ("A note.",), 40)
    assert network.model.kernel == Fermi(beta=float("inf"))
    assert len(network.parent.edges) == 120
    assert np.array_equal(network.parent.to_scipy().toarray(), network.parent.probabilities())


def test_a_missing_plugin_does_not_lock_away_the_arrays(tmp_path, caplog):
    network = sample(Unregistered(beta=3))
    network.save(tmp_path / "network.npz")
    assert_same(Network.load(tmp_path / "network.npz", [Unregistered]), network)
    bare = Network.load(tmp_path / "network.npz")
    assert "unregistered" in caplog.text
    assert np.array_equal(bare.edges, network.edges)
    assert bare.info["unloaded"]["model"]["mu"] == network.model.mu


def test_files_that_cannot_be_opened_say_why(tmp_path):
    header = np.frombuffer(json.dumps({"version": 99}).encode(), np.uint8)
    np.savez(tmp_path / "newer.npz", header=header)
    (tmp_path / "cut.npz").write_bytes(STORED.read_bytes()[:2000])
    (tmp_path / "text.npz").write_text("1 2\n")
    causes = {
        "newer": "Upgrade",
        "cut": "not a whole",
        "text": "not a whole",
        "no": "cannot be read",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.npz.*{cause}"):
            Network.load(tmp_path / f"{name}.npz")


def test_a_network_can_pass_between_processes():
    assert_same(pickle.loads(pickle.dumps(sample(nodes=500))), sample(nodes=500))


def test_text_stays_text_in_a_notebook():
    assert "<b>" not in Network(nodes=1, notes=("<b>",))._repr_html_()


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"labels": np.zeros(2)}, "labels: has 2 rows for 3 nodes"),
        ({"edges": np.array([[0, 3]])}, "between 0 and 2"),
        ({"edges": np.array([[-1, 2]])}, "between 0 and 2"),
        ({"edges": np.array([[1, 1]])}, "itself"),
        ({"edges": [[1, 2], [0, 1], [2, 1]]}, r"\[1, 2\] is listed twice"),
        ({"edges": np.array([[0.5, 1]])}, "whole numbers"),
        ({"edges": lambda: np.array([[0, 1, 2], [1, 2, 0]])}, "two columns"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(fields, complaint):
    with pytest.raises(InputError, match=complaint):
        Network(nodes=3, **fields).edges  # noqa: B018


def test_no_observable_can_change_what_another_sees():
    network = with_everything()
    shared = [network.edges, network.degrees, *network.adjacency, *network.data.values()]
    for array in [*shared, *network.node_arrays().values()]:
        with pytest.raises(ValueError, match="read-only"):
            array.sort()


def test_pairs_can_be_given_as_lists():
    network = sample(Fermi(beta=3))
    assert network.pair_probabilities([0, 1], [0, 2]).tolist() == [0, network.probabilities()[1, 2]]


def test_a_dense_matrix_that_cannot_fit_is_refused():
    with pytest.raises(InputError, match="pair_probabilities"):
        Network(nodes=10**7).probabilities()
