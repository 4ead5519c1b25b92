import decimal
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from hypsim import Sphere
from hypsim.spaces.hyperbolic import hyperbolic_distance, least_hyperbolic_distance

RADII = st.floats(0, 45) | st.floats(0, 2000)
ANGLES = st.floats(1e-12, math.pi)


def law_of_cosines(first, second, angle):
    """Eq. 1 as written, in enough digits to survive its cancellation."""
    with decimal.localcontext(prec=80):
        r, s, theta = (decimal.Decimal(float(value)) for value in (first, second, angle))
        cos = sum((-theta * theta) ** k / math.factorial(2 * k) for k in range(50))
        cosh = ((r.exp() + (-r).exp()) * (s.exp() + (-s).exp())) / 4
        cosh -= ((r.exp() - (-r).exp()) * (s.exp() - (-s).exp())) / 4 * cos
        return float((cosh + max(cosh * cosh - 1, 0 * cosh).sqrt()).ln())


@given(RADII, RADII, ANGLES, st.sampled_from([1.0, 0.5]))
def test_the_hyperbolic_distance_keeps_its_precision(first, second, angle, zeta):
    distance = hyperbolic_distance(np.array(first), np.array(second), np.array(angle), zeta)
    wanted = law_of_cosines(zeta * first, zeta * second, angle) / zeta
    assert distance == pytest.approx(wanted, rel=1e-10, abs=1e-30)


def test_the_least_distance_bounds_every_distance_in_its_ranges():
    rng = np.random.default_rng(0)
    first, second = np.sort(rng.uniform(0, 12, (2, 3, 20_000)), axis=1)
    angles = np.sort(math.pi * rng.random((2, 20_000)) ** 4, axis=0)
    least = least_hyperbolic_distance(tuple(first[::2]), tuple(second[::2]), angles[0])
    assert (least <= hyperbolic_distance(first[1], second[1], angles[1]) + 1e-12).all()


@pytest.mark.parametrize("angle", [1e-9, 1e-3, 1.0, 3.0])
def test_small_angles_survive(angle):
    points = Sphere().as_positions(np.array([[0.0], [angle]]))
    assert Sphere().distance(*points) == pytest.approx(angle, rel=1e-12)


@pytest.mark.parametrize(
    ("dimension", "count"), [(1, 20_000), (1, 200_000), (2, 20_000), (3, 20_000), (8, 20_000)]
)
def test_positions_are_uniform(dimension, count):
    sphere = Sphere(dimension=dimension)
    points = sphere.sample(count, np.random.default_rng(0))
    assert np.abs(np.linalg.norm(points, axis=1) - 1).max() < 1e-15
    assert integrate.quad(sphere.distance_density, 0, math.pi)[0] == pytest.approx(1)
    heights = np.sin(sphere.distance(points[0], points[1:]) / 2) ** 2
    assert stats.kstest(heights, stats.beta(dimension / 2, dimension / 2).cdf).pvalue > 0.001
    assert stats.kstest(heights, stats.beta(dimension / 2 + 0.1, dimension / 2).cdf).pvalue < 0.001


def test_the_radius_gives_unit_density():
    assert Sphere(dimension=1).radius(1000) == pytest.approx(1000 / (2 * math.pi))
    assert Sphere(dimension=2).radius(1000) == pytest.approx(math.sqrt(1000 / (4 * math.pi)))
