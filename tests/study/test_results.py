import csv as csv_module
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hypsim.errors import HypsimError, InputError
from hypsim.results import Results, distinct
from hypsim.study.loading import load_results
from hypsim.study.reading import read_scenario
from hypsim.study.runner import run_scenario
from tests.study.support import MODEL, csv, hypsim, run, write

SHAPES = """
import numpy as np

from hypsim import Curve, Matrix, Observable
from hypsim.results import Drawing


class Shapes(Observable):
    def measure(self, network, rng):
        return {
            "edges": len(network.edges),
            "odd": float("nan"),
            "curve": Curve([1, 2], [0.5, np.inf], "k", "p", absent=0),
            "matrix": Matrix(np.eye(2), np.array(["São", "007"], dtype=object)),
            "drawing": Drawing({"file": network.edges, "word": np.array("a")}),
        }
"""

SWEEP = MODEL + "seed = 1\nreplicas = 2\nsweep.space.dimension = [1, 2]\n"
PLOT = "[[plots]]\nname = 'k'\nx = 'space.dimension'\ny = 'mean_degree'\n"


def test_every_kind_of_measurement_comes_back_as_it_was():
    write(SHAPES, "shapes.py")
    write(SWEEP + "plugins = ['shapes.py']\nobservables = [{ type = 'shapes' }]")
    run()
    results = pickle.loads(pickle.dumps(load_results("out")))
    pd.testing.assert_frame_equal(results.table, pd.read_csv("out/results.csv"))
    assert list(results.arrays["shapes.curve"]) == [0, 1, 2, 3]
    curve, matrix = results.arrays["shapes.curve"][3], results.arrays["shapes.matrix"][3]
    assert (list(curve.y), curve.x_label, curve.absent) == ([0.5, np.inf], "k", 0)
    assert (matrix.values.tolist(), list(matrix.labels)) == ([[1, 0], [0, 1]], ["São", "007"])
    network = results.network({"space.dimension": 2, "replica": 1})
    assert np.array_equal(results.arrays["shapes.drawing"][3].arrays["file"], network.edges)
    run("--overwrite")
    with pytest.raises(InputError, match="overwritten"):
        results.arrays["shapes.curve"][0]


def test_a_study_and_a_simulation_give_the_same_numbers():
    results = run_scenario(write(SWEEP), jobs=1)
    scenario = read_scenario(Path("study.toml"))
    alone = scenario.simulation(list(scenario.points())[1]).run(replicas=2, seed=1)
    assert list(results.table["mean_degree"][2:]) == list(alone.table["mean_degree"])
    assert np.array_equal(results.network(3).edges, alone.network(1).edges)


@pytest.mark.parametrize("export", [[], ["npz"]])
def test_a_network_that_is_not_the_measured_one_is_refused(export):
    results = run_scenario(write(SWEEP), "out", {"export": export}, jobs=1)
    assert 2 * len(results.network(1).edges) / 60 == results.table["mean_degree"][1]
    with closing(sqlite3.connect("out/results.db")) as database, database:
        database.execute("UPDATE tasks SET network = 'edges:0' WHERE replica = 1")
    with pytest.raises(HypsimError, match="hash differs"):
        results.network(1)
    assert "hash differs" in run("--set=export=['csv']", status=1)
    with pytest.raises(InputError, match="picks 2"):
        results.network({"replica": 0})


def test_exports_can_be_added_later_and_change_no_number():
    write(SWEEP)
    run()
    before = csv()
    run("--set=export=['edge', 'nodes.csv']")
    assert csv() == before
    edges = np.loadtxt("out/networks/space.dimension=2,replica=1.edge", dtype=int)
    assert np.array_equal(edges, load_results("out").network(3).edges)
    assert "Ran 0 tasks" in run("--set=export=['edge']")


def test_a_picture_added_later_runs_only_the_first_replicas():
    write(SWEEP)
    run()
    before = csv()
    write(SWEEP + "[[plots]]\ntype = 'probability_matrix'")
    assert "Ran 2 tasks" in run()
    assert csv() == before
    assert [list(rows) for rows in load_results("out").arrays.values()] == [[0, 2]]


def test_means_have_students_intervals():
    samples = [[1.0, 2.0, 6.0], [3.0, np.nan, 4.0], [5.0]]
    rows = [
        {"x": x, "replica": replica, "y": y}
        for x, ys in zip([2, np.nan, 1], samples, strict=True)
        for replica, y in enumerate(ys)
    ]
    results = Results(pd.DataFrame(rows), {}, 1, ("x",))
    means = results.means(0.9)
    assert list(means["replicas"]) == [3, 3, 1]
    for row in (0, 1):
        interval = stats.ttest_1samp(samples[row], 0, nan_policy="omit").confidence_interval(0.9)
        assert means.loc[row, ["y.low", "y.high"]].tolist() == pytest.approx(list(interval))
    assert means.loc[2, "y"] == 5
    assert np.isnan(means.loc[2, "y.low"])
    assert "y.low" in results._repr_html_()


def test_notes_are_shown_once():
    write(MODEL.replace("mean = 5", "mean = 1") + "replicas = 3\nseed = 1\nexport = ['edge']")
    assert run().count("leaves out nodes with no edge") == 1
    assert distinct(["a 1.5", "b", "a 2", "b"]) == ("a 1.5 (Other tasks had other numbers.)", "b")


def test_text_stays_text_in_the_table_the_report_and_file_names():
    name = '=1+1,"<script>/../x'
    write(f"# <script>\n{MODEL}export = ['edge']\n[[cases]]\nname = '{name}'")
    run()
    assert list(csv_module.reader(csv().splitlines()))[1][0] == f"'{name}"
    assert "<script>" not in Path("out/report.html").read_text(encoding="utf-8")
    assert "<script>" not in load_results("out")._repr_html_()
    assert len(list(Path("out/networks").glob("*.edge"))) == 1


def test_figures_are_drawn_again_without_any_task(monkeypatch):
    write(SWEEP + PLOT + PLOT)
    run()
    report = Path("out/report.html").read_text(encoding="utf-8")
    assert report.count('src="data:image/png;base64,') == report.count("src=") == 2
    monkeypatch.delattr("hypsim.simulation.Simulation.measure")
    hypsim("plot", "out", "--format=svg")
    other = write(PLOT.replace("'k'", "'other'"), "other.toml")
    hypsim("plot", "out", "--format=PDF", "--scenario", other)
    names = {path.name for path in Path("out/figures").iterdir()}
    assert names == {"k.png", "k-2.png", "k.svg", "k-2.svg", "other.pdf"}
    write(PLOT.replace("mean_degree", "absent"), "other.toml")
    assert "absent" in hypsim("plot", "out", "--scenario", other, status=2)
    assert "holds no results.db" in hypsim("plot", "nowhere", status=2)


def test_a_folder_in_the_first_format_still_loads():
    shutil.copytree(Path(__file__).with_name("stored_v1"), "old")
    results = load_results("old")
    pd.testing.assert_frame_equal(results.table, pd.read_csv("old/results.csv"))
    assert (results.seed, results.keys) == (1, ("space.dimension",))
    for row, mean_degree in results.table["mean_degree"].items():
        curve = results.arrays["degree_distribution"][row]
        assert curve.x @ curve.y == pytest.approx(mean_degree)
        assert results.network(row).degrees.mean() == pytest.approx(mean_degree)
