"""The command that embeds one network."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hypsim.errors import InputError

if TYPE_CHECKING:
    from hypsim.network import Network

_FILE = click.Path(path_type=Path)


def _columns(_: object, __: object, given: tuple[str, str] | None) -> list[int | str] | None:
    return given and [int(column) if column.isdecimal() else column for column in given]


@click.command()
@click.argument("edges", type=_FILE)
@click.option("--out", type=_FILE, required=True, metavar="FILE", help="Where to write the result.")
@click.option("--dimension", type=int, metavar="D", help="The sphere's dimension. [default: 1]")
@click.option("--beta", type=float, metavar="B", help="Hold β at this value. [default: inferred]")
@click.option("--steps", type=int, metavar="N", help="Steps of the ascent. [default: 500]")
@click.option("--seed", type=click.IntRange(0), metavar="S", help="[default: drawn, and shown]")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use. [default: all]")
@click.option("--validation", type=_FILE, metavar="FIGURE", help="Draw it against its twins.")
@click.option("--overwrite", is_flag=True, help="Replace output files that exist.")
@click.option("--columns", nargs=2, callback=_columns, help="Two titles, or numbers from 1.")
@click.option("--separator", help="space, tab, comma, semicolon or pipe. [default: found]")
@click.option("--header", type=int, metavar="N", help="Rows above the edges. [default: found]")
@click.option("--comments", default="#%", show_default=True, help="What starts a comment line.")
def embed(
    edges: Path,
    out: Path,
    dimension: int | None,
    beta: float | None,
    steps: int | None,
    seed: int | None,
    jobs: int | None,
    validation: Path | None,
    overwrite: bool,
    **reading: Any,
) -> None:
    """Infer a network's positions on S^D, its latent degrees, β and μ.

    FILE's suffix sets its format: .inf_coord (Mercator's), .graphml, .npz, or a table whose name
    ends in nodes.csv.
    """
    from hypsim.cli.main import announce_compiling
    from hypsim.io.read import read_network
    from hypsim.io.write import check_writable, write_network
    from hypsim.machine import thread_limit
    from hypsim.plots.pictures import draw
    from hypsim.plots.style import save_figure
    from hypsim.plots.validation import Validation
    from hypsim.simulation import draw_seed
    from hypsim.transforms.embed import embed as embed_network

    announce_compiling()
    given: dict[str, Any] = {"dimension": dimension, "beta": beta, "steps": steps}
    keys = {key: value for key, value in given.items() if value is not None}
    seed = draw_seed() if seed is None else seed
    out, validation = out.expanduser(), validation and validation.expanduser()
    _check_outputs(edges.expanduser(), out, validation, overwrite)
    with thread_limit(jobs):
        network = read_network(edges, **reading)
        check_writable(network, out)
        for note in network.notes:
            click.echo(note, err=True)
        embedded = embed_network(network, seed=seed, **keys)
        write_network(embedded, out)
        for name, value in (_facts(embedded) | {"seed": seed, "written to": out}).items():
            click.echo(f"{name:<11}{value}")
        if validation:
            save_figure(draw(embedded, Validation()), validation)


def _facts(network: "Network") -> dict[str, object]:
    import numpy as np

    from hypsim.observables.fit import LogLikelihood
    from hypsim.observables.routing import GreedyRouting

    model, rng = network.geometry()[0], np.random.default_rng(0)
    dimension = model.space.dimension
    return {
        "nodes": f"{network.nodes:,}",
        "edges": f"{len(network.edges):,}",
        "dimension": dimension,
        "beta": f"{model.kernel.parameters(dimension)['beta']:.4g}",
        "mu": f"{model.mu:.4g}",
        "log loss": f"{LogLikelihood().measure(network, rng)['log_loss']:.3f} an edge",
        "routing": f"{GreedyRouting().measure(network, rng)['']:.1%} delivered",
    }


def _check_outputs(edges: Path, out: Path, figure: Path | None, overwrite: bool) -> None:
    from hypsim.io.write import holds_nodes
    from hypsim.plots.style import FORMATS

    if figure and (figure.suffix[1:].lower() not in FORMATS or not figure.parent.is_dir()):
        wanted = f"must end in .{', .'.join(FORMATS)}, and lie in a folder that exists."
        raise InputError(wanted, "--validation", figure)
    for path in filter(None, [out, figure]):
        if path.exists() and edges.exists() and path.samefile(edges):
            raise InputError("is the input too. Choose another name.", file=path)
        if path.exists() and not overwrite:
            raise InputError("exists. Choose another name, or add --overwrite.", file=path)
    if not holds_nodes(out):
        mend = "End its name in .inf_coord, .graphml, .npz or nodes.csv."
        raise InputError(f"would not hold the positions. {mend}", file=out)
