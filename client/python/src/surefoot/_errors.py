import asyncio
from collections.abc import Mapping

from surefoot._results import RunResult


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


class OutcomeUnknown(Exception):
    """For a body to raise when it cannot tell whether it took effect. The step is then in doubt."""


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
