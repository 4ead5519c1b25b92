import numpy as np
import pytest

from hypsim.errors import InputError
from hypsim.io.read import read_network
from tests.io.helpers import links, saved

NUMBERED = {("1", "2"), ("2", "3"), ("1", "3")}
NAMED = {("007", "São Paulo"), ("007", "NA"), ("NA", "São Paulo")}


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_network(saved(tmp_path, text), **options)


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 1",
        "\ufeff  1   2 \r\n\r\n2\t3\r\n3\t1\r\n",
        "1;2\r;\r2;3\r3;1\r",
        "1|2\n2|3\n3|1\n",
        "# Directed graph: x.txt\n# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t1\n",
        "% sym positive\n% 3 3 3\n1 2\t1 99\n2 3\t1 99\n3 1\t1 99\n",
        "# source, target, weight\n1,2,0.5\r\n2,3,1\n3,1,1\r\n",
        "1 2 # one, two\n# between\n2 3 # two, three\n3 1 # three, one\n",
        "1 2 0,5\n2 3 1,5\n3 1 2,5\n",
        "1 2 {'a': 1, 'b': 2}\n2 3 {'a': 1, 'b': 2}\n3 1 {'a': 1, 'b': 2}\n",
        "Our edges, May\n\nleft right\n1 2\n2 3\n3 1\n",
        "sep=;\nleft;right\n1;2\n2;3\n3;1\n",
        "Weight,TARGET,Source\n9,1,2\n9,2,3\n9,3,1\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,1\n",
        '"","V1","V2"\n"1",1,2\n"2",2,3\n"3",3,1\n',
        ",1,2,\n,2,3,\n,3,1,\n",
        "3,1\n2,3\n1,2\nsource,target\n",
        "from,to\n1,2\nfrom,to\n2,3\n3,1\n",
    ],
)
def test_numbered_lists_as_people_have_them(read, text):
    network = read(text)
    assert links(network) == NUMBERED
    assert network.names.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    "text",
    [
        "São Paulo,007\n007,NA\nNA,São Paulo\n",
        "São Paulo\t007\n007\tNA\nNA\tSão Paulo\n",
        '"São Paulo" 007\n007 NA\nNA "São Paulo"\n',
        "Flights\nOrigin; Destination\nSão Paulo; 007\n007 ; NA\nNA; São Paulo\n",
        "city,other,km\nSão Paulo,007,3\n007,NA,4\nNA,São Paulo,NA\n",
        "São Paulo,007,NA\n007,NA,4\nNA,São Paulo,5\n",
    ],
)
def test_names_survive(read, text):
    assert links(read(text)) == NAMED


def test_names_that_are_equal_as_numbers_stay_apart(read):
    network = read("7 007\n7.0 7\n")
    assert network.names.tolist() == ["7", "007", "7.0"]
    assert "'7' and '7.0' are two nodes" in network.notes[0]


@pytest.mark.parametrize("columns", [[3, 1], ["B", "a"], ["b", 1]])
def test_chosen_columns(read, columns):
    assert links(read("a,x,b\n1,9,2\n2,9,3\n3,9,1\n", columns=columns)) == NUMBERED


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("person,friend\nana,bob\nbob,cy\n", 3),
        ("source target\nsource a\na target\n", 3),
        ("left,right,2020\na,b,1\nb,c,2\n", 3),
        ("0,1,2\na,b,1\nb,c,2\n", 3),
        ("a 1\n1 2\n2 3\n", 3),
        ("12 11\n" + "".join(f"{n} {n + 1}\n" for n in range(100, 111)), 12),
    ],
)
def test_a_doubtful_first_row_is_refused_until_header_settles_it(read, text, edges):
    with pytest.raises(InputError, match=r"header: line 1.*header = 1.*header = 0"):
        read(text)
    assert len(read(text, header=False).edges) == edges
    assert len(read(text, header=True).edges) == edges - 1


@pytest.mark.parametrize(
    "text",
    [
        "a b\n",
        "a b 1\nc d 2\n",
        "ana 1\nbob 2\n",
        "start mid\nmid end\nstart end\n",
        "a b\nfrom to\nto a\n",
    ],
)
def test_edges_that_only_resemble_a_header(read, text):
    assert len(read(text).edges) == text.count("\n")


def test_a_header_that_is_known_only_by_its_place_is_quoted(read):
    assert "'left right' was read as a header" in read("left right\n1 2\n").notes[1]


def test_a_doubtful_separator_is_refused_until_it_is_given(read):
    text = "a b 0,5\nb c 1,5\nc a 2,5\n"
    with pytest.raises(InputError, match="separator: every row splits"):
        read(text)
    assert links(read(text, separator=" ")) == {("a", "b"), ("b", "c"), ("a", "c")}


def test_everything_set_aside_is_counted_and_said(read):
    network = read("# c\nsource,target,w\na,b,1\na,b,2\nb,a,\nc,c,1\nb,\\N,\n,a,\nb,d,\n")
    assert links(network) == {("a", "b"), ("b", "d")}
    assert network.nodes == 4
    counts = {"header_rows": 1, "incomplete_rows": 2, "loops": 1, "duplicates": 1, "reversed": 1}
    counts |= {"weights": 3, "comment_lines": 1, "listed_edges": 7}
    assert {key: count for key, count in network.info.items() if count} == counts
    for words in ["1 loop", "1 duplicate", "other way round", "3 weights", "2 rows with a name"]:
        assert words in network.notes[0]


