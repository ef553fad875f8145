import logging
import random
import time
from collections.abc import Callable
from typing import cast

from surefoot._context import Stop
from surefoot._errors import ServiceError
from surefoot._options import MaintainOptions, RunOptions, check_names
from surefoot._results import RunResult, Step
from surefoot._run import finish
from surefoot._session import THINK, Session
from surefoot._values import State, decode_state
from surefoot.v1 import instance_service_pb2 as instances

_log = logging.getLogger("surefoot")
# Asking again is harmless when no body ran, so a service that is back is found soon.
_LONGEST_RECONNECT_PAUSE = 5.0
_FREE_REPEATS = 3
_LASTING = {
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "UNAUTHENTICATED",
    "PERMISSION_DENIED",
    "UNIMPLEMENTED",
    "LIMIT_EXCEEDED",
}


class Backoff:
    """Pauses that double, with jitter so that a fleet of agents drifts apart."""

    def __init__(self, first: float, most: float) -> None:
        self._first = self._next = first
        self._most = most

    def reset(self) -> None:
        self._next = self._first

    def next(self) -> float:
        pause = min(self._next, self._most)
        self._next = 2 * pause
        return pause * random.uniform(0.8, 1.0)


class Repeats:
    """Slows down runs that succeed and are undone at once, as by a service that starts and dies."""

    def __init__(self, first: float, most: float) -> None:
        self._quiet = first
        self._pauses = Backoff(first, most)
        self._recent: set[Step] = set()
        self._count = 0
        self._calm_since = 0.0

    def pause_after(self, result: RunResult, began: float) -> float:
        """The pause after a successful run that began at the given time. Usually zero."""
        if not result.steps:
            return 0.0
        if began - self._calm_since >= self._quiet:
            self._recent.clear()
            self._count = 0
            self._pauses.reset()
        steps = {Step(step.action, step.arguments) for step in result.steps}
        repeated = steps <= self._recent
        self._recent |= steps
        self._count += repeated
        pause = self._pauses.next() if repeated and self._count > _FREE_REPEATS else 0.0
        self._calm_since = time.monotonic() + pause
        return pause


class Maintainer:
    """The loop behind `maintain`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._inbox = session.transport.inbox()  # Wakings, and what the watch brings.
        self._maintaining = False
        self._end_watch: Callable[[], object] | None = None

    def wake(self) -> None:
        if self._maintaining:
            self._inbox.put(None)

    async def maintain(self, options: MaintainOptions, stop: Stop) -> None:
        check_names(options, MaintainOptions)
        period, first = options.get("period", 5.0), options.get("backoff", 1.0)
        most = options.get("max_backoff", 60.0)
        if min(period, first, most) <= 0:
            raise ValueError("period, backoff and max_backoff must be positive")
        failures = Backoff(first, most)
        errors = Backoff(first, min(most, _LONGEST_RECONNECT_PAUSE))
        repeats = Repeats(first, most)
        self._inbox = self._session.transport.inbox()
        self._maintaining = True
        try:
            with stop.calling(self.wake):
                while not stop.is_set:
                    began = time.monotonic()
                    result = await self._think(options, stop)
                    if result:
                        errors.reset()
                    if result and result.success:
                        failures.reset()
                        pause = repeats.pause_after(result, began)
                    else:
                        pause = failures.next() if self._session.ran_body else 0.0
                    if pause:
                        await self._sleep(pause, stop)
                    elif not result or not await self._idle(period, stop):
                        await self._sleep(errors.next(), stop)
        finally:
            self._maintaining = False
            if self._end_watch:
                self._end_watch()
            self._end_watch = None

    async def _think(self, options: MaintainOptions, stop: Stop) -> RunResult | None:
        session = self._session
        try:
            raw = await session.run(THINK, cast(RunOptions, options), stop)
        except ServiceError as error:
            if stop.is_set:
                return None
            if error.code in _LASTING or error.reason in _LASTING:
                raise
            await finish(session.transport, options.get("on_error", _log_error)(error))
            return None
        result = RunResult.read(raw, session.mirror.known)
        await finish(session.transport, options.get("on_result", _log_result)(result))
        return result

    async def _idle(self, period: float, stop: Stop) -> bool:
        """Waits for a reason to think again. False if the watch broke."""
        if self._session.mirror.unplanned:
            return True
        if not self._end_watch and not stop.is_set:
            request = instances.WatchInstanceRequest(name=self._session.instance)
            self._end_watch = self._session.transport.watch(request, self._inbox)
        deadline = time.monotonic() + period
        while not stop.is_set and (left := deadline - time.monotonic()) > 0:
            woken, seen = await self._read_inbox(left)
            # The watch also echoes the agent's own reports, which are no news.
            if woken or not self._end_watch or self._session.mirror.is_news(seen):
                break
        return self._end_watch is not None

    async def _sleep(self, pause: float, stop: Stop) -> None:
        deadline = time.monotonic() + pause
        while not stop.is_set and (left := deadline - time.monotonic()) > 0:
            await self._read_inbox(left)

    async def _read_inbox(self, timeout: float) -> tuple[bool, State]:
        """Whether `wake` was called, and the latest values that the watch brought."""
        woken, seen = False, State()
        for item in await self._inbox.take(min(timeout, 3600)):  # The period may be infinite.
            if isinstance(item, instances.WatchInstanceResponse):
                seen |= decode_state(item.state)
            elif isinstance(item, ServiceError):
                self._end_watch = None
            else:
                woken = True
        return woken, seen


def _log_result(result: RunResult) -> None:
    if not result.success:
        _log.warning("%s: %s", result.failure, result.message)


def _log_error(error: ServiceError) -> None:
    _log.warning("%s", error)
