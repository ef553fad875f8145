import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from surefoot._binding import Binding
from surefoot._context import Stop
from surefoot._errors import PlanningFailure, ServiceError
from surefoot._mirror import Mirror
from surefoot._objects import Objects, encode_objects
from surefoot._options import PlanOptions, RunOptions, check_names, encode_run, encode_search
from surefoot._recovery import DoubtHook, Recovery
from surefoot._results import Plan, RunResult
from surefoot._run import Run
from surefoot._transport import Transport
from surefoot._values import encode_state
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import plan_pb2, planner_service_pb2, role_pb2, run_pb2

THINK = "/surefoot.v1.PlannerService/Think"
HANDLE = "/surefoot.v1.PlannerService/ExecuteViaHandle"


class Session:
    """An attached agent, whichever the transport: its runs, and recovery between them."""

    def __init__(
        self,
        transport: Transport,
        role: role_pb2.Role,
        binding: Binding,
        mirror: Mirror,
        instance: instances.Instance,
        on_doubt: DoubtHook | None,
    ) -> None:
        self.transport = transport
        self.role = role
        self.mirror = mirror
        self.instance = instance.name
        self.ran_body = False
        """The latest `run` began a body."""
        self._binding = binding
        self._on_doubt = on_doubt
        self._recovery = Recovery(transport, instance.name, mirror)
        self._etag = instance.etag
        self._accepted = False
        self._busy = threading.Lock()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """This is also what keeps a run from starting while an earlier body is still running."""
        if not self._busy.acquire(blocking=False):
            raise ServiceError("ABORTED", "the agent is busy with another call")
        try:
            yield
        finally:
            self._busy.release()

    async def think(self, options: RunOptions, stop: Stop) -> list[str]:
        check_names(options, RunOptions)
        result = await self.run(THINK, options, stop)
        if not result.success:
            raise PlanningFailure(RunResult.read(result, self.mirror.known))
        return [step.action for step in result.steps]

    async def result_of(self, path: str, options: RunOptions, stop: Stop) -> RunResult:
        check_names(options, RunOptions)
        return RunResult.read(await self.run(path, options, stop), self.mirror.known)

    async def plan(self, options: PlanOptions, stop: Stop) -> Plan:
        check_names(options, PlanOptions)
        if self._recovery.needed:
            await self.refresh()
        request = planner_service_pb2.PlanRequest(instance=self.instance)
        encode_search(options, request.options)
        report = await self.mirror.report(self.transport.wait)
        self.mirror.retract()
        encode_state({**report, **options.get("what_if", {})}, request.state)
        plan = plan_pb2.Plan()
        for response in await self.transport.plan(request, stop):
            if response.HasField("step"):
                plan.steps.append(response.step)
            plan.MergeFrom(response.summary)
        return Plan.read(plan)

    async def refresh(self, hook: DoubtHook | None = None) -> None:
        self._etag = ""
        await self._recovery.settle(hook)

    async def add_objects(self, objects: Objects) -> None:
        update = instances.UpdateInstanceRequest(
            name=self.instance, objects=encode_objects(objects)
        )
        await self.transport.call(update, instances.UpdateInstanceResponse)
        await self.refresh()

    async def run(self, path: str, options: RunOptions, stop: Stop) -> run_pb2.RunResult:
        self.ran_body = self._accepted = False
        if self._recovery.needed:
            await self.refresh()
        try:
            return await self._run_unblocked(path, options, stop)
        finally:
            # The process may be about to exit. If this fails, the next call tries again.
            if self._accepted and self._recovery.needed:
                with suppress(Exception):
                    await self.refresh()

    async def _run_unblocked(self, path: str, options: RunOptions, stop: Stop) -> run_pb2.RunResult:
        try:
            return await self._run_once(path, options, stop)
        except ServiceError as error:
            if self._accepted or error.reason not in ("STEP_IN_DOUBT", "RUN_IN_PROGRESS"):
                raise
        await self.refresh(self._on_doubt)
        return await self._run_once(path, options, stop)

    async def _run_once(self, path: str, options: RunOptions, stop: Stop) -> run_pb2.RunResult:
        opening = planner_service_pb2.ThinkRequest()
        start = opening.message.start
        start.instance = self.instance
        start.state_etag = self._etag
        encode_run(options, start)
        run = Run(self.transport, self._binding, self.mirror, options)
        try:
            return await run.carry_out(path, opening, stop)
        finally:
            self._etag = run.etag
            self._accepted = run.accepted
            self.ran_body = run.attempt.last_body > 0
            if not run.ended_cleanly:
                self._recovery.abandon(run.attempt)
