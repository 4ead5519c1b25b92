"""Reading edge lists."""

import re
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from hypsim.arrays import Integers
from hypsim.errors import InputError
from hypsim.io.cells import NO_NAME, from_cells, is_stamped, read_table
from hypsim.io.edge_columns import refuse_doubtful_columns
from hypsim.io.edge_headers import (
    find_ends,
    find_header,
    refuse_doubtful_edge,
    refuse_doubtful_header,
)
from hypsim.io.listing import Listing
from hypsim.io.options import ReadOptions
from hypsim.io.parameters import stated_parameters
from hypsim.textfiles.table import Table, cell_at


def read_edge_list(path: Path, options: ReadOptions) -> Listing:
    table = read_table(path, options.separator, options.comments)
    if options.header is None and is_stamped(table.data):
        options = attrs.evolve(options, header=False)
    header = find_header(table, options)
    if header.rows == len(table) and not (header.known or is_stamped(table.data)):
        hint = ' If names start with # or %, set comments = "".' * bool(table.preamble)
        raise InputError(f"has no edges. Give two node names a line.{hint}")
    if options.separator is None and options.columns is None:
        _refuse_doubtful_separator(table)
    columns = find_ends(table, header, options)
    cells = table.cells(columns, header.rows)
    _refuse_short_rows(table, header.rows, cells)
    pairs, samples = table.distinct(cells)
    names = from_cells(table.texts(samples), path)
    listing = Listing(nodes=len(names), names=names, pairs=pairs)
    _refuse_line_breaks(table, header.rows, listing)
    refuse_doubtful_columns(table, header, columns, listing, options)
    listing.set_aside(header_rows=header.rows, weights=_valued_rows(table, header.rows, columns))
    if header.rows:
        _drop_stray_headers(listing, [cell_at(header.titles, column) for column in columns])
    if options.header is None and len(listing.pairs):
        refuse_doubtful_header(table, header, columns, listing, options)
        if not header.known:
            refuse_doubtful_edge(table, header.rows, columns, listing)
        if header.rows and not header.known:
            listing.notes.append(
                f"{' '.join(header.titles)!r:.80} was read as a header, over names in columns "
                f"{columns[0] + 1} and {columns[1] + 1}. If that is wrong, set header or columns."
            )
        if not header.rows and b"ource" in table.data:
            _drop_stray_headers(listing, ["source", "target"])
            _drop_stray_headers(listing, ["Source", "Target"])
    if not table.filled(samples).all() or b"\\" in table.data:
        _drop_nameless(listing)
    _note_split_nodes(table, listing)
    _read_comments(table, listing)
    return listing


def _refuse_doubtful_separator(table: Table) -> None:
    """`a b 0,5` has two names before its comma, or one."""
    head = table.head
    if table.separator == "space" or len(head) < 3 or b'"' in table.data:
        return
    spaces = [{cell_at(row, column).count(" ") for row in head} for column in (0, 1)]
    if sorted(map(min, spaces))[0] == 0 < max(map(min, spaces)) and max(map(len, spaces)) == 1:
        raise InputError(
            f"every row splits at a {table.separator}, as {head[0]!r:.80}, and at a space too. "
            f'Set separator to "{table.separator}" or "space".',
            "separator",
        )


def _refuse_short_rows(table: Table, first_row: int, cells: Integers) -> None:
    if not cells.all():
        row = first_row + int(cells.all(axis=1).argmin())
        mend = f'Give it two names, or set separator, which is taken to be "{table.separator}".'
        raise InputError(f"has too few columns: {table.row(row)!r:.80}. {mend}", table.line(row))


def _refuse_line_breaks(table: Table, first_row: int, listing: Listing) -> None:
    names = listing.names or []
    if b'"' in table.data and re.search("[\r\n]", "".join(names)):
        node = next(node for node, name in enumerate(names) if re.search("[\r\n]", name))
        row = first_row + int((listing.pairs == node).any(axis=1).argmax())
        problem = "has a line break inside a quoted name. Close the quote on this line."
        raise InputError(problem, table.line(row))


def _valued_rows(table: Table, first_row: int, columns: list[int]) -> int:
    """How many rows hold more than their two names."""
    if table.widths[first_row:].max(initial=0) <= 2:
        return 0
    names = table.filled(table.cells(columns, first_row))
    return int(np.count_nonzero(table.filled_counts(first_row) - names[:, 0] - names[:, 1]))


def _drop_rows(listing: Listing, dropped: Any) -> None:
    """Drop some pairs, and the nodes that are in no other."""
    listing.pairs = listing.pairs[~dropped]
    kept, names = np.flatnonzero(np.bincount(listing.pairs.ravel())), listing.names or []
    if all(names[node].isdecimal() for node in kept):  # The order that a clean file would give.
        kept = np.array(sorted(kept, key=lambda node: (len(names[node]), names[node])), int)
    listing.keep_nodes(kept)


def _drop_stray_headers(listing: Listing, titles: list[str]) -> None:
    """Files that were sorted, or joined end to end, have a header among their edges."""
    if len(nodes := listing.nodes_named(titles)) == 2:
        repeats = (listing.pairs == nodes).all(axis=1)
        if np.isin(listing.pairs, nodes).sum() == 2 * repeats.sum():
            listing.set_aside(header_rows=repeats.sum())
            _drop_rows(listing, repeats)


def _drop_nameless(listing: Listing) -> None:
    if nameless := listing.nodes_named(NO_NAME):
        incomplete = np.isin(listing.pairs, nameless).any(axis=1)
        listing.set_aside(incomplete_rows=incomplete.sum())
        _drop_rows(listing, incomplete)


def _note_split_nodes(table: Table, listing: Listing) -> None:
    """pandas writes a column of whole numbers as 1.0 if one is missing, and the other as 1."""
    names = (listing.names or []) if b"." in table.data else []
    pointed = {name[:-2] for name in names if name.endswith(".0")}
    if pointed and (twins := pointed.intersection(names)):
        name = min(twins)
        listing.notes.append(f"'{name}' and '{name}.0' are two nodes. If not, write them alike.")


def _read_comments(table: Table, listing: Listing) -> None:
    """Use what SNAP, KONECT and SD-model say above the edges, and watch for names among it."""
    listing.parameters = stated_parameters(table.preamble)
    listing.counts["comment_lines"] = len(table.comment_offsets)
    opening = table.preamble[0] if table.preamble else ""
    if re.match(r"asym\b|Directed graph", opening):
        listing.set_aside(directions=len(listing.pairs))
    if re.match(r"bip \w+$", opening):
        _part_sides(listing)
    after_mark = np.frombuffer(table.data, np.uint8)[table.comment_offsets + 1]
    letters = np.array([chr(byte).isalnum() or byte > 127 for byte in range(256)])
    if count := np.count_nonzero(letters[after_mark]):
        listing.notes.append(
            f"lines that start with a mark and then a word were read as comments ({count:,} of "
            'them). If those are names, set comments = "".'
        )


def _part_sides(listing: Listing) -> None:
    """In KONECT's bipartite networks, each side counts its own nodes from 1."""
    names = listing.names or []
    listing.names = [side + name for side in "LR" for name in names]
    listing.nodes = 2 * len(names)
    listing.pairs = listing.pairs + np.array([0, len(names)])
    _drop_rows(listing, np.zeros(len(listing.pairs), bool))
    listing.notes.append("each side numbers its own nodes, so names now start with L or R.")
