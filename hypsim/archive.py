"""The stored form of a network: a zip of NumPy arrays with a JSON header, and no pickle."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hypsim.arrays import Array
from hypsim.errors import InputError
from hypsim.textfiles.disk import replacing

FORMAT = "hypsim network"
VERSION = 1


def write_archive(path: Path, stages: list[Any], arrays: Mapping[str, Array]) -> None:
    """Store each stage's description, and all arrays by name."""
    # Text goes in the header: NumPy pads each string to the longest, or else pickles them.
    text = {key: array.tolist() for key, array in arrays.items() if array.dtype.kind in "OUT"}
    header = json.dumps({"format": FORMAT, "version": VERSION, "stages": stages, "text": text})
    numeric = {key: array for key, array in arrays.items() if key not in text}
    numeric["header"] = np.frombuffer(header.encode(), dtype=np.uint8)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **numeric)


def read_archive(path: Path) -> tuple[list[Any], dict[str, Array]]:
    """Each stage's description, and all arrays by name."""
    try:
        with path.open("rb") as raw, np.load(raw, allow_pickle=False) as file:
            arrays = dict(file)
        header = json.loads(arrays.pop("header").tobytes())
        version = header["version"]
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", file=path) from None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError("is not a whole file from Network.save.", file=path) from None
    if version > VERSION:
        raise InputError(f"has the newer format {version}. Upgrade hypsim.", file=path)
    text = {key: np.array(values, dtype=object) for key, values in header["text"].items()}
    return header["stages"], arrays | text
