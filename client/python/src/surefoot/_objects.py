import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

from surefoot._values import State, decode, decode_state, flat_name
from surefoot.v1 import role_pb2

Objects = Mapping[Any, Iterable[str]]
"""Names of objects, by their type: its name or its `NewType`."""

# A variable with more entries than this holds only those that were given a value.
_MOST_DEFAULT_ENTRIES = 100_000


def listed_names(names: Iterable[str]) -> list[str]:
    """A lone name is not taken for its letters."""
    return [names] if isinstance(names, str) else list(names)


def encode_objects(objects: Objects) -> dict[str, role_pb2.Objects]:
    return {
        str(getattr(kind, "__name__", kind)): role_pb2.Objects(names=listed_names(names))
        for kind, names in objects.items()
    }


def all_objects(role: role_pb2.Role, added: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """The role's objects and the instance's, each under its type and that type's ancestors."""
    parents = {kind.name: kind.parent for kind in role.types}
    members: dict[str, dict[str, None]] = {name: {} for name in parents}
    own = [(kind.name, kind.objects) for kind in role.types]
    for kind, names in [*own, *((name, added.get(name, [])) for name in parents)]:
        while kind in members:
            members[kind].update(dict.fromkeys(names))
            kind = parents[kind]
    return {kind: list(names) for kind, names in members.items()}


def default_entries(role: role_pb2.Role, objects: Mapping[str, list[str]]) -> State:
    """The value that each entry of a keyed variable has until it is reported.

    The service leaves these out of the state, but a dict without them would mislead an agent.
    """
    entries: State = {}
    for variable in role.state:
        axes = [objects.get(kind, []) for kind in variable.keys]
        default = decode(variable.initial)
        if axes and default is not None and math.prod(map(len, axes)) <= _MOST_DEFAULT_ENTRIES:
            entries |= {flat_name(variable.name, key): default for key in itertools.product(*axes)}
    return entries | decode_state(role.initial_entries)
