"""The errors that hypsim raises on purpose."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


class HypsimError(Exception):
    """A failure whose message is written for the user, and needs no traceback."""


class InputError(HypsimError, ValueError):
    """A mistake in the user's input, with the key and the file that hold it."""

    def __init__(self, message: str, key: str = "", file: object = "") -> None:
        super().__init__(message)
        self.message, self.key, self.file = message, key, str(file)

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.file, self.key, self.message]))


class ComponentError(HypsimError):
    """A component broke its contract."""

    def __init__(self, message: str, component: object = None) -> None:
        if component is not None:
            culprit = component if isinstance(component, type) else type(component)
            message = f"{culprit.__name__} (from {culprit.__module__}) {message}"
        super().__init__(message)


@contextmanager
def located(key: str = "", file: object = "") -> Iterator[None]:
    """Add the enclosing table's key, and the file, to any InputError raised inside."""
    try:
        yield
    except InputError as error:
        error.key = ".".join(filter(None, [key, error.key]))
        error.file = error.file or str(file)
        raise


def refuse_unknown(keys: Iterable[str], known: Collection[str]) -> None:
    """Raise InputError for the first key that is not a known one."""
    for key in keys:
        if key not in known:
            raise InputError(f"unknown key. {suggest(key, known)}", key)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of the choices, or else all of them."""
    known = sorted(choices)
    if near := difflib.get_close_matches(word.lower(), known, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(known)}." if known else "Remove it."
