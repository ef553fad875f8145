import logging
from typing import cast

from surefoot._errors import ServiceError, is_lasting
from surefoot._options import MaintainOptions, RunOptions, check_names
from surefoot._results import RunResult
from surefoot._session import THINK, Session
from surefoot._stop import Stop
from surefoot._transport import Backoff
from surefoot._values import encode_duration
from surefoot._work import Assigned, Channel
from surefoot.v1.work_pb2 import AgentFrame

_log = logging.getLogger("surefoot")


class Maintainer:
    """The loop behind `maintain`. The service says when each run is due."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._subscription: Channel | None = None

    def wake(self) -> None:
        if subscription := self._subscription:
            subscription.send(AgentFrame(wake={}))

    async def maintain(self, options: MaintainOptions, stop: Stop) -> None:
        check_names(options, MaintainOptions)
        session, frame = self._session, AgentFrame(maintain={"instance": self._session.instance})
        for name in options.keys() & {"period", "backoff", "max_backoff"}:
            duration = getattr(frame.maintain, name)
            encode_duration(cast(dict[str, float], options)[name], duration)
            if duration.ToNanoseconds() <= 0:
                raise ValueError("period, backoff and max_backoff must be positive")
        pauses = Backoff()
        while not stop.is_set:
            subscription = self._subscription = session.work.open(frame)
            try:
                with stop.calling(subscription.abort):
                    await self._follow(subscription, options, stop)
            except ServiceError as error:
                if stop.is_set or error.reason == "INSTANCE_FINISHED":
                    return
                if is_lasting(error):
                    raise
                pause = pauses.after(subscription.lasted)
                if pause:  # An outage that the first try mends is not worth telling.
                    await session.transport.finish(options.get("on_error", log_error)(error))
                await session.transport.sleep(pause, stop)
            finally:
                subscription.abort()
                while isinstance(unanswered := await subscription.inbox.take(0), Assigned):
                    unanswered.channel.abort()

    async def _follow(self, subscription: Channel, options: MaintainOptions, stop: Stop) -> None:
        while due := await subscription.receive():
            try:
                if not stop.is_set and not due.channel.ended.is_set:
                    await self._think(due.channel, options, stop)
            finally:
                due.channel.abort()

    async def _think(self, channel: Channel, options: MaintainOptions, stop: Stop) -> None:
        session = self._session
        try:
            result = await session.run(THINK, cast(RunOptions, options), stop, channel)
        except ServiceError as error:
            if stop.is_set or is_lasting(error) or error.reason == "INSTANCE_FINISHED":
                raise
            await session.transport.finish(options.get("on_error", log_error)(error))
        else:
            await session.transport.finish(
                options.get("on_result", log_result)(session.read(result))
            )


def log_result(result: RunResult) -> None:
    if result.failure not in (None, "WAITING"):
        _log.warning("%s: %s: %s", result.instance, result.failure, result.message)


def log_error(error: ServiceError) -> None:
    _log.warning("%s", error)
