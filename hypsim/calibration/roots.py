"""Root finding for a rising function that may be noisy, jump, or be infinite."""

import math
from collections.abc import Callable
from typing import NamedTuple

_RANGE = 230.0  # How far from the origin to look. For a logarithm, that is a factor of 10^100.


class Point(NamedTuple):
    place: float
    value: float


def bracket(
    function: Callable[[float], float], start: float, aim: float, within: float, origin: float
) -> tuple[Point, Point]:
    """Find where a function with a slope of about 1 is `aim`, by secants and bisection.

    Returns one point twice if it is close enough, or if the range ends there. Returns the two
    sides if the function jumps over the aim.
    """
    below: Point | None = None
    above: Point | None = None
    point, previous, stride = Point(start, function(start)), None, 1.0
    for attempt in range(400):
        place, value = point
        if abs(value - aim) <= within:
            return point, point
        below, above = (point, above) if value < aim else (below, point)
        slope = 1.0
        if previous and math.isfinite(value - previous.value):
            slope = (value - previous.value) / (place - previous.place)
        guess = place + (aim - value) / slope if slope > 0 else math.inf
        if below and above:
            if abs(above.place - below.place) < 1e-10:
                break
            if not below.place < guess < above.place or attempt % 4 == 3:
                guess = (below.place + above.place) / 2
        elif abs(place - origin) > _RANGE:
            return point, point
        else:
            stride = min(2 * stride, 32.0)
            guess = place + math.copysign(min(abs(guess - place), stride), aim - value)
        previous, point = point, Point(guess, function(guess))
    return below or point, above or point
