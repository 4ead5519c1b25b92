import math

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

from hypsim.errors import InputError
from hypsim.network import Network
from hypsim.observables.degrees import DegreeDistribution, MeanDegree, NeighbourDegree
from hypsim.plots.averages import average_curves
from hypsim.plots.lines import Lines
from hypsim.plots.style import save_figure
from hypsim.registry import installed
from hypsim.results import Curve, Matrix, Results
from tests.plots.tables import rendered, swept, words

SWEEP = {"a.b": [2, 1], "c": [0.1, 0.2, 1 / 3]}


def columns(a, c, replica):
    curve = Curve([1, 2], [a + replica, c], "k", "p")
    return {"v": 10 * a + c + replica, "w": -c, "curve": curve, "matrix": Matrix([[1]])}


RESULTS = swept(SWEEP, columns)


def means(figure):
    return [[line.get_ydata().round(2).tolist() for line in axes.lines] for axes in figure.axes]


def band(axes):
    corners = axes.collections[0].get_paths()[0].vertices
    at_first_x = corners[corners[:, 0] == corners[:, 0].min(), 1]
    return at_first_x.min(), at_first_x.max()


def test_a_line_of_means_for_each_colour():
    figure = Lines(x="c", y="v", color="a.b").draw(RESULTS)
    assert means(figure) == [[[11.1, 11.2, 11.33], [21.1, 21.2, 21.33]]]
    assert figure.axes[0].lines[0].get_xdata().tolist() == SWEEP["c"]
    assert "a.b = 1 a.b = 2" in words(figure)
    assert "Mean ± standard deviation of 3 replicas." in words(figure)


@pytest.mark.parametrize(
    ("spread", "ends"), [("sd", (2 - 7**0.5, 2 + 7**0.5)), ("range", (0, 5)), ("sem", (0.47, 3.53))]
)
def test_spreads(spread, ends):
    results = swept({"c": [1, 2]}, lambda c, replica: {"v": [0, 1, 5][replica]})
    figure = Lines(x="c", y="v", spread=spread).draw(results)
    assert band(figure.axes[0]) == pytest.approx(ends, abs=0.005)
    assert figure.axes[0].get_ylim()[0] < ends[0]


@pytest.mark.parametrize("keys", range(1, 6))
def test_no_sweep_key_is_averaged_in_silence(keys):
    sweep = {f"k{index}": [0, 1] for index in range(keys)}
    results = swept(sweep, lambda *point: {"v": int("".join(map(str, point[:-1])), 2)}, 1)
    figure = Lines(x="k0", y="v").draw(results)
    assert sorted(np.ravel(means(figure))) == list(range(2**keys))
    assert all(f"{key} = 1" in words(figure) for key in list(sweep)[1:])


def test_an_average_that_is_asked_for_is_stated():
    figure = Lines(x="c", y="v", average="a.b").draw(RESULTS)
    assert means(figure) == [[[16.1, 16.2, 16.33]]]
    assert "Averaged over a.b." in words(figure)


def test_where_takes_unquoted_keys_and_values_as_shown():
    table = {"x": "c", "y": "v", "where": {"a": {"b": 2}, "c": [0.1, 0.333]}}
    plot = installed().build("plots", table, default="lines")
    assert means(plot.draw(RESULTS)) == [[[21.1, 21.33]]]


def test_several_y_get_panels_or_share_one():
    apart = Lines(x="c", y=["v", "w"]).draw(RESULTS)
    assert [axes.get_ylabel() for axes in apart.axes] == ["v", "w"]
    assert apart.axes[1].get_ylim()[1] < 0
    together = Lines(x="c", y=["v", "w"], style="y").draw(RESULTS)
    assert sorted(line.get_linestyle() for line in together.axes[0].lines) == ["-", "-", "--", "--"]


def test_facets_share_their_limits():
    figure = Lines(y="curve", row="a.b", column="c").draw(RESULTS)
    assert figure.axes[-1].get_title() == "a.b = 2, c = 0.333"
    assert means(figure)[-1] == [[3, 0.33]]
    assert len({axes.get_ylim() for axes in figure.axes}) == 1


