"""A model as the few named values that Mercator's files, and our GraphML, hold."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from hypsim.arrays import Floats
from hypsim.errors import InputError
from hypsim.kernels.base import ConnectionKernel
from hypsim.kernels.fermi import Fermi
from hypsim.kernels.model import Model, least_positive
from hypsim.registry import installed
from hypsim.spaces.base import Space
from hypsim.spaces.sphere import Sphere
from hypsim.tables import to_table

_STATED = re.compile(r"-\s*([\w^.+ ]+):\s*(.*?)[,;\s]*")
_RADIUS = ("radius_S1", "radius_S^D", "radius")


def stated_parameters(comments: Iterable[str]) -> dict[str, Any]:
    """The values of comments such as `- beta: 1.45`."""
    return {found[1]: found[2] for line in comments if (found := _STATED.fullmatch(line))}


def model_parameters(model: Model) -> dict[str, Any]:
    """The numbers that fix a model, and as JSON any part that is not the S^D model's."""
    values: dict[str, Any] = {"mu": model.mu, "radius": model.radius, "kappa_min": model.kappa_min}
    values = model.kernel.parameters(model.space.dimension) | values
    values = {key: float(value) for key, value in values.items()}
    for part, usual in ((model.space, Sphere), (model.kernel, Fermi)):
        if type(part) is not usual:
            values[part.kind] = json.dumps(to_table(part))
    return values


def stated_parts(parameters: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
    """The space and the kernel, if stated. One that cannot be built is None, and gets a note."""
    parts: dict[str, Any] = {}
    for kind in ("space", "kernel"):
        if not (text := str(parameters.get(kind, ""))).startswith("{"):
            continue
        try:
            parts[kind] = installed().build(kind, json.loads(text))
        except json.JSONDecodeError:
            raise InputError("is not whole. Write the file again.", kind) from None
        except InputError as error:
            parts[kind] = None
            notes.append(
                f"its {kind}, {text}, is unknown ({error}) The arrays are whole, but the network "
                "has no model. Install the plugin to get it."
            )
    return parts


def stated_model(
    parameters: Mapping[str, Any], space: Space, kernel: ConnectionKernel | None, kappa: Floats
) -> Model | None:
    """The model that the parameters describe, or None if they describe none."""
    if "mu" not in parameters or not {"beta", "kernel"} & parameters.keys():
        return None

    def positive(key: str, default: float = 0.0) -> float:
        try:
            if (value := float(parameters.get(key, default))) > 0:
                return value
        except (ValueError, TypeError):
            pass
        raise InputError(f"must be a positive number, not {parameters[key]!r}.", key)

    dimension = parameters.get("dimension", space.dimension)
    if str(dimension) != str(space.dimension):
        raise InputError(
            f"the parameters are for dimension {dimension}, and the positions for dimension "
            f"{space.dimension}. Give two files from one run."
        )
    radius = next((key for key in _RADIUS if key in parameters), "radius")
    model = Model(
        space=space,
        kernel=kernel or Fermi(beta=positive("beta")),
        radius=positive(radius, space.radius(len(kappa))),
        mu=positive("mu"),
    )
    return attrs.evolve(model, kappa_min=positive("kappa_min", least_positive(kappa)))
