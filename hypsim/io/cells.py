"""How text stands in the cells of a table, for both the readers and the writers."""

import re
from pathlib import Path

from hypsim.textfiles.disk import format_suffix, read_utf8
from hypsim.textfiles.table import Table

STAMP = "# hypsim"
"""How a file of ours starts if spaces part its cells, and no row of it is a header."""

DELIMITED = {".csv": ",", ".tsv": "\t"}
"""The suffixes that spreadsheets open, and their separators."""

NO_NAME = ("", "\\N")
"""Cells that stand for nothing. Databases write the second."""

_FORMULA = r"'*(?:[=@\t]|[-+](?![\d.]+(?:\0|\Z)))"
_NEEDS_GUARD = re.compile(rf"\0(?={_FORMULA})")
_GUARDED = re.compile(rf"\0'(?={_FORMULA})")
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n#% ]')


def as_cells(texts: list[str]) -> list[str]:
    """Quote what needs it, and put an apostrophe before what a spreadsheet would compute."""
    joined = _NEEDS_GUARD.sub("\0'", "\0".join(["", *texts]))
    cells = joined.split("\0")[1:]
    if not _NEEDS_QUOTES.search(joined):
        return cells
    return ['"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells]


def from_cells(cells: list[str], path: Path) -> list[str]:
    """Take away the apostrophes that `as_cells` adds."""
    if format_suffix(path) not in DELIMITED:
        return cells
    joined, changes = _GUARDED.subn("\0", "\0".join(["", *cells]))
    return joined.split("\0")[1:] if changes else cells


def read_table(path: Path, separator: str | None, comments: str) -> Table:
    data = read_utf8(path)
    return Table(data, separator or ("space" if is_stamped(data) else None), comments)


def is_stamped(data: bytes) -> bool:
    return re.match(rb"%b [a-z ]+, version 1\s*\n" % STAMP.encode(), data) is not None
