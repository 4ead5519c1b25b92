import csv
import io

import numpy as np
import pytest

from hypsim.compiled import text as compiled
from hypsim.compiled.text import number_cells, split_cells
from hypsim.textfiles.table import SEPARATORS, Cells, Table


def rows(table):
    return [table.row(row) for row in range(len(table))]


def random_text(rng, letters, longest):
    return "".join(rng.choice(list(letters), rng.integers(longest + 1)))


@pytest.mark.parametrize("separator", ["comma", "tab", "semicolon"])
def test_splits_as_the_csv_module_does(separator):
    rng = np.random.default_rng(1)
    cells = [
        [random_text(rng, 'aé,;\t "\n#', 5).strip() for _ in range(rng.integers(1, 5))]
        for _ in range(500)
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=SEPARATORS[separator]).writerows(cells)
    assert rows(Table(text.getvalue().encode(), separator, "")) == list(filter(any, cells))


def test_splits_at_spaces_as_python_does():
    text = random_text(np.random.default_rng(2), "ab1 \t\n\r", 5000)
    expected = [line.split() for line in text.splitlines() if line.strip()]
    assert rows(Table(text.encode(), "space")) == expected


def test_no_text_takes_the_splitter_past_its_arrays(monkeypatch):
    """Run as plain Python, where NumPy checks each index."""
    rng = np.random.default_rng(3)
    split_cells(np.frombuffer(b"\n", np.uint8), 32, np.zeros(256, bool))
    for name, helper in vars(compiled).items():
        if hasattr(helper, "py_func"):
            monkeypatch.setattr(compiled, name, helper.py_func)
    is_mark = np.arange(256) == ord("#")
    for separator in b", \t" * 150:
        data = np.frombuffer(random_text(rng, 'a, \t"\n\r#', 12).encode() + b"\n", np.uint8)
        checked = split_cells.py_func(data, separator, is_mark)
        assert all(map(np.array_equal, checked, split_cells(data, separator, is_mark)))


def test_a_quote_that_encloses_no_cell_is_a_letter():
    text = b'"Weird" Al,5\' 2"\nb,"c\n'
    assert rows(Table(text, "comma")) == [['"Weird" Al', "5' 2\""], ["b", '"c']]


@pytest.mark.parametrize("letters", ["ab", "aé0", "01"])
def test_distinct_cells_match_a_dictionary(letters):
    rng = np.random.default_rng(4)
    texts = [random_text(rng, letters, 14) for _ in range(3000)]
    cells = Cells.packed("\0".join([*texts, ""]).encode())
    places, samples = cells.distinct(np.arange(len(texts)))
    distinct = cells.texts(samples)
    assert distinct == list(dict.fromkeys(texts))
    assert [distinct[place] for place in places] == texts


@pytest.mark.parametrize("step", [1, 3, 10**12])
def test_whole_numbers_come_in_order_of_value(step):
    values = np.random.default_rng(5).integers(50, size=400) * step
    cells = Cells.packed("".join(f"{value}\0" for value in values).encode())
    places, samples = cells.distinct(np.arange(len(values)))
    distinct, expected = np.unique(values, return_inverse=True)
    assert cells.texts(samples) == list(map(str, distinct))
    assert np.array_equal(places, expected)


def test_long_cells_with_one_hash_stay_apart():
    text = np.frombuffer(bytearray(b"long name 1\0long name 2\0long name 1\0"), np.uint8)
    keys = np.full(3, 2**63, np.uint64)
    assert number_cells(text, np.arange(4) * 12, np.arange(3), keys, 4)[0].tolist() == [0, 1, 0]
