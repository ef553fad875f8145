"""The loop behind `serve`. The service says which instance is due."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from surefoot._attach import fetch_role
from surefoot._binding import Binding
from surefoot._errors import BindingError, ServiceError, describe, is_lasting, is_outage
from surefoot._maintain import log_error, log_result
from surefoot._mirror import Mirror
from surefoot._options import RunOptions, ServeOptions
from surefoot._session import Session
from surefoot._stop import Stop
from surefoot._transport import Backoff
from surefoot._work import Assigned, Channel, Work
from surefoot.v1.role_service_pb2 import StoredRole
from surefoot.v1.work_pb2 import AgentFrame, Serving

_log = logging.getLogger("surefoot")
# Someone else has dealt with the instance since it was assigned.
_OVERTAKEN = ("RUN_IN_PROGRESS", "STEP_IN_DOUBT", "INSTANCE_FINISHED", "INSTANCE_NOT_FOUND")


@dataclass
class Done:
    """A job has ended."""

    subscription: Channel


@dataclass
class GoAway:
    subscription: Channel


class Worker:
    """Jobs outlive a subscription that an outage ends, so the next one asks only for the room that
    they leave, and for more as they end.
    """

    def __init__(
        self, work: Work, make: Callable[[], object], stored: StoredRole, options: ServeOptions[Any]
    ) -> None:
        self._work = work
        self._transport = work.transport
        self._make = make
        self._stored = stored
        self._options = options
        self._actions = [action.name for action in stored.role.actions]
        self._inbox = work.transport.inbox()
        self._subscriptions: set[Channel] = set()
        self._current: Channel | None = None  # The one that still brings work.
        self._room = 0  # Its concurrency.
        self._jobs: Counter[Channel] = Counter()
        self._pauses = Backoff()
        self._next_try = 0.0
        self._problem = ""
        self._stopping = Stop()
        self._interrupted = Stop()
        self._lasting_error: ServiceError | None = None

    async def serve(self, stop: Stop) -> None:
        stopping = self._stopping
        try:
            with stop.calling(stopping.set), stopping.calling(lambda: self._inbox.put(None)):
                while not stopping.is_set or self._subscriptions or self._jobs.total():
                    wait = self._leave() if stopping.is_set else self._subscribe()
                    await self._handle(await self._inbox.take(wait))
        finally:
            stopping.set()
            self._interrupted.set()
            for subscription in self._subscriptions:
                subscription.abort()
        if self._lasting_error:
            raise self._lasting_error

    def _subscribe(self) -> float:
        """Asks for work if there is room. Gives the seconds until it should look again."""
        held_over = self._jobs.total() - (self._jobs[self._current] if self._current else 0)
        room = self._options.get("concurrency", 1) - held_over
        if room <= self._room:
            return 1.0
        if (wait := self._next_try - time.monotonic()) > 0:
            return wait
        frame = AgentFrame(serve={"concurrency": room})
        frame.serve.roles.add(
            name=self._stored.role.name,
            actions=self._actions,
            resolves_doubts=bool(self._options.get("on_doubt")),
        )
        if self._current:
            self._current.send(frame)
        else:
            opened = self._current = self._work.open(frame, self._inbox)
            opened.on_go_away = lambda: self._inbox.put(GoAway(opened))
            self._subscriptions.add(opened)
        self._room = room
        return 1.0

    def _leave(self) -> float:
        for subscription in self._subscriptions:
            subscription.leave()
        return 1.0

    async def _handle(self, event: object) -> None:
        match event:
            case Assigned():
                self._jobs[event.subscription] += 1
                self._transport.spawn(self._do_job(event))
            case Done():
                self._jobs -= Counter([event.subscription])
            case GoAway():
                await self._replace(event.subscription, None)
            case Serving():
                await self._on_serving(event)
            case Channel():
                await self._on_end(event)

    async def _on_end(self, subscription: Channel) -> None:
        self._subscriptions.remove(subscription)
        if subscription.error and is_lasting(subscription.error):
            self._lasting_error = subscription.error
            self._stopping.set()
        else:
            await self._replace(subscription, subscription.error)

    async def _replace(self, subscription: Channel, error: ServiceError | None) -> None:
        if subscription is not self._current:
            return
        self._current, self._room = None, 0
        pause = self._pauses.after(subscription.lasted)
        self._next_try = time.monotonic() + pause
        if error and pause:  # An outage that the first try mends is not worth telling.
            await self._tell(error)

    async def _on_serving(self, serving: Serving) -> None:
        """The class may have a body for an action that only a new version of the role has."""
        problem = serving.problem
        if serving.missing_actions:
            try:
                stored = await fetch_role(self._transport, serving.role, serving.role_version)
                Binding(self._make(), stored.role)
            except (BindingError, ServiceError) as error:
                problem = f"{problem} ({error})"
            else:
                self._actions = [action.name for action in stored.role.actions]
                self._leave()
                problem = ""
        if problem and problem != self._problem:
            await self._tell(ServiceError("FAILED_PRECONDITION", problem))
        self._problem = problem

    async def _tell(self, error: ServiceError) -> None:
        await self._transport.finish(self._options.get("on_error", log_error)(error))

    async def _do_job(self, job: Assigned) -> None:
        reason = ""
        try:
            try:
                await self._work_on(job)
            except ServiceError as error:
                reason = str(error)
                if error.reason not in _OVERTAKEN and not self._interrupted.is_set:
                    await self._tell(error)
        except Exception as error:
            reason = describe(error)
            _log.exception("could not work on %s", job.assignment.instance.name)
        finally:
            job.channel.leave(reason)
            self._inbox.put(Done(job.subscription))

    async def _work_on(self, job: Assigned) -> None:
        assignment, options, stored = job.assignment, self._options, self._stored
        if stored.version != assignment.role_version:
            stored = await fetch_role(self._transport, stored.role.name, assignment.role_version)
            self._stored = stored
        subject, hook = self._make(), options.get("on_doubt")
        binding = Binding(subject, stored.role)
        mirror = Mirror(binding, options.get("sensor_timeout", 10.0))
        mirror.take_initial()
        on_doubt = partial(hook, subject) if hook else None
        session = Session(self._work, binding, mirror, assignment.instance, on_doubt)
        if assignment.HasField("doubt"):
            await session.resolve(assignment.doubt)
            return
        run_options = cast(RunOptions, options)
        try:
            result = await session.run_assigned(run_options, self._interrupted, job.channel)
        except ServiceError as error:
            if not is_outage(error):  # The service will give the instance out again.
                raise
        else:
            await self._transport.finish(options.get("on_result", log_result)(session.read(result)))
        finally:
            await self._deliver(session)

    async def _deliver(self, session: Session) -> None:
        """Only this object knows what its last body did, so it outlasts any outage."""
        while session.abandoned and session.abandoned.last_body and not self._interrupted.is_set:
            try:
                await session.refresh()
            except ServiceError as error:
                if not is_outage(error) or self._stopping.is_set:
                    raise
