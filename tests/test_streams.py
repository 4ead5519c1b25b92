from pathlib import Path

import attrs
import numpy as np

from hypsim import Fermi, MeanDegree, Pareto, Sequence, Simulation, Sphere
from hypsim.streams import digest

BASE = Simulation(nodes=100, space=Sphere(), degrees=Pareto(mean=5), kernel=Fermi(beta=2))


def test_a_later_stage_leaves_the_earlier_ones_alone():
    first, colder = BASE.sample(seed=1), attrs.evolve(BASE, kernel=Fermi(beta=3)).sample(seed=1)
    assert np.array_equal(first.positions, colder.positions)
    assert np.array_equal(first.latent_degrees, colder.latent_degrees)


def test_seeds_and_replicas_differ():
    draws = [BASE.sample(seed=s, replica=r) for s, r in [(1, 0), (1, 1), (2, 0), (None, 0)]]
    assert len({draw.positions[0, 0] for draw in draws}) == 4
    assert np.array_equal(BASE.sample(seed=draws[-1].info["seed"]).edges, draws[-1].edges)


def test_a_digest_sees_values_and_not_their_spelling():
    assert digest(Pareto(mean=5)) == digest(Pareto(mean=5.0, exponent=np.float64(2.5)))
    assert digest(Pareto(mean=5)) != digest(Pareto(mean=5, exponent=2.6))
    assert digest(MeanDegree()) == digest(MeanDegree(name="k"))
    assert digest(Sequence(path=Path("/a/k.txt"))) == digest(Sequence(path=Path("/b/k.txt")))
    assert digest(Sequence(values=[1, 2])) != digest(Sequence(values=[2, 1]))
