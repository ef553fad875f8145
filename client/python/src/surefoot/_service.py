"""What the blocking and the asyncio client do, as coroutines."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from surefoot._attach import store_role
from surefoot._errors import ServiceError
from surefoot._objects import Objects, encode_objects, listed_names
from surefoot._options import Filter, ServeOptions, check_names, encode_filter
from surefoot._results import Instance
from surefoot._role import role_of
from surefoot._stop import Stop
from surefoot._transport import Transport
from surefoot._values import Duration, Value, encode_duration, encode_state, seconds_in
from surefoot._work import Work
from surefoot._worker import Worker
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import role_service_pb2 as roles

_LONGEST_POLL = 20.0  # Proxies cut calls that are silent for long.
_enclosing_call: ContextVar[Stop | None] = ContextVar("enclosing_call", default=None)


class Service:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.work = Work(transport)
        self._calls: set[Stop] = set()

    @contextmanager
    def stoppable(self, stop: Stop | None = None) -> Iterator[Stop]:
        """For a call that runs bodies. `close` stops it too, and waits for it."""
        own = Stop()
        self._calls.add(own)
        token = _enclosing_call.set(own)
        try:
            with (stop or Stop()).calling(own.set), self.transport.closing.calling(own.set):
                yield own
        finally:
            _enclosing_call.reset(token)
            self._calls.discard(own)

    async def close(self) -> None:
        self.transport.closing.set()
        if _enclosing_call.get() in self._calls:  # A body or a hook cannot wait for its own call.
            self.transport.spawn(self._disconnect())
        else:
            await self._disconnect()

    async def _disconnect(self) -> None:
        deadline = time.monotonic() + self.transport.endpoint.timeout
        while self._calls and time.monotonic() < deadline:
            await self.transport.sleep(0.005)
        await self.transport.close()

    async def serve(self, make: Callable[[], Any], options: ServeOptions[Any], stop: Stop) -> None:
        check_names(options, ServeOptions)
        if not callable(make):
            raise TypeError("serve takes a class, or a function that makes a fresh object")
        if options.get("concurrency", 1) < 1:
            raise ValueError("concurrency must be at least 1")
        stored = await store_role(self.transport, make(), options, patient=True)
        await Worker(self.work, make, stored, options).serve(stop)

    async def start(
        self, role: str | type, name: str, state: Mapping[str, Value], objects: Objects
    ) -> Instance:
        if not name:
            raise ValueError("give the instance a name, which is what makes a repeat safe")
        create = instances.CreateInstanceRequest(
            name=name,
            role=role if isinstance(role, str) else role.__name__,
            objects=encode_objects(objects),
            keep_existing=True,
        )
        encode_state(state, create.state)
        call = self.transport.call
        try:
            created = await call(create, instances.CreateInstanceResponse, patient=True)
        except ServiceError as error:
            if isinstance(role, str) or error.reason != "ROLE_NOT_FOUND":
                raise
            put = roles.PutRoleRequest(role=role_of(role), refuse_earlier=True)
            await call(put, roles.PutRoleResponse, patient=True)
            created = await call(create, instances.CreateInstanceResponse, patient=True)
        return Instance.read(created.instance)

    async def update(
        self, name: str, state: Mapping[str, Value], objects: Objects, removed: Iterable[str]
    ) -> None:
        request = instances.UpdateInstanceRequest(
            name=name, objects=encode_objects(objects), remove_objects=listed_names(removed)
        )
        encode_state(state, request.state)
        await self.transport.call(request, instances.UpdateInstanceResponse)

    async def get(self, name: str) -> Instance:
        request = instances.GetInstanceRequest(name=name)
        found = await self.transport.call(request, instances.GetInstanceResponse, patient=True)
        return Instance.read(found.instance)

    async def wait(self, name: str, timeout: Duration | None) -> Instance:
        deadline = time.monotonic() + (float("inf") if timeout is None else seconds_in(timeout))
        request = instances.WaitInstanceRequest(name=name)
        while True:
            poll = min(max(deadline - time.monotonic(), 0.001), _LONGEST_POLL)
            encode_duration(poll, request.timeout)
            response = await self.transport.call(
                request, instances.WaitInstanceResponse, patient=True, extra=poll
            )
            instance = Instance.read(response.instance)
            if instance.status not in ("READY", "RUNNING"):
                return instance
            if time.monotonic() >= deadline:
                raise ServiceError("DEADLINE_EXCEEDED", f"{name} is still {instance.status}")

    async def select(self, options: Filter, limit: int | None) -> list[Instance]:
        request, found = encode_filter(options), list[Instance]()
        while limit is None or len(found) < limit:
            request.page_size = 1000 if limit is None else min(1000, limit - len(found))
            page = await self.transport.call(request, instances.ListInstancesResponse, patient=True)
            found += map(Instance.read, page.instances)
            request.page_token = page.next_page_token
            if not page.next_page_token:
                break
        return found

    async def retry(self, name: str | None, options: Filter) -> list[str]:
        if (name is None) == (not options):
            raise TypeError("give either an instance's name or a filter, such as status='STUCK'")
        request, names = instances.RetryInstanceRequest(name=name), list[str]()
        if options:
            request.filter.CopyFrom(encode_filter(options))
        while True:
            page = await self.transport.call(request, instances.RetryInstanceResponse)
            names += page.names
            if not page.next_page_token:
                return names
            request.filter.page_token = page.next_page_token
