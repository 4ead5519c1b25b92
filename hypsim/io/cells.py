"""How text stands in a cell of a table that a spreadsheet may open."""

import re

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


def from_cells(cells: list[str]) -> list[str]:
    """Take away the apostrophes that `as_cells` adds."""
    joined, changes = _GUARDED.subn("\0", "\0".join(["", *cells]))
    return joined.split("\0")[1:] if changes else cells
