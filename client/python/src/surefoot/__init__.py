"""Write goal-oriented agents for the Surefoot planning service.

Declare a role on a class, `connect()`, `attach()` an object of that class, and `think()`.
Or `serve()` the class, and `start()` instances of it.
`surefoot.aio` has the same for asyncio.
"""

from surefoot._blocking import Agent, Client, connect
from surefoot._context import Context
from surefoot._declare import (
    Goal,
    action,
    derived,
    finish,
    goal,
    invariant,
    objects,
    retention,
    sensor,
    variable,
)
from surefoot._errors import (
    BindingError,
    Failed,
    OutcomeUnknown,
    PlanningFailure,
    ServiceError,
    SurefootError,
)
from surefoot._results import (
    Doubt,
    GoalOutcome,
    Instance,
    Plan,
    Resolution,
    RunResult,
    Status,
    Step,
    StepResult,
    Wait,
)
from surefoot._role import role_of
from surefoot._stop import Stop
from surefoot._values import Json, Value

__all__ = [
    "Agent",
    "BindingError",
    "Client",
    "Context",
    "Doubt",
    "Failed",
    "Goal",
    "GoalOutcome",
    "Instance",
    "Json",
    "OutcomeUnknown",
    "Plan",
    "PlanningFailure",
    "Resolution",
    "RunResult",
    "ServiceError",
    "Status",
    "Step",
    "StepResult",
    "Stop",
    "SurefootError",
    "Value",
    "Wait",
    "action",
    "connect",
    "derived",
    "finish",
    "goal",
    "invariant",
    "objects",
    "retention",
    "role_of",
    "sensor",
    "variable",
]
