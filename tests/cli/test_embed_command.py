import shutil
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner

from hypsim.cli.main import main
from hypsim.io.read import read_network
from hypsim.observables.fit import LogLikelihood

ROOT = Path(__file__).parents[2]
FLIGHTS = ROOT.parent / "shared/data/openflights"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(nx.les_miserables_graph(), "novel.edge", data=False)


def launch(line):
    return CliRunner().invoke(main, line.split())


@pytest.mark.parametrize("dimension", [1, 2])
def test_the_file_holds_the_fit_that_is_reported(dimension):
    result = launch(f"embed novel.edge --dimension {dimension} --steps 60 --out fit.inf_coord")
    assert result.exit_code == 0, result.output
    said = {line[:11].strip(): line[11:].split()[0] for line in result.stdout.splitlines()}
    network = read_network("novel.edge", node_table="fit.inf_coord")
    assert network.model.space.dimension == dimension
    assert network.model.kernel.beta == pytest.approx(float(said["beta"]), rel=1e-3)
    loss = LogLikelihood().measure(network, None)["log_loss"]
    assert loss == pytest.approx(float(said["log loss"]), abs=1e-3)
    options = f"--dimension {dimension} --steps 60 --seed {said['seed']}"
    launch(f"embed novel.edge {options} --out again.inf_coord")
    assert Path("again.inf_coord").read_bytes() == Path("fit.inf_coord").read_bytes()


def test_columns_are_chosen_and_what_is_set_aside_is_said(caplog):
    rows = [f"{n};{a};{b}" for n, (a, b) in enumerate([*nx.karate_club_graph().edges, "xy"])]
    Path("club.csv").write_text("\r\n".join(["row;one;two", *rows]), encoding="utf-8-sig")
    result = launch("embed club.csv --columns one two --steps 50 --out c.npz --validation c.svg")
    assert "club.csv: " in result.stderr
    assert "34 of 36 nodes" in caplog.text
    assert len(read_network("c.npz").positions) == 34
    assert Path("c.svg").read_text(encoding="utf-8").count('id="axes_') == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.edge --out a.npz", "missing.edge"),
        ("novel.edge --out a.csv", "would not hold the positions"),
        ("novel.edge --out a.xyz", ".inf_coord"),
        ("novel.edge --out kept.npz", "--overwrite"),
        ("novel.edge --out novel.edge --overwrite", "is the input too"),
        ("novel.edge --out a.npz --validation a.gif", "must end in .png"),
        ("novel.edge --out a.npz --dimension 0", "dimension: must be at least 1"),
        ("novel.edge --out a.npz --beta nan", "beta: must be a number"),
    ],
)
def test_mistakes_are_refused_and_change_no_file(arguments, message):
    Path("kept.npz").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = launch(f"embed {arguments}")
    assert result.exit_code == 2
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_airports_scenario_says_where_to_get_its_files():
    shutil.copy(ROOT / "scenarios/airports.toml", ".")
    result = launch("run airports.toml")
    assert result.exit_code == 2
    assert "openflights.org" in result.stderr


@pytest.mark.skipif(not FLIGHTS.exists(), reason="needs OpenFlights' files")
def test_the_airports_scenario_runs_on_the_raw_files():
    for path in [ROOT / "scenarios/airports.toml", *FLIGHTS.glob("*.dat")]:
        shutil.copy(path, ".")
    result = launch("run airports.toml --jobs 1 --out out --set transforms.embed.steps=50")
    assert result.exit_code == 0, result.output
    assert "3,397 of 3,425 nodes" in result.output
    assert Path("out/figures/airports.png").exists()
