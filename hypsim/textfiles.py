"""Reading text files as people save them, and writing files whole or not at all."""

import bz2
import codecs
import gzip
import lzma
import re
import secrets
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.errors import HypsimError, InputError

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
HEAD_ROWS = 200
"""How many rows are looked at to find the separator and the header."""

_COMPRESSION: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_NUMBER = r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_SPACED_NUMBERS = re.compile(rf"{_NUMBER}(?:\s+{_NUMBER})+|\S+ \S+ \{{.*")  # Or networkx's dicts.
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NO_VALUE = {"", "na", "n/a", "nan", "null", "none", "inf", "-inf", "-", "?", "\\n"}


def format_suffix(path: Path) -> str:
    """The suffix that names a file's format: in lower case, and under any compression."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSION else path).suffix.lower()


def read_bytes(path: Path) -> bytes:
    """A file's bytes, decompressed if its suffix is .gz, .bz2 or .xz."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", file=path) from None
    codec = _COMPRESSION.get(path.suffix.lower())
    try:
        return codec.decompress(data) if codec else data
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError):
        problem = f"is not a whole {path.suffix} file. Fetch it again, or correct its suffix."
        raise InputError(problem, file=path) from None


def read_utf8(path: Path) -> bytes:
    """The bytes of a UTF-8 file, with no byte-order mark."""
    data = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    try:
        if b"\0" not in data and (data.isascii() or data.decode()):
            return data
    except UnicodeDecodeError:
        pass
    raise InputError("is not UTF-8 text. Save it again as UTF-8.", file=path)


def read_text(path: Path) -> str:
    """A UTF-8 file's text, with no byte-order mark and with plain newlines."""
    return read_utf8(path).decode().replace("\r\n", "\n").replace("\r", "\n")


def write_bytes(path: Path, chunks: Iterable[Any]) -> None:
    """Write through a temporary file, so that a failure leaves an older file as it was.

    The suffixes .gz, .bz2 and .xz compress.
    """
    codec = _COMPRESSION.get(path.suffix.lower())
    # Higher levels of gzip take several times as long, for a tenth less size.
    pack = partial(gzip.compress, compresslevel=1, mtime=0) if codec is gzip else None
    pack = pack or (codec and codec.compress)
    target = path.resolve()
    unfinished = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with unfinished.open("xb") as file:
            try:
                file.writelines(map(pack, chunks) if pack else chunks)
                file.close()
                if target.exists():
                    unfinished.chmod(target.stat().st_mode)
                unfinished.replace(target)
            finally:
                unfinished.unlink(missing_ok=True)
    except OSError as error:
        mend = "Check that its folder exists, is writable and has room."
        raise HypsimError(f"{path}: cannot be written ({error.strerror}). {mend}") from None


