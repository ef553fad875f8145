"""The keyword arguments that the blocking and the asyncio agent share."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Generic, TypedDict, TypeVar

from surefoot._declare import Goal
from surefoot._errors import ServiceError
from surefoot._objects import Objects
from surefoot._results import Doubt, Plan, Resolution, RunResult, Step, StepResult
from surefoot._values import Duration, Value, encode_duration, enum_number, listed
from surefoot.v1 import plan_pb2, status_pb2, stream_pb2
from surefoot.v1.instance_service_pb2 import ListInstancesRequest

File = str | os.PathLike[str]
T = TypeVar("T")
Answer = Resolution | Awaitable[Resolution | None] | None
DoubtHook = Callable[[Doubt], Answer]


class ConnectOptions(TypedDict, total=False):
    """What is left out comes from SUREFOOT_TOKEN, SUREFOOT_TLS_CA, SUREFOOT_CLIENT_CERT and
    SUREFOOT_CLIENT_KEY. An empty string means none.
    """

    token: str
    tls_ca: File
    """This and the next two name PEM files, and any of them turns TLS on."""
    tls_cert: File
    tls_key: File
    tls: bool
    """Use TLS even with no file: trust the system's authorities. False ignores the variables."""
    timeout: float
    """Seconds for each unary call, and for the service to come back after an outage: 10."""


class RoleOptions(TypedDict, total=False):
    role_file: File
    """Store and use this role, instead of the one that the object's class declares."""
    role_name: str
    """Use a role that the service has already."""
    update_role: bool
    """Store the role even if it equals an earlier version, and so undoes a later one."""
    sensor_timeout: float
    """The seconds after which an async sensor is cancelled, and its variable is unknown: 10."""


class AttachOptions(RoleOptions, total=False):
    create: bool
    """False needs the instance to exist."""
    objects: Objects
    on_doubt: DoubtHook
    """Asked about a doubt that blocks a run and that this agent cannot settle itself.

    None leaves it open. The fields that it changes are reported; with "EXECUTED", what else the
    step assigns takes its predicted value.
    """


class EffortOptions(TypedDict, total=False):
    strategy: str
    effort: int
    time_limit: Duration
    max_goals: int
    """Plan for only this many of the goals that do not hold. Those below are DEFERRED."""


class SearchOptions(EffortOptions, total=False):
    goals: Sequence[Goal]
    """In place of the role's. Each needs a name."""


class PlanOptions(SearchOptions, total=False):
    what_if: Mapping[str, Value]


class StreamOptions(SearchOptions, total=False):
    max_replans: int
    max_wait: Duration
    """The longest that a run waits for an effect or a pause, before it ends as WAITING: 300 s."""
    on_plan: Callable[[Plan], object]
    on_step: Callable[[StepResult], object]


class RunOptions(StreamOptions, total=False):
    steps: Sequence[str | Step]
    """Run these instead of planning. An empty list runs nothing."""
    request_id: str
    """Repeating one replays that run's results and runs no body."""


class MaintainOptions(StreamOptions, total=False):
    period: Duration
    """The most seconds between two runs, and so between two readings of the sensors: 5."""
    backoff: Duration
    """The pause after an error, a run that failed having run a body, or runs that keep repeating
    their steps less than this far apart: 1 second, doubling.
    """
    max_backoff: Duration
    """Where it stops doubling: 60 seconds."""
    on_result: Callable[[RunResult], object]
    on_error: Callable[[ServiceError], object]


class ServeOptions(RoleOptions, EffortOptions, Generic[T], total=False):
    concurrency: int
    """The most instances that are worked on at once: 1."""
    max_replans: int
    """100."""
    max_wait: Duration
    """1 second."""
    on_doubt: Callable[[T, Doubt], Answer]
    """As for `attach`, but it gets the instance's object first, so a method will do."""
    on_result: Callable[[RunResult], object]
    on_error: Callable[[ServiceError], object]


class Filter(TypedDict, total=False):
    role: str | type
    status: str | Sequence[str]
    older_than: Duration
    """This and the next go by how long an instance has had its status."""
    newer_than: Duration


def check_names(options: Any, declared: Any) -> None:
    """Refuses what a plain signature would: Python itself lets any name into `**options`."""
    if unknown := options.keys() - declared.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def encode_search(options: SearchOptions, out: plan_pb2.PlanOptions) -> None:
    if "goals" in options:
        out.goals.extend(goal.message() for goal in options["goals"])
    if "strategy" in options:
        out.strategy = enum_number(plan_pb2.Strategy, options["strategy"])
    if "effort" in options:
        out.effort = options["effort"]
    if "max_goals" in options:
        out.max_goals = options["max_goals"]
    encode_duration(options.get("time_limit"), out.time_limit)


def encode_run(options: RunOptions, start: stream_pb2.Start) -> None:
    encode_search(options, start.options)
    start.max_replans = options.get("max_replans", 0)
    encode_duration(options.get("max_wait"), start.max_wait)
    start.request_id = options.get("request_id") or ""
    start.omit_final_state = not start.request_id  # A replay's is not the mirror's.
    if "steps" in options:
        start.steps.SetInParent()
        for given in options["steps"]:
            step = Step(given) if isinstance(given, str) else given
            start.steps.steps.add(action=step.action, arguments=step.arguments)


def encode_filter(options: Filter) -> ListInstancesRequest:
    check_names(options, Filter)
    role = options.get("role", "")
    request = ListInstancesRequest(role=role if isinstance(role, str) else role.__name__)
    for status in listed(options.get("status", ())):
        request.statuses.append(enum_number(status_pb2.StatusCode, status))
    encode_duration(options.get("older_than"), request.older_than)
    encode_duration(options.get("newer_than"), request.newer_than)
    return request
