"""The commands of docs/operations.md#backups, under load."""

import contextlib
import signal
import sqlite3

import pytest
from databases import Postgres, url_of
from payers import Payers, paid
from programs import Replica, surefootd

from api import Caller
from harness.server import until


def new_store(site, kind, name):
    return url_of(Postgres(site)) if kind == "postgres" else site.folder / name


def succeed(*arguments):
    done = surefootd(*arguments)
    assert done.returncode == 0, done.stderr


def rows_of(file):
    with contextlib.closing(sqlite3.connect(file)) as database:
        return sorted(line for line in database.iterdump() if line.startswith("INSERT"))


def executed_steps(caller, name):
    runs = caller.call("ListRuns", instance=name, page_size=1000)["runs"]
    records = [caller.call("GetRun", run_id=run["id"])["run"] for run in runs]
    statuses = [step["status"] for record in records for step in record.get("steps", [])]
    return statuses.count("STEP_STATUS_EXECUTED")


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_backup_under_load_is_of_one_moment(site, kind):
    store = new_store(site, kind, "live.db")
    live = Replica(site, store, "--lease", "2s")
    payers = Payers(site, [live.address] * 6)
    acknowledged = {name: paid(Caller(live.address), name) for name in payers.counts()}
    succeed("backup", site.folder / "backup.db", "--store", store)
    assert payers.audit() < 2

    other = new_store(site, kind, "restored.db")
    succeed("restore", site.folder / "backup.db", "--store", other)
    restored = Caller(Replica(site, other).address)
    for name, least in acknowledged.items():
        until(lambda name=name: "run_id" not in restored.instance(name), "its run to be ended")
        assert least <= paid(restored, name) == executed_steps(restored, name)


def test_a_sqlite_store_moves_into_postgres_whole(site):
    file = site.folder / "surefoot.db"
    url = url_of(Postgres(site))
    alone = Replica(site, file)
    payers = Payers(site, [alone.address] * 6)
    until(lambda: sum(payers.counts().values()) > 1100, "more rows than one page")
    assert "another surefootd" in surefootd("restore", file, "--store", url).stderr
    payers.audit()
    assert alone.stop(signal.SIGTERM) == 0

    succeed("restore", file, "--store", url)
    succeed("backup", site.folder / "back.db", "--store", url)
    assert rows_of(site.folder / "back.db") == rows_of(file)
    assert "has tables already" in surefootd("restore", file, "--store", url).stderr
    replica = Replica(site, url)
    assert {
        name: paid(Caller(replica.address), name) for name in payers.counts()
    } == payers.counts()
    Payers(site, [replica.address], prefix="newcomer").audit()
