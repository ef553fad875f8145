"""The marks with which a class declares a role. Conditions are in the role file's language."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from surefoot._values import Duration, Value, encode_duration, enum_number, listed
from surefoot.v1 import role_pb2

Method = TypeVar("Method", bound=Callable[..., Any])
_MARK = "__surefoot__"


@dataclass(frozen=True)
class Goal:
    condition: str
    priority: str
    name: str
    description: str
    when: str = ""
    utility: str = ""
    each: tuple[tuple[str, Any], ...] = ()

    def message(self, attribute: str = "") -> role_pb2.Goal:
        return role_pb2.Goal(
            name=self.name or attribute,
            description=self.description,
            condition=self.condition,
            priority=enum_number(role_pb2.Priority, self.priority),
            when=self.when,
            utility=self.utility,
            each=[
                role_pb2.Parameter(name=name, type=getattr(kind, "__name__", kind))
                for name, kind in self.each
            ],
        )


@dataclass(frozen=True)
class Derived:
    value: str
    parameters: Mapping[str, Any]
    description: str


@dataclass(frozen=True)
class Invariant:
    condition: str


@dataclass(frozen=True)
class Finish:
    condition: str


@dataclass(frozen=True)
class Retention:
    time: Duration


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


Mark = Goal | Derived | Invariant | Finish | Retention | Objects | Action | Sensor


def goal(
    condition: str,
    *,
    priority: str = "MEDIUM",
    when: str = "",
    utility: float | str = "",
    each: Mapping[str, Any] | None = None,
    name: str = "",
    description: str = "",
) -> Goal:
    """A goal, named after its class attribute unless `name` is given.

    It is inactive while `when` is false. Within a priority, the higher `utility` comes first.
    `each={"p": Parcel}` makes one for each object of a `NewType`, or of the type of that name.
    """
    parameters = tuple((each or {}).items())
    return Goal(condition, priority, name, description, when, str(utility), parameters)


def derived(
    value: str, *, parameters: Mapping[str, Any] | None = None, description: str = ""
) -> Derived:
    """As a class attribute: an expression that conditions read by the attribute's name.

    `parameters` gives each name a `NewType` of str. The fact is never assigned or reported.
    """
    return Derived(value, parameters or {}, description)


def invariant(condition: str) -> Invariant:
    """As a class attribute: a condition that no step may break."""
    return Invariant(condition)


def finish(condition: str) -> Finish:
    """As a class attribute: if this holds when a run ends, the instance takes no more runs."""
    return Finish(condition)


def retention(time: Duration) -> Retention:
    """As a class attribute: how long the role's runs and finished instances are kept."""
    return Retention(time)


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
    observes: Sequence[str] = (),
    forgets: Sequence[str] = (),
    fulfills: Sequence[str] = (),
    cost: float | str = "",
    idempotent: bool = False,
    interruptible: bool = False,
    timeout: Duration | None = None,
    within: Duration | None = None,
    backoff: Duration | None = None,
    cooldown: Duration | None = None,
    max_attempts: int = 0,
    name: str = "",
) -> Callable[[Method], Method]:
    """Makes a method an action's body. Times are in seconds, or timedeltas."""

    def mark(method: Method) -> Method:
        message = role_pb2.Action(
            name=name or method.__name__,
            precondition=precondition,
            postcondition=postcondition,
            observes=listed(observes),
            forgets=listed(forgets),
            fulfills=listed(fulfills),
            cost=str(cost),
            idempotent=idempotent,
            interruptible=interruptible,
            max_attempts=max_attempts,
        )
        encode_duration(timeout, message.timeout)
        encode_duration(within, message.within)
        encode_duration(backoff, message.backoff)
        encode_duration(cooldown, message.cooldown)
        setattr(method, _MARK, Action(message, method))
        return method

    return mark


def sensor(method: Method) -> Method:
    """Makes a method a variable, read at each measurement. If it raises, the value is unknown."""
    setattr(method, _MARK, Sensor(method))
    return method


def declarations(cls: type) -> Iterator[tuple[str, Mark]]:
    """A class's marks by attribute, its bases' first. An unmarked override keeps the mark."""
    found = {}
    for base in reversed(cls.__mro__):
        for attribute, member in vars(base).items():
            mark = getattr(member, _MARK, member)
            if isinstance(mark, Mark):
                found[attribute] = mark
    yield from found.items()
