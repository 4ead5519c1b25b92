"""Signs that the columns taken for an edge's ends hold something else."""

import re

import numpy as np

from hypsim.errors import InputError
from hypsim.io.edge_headers import Header
from hypsim.io.listing import Listing
from hypsim.io.options import ReadOptions
from hypsim.textfiles.table import Table, cell_at, is_word

_MOST_TAGS = 3
_ODD_ROWS = 50


def refuse_doubtful_columns(
    table: Table, header: Header, columns: list[int], listing: Listing, options: ReadOptions
) -> None:
    """Refuse columns that were not given by number, if the next one may hold nodes instead."""
    body, widths = table.head[header.rows :], table.widths[header.rows :]
    by_number = options.columns and all(isinstance(c, int) for c in options.columns)
    if by_number or len(body) < 2 or widths.max() < 3:
        return
    if table.preamble and re.fullmatch(r"(a?sym|bip) \w+", table.preamble[0]):  # KONECT
        return
    a, b = (column + 1 for column in columns)

    def doubt(cause: str, others: list[int], row: int = header.rows, mend: str = "") -> InputError:
        return InputError(
            f"{table.line(row)}, {' '.join(table.row(row))!r:.80}: {cause}. {mend}Set columns = "
            f"{others} if the nodes are there, or else columns = {[a, b]}.",
            "columns",
        )

    if _has_row_names(table, header, listing):
        raise doubt("column 1 never repeats, so it may number the rows", [a + 1, b + 1])
    if header.known:
        return
    spaced = table.separator == "space"
    odd = header.rows + np.flatnonzero(widths != widths[0])[:_ODD_ROWS]
    rows = dict(enumerate(body, header.rows)) | {n: table.row(n) for n in odd.tolist()}
    first, second, third = ({cell_at(r, c) for r in rows.values()} - {""} for c in (*columns, b))
    words = set(filter(_is_name, third))
    for side, (tags, nodes) in enumerate([(first, second), (second, first)]):
        few = len(tags) <= min(_MOST_TAGS, len(third) - 1) and all(map(_is_name, tags))
        apart = few and not tags & (nodes | third) and (words or nodes & third)
        if apart and np.count_nonzero(np.bincount(listing.pairs[:, side])) <= _MOST_TAGS:
            cause = f"column {(a, b)[side]} may hold the kind of each row, and no nodes"
            raise doubt(cause, [(b, a)[side], b + 1])
    mixed = 2 * len(words & (first | second)) > len(words)
    if mixed or (words and spaced and (len(odd) or not first & second)):
        row = next(n for n, cells in rows.items() if cell_at(cells, b) in words)
        mend = (
            "If names hold spaces, no choice of columns helps: write the file again with quotes, "
            "or with a tab as the separator. "
        )
        raise doubt(f"column {b + 1} may hold names too", [a, b + 1], row, mend * spaced)


def _is_name(cell: str) -> bool:
    return cell[:1].isalpha() and is_word(cell)


def _has_row_names(table: Table, header: Header, listing: Listing) -> bool:
    """Whether an untitled first column never repeats, and the third holds no plain weights."""
    body = table.head[header.rows :]
    firsts, thirds = ({cell_at(row, column) for row in body} for column in (0, 2))
    if header.titles:  # R gives its row names no place in the header.
        untitled = all(len(row) == len(header.titles) + 1 for row in body)
    else:
        varied = len(thirds) > 1 or all(map(_is_name, thirds))
        numbered = len(body) > 2 and all(map(str.isdecimal, firsts))
        untitled = varied and numbered and len(listing.pairs) <= listing.nodes
    if not untitled or len(firsts) < len(body):
        return False
    if not all(cell.isdecimal() or is_word(cell) for cell in thirds):
        return False
    if any(cell.startswith("{") for cell in thirds):
        return False
    return len(table.distinct(table.cells([0], header.rows))[1]) == len(table) - header.rows
