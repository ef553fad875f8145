"""A database that is reached through a pooler, or has other tenants."""

import subprocess

import pytest
from databases import TOOLS, Postgres, pgbouncer, url_of
from payers import ROLE, Payers
from programs import Program, Replica, surefootd

from api import Caller
from harness.server import until


def test_pgbouncer_in_session_mode_works_through_its_own_restart(site):
    pooler = pgbouncer(site, Postgres(site), "session")
    replicas = [Replica(site, url_of(pooler)) for _ in range(2)]
    payers = Payers(site, [replica.address for replica in replicas] * 2)
    pooler.stop()
    pooler.start()
    payers.audit()


@pytest.mark.parametrize("mode", ["transaction", "statement"])
@pytest.mark.parametrize("round_robin", [0, 1])
def test_its_other_modes_are_refused_by_name_and_get_no_setting(site, mode, round_robin):
    pooler = pgbouncer(site, Postgres(site), mode, f"server_round_robin = {round_robin}")
    refused = surefootd("--store", url_of(pooler), "--listen", "127.0.0.1:0")
    assert refused.returncode == 1
    assert "PgBouncer" in refused.stderr
    assert "pool_mode = session" in refused.stderr

    query = "SELECT count(*) FROM pg_settings WHERE name = 'enable_seqscan' AND source = 'default'"
    assert subprocess.check_output([TOOLS / "psql", "-XAtc", query, url_of(pooler)]) == b"1\n"


def test_two_deployments_in_one_database_do_not_wait_for_each_other(site):
    postgres = Postgres(site)
    replicas = {}
    for schema in ["red", "blue"]:
        postgres.sql(f"CREATE SCHEMA {schema} AUTHORIZATION surefoot")
        replicas[schema] = Replica(site, f"{url_of(postgres)}?options=-csearch_path%3D{schema}")
    # Their roles and instances have the same names.
    red, blue = [Payers(site, [replica.address] * 2) for replica in replicas.values()]
    red.audit()

    # Red's new version of a role waits for this table, while it holds red's exclusive lock.
    hold = "BEGIN; LOCK red.role_checks; SELECT pg_sleep(60)"
    Program(site, [TOOLS / "psql", "-c", hold, postgres.admin])
    until(lambda: postgres.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"), "it")
    put = {"source": {"text": ROLE.replace("paid: 0", "paid: 1")}}
    assert (
        Caller(replicas["red"].address).stream("PutRole", iter([put])).code().name == "UNAVAILABLE"
    )
    assert blue.audit() < 2
