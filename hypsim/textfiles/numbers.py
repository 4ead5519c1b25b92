"""Reading numbers as people write them."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import InputError, located
from hypsim.textfiles.disk import read_utf8
from hypsim.textfiles.table import Table, is_number, is_word

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_COMMENT = re.compile(rb"#(?!N/A|[A-Z/0]+[!?])[^\r\n]*")  # A spreadsheet's error is no comment.


def as_numbers(cells: Sequence[Any], where: Callable[[int], str]) -> Floats:
    """Cells as finite numbers, with either decimal mark. `where` puts a cell's place in words."""
    try:
        numbers = np.fromiter(map(float, cells), float, len(cells))
    except (ValueError, TypeError):
        numbers = _local_numbers(list(map(str, cells)), where)
    for place in np.flatnonzero(~np.isfinite(numbers))[:1]:
        found = "an empty cell" if cells[place] in ("", None) else repr(cells[place])
        raise InputError(f"has {found} in place of a finite number. Correct it.", where(place))
    return numbers


def _local_numbers(cells: list[str], where: Callable[[int], str]) -> Floats:
    """Numbers with decimal commas or true minus signs. Other cells give nan."""
    commas = [place for place, cell in enumerate(cells) if "," in cell]
    if commas and (
        all(_THOUSANDS.fullmatch(cells[place]) for place in commas) or "." in "".join(cells)
    ):
        mend = "Write decimals with a point, and thousands with no mark."
        problem = f"the comma in {cells[commas[0]]!r} may mark decimals or thousands. {mend}"
        raise InputError(problem, where(commas[0]))
    numbers = np.full(len(cells), np.nan)
    for place, cell in enumerate(cells):
        try:
            numbers[place] = float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            break
    return numbers


def read_numbers(path: Path) -> Floats:
    """A table of finite numbers, as a 2-D array.

    Comments, empty rows and columns, and the title and header above the numbers are skipped.
    So is the untitled column of row numbers that pandas and R write.
    """
    with located(file=path):
        table = Table(_COMMENT.sub(b"", read_utf8(path)), comments="%")
        first = _first_data_row(table)
        header = table.head[first - 1] if first else []
        usual = int(np.bincount(table.widths[first:]).argmax())
        _refuse_uneven(table, first, table.widths[first:] > 2 * usual + 8)
        cells = table.cells(range(table.widths[first:].max()), first)
        filled = table.filled(cells)
        used = np.flatnonzero(filled.any(axis=0))
        if header[:1] == [""] and used[0] == 0 and len(used) > 1:
            used = used[1:]
        common = 2 * filled.sum(axis=0)[used] > len(filled)
        _refuse_uneven(table, first, (filled[:, used] != common).any(axis=1))
        texts = table.texts(cells[:, used])
        if table.separator == "comma" and len(used) == 2 and len(header) < 2:
            _refuse_split_decimals(table, first, texts)
        numbers = as_numbers(texts, lambda place: table.line(first + place // len(used)))
    return numbers.reshape(-1, len(used))


def _first_data_row(table: Table) -> int:
    head = table.head
    for place, row in enumerate(head):
        opening = next(filter(None, row))
        below = head[place + 1] if place + 1 < len(head) else [""]
        if len(row) > 1 and below[0] and row == ["", *map(str, range(len(row) - 1))]:
            continue  # The titles that pandas gives to columns with none.
        mistyped = re.fullmatch(r"[-+.]*\d[\d.,]*\w?", opening)
        if not is_word(opening) or mistyped or 2 * sum(map(is_number, row)) > len(row):
            return place
    raise InputError("has no row that holds numbers only. Remove other columns.")


def _refuse_uneven(table: Table, first: int, uneven: Any) -> None:
    if uneven.any():
        row = first + int(uneven.argmax())
        mend = "Give each row the same columns, with a number in each."
        raise InputError(
            f"{table.row(row)!r:.80} is unlike the other rows. {mend}", table.line(row)
        )


def _refuse_split_decimals(table: Table, first: int, texts: list[str]) -> None:
    """`3,14` on each line is either one column with decimal commas, or two of whole numbers."""
    if b"." not in table.data and b", " not in table.data and "".join(texts[1::2]).isdigit():
        mend = "Write decimals with a point, or put a space after a comma that parts two numbers."
        problem = f"{','.join(texts[:2])!r} may be one number or two. {mend}"
        raise InputError(problem, table.line(first))
