import numpy as np
import pytest

from hypsim.errors import InputError
from hypsim.io.read import read_network
from tests.io.helpers import SHARED, links, needs_shared, saved


@pytest.fixture
def read(tmp_path):
    def read(text, edges="a b\nb c\n", **options):
        table = saved(tmp_path, text, "nodes.txt")
        return read_network(saved(tmp_path, edges), node_table=table, **options)

    return read


def labelled(network):
    return dict(zip(network.names, network.labels.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("name,community\nc,x\nb,y\na,x\n", {}),
        ("Our nodes\n\nRegion;ID\nx;c\ny;b\nx;a\n", {"labels": "region"}),
        ("# index, name, region\nc,C,x\nb,B,y\na,A,x\n", {"labels": "region"}),
        ("who,region\nc,x\nb,y\na,x\n", {"labels": "region"}),
        ("c x\nb y\na x\n", {"labels": 2}),
        (
            "1,z,q/1\n2,c,x/1\n3,b,y/2\n4,a,x/3\n",
            {"node_names": 2, "labels": 3, "label_pattern": "[^/]+"},
        ),
        ("c,1/x\nb,1/y\na,2/x\n", {"labels": 2, "label_pattern": "/(.*)"}),
    ],
)
def test_labels_go_by_name(read, text, options):
    network = read(text, **options)
    assert labelled(network) == {"a": "x", "b": "y", "c": "x"}
    assert links(network) == {("a", "b"), ("b", "c")}


def test_nodes_in_only_one_file_are_counted(read):
    text = "name,labels\na,x\na,x\nb,\nz,y\n\\N,y\n"
    network = read(text)
    assert labelled(network) == {"a": "x", "b": "unknown", "c": "unknown"}
    counts = [
        network.info[key] for key in ("unlinked_nodes", "unused_node_rows", "unlabelled_nodes")
    ]
    assert counts == [1, 2, 2]
    assert read(text, unlinked=True).names.tolist() == ["a", "b", "z", "c"]


def test_a_node_with_no_coordinates_is_set_aside_with_its_edges(read):
    network = read("id;lat;lon\nb;0;90,0\na;90;0\n", latitude="lat", longitude="lon")
    assert network.names.tolist() == ["b", "a"]
    assert network.positions == pytest.approx(np.array([[0, 1, 0], [0, 0, 1]]))
    assert (network.info["unplaced_nodes"], network.info["unplaced_edges"]) == (1, 1)
    assert network.model is None


def test_other_columns_are_kept_without_loss(read):
    network = read("id,name,zip,age,size\na,Ana,007,3,1.5\nb,Bo,12,4,\nc,Cy,13,5,2\n")
    assert network.given_name.tolist() == ["Ana", "Bo", "Cy"]
    assert network.zip.tolist() == ["007", "12", "13"]
    assert network.age.tolist() == [3, 4, 5]
    assert np.array_equal(network.size, [1.5, np.nan, 2], equal_nan=True)


@pytest.mark.parametrize("order", [("Theta", "Hyp.Rad."), ("Hyp.Rad.", "Theta")])
def test_coordinates_go_by_their_header(read, order):
    values = " ".join({"Theta": "{angle}", "Hyp.Rad.": "5"}[title] for title in order)
    rows = [f"{name} 2 {values.format(angle=angle)}\n" for angle, name in enumerate("abcd")]
    edges = "#  - beta: 2\n#  - mu: 0.1\n#  Vertex1 Vertex2\na b\n"
    network = read(f"# Vertex Kappa {' '.join(order)}\n{''.join(rows)}", edges)
    assert network.radii.tolist() == [5] * 4
    scaled = (4 / (2 * np.pi)) * 1 / (0.1 * 2 * 2)
    assert network.probabilities()[0, 1] == pytest.approx(1 / (1 + scaled**2))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("who,what\na,x\n", {"labels": 2}, "node_header: line 1.*may be a header"),
        ("name,labels\nq,x\n", {}, "node_names: names none"),
        ("name,labels\na,x\na,y\n", {}, "line 3: the node 'a' is also on line 2"),
        ("name,labels\na,x,y\nb,y\n", {}, "line 2: has 3 cells"),
        ("name,region\na,x\n", {"labels": "regoin"}, "Did you mean 'region'"),
        ("name,kappa\na,big\n", {}, "column kappa, node a: has 'big'"),
        ("name,kappa\na,-1\n", {}, "no negative"),
        ("name,x,y\na,120,3\n", {"latitude": "x", "longitude": "y"}, "swapped"),
        ("name,pos1,pos2\na,1,0\nb,3,4\n", {}, r"positions = \[\]"),
        ("name,theta\na,10\nb,270\n", {}, "neither radians"),
        ("#- beta: x\n#- mu: 1\n# Vertex Kappa Theta\na 1 1\n", {}, "beta: must be a positive"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(InputError, match=f"nodes.txt.*{message}"):
        read(text, **options)


@needs_shared
def test_openflights():
    folder = SHARED / "data/openflights"
    options = {"node_names": 5, "labels": 12, "label_pattern": "[^/]+"}
    network = read_network(
        folder / "routes.dat", columns=[3, 5], node_table=folder / "airports.dat", **options
    )
    assert links(network) > links(read_network(folder / "airports.edge"))
    assert (network.nodes, network.info["listed_edges"]) == (3425, 67663)
    assert labelled(network)["CDG"] == "Europe"


@needs_shared
@pytest.mark.parametrize("dimension", [1, 2])
def test_sd_model_files_give_their_own_expected_degrees(dimension):
    stem = SHARED / f"data/formats/sd-model-d{dimension}"
    network = read_network(f"{stem}.edge", node_table=f"{stem}.gen_coord")
    assert np.array_equal(network.degrees, network.node_data["RealDeg."])
    expected = network.node_data["Exp.Deg."]
    assert network.probabilities().sum(axis=1) == pytest.approx(expected, rel=1e-3)


@needs_shared
@pytest.mark.parametrize("dimension", [1, 2])
def test_d_mercator_files_give_their_own_radii(dimension):
    network = read_network(SHARED / f"data/formats/d-mercator-celegans-d{dimension}.inf_coord")
    assert network.positions.shape == (279, dimension + 1)
    assert network.model.radii(network.latent_degrees) == pytest.approx(network.radii, rel=1e-4)
