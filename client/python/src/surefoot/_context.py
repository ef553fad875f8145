import asyncio
import concurrent.futures
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from surefoot._values import State, decode_state
from surefoot.v1 import stream_pb2


class Context:
    """What a body knows about its step. It gets one by having a parameter named `context`."""

    def __init__(
        self,
        dispatch: stream_pb2.RunAction,
        ended: concurrent.futures.Future[Any],
        reading_thread: int | None,
    ) -> None:
        self.action = dispatch.action
        self.arguments = tuple(dispatch.arguments)
        self.idempotency_key = dispatch.idempotency_key
        """Pass it to whatever the body calls, so that a repeat after a doubt can be recognised."""
        self.output: bytes | str = b""
        """Set it to keep up to 64 KiB in the step's result."""
        self._dispatch = dispatch
        self._ended = ended
        self._reading_thread = reading_thread
        self._saw_cancellation = False

    @property
    def predicted(self) -> State:
        """What the postcondition expects the body to assign."""
        return decode_state(self._dispatch.predicted)

    @property
    def cancelled(self) -> bool:
        """The run was cancelled, timed out or lost its connection.

        A body that sees this may stop early by raising, which leaves its step in doubt. Returning
        still means that it did its work.
        """
        self._saw_cancellation |= self._ended.done()
        return self._saw_cancellation

    def wait_for_cancellation(self, timeout: float | None = None) -> bool:
        """Blocks for up to `timeout` seconds, and returns `cancelled`."""
        if threading.get_ident() == self._reading_thread:
            raise RuntimeError(
                "wait_for_cancellation would block the event loop that brings the cancellation;"
                " make the body async, and await until_cancelled"
            )
        concurrent.futures.wait([self._ended], timeout)
        return self.cancelled

    async def until_cancelled(self, timeout: float | None = None) -> bool:
        """`wait_for_cancellation` for an async body."""
        await asyncio.wait([asyncio.wrap_future(self._ended)], timeout=timeout)
        return self.cancelled


class Stop:
    """Ends the calls that were given it. `set` is safe from any thread and in a signal handler."""

    def __init__(self) -> None:
        self.is_set = False
        self._listeners: list[Callable[[], object]] = []

    def set(self) -> None:
        self.is_set = True
        for listener in self._listeners.copy():
            listener()

    @contextmanager
    def calling(self, listener: Callable[[], object]) -> Iterator[None]:
        """Calls `listener`, at least once, if this is set before the block ends."""
        self._listeners.append(listener)
        try:
            if self.is_set:
                listener()
            yield
        finally:
            self._listeners.remove(listener)
