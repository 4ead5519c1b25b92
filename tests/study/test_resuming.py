import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hypsim.errors import InputError
from hypsim.study import runner
from hypsim.study.folder import locked
from hypsim.study.loading import load_results
from hypsim.study.reading import read_scenario
from tests.study.support import MODEL, PROBE, csv, hypsim, probe_scenario, run, started, write


def files(folder="out"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_second_run_does_only_what_is_missing_and_changes_no_row():
    probe_scenario([1, 2], "replicas = 2")
    run()
    before = csv()
    assert "Ran 0 tasks" in run()
    probe_scenario([3, 2.0, 1], "replicas = 3")
    run()
    assert len(started()) == 9
    rows = [[float(cell) for cell in line.split(",")] for line in csv().splitlines()[1:]]
    assert all(list(map(float, line.split(","))) in rows for line in before.splitlines()[1:])
    run(out="fresh")
    assert csv("fresh") == csv()


def test_tasks_that_a_scenario_drops_are_kept():
    probe_scenario([1, 2])
    run()
    whole = csv()
    assert "keeps 1 task" in run("--set=x=2")
    assert len(csv().splitlines()) == 2
    run()
    assert (csv(), len(started())) == (whole, 2)


def test_a_drawn_seed_is_recorded_and_used_again():
    write(MODEL)
    run()
    seed = load_results("out").seed
    run("--set=replicas=2")
    run("--set=replicas=2", f"--set=seed={seed}", out="again")
    assert csv("again") == csv()
    run(out="other")
    assert load_results("other").seed != seed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("--set=kernel.beta=6", "kernel.beta was 5.0, and is now 6.0"),
        ("--set=seed=2", "seed was 1, and is now 2"),
        ("--set=sweep.kernel.beta=[5]", "the swept keys was not set"),
        ('--set=observables=[{type="clustering"}]', "observables.clustering.type was not set"),
        ('--set=cases=[{name="a"}]', "cases was not set"),
    ],
)
def test_another_model_is_refused_and_nothing_is_touched(change, message):
    write("seed = 1" + MODEL)
    run()
    before = files()
    assert message in run(change, status=2)
    assert files() == before
    run(change, "--overwrite")
    run(change, out="fresh")
    assert csv() == csv("fresh")


def test_spelling_out_a_default_is_no_change():
    write(MODEL)
    run()
    assert "Ran 0 tasks" in run("--set=degrees.calibrate=mean", "--set=nodes=60.0")


@pytest.mark.parametrize(
    "setting", ["observables.probe.path=in.txt", "sweep.observables.probe.path=['in.txt']"]
)
def test_a_changed_plugin_or_input_is_refused(setting):
    probe_scenario([1])
    write("10", "in.txt")
    run("--set", setting)
    write("20", "in.txt")
    assert "in.txt" in run("--set", setting, status=2)
    write("10", "in.txt")
    write(PROBE.replace("rng.random()", "0"), "probe.py")
    assert "probe.py" in run("--set", setting, status=2)


def test_another_version_is_refused(monkeypatch):
    write(MODEL)
    run()
    monkeypatch.setattr("hypsim.simulation.Simulation.packages", lambda _: {"hypsim": "99"})
    assert "the version of hypsim was" in run(status=2)


