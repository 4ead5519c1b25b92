"""Reading a table with a row for each node. Coordinate files are such tables."""

from pathlib import Path

import numpy as np

from hypsim.errors import InputError
from hypsim.io.cells import NO_NAME, from_cells, is_stamped, read_table
from hypsim.io.listing import Listing, places_among
from hypsim.io.node_values import known_columns
from hypsim.io.options import ReadOptions, find_column, plain
from hypsim.io.parameters import stated_parameters
from hypsim.textfiles.table import MOST_TITLE_ROWS, Table, cell_at, is_number

COORDINATE_SUFFIXES = (".inf_coord", ".gen_coord")
_NAME_TITLES = {"name", "names", "id", "index", "node", "nodeid", "vertex"}


def read_node_table(path: Path, options: ReadOptions, linked: list[str]) -> Listing:
    """The table's nodes, with every column as an attribute. `linked` helps to find the header."""
    table = read_table(path, options.node_separator, options.comments)
    rows, titles = _header(table, options, linked)
    if rows >= len(table):
        raise InputError("has no nodes. Give a row for each node.")
    width = max(len(titles), *map(len, table.head[rows:] or [table.row(rows)]))
    _refuse_shifted_rows(table, rows, len(titles) or width)
    columns = [from_cells(table.texts(table.cells([c], rows)), path) for c in range(width)]
    column = _name_column(titles, width, options)
    names, title = columns[column], cell_at(titles, column)
    if rows and options.node_header is None and title in linked and title not in names:
        raise _doubt(table, rows - 1)
    titles = titles + [""] * (width - len(titles))
    # A column with no title of its own goes by its number.
    keys = [t if t and titles.index(t) == c else str(c + 1) for c, t in enumerate(titles)]
    listing = Listing(
        nodes=len(names),
        names=names,
        attributes=dict(zip(keys, columns, strict=True)),
        parameters=stated_parameters(table.preamble),
    )
    listing.set_aside(header_rows=rows)
    stated = listing.parameters.get("nb. vertices", str(len(names)))
    if stated != str(len(names)):
        listing.notes.append(f"{path.name} has {len(names):,} nodes, though it speaks of {stated}.")
    _drop_unused_rows(listing, table, rows, linked)
    return listing


def _name_column(titles: list[str], width: int, options: ReadOptions) -> int:
    if options.node_names is not None:
        return find_column(options.node_names, titles, width, "node_names")
    named = (c for c, title in enumerate(titles) if plain(title) in _NAME_TITLES)
    return next(named, next((c for c, title in enumerate(titles) if title), 0))


def _header(table: Table, options: ReadOptions, linked: list[str]) -> tuple[int, list[str]]:
    """The rows above the nodes, and the columns' titles, which may stand in a comment."""
    chosen = [options.node_names, options.labels, options.latitude, options.latent_degrees]
    wanted = {plain(c) for c in [*chosen, *(options.positions or ())] if isinstance(c, str)}

    head = table.head
    commented = table.split(table.preamble[-1]) if table.preamble else []

    def is_header(row: list[str]) -> bool:
        is_title = len(row) == 1 < len(head[-1])
        return not is_title and bool(set(map(plain, row)) & (wanted or _NAME_TITLES))

    if not head or len(commented) < len(head[0]) or not is_header(commented):
        commented = []
    if options.node_header is not None:
        rows = min(int(options.node_header), len(table))
        return rows, table.row(rows - 1) if rows else commented
    if not head or is_stamped(table.data):
        return 0, commented
    column = options.node_names - 1 if isinstance(options.node_names, int) else 0
    names = [cell_at(row, column) for row in head]
    nodes = {name for name in names if plain(name) not in _NAME_TITLES}.intersection(linked)
    first_node = next((n for n, name in enumerate(names) if name in nodes), len(head))
    above = head[: min(first_node, 1 if commented else MOST_TITLE_ROWS)]
    rows = next((n + 1 for n, row in enumerate(above) if is_header(row)), 0)
    if commented and not rows:
        return 0, commented
    rows = rows or min(table.rows_above_numbers(), first_node)
    if not rows and first_node and wanted:
        rows = 1  # So that a mistyped title is met with the real ones.
    if not rows and first_node and not any(map(is_number, head[0])):
        raise _doubt(table, 0)
    return rows, head[rows - 1] if rows else []


