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

from surefoot._errors import ServiceError
from surefoot._transport import (
    CHANNEL_OPTIONS,
    Inbox,
    Response,
    Settings,
    method_path,
)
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
    def __init__(self, method: Any, settings: Settings) -> None:
        self._settings = settings
        self.reading_thread: int | None = None
        self._outbox: queue.SimpleQueue[ThinkRequest | None] = queue.SimpleQueue()
        self._call = method(iter(self._outbox.get, None), metadata=settings.metadata)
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
            return self._settings.error(error)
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
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.channel = (
            grpc.secure_channel(settings.address, settings.credentials, CHANNEL_OPTIONS)
            if settings.credentials
            else grpc.insecure_channel(settings.address, CHANNEL_OPTIONS)
        )

    async def call(
        self, request: Message, response: type[Response], *, patient: bool = False
    ) -> Response:
        method = self.channel.unary_unary(
            method_path(request), type(request).SerializeToString, response.FromString
        )
        settings = self._settings
        try:
            answer = method(request, settings.timeout, settings.metadata, wait_for_ready=patient)
            return cast(Response, answer)
        except grpc.RpcError as error:
            raise self._settings.error(error) from None

    async def plan(self, request: PlanRequest) -> list[PlanResponse]:
        try:
            return list(self._read_stream(request, PlanResponse))
        except grpc.RpcError as error:
            raise self._settings.error(error) from None

    def open_run(self, path: str) -> BlockingRunStream:
        method = self.channel.stream_stream(
            path, ThinkRequest.SerializeToString, ThinkResponse.FromString
        )
        return BlockingRunStream(method, self._settings)

    def watch(self, request: WatchInstanceRequest, inbox: Inbox) -> Callable[[], object]:
        call = self._read_stream(request, WatchInstanceResponse)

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

    def _read_stream(self, request: Message, response: type[Message]) -> Any:
        method = self.channel.unary_stream(
            method_path(request), type(request).SerializeToString, response.FromString
        )
        return method(request, metadata=self._settings.metadata)
