"""What the service tells an agent, as plain Python values. `raw` is the whole protobuf message."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, Self

from surefoot._values import State, Value, decode, decode_state, enum_name
from surefoot.v1 import instance_service_pb2, plan_pb2, run_pb2, status_pb2

Resolution = Literal["EXECUTED", "FAILED", "NOT_RUN"]
Status = Literal["READY", "RUNNING", "IN_DOUBT", "WAITING", "STUCK", "DONE", "FINISHED"]


@dataclass(frozen=True)
class Step:
    action: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.action}({', '.join(self.arguments)})" if self.arguments else self.action


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    cost: float
    optimal: bool
    verdicts: dict[str, str]
    """By goal: "PLANNED", "ALREADY_HOLDS", "UNREACHABLE" and so on."""
    raw: plan_pb2.Plan = field(repr=False)

    @classmethod
    def read(cls, plan: plan_pb2.Plan) -> Self:
        return cls(
            steps=[Step(step.action, tuple(step.arguments)) for step in plan.steps],
            cost=plan.cost,
            optimal=plan.optimal,
            verdicts={goal.name: enum_name(plan_pb2.Verdict, goal.verdict) for goal in plan.goals},
            raw=plan,
        )


@dataclass(frozen=True)
class StepResult:
    action: str
    arguments: tuple[str, ...]
    status: str
    """One of "EXECUTED", "SKIPPED", "PRECONDITION_STALE", "ACTION_FAILED" and "IN_DOUBT"."""
    message: str
    output: bytes
    drift: dict[str, tuple[Value, Value]]
    """The predicted and the measured value of each variable in which they differ."""
    raw: run_pb2.StepResult = field(repr=False)

    @classmethod
    def read(cls, step: run_pb2.StepResult) -> Self:
        return cls(
            action=step.action,
            arguments=tuple(step.arguments),
            status=enum_name(run_pb2.StepStatus, step.status),
            message=step.message,
            output=step.output,
            drift={d.variable: (decode(d.predicted), decode(d.measured)) for d in step.drift},
            raw=step,
        )

    def __str__(self) -> str:
        detail = f" ({self.message})" if self.message else ""
        return f"{Step(self.action, self.arguments)}: {self.status}{detail}"


@dataclass(frozen=True)
class GoalOutcome:
    verdict: str
    holds: bool
    explanation: str


@dataclass(frozen=True)
class Wait:
    """One thing that a run or an instance waits for."""

    kind: str
    """One of "EFFECT", "PAUSE" and "EXTERNAL"."""
    step: Step | None
    variables: tuple[str, ...]
    until: datetime | None

    @classmethod
    def read(cls, wait: status_pb2.Wait) -> Self:
        return cls(
            kind=enum_name(status_pb2.WaitKind, wait.kind),
            step=Step(wait.action, tuple(wait.arguments)) if wait.action else None,
            variables=tuple(wait.variables),
            until=wait.until.ToDatetime(UTC) if wait.HasField("until") else None,
        )


@dataclass(frozen=True)
class RunResult:
    instance: str
    success: bool
    failure: str | None
    """Such as "NO_PLAN", "ACTION_FAILED" or "WAITING"."""
    message: str
    waits: list[Wait]
    steps: list[StepResult]
    goals: dict[str, GoalOutcome]
    all_goals_hold: bool
    state: State
    raw: run_pb2.RunResult = field(repr=False)

    @classmethod
    def read(cls, result: run_pb2.RunResult, instance: str, known: State) -> Self:
        """`known` stands in for a final state that the service was asked to leave out."""
        return cls(
            instance=instance,
            success=result.success,
            failure=None if result.success else enum_name(run_pb2.Failure, result.failure),
            message=result.message,
            waits=[Wait.read(wait) for wait in result.waits],
            steps=[StepResult.read(step) for step in result.steps],
            goals={
                g.name: GoalOutcome(enum_name(plan_pb2.Verdict, g.verdict), g.holds, g.explanation)
                for g in result.goals
            },
            all_goals_hold=result.all_goals_hold,
            state=decode_state(result.state) or dict(known),
            raw=result,
        )


@dataclass(frozen=True)
class Doubt:
    """A step whose body may or may not have run."""

    instance: str
    action: str
    arguments: tuple[str, ...]
    idempotency_key: str
    predicted: State
    cause: str
    raw: run_pb2.Doubt = field(repr=False)

    @classmethod
    def read(cls, doubt: run_pb2.Doubt, instance: str) -> Self:
        return cls(
            instance=instance,
            action=doubt.action,
            arguments=tuple(doubt.arguments),
            idempotency_key=doubt.idempotency_key,
            predicted=decode_state(doubt.predicted),
            cause=doubt.cause,
            raw=doubt,
        )


@dataclass(frozen=True)
class Instance:
    """An instance as it was when it was read."""

    name: str
    role: str
    status: Status
    reason: str
    """Why it has that status, as a sentence."""
    since: datetime
    waits: list[Wait]
    until: datetime | None
    """When it becomes READY even if nothing changes."""
    state: State
    """`Client.list` leaves this empty."""
    doubts: list[Doubt]
    raw: instance_service_pb2.Instance = field(repr=False)

    @classmethod
    def read(cls, instance: instance_service_pb2.Instance) -> Self:
        status = instance.status
        return cls(
            name=instance.name,
            role=instance.role,
            status=enum_name(status_pb2.StatusCode, status.code),
            reason=status.reason,
            since=status.since.ToDatetime(UTC),
            waits=[Wait.read(wait) for wait in status.waits],
            until=status.until.ToDatetime(UTC) if status.HasField("until") else None,
            state=decode_state(instance.state),
            doubts=[Doubt.read(doubt, instance.name) for doubt in instance.doubts],
            raw=instance,
        )

    def __str__(self) -> str:
        return f"{self.name}: {self.status}" + (f" ({self.reason})" if self.reason else "")
