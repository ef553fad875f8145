"""The HTTP port, on which a pod's life depends."""

import signal
import socket
import time

import pytest
from programs import Replica


def test_idle_connections_hold_up_neither_a_probe_nor_the_exit(site):
    server = Replica(site, ":memory:")
    for number in range(200):
        idle = site.enter_context(socket.create_connection(("127.0.0.1", server.metrics_port)))
        idle.sendall(b"GET /metr" if number % 2 else b"")
    start = time.monotonic()
    assert server.page("/livez") == "alive\n"
    assert "surefoot_open_runs 0" in server.page("/metrics")
    assert server.stop(signal.SIGTERM) == 0
    assert time.monotonic() - start < 1.5


def test_it_listens_on_ipv6(site):
    with socket.socket(socket.AF_INET6) as probe:
        try:
            probe.bind(("::1", 0))
        except OSError:
            pytest.skip("this machine has no IPv6 loopback")
    assert Replica(site, ":memory:", host="[::1]").page("/readyz") == "SERVING\n"
