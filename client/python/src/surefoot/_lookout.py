"""Reports what `wake` announces while an interruptible body is out."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from surefoot._blocking_transport import run_to_end
from surefoot._mirror import Mirror
from surefoot._values import encode_state
from surefoot._work import Channel, Work
from surefoot.v1.work_pb2 import AgentFrame


class Lookout:
    """It reads the agent only where the body itself runs, so the two need no lock."""

    def __init__(self, work: Work, channel: Channel, mirror: Mirror) -> None:
        self.woken = mirror.woken
        self._wait = work.transport.wait
        self._channel = channel
        self._mirror = mirror
        self._blocked_thread = None if work.transport.loop_thread else threading.get_ident()

    @property
    def may_poll(self) -> bool:
        """The caller is a body that is not async."""
        return threading.get_ident() == self._blocked_thread

    def poll(self) -> None:
        if self.woken.is_set and self.may_poll:
            run_to_end(self._report(self._wait))

    async def beside(self, body: Awaitable[object]) -> None:
        """Awaits an async body, and reports meanwhile on its event loop."""
        self._blocked_thread = None
        reporter = asyncio.create_task(self._keep_reporting())
        try:
            await body
        finally:
            reporter.cancel()
            await asyncio.wait([reporter])

    async def _keep_reporting(self) -> None:
        loop, news = asyncio.get_running_loop(), asyncio.Event()
        with self.woken.calling(lambda: loop.call_soon_threadsafe(news.set)):
            while await news.wait():
                news.clear()
                await self._report(lambda reading: reading)

    async def _report(self, wait: Callable[[Awaitable[object]], Awaitable[object]]) -> None:
        self.woken.is_set = False
        frame = AgentFrame(message={"report": {}})
        with suppress(TypeError, ValueError):  # The body's own report will meet the same error.
            encode_state(await self._mirror.report_mid_step(wait), frame.message.report.state)
            self._channel.send(frame)
