"""Means and spreads over replicas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.results import Curve

SPREADS = {
    "sd": "Mean ± standard deviation",
    "sem": "Mean ± standard error",
    "range": "Mean and range",
    "none": "Mean",
}


class Averages(NamedTuple):
    """At each x: the mean, the two ends of its spread, and how many values it stands for."""

    x: Array
    mean: Floats
    low: Floats
    high: Floats
    counts: Integers


def average(x: Array, y: Floats, spread: str = "none") -> Averages:
    """Average the y whose x are equal, leaving out nan. One value alone has no spread."""
    import pandas as pd

    groups = pd.Series(y, dtype=float).groupby(x)
    mean = groups.mean()
    if spread == "range":
        low, high = groups.min(), groups.max()
    else:
        width = {"sd": groups.std, "sem": groups.sem, "none": lambda: 0}[spread]()
        low, high = mean - width, mean + width
    columns = (mean.index, mean, low.fillna(mean), high.fillna(mean), groups.count())
    return Averages(*(column.to_numpy() for column in columns))


def average_curves(curves: Sequence[Curve], spread: str = "none") -> Averages:
    """Average curves where their x are equal. An x that a curve lacks has its `absent` value."""
    curves = curves or [Curve([], [])]
    if all(np.array_equal(curve.x, curves[0].x) for curve in curves):
        # Matching by place keeps a curve that steps or turns back as it is.
        places = np.tile(np.arange(len(curves[0].x)), len(curves))
        averages = average(places, np.concatenate([curve.y for curve in curves]), spread)
        return averages._replace(x=curves[0].x)
    x, y = [curve.x for curve in curves], [curve.y for curve in curves]
    every_x = np.unique(np.concatenate(x))
    for curve in curves:
        if not np.isnan(curve.absent):
            x.append(np.setdiff1d(every_x, curve.x))
            y.append(np.full(len(x[-1]), curve.absent))
    return average(np.concatenate(x), np.concatenate(y), spread)


def replica_note(counts: Sequence[int], spread: str = "none") -> list[str]:
    """A sentence that says what was averaged, if anything was."""
    least, most = min(counts, default=0), max(counts, default=0)
    amount = f"{most:,}" if least == most else f"{least:,} to {most:,}"
    return [f"{SPREADS[spread]} of {amount} replicas."] if most > 1 else []
