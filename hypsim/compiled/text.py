"""Splitting, comparing and joining the cells of a text table.

Cells are packed: cell i is `text[starts[i]:starts[i + 1]]`, and ends with a zero byte.
"""

import numpy as np

from hypsim.arrays import Array, Integers
from hypsim.compiled.jit import inline, jit

_TAB, _NEWLINE, _RETURN, _SPACE, _QUOTE, _ZERO = b'\t\n\r "0'
_MIX = np.uint64(0x9E3779B97F4A7C15)


@inline
def _is_padding(byte: int, separator: int) -> bool:
    return byte == _SPACE or (byte == _TAB and separator != _TAB)


@inline
def _ends_line(byte: int) -> bool:
    return (byte == _NEWLINE) | (byte == _RETURN)


@inline
def _ends_cell(byte: int, separator: int) -> bool:
    return _ends_line(byte) | (byte == separator) | ((byte == _TAB) & (separator == _SPACE))


@inline
def _past_padding(data: Array, at: int, separator: int) -> int:
    while _is_padding(data[at], separator):
        at += 1
    return at


@inline
def _closing_quote(data: Array, at: int, separator: int) -> int:
    """Where the cell that opens with a quote at `at` closes, or 0 if the quote is just a letter."""
    at += 1
    while at < len(data) and (data[at] != _QUOTE or data[at + 1] == _QUOTE):
        at += 1 + (data[at] == _QUOTE)
    if at == len(data):
        return 0
    after = at + 1 if separator == _SPACE else _past_padding(data, at + 1, separator)
    return at if _ends_cell(data[after], separator) else 0


@jit
def split_cells(
    data: Array, separator: int, is_mark: Array
) -> tuple[Array, Integers, Integers, Integers, Integers]:
    """The packed cells, each row's first cell, and where in `data` rows and comments begin.

    `data` ends with a newline. A space as the separator means any run of spaces and tabs.
    Cell 0 is empty and in no row. Rows with nothing in them are left out.
    """
    lines, cells = 1, 2
    for at in range(len(data)):
        lines += _ends_line(data[at])
        cells += _ends_cell(data[at], separator)
    text = np.zeros(len(data) + 1, np.uint8)
    starts = np.zeros(cells, np.int64)
    rows = np.empty(lines, np.int64)
    offsets = np.empty(lines, np.int64)
    comments = np.empty(lines, np.int64)
    at = row = comment = 0
    cell = size = starts[1] = 1
    while at < len(data):
        at = _past_padding(data, at, separator)
        rows[row], offsets[row] = cell, at
        if is_mark[data[at]]:
            comments[comment] = at
            comment += 1
        else:
            more = not _ends_line(data[at])
            while more:
                close = _closing_quote(data, at, separator) if data[at] == _QUOTE else 0
                if close:
                    at += 1
                    while at < close:
                        text[size] = data[at]
                        size += 1
                        at += 1 + (data[at] == _QUOTE)
                    at = _past_padding(data, close + 1, separator)
                elif separator == _SPACE and is_mark[data[at]] and _ends_cell(data[at + 1], _SPACE):
                    break
                else:
                    while not _ends_cell(data[at], separator):
                        text[size] = data[at]
                        size += 1
                        at += 1
                    while _is_padding(text[size - 1], separator):
                        size -= 1
                text[size] = 0
                size += 1
                cell += 1
                starts[cell] = size
                parted = data[at] == separator
                at = _past_padding(data, at + parted, separator)
                more = not _ends_line(data[at]) or (parted and separator != _SPACE)
        while not _ends_line(data[at]):
            at += 1
        at += 1
        if size - starts[rows[row]] > cell - rows[row]:
            row += 1
        else:
            cell = rows[row]
            size = starts[cell]
    rows[row] = cell
    return text[:size], starts[: cell + 1], rows[: row + 1], offsets[:row], comments[:comment]


@jit
def column_cells(rows: Integers, columns: Integers) -> Integers:
    """Each row's cells in some columns, or cell 0 where the row is too short."""
    cells = np.empty((len(rows) - 1, len(columns)), np.int64)
    for row in range(len(cells)):
        for place, column in enumerate(columns):
            cell = rows[row] + column
            cells[row, place] = cell if cell < rows[row + 1] else 0
    return cells


