"""The transport over gRPC's blocking API. None of its coroutines ever suspends."""

import asyncio
import queue
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar, cast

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

T = TypeVar("T")


def run_to_end(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    raise AssertionError("the blocking transport suspended")


class BlockingRunStream:
    def __init__(self, connection: Connection, path: str) -> None:
        self._connection = connection
        self.reading_thread: int | None = None
        self._outbox: queue.SimpleQueue[ThinkRequest | None] = queue.SimpleQueue()
        self._call = connection.open_run(path, iter(self._outbox.get, None))
        self._ahead: Future[ServiceMessage | ServiceError | None] | None = None

    async def send(self, request: ThinkRequest) -> None:
        self._outbox.put(request)

    async def receive(self) -> ServiceMessage | None:
        ahead, self._ahead = self._ahead, None
        received = ahead.result() if ahead else self._read()
        if isinstance(received, ServiceError):
            raise received
        return received

    def look_ahead(self) -> Future[Any]:
        ahead = self._ahead = Future()
        threading.Thread(target=lambda: ahead.set_result(self._read()), daemon=True).start()
        return ahead

    def cancel(self) -> None:
        self._call.cancel()
        self._outbox.put(None)

    def _read(self) -> ServiceMessage | ServiceError | None:
        try:
            response: ThinkResponse | None = next(self._call, None)
        except grpc.RpcError as error:
            return self._connection.error(error)
        return response.message if response else None


class BlockingInbox:
    def __init__(self) -> None:
        self._items: queue.SimpleQueue[object] = queue.SimpleQueue()

    def put(self, item: object) -> None:
        self._items.put(item)

    async def take(self, timeout: float) -> list[object]:
        items = []
        with suppress(queue.Empty):
            items.append(self._items.get(timeout=timeout))
            while True:
                items.append(self._items.get_nowait())
        return items


class BlockingTransport:
    def __init__(self, address: str, options: ConnectOptions) -> None:
        self.connection = Connection(grpc, address, options)

    async def call(
        self, request: Message, response: type[Response], *, patient: bool = False
    ) -> Response:
        try:
            return cast(Response, self.connection.call(request, response, patient))
        except grpc.RpcError as error:
            raise self.connection.error(error) from None

    async def plan(self, request: PlanRequest, stop: Stop) -> list[PlanResponse]:
        call = self.connection.read_stream(request, PlanResponse)
        try:
            with stop.calling(call.cancel):
                return list(call)
        except grpc.RpcError as error:
            raise self.connection.error(error) from None

    def open_run(self, path: str) -> BlockingRunStream:
        return BlockingRunStream(self.connection, path)

    def watch(self, request: WatchInstanceRequest, inbox: Inbox) -> Callable[[], object]:
        call = self.connection.read_stream(request, WatchInstanceResponse)

        def forward() -> None:
            with suppress(grpc.RpcError):
                for response in call:
                    inbox.put(response)
            inbox.put(ServiceError("UNAVAILABLE", "the watch ended"))

        threading.Thread(target=forward, daemon=True).start()
        return cast(Callable[[], object], call.cancel)

    def inbox(self) -> BlockingInbox:
        return BlockingInbox()

    async def wait(self, pending: Awaitable[object]) -> object:
        async def main() -> object:
            return await pending

        return asyncio.run(main())