def test_the_resolved_scenario_needs_nothing_outside_its_folder():
    write(PROBE, "probe.py")
    write("10", "a.txt")
    write("20", "data/a.txt")
    write(
        MODEL
        + """
        plugins = ["probe.py"]
        observables = [{ type = "probe" }, { type = "mean_degree" }]
        [sweep]
        observables.probe.path = ["a.txt", "data/a.txt"]
        kernel.type = ["hyperbolic", "fermi"]
        [[cases]]
        name = "one"
        [[cases]]
        name = "two"
        degrees = { type = "poisson", mean = 4 }
        """
    )
    run()
    for name in ("probe.py", "a.txt", "data/a.txt"):
        Path(name).unlink()
    Path("out").rename("moved")
    hypsim("run", "moved/scenario.toml", "--out=again", "--jobs=1")
    assert csv("again") == csv("moved")
    assert list(load_results("again").table["probe"] // 10) == [1, 1, 2, 2] * 2
    assert "Ran 0" in hypsim("run", "moved/scenario.toml", "--out=moved", "--jobs=1")
    provenance = json.loads(Path("moved/provenance.json").read_text())
    assert len(provenance[0]["sha256"]) == 3
    assert "hypsim" in provenance[0]["versions"]


def test_a_changed_model_gets_a_default_folder_of_its_own():
    write(MODEL)
    for change in ("replicas=1", "nodes=1e2", "replicas=2"):
        hypsim("run", "study.toml", "--jobs=1", "--set", change)
    sizes = {path.name: len(load_results(path).table) for path in Path("results").iterdir()}
    assert sizes == {"study": 2, "study,nodes=100": 1}


def test_files_that_no_run_wrote_are_never_removed():
    write("export = ['edge']" + MODEL)
    write("mine", "out/notes.txt")
    assert "not from a run" in run(status=2)
    run("--overwrite")
    write("mine", "out/networks/mine.edge")
    run("--overwrite", "--unset=export")
    assert Path("out/notes.txt").exists()
    assert [path.name for path in Path("out/networks").iterdir()] == ["mine.edge"]
    write(MODEL, "own/scenario.toml")
    hypsim("run", "own/scenario.toml", "--out=own", "--overwrite", status=2)
    assert Path("own/scenario.toml").read_text() == MODEL


def test_a_database_that_is_not_ours_or_is_newer_is_left_alone():
    write(MODEL)
    run()
    for statement, message in [("user_version = 2", "Upgrade"), ("application_id = 0", "not a")]:
        with closing(sqlite3.connect("out/results.db")) as database:
            database.execute(f"PRAGMA {statement}")
        before = files()
        assert message in run(status=2)
        assert files() == before
    write("damaged" * 100, "out/results.db")
    with pytest.raises(InputError, match="not a whole store"):
        load_results("out")


def test_a_folder_in_use_is_refused():
    write(MODEL)
    with locked(Path("out")):
        assert "in use by another run" in run("--overwrite", status=2)


def test_a_failing_task_is_recorded_and_tried_again():
    probe_scenario([1, 2, 3])
    order = write("raise", "at-2")
    assert "x = 2, replica = 0: ZeroDivisionError: probe" in run(status=1)
    results = load_results("out")
    assert (list(results.table["x"]), results.unfinished) == ([1, 3], 1)
    assert "in measure" in results.failures[0]["traceback"]
    assert "ZeroDivisionError" in Path("out/failures.csv").read_text()
    order.unlink()
    assert "Ran 1 task " in run()
    assert not Path("out/failures.csv").exists()


def test_a_run_in_which_every_task_fails_can_be_mended():
    probe_scenario([2])
    order = write("raise", "at-2")
    run(status=1)
    order.unlink()
    run("--set=seed=5")


@pytest.mark.parametrize(
    ("jobs", "tasks", "gigabytes", "expected"),
    [
        (None, 99, 64, (8, 1)),
        (99, 99, 64, (8, 1)),
        (4, 99, 64, (4, 1)),
        (None, 2, 64, (2, 4)),
        (None, 99, 8, (2, 4)),
    ],
)
def test_workers_fit_the_cores_and_the_memory(monkeypatch, jobs, tasks, gigabytes, expected):
    scenario = read_scenario(write(MODEL))
    monkeypatch.setattr("hypsim.simulation.Simulation.memory", lambda _: 2.5e9)
    monkeypatch.setattr("hypsim.machine.cores", lambda: 8)
    monkeypatch.setattr(runner, "cores", lambda: 8)
    monkeypatch.setattr(runner, "memory", lambda: gigabytes * 1e9)
    assert runner.local_workers(scenario, jobs, tasks) == expected
