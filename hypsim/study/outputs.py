"""The files that are made from stored results: tables, figures and the report."""

import base64
import io
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hypsim.errors import ComponentError, HypsimError, InputError, located
from hypsim.io.cells import as_cells
from hypsim.plots.base import Plot
from hypsim.registry import installed
from hypsim.results import Results
from hypsim.study.folder import SCENARIO, Folder, locked
from hypsim.study.loading import load_results
from hypsim.study.reading import parse, read_plots, read_scenario
from hypsim.study.scenario import Scenario, stems
from hypsim.study.sweep import plain
from hypsim.textfiles import read_text

if TYPE_CHECKING:
    import pandas as pd

_REPORTED_ROWS = 500


def write_outputs(
    folder: Folder, scenario: Scenario, results: Results
) -> tuple[list[str], list[Exception]]:
    """Write them all. Gives the figures' files, and why any other could not be drawn."""
    import pandas as pd

    folder.write("results.csv", _csv(results.table))
    if results.failures:
        folder.write("failures.csv", _csv(pd.DataFrame(results.failures)))
    else:
        (folder.path / "failures.csv").unlink(missing_ok=True)
    plots = scenario.plots if len(results.table) else ()
    images, problems = _draw(folder, plots, results, ["png"])
    folder.write("report.html", _report(folder, scenario, results, images, problems))
    return list(images), problems


def replot(
    path: Path, formats: Sequence[str], source: Path | None = None
) -> tuple[list[str], list[Exception]]:
    """Draw a folder's figures again, or those of another scenario file, from what is stored."""
    with locked(path, create=False) as folder:
        source = source or path / SCENARIO
        with located(file=source):
            try:
                plots = read_plots(parse(read_text(source)), installed(), source.parent)
            except InputError:  # Plugins' code runs only if a plot may come from it.
                plots = read_scenario(source).plots
        if not plots:
            raise InputError("has no [[plots]]. Add one.", file=source)
        images, problems = _draw(folder, plots, load_results(path), formats)
        return list(images), problems


def _draw(
    folder: Folder, plots: Sequence[Plot], results: Results, formats: Sequence[str]
) -> tuple[dict[str, bytes], list[Exception]]:
    images: dict[str, bytes] = {}
    problems: list[Exception] = []
    for stem, plot in stems(plots).items():
        from hypsim.plots.style import save_figure

        try:
            with located(f"plots.{stem}"):
                figure = plot.draw(results)
            for suffix in formats:
                save_figure(figure, buffer := io.BytesIO(), suffix)
                images[f"figures/{stem}.{suffix}"] = buffer.getvalue()
        except HypsimError as error:
            problems.append(error)
        except Exception as error:
            problems.append(ComponentError(f"could not draw {stem}: {error!r}", plot))
    for name, content in images.items():
        folder.write(name, content)
    return images, problems


def _csv(table: "pd.DataFrame") -> bytes:
    quoted = cache(lambda text: as_cells([text])[0])

    def cell(value: Any) -> str:
        return quoted(value) if isinstance(value, str) else "" if value != value else str(value)

    buffer = io.BytesIO()
    for row in chain([table.columns], table.itertuples(index=False, name=None)):
        buffer.write(f"{','.join(map(cell, row))}\n".encode())
    return buffer.getvalue()


def digest_of(results: Results, rows: int) -> tuple[list[str], list[list[str]], int]:
    """The means as text: a header, the first rows with "mean ± half-width", and the rows left."""
    import pandas as pd

    def shown(mean: float, high: float) -> str:
        if pd.isna(mean):
            return ""
        text = f"{mean:.0f}" if 1e4 <= abs(mean) < 1e12 else f"{mean:.4g}"
        return (
            f"{text} ± {float(f'{high - mean:.2g}'):g}" if high - mean > 1e-9 * abs(mean) else text
        )

    means = results.means()
    cells = [
        ["" if pd.isna(row[key]) else str(plain(row[key])) for key in (*results.keys, "replicas")]
        + [shown(row[name], row[f"{name}.high"]) for name in results.measured]
        for row in means.head(rows).to_dict("records")
    ]
    return [*results.keys, "replicas", *results.measured], cells, len(means) - len(cells)


def _report(
    folder: Folder,
    scenario: Scenario,
    results: Results,
    images: dict[str, bytes],
    problems: list[Exception],
) -> str:
    import jinja2

    loader = jinja2.PackageLoader("hypsim.study", "")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    header, cells, hidden = digest_of(results, _REPORTED_ROWS)
    return pages.get_template("report.html").render(
        title=folder.path.resolve().name,
        summary=scenario.summary,
        results=results,
        problems=problems,
        images={Path(name).stem: base64.b64encode(png).decode() for name, png in images.items()},
        header=header,
        cells=cells,
        hidden=hidden,
        scenario=read_text(folder.path / SCENARIO),
        runs=folder.store.provenance(),
    )
