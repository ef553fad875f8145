"""The transport over gRPC's blocking API. None of its coroutines ever suspends."""

import asyncio
import contextvars
import queue
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar, cast

from google.protobuf.message import Message

from surefoot._transport import Transport

T = TypeVar("T")


def run_to_end(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    raise AssertionError("the blocking transport suspended")


class BlockingInbox:
    def __init__(self) -> None:
        self._items: queue.SimpleQueue[object] = queue.SimpleQueue()

    def put(self, item: object) -> None:
        self._items.put(item)

    async def take(self, timeout: float | None = None) -> object:
        try:
            return self._items.get(timeout=timeout)
        except queue.Empty:
            return None


class BlockingTransport(Transport):
    def inbox(self) -> BlockingInbox:
        return BlockingInbox()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        run = contextvars.copy_context().run  # As a task would have it.
        threading.Thread(target=run, args=[run_to_end, work], name="surefoot", daemon=True).start()

    def requests(self, produce: Callable[[], Coroutine[Any, Any, Message | None]]) -> object:
        return iter(lambda: run_to_end(produce()), None)

    async def read(self, call: Any) -> Any:
        return next(call, None)

    async def wait(self, pending: Awaitable[object]) -> object:
        async def main() -> object:
            return await pending

        return asyncio.run(main())
