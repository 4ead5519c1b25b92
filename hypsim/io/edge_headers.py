"""Which rows of an edge list are edges, and which columns hold their ends."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from hypsim.errors import InputError
from hypsim.io.listing import Listing
from hypsim.io.options import Column, ReadOptions, find_column, plain
from hypsim.textfiles.table import MOST_TITLE_ROWS, Table, cell_at, is_number, is_word

_NOUN = "(?:node|vertex|id|name|airport)"
_ROW_TITLES = ("id", "index", "row", "edge", "edgeid", "unnamed0")
_ENDS = [
    re.compile(f"{_NOUN}*(?:{words}){_NOUN}*|{_NOUN}+[{marks}]")
    for words, marks in [
        ("source|src|from|origin|start|sender", "1aiu"),
        ("target|tgt|trg|dst|dest|destination|to|end|receiver", "2bjv"),
    ]
]


class Header(NamedTuple):
    rows: int
    """How many rows stand above the edges."""
    titles: list[str]
    """The last of those rows, or a comment that names the columns."""
    known: bool
    """Whether the titles were known by their words."""


def find_header(table: Table, options: ReadOptions) -> Header:
    head = table.head

    def is_known(row: list[str]) -> bool:
        wanted = set(map(plain, _wanted_titles(options)))
        return wanted <= set(map(plain, row)) if wanted else bool(titled_ends(row))

    titles = table.split(table.preamble[-1]) if table.preamble else []
    commented = is_known(titles) and (not head or len(titles) == len(head[0]))
    if options.header is None:
        found = next((n + 1 for n, row in enumerate(head[:MOST_TITLE_ROWS]) if is_known(row)), 0)
        if found and not _wanted_titles(options) and _follows_edges(head, found - 1):
            found = 0
        rows = found or (0 if commented else _untitled_rows(table))
        # A mistyped title should be met with the real ones.
        rows = rows or int(bool(head and _wanted_titles(options) and not commented))
    else:
        rows = min(int(options.header), len(table))
    titles = table.row(rows - 1) if rows else titles if commented else []
    return Header(rows, titles, is_known(titles))


def _wanted_titles(options: ReadOptions) -> list[str]:
    return [column for column in options.columns or () if isinstance(column, str)]


def titled_ends(titles: list[str]) -> list[int]:
    """The two columns whose titles are words such as source and target, if there are any."""
    found = [[c for c, title in enumerate(titles) if end.fullmatch(plain(title))] for end in _ENDS]
    return [columns[0] for columns in found] if all(found) else []


def _follows_edges(head: list[list[str]], place: int) -> bool:
    """Whether rows of this row's width stand above it, with names that come again."""
    uses = Counter(name for row in head for name in set(row[:2]) if name)
    above = [row for row in head[:place] if len(row) == len(head[place])]
    return any(uses[name] > 1 for row in above for name in row[:2])


def _untitled_rows(table: Table) -> int:
    """The rows above the edges, where no words that we know mark a header."""
    head = table.head
    lone = next((n for n, row in enumerate(head) if sum(map(bool, row)) > 1), 0)
    titles = lone if all(is_word("".join(row)) for row in head[:lone]) else 0
    below = head[titles + 1 :]
    indexed = below and not head[titles][0] and all(row[0].isdigit() for row in below)
    return max(table.rows_above_numbers(), titles + bool(indexed and len(head[titles]) > 2))


def chosen_ends(chosen: tuple[Column, Column], titles: list[str], width: int) -> list[int]:
    columns = [find_column(column, titles, width, "columns") for column in chosen]
    if columns[0] == columns[1]:
        raise InputError("must list two different columns.", "columns")
    return columns


def find_ends(table: Table, header: Header, options: ReadOptions) -> list[int]:
    """The two columns of node names, counted from 0."""
    width = int(table.widths[header.rows :].max(initial=len(header.titles)))
    if options.columns:
        return chosen_ends(options.columns, header.titles, width)
    if titled := titled_ends(header.titles):
        return titled
    body = table.head[header.rows :]
    if _is_matrix(table, header.rows, width):
        raise InputError(
            "is square, as an adjacency matrix is. Give a list of pairs, or pass the matrix to "
            "read_network as a scipy.sparse array. If it is such a list, set columns = [1, 2]."
        )
    if len(header.titles) > 2 and plain(header.titles[0]) in _ROW_TITLES and _counts_rows(body):
        problem = f"the column {header.titles[0]!r} may number the rows, or name nodes."
        raise InputError(f"{problem} Give the two columns of node names.", "columns")
    first = int(len(header.titles) > 2 and not header.titles[0])  # Row numbers have no title.
    used = [c for c in range(first, width) if any(cell_at(row, c) for row in body)]
    return used[:2] if len(used) > 1 else [0, 1]


def _counts_rows(body: list[list[str]]) -> bool:
    numbers = [row[0] for row in body]
    return any(numbers == list(map(str, range(n, n + len(body)))) for n in (0, 1))


def _is_matrix(table: Table, first_row: int, width: int) -> bool:
    """Whether the rows are a square of numbers, beside any column of names."""
    rows, body = len(table) - first_row, table.head[first_row:]
    if rows < 3 or width - rows not in (0, 1):
        return False
    values = [cell for row in body[:MOST_TITLE_ROWS] for cell in row[width - rows :]]
    return all(map(is_number, values)) and (rows > 6 or {*values} <= {"0", "1", "0.0", "1.0"})


def refuse_doubtful_header(
    table: Table, header: Header, columns: list[int], listing: Listing, options: ReadOptions
) -> None:
    """Refuse rows that were taken for a header, if they may be edges."""
    for row, cells in enumerate(table.head[: header.rows]):
        ends = [cell_at(cells, column) for column in columns]
        named = row == header.rows - 1 and (_wanted_titles(options) or not cells[0])
        if all(ends) and not named and (not header.known or len(cells) == len(header.titles)):
            for node in listing.nodes_named(ends):
                raise _doubt(table, row, f"{(listing.names or [])[node]!r} is a node further down")


def refuse_doubtful_edge(table: Table, row: int, columns: list[int], listing: Listing) -> None:
    """Refuse a first edge that may be a header."""
    cells, below = table.row(row), table.head[row + 1 :]
    first, rest = listing.pairs[0], listing.pairs[1:]
    if cells[columns[1]] == str(len(rest)) and len(rest) > 9:
        nodes = np.count_nonzero(np.bincount(rest.ravel()))
        if cells[columns[0]] == str(nodes):
            raise _doubt(table, row, "it has the numbers of nodes and of edges")
    if not len(rest) or _has_usual_numbers(cells, below, columns):
        return
    if not ((rest == first[0]).any() or (rest == first[1]).any()):
        raise _doubt(table, row, "neither name comes again")


def _has_usual_numbers(cells: list[str], below: list[list[str]], columns: list[int]) -> bool:
    """Whether a row has numbers just where a later one has. A title such as 2020 is no weight."""

    def shape(row: list[str]) -> list[int]:
        return [is_number(cell) * (1 if c in columns else len(cell)) for c, cell in enumerate(row)]

    if all(is_number(cell_at(row, c)) for row in [cells, *below[:1]] for c in columns):
        return True
    return any(shape(cells)) and shape(cells) in map(shape, below)


def _doubt(table: Table, row: int, reason: str) -> InputError:
    shown = f"{table.line(row)}, {' '.join(table.row(row))!r:.80},"
    mend = f"Set header = {row + 1} if the edges start below it, or else header = {row}."
    return InputError(f"{shown} may be an edge or a header: {reason}. {mend}", "header")
