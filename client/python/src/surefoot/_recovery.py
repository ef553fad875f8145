import secrets
from dataclasses import dataclass, field
from typing import cast

from surefoot._errors import ServiceError
from surefoot._mirror import Mirror
from surefoot._options import DoubtHook
from surefoot._results import Doubt
from surefoot._transport import Transport
from surefoot._values import encode_state, enum_number
from surefoot.v1 import run_pb2, stream_pb2
from surefoot.v1 import run_service_pb2 as runs
from surefoot.v1.instance_service_pb2 import Instance


@dataclass
class Attempt:
    """What an agent knows of one of its runs."""

    id: str = field(default_factory=lambda: secrets.token_hex(16))
    run_id: str = ""
    """Empty until the service has accepted the run, and in a replay."""
    last_body: int = 0
    """The last step whose body was begun. Any later one certainly never ran."""
    result: stream_pb2.ActionResult | None = None
    """That body's, until the service has acknowledged it."""
    needs_report: bool = False
    """The result's report was refused, so the fields are to be read again."""

    def request(self, instance: str) -> runs.RecoverRunRequest:
        return runs.RecoverRunRequest(
            instance=instance,
            run_id=self.run_id,
            attempt_id=self.id,
            last_step_begun=self.last_body,
        )


async def recover(transport: Transport, name: str, mirror: Mirror, attempt: Attempt) -> Instance:
    """Tells the service what became of a run that ended abruptly, and loads the instance.

    Safe to repeat after an error.
    """
    request = attempt.request(name)
    if attempt.result:
        if attempt.needs_report:
            attempt.result.state.clear()
            encode_state(await mirror.report(transport.wait), attempt.result.state)
            attempt.needs_report = False
        request.results.append(attempt.result)
    else:
        encode_state(mirror.reported, request.report)
    encode_state({name: mirror.known.get(name) for name in mirror.reported}, request.previous)
    try:
        response = await transport.call(request, runs.RecoverRunResponse, patient=True)
    except ServiceError as error:
        if (
            error.code in ("INVALID_ARGUMENT", "RESOURCE_EXHAUSTED")
            and error.reason != "OVERLOADED"
        ):
            attempt.needs_report = True
            mirror.retract()
        raise
    mirror.confirm(but=response.unreported)
    mirror.load(response.instance)
    return response.instance


async def resolve(
    transport: Transport, name: str, mirror: Mirror, doubt: run_pb2.Doubt, hook: DoubtHook
) -> None:
    """Puts a doubt to the hook, and sends its answer with the fields that it changed."""
    verdict = await transport.finish(hook(Doubt.read(doubt, name)))
    if verdict is None:
        return
    answer = runs.ResolveStepRequest(run_id=doubt.run_id, step=doubt.step, sensors=mirror.sensors)
    answer.resolution = enum_number(runs.Resolution, cast(str, verdict))
    answer.accept_prediction = answer.resolution == runs.RESOLUTION_EXECUTED
    try:
        encode_state(await mirror.report(transport.wait), answer.state)
        await transport.call(answer, runs.ResolveStepResponse, patient=True)
        mirror.confirm()
    except ServiceError as error:
        # If someone else answered first, what the hook changed is owed to the next run.
        if error.reason != "RESOLUTION_CONFLICT":
            raise
    finally:
        mirror.retract()
