"""Between Python's values and the API's."""

import json
import math
import numbers
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Annotated, Any

from google.protobuf import duration_pb2

from surefoot.v1 import role_pb2, value_pb2

Value = bool | int | float | str | list[Any] | dict[str, Any] | None
"""A variable's value. None is unknown, and lists and dicts are `json` data."""

Json = Annotated[Any, "json"]
"""The annotation of a `json` variable: any data that `json.dumps` takes."""

Duration = float | timedelta
"""A number is seconds."""

State = dict[str, Value]
"""Values by flat name, such as `ammo` or `distance[hall, lab]`."""

_LONGEST_SECONDS = 100 * 365 * 86400  # For an infinite time.
_TYPES = {
    "json_value": value_pb2.VALUE_TYPE_JSON,
    "bool_value": value_pb2.VALUE_TYPE_BOOL,
    "int_value": value_pb2.VALUE_TYPE_INT,
    "double_value": value_pb2.VALUE_TYPE_DOUBLE,
    "string_value": value_pb2.VALUE_TYPE_STRING,
}


def encode(name: str, value: object, out: value_pb2.Value) -> None:
    if isinstance(value, bool):
        out.bool_value = value
    elif isinstance(value, str):
        out.string_value = value
    elif isinstance(value, int | numbers.Integral):
        if not -(2**63) <= int(value) < 2**63:
            raise ValueError(f"{name} does not fit in 64 bits")
        out.int_value = int(value)
    elif isinstance(value, float | numbers.Real):
        out.double_value = float(value)
    elif isinstance(value, list | tuple | dict):
        try:
            out.json_value = json.dumps(value, allow_nan=False, separators=(",", ":"))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name} is not JSON data: {error}") from None
    elif value is not None:
        kind = type(value).__name__
        raise TypeError(f"{name} is a {kind}, not a bool, int, float, str, list, dict or None")


def encode_state(state: Mapping[str, object], out: Mapping[str, value_pb2.Value]) -> None:
    """`out` is a message's map, in which looking a name up adds it."""
    for name, value in state.items():
        encode(name, value, out[name])


def decode(value: value_pb2.Value) -> Value:
    kind = value.WhichOneof("kind")
    found = getattr(value, kind) if kind else None
    return json.loads(value.json_value) if kind == "json_value" else found


def decode_state(state: Mapping[str, value_pb2.Value]) -> State:
    return {name: decode(state[name]) for name in state}


def can_hold(variable: role_pb2.Variable, value: object) -> bool:
    """Whether a value is of the variable's type. One that is not would spoil a whole report."""
    kind = variable.type or _TYPES.get(variable.initial.WhichOneof("kind") or "")
    if kind == value_pb2.VALUE_TYPE_JSON:
        json.dumps(value, allow_nan=False)  # It raises the reason.
        return True
    if isinstance(value, bool):
        return kind == value_pb2.VALUE_TYPE_BOOL
    if isinstance(value, str):
        allowed = not variable.values or value in variable.values
        return allowed and kind in (value_pb2.VALUE_TYPE_STRING, None)
    if isinstance(value, numbers.Integral):
        is_number = kind in (value_pb2.VALUE_TYPE_INT, value_pb2.VALUE_TYPE_DOUBLE)
        return is_number and -(2**63) <= int(value) < 2**63
    if isinstance(value, numbers.Real):
        number = float(value)
        if kind == value_pb2.VALUE_TYPE_INT:
            return number.is_integer() and abs(number) < 2**63
        return kind == value_pb2.VALUE_TYPE_DOUBLE and math.isfinite(number)
    return value is None


def seconds_in(duration: Duration) -> float:
    return duration.total_seconds() if isinstance(duration, timedelta) else duration


def encode_duration(duration: Duration | None, out: duration_pb2.Duration) -> None:
    if isinstance(duration, str):
        raise TypeError(f"{duration!r} is no time; give seconds or a timedelta")
    if duration is not None:
        out.FromNanoseconds(round(min(seconds_in(duration), _LONGEST_SECONDS) * 1e9))


def listed(names: Sequence[str]) -> Sequence[str]:
    """A lone string is one name, and not a sequence of letters."""
    return [names] if isinstance(names, str) else names


def flat_name(variable: str, key: object) -> str:
    """A key that names no object is left for the service to refuse."""
    return f"{variable}[{', '.join(map(_key_text, key if isinstance(key, tuple) else (key,)))}]"


def _key_text(key: object) -> str:
    return key if isinstance(key, str) else repr(key)


def variable_of(name: str) -> str:
    return name.partition("[")[0]


def key_of(name: str) -> str | tuple[str, ...]:
    """An entry's key as a dict has it: a tuple if there are several objects."""
    keys = name.partition("[")[2][:-1].split(", ")
    return keys[0] if len(keys) == 1 else tuple(keys)


def enum_name(enum: Any, number: int) -> Any:
    """An enum value's name without its prefix, or "UNSPECIFIED" for one newer than this package."""
    values = enum.DESCRIPTOR.values_by_number
    prefix = values[0].name.removesuffix("UNSPECIFIED")
    return values.get(number, values[0]).name.removeprefix(prefix)


def enum_number(enum: Any, name: str) -> Any:
    """The reverse of `enum_name`, in any letter case."""
    numbers_by_name = {enum_name(enum, number): number for number in enum.values() if number}
    try:
        return numbers_by_name[name.upper().replace("-", "_")]
    except KeyError:
        choices = ", ".join(numbers_by_name)
        raise ValueError(f"{name!r} is not a {enum.DESCRIPTOR.name}; use {choices}") from None