def test_counts_match_a_set(read):
    pairs = [tuple(pair) for pair in np.random.default_rng(0).integers(30, size=(900, 2)).tolist()]
    network = read("".join(f"n{a} n{b}\n" for a, b in pairs))
    arcs = [(a, b) for a, b in pairs if a != b]
    assert links(network) == {tuple(sorted([f"n{a}", f"n{b}"])) for a, b in arcs}
    assert network.info["loops"] == len(pairs) - len(arcs)
    assert network.info["duplicates"] == len(arcs) - len(set(arcs))
    assert network.info["reversed"] == len(set(arcs)) - len(network.edges)


def test_hashtags(read):
    text = "source,target\n#a,#b\nc,#a\n"
    assert 'comments = ""' in read(text).notes[1]
    assert links(read(text, comments="")) == {("#a", "#b"), ("#a", "c")}


def test_the_sides_of_a_bipartite_konect_file_stay_apart(read):
    assert links(read("% bip unweighted\n1 1\n2 1\n")) == {("L1", "R1"), ("L2", "R1")}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "has no edges"),
        ("#a #b\n", {}, 'comments = ""'),
        ("1 2\n3\n", {}, "line 2: has too few columns"),
        ("a b,c d\nc d,e\ne f\n", {}, "line 3: has too few columns"),
        ('a,"b\nc,d"\nc,a\n', {}, "line 1: has a line break"),
        ("0 1 1\n1 0 0\n1 0 0\n", {}, "adjacency matrix"),
        (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", {}, "adjacency matrix"),
        ("id,a,b\n1,x,y\n2,y,z\n", {}, "columns: the column 'id' may number the rows"),
        ("1 2\n", {"columns": [0, 1]}, "columns: .*counted from 1"),
        ("1 2\n", {"columns": [1, 3]}, "columns: there is no column 3"),
        ("1 2\n", {"columns": [1, 1]}, "columns: .*two different"),
        ("left,right\na,b\n", {"columns": ["lfet", "right"]}, "Did you mean 'left'"),
        ("1 2\n", {"seperator": ","}, "Did you mean 'separator'"),
        ("1 2\n", {"labels": 3}, "labels: .*Add a node_table"),
        ("1 2\n", {"node_names": 1}, "node_names: would be ignored"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('"from" "to"\n"1" 1 2\n"2" 2 3\n"3" 3 1\n', [2, 3]),
        ('"V1" "V2" "w"\n"7" 1 2 0.5\n"2" 2 3 1\n"4" 3 1 1\n', [2, 3]),
        ("0,1,2,4\n1,2,3,5\n2,3,1,3\n", [2, 3]),
        ("9,1,2\n4,2,3\n6,3,1\n", [2, 3]),
        ("c a triangle\np edge 3 3\ne 1 2\ne 2 3\ne 3 1\n", [2, 3]),
        ("p sp 3 3\na 1 2 7\na 2 3 7\na 3 1 8\n", [2, 3]),
        ("1\tpp\t2\n2\tpd\t3\n3\tpp\t1\n1\tpp\t3\n", [1, 3]),
    ],
)
def test_nodes_in_a_later_column_are_refused_until_columns_settles_it(read, text, columns):
    with pytest.raises(InputError, match="columns: line") as refusal:
        read(text)
    assert f"Set columns = {columns}" in str(refusal.value)
    header = {"c": 2, "p": 1}.get(text[0])  # DIMACS's counts could be an edge.
    assert links(read(text, columns=columns, header=header)) == NUMBERED


def test_titles_do_not_settle_a_header_that_is_one_short(read):
    with pytest.raises(InputError, match="may number the rows"):
        read('"w" "a" "b"\n"1" 1 1 2\n"2" 1 2 1\n"3" 1 1 2\n', columns=["a", "b"])


@pytest.mark.parametrize(
    "text",
    [
        "Ana Silva E1 {}\nAna Silva E2 {}\nBo Li E1 {}\n",
        "Ana Silva Bo Li\nBo Li Cy Young\n",
        "Lima Quito\nQuito Cali\n" * 200 + "Lima La Paz\n",
    ],
)
def test_names_that_hold_the_separator_are_refused(read, text):
    with pytest.raises(InputError, match=r"names hold spaces.*separator"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "1 0 0.5\n2 0 1.5\n3 1 2\n",
        "1 0 1\n2 0 1\n3 1 1\n",
        "0 1 3\n0 2 1\n0 3 2\n",
        "hub a 3\nhub b 1\nhub c 2\n",
        "a b friend\nb c foe\nc a friend\n",
        "1 0 {}\n2 0 {'weight': 2}\n3 1 {}\n",
        "% sym positive\n1 4 2\n2 4 3\n3 1 1\n",
    ],
)
def test_trees_stars_and_valued_lists_are_read(read, text):
    rows = [line.split() for line in text.splitlines() if line[0] != "%"]
    assert links(read(text)) == {tuple(sorted(row[:2])) for row in rows}


def test_binary_data_is_not_only_told_to_be_saved_again(tmp_path):
    np.save(tmp_path / "edges.npy", np.eye(2))
    with pytest.raises(InputError, match=r"compressed or binary.*\.gz.*\.npz"):
        read_network(tmp_path / "edges.npy")
