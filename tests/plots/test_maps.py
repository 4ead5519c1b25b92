import itertools
import math

import numpy as np
import pytest

from hypsim.errors import InputError
from hypsim.plots.maps import HeatMap, MatrixPlot
from hypsim.results import Matrix
from tests.plots.tables import rendered, swept, words


def cells(figure):
    return [axes.images[0].get_array().tolist() for axes in figure.axes if axes.images]


def test_a_heat_map_has_means_and_a_panel_for_any_other_key():
    sweep = {"a": [3, 1, 2], "b": [10, 20], "c": [0, 100]}
    figure = HeatMap(x="a", y="b", value="v").draw(swept(sweep, lambda *point: {"v": sum(point)}))
    assert cells(figure) == [[[12, 13, 14], [22, 23, 24]], [[112, 113, 114], [122, 123, 124]]]
    first, second = figure.axes[:2]
    assert first.images[0].get_clim() == second.images[0].get_clim() == (12, 124)
    assert [tick.get_text() for tick in first.get_xticklabels()] == ["1", "2", "3"]
    assert not first.yaxis_inverted()


@pytest.mark.parametrize("value", [0.0, -1.0, 2.0, math.nan, math.inf])
@pytest.mark.parametrize("log", [False, True])
def test_degenerate_values_draw(value, log):
    results = swept({"a": [1, 2], "b": [1]}, lambda *_: {"v": value}, 1)
    figure = HeatMap(x="a", y="b", value="v", log=log).draw(results)
    assert rendered(figure)
    assert ("Grey cells" in words(figure)) == (not math.isfinite(value) or (log and value < 0))


def test_a_matrix_shows_the_first_replica_or_the_mean():
    names = np.array(["$north$", "south"])
    results = swept({"a": [1, 2]}, lambda a, replica: {"m": Matrix([[a, replica], [0, 0]], names)})
    figure = MatrixPlot(value="m").draw(results)
    assert cells(figure) == [[[1, 0], [0, 0]], [[2, 0], [0, 0]]]
    assert "first replica" in words(figure)
    assert r"\$north\$" in words(figure)
    assert cells(MatrixPlot(value="m", mean=True, where={"a": 2}).draw(results)) == [
        [[2, 1], [0, 0]]
    ]
    assert cells(MatrixPlot(value="m", where={"a": 1, "replica": 2}).draw(results))[0][0] == [1, 2]


@pytest.mark.parametrize("inches", [1.5, 2.3, 5])
def test_tick_labels_do_not_touch(inches):
    results = swept({"a": [1, 2, 3]}, lambda *_: {"m": Matrix(np.eye(96))}, 1)
    figure = MatrixPlot(value="m", size=(inches, inches)).draw(results)
    figure.draw_without_rendering()
    for ticks in (figure.axes[0].get_xticklabels(), figure.axes[0].get_yticklabels()):
        boxes = [tick.get_window_extent().padded(0.5) for tick in ticks]
        assert len(boxes) > 2
        assert not any(first.overlaps(second) for first, second in itertools.pairwise(boxes))


def test_matrices_with_different_rows_are_not_averaged():
    results = swept({}, lambda replica: {"m": Matrix([[1]], np.array([replica]))})
    with pytest.raises(InputError, match="mean: the replicas' matrices"):
        MatrixPlot(value="m", mean=True).draw(results)


def test_mistakes_are_named():
    with pytest.raises(InputError, match=r"colormap: .*'viridis'"):
        MatrixPlot(value="m", colormap="virids")
    with pytest.raises(InputError, match="y: 'a' is already"):
        HeatMap(x="a", y="a", value="v")
    with pytest.raises(InputError, match="y: 'b' is not a sweep key"):
        HeatMap(x="a", y="b", value="v").check(["a"], [])
    with pytest.raises(InputError, match="value: the results hold no matrix"):
        MatrixPlot(value="v").draw(swept({}, lambda _: {"v": 1}))
