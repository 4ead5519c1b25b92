"""Results made by hand, and ways to read a figure back."""

import io
import itertools

import pandas as pd
from matplotlib.text import Text

from hypsim.plots.style import save_figure
from hypsim.results import Results


def swept(sweep, measure, replicas=3):
    """The results of `measure(*sweep values, replica)`, which gives its columns by name."""
    rows, arrays = [], {}
    for row, point in enumerate(itertools.product(*sweep.values(), range(replicas))):
        rows.append(dict(zip([*sweep, "replica"], point, strict=True)))
        for name, value in measure(*point).items():
            if isinstance(value, int | float):
                rows[-1][name] = value
            else:
                arrays.setdefault(name, {})[row] = value
    return Results(table=pd.DataFrame(rows), arrays=arrays, seed=1, keys=tuple(sweep))


def words(figure):
    """All the text in a figure."""
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def rendered(figure, format="svg"):
    save_figure(figure, buffer := io.BytesIO(), format)
    return buffer.getvalue()
