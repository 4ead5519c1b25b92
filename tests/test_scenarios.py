"""Each bundled scenario is valid as it stands, and runs at a small size, figures included."""

import attrs
import numpy as np
import pytest

from hypsim.study.bundled import bundled
from hypsim.study.reading import read_scenario
from hypsim.study.runner import run_study

NODES = 200
NEEDS_A_DOWNLOAD = {"airports"}


def shrunk(scenario):
    """One replica, few nodes, and of each sweep only the values that a plot picks, or the first."""
    filters = [getattr(plot, "where", None) or {} for plot in scenario.plots]

    def shrunk_axis(axis):
        picked = [label for where in filters for label in np.ravel(where.get(axis.name, []))]
        kept = [index for index, label in enumerate(axis.labels) if label in picked] or [0]
        values = [NODES + index if axis.name == "nodes" else axis.values[index] for index in kept]
        labels = [axis.labels[index] for index in kept]
        return attrs.evolve(axis, values=tuple(values), labels=tuple(labels))

    def shrunk_case(case):
        nodes = {"nodes": min(NODES, case.tables["nodes"])} if "nodes" in case.tables else {}
        axes = tuple(map(shrunk_axis, case.axes))
        return attrs.evolve(case, tables=case.tables | nodes, axes=axes, replicas=1)

    return attrs.evolve(scenario, cases=tuple(map(shrunk_case, scenario.cases)))


@pytest.mark.parametrize("name", sorted(bundled().keys() - NEEDS_A_DOWNLOAD))
def test_a_bundled_scenario_runs(name, tmp_path, monkeypatch):
    monkeypatch.setattr("hypsim.plots.style.DPI", 30)
    scenario = read_scenario(bundled()[name])
    assert scenario.summary
    assert scenario.survey.packages.keys() == {"hypsim"}
    completed = run_study(shrunk(scenario), tmp_path, jobs=1)
    assert not completed.results.failures
    assert not completed.problems
    assert len(completed.figures) == len(scenario.plots)
