"""Replicas that come and go behind a balancer of connections."""

import signal
import time

from databases import Postgres, url_of
from jobs import Jobs
from payers import Payers, create_payer, is_served, payments
from programs import Replica
from proxies import balancer

from api import Caller, Run
from harness.server import until

LONGEST_STALL = 2


def test_a_rolling_restart_stalls_no_agent(site):
    url = url_of(Postgres(site))
    replicas = [Replica(site, url) for _ in range(3)]
    address = balancer(site, *replicas).address
    payers = Payers(site, [address] * 6)
    jobs = Jobs(site, address, workers=3)
    for replica in replicas:
        for _ in range(3):
            jobs.start(steps=30, seconds=0.1)
        assert replica.stop(signal.SIGTERM) == 0
        replica.start()
        payers.await_progress()
    jobs.audit()
    assert jobs.longest_stall() < LONGEST_STALL
    assert payers.audit() < LONGEST_STALL


def test_agents_leave_a_replica_that_drains_for_long(site):
    url = url_of(Postgres(site))
    replicas = [Replica(site, url, "--shutdown-grace", "1h") for _ in range(2)]
    payers = Payers(site, [balancer(site, *replicas).address] * 4)
    caller = Caller(replicas[0].address)
    create_payer(caller, "slow")
    slow = Run(caller, "slow", steps=payments(1))
    slow.next_body()

    replicas[0].process.send_signal(signal.SIGTERM)
    time.sleep(2 * LONGEST_STALL)
    assert payers.audit() < LONGEST_STALL
    slow.answer()
    assert slow.finish()["success"]
    assert replicas[0].process.wait(timeout=60) == 0


def test_callers_leave_a_replica_that_has_lost_the_database(site):
    postgres = Postgres(site)
    link = balancer(site, postgres)
    unlucky, healthy = Replica(site, url_of(link)), Replica(site, url_of(postgres))
    address = balancer(site, unlucky, healthy).address
    callers = [Caller(address) for _ in range(4)]
    for caller in callers:
        caller.call("ListRoles")
    create_payer(callers[0], "slow")
    slow = Run(Caller(unlucky.address), "slow", steps=payments(1))
    slow.next_body()
    watch = Caller(unlucky.address).stream("WatchInstance", iter([{"name": "slow"}]))
    next(watch)

    link.stop()
    lost = time.monotonic()
    for caller in callers:
        until(lambda caller=caller: is_served(caller), "a caller to move")
    assert time.monotonic() - lost < LONGEST_STALL + 1  # Some are sent back to it once.
    assert unlucky.page("/readyz") == "NOT_SERVING\n"
    assert watch.code().name == "UNAVAILABLE"

    link.start()
    until(lambda: unlucky.page("/readyz") == "SERVING\n", "the replica to serve again")
    until(lambda: is_served(Caller(unlucky.address)), "its port to answer")
    slow.answer()
    assert slow.finish()["success"]
    assert unlucky.stop(signal.SIGTERM) == 0


def test_a_replica_that_is_short_of_connections_is_not_ready(site):
    postgres = Postgres(site)
    replica = Replica(site, url_of(postgres))
    postgres.sql(
        "ALTER USER surefoot CONNECTION LIMIT 4",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'surefoot'",
    )
    time.sleep(5)
    assert replica.page("/readyz") == "NOT_SERVING\n"
    postgres.sql("ALTER USER surefoot CONNECTION LIMIT 6")
    until(lambda: replica.page("/readyz") == "SERVING\n", "it to get its six connections")


def test_a_worker_leaves_a_replica_that_has_lost_the_database(site):
    postgres = Postgres(site)
    link = balancer(site, postgres)
    unlucky, healthy = Replica(site, url_of(link)), Replica(site, url_of(postgres))
    healthy.stop()
    jobs = Jobs(site, balancer(site, unlucky, healthy).address)
    jobs.start()
    jobs.audit()
    healthy.start()

    link.stop()
    lost = time.monotonic()
    until(lambda: unlucky.page("/readyz") == "NOT_SERVING\n", "it to notice")
    name = jobs.start()
    assert jobs.bodies(name)[0][1] - lost < LONGEST_STALL + 1
    jobs.audit()


def test_a_worker_moves_to_a_new_replica(site):
    url = url_of(Postgres(site))
    old, new = [Replica(site, url, "--max-connection-age", "2s") for _ in range(2)]
    new.stop()
    jobs = Jobs(site, balancer(site, old, new).address, workers=2, direct=old.address)
    jobs.start()
    new.start()
    until(lambda: jobs.start(steps=3, seconds=0.1) and new.steps() > 0, "it to get work")
    jobs.audit()


def test_a_new_replica_gets_its_share(site):
    url = url_of(Postgres(site))
    old, new = [Replica(site, url, "--max-connection-age", "2s") for _ in range(2)]
    new.stop()
    payers = Payers(site, [balancer(site, old, new).address] * 6)
    new.start()
    before = old.steps()
    until(lambda: new.steps() > max(100, (old.steps() - before) / 2), "it to take a third")
    assert payers.audit() < LONGEST_STALL
