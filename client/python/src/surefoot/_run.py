import logging
import secrets
from contextlib import suppress
from inspect import isawaitable

from surefoot._binding import Binding
from surefoot._context import Context, Stop
from surefoot._errors import OutcomeUnknown, ServiceError, is_failure
from surefoot._mirror import Mirror
from surefoot._options import RunOptions
from surefoot._recovery import Attempt
from surefoot._results import Plan, StepResult
from surefoot._transport import RunStream, Transport
from surefoot._values import decode_state, encode_state
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import run_pb2, stream_pb2
from surefoot.v1.planner_service_pb2 import ThinkRequest

_log = logging.getLogger("surefoot")
_MOST_ERROR_BYTES = 4096
_MOST_OUTPUT_BYTES = 64 * 1024
_UNANSWERED = (run_pb2.FAILURE_CANCELLED, run_pb2.FAILURE_TIMED_OUT, run_pb2.FAILURE_INTERRUPTED)


class Run:
    """An agent's side of one call of Think or ExecuteViaHandle."""

    def __init__(
        self, transport: Transport, binding: Binding, mirror: Mirror, options: RunOptions
    ) -> None:
        self.attempt = Attempt(None if options.get("request_id") else secrets.token_hex(16))
        self.accepted = False
        self.ended_cleanly = False
        """Nothing is left for recovery to do."""
        self.etag = ""
        self._transport = transport
        self._bodies = binding.bodies
        self._mirror = mirror
        self._options = options
        self._instance = ""
        self._cut_short = False  # The service may have stopped listening before the last report.

    async def carry_out(self, path: str, opening: ThinkRequest, stop: Stop) -> run_pb2.RunResult:
        """`opening` is a Start that lacks only its request_id and its report."""
        start = opening.message.start
        self._instance = start.instance
        start.request_id = self.attempt.own_request_id or self._options["request_id"]
        start.omit_final_state = bool(self.attempt.own_request_id)  # A replay's is not ours.
        encode_state(await self._mirror.report(self._transport.wait), start.state)
        stream = self._transport.open_run(path)
        try:
            with stop.calling(stream.cancel):
                await stream.send(opening)
                result = await self._converse(stream, stop)
        except ServiceError as error:
            if not self.accepted and _is_refusal(error):
                self._mirror.retract()
                self.ended_cleanly = True
            raise
        finally:
            stream.cancel()
        self.ended_cleanly = not self._cut_short
        return result

    async def _converse(self, stream: RunStream, stop: Stop) -> run_pb2.RunResult:
        on_plan, on_step = self._options.get("on_plan"), self._options.get("on_step")
        while message := await stream.receive():
            kind = message.WhichOneof("kind")
            self._take_in(message, kind)
            if self._mirror.objects and self._may_have_new_objects(message, kind):
                request = instances.GetInstanceRequest(name=self._instance)
                response = await self._transport.call(request, instances.GetInstanceResponse)
                self._mirror.load_objects(response.instance)
            if kind == "run_action":
                if stop.is_set:
                    raise ServiceError("CANCELLED", "the run was stopped")
                await self._perform(message.run_action, stream)
            elif kind == "measure":
                answer = ThinkRequest()
                answer.message.measurement.SetInParent()
                report = await self._mirror.report(self._transport.wait)
                encode_state(report, answer.message.measurement.state)
                await stream.send(answer)
            elif kind == "step_result" and on_step:
                await finish(self._transport, on_step(StepResult.read(message.step_result)))
            elif kind == "plan" and on_plan:
                await finish(self._transport, on_plan(Plan.read(message.plan)))
            elif kind == "result":
                self.etag = message.state_etag
                with suppress(ServiceError):  # The result stands, whatever befalls the status.
                    await stream.receive()
                return message.result
        raise ServiceError("INTERNAL", "the run ended with no result")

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
        if kind:
            self._mirror.confirm()
            self.attempt.unacknowledged = None
        if message.changes:
            self._mirror.apply(decode_state(message.changes))
        if kind == "started":
            self._mirror.unplanned = False

    def _may_have_new_objects(self, message: stream_pb2.ServiceMessage, kind: str | None) -> bool:
        """The stream does not carry the objects that others add, but it shows signs of them."""
        if kind == "started":
            return bool(message.changes)
        return not self._mirror.object_names.issuperset(message.run_action.arguments)

    async def _perform(self, dispatch: stream_pb2.RunAction, stream: RunStream) -> None:
        self.attempt.last_body = dispatch.step
        answer = ThinkRequest()
        result = answer.message.action_result
        result.step = dispatch.step
        context = None
        try:
            body = self._bodies.get(dispatch.action)
            if not body:  # The role may have been updated since it was bound.
                raise LookupError("the agent has no body for this action")
            if body.context:
                context = Context(dispatch, stream.look_ahead(), stream.reading_thread)
                returned = body.method(*dispatch.arguments, **{body.context: context})
            else:
                returned = body.method(*dispatch.arguments)
            if returned is not None:
                await finish(self._transport, returned)
        except BaseException as error:
            if not is_failure(error):
                raise
            _log.info("the body of %s raised an exception", dispatch.action, exc_info=True)
            # One that broke off may have had its effect, and a failed step would be run again.
            unknown = isinstance(error, OutcomeUnknown) or (context and context._saw_cancellation)
            result.outcome = stream_pb2.OUTCOME_UNKNOWN if unknown else stream_pb2.OUTCOME_FAILED
            text = (str(error) or type(error).__name__).encode(errors="replace")
            result.error = text[:_MOST_ERROR_BYTES].decode(errors="ignore")
        else:
            result.outcome = stream_pb2.OUTCOME_SUCCEEDED
        if result.outcome != stream_pb2.OUTCOME_UNKNOWN:
            self.attempt.unacknowledged = result
        if context:
            _add_output(context.output, result)
        encode_state(await self._mirror.report(self._transport.wait), result.state)
        await stream.send(answer)


async def finish(transport: Transport, returned: object) -> None:
    """Waits for a call of the agent's code, if it was an async one."""
    if isawaitable(returned):
        await transport.wait(returned)


def _add_output(output: bytes | str, result: stream_pb2.ActionResult) -> None:
    data = output.encode(errors="replace") if isinstance(output, str) else output
    # The service would refuse the whole result, and the outcome matters more than the output.
    if len(data) <= _MOST_OUTPUT_BYTES:
        result.output = data
    elif not result.error:
        result.error = "the output was dropped, being over 64 KiB"


def _is_refusal(error: ServiceError) -> bool:
    """Coming before Started, such an error proves that the service wrote nothing."""
    return error.reason not in ("", "INTERNAL", "RUN_INTERRUPTED") and error.code != "UNAVAILABLE"
