"""Ties a role's names to an object's attributes."""

import inspect
import operator
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from types import MethodType
from typing import Any, cast

from surefoot._declare import Action, declarations
from surefoot._errors import BindingError
from surefoot._values import State, Value, flat_name, key_of
from surefoot.v1 import role_pb2, value_pb2


class Field:
    """A variable that is kept in an attribute. Changes are found by comparing it with a copy."""

    def __init__(self, subject: object, attribute: str, variable: str) -> None:
        self._subject = subject
        self._attribute = attribute
        self._variable = variable
        self._copy: Any = None

    def take_changes(self, changes: State) -> None:
        """Adds what the agent has changed since the previous call."""
        value = getattr(self._subject, self._attribute, None)
        if value != self._copy:
            changes[self._variable] = self._copy = value

    def set(self, name: str, value: Value) -> None:
        """Writes a value from the service, which is no change of the agent's."""
        setattr(self._subject, self._attribute, value)
        self._copy = value


class KeyedField(Field):
    """A keyed variable that is kept in a dict. An absent entry is unknown."""

    def __init__(self, subject: object, attribute: str, variable: str) -> None:
        super().__init__(subject, attribute, variable)
        self._copy = {}
        entries = getattr(subject, attribute, None)
        # A dict on the class would be shared by all its objects.
        if entries is None or entries is getattr(type(subject), attribute, None):
            setattr(subject, attribute, dict(entries or {}))

    def take_changes(self, changes: State) -> None:
        entries = getattr(self._subject, self._attribute)
        if entries == self._copy:
            return
        if not isinstance(entries, Mapping):
            raise TypeError(f"{self._variable} has keys, but is a {type(entries).__name__}")
        keys: Iterable[object]
        if list(entries) == list(self._copy):  # As usual; then this needs no loop in Python.
            keys = compress(entries, map(operator.ne, entries.values(), self._copy.values()))
        else:
            keys = {**self._copy, **entries}
        for key in keys:
            if (value := entries.get(key)) != self._copy.get(key):
                changes[flat_name(self._variable, key)] = value
        self._copy = dict(entries)

    def set(self, name: str, value: Value) -> None:
        key = key_of(name)
        for entries in getattr(self._subject, self._attribute), self._copy:
            if value is None:
                entries.pop(key, None)
            else:
                entries[key] = value


class JsonField(Field):
    """Data that a body may change in place, so the copy shares nothing with it."""

    def take_changes(self, changes: State) -> None:
        value = getattr(self._subject, self._attribute, None)
        if value != self._copy:
            changes[self._variable] = self._copy = deepcopy(value)

    def set(self, name: str, value: Value) -> None:
        setattr(self._subject, self._attribute, deepcopy(value))
        self._copy = value


class KeyedJsonField(KeyedField):
    def take_changes(self, changes: State) -> None:
        found: State = {}
        super().take_changes(found)
        if found:
            self._copy = deepcopy(self._copy)
            changes |= deepcopy(found)

    def set(self, name: str, value: Value) -> None:
        super().set(name, value)
        if value is not None:
            getattr(self._subject, self._attribute)[key_of(name)] = deepcopy(value)


@dataclass(frozen=True)
class Body:
    method: Callable[..., object]
    context: str | None
    """The parameter that takes the Context."""


def context_parameter(method: Callable[..., object]) -> str | None:
    for name, parameter in inspect.signature(method).parameters.items():
        hint = getattr(parameter.annotation, "__name__", str(parameter.annotation))
        if name == "context" or hint.rpartition(".")[2] == "Context":
            return name
    return None


# A worker binds a fresh object for each run, and reflection would be most of that run's cost.
@lru_cache(maxsize=256)
def _inspect_class(cls: type) -> tuple[frozenset[str], dict[str, str]]:
    """Its annotated names, and the attribute of each action that it declares."""
    annotated = frozenset[str]().union(*map(inspect.get_annotations, cls.__mro__))
    marks = declarations(cls)
    return annotated, {mark.message.name: name for name, mark in marks if isinstance(mark, Action)}


def _inspect_body(method: Callable[..., object], arguments: int) -> tuple[str | None, str]:
    """The parameter that takes the Context, and what is wrong with the body, if anything is."""
    context, signature = context_parameter(method), inspect.signature(method)
    if inspect.isgeneratorfunction(method) or inspect.isasyncgenfunction(method):
        return context, "the body of {name} is a generator, so would never run"
    try:
        signature.bind(*[""] * arguments, **({context: None} if context else {}))
    except TypeError:
        return context, "{name} has {count} parameters, but its body takes {signature}"
    return context, ""


@lru_cache(maxsize=4096)
def _inspect_method(function: Callable[..., object], arguments: int) -> tuple[str | None, str]:
    return _inspect_body(MethodType(function, object), arguments)


class Binding:
    """Finds each of a role's names on an object, as it is or in snake case.

    A variable that is a method or a read-only property there is a sensor.
    """

    def __init__(self, subject: object, role: role_pb2.Role) -> None:
        self.role = role
        self.fields: dict[str, Field] = {}
        self.sensors: dict[str, Callable[[], object]] = {}
        self.bodies: dict[str, Body] = {}
        self._subject = subject
        self._mistakes: list[str] = []
        # An attribute that is only annotated has no value yet.
        annotated, marked = _inspect_class(cast(Hashable, type(subject)))
        self._present = annotated.union(dir(subject))
        for variable in role.state:
            self._bind_variable(variable)
        state = {self._attribute(variable.name) for variable in role.state}
        for action in role.actions:
            attribute = marked.get(action.name) or self._attribute(action.name)
            if attribute in state:  # Reading it as a sensor would run the body.
                self._mistakes.append(f"{attribute} is both a variable and an action")
            else:
                self._bind_action(action, attribute)
        if self._mistakes:
            raise BindingError(f"cannot bind the role {role.name}: {'; '.join(self._mistakes)}")

    def _attribute(self, name: str) -> str:
        if name in self._present:
            return name
        snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
        return snake if snake in self._present else name

    def _bind_variable(self, variable: role_pb2.Variable) -> None:
        subject, attribute = self._subject, self._attribute(variable.name)
        member = getattr(type(subject), attribute, None)
        if isinstance(member, property) and member.fset is None:
            self.sensors[variable.name] = lambda: getattr(subject, attribute)
        elif callable(getattr(subject, attribute, None)):
            self.sensors[variable.name] = getattr(subject, attribute)
        else:
            kind = KeyedField if variable.keys else Field
            if variable.type == value_pb2.VALUE_TYPE_JSON:
                kind = KeyedJsonField if variable.keys else JsonField
            self.fields[variable.name] = kind(subject, attribute, variable.name)
        if variable.external and variable.name in self.sensors:
            self._mistakes.append(f"{variable.name} is external, so has no sensor")

    def _bind_action(self, action: role_pb2.Action, attribute: str) -> None:
        method = getattr(self._subject, attribute, None)
        if not callable(method):
            self._mistakes.append(f"{action.name} has no body")
            return
        count = len(action.parameters)
        if isinstance(method, MethodType):
            context, mistake = _inspect_method(method.__func__, count)
        else:
            context, mistake = _inspect_body(method, count)
        if mistake:
            signature = inspect.signature(method)
            self._mistakes.append(
                mistake.format(name=action.name, count=count, signature=signature)
            )
        self.bodies[action.name] = Body(method, context)
