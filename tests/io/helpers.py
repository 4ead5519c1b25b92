from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="needs the sample files")


def saved(folder, text, name="edges.txt"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def links(network):
    """The edges as a set of sorted pairs of names."""
    ends = network.edges.astype(str) if network.names is None else network.names[network.edges]
    return {tuple(sorted(pair)) for pair in ends.tolist()}