def is_number(cell: str) -> bool:
    """Whether a cell is a finite number, with either decimal mark."""
    return re.fullmatch(_NUMBER, cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor one of the usual signs for a missing one."""
    return not is_number(cell) and cell.lower() not in _NO_VALUE


class Table:
    """The cells of a text table, without its comments and empty rows.

    Cells are known by number, and become Python strings only when asked for.
    """

    def __init__(self, data: bytes, separator: str | None = None, comments: str = "#%") -> None:
        """`separator` is a key of SEPARATORS, and `comments` the marks that start a comment."""
        from hypsim.compiled.text import split_cells

        self.data = data if data.endswith(b"\n") else data + b"\n"
        self.separator = separator or _likely_separator(self.data, comments)
        is_mark = np.isin(np.arange(256), list(comments.encode()))
        self._text, self._starts, self._rows, self._offsets, self.comment_offsets = split_cells(
            np.frombuffer(self.data, np.uint8), ord(SEPARATORS[self.separator]), is_mark
        )

    def __len__(self) -> int:
        return len(self._offsets)

    @cached_property
    def widths(self) -> Integers:
        return np.diff(self._rows)

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows."""
        return [self.row(row) for row in range(min(len(self), HEAD_ROWS))]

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
        cells = np.empty((len(self) - first_row, len(columns)), np.int64)
        widths = self.widths[first_row:]
        for place, column in enumerate(columns):
            cells[:, place] = self._rows[first_row:-1] + column
            cells[widths <= column, place] = 0
        return cells

    def filled(self, cells: Integers) -> Array:
        return self._text[self._starts[cells]] != 0

    def texts(self, cells: Integers) -> list[str]:
        from hypsim.compiled.text import join_cells

        joined = join_cells(self._text, self._starts, cells.ravel(), 0)
        return str(joined.data, "utf-8").split("\0")[:-1]

    def distinct(self, cells: Integers) -> tuple[Integers, list[str]]:
        """Each cell's place in a list of the distinct texts, and that list.

        Texts are in the order of their first cells, or by value if all are whole numbers.
        """
        from hypsim.compiled.text import cell_keys, number_cells, whole_numbers

        flat = cells.ravel()
        values = whole_numbers(self._text, self._starts, flat)
        if len(values) == len(flat) > 0 and values.max() < 4 * len(flat):
            seen = np.zeros(values.max() + 1, bool)
            seen[values] = True
            places = values if seen.all() else (np.cumsum(seen) - 1)[values]
            return places.reshape(cells.shape), list(map(str, np.flatnonzero(seen).tolist()))
        keys = cell_keys(self._text, self._starts, flat)
        for bits in range(max(len(flat).bit_length() - 3, 4), 64):
            places, firsts = number_cells(self._text, self._starts, flat, keys, bits)
            if len(places) == len(flat):
                break
        values = whole_numbers(self._text, self._starts, firsts)
        if len(values) == len(firsts):
            order = np.argsort(values)
            places, firsts = np.argsort(order)[places], firsts[order]
        return places.reshape(cells.shape), self.texts(firsts)

    def rows_above_numbers(self) -> int:
        """How many rows, down to the last with a word in it, stand above a column of numbers."""
        found = []
        for column in range(max(map(len, self.head), default=0)):
            cells = ["".join(row[column : column + 1]) for row in self.head]
            words = [place for place, cell in enumerate(cells) if is_word(cell)]
            above = words[-1] + 1 if words else 0
            numbers = sum(map(is_number, cells[above:]))
            if numbers > sum(map(is_number, cells[:above])) * HEAD_ROWS // 10:
                found.append(above if numbers >= above or above < 5 else 0)
        return max(found, default=0)


def _likely_separator(data: bytes, comments: str) -> str:
    """The separator that gives most of the first rows one width, of two cells or more."""
    marks = re.escape(comments).encode()
    lines = re.finditer(rb"(?<![^\r\n])[ \t]*[^\s%b][^\r\n]*" % marks, data)
    sample = b"\n".join(line[0] for _, line in zip(range(HEAD_ROWS), lines, strict=False))
    heads = {name: Table(sample, name, comments).head for name in SEPARATORS}

    def even_rows(name: str) -> int:
        return max(Counter(len(row) for row in heads[name] if len(row) > 1).values(), default=0)

    best = max(list(SEPARATORS)[:-1], key=even_rows)
    rows, spaced = heads[best], heads["space"]
    parted = [row for row in rows if len(row) > 1]
    if not parted or (2 * len(parted) < len(rows) and len(rows[-1]) < 2):
        return "space"
    if 2 * sum(any(map(_SPACED_NUMBERS.fullmatch, row[:2])) for row in parted) > len(parted):
        return "space"
    mixed = best == "tab" and even_rows("space") == len(spaced) > len(parted)
    only_in_comments = even_rows("space") and not any(
        SEPARATORS[best] in cell for row in spaced for cell in row
    )
    return "space" if mixed or (best != "tab" and only_in_comments) else best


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
    try:
        return _numbers(Table(re.sub(rb"#[^\r\n]*", b"", read_utf8(path))))
    except InputError as error:
        error.file = str(path)
        raise


def _numbers(table: Table) -> Floats:
    def is_data(row: list[str]) -> bool:
        return not is_word(next(filter(None, row)))

    first = next((place for place, row in enumerate(table.head) if is_data(row)), None)
    if first is None:
        raise InputError("has no row that holds numbers only. Remove other columns.")
    if table.head[first][0] == "" and all(row[0] for row in table.head[first + 1 : first + 3]):
        first += len(table) > first + 1 and table.head[first][1] == "0"  # pandas' own titles
    header = table.head[first - 1] if first else []
    usual = int(np.bincount(table.widths[first:]).argmax())
    for row in first + np.flatnonzero(table.widths[first:] > 2 * usual + 8)[:1]:
        mend = "Give each row the same columns."
        raise InputError(f"has {table.widths[row]} cells, not {usual}. {mend}", table.line(row))
    cells = table.cells(range(table.widths[first:].max()), first)
    used = np.asarray(table.filled(cells).any(axis=0))
    if header[:1] == [""] and used[0] and used.sum() > 1:
        used[0] = False
    cells = cells[:, used]
    texts = table.texts(cells)

    def where(place: int) -> str:
        return table.line(first + place // cells.shape[1])

    if table.separator == "comma" and cells.shape[1] == 2 and len(header) < 2:
        _refuse_split_decimals(table, first, texts)
    for row in np.flatnonzero(~table.filled(cells).all(axis=1))[:1]:
        counts = table.filled(cells).sum(axis=1)
        row = int((counts != counts[0]).argmax()) or row
        problem = f"has {counts[row]} of {cells.shape[1]} numbers, where the first has {counts[0]}."
        raise InputError(f"{problem} Give each row the same columns.", table.line(first + row))
    return as_numbers(texts, where).reshape(cells.shape)


def _refuse_split_decimals(table: Table, first: int, texts: list[str]) -> None:
    """`3,14` on each line is either one column with decimal commas, or two of whole numbers."""
    fractions = texts[1::2]
    if b"." not in table.data and b", " not in table.data and "".join(fractions).isdigit():
        row = next(place for place, cell in enumerate(fractions) if cell)
        shown = ",".join(texts[2 * row : 2 * row + 2])
        mend = "Write decimals with a point, or put a space after a comma that parts two numbers."
        raise InputError(f"{shown!r} may be one number or two. {mend}", table.line(first + row))
