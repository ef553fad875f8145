"""Write goal-oriented agents for the Surefoot planning service.

Declare a role on a class, `connect()`, `attach()` an object of that class, and `think()`.
`surefoot.aio` has the same for asyncio.
"""

from surefoot._blocking import Agent, Client, connect
from surefoot._context import Context, Stop
from surefoot._declare import Goal, action, goal, invariant, objects, sensor, variable
from surefoot._errors import (
    BindingError,
    OutcomeUnknown,
    PlanningFailure,
    ServiceError,
    SurefootError,
)
from surefoot._results import Doubt, GoalOutcome, Plan, Resolution, RunResult, Step, StepResult
from surefoot._role import role_of
from surefoot._values import Value

__all__ = [
    "Agent",
    "BindingError",
    "Client",
    "Context",
    "Doubt",
    "Goal",
    "GoalOutcome",
    "OutcomeUnknown",
    "Plan",
    "PlanningFailure",
    "Resolution",
    "RunResult",
    "ServiceError",
    "Step",
    "StepResult",
    "Stop",
    "SurefootError",
    "Value",
    "action",
    "connect",
    "goal",
    "invariant",
    "objects",
    "role_of",
    "sensor",
    "variable",
]
