"""Proxies that speak HTTP/2. Cases that take long share a test, so that they wait side by side."""

import signal
import time

import grpc
import pytest
from jobs import Jobs
from payers import create_payer, payments
from programs import Replica
from proxies import nginx, traefik

from api import Caller, Run
from harness.server import until

PAST_THEIR_TIMEOUTS = 66


def jobs_behind(site, proxy):
    server = Replica(site, ":memory:")
    return Jobs(site, proxy(site, server).address, direct=server.address)


def think_behind(site, proxy, tuned, steps=1):
    caller = Caller(proxy(site, Replica(site, ":memory:"), tuned).address, timeout=120)
    create_payer(caller, "a")
    return Run(caller, "a", steps=payments(steps))


def test_a_body_outlasts_their_time_outs(site):
    all_jobs = [jobs_behind(site, proxy) for proxy in [nginx, traefik]]
    kept = [think_behind(site, nginx, tuned=False), think_behind(site, traefik, tuned=True)]
    cut = think_behind(site, traefik, tuned=False)
    for run in [*kept, cut]:
        run.next_body()
    for jobs in all_jobs:
        jobs.start(seconds=PAST_THEIR_TIMEOUTS)
    time.sleep(PAST_THEIR_TIMEOUTS)

    for jobs in all_jobs:
        jobs.audit()
    for run in [*kept, cut]:
        run.answer()
    for run in kept:
        assert run.finish()["success"]
    with pytest.raises(grpc.RpcError):
        cut.finish()


def test_a_stream_passes_the_size_limit_of_nginx(site):
    steps, output_bytes = 60, 60_000
    jobs = jobs_behind(site, nginx)
    jobs.start(steps=steps, output_bytes=output_bytes)
    jobs.audit()

    def think(tuned):
        run = think_behind(site, nginx, tuned, steps)
        while run.next_body():
            run.answer(output="x" * output_bytes)
        return run.result

    assert think(tuned=True)["success"]
    with pytest.raises(grpc.RpcError):
        think(tuned=False)


def test_a_frozen_agent_is_noticed_within_30_s(site):
    all_jobs = [jobs_behind(site, proxy) for proxy in [nginx, traefik]]
    frozen = {}
    for jobs in all_jobs:
        jobs.start(seconds=5)
        jobs.workers[0].process.send_signal(signal.SIGSTOP)
        frozen[jobs] = time.monotonic()
    for jobs in all_jobs:
        until(lambda jobs=jobs: jobs.client.get("job-0").status == "IN_DOUBT", "it to be noticed")
        assert time.monotonic() - frozen[jobs] < 30

    for jobs in all_jobs:
        jobs.workers[0].process.send_signal(signal.SIGCONT)
    for jobs in all_jobs:
        jobs.audit()
