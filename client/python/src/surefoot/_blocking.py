from collections.abc import Callable, Coroutine, Iterable, Mapping
from typing import Any, Self, TypeVar, Unpack

import grpc
from google.protobuf.message import Message

from surefoot._agent import BaseAgent
from surefoot._attach import attach
from surefoot._blocking_transport import BlockingTransport, run_to_end
from surefoot._endpoint import Endpoint
from surefoot._objects import Objects
from surefoot._options import (
    AttachOptions,
    ConnectOptions,
    Filter,
    MaintainOptions,
    PlanOptions,
    RunOptions,
    ServeOptions,
)
from surefoot._results import Instance, Plan, RunResult
from surefoot._service import Service
from surefoot._session import HANDLE, THINK
from surefoot._signals import deferring_signals
from surefoot._stop import Stop
from surefoot._transport import Response
from surefoot._values import Duration, Value

T = TypeVar("T")


class Agent(BaseAgent):
    """An agent whose calls block. Each async body or sensor gets an event loop of its own.

    Setting `stop` ends a call. A body that is running sees it as cancellation, and is waited for.
    """

    def think(self, *, stop: Stop | None = None, **options: Unpack[RunOptions]) -> list[str]:
        """Plans and acts. Returns the executed actions' names, or raises PlanningFailure."""
        return self._stoppable(stop, self._session.think, options)

    def try_think(self, *, stop: Stop | None = None, **options: Unpack[RunOptions]) -> RunResult:
        """Like `think`, but returns the whole result, even of a run that failed."""
        return self._stoppable(stop, self._session.result_of, THINK, options)

    def execute_via_handle(
        self, *, stop: Stop | None = None, **options: Unpack[RunOptions]
    ) -> RunResult:
        """Tries every step of a plan, and checks no goals."""
        return self._stoppable(stop, self._session.result_of, HANDLE, options)

    def plan(self, *, stop: Stop | None = None, **options: Unpack[PlanOptions]) -> Plan:
        """What `think` would do now. Stores nothing."""
        return self._stoppable(stop, self._session.plan, options)

    def maintain(self, *, stop: Stop | None = None, **options: Unpack[MaintainOptions]) -> None:
        """Thinks whenever someone else changes the state, `wake` is called or the period passes.

        Returns once stopped, and raises only an error that trying again would not mend.
        """
        self._stoppable(stop, self._maintainer.maintain, options)

    def refresh(self) -> None:
        """Delivers a result that the service has not acknowledged, and loads others' changes."""
        self._alone(self._session.refresh)

    def add_objects(self, objects: Objects) -> None:
        self._alone(self._session.add_objects, objects)

    def remove_objects(self, names: Iterable[str]) -> None:
        """Their entries go too. During a run, use `Client.update`."""
        self._alone(self._session.remove_objects, names)

    def _stoppable(
        self, stop: Stop | None, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object
    ) -> T:
        with self._service.stoppable(stop) as either:
            return self._alone(call, *arguments, either)

    def _alone(self, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
        with self._session.alone():
            return run_to_end(call(*arguments))


class Client:
    """A connection to the service, which any number of agents and threads may share."""

    def __init__(self, transport: BlockingTransport) -> None:
        self._service = Service(transport)

    def attach(
        self, subject: object, instance: str = "", **options: Unpack[AttachOptions]
    ) -> Agent:
        """Creates the instance from the object's fields or, if it exists, loads them from it.

        With no name, the service picks one.
        """
        service = self._service
        return Agent(service, run_to_end(attach(service.work, subject, instance, options)))

    def serve(
        self, make: Callable[[], T], *, stop: Stop | None = None, **options: Unpack[ServeOptions[T]]
    ) -> None:
        """Works on the role's instances as the service hands them out, each on a fresh object.

        Each run has a thread of its own. After `stop`, SIGTERM or Ctrl-C, it lets the bodies that
        are running finish, and returns. It raises only an error that trying again would not mend.
        """
        with self._service.stoppable(stop) as either, deferring_signals(either.set):
            run_to_end(self._service.serve(make, options, either))

    def start(
        self,
        role: str | type,
        instance: str,
        state: Mapping[str, Value] | None = None,
        *,
        objects: Objects | None = None,
    ) -> Instance:
        """Creates an instance for workers to serve. If it exists, it is returned as it is.

        Given a class, this also stores its role if the service has none of that name.
        """
        return run_to_end(self._service.start(role, instance, state or {}, objects or {}))

    def wait(self, instance: str, timeout: Duration | None = None) -> Instance:
        """Waits until it is neither READY nor RUNNING, or raises DEADLINE_EXCEEDED."""
        return run_to_end(self._service.wait(instance, timeout))

    def get(self, instance: str) -> Instance:
        return run_to_end(self._service.get(instance))

    def retry(self, instance: str | None = None, **which: Unpack[Filter]) -> list[str]:
        """Takes back the give-ups of one instance, or of those that match: by default, the STUCK.

        Returns their names.
        """
        return run_to_end(self._service.retry(instance, which))

    def list(self, *, limit: int | None = None, **which: Unpack[Filter]) -> list[Instance]:
        """The instances that match, without their state."""
        return run_to_end(self._service.select(which, limit))

    def update(
        self,
        instance: str,
        state: Mapping[str, Value] | None = None,
        *,
        objects: Objects | None = None,
        remove_objects: Iterable[str] = (),
    ) -> None:
        """Adds objects, reports values such as an approval, and removes objects: all or nothing."""
        run_to_end(self._service.update(instance, state or {}, objects or {}, remove_objects))

    def call(self, request: Message, response: type[Response]) -> Response:
        """Makes the unary call that takes this request, a message of `surefoot.v1`."""
        return run_to_end(self._service.transport.call(request, response))

    def close(self) -> None:
        """Stops every call that is under way, and waits for their bodies for up to `timeout`."""
        run_to_end(self._service.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(address: str = "", **options: Unpack[ConnectOptions]) -> Client:
    """The address defaults to SUREFOOT_SERVER, or else 127.0.0.1:50051.

    It does not wait for the service: the first call finds out whether it is there.
    """
    return Client(BlockingTransport(grpc, Endpoint(address, options)))
