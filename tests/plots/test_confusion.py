import math

import pytest

from hypsim.errors import InputError
from hypsim.plots.confusion import Confusion
from tests.plots.tables import swept, words
from tests.plots.test_maps import cells


def test_it_counts_over_other_keys_and_keeps_nan():
    def found(true, noise, replica):
        return {"found": math.nan if noise and replica == 0 else true + noise}

    results = swept({"true": [2, 1], "noise": [0, 1]}, found)
    figure = Confusion(truth="true", value="found", labels={"nan": "unsure"}).draw(results)
    assert cells(figure) == [[[3, 2, 0, 1], [0, 3, 2, 1]]]
    assert "unsure" in words(figure)
    apart = Confusion(truth="true", value="found", column="noise").draw(results)
    assert cells(apart) == [[[3, 0, 0, 0], [0, 3, 0, 0]], [[0, 2, 0, 1], [0, 0, 2, 1]]]


def test_a_continuous_value_is_refused():
    results = swept({"true": range(10)}, lambda true, replica: {"found": true + replica / 7})
    with pytest.raises(InputError, match="over 20 values"):
        Confusion(truth="true", value="found").draw(results)
