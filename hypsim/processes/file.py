"""A network that is read, not grown."""

from functools import lru_cache
from pathlib import Path

import attrs

from hypsim.component import one_of, path_field, require_one
from hypsim.errors import InputError, located
from hypsim.io.options import ReadOptions
from hypsim.io.read import EXAMPLES, holds_edges, read_network
from hypsim.network import Network
from hypsim.parts import Parts
from hypsim.processes.base import GrowthProcess
from hypsim.streams import Streams


@attrs.frozen(kw_only=True)
class File(ReadOptions, GrowthProcess):
    """A real network: an edge list, GraphML, GML, or a network that hypsim saved.

    Loops, duplicates, directions and weights are set aside, counted and reported. A column is
    given by its title, or by its number counted from 1.

    path: the file. It may be compressed, as .gz, .bz2 or .xz.
    example: in place of `path`, a network that needs no file: "karate_club", "les_miserables",
        "florentine_families" or "davis_southern_women".
    origin: where to get the files, which is shown if one is missing.
    """

    path: Path | None = path_field()
    example: str | None = attrs.field(
        default=None, validator=attrs.validators.optional(one_of(*EXAMPLES))
    )
    origin: str | None = attrs.field(default=None, metadata={"seeds": False})

    def __attrs_post_init__(self) -> None:
        require_one(self, "path", "example")
        super().__attrs_post_init__()

    def uses(self, parts: Parts) -> frozenset[str]:
        return frozenset()

    def provides(self, parts: Parts) -> frozenset[str]:
        network = self._network()
        has = set(network.node_arrays())
        if self.path is None or holds_edges(self.path):
            has.add("edges")
        if network.model is not None and network.positions is not None:
            has |= {"probabilities", "radii"}
        return frozenset(has)

    def expected_edges(self, parts: Parts) -> float:
        return len(self._network().edges)

    def memory(self, parts: Parts) -> float:
        return super().memory(parts) + 200 * self._network().nodes

    def grow(self, parts: Parts, streams: Streams) -> Network:
        return self._network()

    def _network(self) -> Network:
        versions = []
        for key in ("path", "node_table"):
            if (path := getattr(self, key)) is None:
                continue
            try:
                status = path.expanduser().stat()
            except OSError as error:
                mend = f"Get it from {self.origin}" if self.origin else "Check the path."
                problem = f"cannot be read ({error.strerror}). {mend}"
                raise InputError(problem, f"process.{key}", path) from None
            versions.append((status.st_ino, status.st_size, status.st_ctime_ns))
        return _read(self, tuple(versions))


@lru_cache(maxsize=2)
def _read(file: File, versions: object) -> Network:
    """Read once for all replicas and sweep points, and again if `versions` shows a change."""
    options = {key: getattr(file, key) for key in attrs.fields_dict(ReadOptions)}
    try:
        network = read_network(file.path, example=file.example, **options)
    except InputError as error:
        with located("process" if error.key in options else ""):
            raise
    return network.replace(stage="process", parent=None)
