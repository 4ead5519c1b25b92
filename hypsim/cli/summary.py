"""What the launcher prints about a run."""

from collections.abc import Iterator
from pathlib import Path

from hypsim.results import Results
from hypsim.study.outputs import digest_of
from hypsim.study.runner import Completed
from hypsim.study.scenario import described

_ROWS = 12
_COLUMNS = 8


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summary(completed: Completed, out: Path, seconds: float) -> Iterator[str]:
    results = completed.results
    reused = len(results.table) + results.unfinished - completed.ran
    stored = f", and found {reused:,} stored" if reused else ""
    yield f"Ran {counted(completed.ran, 'task')} in {seconds:.1f} s{stored}. Seed: {results.seed}."
    if results.measured:
        yield ""
        yield from _table(results)
    yield ""
    yield from (f"Note: {note}" for note in results.notes)
    if completed.unlisted:
        yield (
            f"Note: the store keeps {counted(completed.unlisted, 'task')} that this scenario "
            "does not ask for."
        )
    yield f"Table:    {out / 'results.csv'}"
    yield f"Report:   {out / 'report.html'}"
    yield from (f"Figure:   {out / name}" for name in completed.figures)
    if (out / "networks").is_dir():
        yield f"Networks: {out / 'networks'}"


def _table(results: Results) -> Iterator[str]:
    header, cells, hidden = digest_of(results, _ROWS)
    if results.keys:
        rows = [row[: len(results.keys) + _COLUMNS] for row in [header, *cells]]
    else:
        rows = [list(pair) for pair in zip(header, *cells, strict=True)][1:]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
    if hidden:
        yield f"  … and {counted(hidden, 'more point')}"
    if results.keys and (columns := len(header) - len(rows[0])):
        yield f"  … and {counted(columns, 'more column')}"
    if any("±" in cell for row in rows for cell in row):
        yield "  (means over the replicas, with 95% confidence intervals)"


def failures(results: Results, out: Path) -> Iterator[str]:
    """The first few causes, each with the first task that it stopped."""
    yield f"{counted(len(results.failures), 'task')} failed. See {out / 'failures.csv'}."
    first = {failure["cause"]: failure for failure in reversed(results.failures[:1000])}
    for failure in [each for each in results.failures[:1000] if first[each["cause"]] is each][:3]:
        task = {key: failure[key] for key in (*results.keys, "replica") if key in failure}
        yield f"  {described(task)}: {failure['cause']}"
