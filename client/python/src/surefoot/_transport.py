"""The calls to the service.

The protocol is written once, as coroutines over a Transport. The asyncio one really suspends them.
The blocking one never does, so they run to their end in a single `send`.
"""

import asyncio
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from inspect import isawaitable
from typing import Any, Protocol, TypeVar, cast

import grpc
from google.protobuf.message import Message

from surefoot._endpoint import Endpoint, method_of
from surefoot._errors import ServiceError, is_failure, is_outage
from surefoot._stop import Stop
from surefoot.v1.planner_service_pb2 import PlanRequest, PlanResponse

Response = TypeVar("Response", bound=Message)


class Inbox(Protocol):
    """A queue with one reader."""

    def put(self, item: object) -> None:
        """Safe from any thread."""

    async def take(self, timeout: float | None = None) -> object:
        """None if the time runs out first."""


class Backoff:
    """Pauses that double, with jitter so that a fleet of agents drifts apart."""

    def __init__(self, first: float = 0.05, most: float = 1.0) -> None:
        self._first = first
        self._most = most
        self._next = 0.0

    def after(self, success: bool) -> float:
        """The next pause, from the beginning again after a try that worked for a while."""
        if success:
            self._next = 0.0
        return self.next()

    def next(self) -> float:
        """Zero the first time, since another replica may answer at once."""
        pause = min(self._next, self._most)
        self._next = 2 * pause or self._first
        return pause * random.uniform(0.8, 1.0)


@dataclass(eq=False)
class Connection:
    channel: Any
    users: int = 0


class Transport(ABC):
    loop_thread: int | None = None
    """The thread that must keep running for messages to arrive, if the agent's code uses it."""

    def __init__(self, api: Any, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.closing = Stop()
        self._api = api
        self._lock = threading.Lock()
        self._current: Connection | None = None
        self._open: set[Connection] = set()
        self._closed = False

    @abstractmethod
    def inbox(self) -> Inbox: ...

    @abstractmethod
    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Runs it beside the caller, on a thread or as a task."""

    @abstractmethod
    def requests(self, produce: Callable[[], Coroutine[Any, Any, Message | None]]) -> object:
        """The iterator that gRPC takes a stream's requests from, until `produce` gives None."""

    @abstractmethod
    async def read(self, call: Any) -> Any:
        """A stream's next response, or None at its end."""

    @abstractmethod
    async def wait(self, pending: Awaitable[object]) -> object: ...

    async def finish(self, returned: object) -> object:
        """The result of a call that may have been an async one."""
        return await self.wait(returned) if isawaitable(returned) else returned

    async def sleep(self, seconds: float, stop: Stop | None = None) -> None:
        alarm = self.inbox()
        with (stop or Stop()).calling(lambda: alarm.put(None)):
            await alarm.take(seconds)

    async def call(
        self, request: Message, response: type[Response], *, patient: bool = False, extra: float = 0
    ) -> Response:
        """A unary call, with `extra` seconds more than the timeout.

        One that a stopping replica refuses is made again, and a patient one after any outage.
        """
        method = method_of(type(request), response)
        metadata, timeout = self.endpoint.metadata, self.endpoint.timeout
        deadline, pauses = None, Backoff()
        while True:
            began = time.monotonic()
            try:
                async with self.connected() as connection:
                    rpc = connection.channel.unary_unary(*method)
                    answer = rpc(request, timeout=timeout + extra, metadata=metadata)
                    return cast(Response, await self.finish(answer))
            except ServiceError as error:
                passing = is_outage(error) or error.reason == "OVERLOADED"
                again = passing if patient else error.reason == "SHUTTING_DOWN"
                deadline = deadline or min(began + extra, time.monotonic()) + timeout
                if not again or time.monotonic() >= deadline:
                    raise
            await self.sleep(pauses.next())

    async def plan(self, request: PlanRequest, stop: Stop) -> list[PlanResponse]:
        responses = []
        async with self.connected() as connection:
            rpc = connection.channel.unary_stream(*method_of(PlanRequest, PlanResponse))
            call = rpc(request, metadata=self.endpoint.metadata)
            try:
                with stop.calling(call.cancel):
                    while response := await self.read(call):
                        responses.append(response)
            except grpc.RpcError:
                if stop.is_set:
                    raise ServiceError("CANCELLED", "the call was stopped") from None
                raise
        return responses

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Connection]:
        """Lends the current connection, and turns gRPC's errors into ours."""
        with self._lock:
            if self._closed:
                raise ServiceError("CANCELLED", "the client is closed")
            connection = self._current or Connection(self.endpoint.connect(self._api))
            connection.users += 1
            self._current = connection
            self._open.add(connection)
        try:
            yield connection
        except grpc.RpcError as failure:
            if self._closed:
                raise ServiceError("CANCELLED", "the client is closed") from None
            error = self.endpoint.error(failure)
            if is_outage(error):
                self.retire(connection)
            raise error from None
        except asyncio.CancelledError as cancellation:
            # grpc.aio tells of a cancelled call just as asyncio tells of a cancelled task.
            if is_failure(cancellation):
                raise ServiceError("CANCELLED", "the call was stopped") from None
            raise
        finally:
            with self._lock:
                connection.users -= 1
                unused = not connection.users and connection is not self._current
            if unused:
                self._open.discard(connection)
                await self.finish(connection.channel.close())

    def retire(self, lent: Connection) -> None:
        """Later calls get a new connection, which a balancer may give to another replica."""
        with self._lock:
            if self._current is lent:
                self._current = None

    async def close(self) -> None:
        with self._lock:
            self._closed = True
        for connection in self._open.copy():
            await self.finish(connection.channel.close())