@jit
def numbered_lines(pairs: Integers, glue: Array, cuts: Integers) -> Array:
    """Pairs in decimal digits. `glue`, cut in three, goes before, between and after each."""
    lines = np.empty(len(pairs) * (len(glue) + 40), np.uint8)
    size = np.uint64(len(lines))
    one, ten = np.uint64(1), np.uint64(10)
    # From the end backwards, because digits come lowest first.
    for row in range(len(pairs) - 1, -1, -1):
        for piece in range(2, -1, -1):
            for at in range(cuts[piece + 1] - 1, cuts[piece] - 1, -1):
                size -= one
                lines[size] = glue[at]
            value = np.uint64(pairs[row, max(piece - 1, 0)])
            while piece:
                size -= one
                lines[size] = value % ten + np.uint64(_ZERO)
                value //= ten
                if not value:
                    break
    return lines[size:]


@jit
def join_cells(text: Array, starts: Integers, cells: Integers, trim: int) -> Array:
    """These cells end to end, each without its last `trim` bytes."""
    size = 0
    for cell in cells:
        size += starts[cell + 1] - starts[cell] - trim
    joined = np.empty(size, np.uint8)
    size = 0
    for cell in cells:
        for at in range(starts[cell], starts[cell + 1] - trim):
            joined[size] = text[at]
            size += 1
    return joined


@jit
def whole_numbers(text: Array, starts: Integers, cells: Integers) -> Integers:
    """The cells as numbers, up to the first that is not plain digits with no leading zero."""
    values = np.empty(len(cells), np.int64)
    for index, cell in enumerate(cells):
        start, stop = starts[cell], starts[cell + 1] - 1
        plain = 0 < stop - start < 19 and (text[start] != _ZERO or stop - start == 1)
        value = 0
        for at in range(start, stop):
            digit = np.int64(text[at]) - _ZERO
            plain &= 0 <= digit <= 9
            value = 10 * value + digit
        if not plain:
            return values[:index]
        values[index] = value
    return values


@jit
def rank_values(values: Integers, cells: Integers, largest: int) -> tuple[Integers, Integers]:
    """Turn each cell's value into its rank among the distinct ones, and give a cell of each."""
    ranks = np.zeros(largest + 1, np.int64)
    for index, value in enumerate(values):
        ranks[value] = cells[index] + 1
    samples = np.empty(largest + 1, np.int64)
    count = 0
    for value in range(largest + 1):
        if ranks[value]:
            samples[count], ranks[value] = ranks[value] - 1, count
            count += 1
    if count <= largest:
        for index, value in enumerate(values):
            values[index] = ranks[value]
    return values, samples[:count]


@inline
def _same(text: Array, first: int, second: int) -> bool:
    while text[first] == text[second] and text[first]:
        first += 1
        second += 1
    return text[first] == text[second]


@jit
def cell_keys(text: Array, starts: Integers, cells: Integers) -> Array:
    """Up to 7 bytes are their own key. Longer cells get a hash, with the top bit set."""
    keys = np.empty(len(cells), np.uint64)
    for index, cell in enumerate(cells):
        key = np.uint64(0)
        for at in range(starts[cell], starts[cell + 1] - 1):
            if key >> np.uint64(56):
                key = (key ^ (key >> np.uint64(29))) * _MIX
            key = ((key << np.uint64(8)) | (key >> np.uint64(56))) ^ np.uint64(text[at])
        keys[index] = key | np.uint64(starts[cell + 1] - starts[cell] > 8) << np.uint64(63)
    return keys


@jit
def number_cells(
    text: Array, starts: Integers, cells: Integers, keys: Array, bits: int
) -> tuple[Integers, Integers]:
    """Number the distinct cells as they appear: each cell's number, and each number's first cell.

    It stops early, with fewer numbers than cells, if a table of 2^bits slots gets half full.
    """
    slots = np.zeros((1 << bits, 2), np.uint64)  # A key, and its number plus one.
    codes = np.empty(len(cells), np.int64)
    firsts = np.empty(1 << (bits - 1), np.int64)
    count = 0
    for index, key in enumerate(keys):
        slot = np.int64(((key ^ (key >> np.uint64(29))) * _MIX) >> np.uint64(64 - bits))
        while slots[slot, 1]:
            if slots[slot, 0] == key and (
                not key >> np.uint64(63)
                or _same(text, starts[firsts[np.int64(slots[slot, 1]) - 1]], starts[cells[index]])
            ):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot, 1]:
            if count == len(firsts):
                return codes[:index], firsts
            firsts[count] = cells[index]
            count += 1
            slots[slot, 0], slots[slot, 1] = key, count
        codes[index] = np.int64(slots[slot, 1]) - 1
    return codes, firsts[:count]
