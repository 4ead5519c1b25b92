"""Reading pairs that are already in memory: an array, a list or a pandas DataFrame."""

from typing import Any

import numpy as np

from hypsim.errors import InputError
from hypsim.io.cells import NO_NAME
from hypsim.io.edge_headers import chosen_ends, titled_ends
from hypsim.io.graph_objects import distinct_names
from hypsim.io.listing import Listing
from hypsim.io.options import ReadOptions


def holds_pairs(source: Any) -> bool:
    return isinstance(source, list | tuple | np.ndarray) or hasattr(source, "iloc")


def read_pairs(source: Any, options: ReadOptions) -> Listing:
    import pandas as pd

    try:
        frame = pd.DataFrame(source)
    except (ValueError, TypeError):
        raise InputError("the source is not a table. Give a pair of nodes in each row.") from None
    if frame.empty:
        return Listing(nodes=0, names=None)
    ends = frame.iloc[:, _end_columns(frame, options)]
    whole = ~(ends.isna() | ends.isin(NO_NAME)).to_numpy().any(axis=1)
    # A common type for unlike columns would round large whole numbers.
    cells = ends.to_numpy(object if ends.dtypes.nunique() > 1 else None)[whole]
    codes, found = pd.factorize(cells.ravel())
    keys = [int(k) if isinstance(k, float) and k.is_integer() else k for k in found.tolist()]
    listing = Listing(nodes=len(keys), names=distinct_names(keys), pairs=codes.reshape(-1, 2))
    if all(isinstance(key, int | np.integer) for key in keys):
        listing.keep_nodes(np.argsort(keys))
    listing.set_aside(incomplete_rows=(~whole).sum(), weights=(frame.shape[1] > 2) * whole.sum())
    return listing


def _end_columns(frame: Any, options: ReadOptions) -> list[int]:
    titles = list(map(str, frame.columns))
    if options.columns:
        return chosen_ends(options.columns, titles, len(titles))
    if titled := titled_ends(titles):
        return titled
    if len(titles) != 2:
        raise InputError(
            f"the table has the shape {frame.shape}. Give a pair of nodes in each row, or set "
            "columns to the two that hold them. Give an adjacency matrix as a scipy.sparse array.",
            "columns",
        )
    return [0, 1]
