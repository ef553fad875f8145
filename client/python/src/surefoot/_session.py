import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from surefoot._binding import Binding
from surefoot._errors import PlanningFailure, ServiceError, is_outage
from surefoot._mirror import Mirror
from surefoot._objects import Objects, encode_objects, listed_names
from surefoot._options import (
    DoubtHook,
    PlanOptions,
    RunOptions,
    check_names,
    encode_run,
    encode_search,
)
from surefoot._recovery import Attempt, recover, resolve
from surefoot._results import Plan, RunResult, StepResult
from surefoot._run import Run
from surefoot._stop import Stop
from surefoot._transport import Backoff
from surefoot._values import encode_state
from surefoot._work import Channel, Work
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import plan_pb2, planner_service_pb2, run_pb2
from surefoot.v1.work_pb2 import AgentFrame

THINK, HANDLE = run_pb2.RUN_MODE_THINK, run_pb2.RUN_MODE_HANDLE


class Session:
    """An object that is bound to an instance: its runs, and recovery between them."""

    def __init__(
        self,
        work: Work,
        binding: Binding,
        mirror: Mirror,
        instance: instances.Instance,
        on_doubt: DoubtHook | None,
    ) -> None:
        self.work = work
        self.transport = work.transport
        self.role = binding.role
        self.mirror = mirror
        self.instance = instance.name
        self.abandoned: Attempt | None = None
        """A run that ended abruptly. No other starts until it has been recovered."""
        self._binding = binding
        self._on_doubt = on_doubt
        self._etag = instance.etag
        self._latest: Run | None = None
        self._busy = threading.Lock()
        mirror.load(instance)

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
        result = await self._run_through_outages(THINK, options, stop)
        if not result.success:
            raise PlanningFailure(self.read(result))
        return [step.action for step in result.steps]

    async def result_of(self, mode: run_pb2.RunMode, options: RunOptions, stop: Stop) -> RunResult:
        return self.read(await self._run_through_outages(mode, options, stop))

    def read(self, result: run_pb2.RunResult) -> RunResult:
        return RunResult.read(result, self.instance, self.mirror.known)

    async def plan(self, options: PlanOptions, stop: Stop) -> Plan:
        check_names(options, PlanOptions)
        if self.abandoned:
            await self.refresh()
        request = planner_service_pb2.PlanRequest(
            instance=self.instance, sensors=self.mirror.sensors
        )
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

    async def refresh(self) -> instances.Instance:
        self._etag = ""
        attempt = self.abandoned or Attempt(id="")
        instance = await recover(self.transport, self.instance, self.mirror, attempt)
        self.abandoned, self._etag = None, instance.etag
        return instance

    async def resolve(self, doubt: run_pb2.Doubt) -> None:
        if self._on_doubt and not doubt.idempotent:
            await resolve(self.transport, self.instance, self.mirror, doubt, self._on_doubt)

    async def add_objects(self, objects: Objects) -> None:
        await self._update(instances.UpdateInstanceRequest(objects=encode_objects(objects)))

    async def remove_objects(self, names: Iterable[str]) -> None:
        await self._update(instances.UpdateInstanceRequest(remove_objects=listed_names(names)))

    async def _update(self, update: instances.UpdateInstanceRequest) -> None:
        update.name = self.instance
        await self.transport.call(update, instances.UpdateInstanceResponse, patient=True)
        await self.refresh()

    async def run(
        self,
        mode: run_pb2.RunMode,
        options: RunOptions,
        stop: Stop,
        assigned: Channel | None = None,
        spent_keys: frozenset[str] = frozenset(),
    ) -> run_pb2.RunResult:
        """One run. If a doubt refuses it, the hook is asked, and it is tried once more."""
        self._latest = None
        if self.abandoned:
            await self.refresh()
        run = Run(self.work, self.instance, self._binding, self.mirror, options, spent_keys)
        try:
            return await self._carry_out(run, mode, stop, assigned)
        except ServiceError as error:
            if run.accepted or error.reason != "STEP_IN_DOUBT" or not self._on_doubt:
                raise
        for doubt in (await self.refresh()).doubts:
            await self.resolve(doubt)
        run = Run(self.work, self.instance, self._binding, self.mirror, options, spent_keys)
        return await self._carry_out(run, mode, stop, None)

    async def run_assigned(
        self, options: RunOptions, stop: Stop, assigned: Channel
    ) -> run_pb2.RunResult:
        """A worker's run, which leaves doubts for the service to give out."""
        run = Run(self.work, self.instance, self._binding, self.mirror, options)
        return await self._carry_out(run, THINK, stop, assigned)

    async def _carry_out(
        self, run: Run, mode: run_pb2.RunMode, stop: Stop, assigned: Channel | None
    ) -> run_pb2.RunResult:
        opening = AgentFrame() if assigned else AgentFrame(mode=mode)
        opening.message.start.instance = self.instance
        opening.message.start.state_etag = self._etag
        encode_run(run.options, opening.message.start)
        self._latest = run
        try:
            return await run.carry_out(opening, stop, assigned)
        finally:
            self._etag = run.etag
            self.abandoned = None if run.ended_cleanly else run.attempt
            # The process may be about to exit. If this fails, the next call tries again.
            if run.accepted and self.abandoned:
                with suppress(Exception):
                    await self.refresh()

    async def _run_through_outages(
        self, mode: run_pb2.RunMode, options: RunOptions, stop: Stop
    ) -> run_pb2.RunResult:
        """Follows a run that was cut with another, where that is the same as going on."""
        check_names(options, RunOptions)
        executed: list[run_pb2.StepResult] = []
        pauses, last_progress = Backoff(), time.monotonic()
        while True:
            began, keys = time.monotonic(), frozenset(step.idempotency_key for step in executed)
            try:
                result = await self.run(mode, options, stop, spent_keys=keys)
                break
            except ServiceError as error:
                run = self._latest
                if not (run and is_outage(error) and self._may_follow(run, mode)):
                    raise
                lasted = run.accepted and time.monotonic() > began + 1
                if run.steps or run.attempt.result or lasted:
                    pauses, last_progress = Backoff(), time.monotonic()
                if time.monotonic() > last_progress + self.transport.endpoint.timeout:
                    raise
            executed += run.steps
            if recovered := run.recovered_step():
                executed.append(recovered)
                if on_step := options.get("on_step"):
                    await self.transport.finish(on_step(StepResult.read(recovered)))
            await self.transport.sleep(pauses.next(), stop)
        if executed:
            executed += result.steps
            del result.steps[:]
            result.steps.extend(executed)
        return result

    def _may_follow(self, run: Run, mode: run_pb2.RunMode) -> bool:
        if not run.accepted:
            return True
        if self.abandoned or run.options.get("request_id") or not run.went_well:
            return False
        # Only a plan can be made again from where the last one stopped.
        return not run.attempt.last_body or (mode == THINK and "steps" not in run.options)
