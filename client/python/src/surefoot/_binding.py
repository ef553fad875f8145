"""Ties a role's names to an object's attributes."""

import inspect
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

from surefoot._declare import Action, declarations
from surefoot._errors import BindingError
from surefoot._values import State, Value, flat_name, key_of
from surefoot.v1 import role_pb2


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


class Binding:
    """Finds each of a role's names on an object, as it is or in snake case.

    A variable that is a method or a read-only property there is a sensor.
    """

    def __init__(self, subject: object, role: role_pb2.Role) -> None:
        self.fields: dict[str, Field] = {}
        self.sensors: dict[str, Callable[[], object]] = {}
        self.bodies: dict[str, Body] = {}
        self._subject = subject
        self._mistakes: list[str] = []
        # An attribute that is only annotated has no value yet.
        self._present = set(dir(subject)).union(
            *map(inspect.get_annotations, type(subject).__mro__)
        )
        for variable in role.state:
            self._bind_variable(variable)
        marked = {
            mark.message.name: attribute
            for attribute, mark in declarations(type(subject))
            if isinstance(mark, Action)
        }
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
        snake = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
        return snake if name not in self._present and snake in self._present else name

    def _bind_variable(self, variable: role_pb2.Variable) -> None:
        subject, attribute = self._subject, self._attribute(variable.name)
        member = getattr(type(subject), attribute, None)
        if isinstance(member, property) and member.fset is None:
            self.sensors[variable.name] = lambda: getattr(subject, attribute)
        elif callable(getattr(subject, attribute, None)):
            self.sensors[variable.name] = getattr(subject, attribute)
        else:
            kind = KeyedField if variable.keys else Field
            self.fields[variable.name] = kind(subject, attribute, variable.name)
        if variable.external and variable.name in self.sensors:
            self._mistakes.append(f"{variable.name} is external, so has no sensor")

    def _bind_action(self, action: role_pb2.Action, attribute: str) -> None:
        method = getattr(self._subject, attribute, None)
        if not callable(method):
            self._mistakes.append(f"{action.name} has no body")
            return
        if inspect.isgeneratorfunction(method) or inspect.isasyncgenfunction(method):
            self._mistakes.append(f"the body of {action.name} is a generator, so would never run")
        context = context_parameter(method)
        signature = inspect.signature(method)
        try:
            signature.bind(*action.parameters, **({context: None} if context else {}))
        except TypeError:
            self._mistakes.append(
                f"{action.name} has {len(action.parameters)} parameters,"
                f" but its body takes {signature}"
            )
        self.bodies[action.name] = Body(method, context)
