"""Whether any probabilities can give a sequence of expected degrees."""

import numpy as np

from hypsim.arrays import Floats


def why_impossible(targets: Floats) -> str:
    """A sentence on the Erdős–Gallai condition that the targets break, or "" if they break none.

    The k largest must total at most k(k−1) + Σ min(target, k) over the others.
    """
    rising = np.sort(targets)
    count = len(rising)
    totals = np.append(0.0, np.cumsum(rising))
    k = np.arange(1, count + 1)
    smaller = np.minimum(np.searchsorted(rising, k), count - k)
    room = k * (k - 1.0) + totals[smaller] + k * (count - k - smaller)
    wanted = np.cumsum(rising[::-1])
    broken = wanted > room * (1 + 1e-9)
    if not broken.any():
        return ""
    first = broken.argmax()
    asks = f"the {first + 1} largest targets total" if first else "the largest target is"
    return (
        f"no graph has these expected degrees: {asks} {wanted[first]:.6g}, but the nodes can "
        f"supply only {room[first]:.6g} (the Erdős–Gallai condition). Lower the largest targets."
    )
