"""What a thousand idle `maintain` agents add to the store and the log: idle.py [SECONDS]"""

import asyncio
import contextlib
import os
import sqlite3
import sys
import tempfile
from pathlib import Path

import surefoot.aio
from harness.server import Server

AGENTS = 1000
SECONDS = float(sys.argv[1]) if sys.argv[1:] else 600


class Sentry:
    awake: bool = True
    is_awake = surefoot.goal("awake and light > 0")

    @surefoot.sensor
    def light(self) -> int:
        return 7


def footprint(server, store):
    with contextlib.closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as database:
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        rows = sum(database.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for (t,) in tables)
    files = sum(path.stat().st_size for path in store.parent.glob(f"{store.name}*"))
    return {"rows": rows, "store bytes": files, "log bytes": server.log.stat().st_size}


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def measure(server, store):
    runs = []
    async with surefoot.aio.connect(server.address) as client:
        agents = [await client.attach(Sentry()) for _ in range(AGENTS)]
        tasks = [
            asyncio.create_task(agent.maintain(on_result=lambda end: runs.append(end.success)))
            for agent in agents
        ]
        while len(runs) < 2 * AGENTS:  # The first round stores the sensor's reading.
            await asyncio.sleep(1)
        runs.clear()
        before, cpu = footprint(server, store), cpu_seconds(server.process.pid)
        await asyncio.sleep(SECONDS)
        after, cpu = footprint(server, store), cpu_seconds(server.process.pid) - cpu
        assert runs and all(runs) and not any(task.done() for task in tasks)
    print(f"{len(runs)} runs in {SECONDS:.0f} s, for {100 * cpu / SECONDS:.1f}% of a core")
    for name in before:
        print(f"{name} added: {after[name] - before[name]}")
    return before == after


with tempfile.TemporaryDirectory() as folder:
    server = Server(Path(folder))
    try:
        sys.exit(not asyncio.run(measure(server, Path(folder) / "store.db")))
    finally:
        server.kill()
