"""Where the service is, and how to call it."""

import os
import re
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import Message

from surefoot._errors import ServiceError
from surefoot._options import ConnectOptions, check_names
from surefoot.v1 import error_pb2

_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_retries", 0),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),  # Later versions of gRPC go by this one instead.
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.use_local_subchannel_pool", 1),
)
_LOOPBACK = re.compile(
    r"(\w+:/*)?(localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|::1)(:\d+)?", re.IGNORECASE
)


class Endpoint:
    def __init__(self, address: str, options: ConnectOptions) -> None:
        check_names(options, ConnectOptions)
        self.address = address or os.environ.get("SUREFOOT_SERVER") or "127.0.0.1:50051"
        self.timeout = options.get("timeout", 10.0)
        token = _setting(options, "token", "SUREFOOT_TOKEN").strip()
        if not all("!" <= character <= "~" for character in token):
            raise ValueError("a token must be printable ASCII, with no spaces")
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._credentials = _credentials(options)

    def connect(self, api: Any) -> Any:
        """A new channel of `grpc` or `grpc.aio`, with a connection of its own."""
        # A proxy's loopback is not ours.
        proxy = ("grpc.enable_http_proxy", int(not _LOOPBACK.fullmatch(self.address)))
        if self._credentials:
            return api.secure_channel(self.address, self._credentials, (*_CHANNEL_OPTIONS, proxy))
        return api.insecure_channel(self.address, (*_CHANNEL_OPTIONS, proxy))

    def error(self, error: Any) -> ServiceError:
        """From the `grpc.RpcError` of a call that the caller did not cancel."""
        info = error_pb2.ErrorInfo()
        for key, value in error.trailing_metadata() or ():
            if key == "grpc-status-details-bin":
                for detail in error_pb2.ErrorDetails.FromString(value).details:
                    if detail.type_url.endswith("/google.rpc.ErrorInfo"):
                        info.ParseFromString(detail.value)
        code, message = error.code().name, error.details() or ""
        if not info.reason and code == "CANCELLED":  # As for a call that crosses a GOAWAY.
            code = "UNAVAILABLE"
        if not info.reason and code != "RESOURCE_EXHAUSTED":
            message = f"no answer from {self.address}: {message}"
        return ServiceError(code, message, info.reason, info.metadata)


def _setting(options: ConnectOptions, name: str, variable: str) -> str:
    if (given := options.get(name)) is not None:
        return str(given)
    if name != "token" and options.get("tls") is False:
        return ""
    # As from an empty Secret. It must not quietly turn TLS off.
    if name != "token" and os.environ.get(variable) == "":
        raise ValueError(f"{variable} is set and empty")
    return os.environ.get(variable, "")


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


def method_of(request: type[Message], response: type[Message]) -> tuple[str, Any, Any]:
    """Every RPC has a request type of its own, named after it, in its service's file."""
    (service,) = request.DESCRIPTOR.file.services_by_name.values()
    path = f"/{service.full_name}/{request.DESCRIPTOR.name.removesuffix('Request')}"
    return path, request.SerializeToString, response.FromString
