from functools import cache

import attrs
import numpy as np
import pytest
from matplotlib.collections import LineCollection, PathCollection

from hypsim.degrees.distributions import Pareto
from hypsim.errors import InputError
from hypsim.kernels.fermi import Fermi
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.plots.geodesics import great_arcs, poincare_arcs
from hypsim.plots.pictures import Globe, Picture, PoincareDisk, ProbabilityMatrix, draw
from hypsim.plots.scenes import flat
from hypsim.simulation import Simulation
from hypsim.spaces.base import Space
from hypsim.spaces.sphere import Sphere
from hypsim.study.runner import run_scenario
from hypsim.transforms.largest_component import LargestComponent
from tests.plots.tables import rendered, swept, words


@cache
def sampled(dimension=1, nodes=150, **more):
    return Simulation(
        nodes=nodes,
        space=Sphere(dimension=dimension),
        degrees=Pareto(mean=4, exponent=2.6),
        kernel=Fermi(beta_per_dimension=3),
        **more,
    ).sample(seed=1)


def sketch(picture, network):
    return picture.observables()[0].measure(network, np.random.default_rng(0))


def layers(axes, kind):
    return [layer for layer in axes.collections if isinstance(layer, kind)]


def dots(figure, panel=0):
    return layers(figure.axes[panel], PathCollection)[-1]


def in_order(rows):
    return np.array(sorted(np.asarray(rows).tolist()))


def poincare_distance(a, b):
    square = np.sum((a - b) ** 2, axis=-1)
    return 2 * np.arcsinh(np.sqrt(square / (1 - np.sum(a**2, -1)) / (1 - np.sum(b**2, -1))))


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_arcs_are_shortest_paths(dimension):
    rng, sphere = np.random.default_rng(dimension), Sphere(dimension=dimension)
    first, second = sphere.sample(200, rng), sphere.sample(200, rng)
    second[0], second[1] = -first[0], first[1]
    near, far = first * rng.random((200, 1)), second * rng.uniform(0.9, 0.999, (200, 1))
    near[2], far[3] = 0, near[3]
    for arcs, ends, distance in [
        (great_arcs(first, second), (first, second), sphere.distance),
        (poincare_arcs(near, far), (near, far), poincare_distance),
    ]:
        np.testing.assert_allclose([arcs[:, 0], arcs[:, -1]], ends, atol=1e-7)
        length = distance(arcs[:, 1:], arcs[:, :-1]).sum(axis=1)
        np.testing.assert_allclose(length, distance(*ends), atol=1e-6)


def test_the_conformal_disk_has_every_node_and_edge_in_place():
    network = sampled()
    figure = draw(network, PoincareDisk())
    points = network.positions * np.tanh(network.radii / 2)[:, None]
    np.testing.assert_allclose(in_order(dots(figure).get_offsets()), in_order(points), atol=1e-6)
    arcs = np.array(layers(figure.axes[0], LineCollection)[-1].get_segments())
    gaps = np.abs(arcs[:, None, [0, -1]] - points[network.edges]).max(axis=(2, 3))
    assert len(arcs) == len(network.edges)
    assert gaps.min(axis=0).max() < 1e-6
    assert "random" not in words(figure)


def test_the_globe_is_seen_from_outside_with_north_up():
    positions = np.array([[0, 1, 0], [-0.6, 0.8, 0], [0, 0.8, 0.6], [0, -1, 0]])
    figure = draw(Network(nodes=4, positions=positions), Globe(view=(90, 0)))
    expected = [[0, 0], [0.6, 0], [0, 0.6], [np.nan, np.nan]]
    np.testing.assert_allclose(
        np.ma.filled(dots(figure).get_offsets(), np.nan), expected, atol=1e-6
    )


@pytest.mark.parametrize("dimension", [1, 2, 3, 8])
@pytest.mark.parametrize(
    "picture", [Picture(), PoincareDisk(), Globe(), ProbabilityMatrix()], ids=type
)
def test_every_picture_suits_every_dimension(picture, dimension):
    assert rendered(draw(sampled(dimension, 40), picture, size=(2, 2)), "png")


def test_a_large_network_is_thinned_to_a_small_true_drawing():
    network = sampled(nodes=20_000)
    network = network.replace(labels=np.arange(network.nodes))
    picture = Picture(max_nodes=300, max_edges=200)
    arrays = sketch(picture, network).arrays
    assert sum(array.nbytes for array in arrays.values()) < 12_000
    nodes = arrays["colours"]
    assert network.degrees.argmax() in nodes
    assert network.to_scipy()[*nodes[arrays["edges"]].T].all()
    text = words(draw(network, picture))
    assert f"300 of 20,000 nodes, 200 of {len(network.edges):,} edges" in text
    assert "favouring high degree. Edges are picked at random." in text


