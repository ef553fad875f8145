"""PostgreSQL, and what stands beside it."""

import signal
import subprocess
from pathlib import Path

from programs import UNPRIVILEGED, Program

from harness.server import until

TOOLS = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: int(path.parent.name))


def url_of(*servers, database="postgres"):
    hosts = ",".join(server.address for server in servers)
    return f"postgres://surefoot@{hosts}/{database}"


class Postgres(Program):
    """Its user `surefoot` has no privileges but to create tables. `stop` is a crash."""

    def __init__(self, site, standby_of=None):
        self.site = site
        port = site.free_port()
        data = f"data-{port}"
        if standby_of:
            self.tool("pg_basebackup", "-D", data, "-R", "-c", "fast", "-N", "-d", standby_of.admin)
        else:
            self.tool("initdb", "-D", data, "-U", "admin", "-A", "trust", "-E", "UTF8", "-N")
        self.admin = f"postgres://admin@127.0.0.1:{port}/postgres"
        command = [TOOLS / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__(site, command, port, signal.SIGQUIT, **UNPRIVILEGED)
        if not standby_of:
            self.sql("CREATE USER surefoot", "GRANT CREATE ON SCHEMA public TO surefoot")

    def tool(self, name, *arguments, check=True):
        command = [TOOLS / name, *arguments]
        done = subprocess.run(
            command,
            cwd=self.site.folder,
            capture_output=True,
            text=True,
            check=False,
            **UNPRIVILEGED,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def is_ready(self):
        return "accepting" in self.tool("pg_isready", "-d", self.admin, check=False)

    def sql(self, *statements):
        commands = [f"--command={statement}" for statement in statements]
        return self.tool("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", *commands, self.admin)

    def set(self, name, value):
        self.sql(f"ALTER SYSTEM SET {name} = '{value}'", "SELECT pg_reload_conf()")


class SynchronousPair:
    def __init__(self, site):
        self.primary = Postgres(site)
        self.standby = Postgres(site, standby_of=self.primary)
        self.primary.set("synchronous_standby_names", "*")
        until(lambda: self._standby_state() == "sync", "the standby to be synchronous")
        self.url = url_of(self.primary, self.standby)

    def _standby_state(self):
        return self.primary.sql("SELECT sync_state FROM pg_stat_replication")

    def cut(self):
        self.standby.set("primary_conninfo", "")
        until(lambda: not self._standby_state(), "the standby to leave")

    def waiting_commits(self):
        return self.primary.sql(
            "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        ).split()

    def fail_over(self):
        self.primary.stop()
        self.standby.sql("SELECT pg_promote()")


def pgbouncer(site, postgres, mode, *settings):
    port = site.free_port()
    users = site.write("users.txt", '"surefoot" ""')
    lines = [
        "[databases]",
        f"postgres = host=127.0.0.1 port={postgres.port}",
        "[pgbouncer]",
        "listen_addr = 127.0.0.1",
        f"listen_port = {port}",
        "unix_socket_dir =",
        "auth_type = trust",
        f"auth_file = {users}",
        f"pool_mode = {mode}",
        *settings,
    ]
    file = site.write(f"pgbouncer-{port}.ini", "\n".join(lines))
    return Program(site, ["/usr/sbin/pgbouncer", file], port, **UNPRIVILEGED)
