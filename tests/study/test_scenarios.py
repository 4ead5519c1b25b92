import math
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hypsim.study.bundled import bundled
from hypsim.study.reading import read_scenario
from hypsim.study.resolving import resolved, to_toml
from hypsim.study.scenario import file_name
from hypsim.study.sweep import read_axes
from hypsim.tables import to_table
from tests.study.support import MODEL, PROBE, csv, hypsim, run, write

CASES = (
    MODEL
    + """
seed = 1
[sweep]
degrees.exponent = [2.2, 3]
size = { keys = ["degrees.mean"], values = [4] }
[[cases]]
name = "pareto"
[[cases]]
name = "constant"
replicas = 2
degrees = { type = "constant", mean = 3 }
kernel = { type = "fermi", beta = 9 }
[[cases]]
name = "real"
remove = ["nodes", "space", "degrees", "kernel"]
process = { type = "file", example = "karate_club" }
"""
)


def simulations(text, changes=None):
    scenario = read_scenario(write(text), changes)
    return [(point.label, scenario.simulation(point)) for point in scenario.points()]


def values(key="kernel.beta", **entry):
    return list(read_axes({key: entry})[0].values)


def test_ranges():
    assert values(start=0.1, stop=0.5, num=5) == [0.1, 0.2, 0.3, 0.4, 0.5]
    assert values(start=-0.3, stop=0.1, num=5)[3] == 0
    assert values(start=0.01, stop=1, num=3, spacing="log") == [0.01, 0.1, 1]
    nodes = values("nodes", start=1e2, stop=1e3, num=3, spacing="log")
    assert list(map(repr, nodes)) == ["100", "316", "1000"]
    assert values(start=1, stop=3, num=9, whole=True) == [1, 2, 3]


@settings(max_examples=40)
@given(st.integers(1, 99), st.integers(100, 9999), st.integers(2, 30), st.booleans())
def test_a_finer_range_repeats_the_values_of_a_coarser_one(start, stop, num, log):
    ends = {"start": start / 100, "stop": stop / 100, "spacing": "log" if log else "linear"}
    assert values(**ends, num=2 * num - 1)[::2] == values(**ends, num=num)


def test_each_case_takes_the_sweep_keys_that_it_has():
    built = simulations(CASES)
    assert [label for label, _ in built] == [
        {"case": "pareto", "degrees.exponent": 2.2, "size": 4},
        {"case": "pareto", "degrees.exponent": 3, "size": 4},
        {"case": "constant", "size": 4},
        {"case": "real"},
    ]
    assert [each.degrees and each.degrees.mean for _, each in built] == [4, 4, 4, None]
    assert [each.kernel and each.kernel.beta for _, each in built] == [5, 5, 9, None]
    run()
    assert csv().splitlines()[0] == "case,degrees.exponent,size,replica,mean_degree"
    assert csv().splitlines()[-1] == f"real,,,0,{2 * 78 / 34}"


def test_changes_reach_every_case_that_has_the_key():
    built = simulations(CASES, {"kernel.beta": 7, "nodes": 80, "degrees.exponent": 2.7})
    assert [each.kernel and each.kernel.beta for _, each in built] == [7, 7, None]
    assert [each.nodes for _, each in built] == [80, 80, None]
    assert built[0][0]["degrees.exponent"] == built[0][1].degrees.exponent == 2.7
    built = simulations(CASES, {"cases.pareto.kernel.beta": 2, "cases.real": None, "size": [6]})
    assert [(e.kernel.beta, e.degrees.mean) for _, e in built] == [(2, 6), (2, 6), (9, 6)]


def test_list_entries_are_addressed_by_name():
    text = (
        MODEL
        + """
    observables = [{ type = "degree_distribution", name = "p" }, { type = "degree_distribution" }]
    sweep.observables.p.bins_per_decade = [4, 8]
    """
    )
    built = simulations(text, {"observables.degree_distribution.bins_per_decade": 2})
    assert [[o.bins_per_decade for o in each.observables] for _, each in built] == [[4, 2], [8, 2]]


def test_set_and_unset_on_the_command_line():
    write(MODEL)
    changes = ["--set=kernel.beta_per_dimension=inf", "--set=kernel.type=hyperbolic"]
    shown = hypsim("check", "study.toml", "--unset=kernel.beta", "--set=nodes=1e3", *changes)
    resolved = tomllib.loads(shown)
    assert resolved["nodes"] == 1000
    assert resolved["kernel"]["beta_per_dimension"] == math.inf
    assert resolved["degrees"]["calibrate"] == "mean"
    assert "1 task, at 1 point" in shown


