"""Stores of both kinds, to and from SQL text."""

import contextlib
import os
import sqlite3
import subprocess
import uuid
from pathlib import Path

from harness.programs import run

FIXTURES = Path(__file__).parent / "stores"


class SqliteStore:
    def __init__(self, folder):
        self.location = str(folder / "store.db")

    def dump(self):
        with contextlib.closing(sqlite3.connect(self.location)) as database:
            return "".join(f"{line}\n" for line in database.iterdump())

    def load(self, file):
        with contextlib.closing(sqlite3.connect(self.location)) as database:
            database.executescript(file.read_text(encoding="utf-8"))

    def can_run(self, query):
        with contextlib.closing(sqlite3.connect(self.location)) as database:
            try:
                database.execute(query)
            except sqlite3.OperationalError:
                return False
            return True


class PostgresStore:
    """A new database in the scratch cluster of tests/support/postgres.sh."""

    def __init__(self, folder):
        name = f"upgrade_{uuid.uuid4().hex}"
        run("psql", os.environ["POSTGRES_URL"], "--command", f"CREATE DATABASE {name}")
        self.location = os.environ["POSTGRES_URL"].replace("/surefoot?", f"/{name}?")
        run("psql", self.location, "--command", "CREATE PUBLICATION everything FOR ALL TABLES")

    def dump(self):
        lines = run(
            "pg_dump", "--no-owner", "--no-publications", "--inserts", self.location
        ).splitlines()
        return "".join(f"{line}\n" for line in lines if line and not line.startswith(("--", "\\")))

    def load(self, file):
        run("psql", self.location, "--set", "ON_ERROR_STOP=1", "--file", file)

    def can_run(self, query):
        command = ["psql", self.location, "--command", query]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


STORES = {"sqlite": SqliteStore, "postgres": PostgresStore}
