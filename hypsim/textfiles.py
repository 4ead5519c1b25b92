"""Reading text files as people save them."""

import re
from pathlib import Path

import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import InputError

_NUMBER_START = re.compile(r'[\s",;]*[-+]?[.,]?\d[-+\d.,eE]*(?:[\s";]|$)')


def read_text(path: Path) -> str:
    """A UTF-8 file's text, with no byte-order mark and with plain newlines."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", file=path) from None
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text. Save it again as UTF-8.", file=path) from None


def read_numbers(path: Path) -> Floats:
    """A table of finite numbers, as a 2-D array.

    Comments, empty rows, and the title and header lines above the first number are skipped.
    Where semicolons or tabs part the cells, a comma is a decimal mark.
    """
    rows: list[list[float]] = []
    for line_number, line in enumerate(read_text(path).split("\n"), start=1):
        line = line.partition("#")[0].replace('"', "")
        if ";" in line or ("\t" in line and not re.search(r",\s", line)):
            line = line.replace(",", ".")
        cells = line.replace(";", " ").replace(",", " ").split()
        if not cells:
            continue
        where = f"line {line_number}"
        try:
            row = [float(cell) for cell in cells]
        except ValueError:
            if not rows and not _NUMBER_START.match(line):
                continue
            raise InputError(f"{line.strip()!r} must hold numbers only.", where, path) from None
        if rows and len(row) != len(rows[0]):
            mend = "Give each row the same columns, and write decimals with a point."
            raise InputError(f"has {len(row)} numbers, not {len(rows[0])}. {mend}", where, path)
        rows.append(row)
    table = np.array(rows)
    if not rows:
        raise InputError("has no row that holds numbers only. Remove other columns.", file=path)
    if not np.isfinite(table).all():
        raise InputError("holds nan or inf. Give finite numbers only.", file=path)
    return table