def test_paths_start_from_the_scenario_or_from_the_shell():
    write("1 2", "sub/own.txt")
    write("2 3", "typed.txt")
    path = write('process = { type = "file", path = "own.txt" }', "sub/study.toml")
    assert read_scenario(path).survey.inputs == (Path("sub/own.txt").absolute(),)
    typed = read_scenario(path, {"process.path": "typed.txt"})
    assert typed.survey.inputs == (Path("typed.txt").absolute(),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("replica = 3", "replica: unknown key. Did you mean 'replicas'?"),
        ("replicas = 0", "replicas: must be at least 1"),
        ("replicas = 2.5", "replicas: must be a whole number"),
        ("seed = -1", "seed: must be at least 0"),
        ("seed =\xa01", "The line is 'seed =\\xa01'"),
        ("export = 'edge'", "export: must be a list"),
        ("export = ['edges']", "Did you mean 'edge'?"),
        ("plugins = ['absent.py']", "absent.py: cannot be read"),
        ("[observables]\ntype = 'clustering'", "observables: must be a list of tables"),
        ("observables = ['clustering']", "observables: must be a table with a type"),
        ("[[observables]]\ntype = 'clusterin'", "Did you mean 'clustering'?"),
        ("[[observables]]\ntype = 'clustering'\nseed = 1", "seed: belongs above the first"),
        ("sweep = 3", "sweep: must be a table"),
        ("sweep.kernel.betta = [1]", "kernel.betta: unknown key. Did you mean 'beta'?"),
        ("sweep.kernel.beta = [2, nan]", "kernel.beta: must be a number, not nan"),
        ("sweep.kernel.beta = [2, -1]", "(At kernel.beta = -1.)"),
        ("sweep.kernel.beta = [2, 2.0]", "has a value twice"),
        ("sweep.kernel.beta = []", "sweep.kernel.beta: must be a list of values"),
        ("sweep.kernel.beta = { start = 1, stop = 2 }", "beta.num: is missing"),
        ("sweep.nodes = { start = 0, stop = 2, num = 3, spacing = 'log' }", "above 0"),
        ("sweep.space.dimension = [1.5]", "space.dimension: must be a whole number"),
        ("sweep.seed = [1, 2]", "'seed' cannot be swept"),
        ("sweep.transforms.embed.dimension = [1]", "there is no entry 'embed'"),
        ("sweep.nodes = [60, 2_000_000_000]", "GB"),
        ("[[cases]]\nnodes = 70", "each case needs a name"),
        ("[[cases]]\nname = 'a'\nseed = 1", "cases.a.seed: unknown key"),
        ("[[cases]]\nname = 'a'\nremove = ['degree']", "Did you mean 'degrees'?"),
        ("[[cases]]\nname = 'a'\nkernel.type = 'fermi'", "kernel: would be ignored"),
        ("sweep.kernel.betta = [1]\n[[cases]]\nname = 'a'", "kernel.betta: unknown key"),
        ("[[plots]]\nx = 'nodes'\ny = 'mean_degre'\ncolour = 1", "plots.1.colour: unknown key"),
        ("sweep.nodes = [60]\n[[plots]]\nx = 'nodes'\ny = 'mean_degre'", "'mean_degree'"),
    ],
)
def test_a_mistake_is_refused_before_any_work(text, message):
    write(MODEL + text)
    assert message in run(status=2)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=nodes", "needs KEY=VALUE"),
        ("--set=nodes=many", "nodes: must be a whole number"),
        ("--set=node=5", "Did you mean 'nodes'?"),
        ("--set=nodes.x=5", "nodes.x: 60 is not a table"),
        ("--set=cases.a.nodes=5", "there is no case 'a'"),
        ("--unset=kernel.betta", "Did you mean 'beta'?"),
        ("--scheduler=", "must be like tcp://HOST:PORT"),
        ("--out=study.toml", "cannot be an output folder"),
    ],
)
def test_a_bad_option_is_refused(option, message):
    write(MODEL)
    assert message in run(option, status=2)


@pytest.mark.parametrize("name", sorted(bundled().keys() - {"airports"}))
def test_a_bundled_scenario_resolves_to_the_same_simulations(name):
    scenario = read_scenario(bundled()[name])
    again = read_scenario(scenario.path, text=to_toml(resolved(scenario, {}), {}))
    assert (again.keys, again.tasks, again.plots) == (scenario.keys, scenario.tasks, scenario.plots)
    for before, after in zip(scenario.cases, again.cases, strict=True):
        old, new = list(before.points())[-1], list(after.points())[-1]
        assert old.label == new.label
        assert to_table(scenario.simulation(old)) == to_table(again.simulation(new))


def test_a_file_saved_on_windows_gives_the_same_results():
    write(CASES)
    run()
    Path("study.toml").write_bytes(CASES.replace("\n", "\r\n").encode("utf-8-sig"))
    run(out="windows")
    assert csv("windows") == csv()


def test_a_broken_plugin_is_named():
    write(PROBE + "\n1 / 0", "probe.py")
    write('plugins = ["probe.py"]' + MODEL)
    assert "probe.py: failed to load" in run(status=2)


@settings(max_examples=50)
@given(st.text(), st.text())
def test_file_names_are_safe_and_distinct(first, second):
    name = file_name(first)
    assert "/" not in name
    assert not name.startswith(".")
    assert len(name.encode()) < 200
    assert (name == file_name(second)) == (first == second)
