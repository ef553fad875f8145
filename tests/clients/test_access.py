"""Tokens and TLS, set through the environment as in a deployment."""

import socket
import subprocess
import types

import pytest

from harness.puppet import Failed
from harness.roles import SHOP, changed

ADMIN, AGENT = "admin-0123456789abcdef", "agent-0123456789abcdef"


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    """Two self-signed certificates for loopback, each its own authority."""
    folder = tmp_path_factory.mktemp("pems")
    for name in "server", "client":
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
            f" -subj /CN={name} -addext subjectAltName=IP:127.0.0.1,DNS:localhost"
            f" -keyout {name}.key -out {name}.crt"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def test_tokens(spawn, start_server, tmp_path):
    (tmp_path / "tokens").write_text(f"admin {ADMIN}\nagent {AGENT}\n")
    server = start_server("--tokens-file", tmp_path / "tokens", token=ADMIN)
    with pytest.raises(Failed, match="UNAUTHENTICATED"):
        spawn(server, SHOP)
    with pytest.raises(Failed, match="printable"):
        spawn(server, SHOP, env={"SUREFOOT_TOKEN": "two\nlines"})
    spawn(server, SHOP, instance="first", env={"SUREFOOT_TOKEN": ADMIN})
    with pytest.raises(Failed, match="PERMISSION_DENIED"):
        spawn(server, changed(SHOP, "ship", cost=2), env={"SUREFOOT_TOKEN": AGENT})

    agent = spawn(server, SHOP, env={"SUREFOOT_TOKEN": AGENT + "\r\n"})  # As read from a file.
    assert agent.call("plan") == ["charge", "ship"]

    def round_ended(event):
        server.client.update("agent", {"approved": True})
        return {"stop": True} if event["value"]["state"]["approved"] else {}

    agent.call("maintain", period=3600, backoff=3600, on={"round": round_ended})
    assert agent.ran == ["charge", "ship"]


def test_mutual_tls(spawn, start_server, pems):
    server = start_server(
        *("--tls-cert", pems / "server.crt", "--tls-key", pems / "server.key"),
        *("--tls-client-ca", pems / "client.crt"),
    )
    authority = {"SUREFOOT_TLS_CA": pems / "server.crt"}
    identity = {
        "SUREFOOT_CLIENT_CERT": pems / "client.crt",
        "SUREFOOT_CLIENT_KEY": pems / "client.key",
    }
    assert spawn(server, SHOP, env=authority | identity).think() == ["charge", "ship"]
    for lacking in authority, identity | {"SUREFOOT_TLS_CA": pems / "client.crt"}:
        with pytest.raises(Failed, match=f"no answer from {server.address}"):
            spawn(server, SHOP, env=lacking)
    with pytest.raises(Failed, match="SUREFOOT_TLS_CA is set and empty"):
        spawn(server, SHOP, env={"SUREFOOT_TLS_CA": ""})
    with pytest.raises(Failed, match="nowhere"):
        spawn(server, SHOP, env={"SUREFOOT_TLS_CA": pems / "nowhere.crt"})


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_is_direct_whatever_the_proxy_variables_say(spawn, server, host):
    with socket.create_server(("127.0.0.1", 0)) as deaf_proxy:
        url = f"http://127.0.0.1:{deaf_proxy.getsockname()[1]}"
        env = dict.fromkeys(["https_proxy", "http_proxy", "grpc_proxy"], url) | {"no_proxy": ""}
        by_host = types.SimpleNamespace(address=server.address.replace("127.0.0.1", host))
        assert spawn(by_host, SHOP, env=env).think() == ["charge", "ship"]
