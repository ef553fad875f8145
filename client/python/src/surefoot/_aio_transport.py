"""The transport over grpc.aio."""

import asyncio
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Self, TypeVar

import grpc
from google.protobuf.message import Message

from surefoot._endpoint import Endpoint
from surefoot._transport import Transport

T = TypeVar("T")


class AioInbox:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._thread = threading.get_ident()
        self._items: deque[object] = deque()
        self._reader: asyncio.Future[None] | None = None

    def put(self, item: object) -> None:
        self._items.append(item)
        if threading.get_ident() == self._thread:
            self._wake()
        else:
            self._loop.call_soon_threadsafe(self._wake_if_filled)

    async def take(self, timeout: float | None = None) -> object:
        if not self._items and timeout != 0:
            self._reader = self._loop.create_future()
            timer = self._loop.call_later(timeout, self._wake) if timeout else None
            try:
                await self._reader
            finally:
                if timer:
                    timer.cancel()
        return self._items.popleft() if self._items else None

    def _wake(self) -> None:
        if self._reader and not self._reader.done():
            self._reader.set_result(None)

    def _wake_if_filled(self) -> None:
        if self._items:
            self._wake()


class Requests:
    """Not a generator, which would need a task to finalize it."""

    def __init__(self, produce: Callable[[], Awaitable[Message | None]]) -> None:
        self._produce = produce

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Message:
        if request := await self._produce():
            return request
        raise StopAsyncIteration


class AioTransport(Transport):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(grpc.aio, endpoint)
        self.loop_thread = threading.get_ident()
        self._tasks: set[asyncio.Task[Any]] = set()

    def inbox(self) -> AioInbox:
        return AioInbox()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self.start_task(work)

    def start_task(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """A task that `close` ends."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def requests(self, produce: Callable[[], Coroutine[Any, Any, Message | None]]) -> Requests:
        return Requests(produce)

    async def read(self, call: Any) -> Any:
        return await call.read() or None

    async def wait(self, pending: Awaitable[object]) -> object:
        return await pending

    async def close(self) -> None:
        await super().close()
        if others := self._tasks - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others, timeout=self.endpoint.timeout)
