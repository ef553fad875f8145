"""Workers in processes of their own, and the jobs that they serve."""

import sys
import tempfile
from pathlib import Path

import worker
from payers import longest_gap
from programs import Program

import surefoot
from harness.server import until


class Jobs:
    """Its workers connect to `address`. It looks on through `direct`, if that is given."""

    def __init__(self, site, address, workers=1, direct=None):
        self.ledger = Path(tempfile.mkdtemp(dir=site.folder)) / "ledger"
        self.ledger.touch()
        self.client = site.enter_context(surefoot.connect(direct or address, timeout=60))
        command = [sys.executable, worker.__file__, address, self.ledger]
        self.workers = [Program(site, command) for _ in range(workers)]
        self.names = []

    def start(self, **state):
        name = f"job-{len(self.names)}"
        self.names.append(name)
        self.client.start(worker.Job, name, state)
        until(lambda: self.bodies(name), "its first body")
        return name

    def bodies(self, name):
        """For each, the value of `done` and the time at its start."""
        entries = [line.split() for line in self.ledger.read_text().split("\n")[:-1]]
        return [(int(done), float(time)) for job, done, time in entries if job == name]

    def audit(self):
        """Waits until all are done, and checks that each step ran once."""
        for name in self.names:
            # It may be in doubt for a while, until its worker delivers the result.
            until(lambda name=name: self.client.get(name).status == "DONE", f"{name} to be done")
            steps = self.client.get(name).state["steps"]
            assert [done for done, _ in self.bodies(name)] == list(range(steps))

    def longest_stall(self):
        return max(longest_gap(time for _, time in self.bodies(name)) for name in self.names)
