import numpy as np
import pytest

from hypsim.errors import InputError
from hypsim.textfiles import read_numbers


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "numbers.txt"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_numbers(path).tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -2\n3 1e-3",
        "\ufeff0.5,-2\r\n\r\n3,0.001\r\n",
        "0.5\t-2\r3\t.001\r",
        "Positions, run 3\n\nx;y\n0,5;-2\n;\n3;0,001\n",
        "0,5 −2\n3 0,001\n",
        '"0,5","-2"\n"3","0,001"\n',
        "# a, b\n0.5 -2 # first; of two\n3\t0.001#second\n",
        ",0,1\n0,0.5,-2\n1,3,0.001\n",
        '"","V1","V2"\n"1",0.5,-2\n"2",3,0.001\n',
        ",x,y,\n,0.5,-2,\n,3,0.001,\n",
        "  0.5,  -2\n  3  , +0.001\n",
    ],
)
def test_a_table_as_people_save_it(read, text):
    assert read(text) == [[0.5, -2], [3, 0.001]]


@pytest.mark.parametrize("text", ["3.5\n4\n", "latent degree\n3.5,\n4,\n", "3,5;\n4;\n"])
def test_one_column(read, text):
    assert read(text) == [[3.5], [4]]


def test_every_digit_is_kept(read):
    values = np.random.default_rng(0).lognormal(sigma=20, size=(500, 3)).tolist()
    assert read("\n".join(" ".join(map(repr, row)) for row in values)) == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no row"),
        ("a 1\nb 2\n", "has no row"),
        ("1 2\n\n3\n4 5\n", "line 3.*unlike the other rows"),
        ("1 2\r\n3 x\r\n", "line 2.*'x'"),
        ("3.5x\n4\n", "line 1.*'3.5x'"),
        ("nan\n4\n", "line 1.*'nan'"),
        ("k\n#DIV/0!\n4\n", "line 2.*DIV"),
        ("x,y,z\nabout 1,2,3\n4,5,6\n", "line 2.*about"),
        ("3,5\n4,25\n", "'3,5' may be one number or two"),
        ("3,5\n4\n7,25\n", "line 2"),
        ("1,200;3\n4;5\n", "decimals or thousands"),
        ("1 2\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=f"numbers.txt.*{message}"):
        read(text)
