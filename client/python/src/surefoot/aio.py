"""Agents for asyncio. Roles, results and errors are those of `surefoot`."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from typing import Any, Self, TypeVar, Unpack, cast

from google.protobuf.message import Message

from surefoot._agent import BaseAgent
from surefoot._aio_transport import AioTransport
from surefoot._attach import attach
from surefoot._endpoint import Endpoint
from surefoot._errors import SurefootError
from surefoot._objects import Objects
from surefoot._options import (
    AttachOptions,
    ConnectOptions,
    Filter,
    MaintainOptions,
    PlanOptions,
    RunOptions,
    ServeOptions,
)
from surefoot._results import Instance, Plan, RunResult
from surefoot._service import Service
from surefoot._session import HANDLE, THINK
from surefoot._signals import deferring_signals
from surefoot._stop import Stop
from surefoot._transport import Response
from surefoot._values import Duration, Value

__all__ = ["Agent", "Client", "connect"]

T = TypeVar("T")


async def _run_stoppable(
    service: Service, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object
) -> T:
    """Turns the first cancellation into a stop, which lets the body that is running finish."""
    with service.stoppable() as stop:
        task = cast(AioTransport, service.transport).start_task(call(*arguments, stop))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            stop.set()
            with suppress(SurefootError):
                await task
            raise


class Agent(BaseAgent):
    """An agent on an event loop. Bodies that are not async run on the loop too, so keep them short.

    Cancelling a call ends its run. A body that is running sees `context.cancelled` and is waited
    for, so that its result is not lost. Cancelling again interrupts it, and leaves it in doubt.
    """

    async def think(self, **options: Unpack[RunOptions]) -> list[str]:
        """Plans and acts. Returns the executed actions' names, or raises PlanningFailure."""
        return await self._stoppable(self._session.think, options)

    async def try_think(self, **options: Unpack[RunOptions]) -> RunResult:
        """Like `think`, but returns the whole result, even of a run that failed."""
        return await self._stoppable(self._session.result_of, THINK, options)

    async def execute_via_handle(self, **options: Unpack[RunOptions]) -> RunResult:
        """Tries every step of a plan, and checks no goals."""
        return await self._stoppable(self._session.result_of, HANDLE, options)

    async def plan(self, **options: Unpack[PlanOptions]) -> Plan:
        """What `think` would do now. Stores nothing."""
        return await self._stoppable(self._session.plan, options)

    async def maintain(self, **options: Unpack[MaintainOptions]) -> None:
        """Thinks whenever someone else changes the state, `wake` is called or the period passes.

        Runs until cancelled, and raises only an error that trying again would not mend.
        """
        await self._stoppable(self._maintainer.maintain, options)

    async def refresh(self) -> None:
        """Delivers a result that the service has not acknowledged, and loads others' changes."""
        with self._session.alone():
            await self._session.refresh()

    async def add_objects(self, objects: Objects) -> None:
        with self._session.alone():
            await self._session.add_objects(objects)

    async def remove_objects(self, names: Iterable[str]) -> None:
        """Their entries go too. During a run, use `Client.update`."""
        with self._session.alone():
            await self._session.remove_objects(names)

    async def _stoppable(
        self, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object
    ) -> T:
        with self._session.alone():
            return await _run_stoppable(self._service, call, *arguments)


class Client:
    """A connection to the service, which any number of agents on one event loop may share."""

    def __init__(self, transport: AioTransport) -> None:
        self._service = Service(transport)

    async def attach(
        self, subject: object, instance: str = "", **options: Unpack[AttachOptions]
    ) -> Agent:
        """Creates the instance from the object's fields or, if it exists, loads them from it.

        With no name, the service picks one.
        """
        return Agent(self._service, await attach(self._service.work, subject, instance, options))

    async def serve(self, make: Callable[[], T], **options: Unpack[ServeOptions[T]]) -> None:
        """Works on the role's instances as the service hands them out, each on a fresh object.

        Each run is a task. When it is cancelled, or after SIGTERM, it lets the bodies that are
        running finish. It raises only an error that trying again would not mend.
        """
        loop = asyncio.get_running_loop()

        async def serve(stop: Stop) -> None:
            with deferring_signals(lambda: loop.call_soon_threadsafe(stop.set)):
                await self._service.serve(make, options, stop)

        await _run_stoppable(self._service, serve)

    async def start(
        self,
        role: str | type,
        instance: str,
        state: Mapping[str, Value] | None = None,
        *,
        objects: Objects | None = None,
    ) -> Instance:
        """Creates an instance for workers to serve. If it exists, it is returned as it is.

        Given a class, this also stores its role if the service has none of that name.
        """
        return await self._service.start(role, instance, state or {}, objects or {})

    async def wait(self, instance: str, timeout: Duration | None = None) -> Instance:
        """Waits until it is neither READY nor RUNNING, or raises DEADLINE_EXCEEDED."""
        return await self._service.wait(instance, timeout)

    async def get(self, instance: str) -> Instance:
        return await self._service.get(instance)

    async def retry(self, instance: str | None = None, **which: Unpack[Filter]) -> list[str]:
        """Takes back the give-ups of one instance, or of those that match: by default, the STUCK.

        Returns their names.
        """
        return await self._service.retry(instance, which)

    async def list(self, *, limit: int | None = None, **which: Unpack[Filter]) -> list[Instance]:
        """The instances that match, without their state."""
        return await self._service.select(which, limit)

    async def update(
        self,
        instance: str,
        state: Mapping[str, Value] | None = None,
        *,
        objects: Objects | None = None,
        remove_objects: Iterable[str] = (),
    ) -> None:
        """Adds objects, reports values such as an approval, and removes objects: all or nothing."""
        await self._service.update(instance, state or {}, objects or {}, remove_objects)

    async def call(self, request: Message, response: type[Response]) -> Response:
        """Makes the unary call that takes this request, a message of `surefoot.v1`."""
        return await self._service.transport.call(request, response)

    async def close(self) -> None:
        """Stops every call that is under way, and waits for their bodies for up to `timeout`."""
        await self._service.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def connect(address: str = "", **options: Unpack[ConnectOptions]) -> Client:
    """Like `surefoot.connect`. Call it on the event loop that will use it."""
    return Client(AioTransport(Endpoint(address, options)))
