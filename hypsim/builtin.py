"""Registers the built-in components, through the same hook as any plugin."""

import importlib
import pkgutil

from hypsim.component import Component
from hypsim.registry import defined_in, hookimpl

_PACKAGES = "spaces layouts degrees kernels processes transforms observables plots".split()  # noqa: SIM905


@hookimpl
def hypsim_components() -> list[type[Component]]:
    packages = [importlib.import_module(f"hypsim.{name}") for name in _PACKAGES]
    return [
        cls
        for package in packages
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
        for cls in defined_in(importlib.import_module(module.name))
    ]
