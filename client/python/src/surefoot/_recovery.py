from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from inspect import isawaitable
from typing import cast

from google.protobuf.message import Message

from surefoot._errors import ServiceError
from surefoot._mirror import Mirror
from surefoot._results import Doubt, Resolution
from surefoot._transport import Response, Transport
from surefoot._values import State, encode_state, enum_number, variable_of
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import run_pb2, stream_pb2
from surefoot.v1 import run_service_pb2 as runs

DoubtHook = Callable[[Doubt], Resolution | Awaitable[Resolution | None] | None]


@dataclass
class Attempt:
    """What an agent knows of one of its runs."""

    own_request_id: str | None
    """None if the caller chose it: then another process may be using it too."""
    run_id: str | None = None
    """None until the service has accepted the run, and in a replay."""
    last_body: int = 0
    """The last step whose body was begun. Any later one certainly never ran."""
    unacknowledged: stream_pb2.ActionResult | None = None
    """That body's result, until the service has acknowledged it."""


class Recovery:
    """Puts right what runs that ended abruptly left behind."""

    def __init__(self, transport: Transport, instance: str, mirror: Mirror) -> None:
        self.needed = False
        """No run may start until `settle` has succeeded."""
        self._transport = transport
        self._instance = instance
        self._mirror = mirror
        # A few are kept, as a Start that was held up may arrive after `settle`.
        self._abandoned: deque[Attempt] = deque(maxlen=16)
        # The attempt that sent the mirror's open report, if one did.
        self._reporter: Attempt | None = None

    def abandon(self, attempt: Attempt) -> None:
        self._abandoned.append(attempt)
        self._reporter = attempt
        self.needed = True

    async def settle(self, hook: DoubtHook | None) -> None:
        """Brings the agent and the service back in step. Safe to repeat after an error.

        It ends the agent's dead runs, delivers the result that it kept, resolves as not run the
        dispatches that never reached it, puts other blocking doubts to the hook, and loads the
        state.
        """
        self.needed = True
        await self._end_own_runs()
        instance = await self._fetch()
        if self._abandoned and self._abandoned[-1].unacknowledged:
            await self._trace_result(self._abandoned[-1], instance)
        self._reporter = None
        self._mirror.load(instance)
        for doubt in instance.doubts:
            own = self._find_attempt(doubt.run_id, doubt.request_id)
            if own and doubt.step > own.last_body:
                await self._resolve(_never_began(doubt), {})
            elif answer := await self._answer(doubt, own, hook):
                await self._deliver(answer, doubt)
            else:
                continue
            self._mirror.load(await self._fetch())
        if self._abandoned:
            self._abandoned[-1].unacknowledged = None
        self.needed = False

    async def _call(
        self, request: Message, response: type[Response], harmless: str | None = None
    ) -> Response:
        try:
            return await self._transport.call(request, response, patient=True)
        except ServiceError as error:
            if error.reason != harmless:
                raise
            return response()

    async def _fetch(self) -> instances.Instance:
        request = instances.GetInstanceRequest(name=self._instance)
        return (await self._call(request, instances.GetInstanceResponse)).instance

    def _find_attempt(self, run_id: str, request_id: str) -> Attempt | None:
        for attempt in self._abandoned:
            if attempt.run_id == run_id or attempt.own_request_id == request_id:
                return attempt
        return None

    async def _end_own_runs(self) -> None:
        """The service may not have noticed yet that a stream is dead.

        The list of runs also shows whether a Start that got no answer had arrived.
        """
        if not self._abandoned:
            return
        request = runs.ListRunsRequest(instance=self._instance)
        arrived = False
        for run in (await self._call(request, runs.ListRunsResponse)).runs:
            own = self._find_attempt(run.id, run.request_id)
            arrived |= own is self._abandoned[-1]
            if own and not run.HasField("end_time"):
                await self._call(runs.CancelRunRequest(run_id=run.id), runs.CancelRunResponse)
        if self._reporter and self._reporter.own_request_id and not self._reporter.run_id:
            (self._mirror.confirm if arrived else self._mirror.retract)()

    async def _trace_result(self, latest: Attempt, instance: instances.Instance) -> None:
        """Finds out whether the report that went with the kept result was stored."""
        if instance.run_id == latest.run_id:
            raise ServiceError("ABORTED", "the agent's previous run has not ended yet")
        if any((d.run_id, d.step) == (latest.run_id, latest.last_body) for d in instance.doubts):
            self._mirror.retract()
        elif self._reporter:
            request = runs.GetRunRequest(run_id=latest.run_id)
            run = (await self._call(request, runs.GetRunResponse, harmless="RUN_NOT_FOUND")).run
            if any(step.step == latest.last_body and not step.resolved for step in run.steps):
                self._mirror.confirm()

    async def _answer(
        self, doubt: run_pb2.Doubt, own: Attempt | None, hook: DoubtHook | None
    ) -> runs.ResolveStepRequest | None:
        answer = runs.ResolveStepRequest(run_id=doubt.run_id, step=doubt.step)
        if own and (result := own.unacknowledged):
            succeeded = result.outcome == stream_pb2.OUTCOME_SUCCEEDED
            answer.resolution = runs.RESOLUTION_EXECUTED if succeeded else runs.RESOLUTION_FAILED
            answer.message = result.error
            answer.output = result.output
            answer.keep_unreported = True
        else:
            verdict: object = hook(Doubt.read(doubt)) if hook and not doubt.idempotent else None
            if isawaitable(verdict):
                verdict = await self._transport.wait(verdict)
            if verdict is None:
                return None
            answer.resolution = enum_number(runs.Resolution, cast(str, verdict))
            answer.accept_prediction = answer.resolution == runs.RESOLUTION_EXECUTED
        return answer

    async def _deliver(self, answer: runs.ResolveStepRequest, doubt: run_pb2.Doubt) -> None:
        """Sends the answer with a report, in which one bad value must not cost the outcome.

        If the report is refused, the answer goes with only what the step assigns, without which it
        would be run again, and each other variable goes by itself.
        """
        report = await self._mirror.report(self._transport.wait)
        if await _is_accepted(self._resolve(answer, report)):
            return
        assigned: State = {}
        others: defaultdict[str, State] = defaultdict(dict)
        for name, value in report.items():
            (assigned if name in doubt.predicted else others[variable_of(name)])[name] = value
        await self._resolve(answer, assigned)
        for state in others.values():
            await _is_accepted(self._update(state))

    async def _resolve(self, answer: runs.ResolveStepRequest, state: State) -> None:
        answer.state.clear()
        encode_state(state, answer.state)
        # If someone else answered first, what the body changed is owed to the next run.
        await self._call(answer, runs.ResolveStepResponse, harmless="RESOLUTION_CONFLICT")

    async def _update(self, state: State) -> None:
        request = instances.UpdateInstanceRequest(name=self._instance)
        encode_state(state, request.state)
        await self._call(request, instances.UpdateInstanceResponse)


def _never_began(doubt: run_pb2.Doubt) -> runs.ResolveStepRequest:
    return runs.ResolveStepRequest(
        run_id=doubt.run_id,
        step=doubt.step,
        resolution=runs.RESOLUTION_NOT_RUN,
        message="the agent never began the body",
    )


async def _is_accepted(reporting: Awaitable[None]) -> bool:
    """False for a report with a value that cannot be encoded, or that the service refuses."""
    try:
        await reporting
    except (TypeError, ValueError):
        return False
    except ServiceError as error:
        if error.reason not in ("INVALID_REPORT", "LIMIT_EXCEEDED"):
            raise
        return False
    return True
