"""The transport over grpc.aio."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, cast

import grpc
from google.protobuf.message import Message

from surefoot._connection import Connection
from surefoot._context import Stop
from surefoot._errors import ServiceError
from surefoot._options import ConnectOptions
from surefoot._transport import Inbox, Response
from surefoot.v1.instance_service_pb2 import WatchInstanceRequest, WatchInstanceResponse
from surefoot.v1.planner_service_pb2 import PlanRequest, PlanResponse, ThinkRequest, ThinkResponse
from surefoot.v1.stream_pb2 import ServiceMessage


class AioRunStream:
    def __init__(self, connection: Connection, path: str) -> None:
        self._connection = connection
        self.reading_thread: int | None = threading.get_ident()
        self._call = connection.open_run(path)
        self._writing: asyncio.Task[None] | None = None
        self._ahead: asyncio.Task[ServiceMessage | ServiceError | None] | None = None

    async def send(self, request: ThinkRequest) -> None:
        # A write that fails waits for the call's status, which waits until every message is read.
        self._writing = asyncio.create_task(self._write(request, after=self._writing))

    async def receive(self) -> ServiceMessage | None:
        ahead, self._ahead = self._ahead, None
        received = await (ahead or self._read())
        if isinstance(received, ServiceError):
            raise received
        return received

    def look_ahead(self) -> Future[Any]:
        done: Future[None] = Future()
        self._ahead = asyncio.create_task(self._read())
        self._ahead.add_done_callback(lambda _: done.set_result(None))
        return done

    def cancel(self) -> None:
        self._call.cancel()

    async def _write(self, request: ThinkRequest, after: asyncio.Task[None] | None) -> None:
        if after:
            await after
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            await self._call.write(request)

    async def _read(self) -> ServiceMessage | ServiceError | None:
        try:
            response = await self._call.read()
        except grpc.RpcError as error:
            return self._connection.error(error)
        except asyncio.CancelledError:
            # grpc.aio tells of a cancelled call just as asyncio tells of a cancelled task.
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            return ServiceError("CANCELLED", "the run was stopped")
        return response.message if isinstance(response, ThinkResponse) else None


class AioInbox:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._items: list[object] = []
        self._filled = asyncio.Event()

    def put(self, item: object) -> None:
        self._items.append(item)
        self._loop.call_soon_threadsafe(self._filled.set)

    async def take(self, timeout: float) -> list[object]:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._filled.wait()
        self._filled.clear()
        return [self._items.pop(0) for _ in range(len(self._items))]


class AioTransport:
    def __init__(self, address: str, options: ConnectOptions) -> None:
        self.connection = Connection(grpc.aio, address, options)

    async def call(
        self, request: Message, response: type[Response], *, patient: bool = False
    ) -> Response:
        try:
            return cast(Response, await self.connection.call(request, response, patient))
        except grpc.RpcError as error:
            raise self.connection.error(error) from None

    async def plan(self, request: PlanRequest, stop: Stop) -> list[PlanResponse]:
        call = self.connection.read_stream(request, PlanResponse)
        try:
            with stop.calling(call.cancel):
                return [response async for response in call]
        except grpc.RpcError as error:
            raise self.connection.error(error) from None

    def open_run(self, path: str) -> AioRunStream:
        return AioRunStream(self.connection, path)

    def watch(self, request: WatchInstanceRequest, inbox: Inbox) -> Callable[[], object]:
        async def forward() -> None:
            with suppress(grpc.RpcError):
                async for response in self.connection.read_stream(request, WatchInstanceResponse):
                    inbox.put(response)
            inbox.put(ServiceError("UNAVAILABLE", "the watch ended"))

        return asyncio.create_task(forward()).cancel

    def inbox(self) -> AioInbox:
        return AioInbox()

    async def wait(self, pending: Awaitable[object]) -> object:
        return await pending
