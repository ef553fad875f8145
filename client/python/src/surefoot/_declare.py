"""The marks with which a class declares a role. Conditions are in the role file's language."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from surefoot._values import Value, enum_number
from surefoot.v1 import role_pb2

Method = TypeVar("Method", bound=Callable[..., Any])
_MARK = "__surefoot__"


@dataclass(frozen=True)
class Goal:
    condition: str
    priority: str
    name: str
    description: str

    def message(self, attribute: str = "") -> role_pb2.Goal:
        return role_pb2.Goal(
            name=self.name or attribute,
            description=self.description,
            condition=self.condition,
            priority=enum_number(role_pb2.Priority, self.priority),
        )


@dataclass(frozen=True)
class Invariant:
    condition: str


@dataclass(frozen=True)
class Objects:
    type: Any
    names: tuple[str, ...]


@dataclass(frozen=True)
class Variable:
    external: bool = False
    default: Value = None
    description: str = ""


@dataclass(frozen=True)
class Action:
    message: role_pb2.Action
    method: Callable[..., Any]


@dataclass(frozen=True)
class Sensor:
    method: Callable[..., Any]


def goal(
    condition: str, *, priority: str = "MEDIUM", name: str = "", description: str = ""
) -> Goal:
    """A goal, named after its class attribute unless `name` is given."""
    return Goal(condition, priority, name, description)


def invariant(condition: str) -> Invariant:
    """As a class attribute: a condition that no step may break."""
    return Invariant(condition)


def objects(type: Any, *names: str) -> Objects:
    """As a class attribute: objects that every instance has. `type` is a `NewType` of str."""
    return Objects(type, names)


def variable(*, external: bool = False, default: Value = None, description: str = "") -> Variable:
    """Says more of a field, inside `Annotated`. `default` is for the entries of a dict."""
    return Variable(external, default, description)


def action(
    *,
    precondition: str = "",
    postcondition: str = "",
    fulfills: Sequence[str] = (),
    cost: float | str = "",
    idempotent: bool = False,
    timeout: float | None = None,
    max_attempts: int = 0,
    name: str = "",
) -> Callable[[Method], Method]:
    """Makes a method an action's body. `timeout` is in seconds."""

    def mark(method: Method) -> Method:
        message = role_pb2.Action(
            name=name or method.__name__,
            precondition=precondition,
            postcondition=postcondition,
            fulfills=[fulfills] if isinstance(fulfills, str) else fulfills,
            cost=str(cost),
            idempotent=idempotent,
            max_attempts=max_attempts,
        )
        if timeout is not None:
            message.timeout.FromNanoseconds(round(timeout * 1e9))
        setattr(method, _MARK, Action(message, method))
        return method

    return mark


def sensor(method: Method) -> Method:
    """Makes a method a variable, read at each measurement. If it raises, the value is unknown."""
    setattr(method, _MARK, Sensor(method))
    return method


def declarations(cls: type) -> Iterator[tuple[str, Goal | Invariant | Objects | Action | Sensor]]:
    """A class's marks by attribute, its bases' first. An unmarked override keeps the mark."""
    found = {}
    for base in reversed(cls.__mro__):
        for attribute, member in vars(base).items():
            mark = getattr(member, _MARK, member)
            if isinstance(mark, Goal | Invariant | Objects | Action | Sensor):
                found[attribute] = mark
    yield from found.items()
