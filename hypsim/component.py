"""What every pluggable part has in common: a name, and checked fields."""

import math
import re
from collections.abc import Callable
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import InputError, suggest

Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]


@attrs.frozen(kw_only=True)
class Component:
    """A frozen, keyword-only attrs class. Its fields are its keys, and its docstring its help."""

    kind: ClassVar[str]
    """The scenario table that holds components of this kind."""

    @classmethod
    def type_name(cls) -> str:
        """The `type` that selects this class in a scenario: its name in snake_case."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", cls.__name__).lower()


def number(
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
    infinite: bool = False,
) -> Validator:
    """Validate a real number in a range. None passes where it is the field's default."""
    limits = {"above": above, "at least": at_least, "below": below, "at most": at_most}
    wanted = " and ".join(f"{word} {end:.12g}" for word, end in limits.items() if end is not None)

    def validate(owner: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        if value is None and field.default is None:
            return
        if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
            raise InputError(f"must be a number, not {value!r}.", field.name)
        # NumPy's narrow types would overflow in later arithmetic.
        if isinstance(value, np.generic) and getattr(owner, field.name, None) is value:
            object.__setattr__(owner, field.name, value.item())
        given = float(value)
        if math.isinf(given) and not infinite:
            raise InputError(f"must be finite, not {value}.", field.name)
        if (
            (above is not None and given <= above)
            or (at_least is not None and given < at_least)
            or (below is not None and given >= below)
            or (at_most is not None and given > at_most)
        ):
            raise InputError(f"must be {wanted}, not {value}.", field.name)

    return validate


def whole(*, at_least: int = 0, at_most: int | None = None) -> Validator:
    """Validate an integer in a range. None passes where it is the field's default."""
    in_range = number(at_least=at_least, at_most=at_most)

    def validate(owner: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        if value is not None and not isinstance(value, Integral):
            raise InputError(f"must be a whole number, not {value!r}.", field.name)
        in_range(owner, field, value)

    return validate


def one_of(*choices: str) -> Validator:
    """Validate a word from a fixed list."""

    def validate(_: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        if value not in choices:
            raise InputError(f"cannot be {value!r}. {suggest(str(value), choices)}", field.name)

    return validate


def _frozen_numbers(values: Any, field: "attrs.Attribute[Any]") -> Floats | None:
    if values is None:
        return None
    try:
        array = np.array(values)
    except ValueError:
        raise InputError("must have rows of equal length.", field.name) from None
    if array.dtype.kind not in "iuf" or not array.ndim or not array.size:
        raise InputError("must be a list or an array of numbers.", field.name)
    if not np.isfinite(array).all():
        raise InputError("must hold finite numbers only.", field.name)
    array = array.astype(float, copy=False)
    array.flags.writeable = False
    return array


def numbers_field(default: Any = None) -> Any:
    """A field that takes a list or an array of finite numbers, and keeps a frozen copy."""
    return attrs.field(
        default=default,
        converter=attrs.Converter(_frozen_numbers, takes_field=True),
        eq=attrs.cmp_using(eq=np.array_equal, require_same_type=False),
        hash=False,
    )


def path_field(default: Any = None) -> Any:
    """A field that names an input file. In a scenario it is relative to the scenario file."""
    return attrs.field(default=default, converter=attrs.converters.optional(Path))


def require_one(component: Component, *keys: str) -> None:
    """Refuse a component unless exactly one of these alternative keys is set."""
    if sum(getattr(component, key) is not None for key in keys) != 1:
        raise InputError(f"give exactly one of {' and '.join(keys)}.")
