import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Container, Iterable
from copy import deepcopy
from typing import Any

from surefoot._binding import Binding
from surefoot._errors import is_failure
from surefoot._objects import all_objects, default_entries
from surefoot._stop import Stop
from surefoot._values import State, can_hold, decode_state, flat_name, key_of, variable_of
from surefoot.v1 import instance_service_pb2, role_pb2
from surefoot.v1.value_pb2 import VALUE_TYPE_JSON

_log = logging.getLogger("surefoot")


class Mirror:
    """Keeps an agent's fields and the service's state in step. It makes no calls.

    A change of the agent's is *owed* from when it is noticed until the service is known to have
    it, and until then it outranks what others write. Every other field follows the service.
    """

    def __init__(self, binding: Binding, sensor_timeout: float) -> None:
        role = binding.role
        self.known: State = {}
        """The service's state, as last heard."""
        self.objects: dict[str, list[str]] = {}
        self.reported: State = {}
        """The last report, while its fate is open."""
        self.woken = Stop()
        """Set by `wake`, until the news has been reported during a body."""
        self._role = role
        self._fields = binding.fields
        self.sensors = binding.sensors
        self._sensor_timeout = sensor_timeout
        self._external = {variable.name for variable in role.state if variable.external}
        self._variables = {variable.name: variable for variable in role.state}
        self._owed: State = {}
        self._added: dict[str, list[str]] = {}
        # For each sensor, the names that the service has a value for.
        self._sensed: dict[str, set[str]] = {variable: set() for variable in binding.sensors}

    def take_initial(self) -> State:
        """What the fields hold before the first `load`, to create an instance with."""
        self._take_changes(self.known)  # So that `load` clears entries that the instance lacks.
        return {
            name: value
            for name, value in self.known.items()
            if variable_of(name) not in self._external
        }

    def load(self, instance: instance_service_pb2.Instance) -> None:
        """Takes in a whole instance."""
        objects = role_pb2.ObjectChanges(added=instance.objects, complete=True)
        whole = self._take_objects(objects) | decode_state(instance.state)
        self.apply(dict.fromkeys(self.known) | whole)

    def apply_objects(self, objects: role_pb2.ObjectChanges, current: Container[str]) -> None:
        """With all the objects comes the whole state, which is the names that are `current`."""
        defaults, known = self._take_objects(objects), self.known
        changes = {name: value for name, value in defaults.items() if name not in known}
        for name, value in known.items() if objects.complete else ():
            if name not in current and value != defaults.get(name):
                changes[name] = defaults.get(name)
        self.apply(changes)

    def apply(self, changes: State) -> None:
        self._notice_changes()
        self._learn(changes)
        for name, value in changes.items():
            field = self._fields.get(variable_of(name))
            if field and name not in self._owed:
                field.set(name, value)

    async def report(self, wait: Callable[[Awaitable[object]], Awaitable[object]]) -> State:
        """What is owed, and every sensor's reading. `confirm` or `retract` gives its fate."""
        readings: State = {}
        for variable, sensor in self.sensors.items():
            readings |= dict.fromkeys(self._sensed[variable])
            try:
                reading = sensor()
                if inspect.isawaitable(reading):
                    reading = await wait(_within(self._sensor_timeout, reading))
                readings |= _flatten(self._variables[variable], reading)
            except BaseException as error:
                if not is_failure(error):
                    raise
                _log.info("the sensor %s failed, so it is unknown", variable, exc_info=True)
        self._notice_changes()
        self.reported = self._owed | readings
        return self.reported

    async def report_mid_step(
        self, wait: Callable[[Awaitable[object]], Awaitable[object]]
    ) -> State:
        """Nothing confirms it, so the body's own report has it all again, or takes it back."""
        report = await self.report(wait)
        for name in report:
            self._sensed.get(variable_of(name), set()).add(name)
        return report

    def confirm(self, but: Iterable[str] = ()) -> None:
        if not self.reported:
            return
        for name in but:
            self.reported.pop(name, None)
        self._learn(self.reported)
        for name, value in self.reported.items():
            if name in self._owed and self._owed[name] == value:
                del self._owed[name]
        self.reported = {}

    def retract(self) -> None:
        self.reported = {}

    def _learn(self, state: State) -> None:
        self.known |= state
        for name, value in state.items() if self.sensors else ():
            if (names := self._sensed.get(variable_of(name))) is not None:
                (names.discard if value is None else names.add)(name)

    def _take_changes(self, changes: State) -> None:
        for field in self._fields.values():
            field.take_changes(changes)

    def _notice_changes(self) -> None:
        changes: State = {}
        try:
            self._take_changes(changes)
        finally:  # A field gives each change once, so those taken count even if a later one raises.
            self._owe(changes)

    def _owe(self, changes: State) -> None:
        for name, value in changes.items():
            if self._external and variable_of(name) in self._external:
                self._fields[variable_of(name)].set(name, self.known.get(name))
            elif value is None and name not in self.known and name not in self.reported:
                self._owed.pop(name, None)  # Removing a mistyped key mends the report.
            else:
                self._owed[name] = value

    def _take_objects(self, changes: role_pb2.ObjectChanges) -> State:
        """Returns the default of every entry."""
        gone = set(changes.removed)
        if changes.complete:
            gone = set().union(*self._added.values())
            gone.difference_update(*(added.names for added in changes.added.values()))
        self._added = {
            kind: [name for name in names if name not in gone]
            for kind, names in ({} if changes.complete else self._added).items()
        }
        for kind, added in changes.added.items():
            self._added.setdefault(kind, []).extend(added.names)
        self.objects = all_objects(self._role, self._added)
        if gone:
            self._forget(gone)
        return default_entries(self._role, self.objects)

    def _forget(self, objects: set[str]) -> None:
        self._notice_changes()
        current = {""}.union(*self.objects.values())  # A plain variable has the empty key.
        for name, value in (self.known | self._owed).items():
            key, variable = key_of(name), variable_of(name)
            keys = [key] if isinstance(key, str) else key
            # A sensor may have gone on seeing an object after its removal.
            is_left_over = (
                value is None and variable in self.sensors and not current.issuperset(keys)
            )
            if objects.isdisjoint(keys) and not is_left_over:
                continue
            self.known.pop(name, None)
            self._owed.pop(name, None)
            self._sensed.get(variable, set()).discard(name)
            if field := self._fields.get(variable):
                field.set(name, None)


async def _within(timeout: float, reading: Awaitable[object]) -> object:
    async with asyncio.timeout(timeout):
        return await reading


def _flatten(variable: role_pb2.Variable, reading: Any) -> State:
    if not variable.keys:
        entries = {variable.name: reading}
    else:
        entries = {flat_name(variable.name, key): value for key, value in (reading or {}).items()}
    for name, value in entries.items():
        if not can_hold(variable, value):
            raise ValueError(f"{name} cannot hold {value!r}")
    return deepcopy(entries) if variable.type == VALUE_TYPE_JSON else entries