def test_a_measured_x_runs_along_the_unnamed_key():
    line = Lines(x="w", y="v", color="a.b").draw(RESULTS).axes[0].lines[0]
    assert line.get_xydata().round(2).tolist() == [[-0.1, 11.1], [-0.2, 11.2], [-0.33, 11.33]]


def test_replicas_can_be_told_apart_with_or_without_a_sweep():
    results = swept({}, lambda replica: {"v": replica**2, "curve": Curve([1], [replica])})
    assert means(Lines(x="replica", y="v").draw(results)) == [[[0, 1, 4]]]
    assert means(Lines(y="curve", color="replica").draw(results)) == [[[0], [1], [2]]]
    assert means(Lines(y="curve").draw(results)) == [[[1]]]


@pytest.mark.parametrize(
    ("steps", "ticks"),
    [
        (["warm", "cold"], ["warm", "cold"]),
        ([math.inf, 2.5], ["2.5", "∞"]),
        ([True, False], ["true", "false"]),
        ([[1, 2], [3]], ["[1, 2]", "[3]"]),
    ],
)
def test_steps_that_are_not_plain_numbers(steps, ticks):
    axes = Lines(x="k", y="v").draw(swept({"k": steps}, lambda *_: {"v": 1})).axes[0]
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ticks
    assert axes.lines[0].get_xdata().tolist() == [0, 1]


def test_a_case_that_a_key_does_not_apply_to_holds_at_all_its_values():
    table = {"case": ["b", "b", "a"], "c": [2, 1, math.nan], "replica": 0, "v": [5, 4, 9]}
    results = Results(pd.DataFrame(table), {}, seed=1, keys=("case", "c"))
    figure = Lines(x="c", y="v").draw(results)
    assert [line.get_xydata().tolist() for line in figure.axes[0].lines] == [
        [[1, 4], [2, 5]],
        [[1, 9], [2, 9]],
    ]
    assert "A case with no c is repeated" in words(figure)
    assert means(Lines(x="case", y="v", where={"c": 2}).draw(results)) == [[[5, 9]]]


def test_a_case_without_the_observable_has_no_line():
    results = swept(
        {"case": ["a", "b"]}, lambda case, _: {"p": Curve([1], [2])} if case == "b" else {}
    )
    figure = Lines(y="p").draw(results)
    assert [text.get_text().strip() for text in figure.legends[0].texts] == ["b"]


def test_undefined_values_are_left_out_and_stated():
    results = swept({"c": [1, 2]}, lambda c, replica: {"v": replica or math.nan})
    figure = Lines(x="c", y="v").draw(results)
    assert means(figure) == [[[1.5, 1.5]]]
    assert "of 2 replicas. Undefined values are left out." in words(figure)


def test_an_absent_degree_is_zero_in_the_distribution_and_missing_from_neighbour_degree():
    pairs = Network(nodes=4, edges=np.array([[0, 1], [2, 3]]))
    star = Network(nodes=4, edges=np.array([[0, 1], [0, 2], [0, 3]]))
    shares = average_curves([DegreeDistribution().measure(net, None) for net in (pairs, star)])
    assert shares.mean.tolist() == [0, 7 / 8, 0, 1 / 8]
    neighbours = average_curves([NeighbourDegree().measure(net, None) for net in (pairs, star)])
    assert (neighbours.x.tolist(), neighbours.mean.tolist()) == ([1, 3], [2, 1])


def test_a_curve_with_a_step_keeps_it():
    step = Curve([0, 1, 1, 2], [1, 1, 0, 0])
    assert average_curves([step, step]).mean.tolist() == [1, 1, 0, 0]


def test_logarithmic_axes_leave_out_zeros_and_follow_the_means():
    results = swept({}, lambda replica: {"p": Curve([0, 1, 2, 3], [1, 1, 1e-9 + replica, 0])})
    figure = Lines(y="p", log_x=True, log_y=True, x_limits=(-math.inf, 50)).draw(results)
    assert np.isnan(figure.axes[0].lines[0].get_ydata()).tolist() == [True, False, False, True]
    assert figure.axes[0].get_ylim()[0] > 0.05
    assert figure.axes[0].get_xlim()[1] == 50
    assert "0 or less" in words(figure)


