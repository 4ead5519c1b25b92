"""Random streams, keyed by what they are for rather than by the order of their use."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from hypsim.component import Component


def _canonical(value: Any) -> str:
    """Text that is equal for equal parameters.

    Defaults are left out, so that a new optional key changes no stream. So are paths, so that a
    study can move, and the names that only label a column or a stage.
    """
    if attrs.has(type(value)):
        entries = {
            field.name: text
            for field in attrs.fields(type(value))
            if field.metadata.get("seeds", True)
            and (text := _canonical(getattr(value, field.name))) != _canonical(field.default)
        }
        return (value.type_name() if isinstance(value, Component) else "") + _canonical(entries)
    if isinstance(value, Mapping):
        return _canonical(sorted(f"{key}={_canonical(entry)}" for key, entry in value.items()))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_canonical, value))}]"
    if isinstance(value, np.ndarray):
        return hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
    if isinstance(value, int | np.integer) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if isinstance(value, str | float):
        return str(value)
    return "" if value is None or isinstance(value, Path) else type(value).__name__


def digest(*parameters: Any) -> str:
    """A key for a list of components and plain values. It can start a later list."""
    return hashlib.sha256(_canonical(parameters).encode()).hexdigest()


@attrs.frozen
class Streams:
    """The random streams of one replica.

    `keys` gives each stage the digest of its own and its upstream parameters. So a sweep over a
    later stage leaves the earlier ones as they were.
    """

    seed: int
    replica: int
    keys: Mapping[str, str]

    def rng(self, stage: str = "process", purpose: str = "") -> np.random.Generator:
        """A new generator at the start of a stream. `purpose` tells a stage's streams apart."""
        text = f"{self.seed}/{self.replica}/{self.keys[stage]}/{purpose}"
        return np.random.default_rng(int.from_bytes(hashlib.sha256(text.encode()).digest()))
