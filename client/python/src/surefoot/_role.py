"""Reads a role from a class. Only the service checks what its conditions mean."""

import dataclasses
import inspect
import types
import typing
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin, get_type_hints

from surefoot._binding import context_parameter
from surefoot._declare import (
    Action,
    Derived,
    Finish,
    Goal,
    Invariant,
    Objects,
    Retention,
    Sensor,
    Variable,
    declarations,
)
from surefoot._errors import BindingError
from surefoot._values import Json, encode, encode_duration
from surefoot.v1 import role_pb2, value_pb2

_TYPES: dict[object, value_pb2.ValueType] = {
    bool: value_pb2.VALUE_TYPE_BOOL,
    int: value_pb2.VALUE_TYPE_INT,
    float: value_pb2.VALUE_TYPE_DOUBLE,
    str: value_pb2.VALUE_TYPE_STRING,
    Json: value_pb2.VALUE_TYPE_JSON,
}


def role_of(cls: type) -> role_pb2.Role:
    """The role that a class declares. Its annotated public attributes are the state."""
    role = role_pb2.Role(name=cls.__name__)
    for name, hint in _public_hints(cls).items():
        if ClassVar not in (hint, get_origin(hint)):
            _add_variable(role, name, hint, _default(cls, name))
    for attribute, mark in declarations(cls):
        match mark:
            case Goal():
                _add_goal(role, attribute, mark)
            case Derived():
                _add_derived(role, attribute, mark)
            case Invariant():
                role.invariants.append(mark.condition)
            case Finish():
                role.finish = mark.condition
            case Retention():
                encode_duration(mark.time, role.retention)
            case Objects():
                _object_type(role, mark.type, attribute).objects.extend(mark.names)
            case Sensor():
                hint = get_type_hints(mark.method, include_extras=True).get("return")
                _add_variable(role, attribute, hint, None)
            case Action():
                _add_action(role, mark)
    if not role.goals and not role.actions:
        raise BindingError(
            f"{cls.__name__} declares no goal or action; to bind it, give role_file or role_name"
        )
    return role


def _public_hints(cls: type) -> dict[str, Any]:
    """Private annotations are not evaluated: they may name what only a type checker imports."""
    hints: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        public = {k: v for k, v in inspect.get_annotations(base).items() if not k.startswith("_")}
        stand_in = type("_", (), {"__annotations__": public, "__module__": base.__module__})
        hints |= get_type_hints(stand_in, include_extras=True)
    return hints


def _default(cls: type, name: str) -> object:
    field = getattr(cls, "__dataclass_fields__", {}).get(name)
    default = field.default if field else getattr(cls, name, None)
    is_code = callable(default) or inspect.isdatadescriptor(default)
    return None if default is dataclasses.MISSING or is_code else default


def _add_variable(role: role_pb2.Role, name: str, hint: Any, initial: object) -> None:
    details = Variable()
    if get_origin(hint) is Annotated:
        hint, *extras = get_args(hint)
        details = next((extra for extra in extras if isinstance(extra, Variable)), details)
        hint = Json if "json" in extras else hint
    variable = role_pb2.Variable(
        name=name, external=details.external, description=details.description
    )
    if get_origin(hint) is dict:
        key, hint = get_args(hint)
        keys = get_args(key) if get_origin(key) is tuple else [key]
        variable.keys.extend(_object_type(role, each, f"a key of {name}").name for each in keys)
        initial = details.default
    if get_origin(hint) in (typing.Union, types.UnionType):
        choices = [choice for choice in get_args(hint) if choice is not types.NoneType]
        hint = choices[0] if len(choices) == 1 else hint
    if get_origin(hint) is Literal and all(isinstance(each, str) for each in get_args(hint)):
        variable.values.extend(get_args(hint))
        hint = str
    elif isinstance(hint, typing.NewType):
        variable.object_type = _object_type(role, hint, name).name
        hint = str
        if not variable.keys:
            initial = None  # It may name an object that only the instance has.
    if hint not in _TYPES:
        raise BindingError(
            f"{role.name}.{name} is a {hint}, but state is a bool, int, float, str or"
            " surefoot.Json, or a dict of them; if it is not state, begin its name with `_`"
        )
    variable.type = _TYPES[hint]
    if initial is not None:
        encode(name, initial, variable.initial)
    role.state.append(variable)


def _add_goal(role: role_pb2.Role, attribute: str, mark: Goal) -> None:
    for name, hint in mark.each:
        if not isinstance(hint, str):
            _object_type(role, hint, f"{name} of the goal {attribute}")
    role.goals.append(mark.message(attribute))


def _add_derived(role: role_pb2.Role, name: str, mark: Derived) -> None:
    fact = role.derived.add(name=name, value=mark.value, description=mark.description)
    for parameter, hint in mark.parameters.items():
        place = f"the parameter {parameter} of {name}"
        fact.parameters.add(name=parameter, type=_object_type(role, hint, place).name)


def _add_action(role: role_pb2.Role, mark: Action) -> None:
    action = role.actions.add()
    action.CopyFrom(mark.message)
    action.description = inspect.getdoc(mark.method) or ""
    hints = get_type_hints(mark.method)
    context = context_parameter(mark.method)
    for name in list(inspect.signature(mark.method).parameters)[1:]:
        if name != context:
            place = f"the parameter {name} of {action.name}"
            action.parameters.add(name=name, type=_object_type(role, hints.get(name), place).name)


def _object_type(role: role_pb2.Role, hint: Any, place: str) -> role_pb2.ObjectType:
    """The role's entry for a NewType, added along with its ancestors if it is missing."""
    if not isinstance(hint, typing.NewType):
        raise BindingError(f'{place} needs an object type, such as Room = NewType("Room", str)')
    name: str = hint.__name__
    for known in role.types:
        if known.name == name:
            return known
    base = hint.__supertype__
    return role.types.add(
        name=name, parent="" if base is str else _object_type(role, base, place).name
    )