@pytest.mark.parametrize("curve", [Curve([], []), Curve([1, 2], [0, 0]), Curve([1], [math.nan])])
def test_nothing_to_show_still_draws(curve):
    figure = Lines(y="p", log_x=True, log_y=True).draw(swept({}, lambda _: {"p": curve}))
    assert rendered(figure, "png").startswith(b"\x89PNG")


def test_too_many_panels_are_thinned_and_stated():
    results = swept({"a": range(100), "c": [1]}, lambda *_: {"v": 1}, 1)
    figure = Lines(x="c", y="v", row="a").draw(results)
    assert f"Shows {len(figure.axes)} of 100 panels" in words(figure)
    assert len(figure.axes) <= 8


def test_users_text_stays_text():
    nasty = r"$\nosuch$ <b>"
    results = swept({"case": [nasty, "_low"], nasty: [1, 2]}, lambda *_: {"v": 1})
    figure = Lines(x=nasty, y="v", title=nasty, labels={"v": nasty}).draw(results)
    drawn = rendered(figure)
    assert b"<b>" not in drawn
    assert words(figure).count(r"\$\nosuch\$") == 4
    assert "_low" in words(figure)


def test_mathtext_on_request():
    figure = Lines(y="curve", math=True, labels={"a.b": "$D$", "curve": "$k_1$"}).draw(RESULTS)
    assert figure.axes[0].get_ylabel() == "$k_1$"
    assert "$D$ = 2" in words(figure)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"y": "v"}, "x: is missing"),
        ({"x": "c", "y": "curve"}, "x: would be ignored"),
        ({"x": "c", "y": "vv"}, "y: .*Did you mean 'v'"),
        ({"x": "nowhere", "y": "v"}, "x: the results hold no number"),
        ({"y": "matrix"}, "y: the results hold no curve"),
        ({"y": []}, "y: is empty"),
        ({"y": "curve", "color": "a.c"}, "color: .*Did you mean 'a.b'"),
        ({"x": "c", "y": "v", "color": "c"}, "color: 'c' is already"),
        ({"y": "curve", "style": "c", "average": "c"}, "already"),
        ({"y": "curve", "where": {"c": 0.25}}, "where.c: no result has"),
        ({"y": "curve", "where": "c"}, "where: must be a table"),
        ({"y": "curve", "labels": {"c": 1}}, "labels.c: must be text"),
        ({"y": "curve", "log_y": True, "y_limits": (0, 1)}, "y_limits: must be above 0"),
        ({"y": "curve", "x_limits": (1, math.nan)}, "x_limits: must be"),
        ({"y": "curve", "size": (300, 200)}, "size: must be"),
        ({"y": "curve", "math": True, "title": r"$\nosuch$"}, "title: is not valid mathtext"),
        ({"x": "c", "y": ["v", "curve"], "color": "y"}, "cannot share axes"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(InputError, match=message):
        Lines(**keys).draw(RESULTS)


def test_names_are_checked_before_the_run():
    Lines(x="c", y=["mean_degree", "mean_degree.part"], color="y").check(["c"], [MeanDegree()])
    with pytest.raises(InputError, match="y: no observable is named 'mean_degre'"):
        Lines(x="c", y="mean_degre").check(["c"], [MeanDegree()])
    with pytest.raises(InputError, match="x: no observable"):
        Lines(x="d", y="mean_degree").check(["c"], [MeanDegree()])


def test_a_stem_is_a_plain_file_name():
    assert Lines(x="a.b", y=["v", "../w"]).stem == "v-_w-by-a_b"


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("SVG", b"<?xml"), ("pdf", b"%PDF")]
)
def test_saving_is_repeatable_and_leaves_no_global_state(tmp_path, suffix, start):
    before = dict(dict.items(mpl.rcParams))
    plot = Lines(x="c", y="v")
    save_figure(plot.draw(RESULTS), path := tmp_path / f"figure.{suffix}")
    assert path.read_bytes().startswith(start)
    assert path.read_bytes() == rendered(plot.draw(RESULTS), suffix)
    assert dict(dict.items(mpl.rcParams)) == before
    with pytest.raises(InputError, match="format"):
        save_figure(plot.draw(RESULTS), tmp_path / "figure.doc")
