"""A primary that loses its synchronous standby, and is then replaced by it."""

import time

import grpc
import pytest
from databases import SynchronousPair
from jobs import Jobs
from payers import Payers, create_payer, payments, reason_of
from programs import Replica, surefootd
from proxies import balancer

from api import Caller, Run
from harness.server import until

# A commit is then given up after 3.5 s.
SHORT_LEASE = ["--lease", "2500ms"]
REFUSAL = {"approved": {"bool_value": False}}


def outcome(caller, method, **request):
    try:
        return caller.call(method, **request)
    except grpc.RpcError as error:
        return reason_of(error) or error.code().name


def signal_waiting_commits(pair, function):
    for pid in pair.waiting_commits():
        pair.primary.sql(f"SELECT {function}({pid})")


def restart_primary(pair):
    pair.primary.stop()
    pair.primary.start()


# All but the first bring a commit into view that the standby does not have.
MISHAPS = {
    "none": lambda pair: None,
    "session_ended": lambda pair: signal_waiting_commits(pair, "pg_terminate_backend"),
    "wait_cancelled": lambda pair: signal_waiting_commits(pair, "pg_cancel_backend"),
    "primary_restarted": restart_primary,
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_no_answer_rests_on_a_commit_that_the_standby_lacks(site, mishap):
    pair = SynchronousPair(site)
    replicas = [Replica(site, pair.url, *SHORT_LEASE) for _ in range(2)]
    callers = [Caller(replica.address, timeout=20) for replica in replicas]
    create_payer(callers[0], "a")
    pair.cut()
    first_try = callers[0].stream("UpdateInstance", iter([{"name": "a", "state": REFUSAL}]))
    # Beside the two replicas' leases.
    until(lambda: len(pair.waiting_commits()) == 3, "the update to wait for the standby")
    MISHAPS[mishap](pair)

    assert first_try.code() == grpc.StatusCode.UNAVAILABLE
    for caller in callers:
        read = outcome(caller, "GetInstance", name="a")
        assert read == "STORE_UNAVAILABLE" or read["instance"]["state"]["approved"]["bool_value"]
        assert outcome(caller, "UpdateInstance", name="a", state=REFUSAL) == "STORE_UNAVAILABLE"

    pair.fail_over()
    for caller in callers:
        until(
            lambda caller=caller: (
                "etag" in outcome(caller, "UpdateInstance", name="a", state=REFUSAL)
            ),
            "the replica to find the new primary",
        )
    assert Run(callers[1], "a", steps=payments(1)).next_body() is None


def test_agents_lose_and_repeat_nothing(site):
    pair = SynchronousPair(site)
    replicas = [Replica(site, pair.url, *SHORT_LEASE) for _ in range(2)]
    payers = Payers(site, [replica.address for replica in replicas] * 3)
    jobs = Jobs(site, balancer(site, *replicas).address, workers=2)
    for _ in range(4):
        jobs.start(steps=50, seconds=0.1)
    pair.cut()
    until(lambda: all(r.page("/readyz") == "NOT_SERVING\n" for r in replicas), "NOT_SERVING")
    time.sleep(10)
    connections_of_replicas = 12
    assert len(pair.waiting_commits()) <= connections_of_replicas
    assert surefootd("backup", site.folder / "backup.db", "--store", pair.url).returncode == 0
    pair.fail_over()
    payers.audit()
    jobs.audit()
