import asyncio
import traceback
from collections.abc import Mapping
from pathlib import Path

from surefoot._results import RunResult

_MOST_MESSAGE_BYTES = 3000


class SurefootError(Exception):
    """The base of the errors that this package raises."""


class BindingError(SurefootError):
    """A class does not declare a role properly, or an object does not fit its role."""


class ServiceError(SurefootError):
    """A call could not be carried out."""

    def __init__(
        self, code: str, message: str, reason: str = "", metadata: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(code, message)
        self.code = code
        """The gRPC status, such as "UNAVAILABLE"."""
        self.message = message
        self.reason = reason
        """Such as "STEP_IN_DOUBT". Empty unless the service itself refused the call."""
        self.metadata = dict(metadata or {})

    def __str__(self) -> str:
        return f"{self.reason or self.code}: {self.message}"


class PlanningFailure(SurefootError):
    """Think was carried out, and did not succeed."""

    def __init__(self, result: RunResult) -> None:
        super().__init__(result)
        self.reason = result.failure
        """Such as "NO_PLAN" or "ACTION_FAILED"."""
        self.result = result

    def __str__(self) -> str:
        return f"{self.reason}: {self.result.message}"


class Failed(Exception):
    """For a body to raise, to say more of its failure than any other exception does.

    `new_key` says that nothing happened, as with a declined card, so that the next attempt gets a
    new idempotency key. `retry=False` gives the call up at once, whatever its `max_attempts`.
    """

    def __init__(self, message: str = "", *, new_key: bool = False, retry: bool = True) -> None:
        super().__init__(message)
        self.new_key = new_key
        self.retry = retry


class OutcomeUnknown(Exception):
    """For a body to raise when it cannot tell whether it took effect. The step is then in doubt."""


def is_outage(error: ServiceError) -> bool:
    """The connection or the replica failed, so the same call may succeed on a new connection."""
    if error.reason:
        return error.reason in ("SHUTTING_DOWN", "STORE_UNAVAILABLE")
    return error.code not in ("CANCELLED", "ABORTED", "RESOURCE_EXHAUSTED")


def is_lasting(error: ServiceError) -> bool:
    """Trying again would not mend it. Only the service can say so: a proxy's 404 may pass."""
    codes = ("INVALID_ARGUMENT", "NOT_FOUND", "UNAUTHENTICATED", "PERMISSION_DENIED")
    return error.reason == "LIMIT_EXCEEDED" or (bool(error.reason) and error.code in codes)


def describe(error: BaseException) -> str:
    """What the agent's code raised, and where: `KeyError: 'id' (at shop.py:7 in pay)`."""
    message = str(error).encode(errors="replace")[:_MOST_MESSAGE_BYTES].decode(errors="ignore")
    if isinstance(error, Failed | OutcomeUnknown) and message:
        return message
    places = [
        f"{Path(frame.f_code.co_filename).name}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(("surefoot.", "asyncio."))
    ]
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if len(places) > 1:
        return f"{text} (at {places[-1]}, from {places[0]})"
    return f"{text} (at {places[0]})" if places else text


def is_failure(error: BaseException) -> bool:
    """Whether the agent's own code failed, rather than being interrupted.

    A CancelledError is its failure too, unless the task that runs it is the one being cancelled.
    """
    if not isinstance(error, asyncio.CancelledError):
        return isinstance(error, Exception)
    try:
        task = asyncio.current_task()
    except RuntimeError:  # There is no event loop.
        return True
    return not (task and task.cancelling())
