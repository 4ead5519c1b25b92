"""Every built-in passes `check_component`, and each kind of mistake fails it."""

import numpy as np
import pytest

import hypsim
from hypsim import ComponentError, ConnectionKernel, Observable, Sphere, Transform
from hypsim.testing import check_component
from tests.examples import BUILT_IN, example

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("cls", BUILT_IN, ids=lambda cls: cls.__name__)
def test_a_built_in_keeps_its_contract(cls):
    component, around = example(cls)
    check_component(component, **around)
    assert getattr(hypsim, cls.__name__) is cls
    assert cls.__doc__


def faulty(base, **members):
    return type("Faulty", (base,), members)()


def kernel(formula, **members):
    return faulty(ConnectionKernel, weight=lambda self, pairs: formula(pairs), **members)


@pytest.mark.parametrize(
    ("component", "complaint"),
    [
        (kernel(lambda p: np.exp(-p.distance / (p.mu * p.kappa1))), "swapped"),
        (kernel(lambda p: np.exp(-p.distance / p.mu)), "needs uses_kappa = False"),
        (kernel(lambda p: np.exp(-p.scaled_distance), uses_mu=False), "needs uses_mu = True"),
        (kernel(lambda p: np.sin(p.scaled_distance) ** 2, monotone=True), "exceeds its own bound"),
        (kernel(lambda p: 1 / p.scaled_distance), "between 0 and 1"),
        (
            faulty(Sphere, distance_range=lambda self, a, b: (a, b)),
            "outside its own distance_range",
        ),
        (faulty(Sphere, distance_density=lambda self, d: 0 * d + 1), "distance_density"),
        (faulty(Observable, measure=lambda self, n, rng: RNG.random()), "two results for one seed"),
        (faulty(Observable, measure=lambda self, n, rng: "text"), "measured a str"),
        (
            faulty(Transform, apply=lambda s, n, rng: n, provides=lambda s, had: had | {"labels"}),
            "does not provide labels",
        ),
        (faulty(hypsim.Layout, place=lambda self, n, space, rng: None), "must give a Placement"),
    ],
)
def test_a_mistake_is_caught_and_the_plugin_named(component, complaint):
    with pytest.raises(ComponentError, match=f"Faulty.*{complaint}"):
        check_component(component)
