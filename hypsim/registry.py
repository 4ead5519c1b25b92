"""Components by name: built in, from installed plugins, and from files."""

import hashlib
import inspect
import sys
import traceback
from abc import ABC
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs
import pluggy

from hypsim.component import Component
from hypsim.errors import ComponentError, InputError, located, suggest
from hypsim.tables import from_table, keys

_PROJECT = "hypsim"
hookimpl = pluggy.HookimplMarker(_PROJECT)


class _Hooks:
    @pluggy.HookspecMarker(_PROJECT)
    def hypsim_components(self) -> Iterable[type[Component]]:  # type: ignore[empty-body]
        """Return the component classes that this plugin offers."""


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """The hook's name is enough, so a forgotten `@hookimpl` cannot hide a plugin."""
        if name == "hypsim_components":
            return super().parse_hookimpl_opts(plugin, name) or {}
        return None


@attrs.frozen
class Entry:
    """A component class, and the package or file that it comes from."""

    cls: type[Component]
    origin: str
    version: str = ""


def defined_in(module: ModuleType) -> list[type[Component]]:
    """The public component classes that a module defines, but for its abstract bases."""
    return [
        cls
        for name, cls in vars(module).items()
        if isinstance(cls, type)
        and issubclass(cls, Component)
        and cls.__module__ == module.__name__
        and not name.startswith("_")
        and ABC not in cls.__bases__
        and not (inspect.isabstract(cls) and cls.__subclasses__())
    ]


def _offered_by(module: ModuleType) -> list[type[Component]]:
    manager = _Manager(_PROJECT)
    manager.add_hookspecs(_Hooks)
    manager.register(module)
    answers = manager.hook.hypsim_components()
    return [cls for answer in answers for cls in answer] if answers else defined_in(module)


def check_class(cls: Any) -> None:
    """Refuse what cannot serve as a component, with the mend."""
    if not (isinstance(cls, type) and issubclass(cls, Component) and hasattr(cls, "kind")):
        raise ComponentError("is not a subclass of one of hypsim's abstract classes.", cls)
    if inspect.isabstract(cls):
        raise ComponentError(
            f"must define {', '.join(sorted(vars(cls)['__abstractmethods__']))}.", cls
        )
    declared = [
        name for name, hint in inspect.get_annotations(cls).items() if "ClassVar" not in str(hint)
    ]
    if declared and "__attrs_attrs__" not in vars(cls):
        raise ComponentError("has fields, so it needs @attrs.frozen(kw_only=True).", cls)


@attrs.frozen
class Registry:
    """An immutable set of components. The `with_` methods return a larger one."""

    entries: tuple[Entry, ...] = ()
    failures: tuple[str, ...] = ()
    """A sentence for each installed plugin that failed to load."""

    def with_classes(
        self, classes: Iterable[type[Component]], origin: str = "Python", version: str = ""
    ) -> "Registry":
        """Add classes, refusing a name that is taken within its kind."""
        entries = {(entry.cls.kind, entry.cls.type_name()): entry for entry in self.entries}
        for cls in classes:
            check_class(cls)
            taken = entries.setdefault((cls.kind, cls.type_name()), Entry(cls, origin, version))
            if taken.cls is not cls:
                raise ComponentError(
                    f"takes the {cls.kind} name {cls.type_name()!r}, which {taken.origin} "
                    "already has. Rename the class, or remove one of the two.",
                    cls,
                )
        return attrs.evolve(self, entries=tuple(entries.values()))

    def with_source(self, source: str, path: Path) -> "Registry":
        """Run a plugin file's text, and add its components."""
        module = ModuleType(f"hypsim_plugin_{path.stem}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module  # attrs resolves annotations through it
        try:
            exec(compile(source, str(path), "exec"), vars(module))
            classes = _offered_by(module)
            extended = self.with_classes(classes, path.name)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" at line {frame.lineno}" for frame in frames if frame.filename == str(path)]
            where = "".join(lines[-1:])
            raise InputError(f"failed to load{where}: {_cause(error)}", file=path) from error
        if not classes:
            mend = "Subclass one of hypsim's abstract classes, and write its abstract methods."
            raise InputError(f"defines no component. {mend}", file=path)
        return extended

    def of_kind(self, kind: str) -> dict[str, Entry]:
        """The components for one scenario table, by type name."""
        return {entry.cls.type_name(): entry for entry in self.entries if entry.cls.kind == kind}

    def build(self, kind: str, table: object, folder: Path = Path(), default: str = "") -> Any:
        """The component that a table describes. `default` is its type when it names none."""
        if not isinstance(table, Mapping):
            raise InputError(f"must be a table with a type, not {table!r}.")
        known = self.of_kind(kind)
        values = dict(table)
        name = values.pop("type", default)
        if not isinstance(name, str) or name not in known:
            problem = f"there is no type {name!r}." if name else "is missing."
            raise InputError(" ".join([problem, suggest(str(name), known), *self.failures]), "type")
        for key in sorted(values.keys() - keys(known[name].cls).keys()):
            others = [repr(other) for other, entry in known.items() if key in keys(entry.cls)]
            if 0 < len(others) <= 3:
                problem = (
                    f"unknown key for the type {name!r}. It is a key of {' and '.join(others)}."
                )
                raise InputError(problem, key)
        for key, field in keys(known[name].cls).items():
            if key in values and isinstance(field.type, type) and issubclass(field.type, Component):
                with located(key):
                    values[key] = self.build(field.type.kind, values[key], folder)
        return from_table(known[name].cls, values, folder)


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _source_hash(module: str) -> str:
    """A plugin that is being written changes more often than its version does."""
    top = sys.modules[module.partition(".")[0]]
    folders = map(Path, getattr(top, "__path__", []))
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    sources = (file.read_bytes() for file in files or [Path(top.__file__ or "")])
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:12]


@cache
def installed() -> Registry:
    """The built-in components, and those of each installed plugin that loads."""
    registry = Registry()
    for point in sorted(entry_points(group=_PROJECT), key=lambda point: point.name != _PROJECT):
        origin, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
        try:
            module = point.load()
            if point.name != _PROJECT:
                version += f"+{_source_hash(point.module)}"
            registry = registry.with_classes(_offered_by(module), origin, version)
        except Exception as error:
            if point.name == _PROJECT:
                raise
            failure = f"The plugin {origin} failed to load ({_cause(error)})."
            registry = attrs.evolve(registry, failures=(*registry.failures, failure))
    return registry
