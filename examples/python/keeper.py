"""An operator that keeps a web server healthy, going only by what its sensors find.

Kill the process whose id it prints, or delete the page, and watch it mend that. Ctrl-C ends it.
"""

import http.client
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import surefoot
from surefoot import Context, action, goal, sensor


class Keeper:
    serving = goal("answers", priority="CRITICAL")

    def __init__(self, site: Path, port: int) -> None:
        self._page = site / "health.txt"
        self._port = port
        self._process: subprocess.Popen[bytes] | None = None

    @sensor
    def has_page(self) -> bool:
        return self._page.exists()

    @sensor
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @sensor
    def answers(self) -> bool:
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=2)
        try:
            connection.request("GET", "/health.txt")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    @action(
        precondition="not has_page",
        postcondition="has_page = true, answers = running",
        idempotent=True,
    )
    def write_page(self) -> None:
        self._page.write_text("ok\n")
        print("wrote", self._page)

    @action(
        precondition="has_page and not running",
        postcondition="running = true, answers = true",
        idempotent=True,
        timeout=30,
    )
    def start(self, context: Context) -> None:
        command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(self._port)]
        self._process = subprocess.Popen(
            command, cwd=self._page.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while not self.answers():
            if not self.running() or context.wait_for_cancellation(0.05):
                raise RuntimeError("the server did not come up")
        print("started process", self._process.pid)

    # The way out when the process hangs: the planner follows it with `start`.
    @action(precondition="running", postcondition="running = false, answers = false", cost=5)
    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


stop = surefoot.Stop()
for number in signal.SIGINT, signal.SIGTERM:
    signal.signal(number, lambda *_: stop.set())

with tempfile.TemporaryDirectory() as site, surefoot.connect() as client:
    keeper = Keeper(Path(site), free_port())
    try:
        client.attach(keeper, "web").maintain(period=0.5, max_replans=2, on_step=print, stop=stop)
    finally:
        keeper.kill()
