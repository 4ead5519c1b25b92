"""An instance of each built-in component, with what it needs around it."""

import attrs
import numpy as np

import hypsim
from hypsim.registry import installed

BUILT_IN = [entry.cls for entry in installed().entries if entry.origin == "hypsim"]
GROWN = {"process": hypsim.PreferentialAttachment(links=5), "kernel": hypsim.PowerLaw(gamma=0.3)}
AROUND = {
    "PreferentialAttachment": {"kernel": GROWN["kernel"]},
    "StaticDual": {"kernel": GROWN["kernel"]},
    "Snapshot": GROWN,
    "OverTime": GROWN,
    "LinkPrediction": {"transforms": [hypsim.HoldOut()]},
}


def example(cls, nodes=300):
    """The component, for this many nodes on S², and the parts that replace the usual ones."""
    rng = np.random.default_rng(0)
    required = {
        "beta": 5,
        "central_degree": 5 * nodes**0.5,
        "centres": [[0, 0, 1], [1, 0, 0]],
        "count": 15,
        "counts": (4, 3),
        "gamma": 0.3,
        "links": 5,
        "mean": 8,
        "observable": hypsim.MeanDegree(),
        "range": 8 / nodes**0.5,
        "scale": 8 / nodes**0.5,
        "time": nodes // 2,
        **dict.fromkeys(["x", "truth"], "nodes"),
        **dict.fromkeys(["y", "value"], "mean_degree"),
    }
    chosen = {
        "Fermi": lambda: {"beta": 5},
        "Hyperbolic": lambda: {"beta": 5},
        "PowerLaw": lambda: {"gamma": 0.3},
        "Given": lambda: {"positions": rng.normal(size=(nodes, 3))},
        "Sequence": lambda: {"values": rng.uniform(2, 9, nodes)},
        "File": lambda: {"example": "karate_club"},
    }
    keys = [field.name for field in attrs.fields(cls) if field.default is attrs.NOTHING]
    component = cls(**{key: required[key] for key in keys} | chosen.get(cls.__name__, dict)())
    return component, AROUND.get(cls.__name__, {})
