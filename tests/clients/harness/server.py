import json
import subprocess
import time

import surefoot
from harness.paths import BUILD, environment
from surefoot._values import decode_state
from surefoot.v1 import instance_service_pb2 as instances
from surefoot.v1 import run_service_pb2 as runs
from surefoot.v1.run_pb2 import StepStatus


def until(condition, what):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


class Server:
    """A real surefootd on loopback, with its files in `folder`."""

    def __init__(self, folder, *flags, store=None, **connect_options):
        self.log = folder / "surefootd.log"
        self.flags = ["--metrics-listen", "", "--store", store or folder / "store.db", *flags]
        self.connect_options = connect_options
        self.address = "127.0.0.1:0"
        self.client = None
        self.start()

    def start(self):
        with self.log.open("w") as log:
            command = [BUILD / "bin/surefootd", "--listen", self.address, *self.flags]
            self.process = subprocess.Popen(command, stderr=log, env=environment())
        self.address = until(self._logged_address, "surefootd to listen")
        self.client = surefoot.connect(self.address, timeout=60, **self.connect_options)

    def _logged_address(self):
        assert self.process.poll() is None, self.log.read_text()
        whole_lines = self.log.read_text().split("\n")[:-1]
        found = [json.loads(line) for line in whole_lines if '"msg":"listening"' in line]
        return found and found[0]["address"]

    def kill(self):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()


class Instance:
    """An instance as an outsider sees and changes it."""

    def __init__(self, server, name):
        self.server = server
        self.name = name

    def get(self):
        request = instances.GetInstanceRequest(name=self.name)
        return self.server.client.call(request, instances.GetInstanceResponse).instance

    @property
    def state(self):
        return decode_state(self.get().state)

    @property
    def doubts(self):
        return [doubt.action for doubt in self.get().doubts]

    def update(self, **state):
        self.server.client.update(self.name, state)

    def add_objects(self, **objects):
        self.server.client.update(self.name, objects=objects)

    def remove_objects(self, *names):
        self.server.client.update(self.name, remove_objects=names)

    def cancel_run(self):
        request = runs.CancelRunRequest(run_id=self.get().run_id)
        self.server.client.call(request, runs.CancelRunResponse)

    def resolve(self, resolution):
        (doubt,) = self.get().doubts
        request = runs.ResolveStepRequest(
            run_id=doubt.run_id, step=doubt.step, resolution=f"RESOLUTION_{resolution}"
        )
        self.server.client.call(request, runs.ResolveStepResponse)

    def runs(self):
        """Oldest first, with their steps."""
        call = self.server.client.call
        listed = call(
            runs.ListRunsRequest(instance=self.name, page_size=1000), runs.ListRunsResponse
        )
        requests = [runs.GetRunRequest(run_id=run.id) for run in reversed(listed.runs)]
        return [call(request, runs.GetRunResponse).run for request in requests]

    def history(self):
        """Every stored step, as `action STATUS`."""
        return [
            f"{step.action} {StepStatus.Name(step.status).removeprefix('STEP_STATUS_')}"
            for run in self.runs()
            for step in run.steps
        ]
