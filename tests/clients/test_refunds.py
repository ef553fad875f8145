"""examples/python/refund.py, as it stands, through everything that can go wrong."""

import collections
import random
import subprocess
import sys
import time

import pytest

from harness.paths import EXAMPLES, environment
from harness.server import until
from surefoot.v1.role_service_pb2 import ListRolesRequest, ListRolesResponse

pytestmark = pytest.mark.python
TICKETS = 500


def fate_of(order):
    """What the manager does, what the ticket comes to, and how often it is paid: see shop.py."""
    if order % 10 == 0:
        return None, "STUCK", 0
    if order % 2 == 0:
        return None, "FINISHED", 1
    if order % 25 == 0:
        return None, "WAITING", 0
    return ("rejected", "FINISHED", 0) if order % 3 == 0 else ("approved", "FINISHED", 1)


def test_every_ticket_is_paid_at_most_once_and_ends_or_says_why(server, tmp_path):
    log, records, dice = tmp_path / "workers.log", tmp_path / "shop-records", random.Random(1)
    decided = set()

    def hire():
        with log.open("a") as errors:
            command = [sys.executable, EXAMPLES / "python/refund.py"]
            env = environment(SUREFOOT_SERVER=server.address)
            return subprocess.Popen(command, cwd=tmp_path, env=env, stderr=errors)

    def requests():
        texts = (path.read_text() for path in records.glob("[!.]*"))
        return collections.Counter(tuple(text.split()[:2]) for text in texts)

    def decide():
        for _, ticket in {request for request in requests() if request[0] == "ask"} - decided:
            decided.add(("ask", ticket))
            if decision := fate_of(int(ticket.removeprefix("t-")))[0]:
                server.client.update(ticket, {"decision": decision})

    def progress(count):
        """Waits for that many more requests, so that some bodies are surely running."""
        wanted = len([*records.glob("[!.]*")]) + count
        until(lambda: len([*records.glob("[!.]*")]) >= wanted, "the workers")

    def has_settled():
        time.sleep(0.5)
        decide()
        statuses = {found.name: found.status for found in server.client.list()}
        return statuses == {f"t-{order}": fate_of(order)[1] for order in range(TICKETS)}

    workers = [hire(), hire()]
    try:
        until(lambda: server.client.call(ListRolesRequest(), ListRolesResponse).roles, "the role")
        for batch in range(5):
            for order in range(batch * 100, batch * 100 + 100):
                server.client.start("Refund", f"t-{order}", {"order_id": order})
            decide()
            progress(5)
            if batch == 2:
                server.restart()
            else:
                victim = workers.pop(dice.randrange(2))
                victim.kill()
                victim.wait()
                workers.append(hire())
        until(has_settled, "every ticket to settle")
    finally:
        for worker in workers:
            worker.terminate()
        assert [worker.wait(60) for worker in workers] == [-15, -15]

    made = requests()
    for order in range(TICKETS):
        ticket = server.client.get(f"t-{order}")
        _, status, payments = fate_of(order)
        assert (made["refund", ticket.name], ticket.state["paid"]) == (payments, bool(payments))
        assert made["ask", ticket.name] == order % 2
        assert made["close", ticket.name] == (status == "FINISHED")
        if status == "WAITING":
            assert [(wait.step.action, wait.variables) for wait in ticket.waits] == [
                ("ask", ("decision",))
            ]
        if status == "STUCK":
            assert "pay" in ticket.reason
    assert "Traceback" not in log.read_text()
