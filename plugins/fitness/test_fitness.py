import numpy as np
import pytest
from hypsim_fitness import Condensation, FitnessAttachment

from hypsim import InputError, PowerLaw, PreferentialAttachment, Simulation, Sphere
from hypsim.testing import check_component

FLAT = {"space": Sphere(), "kernel": PowerLaw(gamma=0)}


def test_they_keep_the_contract():
    check_component(FitnessAttachment(links=3), kernel=PowerLaw(gamma=0.3))
    check_component(Condensation(), process=FitnessAttachment(links=3), **FLAT)


def test_link_ends_follow_the_mean_field_theory():
    """With uniform fitness, a node of fitness η has on average m C / (C − η) links: C = 1.255."""
    simulation = Simulation(
        nodes=200_000,
        process=FitnessAttachment(links=3),
        observables=[Condensation(top=0.5)],
        **FLAT,
    )
    less_fit = 1.255 * np.log(1.255 / (1.255 - 0.5)) / 2
    assert simulation.measure(seed=1)[0]["condensation"] == pytest.approx(1 - less_fit, abs=0.01)


def test_condensation_needs_fitness_and_says_so_before_the_run():
    with pytest.raises(InputError, match="needs fitness"):
        Simulation(
            nodes=100, process=PreferentialAttachment(links=3), observables=[Condensation()], **FLAT
        )
