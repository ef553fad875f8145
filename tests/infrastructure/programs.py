"""Real programs on loopback, each a child of the test."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import urllib.error
import urllib.request
from pathlib import Path

from harness.paths import BUILD, environment
from harness.server import until

SUREFOOTD = BUILD / "bin/surefootd"
# PostgreSQL and PgBouncer refuse to run as root.
UNPRIVILEGED = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Site(contextlib.ExitStack):
    """A scratch folder, and what a test has started. Leaving it stops all that, newest first."""

    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="surefoot-")))
        if UNPRIVILEGED:
            shutil.chown(self.folder, **UNPRIVILEGED)

    def free_port(self):
        """Stays reserved, so that a program can close it and open it again."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name


class Program:
    """Starts at once. With a `port`, it has started when that is open."""

    def __init__(self, site, command, port=None, stop_signal=signal.SIGKILL, **options):
        self.site = site
        self.command = [str(word) for word in command]
        self.port = port
        self.address = f"127.0.0.1:{port}"
        self.stop_signal = stop_signal
        self.options = options
        self.log = Path(tempfile.mkdtemp(dir=site.folder)) / "log"
        site.callback(self.stop)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command,
                stdout=log,
                stderr=log,
                cwd=self.site.folder,
                env=environment(),
                **self.options,
            )
        until(self._has_started, f"{self.command[0]} to start")

    def _has_started(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.is_ready()

    def is_ready(self):
        return self.port is None or is_open(self.port)

    def stop(self, stop_signal=None):
        """Returns its exit status."""
        self.process.send_signal(stop_signal or self.stop_signal)
        return self.process.wait(timeout=60)


class Replica(Program):
    def __init__(self, site, store, *flags, host="127.0.0.1"):
        self.host = host
        port, self.metrics_port = site.free_port(), site.free_port()
        listen = ["--listen", f"127.0.0.1:{port}"]
        listen += ["--metrics-listen", f"{host}:{self.metrics_port}"]
        super().__init__(site, [SUREFOOTD, "--store", store, *listen, *flags], port)

    def page(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://{self.host}:{self.metrics_port}{path}", timeout=5) as page:
                return page.read().decode()
        except urllib.error.HTTPError as error:
            return error.read().decode()

    def steps(self):
        """How many it has executed."""
        lines = self.page("/metrics").splitlines()
        counts = [line.split()[-1] for line in lines if line.startswith("surefoot_steps_total{")]
        return sum(map(float, counts))


def surefootd(*arguments):
    """Runs it to its end."""
    command = [SUREFOOTD, *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, env=environment(), timeout=120, check=False
    )
