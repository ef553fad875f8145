"""A channel to the service, in either of gRPC's two APIs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import Message

from surefoot._errors import ServiceError
from surefoot._options import ConnectOptions, check_names
from surefoot.v1 import error_pb2
from surefoot.v1.planner_service_pb2 import ThinkRequest, ThinkResponse

_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_retries", 0),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),
)


class Connection:
    """`api` is `grpc` or `grpc.aio`. Each method that makes a call returns what that API does."""

    def __init__(self, api: Any, address: str, options: ConnectOptions) -> None:
        check_names(options, ConnectOptions)
        self._address = address or os.environ.get("SUREFOOT_SERVER") or "127.0.0.1:50051"
        self._timeout = options.get("timeout", 10.0)
        token = _setting(options, "token", "SUREFOOT_TOKEN").strip()
        if not all("!" <= character <= "~" for character in token):
            raise ValueError("a token must be printable ASCII, with no spaces")
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        credentials = _credentials(options)
        self.channel = (
            api.secure_channel(self._address, credentials, _CHANNEL_OPTIONS)
            if credentials
            else api.insecure_channel(self._address, _CHANNEL_OPTIONS)
        )

    def call(self, request: Message, response: type[Message], patient: bool) -> Any:
        return self.channel.unary_unary(*_method(request, response))(
            request, timeout=self._timeout, metadata=self._metadata, wait_for_ready=patient
        )

    def read_stream(self, request: Message, response: type[Message]) -> Any:
        return self.channel.unary_stream(*_method(request, response))(
            request, metadata=self._metadata
        )

    def open_run(self, path: str, requests: Iterator[ThinkRequest] | None = None) -> Any:
        method = self.channel.stream_stream(
            path, ThinkRequest.SerializeToString, ThinkResponse.FromString
        )
        return method(requests, metadata=self._metadata)

    def error(self, error: Any) -> ServiceError:
        """From a `grpc.RpcError`."""
        info = error_pb2.ErrorInfo()
        for key, value in error.trailing_metadata() or ():
            if key == "grpc-status-details-bin":
                for detail in error_pb2.ErrorDetails.FromString(value).details:
                    if detail.type_url.endswith("/google.rpc.ErrorInfo"):
                        info.ParseFromString(detail.value)
        code, message = error.code().name, error.details() or ""
        if code in ("UNAVAILABLE", "DEADLINE_EXCEEDED") and not info.reason:
            message = f"no answer from {self._address}: {message}"
        return ServiceError(code, message, info.reason, info.metadata)


def _setting(options: ConnectOptions, name: str, variable: str) -> str:
    if (given := options.get(name)) is not None:
        return str(given)
    turned_off = name != "token" and options.get("tls") is False
    return "" if turned_off else os.environ.get(variable, "")


def _credentials(options: ConnectOptions) -> Any:
    ca = _read_pem(_setting(options, "tls_ca", "SUREFOOT_TLS_CA"))
    cert = _read_pem(_setting(options, "tls_cert", "SUREFOOT_CLIENT_CERT"))
    key = _read_pem(_setting(options, "tls_key", "SUREFOOT_CLIENT_KEY"))
    if bool(cert) != bool(key):
        raise ValueError("a TLS certificate and its key must be given together")
    secure = options.get("tls") or ca or cert
    return grpc.ssl_channel_credentials(ca, key, cert) if secure else None


def _read_pem(path: str) -> bytes | None:
    pem = Path(path).read_bytes() if path else None
    if pem == b"":  # An empty authority would silently mean the system's.
        raise ValueError(f"{path} is empty")
    return pem


def _method(request: Message, response: type[Message]) -> tuple[str, Any, Any]:
    """Every RPC has a request type of its own, named after it, in its service's file."""
    (service,) = request.DESCRIPTOR.file.services_by_name.values()
    path = f"/{service.full_name}/{request.DESCRIPTOR.name.removesuffix('Request')}"
    return path, type(request).SerializeToString, response.FromString