def test_a_label_has_one_colour_in_all_panels():
    picture = Picture()

    def measure(kinds, _):
        network = Network(nodes=2, positions=np.eye(2), labels=np.array(kinds.split(), object))
        return {picture.observables()[0].title: sketch(picture, network)}

    figure = picture.draw(swept({"case": ["Asia $x$", "Africa Asia"]}, measure, 1))
    first, second = dots(figure, 0).get_facecolors(), dots(figure, 1).get_facecolors()
    assert first[0].tolist() == second[1].tolist() != second[0].tolist()
    assert [text.get_text().strip() for text in figure.legends[0].texts] == [
        r"\$x\$",
        "Africa",
        "Asia",
    ]


@pytest.mark.parametrize("color", ["degree", "latent_degrees", "radii"])
def test_amounts_get_a_colour_bar(color):
    assert draw(sampled(), color=color).axes[1].get_ylabel() == color


@pytest.mark.parametrize(
    "fields",
    [
        {"positions": np.array([[1.0, 0]])},
        {"positions": np.eye(2), "edges": np.array([[0, 1]])},
        {"positions": np.eye(2), "node_data": {"radii": np.array([0, np.inf])}},
        {"positions": np.eye(2), "labels": np.array([np.nan, 1.0])},
        {"positions": np.eye(2), "labels": np.array([None, "a"])},
        {"positions": np.ones((2, 1)), "edges": np.array([[0, 1]])},
        {"positions": np.arange(6.0).reshape(2, 3), "edges": np.array([[0, 1]])},
    ],
)
def test_any_network_with_positions_is_drawn_inside_the_frame(fields):
    network = Network(nodes=len(fields["positions"]), **fields)
    points = np.ma.filled(dots(draw(network)).get_offsets(), np.nan)
    assert len(points) == network.nodes
    assert np.abs(points).max() <= 1


def test_the_probability_matrix_is_in_order_of_label_and_angle():
    angles = np.array([3.0, 0.2, -3.0, 0.1, 2.9])
    network = sampled().subgraph(np.arange(5))
    network = network.replace(
        positions=Sphere().as_positions(angles[:, None]), labels=np.array(list("babab"))
    )
    order = [3, 1, 4, 0, 2]
    figure = draw(network, ProbabilityMatrix())
    expected = network.probabilities()[np.ix_(order, order)]
    np.testing.assert_allclose(figure.axes[0].images[0].get_array(), expected, rtol=1e-3, atol=1e-7)
    assert figure.axes[0].get_yticks().tolist() == [0.5, 3]
    assert "20 of 150 nodes" in words(draw(sampled(), ProbabilityMatrix(max_nodes=20)))


def test_on_picks_the_stage():
    network = sampled(transforms=(LargestComponent(),))
    assert len(dots(draw(network)).get_offsets()) == network.nodes < 150
    assert len(dots(draw(network, on="process")).get_offsets()) == 150


def test_pictures_share_a_drawing_only_if_it_is_the_same():
    assert Globe(dark=True).observables() == Picture().observables()
    changes = [{}, {"on": "process"}, {"color": "degree"}, {"max_nodes": 5}, {"max_edges": 5}]
    assert len({attrs.evolve(Picture(), **keys).observables()[0].title for keys in changes}) == 5


def test_mistakes_are_named():
    for keys, message in [
        ({"color": "degre"}, "color: .*Did you mean 'degree'"),
        ({"on": "embed"}, "on: there is no stage"),
        ({"view": (0, np.nan)}, "view: must be a number"),
        ({"max_nodes": 10**7}, "max_nodes: must be"),
        ({"colour": "degree"}, "colour: .*Did you mean 'color'"),
    ]:
        with pytest.raises(InputError, match=message):
            draw(sampled(), **keys)
    with pytest.raises(InputError, match="no positions"):
        draw(Network(nodes=3))


def test_a_scenario_draws_a_panel_for_each_sweep_point(tmp_path):
    (path := tmp_path / "scenario.toml").write_text("""
        nodes = 60
        replicas = 2
        space = { type = "sphere" }
        degrees = { type = "pareto", mean = 4, exponent = 2.6 }
        kernel = { type = "fermi", beta_per_dimension = 3 }
        sweep = { "space.dimension" = [1, 2] }
        plots = [{ type = "picture", size = [2, 2] }]
    """)
    results = run_scenario(path, tmp_path / "out", jobs=1)
    assert (tmp_path / "out/figures/picture.png").exists()
    titles = [axes.get_title() for axes in Picture().draw(results).axes]
    assert titles == ["space.dimension = 1", "space.dimension = 2"]


def test_edges_that_wrap_around_are_left_out_and_noted():
    class Wrapped(Space):
        def sample(self, count, rng):
            return rng.random((count, 2))

        def distance(self, first, second):
            return np.linalg.norm((first - second + 0.5) % 1 - 0.5, axis=-1)

    network = Network(
        nodes=4,
        edges=np.array([[0, 1], [0, 3], [1, 2], [2, 3]]),
        positions=np.array([[0.05, 0.5], [0.4, 0.6], [0.7, 0.4], [0.95, 0.5]]),
        parts=Parts({"space": Wrapped(dimension=2)}),
    )
    arrays = sketch(Picture(), network).arrays
    assert sorted(arrays["edges"].tolist()) == [[0, 1], [1, 2], [2, 3]]
    assert flat(arrays).notes == ["Edges that wrap around the space are left out."]
