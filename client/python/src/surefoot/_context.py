import asyncio
import queue
import threading
import time
from contextlib import ExitStack, suppress

from surefoot._lookout import Lookout
from surefoot._stop import Stop
from surefoot._values import State, decode_state
from surefoot.v1 import stream_pb2


class Context:
    """What a body knows about its step. It gets one by having a parameter named `context`."""

    def __init__(
        self,
        dispatch: stream_pb2.RunAction,
        instance: str,
        run_id: str,
        cancellation: Stop,
        loop_thread: int | None,
        lookout: Lookout | None = None,
    ) -> None:
        self.instance = instance
        self.run_id = run_id
        self.action = dispatch.action
        self.arguments = tuple(dispatch.arguments)
        self.idempotency_key = dispatch.idempotency_key
        """Pass it to whatever the body calls, so that a repeat can be recognised."""
        self.output: bytes | str = b""
        """Set it to keep up to 64 KiB in the step's result."""
        self._dispatch = dispatch
        self._cancellation = cancellation
        self._loop_thread = loop_thread
        self._lookout = lookout
        self._saw_cancellation = False

    @property
    def predicted(self) -> State:
        """What the postcondition expects the body to assign."""
        return decode_state(self._dispatch.predicted)

    @property
    def cancelled(self) -> bool:
        """The run was cancelled or stopped, or timed out; or the service is out of reach for good.

        A body that sees this may stop early by raising, which leaves its step in doubt. Returning
        still means that it did its work.

        An interruptible body also sees it when a critical goal opens. If it then raises, or returns
        with its work undone, its step is STOPPED.
        """
        if self._lookout:
            self._lookout.poll()
        self._saw_cancellation |= self._cancellation.is_set
        return self._saw_cancellation

    def wait_for_cancellation(self, timeout: float | None = None) -> bool:
        """Blocks for up to `timeout` seconds, and returns `cancelled`."""
        if threading.get_ident() == self._loop_thread:
            raise RuntimeError(
                "wait_for_cancellation would block the event loop that brings the cancellation;"
                " make the body async, and await until_cancelled"
            )
        signals: queue.SimpleQueue[None] = queue.SimpleQueue()
        deadline = None if timeout is None else time.monotonic() + timeout
        with ExitStack() as listening, suppress(queue.Empty):
            listening.enter_context(self._cancellation.calling(lambda: signals.put(None)))
            if self._lookout and self._lookout.may_poll:
                listening.enter_context(self._lookout.woken.calling(lambda: signals.put(None)))
            while not self.cancelled and (deadline is None or time.monotonic() < deadline):
                signals.get(timeout=deadline and max(0, deadline - time.monotonic()))
        return self.cancelled

    async def until_cancelled(self, timeout: float | None = None) -> bool:
        """`wait_for_cancellation` for an async body."""
        loop, event = asyncio.get_running_loop(), asyncio.Event()
        listening = self._cancellation.calling(lambda: loop.call_soon_threadsafe(event.set))
        with listening, suppress(TimeoutError):
            await asyncio.wait_for(event.wait(), timeout)
        return self.cancelled
