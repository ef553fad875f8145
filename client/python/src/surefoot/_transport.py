"""What the protocol needs of gRPC.

The protocol is written once, as coroutines over these interfaces. The asyncio transport really
suspends them. The blocking one never does, so they run to their end in a single `send`.
"""

import os
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol, TypedDict, TypeVar

import grpc
from google.protobuf.message import Message

from surefoot._errors import ServiceError
from surefoot.v1 import error_pb2, instance_service_pb2, planner_service_pb2, stream_pb2

Response = TypeVar("Response", bound=Message)
File = str | os.PathLike[str]

CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_retries", 0),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),
)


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


class Settings:
    def __init__(self, address: str, options: ConnectOptions) -> None:
        check_names(options, ConnectOptions)

        def setting(name: str, variable: str) -> str:
            if (given := options.get(name)) is not None:
                return str(given)
            turned_off = name != "token" and options.get("tls") is False
            return "" if turned_off else os.environ.get(variable, "")

        self.address = address or os.environ.get("SUREFOOT_SERVER") or "127.0.0.1:50051"
        self.timeout = options.get("timeout", 10.0)
        token = setting("token", "SUREFOOT_TOKEN").strip()
        if not all("!" <= character <= "~" for character in token):
            raise ValueError("a token must be printable ASCII, with no spaces")
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        ca = _read_pem(setting("tls_ca", "SUREFOOT_TLS_CA"))
        cert = _read_pem(setting("tls_cert", "SUREFOOT_CLIENT_CERT"))
        key = _read_pem(setting("tls_key", "SUREFOOT_CLIENT_KEY"))
        if bool(cert) != bool(key):
            raise ValueError("a TLS certificate and its key must be given together")
        secure = options.get("tls") or ca or cert
        self.credentials = grpc.ssl_channel_credentials(ca, key, cert) if secure else None

    def error(self, error: Any) -> ServiceError:
        """From a `grpc.RpcError` of either API."""
        info = error_pb2.ErrorInfo()
        for key, value in error.trailing_metadata() or ():
            if key == "grpc-status-details-bin":
                for detail in error_pb2.ErrorDetails.FromString(value).details:
                    if detail.type_url.endswith("/google.rpc.ErrorInfo"):
                        info.ParseFromString(detail.value)
        code, message = error.code().name, error.details() or ""
        if code in ("UNAVAILABLE", "DEADLINE_EXCEEDED") and not info.reason:
            message = f"no answer from {self.address}: {message}"
        return ServiceError(code, message, info.reason, info.metadata)


def _read_pem(path: str) -> bytes | None:
    pem = Path(path).read_bytes() if path else None
    if pem == b"":  # An empty authority would silently mean the system's.
        raise ValueError(f"{path} is empty")
    return pem


def check_names(options: Any, declared: Any) -> None:
    """Refuses what a plain signature would: Python itself lets any name into `**options`."""
    if unknown := options.keys() - declared.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def method_path(request: Message) -> str:
    """Every RPC has a request type of its own, named after it, in its service's file."""
    (service,) = request.DESCRIPTOR.file.services_by_name.values()
    return f"/{service.full_name}/{request.DESCRIPTOR.name.removesuffix('Request')}"


class RunStream(Protocol):
    """One call of Think or ExecuteViaHandle, whose envelopes have the same wire format."""

    reading_thread: int | None
    """The thread that must keep running for `look_ahead` to end, if the agent's code uses it."""

    async def send(self, request: planner_service_pb2.ThinkRequest) -> None:
        """A message that cannot be sent shows as the end of the stream."""

    async def receive(self) -> stream_pb2.ServiceMessage | None:
        """None at the end of the stream, or raises ServiceError."""

    def look_ahead(self) -> Future[Any]:
        """Is done once `receive` would not wait. While a body runs, that means the run is over."""

    def cancel(self) -> None:
        """Ends the call, unless it is over."""


class Inbox(Protocol):
    def put(self, item: object) -> None:
        """Safe from any thread, and in a signal handler."""

    async def take(self, timeout: float) -> list[object]:
        """All that is there, once there is something. Nothing if the time runs out first."""


class Transport(Protocol):
    async def call(
        self, request: Message, response: type[Response], *, patient: bool = False
    ) -> Response:
        """A unary call. A patient one waits for a service that is down."""

    async def plan(
        self, request: planner_service_pb2.PlanRequest
    ) -> list[planner_service_pb2.PlanResponse]: ...

    def open_run(self, path: str) -> RunStream: ...

    def watch(
        self, request: instance_service_pb2.WatchInstanceRequest, inbox: Inbox
    ) -> Callable[[], object]:
        """Puts each response in the inbox, and last a ServiceError. Returns how to cancel it."""

    def inbox(self) -> Inbox: ...

    async def wait(self, pending: Awaitable[object]) -> object:
        """Awaits what the agent's own code returned."""
