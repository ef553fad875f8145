import inspect
import logging
import time
from contextlib import suppress

from surefoot._binding import Binding
from surefoot._context import Context
from surefoot._errors import Failed, OutcomeUnknown, ServiceError, describe, is_failure, is_outage
from surefoot._lookout import Lookout
from surefoot._mirror import Mirror
from surefoot._options import RunOptions
from surefoot._recovery import Attempt
from surefoot._results import Plan, StepResult
from surefoot._stop import Stop
from surefoot._values import decode_state, encode_state
from surefoot._work import Channel, Work
from surefoot.v1 import run_pb2, stream_pb2
from surefoot.v1.run_service_pb2 import RecoverRunResponse
from surefoot.v1.work_pb2 import AgentFrame

_log = logging.getLogger("surefoot")
_MOST_OUTPUT_BYTES = 64 * 1024
_HOLD_PERIOD = 2.0
_UNANSWERED = (run_pb2.FAILURE_CANCELLED, run_pb2.FAILURE_TIMED_OUT, run_pb2.FAILURE_INTERRUPTED)


class Run:
    """An agent's side of one run."""

    def __init__(
        self,
        work: Work,
        instance: str,
        binding: Binding,
        mirror: Mirror,
        options: RunOptions,
        spent_keys: frozenset[str] = frozenset(),
    ) -> None:
        """`spent_keys` are those of the steps that were executed before an outage."""
        self.options = options
        self.attempt = Attempt()
        self.accepted = False
        self.ended_cleanly = False
        """Nothing is left for recovery to do."""
        self.etag = ""
        self.steps: list[run_pb2.StepResult] = []
        """Those that the service has acknowledged."""
        self._work = work
        self._transport = work.transport
        self._instance = instance
        self._bodies = binding.bodies
        self._mirror = mirror
        self._spent_keys = spent_keys
        self._dispatch = stream_pb2.RunAction()
        self._cut_short = False  # The service may have stopped listening before the last report.

    @property
    def went_well(self) -> bool:
        """Every step so far was executed."""
        kept = self.attempt.result
        if self._cut_short or (kept and kept.outcome != stream_pb2.OUTCOME_SUCCEEDED):
            return False
        return all(step.status == run_pb2.STEP_STATUS_EXECUTED for step in self.steps)

    def recovered_step(self) -> run_pb2.StepResult | None:
        """The row for a result that only recovery delivered, in a run that went well."""
        if not self.attempt.result:
            return None
        return run_pb2.StepResult(
            step=self._dispatch.step,
            action=self._dispatch.action,
            arguments=self._dispatch.arguments,
            status=run_pb2.STEP_STATUS_EXECUTED,
            output=self.attempt.result.output,
            idempotency_key=self._dispatch.idempotency_key,
            resolved=True,
        )

    async def carry_out(
        self, opening: AgentFrame, stop: Stop, assigned: Channel | None
    ) -> run_pb2.RunResult:
        """`opening` is a Start that lacks only its attempt_id and its report."""
        start = opening.message.start
        start.attempt_id = self.attempt.id
        start.sensors.extend(self._mirror.sensors)
        self.ended_cleanly = True
        try:
            encode_state(await self._mirror.report(self._transport.wait), start.state)
        except BaseException:
            self._mirror.retract()
            raise
        self.ended_cleanly = False
        channel = assigned or self._work.open(opening)
        if assigned:
            assigned.send(opening)
        try:
            with stop.calling(channel.abort):
                result = await self._converse(channel, stop)
        except ServiceError as error:
            if not self.accepted and _is_refusal(error):
                self._mirror.retract()
                self.ended_cleanly = True
            raise
        finally:
            channel.abort()
        self.ended_cleanly = not self._cut_short
        return result

    async def _converse(self, channel: Channel, stop: Stop) -> run_pb2.RunResult:
        on_plan, on_step = self.options.get("on_plan"), self.options.get("on_step")
        while message := await channel.receive():
            kind = message.WhichOneof("kind")
            self._take_in(message, kind)
            if kind == "run_action" and not channel.ended.is_set:
                await self._perform(message.run_action, channel, stop)
            elif kind == "measure" and not channel.ended.is_set:
                answer = AgentFrame()
                answer.message.measurement.SetInParent()
                report = await self._mirror.report(self._transport.wait)
                try:
                    encode_state(report, answer.message.measurement.state)
                except (TypeError, ValueError):
                    self._mirror.retract()
                    raise
                channel.send(answer)
            elif kind == "step_result" and on_step:
                await self._transport.finish(on_step(StepResult.read(message.step_result)))
            elif kind == "plan" and on_plan:
                await self._transport.finish(on_plan(Plan.read(message.plan)))
            elif kind == "result":
                self.etag = message.state_etag
                with suppress(ServiceError):  # The result stands, whatever befalls the channel.
                    await channel.receive()
                result: run_pb2.RunResult = message.result
                return result
        raise ServiceError("ABORTED", "the run ended with no result")

    def _take_in(self, message: stream_pb2.ServiceMessage, kind: str | None) -> None:
        """A message of a known kind acknowledges the agent's last, unless it cuts the run short."""
        if kind == "step_result":
            self._cut_short |= message.step_result.status == run_pb2.STEP_STATUS_IN_DOUBT
        elif kind == "result":
            self._cut_short |= message.result.failure in _UNANSWERED
        elif kind == "started":
            self.accepted = True
            if message.started.replay:
                self._mirror.retract()
            else:
                self.attempt.run_id = message.started.run_id
        if self._cut_short:
            return  # Recovery will load the whole state.
        reported = self._mirror.reported
        if kind:
            self._mirror.confirm()
            self.attempt.result = None
        if kind == "step_result":
            self.steps.append(message.step_result)
        if message.HasField("objects"):
            self._mirror.apply_objects(message.objects, {*reported, *message.changes})
        if message.changes:
            self._mirror.apply(decode_state(message.changes))

    async def _perform(self, dispatch: stream_pb2.RunAction, channel: Channel, stop: Stop) -> None:
        if dispatch.idempotency_key in self._spent_keys:
            why = f"{dispatch.action} ran before the connection broke, but shows no effect"
            raise ServiceError("ABORTED", why)
        attempt, answer = self.attempt, AgentFrame()
        attempt.last_body, self._dispatch = dispatch.step, dispatch
        result = answer.message.action_result
        result.step = dispatch.step
        cancellation, done = Stop(), Stop()
        deadline = time.monotonic() + dispatch.timeout.seconds + dispatch.timeout.nanos / 1e9

        def on_end() -> None:
            if channel.cut:
                self._transport.spawn(self._hold(deadline, cancellation, done))
            else:
                cancellation.set()

        try:
            with channel.ended.calling(on_end), stop.calling(cancellation.set):
                if dispatch.interruptible:
                    lookout = Lookout(self._work, channel, self._mirror)
                    with channel.stop_of(dispatch.step).calling(cancellation.set):
                        await self._call_body(dispatch, cancellation, result, lookout)
                else:
                    await self._call_body(dispatch, cancellation, result)
        finally:
            done.set()
        attempt.result, attempt.needs_report = result, True
        try:
            encode_state(await self._mirror.report(self._transport.wait), result.state)
        except (TypeError, ValueError) as error:
            doubt = stream_pb2.ActionResult(step=dispatch.step, outcome=stream_pb2.OUTCOME_UNKNOWN)
            doubt.error = f"its report cannot be sent: {error}"
            channel.send(AgentFrame(message={"action_result": doubt}))
            raise
        attempt.needs_report = False
        channel.send(answer)

    async def _hold(self, deadline: float, cancellation: Stop, done: Stop) -> None:
        """Keeps workers from a step whose body has outlived its stream, for as long as it runs."""
        request = self.attempt.request(self._instance)
        request.body_running = True
        step = (self.attempt.run_id, self.attempt.last_body)
        while not done.is_set and (left := deadline - time.monotonic()) > 0:
            try:
                response = await self._transport.call(request, RecoverRunResponse, patient=True)
                if step not in ((doubt.run_id, doubt.step) for doubt in response.instance.doubts):
                    break
            except ServiceError:  # The body is told, but may well go on until the service is back.
                cancellation.set()
            await self._transport.sleep(min(_HOLD_PERIOD, left), done)
        if not done.is_set:
            cancellation.set()

    async def _call_body(
        self,
        dispatch: stream_pb2.RunAction,
        cancellation: Stop,
        result: stream_pb2.ActionResult,
        lookout: Lookout | None = None,
    ) -> None:
        transport, context, thrown = self._transport, None, None
        try:
            body = self._bodies.get(dispatch.action)
            if not body:  # The role may have been updated since it was bound.
                raise Failed("the agent has no body for this action")
            if body.context:
                context = Context(
                    dispatch,
                    self._instance,
                    self.attempt.run_id,
                    cancellation,
                    transport.loop_thread,
                    lookout,
                )
                returned = body.method(*dispatch.arguments, **{body.context: context})
            else:
                returned = body.method(*dispatch.arguments)
            if returned is not None and inspect.isawaitable(returned):
                await transport.wait(lookout.beside(returned) if lookout else returned)
        except BaseException as error:
            if not is_failure(error):
                raise
            _log.info("the body of %s raised an exception", dispatch.action, exc_info=True)
            thrown, result.error = error, describe(error)
        saw_cancellation = bool(context and context._saw_cancellation)
        result.outcome = _outcome_of(thrown, saw_cancellation, dispatch.interruptible)
        if saw_cancellation:
            result.may_have_stopped = dispatch.interruptible
        if isinstance(thrown, Failed) and result.outcome == stream_pb2.OUTCOME_FAILED:
            result.new_key, result.give_up = thrown.new_key, not thrown.retry
        if context:
            _add_output(context.output, result)


def _outcome_of(
    thrown: BaseException | None, saw_cancellation: bool, interruptible: bool
) -> stream_pb2.Outcome:
    if thrown is None:
        return stream_pb2.OUTCOME_SUCCEEDED
    if isinstance(thrown, OutcomeUnknown):
        return stream_pb2.OUTCOME_UNKNOWN
    if not saw_cancellation or (interruptible and isinstance(thrown, Failed)):
        return stream_pb2.OUTCOME_FAILED
    # Any other that broke off may have had its effect, and a failed step would be run again.
    return stream_pb2.OUTCOME_STOPPED if interruptible else stream_pb2.OUTCOME_UNKNOWN


def _add_output(output: bytes | str, result: stream_pb2.ActionResult) -> None:
    data = output.encode(errors="replace") if isinstance(output, str) else output
    # The service would refuse the whole result, and the outcome matters more than the output.
    if len(data) <= _MOST_OUTPUT_BYTES:
        result.output = data
    elif not result.error:
        result.error = "the output was dropped, being over 64 KiB"


def _is_refusal(error: ServiceError) -> bool:
    """Coming before Started, such an error proves that the service wrote nothing."""
    return error.reason not in ("", "INTERNAL", "RUN_INTERRUPTED") and not is_outage(error)
