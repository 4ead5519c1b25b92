import os
import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hypsim.compiled.tree import LEAF, build_tree


@given(
    count=st.integers(1, 600),
    axes=st.sampled_from([1, 2, 3, 9, 65]),
    decades=st.sampled_from([0, 12, 300]),
    distinct=st.integers(1, 600),
    seed=st.integers(0, 99),
)
def test_cells_partition_their_layers_and_hold_their_points(count, axes, decades, distinct, seed):
    rng = np.random.default_rng(seed)
    places = rng.normal(size=(distinct, axes)) * 10 ** -rng.uniform(0, decades, (distinct, 1))
    coordinates, scales = places[rng.integers(distinct, size=count)], rng.random(count)
    layers = rng.choice(np.array([0, 2, 3], np.uint8), count)
    tree = build_tree(coordinates, layers, scales)
    assert sorted(tree.order) == list(range(count))
    assert (np.diff(layers[tree.order].astype(int)) >= 0).all()
    for start, end, child, box in zip(tree.start, tree.end, tree.child, tree.boxes, strict=True):
        nodes = tree.order[start:end]
        inside = coordinates[nodes]
        assert box[:-1].tolist() == [*inside.min(0), *inside.max(0), scales[nodes].min()]
        assert len(set(layers[nodes])) == 1
        if child:
            assert start == tree.start[child] < tree.end[child] == tree.start[child + 1] < end
            assert tree.end[child + 1] == end
        else:
            assert end - start <= LEAF


def test_an_unwritable_cache_folder_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    program = (
        "import numpy, hypsim; print(hypsim.Sphere().sample(3, numpy.random.default_rng()).shape)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"(3, 2)\n"
