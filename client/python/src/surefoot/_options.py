"""The keyword arguments that the blocking and the asyncio agent share."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

from surefoot._declare import Goal
from surefoot._errors import ServiceError
from surefoot._objects import Objects
from surefoot._recovery import DoubtHook
from surefoot._results import Plan, RunResult, Step, StepResult
from surefoot._values import Value, encode_state, enum_number
from surefoot.v1 import plan_pb2, stream_pb2
from surefoot.v1.instance_service_pb2 import UpdateInstanceRequest

File = str | os.PathLike[str]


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
    """Seconds for each unary call, and for the service to come back for a result: 10."""


class AttachOptions(TypedDict, total=False):
    role_file: File
    """Store and use this role, instead of the one that the object's class declares."""
    role_name: str
    """Use a role that the service has already."""
    objects: Objects
    sensor_timeout: float
    """The seconds after which an async sensor is cancelled, and its variable is unknown: 10."""
    on_doubt: DoubtHook
    """Asked about a doubt that blocks a run and that this agent cannot settle itself.

    None leaves it open. The fields that it changes are reported; with "EXECUTED", what else the
    step assigns takes its predicted value.
    """


class SearchOptions(TypedDict, total=False):
    goals: Sequence[Goal]
    """In place of the role's. Each needs a name."""
    strategy: str
    effort: int
    time_limit: float


class PlanOptions(SearchOptions, total=False):
    what_if: Mapping[str, Value]


class StreamOptions(SearchOptions, total=False):
    max_replans: int
    on_plan: Callable[[Plan], object]
    on_step: Callable[[StepResult], object]


class RunOptions(StreamOptions, total=False):
    steps: Sequence[str | Step]
    """Run these instead of planning. An empty list runs nothing."""
    request_id: str
    """Repeating one replays that run's results and runs no body. By default it is a new one."""


class MaintainOptions(StreamOptions, total=False):
    period: float
    """The most seconds between two runs, and so between two readings of the sensors: 5."""
    backoff: float
    """The pause after an error, a run that failed having run a body, or runs that keep repeating
    their steps less than this far apart: 1 second, doubling.
    """
    max_backoff: float
    """Where it stops doubling: 60 seconds."""
    on_result: Callable[[RunResult], object]
    on_error: Callable[[ServiceError], object]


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
    if "time_limit" in options:
        out.time_limit.FromNanoseconds(round(options["time_limit"] * 1e9))


def encode_run(options: RunOptions, start: stream_pb2.Start) -> None:
    encode_search(options, start.options)
    start.max_replans = options.get("max_replans", 0)
    if "steps" in options:
        start.steps.SetInParent()
        for given in options["steps"]:
            step = Step(given) if isinstance(given, str) else given
            start.steps.steps.add(action=step.action, arguments=step.arguments)


def update_request(instance: str, state: Mapping[str, Value]) -> UpdateInstanceRequest:
    request = UpdateInstanceRequest(name=instance)
    encode_state(state, request.state)
    return request
