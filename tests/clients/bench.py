"""The CPU that each library spends on a step, beside an agent on bare stubs in its language.

Each agent is a program that takes WAY (`library` or `stubs`), STEPS, RUNS and CELL. It thinks RUNS
times to warm up and RUNS times more, each time through STEPS guarded steps, and prints the CPU
seconds that its whole process spent on the second half. Unless CELL is empty, each body also
changes that entry of `load`.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.paths import BUILD, TESTS, environment
from harness.server import Server
from surefoot.v1 import role_service_pb2 as roles

AGENTS = {
    "cpp": [BUILD / "tests/bin/client_bench"],
    "python": [sys.executable, TESTS / "python/bench.py", "blocking"],
    "python-aio": [sys.executable, TESTS / "python/bench.py", "aio"],
    "typescript": ["node", TESTS / "typescript/bench.mjs"],
}
# Steps in a run, runs, entries of keyed state, and the one of those that changes.
WORKLOADS = [(10, 100, 0, ""), (1, 400, 0, ""), (10, 100, 1000, ""), (10, 100, 1000, "c500")]
ROUNDS = 3
TARGET = 1.5


def put_role(server, entries):
    role = {
        "name": "Counter",
        "types": [{"name": "cell", "objects": [f"c{n}" for n in range(entries)]}],
        "state": [
            {"name": "count", "initial": {"int_value": 0}},
            {"name": "load", "keys": ["cell"], "initial": {"int_value": 0}},
        ],
        "actions": [{"name": "tick", "precondition": "count >= 0", "postcondition": "count += 1"}],
    }
    server.client.call(roles.PutRoleRequest(role=role), roles.PutRoleResponse)


def microseconds_a_step(server, agent, way, steps, runs, cell):
    command = [*AGENTS[agent], way, str(steps), str(runs), cell]
    seconds = subprocess.check_output(command, env=environment(SUREFOOT_SERVER=server.address))
    return float(seconds) * 1e6 / (steps * runs)


def compare(server, languages):
    print(f"{'':12} steps  entries  changed  stubs µs  library µs  ratio")
    for steps, runs, entries, cell in WORKLOADS:
        put_role(server, entries)
        for agent in AGENTS:
            if agent.removesuffix("-aio") not in languages:
                continue
            pairs = [
                [
                    microseconds_a_step(server, agent, way, steps, runs, cell)
                    for way in ("stubs", "library")
                ]
                for _ in range(ROUNDS)
            ]
            stubs, library = map(statistics.median, zip(*pairs, strict=True))
            ratio = library / stubs
            print(
                f"{agent:12}{steps:6}{entries:9}{bool(cell):9}"
                f"{stubs:10.0f}{library:12.0f}{ratio:7.2f}",
                flush=True,
            )
            yield ratio


with tempfile.TemporaryDirectory() as folder:
    server = Server(Path(folder), store=":memory:")
    try:
        worst = max(compare(server, sys.argv[1:]))
    finally:
        server.kill()
print(f"worst ratio {worst:.2f}, target {TARGET}")
sys.exit(worst > TARGET)
