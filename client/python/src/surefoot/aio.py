"""Agents for asyncio. Roles, results and errors are those of `surefoot`."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any, Self, TypeVar, Unpack

from google.protobuf.message import Message

from surefoot._agent import BaseAgent
from surefoot._aio_transport import AioTransport
from surefoot._attach import attach
from surefoot._context import Stop
from surefoot._errors import SurefootError
from surefoot._objects import Objects
from surefoot._options import (
    AttachOptions,
    ConnectOptions,
    MaintainOptions,
    PlanOptions,
    RunOptions,
    update_request,
)
from surefoot._results import Plan, RunResult
from surefoot._session import HANDLE, THINK
from surefoot._transport import Response
from surefoot._values import Value
from surefoot.v1.instance_service_pb2 import UpdateInstanceResponse

__all__ = ["Agent", "Client", "connect"]

T = TypeVar("T")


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

    async def _stoppable(
        self, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object
    ) -> T:
        with self._session.alone():
            stop = Stop()
            task = asyncio.create_task(call(*arguments, stop))
            try:
                return await asyncio.shield(task)
            except asyncio.CancelledError:
                stop.set()
                with suppress(SurefootError):
                    await task
                raise


class Client:
    """A connection to the service, which any number of agents on one event loop may share."""

    def __init__(self, transport: AioTransport) -> None:
        self._transport = transport

    async def attach(
        self, subject: object, instance: str = "", **options: Unpack[AttachOptions]
    ) -> Agent:
        """Creates the instance from the object's fields or, if it exists, loads them from it.

        With no name, the service picks one.
        """
        return Agent(await attach(self._transport, subject, instance, options))

    async def update(self, instance: str, state: Mapping[str, Value]) -> None:
        """Reports values from outside the agent, such as an approval."""
        await self.call(update_request(instance, state), UpdateInstanceResponse)

    async def call(self, request: Message, response: type[Response]) -> Response:
        """Makes the unary call that takes this request, a message of `surefoot.v1`."""
        return await self._transport.call(request, response)

    async def close(self) -> None:
        await self._transport.connection.channel.close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def connect(address: str = "", **options: Unpack[ConnectOptions]) -> Client:
    """Like `surefoot.connect`. Call it on the event loop that will use it."""
    return Client(AioTransport(address, options))
