"""Timing, and the rows of the benchmark's table."""

import subprocess
import sys
import time
from typing import NamedTuple

LAUNCHER = [sys.executable, "-m", "hypsim"]


class Line(NamedTuple):
    """One row. `met` is None where there is no target, or the peer is not installed."""

    case: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def seconds(call, repeats=3):
    """The least wall time of a few calls. `call` gets the repeat's number, to use as a seed."""
    times = []
    for repeat in range(repeats):
        start = time.perf_counter()
        call(repeat + 1)
        times.append(time.perf_counter() - start)
    return min(times)


def launch(*arguments, **options):
    return subprocess.run(
        [*LAUNCHER, *map(str, arguments)], check=True, capture_output=True, **options
    )


def shown(duration):
    return f"{duration * 1000:.3g} ms" if duration < 0.1 else f"{duration:.3g} s"


def faster(case, ours, peer, theirs, factor):
    """We should be `factor` times as fast as a peer. `theirs` is None if it is not installed."""
    if theirs is None:
        return Line(case, shown(ours), f"{peer}: not installed", target=f"≥ {factor:g}×")
    ratio = theirs / ours
    peer = f"{peer}: {shown(theirs)}"
    return Line(case, shown(ours), peer, f"{ratio:.1f}× faster", f"≥ {factor:g}×", ratio >= factor)


def within(case, ours, baseline, theirs, factor):
    """We should take at most `factor` times as long as a baseline."""
    ratio = ours / theirs
    peer = f"{baseline}: {shown(theirs)}"
    return Line(
        case, shown(ours), peer, f"{ratio:.2f}× its time", f"≤ {factor:g}×", ratio <= factor
    )


def under(case, ours, limit):
    """We should take at most `limit` seconds."""
    return Line(case, shown(ours), target=f"≤ {shown(limit)}", met=ours <= limit)
