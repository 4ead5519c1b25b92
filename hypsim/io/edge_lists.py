"""Reading edge lists: which rows are edges, and which columns hold their ends."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hypsim.arrays import Integers
from hypsim.errors import InputError
from hypsim.io.cells import NO_NAME, from_cells
from hypsim.io.listing import Listing
from hypsim.io.options import ReadOptions, find_column, plain
from hypsim.io.parameters import stated_parameters
from hypsim.textfiles import Table, format_suffix, is_number, is_word, read_utf8

STAMP = "# hypsim edge list, version 1"
"""The first line of a list whose names are parted by spaces, and which has no header."""

_NOUN = "(?:node|vertex|id|name|airport)*"
_ENDS = [
    re.compile(f"{_NOUN}(?:{words}){_NOUN}|(?:node|vertex|id|name){_NOUN}[{marks}]")
    for words, marks in [
        ("source|src|from|origin|start|sender", "1aiu"),
        ("target|tgt|trg|dst|dest|destination|to|end|receiver", "2bjv"),
    ]
]
_MOST_TITLE_ROWS = 20


class _Header(NamedTuple):
    rows: int
    titles: list[str]


def read_edge_list(path: Path, options: ReadOptions) -> Listing:
    data = read_utf8(path)
    stamped = data.startswith(STAMP.encode())
    table = Table(data, options.separator or ("space" if stamped else None), options.comments)
    header = _Header(0, []) if stamped and not options.header else _header(table, options)
    if header.rows >= len(table) and not (stamped or header.titles):
        hint = ' If names start with # or %, set comments = "".' * bool(table.preamble)
        raise InputError(f"has no edges. Give two node names a line.{hint}")
    columns = _columns(table, header, options)
    cells = table.cells(columns, header.rows)
    _refuse_short_rows(table, header.rows, cells)
    pairs, names = table.distinct(cells)
    if table.separator != "space":
        names = from_cells(names)
    listing = Listing(nodes=len(names), names=names, pairs=pairs)
    _refuse_line_breaks(table, header.rows, listing)
    listing.set_aside(header_rows=header.rows)
    if header.rows:
        _drop_repeated_headers(listing, [header.titles[c : c + 1] for c in columns])
    if options.header is None and not stamped and len(listing.pairs):
        _refuse_doubtful_start(table, header, columns, listing, format_suffix(path), options)
    _drop_nameless(listing)
    listing.set_aside(
        weights=np.count_nonzero(table.widths[header.rows :] > _width(table, columns))
    )
    _read_comments(table, listing)
    return listing


def _width(table: Table, columns: list[int]) -> int:
    """The cells of a row that holds nothing but its two names."""
    empty = sum(not any(any(row[c : c + 1]) for row in table.head) for c in range(max(columns)))
    return 2 + empty


def _titled_columns(titles: list[str], options: ReadOptions) -> list[int] | None:
    """The two columns that a row names, if it is a header that can be known by its words."""
    words = list(map(plain, titles))
    wanted = [plain(column) for column in options.columns or () if isinstance(column, str)]
    if wanted:
        return [words.index(word) for word in wanted] if {*wanted} <= {*words} else None
    found = [[c for c, word in enumerate(words) if end.fullmatch(word)] for end in _ENDS]
    return [found[0][0], found[1][0]] if all(found) else None


def _header(table: Table, options: ReadOptions) -> _Header:
    """The rows above the edges, and the columns' titles, which may stand in a comment."""
    head = table.head
    if options.header is None:
        titled = (
            n for n, row in enumerate(head[:_MOST_TITLE_ROWS]) if _titled_columns(row, options)
        )
        rows = next(titled, -1) + 1 or _untitled_rows(table)
    else:
        rows = min(int(options.header), len(table))
    if rows:
        return _Header(rows, table.row(rows - 1))
    titles = table.split(table.preamble[-1]) if table.preamble else []
    fits = not head or len(titles) == len(head[0])
    return _Header(0, titles if fits and _titled_columns(titles, options) else [])


def _untitled_rows(table: Table) -> int:
    """The rows above the edges, where no words that we know mark a header."""
    head = table.head
    lone = next((n for n, row in enumerate(head) if sum(map(bool, row)) > 1), 0)
    titles = lone if all(is_word("".join(row)) for row in head[:lone]) else 0
    below = head[titles + 1 :]
    indexed = below and not head[titles][0] and all(row[0].isdigit() for row in below)
    return max(table.rows_above_numbers(), titles + bool(indexed and len(head[titles]) > 2))


def _columns(table: Table, header: _Header, options: ReadOptions) -> list[int]:
    width = int(table.widths[header.rows :].max(initial=len(header.titles)))
    if options.columns:
        return [find_column(c, header.titles, width, "columns") for c in options.columns]
    if titled := _titled_columns(header.titles, options):
        return titled
    body = table.head[header.rows :]
    if width == len(table) - header.rows > 4 and all(is_number(row[-1]) for row in body):
        raise InputError(
            "is square, as an adjacency matrix is. Give a list of pairs, or pass the matrix to "
            "read_network as a scipy.sparse array. If it is such a list, set columns = [1, 2]."
        )
    first = int(len(header.titles) > 2 and not header.titles[0])  # Row numbers have no title.
    used = [c for c in range(first, width) if any(any(row[c : c + 1]) for row in body)]
    return used[:2] if len(used) > 1 else [0, 1]


