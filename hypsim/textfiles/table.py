"""Splitting a text table into cells, which become Python strings only when asked for.

The compiled code is imported late, so that loading a component does not load numba.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from hypsim.arrays import Array, Integers

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
MOST_TITLE_ROWS = 20

_HEAD_ROWS = 200
_NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_SPACED_VALUES = re.compile(rf"{_NUMBER}(?:\s+{_NUMBER})+|\S+ \S+ \{{.*")  # Or networkx's dicts.
_NO_VALUE = re.compile(r"(?i)|n/?a|nan|null|none|[-+]?inf|[-?]|\\n|#n/a|#\S+[!?]")


def is_number(cell: str) -> bool:
    """Whether a cell is a finite number, with either decimal mark."""
    return re.fullmatch(_NUMBER, cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor one of the usual signs for a missing one."""
    return not is_number(cell) and not _NO_VALUE.fullmatch(cell)


def cell_at(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


class Cells:
    """Pieces of text in one array, each known by its number."""

    def __init__(self, text: Array, starts: Integers) -> None:
        self._text, self._starts = text, starts

    @staticmethod
    def packed(joined: bytes) -> "Cells":
        """The cells of some bytes, in which a zero byte ends each."""
        text = np.frombuffer(bytearray(joined), np.uint8)
        return Cells(text, np.concatenate([[0], np.flatnonzero(text == 0) + 1]))

    def filled(self, cells: Integers) -> Array:
        return self._text[self._starts[cells]] != 0

    def joined(self, cells: Integers, keep_ends: bool = False) -> Array:
        """The bytes of these cells, end to end."""
        from hypsim.compiled.text import join_cells

        return join_cells(self._text, self._starts, cells.ravel(), int(not keep_ends))

    def texts(self, cells: Integers) -> list[str]:
        texts = str(self.joined(cells, keep_ends=True).data, "utf-8").split("\0")
        texts.pop()
        return texts

    def distinct(self, cells: Integers) -> tuple[Integers, Integers]:
        """Each cell's place among the distinct texts, and a cell with each of those texts.

        Texts are in the order of their first cells, or by value if all are whole numbers.
        """
        from hypsim.compiled.text import cell_keys, number_cells, rank_values, whole_numbers

        flat = cells.ravel()
        values = whole_numbers(self._text, self._starts, flat)
        if len(values) == len(flat) > 0 and (largest := values.max()) < 4 * len(flat):
            places, samples = rank_values(values, flat, largest)
            return places.reshape(cells.shape), samples
        keys = cell_keys(self._text, self._starts, flat)
        for bits in range(max(len(flat).bit_length() - 3, 4), 64):
            places, samples = number_cells(self._text, self._starts, flat, keys, bits)
            if len(places) == len(flat):
                break
        if len(values) == len(flat):
            order = np.argsort(whole_numbers(self._text, self._starts, samples))
            places, samples = np.argsort(order)[places], samples[order]
        return places.reshape(cells.shape), samples


class Table(Cells):
    """The rows of a text table, without its comments and empty rows."""

    def __init__(self, data: bytes, separator: str | None = None, comments: str = "#%") -> None:
        """`separator` is a key of SEPARATORS, and `comments` the marks that start a comment."""
        from hypsim.compiled.text import split_cells

        self.data = data if data.endswith(b"\n") else data + b"\n"
        self.separator = separator or _likely_separator(self.data, comments)
        is_mark = np.isin(np.arange(256), list(comments.encode()))
        text, starts, self._rows, self._offsets, self.comment_offsets = split_cells(
            np.frombuffer(self.data, np.uint8), ord(SEPARATORS[self.separator]), is_mark
        )
        super().__init__(text, starts)

    def __len__(self) -> int:
        return len(self._offsets)

    @cached_property
    def widths(self) -> Integers:
        return np.diff(self._rows)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows."""
        return [self.row(row) for row in range(min(len(self), _HEAD_ROWS))]

    @cached_property
    def preamble(self) -> list[str]:
        """The comments above the first row, without their marks."""
        above = self.data[: self._offsets[0]] if len(self) else self.data
        lines = [line.strip() for line in above.decode().splitlines()]
        return [text for line in lines if (text := line.lstrip(line[:1]).strip())]

    def split(self, line: str) -> list[str]:
        """A line's cells, by this table's separator."""
        table = Table(line.encode(), self.separator, "")
        return table.row(0) if len(table) else []

    def row(self, row: int) -> list[str]:
        return self.texts(np.arange(self._rows[row], self._rows[row + 1]))

    def line(self, row: int) -> str:
        """Where a row is in the file, in words."""
        above = self.data[: self._offsets[row]].replace(b"\r\n", b"\n")
        return f"line {1 + above.count(10) + above.count(13)}"

    def cells(self, columns: Sequence[int], first_row: int = 0) -> Integers:
        """The cells of some columns, row by row. A row that is too short gives cell 0, empty."""
        from hypsim.compiled.text import column_cells

        return column_cells(self._rows[first_row:], np.array(columns, np.int64))

    def filled_counts(self, first_row: int) -> Integers:
        """How many cells of each row are not empty."""
        return np.add.reduceat(np.diff(self._starts) > 1, self._rows[first_row:-1], dtype=int)

    def rows_above_numbers(self) -> int:
        """How many rows, down to the last with a word in it, stand above a column of numbers."""
        head = self.head
        numeric = (n for n, row in enumerate(head) if all(map(is_number, row[:MOST_TITLE_ROWS])))
        limit = min(next(numeric, len(head)), MOST_TITLE_ROWS)
        found = 0
        for column in range(max(map(len, head), default=0)):
            cells = [cell_at(row, column) for row in head]
            above = max((n + 1 for n, cell in enumerate(cells) if is_word(cell)), default=0)
            below = list(filter(None, cells[above:]))
            if above <= limit and 2 * sum(map(is_number, below)) > len(below):
                found = max(found, above)
        return found


def _likely_separator(data: bytes, comments: str) -> str:
    """The separator that gives most of the first rows one width, of two cells or more."""
    marks = re.escape(comments).encode()
    lines = re.finditer(rb"(?<![^\r\n])[ \t]*[^\s%b][^\r\n]*" % marks, data)
    sample = b"\n".join(line[0] for line in islice(lines, _HEAD_ROWS))
    heads = {name: Table(sample, name, comments).head for name in SEPARATORS}

    def even_rows(name: str) -> int:
        return max(Counter(len(row) for row in heads[name] if len(row) > 1).values(), default=0)

    best = max(list(SEPARATORS)[:-1], key=even_rows)
    rows, spaced = heads[best], heads["space"]
    parted = [row for row in rows if len(row) > 1]
    if not parted or (2 * len(parted) < len(rows) and len(rows[-1]) < 2):
        return "space"
    holds_spaced = sum(any(map(_SPACED_VALUES.fullmatch, row[:2])) for row in parted)
    if 2 * holds_spaced > len(parted) and b'"' not in sample:
        return "space"
    if best == "tab":  # Some rows may have spaces in place of their tab.
        return "space" if even_rows("space") == len(spaced) > len(parted) else best
    outside_comments = any(SEPARATORS[best] in cell for row in spaced for cell in row)
    return best if outside_comments else "space"
