"""What the protocol needs of gRPC.

The protocol is written once, as coroutines over these interfaces. The asyncio transport really
suspends them. The blocking one never does, so they run to their end in a single `send`.
"""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

from google.protobuf.message import Message

from surefoot._context import Stop
from surefoot.v1.instance_service_pb2 import WatchInstanceRequest
from surefoot.v1.planner_service_pb2 import PlanRequest, PlanResponse, ThinkRequest
from surefoot.v1.stream_pb2 import ServiceMessage

Response = TypeVar("Response", bound=Message)


class RunStream(Protocol):
    """One call of Think or ExecuteViaHandle, whose envelopes have the same wire format."""

    reading_thread: int | None
    """The thread that must keep running for `look_ahead` to end, if the agent's code uses it."""

    async def send(self, request: ThinkRequest) -> None:
        """A message that cannot be sent shows as the end of the stream."""

    async def receive(self) -> ServiceMessage | None:
        """None at the end of the stream, or raises ServiceError."""

    def look_ahead(self) -> Future[Any]:
        """Is done once `receive` would not wait. While a body runs, that means the run is over."""

    def cancel(self) -> None:
        """Ends the call, unless it is over."""


class Inbox(Protocol):
    def put(self, item: object) -> None:
        """Safe from any thread, and in a signal handler."""

    async def take(self, timeout: float) -> list[object]:
        """All that is there, once there is something. Nothing if the time runs out first."""


class Transport(Protocol):
    async def call(
        self, request: Message, response: type[Response], *, patient: bool = False
    ) -> Response:
        """A unary call. A patient one waits for a service that is down."""

    async def plan(self, request: PlanRequest, stop: Stop) -> list[PlanResponse]: ...

    def open_run(self, path: str) -> RunStream: ...

    def watch(self, request: WatchInstanceRequest, inbox: Inbox) -> Callable[[], object]:
        """Puts each response in the inbox, and last a ServiceError. Returns how to cancel it."""

    def inbox(self) -> Inbox: ...

    async def wait(self, pending: Awaitable[object]) -> object:
        """Awaits what the agent's own code returned."""