def _refuse_short_rows(table: Table, first_row: int, cells: Integers) -> None:
    if cells.all():
        return
    for row in np.flatnonzero(~cells.all(axis=1))[:1].tolist():
        line, cut = table.line(first_row + row), table.row(first_row + row)
        mend = f'Give it two names, or set separator, which is taken to be "{table.separator}".'
        raise InputError(f"has too few columns: {cut!r:.80}. {mend}", line)


def _refuse_line_breaks(table: Table, first_row: int, listing: Listing) -> None:
    names = listing.names or []
    if b'"' in table.data and re.search("[\r\n]", "".join(names)):
        node = next(node for node, name in enumerate(names) if re.search("[\r\n]", name))
        row = first_row + int((listing.pairs == node).any(axis=1).argmax())
        raise InputError("opens a quote that it does not close. Close it.", table.line(row))


def _nodes_named(listing: Listing, wanted: list[str] | tuple[str, ...]) -> list[int]:
    names = listing.names or []
    return [names.index(name) for name in wanted if name in names]


def _drop_rows(listing: Listing, dropped: Any) -> None:
    """Drop some pairs, and the nodes that are in no other."""
    listing.pairs = listing.pairs[~dropped]
    listing.keep_nodes(np.flatnonzero(np.bincount(listing.pairs.ravel())))


def _drop_repeated_headers(listing: Listing, titles: list[list[str]]) -> None:
    """Files that were joined end to end have their header many times."""
    if len(nodes := _nodes_named(listing, titles[0] + titles[1])) == 2:
        ends = listing.pairs == nodes
        repeats = ends.all(axis=1)
        if np.isin(listing.pairs, nodes).sum() == 2 * repeats.sum():
            listing.set_aside(header_rows=repeats.sum())
            _drop_rows(listing, repeats)


def _drop_nameless(listing: Listing) -> None:
    if nameless := _nodes_named(listing, NO_NAME):
        incomplete = np.isin(listing.pairs, nameless).any(axis=1)
        listing.set_aside(incomplete_rows=incomplete.sum())
        _drop_rows(listing, incomplete)


def _refuse_doubtful_start(
    table: Table,
    header: _Header,
    columns: list[int],
    listing: Listing,
    suffix: str,
    options: ReadOptions,
) -> None:
    """Refuse a header that may be an edge, and a first edge that may be a header."""

    def doubt(row: int, reason: str) -> InputError:
        shown = " ".join(table.row(row))
        mend = f"Set header = {row + 1} if the edges start below it, or else header = {row}."
        return InputError(
            f"{table.line(row)}, {shown!r:.80}, may be an edge or a header: {reason}. {mend}",
            "header",
        )

    known = bool(_titled_columns(header.titles, options))
    for row, cells in enumerate(table.head[: header.rows]):
        ends = [cells[column] for column in columns if any(cells[column : column + 1])]
        if len(ends) < 2 or (known and len(cells) != len(header.titles)):
            continue
        named = any(isinstance(column, str) for column in options.columns or ())
        if (nodes := _nodes_named(listing, ends)) and not (named or not cells[0]):
            raise doubt(row, f"{(listing.names or [])[nodes[0]]!r} is a node further down")
    if known:
        return
    row = header.rows
    cells, below = table.row(row), table.head[row + 1 :]
    ends = [cells[column] for column in columns]
    if ends[1] == str(len(listing.pairs) - 1) and len(below) > 9:
        others = np.count_nonzero(np.bincount(listing.pairs[1:].ravel()))
        if ends[0] == str(others):
            raise doubt(row, "it has the numbers of nodes and of edges")
    numbered = any(
        is_number(a) and is_number(b)
        for a, b in zip(cells, below[0] if below else cells, strict=False)
    )
    if numbered or (suffix == ".edge" and all(len(other) == len(cells) for other in below[:1])):
        return
    first, second = listing.pairs[0]
    if not ((listing.pairs[1:] == first).any() or (listing.pairs[1:] == second).any()):
        raise doubt(row, "neither name comes again")


def _read_comments(table: Table, listing: Listing) -> None:
    """Use what SNAP, KONECT and SD-model say above the edges, and watch for names among it."""
    listing.parameters = stated_parameters(table.preamble)
    listing.counts["comment_lines"] = len(table.comment_offsets)
    opening = table.preamble[0] if table.preamble else ""
    if re.match(r"asym\b|Directed graph", opening):
        listing.set_aside(directions=len(listing.pairs))
    if re.match(r"bip \w+$", opening):
        sides = [np.unique(side, return_inverse=True) for side in listing.pairs.T]
        names = listing.names or []
        listing.names = [
            mark + names[node] for mark, side in zip("LR", sides, strict=True) for node in side[0]
        ]
        listing.nodes = len(listing.names)
        listing.pairs = np.column_stack([sides[0][1], sides[1][1] + len(sides[0][0])])
        listing.notes.append("each side numbers its own nodes, so names now start with L or R.")
    after_mark = np.frombuffer(table.data, np.uint8)[table.comment_offsets + 1]
    letters = np.array([chr(byte).isalnum() or byte > 127 for byte in range(256)])
    if count := np.count_nonzero(letters[after_mark]):
        listing.notes.append(
            f"lines that start with a mark and then a word were read as comments ({count:,} of "
            'them). If those are names, set comments = "".'
        )
