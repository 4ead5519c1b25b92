"""Bytes to and from files, which may be compressed."""

import bz2
import codecs
import gzip
import lzma
import os
import secrets
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from hypsim.errors import HypsimError, InputError

_COMPRESSION: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
# Higher levels of gzip take several times as long, for a tenth less size.
_PACKERS = {suffix: codec.compress for suffix, codec in _COMPRESSION.items()} | {
    ".gz": partial(gzip.compress, compresslevel=1, mtime=0)
}


def format_suffix(path: Path) -> str:
    """The suffix that names a file's format: in lower case, and under any compression."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSION else path).suffix.lower()


def read_raw(path: Path) -> bytes:
    """A file's bytes, as they are."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.", file=path) from None


def read_bytes(path: Path) -> bytes:
    """A file's bytes, decompressed if its suffix is .gz, .bz2 or .xz."""
    data = read_raw(path)
    codec = _COMPRESSION.get(path.suffix.lower())
    try:
        return codec.decompress(data) if codec else data
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError):
        problem = f"is not a whole {path.suffix} file. Fetch it again, or correct its suffix."
        raise InputError(problem, file=path) from None


def read_utf8(path: Path) -> bytes:
    """The bytes of a UTF-8 file, with no byte-order mark."""
    data = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    try:
        if b"\0" not in data and (data.isascii() or data.decode()):
            return data
    except UnicodeDecodeError:
        pass
    raise InputError(
        "is not UTF-8 text. If it is text, save it again as UTF-8. It may also be compressed or "
        f"binary: a compressed file's name must end in one of {', '.join(_COMPRESSION)}, and the "
        "only binary format is the .npz of a saved network.",
        file=path,
    )


def read_text(path: Path) -> str:
    """A UTF-8 file's text, with no byte-order mark and with plain newlines."""
    return read_utf8(path).decode().replace("\r\n", "\n").replace("\r", "\n")


def write_bytes(path: Path, chunks: Iterable[Any]) -> None:
    """As `write_raw`, but the suffixes .gz, .bz2 and .xz compress."""
    pack = _PACKERS.get(path.suffix.lower())
    write_raw(path, map(pack, chunks) if pack else chunks)


def write_raw(path: Path, chunks: Iterable[Any]) -> None:
    """Write a whole file, or nothing."""
    with replacing(path) as file:
        file.writelines(chunks)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A temporary file that takes the path's place, so that a failure spares an older one."""
    target = path.resolve()
    unfinished = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with unfinished.open("xb") as file:
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    except OSError as error:
        mend = "Check that its folder exists, is writable and has room."
        raise HypsimError(f"{path}: cannot be written ({error.strerror}). {mend}") from None
    finally:
        with suppress(OSError):
            unfinished.unlink()
