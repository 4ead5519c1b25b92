"""Compiling with numba, with a disk cache that cannot go stale."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHE_ROOT = Path(numba.config.CACHE_DIR or user_cache_dir("hypsim"))


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module of this package, and of those that it imports.

    Numba's own key covers only the caller's file, and so keeps a changed callee's old code.
    """
    source = Path(__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
    imported = re.findall(r"^from hypsim\.compiled\.(\w+) import", source, flags=re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_fingerprint, imported)]).encode()).hexdigest()


def _compile(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", **options)
    module = function.__module__.rpartition(".")[2]
    users_choice = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_CACHE_ROOT / f"{module}-{_fingerprint(module)[:16]}")
    try:
        with suppress(RuntimeError):  # With no writable folder, each process compiles anew.
            dispatcher.enable_caching()
    finally:
        numba.config.CACHE_DIR = users_choice
    return cast(Function, dispatcher)


def jit(function: Function) -> Function:
    """Compile a function that releases the GIL."""
    return _compile(function)


def fast_jit(function: Function) -> Function:
    """As `jit`, but sums may be reordered, which lets their loops use vector instructions."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inline(function: Function) -> Function:
    """Compile a small helper of other compiled functions. It cannot allocate arrays."""
    # Without the runtime, passing an array costs no atomic reference count.
    return cast(Function, numba.njit(function, error_model="numpy", forceinline=True, _nrt=False))


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` once, if anything has to be compiled rather than loaded."""
    once = cache(announce)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            once()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
