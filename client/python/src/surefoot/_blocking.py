from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Self, TypeVar, Unpack

from google.protobuf.message import Message

from surefoot._agent import BaseAgent
from surefoot._attach import attach
from surefoot._blocking_transport import BlockingTransport, run_to_end
from surefoot._context import Stop
from surefoot._objects import Objects
from surefoot._options import (
    AttachOptions,
    ConnectOptions,
    MaintainOptions,
    PlanOptions,
    RunOptions,
    update_request,
)
from surefoot._results import Plan, RunResult
from surefoot._session import HANDLE, THINK
from surefoot._transport import Response
from surefoot._values import Value
from surefoot.v1.instance_service_pb2 import UpdateInstanceResponse

T = TypeVar("T")


class Agent(BaseAgent):
    """An agent whose calls block. Each async body or sensor gets an event loop of its own.

    Setting `stop` ends a call. A body that is running sees it as cancellation, and is waited for.
    """

    def think(self, *, stop: Stop | None = None, **options: Unpack[RunOptions]) -> list[str]:
        """Plans and acts. Returns the executed actions' names, or raises PlanningFailure."""
        return self._alone(self._session.think, options, stop or Stop())

    def try_think(self, *, stop: Stop | None = None, **options: Unpack[RunOptions]) -> RunResult:
        """Like `think`, but returns the whole result, even of a run that failed."""
        return self._alone(self._session.result_of, THINK, options, stop or Stop())

    def execute_via_handle(
        self, *, stop: Stop | None = None, **options: Unpack[RunOptions]
    ) -> RunResult:
        """Tries every step of a plan, and checks no goals."""
        return self._alone(self._session.result_of, HANDLE, options, stop or Stop())

    def plan(self, *, stop: Stop | None = None, **options: Unpack[PlanOptions]) -> Plan:
        """What `think` would do now. Stores nothing."""
        return self._alone(self._session.plan, options, stop or Stop())

    def maintain(self, *, stop: Stop | None = None, **options: Unpack[MaintainOptions]) -> None:
        """Thinks whenever someone else changes the state, `wake` is called or the period passes.

        Returns once stopped, and raises only an error that trying again would not mend.
        """
        self._alone(self._maintainer.maintain, options, stop or Stop())

    def refresh(self) -> None:
        """Delivers a result that the service has not acknowledged, and loads others' changes."""
        self._alone(self._session.refresh)

    def add_objects(self, objects: Objects) -> None:
        self._alone(self._session.add_objects, objects)

    def _alone(self, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object) -> T:
        with self._session.alone():
            return run_to_end(call(*arguments))


class Client:
    """A connection to the service, which any number of agents and threads may share."""

    def __init__(self, transport: BlockingTransport) -> None:
        self._transport = transport

    def attach(
        self, subject: object, instance: str = "", **options: Unpack[AttachOptions]
    ) -> Agent:
        """Creates the instance from the object's fields or, if it exists, loads them from it.

        With no name, the service picks one.
        """
        return Agent(run_to_end(attach(self._transport, subject, instance, options)))

    def update(self, instance: str, state: Mapping[str, Value]) -> None:
        """Reports values from outside the agent, such as an approval."""
        self.call(update_request(instance, state), UpdateInstanceResponse)

    def call(self, request: Message, response: type[Response]) -> Response:
        """Makes the unary call that takes this request, a message of `surefoot.v1`."""
        return run_to_end(self._transport.call(request, response))

    def close(self) -> None:
        self._transport.connection.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(address: str = "", **options: Unpack[ConnectOptions]) -> Client:
    """The address defaults to SUREFOOT_SERVER, or else 127.0.0.1:50051.

    It does not wait for the service: the first call finds out whether it is there.
    """
    return Client(BlockingTransport(address, options))
