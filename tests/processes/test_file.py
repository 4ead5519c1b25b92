import pickle

import pytest

from hypsim.errors import InputError
from hypsim.parts import Parts
from hypsim.processes.file import File
from hypsim.simulation import Simulation
from hypsim.tables import from_table, to_table
from tests.io.helpers import saved

COORDINATES = "#  - beta: 2\n#  - mu: 0.1\n# Vertex Inf.Kappa Inf.Theta\na 1 0\nb 2 1\nc 1 2\n"
GEOMETRY = {"names", "positions", "latent_degrees"}


def mean_degree(process):
    return Simulation(process=process).run().table["mean_degree"][0]


def test_a_table_of_keys_reads_beside_its_scenario(tmp_path):
    saved(tmp_path, "x;l;r\n0;a;b\n0;b;c\n")
    table = {"path": "edges.txt", "columns": [2, "r"], "header": True, "separator": ";"}
    process = from_table(File, table, tmp_path)
    assert mean_degree(process) == pytest.approx(4 / 3)
    assert pickle.loads(pickle.dumps(process)) == process
    assert from_table(File, {k: v for k, v in to_table(process).items() if k != "type"}) == process


def test_provides_is_known_before_the_run(tmp_path):
    edges, coordinates = saved(tmp_path, "a b\nb c\n"), saved(tmp_path, COORDINATES, "a.inf_coord")
    no_beta = saved(tmp_path, COORDINATES.replace("beta", "other"), "b.inf_coord")
    for process, has in [
        (File(path=edges), {"edges", "names"}),
        (File(example="karate_club"), {"edges", "names", "labels"}),
        (File(path=edges, node_table=no_beta), GEOMETRY | {"edges"}),
        (File(path=coordinates), GEOMETRY | {"probabilities", "radii"}),
        (File(path=edges, node_table=coordinates), GEOMETRY | {"edges", "probabilities", "radii"}),
    ]:
        assert process.provides(Parts()) == has
    with pytest.raises(InputError, match="needs edges"):
        Simulation(process=File(path=coordinates))


def test_a_changed_file_is_read_again(tmp_path):
    assert mean_degree(File(path=saved(tmp_path, "1 2\n"))) == 1
    assert mean_degree(File(path=saved(tmp_path, "1 2\n2 3\n3 1\n"))) == 2


def test_a_saved_network_starts_a_new_lineage(tmp_path):
    first = Simulation(process=File(example="les_miserables")).sample()
    first.subgraph(first.degrees > 1).replace(parent=first, stage="cut").save(tmp_path / "a.net2")
    again = Simulation(process=File(path=tmp_path / "a.net2")).sample()
    assert (again.nodes, again.stage, again.parent) == ((first.degrees > 1).sum(), "process", None)


def test_a_missing_file_says_where_to_get_it(tmp_path):
    edges = saved(tmp_path, "1 2\n")
    process = File(path=edges, node_table=tmp_path / "absent.dat", origin="the archive")
    with pytest.raises(
        InputError, match=r"absent.dat: process.node_table: .*Get it from the archive"
    ):
        Simulation(process=process)


def test_a_doubt_names_the_whole_key(tmp_path):
    with pytest.raises(InputError, match=r"edges.txt: process.header: line 1"):
        Simulation(process=File(path=saved(tmp_path, "who whom\na b\nb c\n")))


@pytest.mark.parametrize(
    "keys", [{}, {"path": "a", "example": "karate_club"}, {"example": "karate"}]
)
def test_one_known_source_is_needed(keys):
    with pytest.raises(InputError, match="example"):
        File(**keys)
