"""The launcher. Each command imports what it needs, so that `--help` is quick."""

import os
import sys
import time
import tomllib
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hypsim.cli.embed import embed
from hypsim.errors import HypsimError, InputError

if TYPE_CHECKING:
    from hypsim.registry import Registry

_PATH = click.Path(path_type=Path)


class _Launcher(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (HypsimError, OSError) as error:
            _finish([error])


def _finish(problems: Iterable[Exception], status: int = 0) -> None:
    """Report any problems, and leave with 2 for a mistake in the input, or 1 for another."""
    for problem in problems:
        click.echo(f"Error: {problem}", err=True)
        status = status or (2 if isinstance(problem, InputError) else 1)
    sys.exit(status)


def _print(lines: Iterable[str], err: bool = False) -> None:
    click.echo("\n".join(lines).rstrip(), err=err)


@cache
def announce_compiling() -> None:
    """Say so, if this process has to compile anything."""
    from hypsim.compiled.jit import on_first_compile

    message = "Compiling for this machine. It is done once, and can take a minute."
    on_first_compile(lambda: click.echo(f"{chr(13) * sys.stderr.isatty()}{message}", err=True))


@click.group(cls=_Launcher, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hypsim")
def main() -> None:
    """Simulate networks in hyperbolic space of any dimension.

    To begin: hypsim new quickstart && hypsim run quickstart.toml
    """
    from hypsim.running.executors import ONE_BLAS_THREAD

    os.environ.update(ONE_BLAS_THREAD)


main.add_command(embed)


def _changing(command: Callable[..., None]) -> Callable[..., None]:
    for option in [
        click.option("--unset", multiple=True, metavar="KEY", help="Remove a key or a table."),
        click.option(
            "--set",
            "settings",
            multiple=True,
            metavar="KEY=VALUE",
            help="Change a key, such as space.dimension=2.",
        ),
        click.argument("path", metavar="SCENARIO", type=_PATH),
    ]:
        command = option(command)
    return command


def _changes(settings: Iterable[str], unset: Iterable[str]) -> dict[str, Any]:
    changes: dict[str, Any] = dict.fromkeys(unset)
    for setting in settings:
        key, _, text = (part.strip() for part in setting.partition("="))
        if not key or not text:
            raise InputError(f"needs KEY=VALUE, such as nodes=1000, not {setting!r}.", "--set")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text  # A word needs no quotes, which a shell would strip.
        changes[key.replace('"', "")] = value
    return changes


@main.command()
@_changing
@click.option("--out", type=_PATH, metavar="DIR", help="The output folder. [default: results/NAME]")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use. [default: all]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this dask scheduler's workers.")
@click.option("--overwrite", is_flag=True, help="Delete the folder's earlier results first.")
def run(
    path: Path,
    settings: tuple[str, ...],
    unset: tuple[str, ...],
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    overwrite: bool,
) -> None:
    """Run a scenario, or what is missing of it."""
    from hypsim.cli import summary
    from hypsim.running.executors import dask_workers
    from hypsim.study.reading import read_scenario
    from hypsim.study.runner import default_folder, run_study

    start = time.perf_counter()
    announce_compiling()
    changes = _changes(settings, unset)
    scenario = read_scenario(path, changes)
    out = out or default_folder(path, changes)
    try:
        with nullcontext() if scheduler is None else dask_workers(scheduler) as executor:
            completed = run_study(
                scenario,
                out,
                jobs=jobs,
                executor=executor,
                overwrite=overwrite,
                setup=announce_compiling,
            )
    except KeyboardInterrupt:
        again = "Run it again without --overwrite" if overwrite else "Run it again"
        click.echo(f"\nStopped. Finished tasks are in {out}. {again} to go on.", err=True)
        sys.exit(130)
    _print(summary.summary(completed, out, time.perf_counter() - start))
    if completed.results.failures:
        _print(summary.failures(completed.results, out), err=True)
    _finish(completed.problems, 2 if completed.bad_input else int(bool(completed.results.failures)))


@main.command()
@_changing
def check(path: Path, settings: tuple[str, ...], unset: tuple[str, ...]) -> None:
    """Check a scenario, and show its defaults, tasks and memory."""
    from hypsim.cli.summary import counted
    from hypsim.study.reading import read_scenario
    from hypsim.study.resolving import resolved, to_toml
    from hypsim.study.runner import local_workers

    scenario = read_scenario(path, _changes(settings, unset))
    workers, _ = local_workers(scenario, None, scenario.tasks)
    points = counted(sum(case.size for case in scenario.cases), "point")
    megabytes = max(1, round(scenario.survey.memory / 1e6))
    click.echo(to_toml(resolved(scenario, {}), {}))
    click.echo(f"# {counted(scenario.tasks, 'task')}, at {points}.")
    click.echo(f"# Memory: about {megabytes:,} MB for the largest task; {workers} at a time here.")


def _registry(plugins: Iterable[Path]) -> "Registry":
    from hypsim.running.parcels import registry_with
    from hypsim.textfiles import read_text

    return registry_with(tuple((read_text(path), path) for path in plugins))


_with_plugins = click.option(
    "--plugin", "plugins", multiple=True, type=_PATH, help="Include a plugin file's components."
)


@main.command("list")
@click.argument("kind", required=False)
@_with_plugins
@click.option("--markdown", is_flag=True, help="Write the full reference, as Markdown.")
def list_components(kind: str | None, plugins: tuple[Path, ...], markdown: bool) -> None:
    """List the components, or those of one KIND."""
    from hypsim.cli import reference

    registry = _registry(plugins)
    page = reference.markdown if markdown else reference.listing
    _print(page(registry, reference.kinds_for(kind)))
    for failure in registry.failures:
        click.echo(failure, err=True)


@main.command()
@click.argument("name")
@_with_plugins
def describe(name: str, plugins: tuple[Path, ...]) -> None:
    """Show a component's formula, keys and defaults."""
    from hypsim.cli.reference import description

    _print(description(_registry(plugins), name))


@main.command()
@click.argument("name", required=False)
def new(name: str | None) -> None:
    """Copy a bundled scenario here. With no NAME, list them."""
    from hypsim.study.bundled import bundled, copy_bundled

    if name is None:
        known = bundled()
        for stem, path in known.items():
            comment = path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
            click.echo(f"{stem:<{max(map(len, known))}}  {comment}")
        click.echo("\nCopy one with: hypsim new NAME")
        return
    copied = copy_bundled(name, Path())
    click.echo(f"Wrote {', '.join(map(str, copied))}. Run it with: hypsim run {copied[0]}")


@main.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option(
    "--format",
    "formats",
    multiple=True,
    default=["png"],
    type=click.Choice(["png", "svg", "pdf"], case_sensitive=False),
    help="It can be given several times. [default: png]",
)
@click.option("--scenario", type=_PATH, help="Take the [[plots]] from this file.")
def plot(folder: Path, formats: tuple[str, ...], scenario: Path | None) -> None:
    """Draw the figures again from stored results."""
    from hypsim.study.outputs import replot

    figures, problems = replot(folder, formats, scenario)
    for name in figures:
        click.echo(folder / name)
    _finish(problems)
