"""How soon a body that would take a minute gives way to a critical goal, in each library.

The time runs from just before `wake()` or the outside update until the body that serves the goal
has begun. So it has the stop, the step's result, a new plan, a measurement and a dispatch in it.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness.paths import environment
from harness.puppet import COMMANDS, SETUP, Puppet, as_predicted
from harness.roles import WALKER
from harness.server import Instance, Server

ROUNDS = 50
TARGET_MS = 50


def milliseconds_to_give_way(agent, instance, by):
    times = []

    def walk(body):
        if times:
            return as_predicted(body)
        time.sleep(0.005)
        times.append(time.perf_counter())
        if by == "wake":
            return {"set": {"wolf": True}, "wake": True, "await_cancellation": True}
        instance.update(wolf=True)
        return {"await_cancellation": True}

    def hide(body):
        times.append(time.perf_counter())
        return as_predicted(body)

    agent.set(there=False)
    assert agent.think(max_replans=1, on={"walk": walk, "hide": hide}) == ["hide", "walk"]
    assert not instance.doubts
    return (times[1] - times[0]) * 1000


def measure(server, role_file, library):
    setup = {"role_file": str(role_file), "instance": library, "actions": ["walk", "hide"]}
    agent = Puppet(library, SETUP | setup, environment(SUREFOOT_SERVER=server.address))
    try:
        agent.until_ready({})
        for by in "wake", "update":
            instance = Instance(server, library)
            times = [milliseconds_to_give_way(agent, instance, by) for _ in range(ROUNDS)]
            print(f"{library:12}{by:8}{statistics.median(times):10.1f}{max(times):10.1f}")
            yield max(times)
    finally:
        agent.kill()


with tempfile.TemporaryDirectory() as folder:
    role_file = Path(folder) / "walker.json"
    role_file.write_text(json.dumps(WALKER))
    server = Server(Path(folder))
    print(f"{'':12}by       median ms  worst ms")
    try:
        worst = max(max(measure(server, role_file, library)) for library in COMMANDS)
    finally:
        server.kill()
print(f"worst {worst:.1f} ms, target {TARGET_MS}")
sys.exit(worst > TARGET_MS)
