"""What the service tells an agent, as plain Python values. `raw` is the whole protobuf message."""

from dataclasses import dataclass, field
from typing import Literal, Self

from surefoot._values import State, Value, decode, decode_state, enum_name
from surefoot.v1 import plan_pb2, run_pb2

Resolution = Literal["EXECUTED", "FAILED", "NOT_RUN"]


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
class RunResult:
    success: bool
    failure: str | None
    """Such as "NO_PLAN", "PRECONDITION_STALE" or "ACTION_FAILED"."""
    message: str
    steps: list[StepResult]
    goals: dict[str, GoalOutcome]
    all_goals_hold: bool
    state: State
    raw: run_pb2.RunResult = field(repr=False)

    @classmethod
    def read(cls, result: run_pb2.RunResult, known: State) -> Self:
        """`known` stands in for a final state that the service was asked to leave out."""
        return cls(
            success=result.success,
            failure=None if result.success else enum_name(run_pb2.Failure, result.failure),
            message=result.message,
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

    action: str
    arguments: tuple[str, ...]
    idempotency_key: str
    predicted: State
    raw: run_pb2.Doubt = field(repr=False)

    @classmethod
    def read(cls, doubt: run_pb2.Doubt) -> Self:
        predicted = decode_state(doubt.predicted)
        return cls(doubt.action, tuple(doubt.arguments), doubt.idempotency_key, predicted, doubt)