def _doubt(table: Table, row: int) -> InputError:
    shown = f"{table.line(row)}, {' '.join(table.row(row))!r:.80},"
    mend = f"Set node_header = {row + 1} if the nodes start below it, or else node_header = {row}."
    return InputError(f"{shown} may be a header or a node. {mend}", "node_header")


def _refuse_shifted_rows(table: Table, first_row: int, width: int) -> None:
    """A stray separator, or with spaces a missing value, puts values in the wrong columns."""
    widths = table.widths[first_row:]
    wrong = table.filled(table.cells([width], first_row))[:, 0]
    if table.separator == "space":
        wrong |= widths != widths[0]
    for row in np.flatnonzero(wrong)[:1]:
        mend = "Put quotes around a value that holds the separator, and give each row every column."
        problem = f"has {widths[row]} cells, and the table has {width} columns. {mend}"
        raise InputError(problem, table.line(first_row + row))


def _drop_unused_rows(listing: Listing, table: Table, first_row: int, linked: list[str]) -> None:
    """Drop rows with no name, and repeats. Two different rows for one linked node are refused."""
    names = listing.names or []
    distinct = set(names)
    distinct -= set(NO_NAME)
    if len(distinct) == len(names):
        return
    matters = set(linked or names)
    seen: dict[str, int] = {}
    for row, name in enumerate(names):
        first = seen.setdefault(name, row) if name in distinct else row
        columns = listing.attributes.values() if first != row and name in matters else ()
        if any(values[row] != values[first] for values in columns):
            problem = f"the node {name!r} is also on {table.line(first_row + first)}."
            raise InputError(f"{problem} Keep one row.", table.line(first_row + row))
    listing.set_aside(unused_node_rows=len(names) - len(seen))
    listing.keep_nodes(np.fromiter(seen.values(), int))


def join_node_table(listing: Listing, path: Path, options: ReadOptions) -> None:
    """Give a listing the table's columns in place of its own, and the table's order of nodes."""
    names = listing.names or list(map(str, range(listing.nodes)))
    table = read_node_table(path, options, names)
    listed = table.names or []
    nodes = places_among(names, listed)
    if names and (nodes < 0).all():
        raise InputError(
            f"names none of the network's nodes: it has names like {listed[:3]}, and the network "
            f"like {names[:3]}. Set it to the column of the names.",
            "node_names",
        )
    columns = known_columns(list(table.attributes), options)
    if not ("latent_degrees" in columns if options.unlinked is None else options.unlinked):
        listing.set_aside(unlinked_nodes=(nodes < 0).sum())
        table.keep_nodes(np.flatnonzero(nodes >= 0))
        nodes = nodes[nodes >= 0]
    listing.set_aside(node_columns=len(listing.attributes))
    listing.set_aside(**table.counts)
    absent = np.flatnonzero(np.bincount(nodes[nodes >= 0], minlength=len(names)) == 0)
    renumbered = np.empty(len(names), np.int64)
    renumbered[nodes[nodes >= 0]] = np.flatnonzero(nodes >= 0)
    renumbered[absent] = table.nodes + np.arange(len(absent))
    listing.pairs = renumbered[listing.pairs]
    listing.names = (table.names or []) + [names[node] for node in absent]
    listing.nodes = len(listing.names)
    listing.attributes = {
        title: [*values, *[None] * len(absent)] for title, values in table.attributes.items()
    }
    listing.parameters |= table.parameters
    listing.notes += table.notes
