"""Agents on bare stubs, which count their bodies so that the store can be held to that count."""

import contextlib
import itertools
import threading
import time

import grpc

from api import Caller, Run
from harness.server import until

ROLE = """
name: Payer
state: {paid: 0, approved: {initial: true, external: true}}
actions: [{name: pay, precondition: approved, postcondition: paid += 1}]
"""


def payments(count):
    return {"steps": [{"action": "pay"}] * count}


def reason_of(error):
    return dict(error.trailing_metadata() or ()).get("surefoot-reason")


def is_served(caller):
    try:
        caller.call("ListRoles")
    except grpc.RpcError:
        return False
    return True


def create_payer(caller, name):
    caller.call("PutRole", source={"text": ROLE})
    caller.call("CreateInstance", role="Payer", name=name)


def paid(caller, name):
    return int(caller.instance(name)["state"]["paid"]["int_value"])


def longest_gap(times):
    return max(later - earlier for earlier, later in itertools.pairwise(sorted(times)))


class Payer(threading.Thread):
    """Thinks without end. After any error it settles its own run, and tries again in 0.1 s."""

    def __init__(self, address, name):
        super().__init__(name=name, daemon=True)
        self.caller = Caller(address, timeout=30)
        create_payer(self.caller, name)
        self.bodies = {}  # When each ran, by the value that it gave `paid`.
        self.repeated = []
        self.stopping = False
        self.start()

    def run(self):
        settled = True
        while not (self.stopping and settled):
            try:
                self.think() if settled else self.settle()
                settled = True
            except grpc.RpcError:
                settled = False
                time.sleep(0.1)

    def think(self):
        run = Run(self.caller, self.name, steps=payments(5))
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(run.requests.put, None)
            while body := run.next_body():
                number = int(body["predicted"]["paid"]["int_value"])
                if number in self.bodies:
                    self.repeated.append(number)
                self.bodies[number] = time.monotonic()
                time.sleep(0.05)
                run.answer()

    def settle(self):
        if run_id := self.caller.instance(self.name).get("run_id"):
            self.caller.call("CancelRun", run_id=run_id)
        for doubt in self.caller.instance(self.name).get("doubts", []):
            answer = {"resolution": "RESOLUTION_NOT_RUN"}
            if int(doubt["predicted"]["paid"]["int_value"]) in self.bodies:
                answer = {"resolution": "RESOLUTION_EXECUTED", "accept_prediction": True}
            self.caller.call("ResolveStep", run_id=doubt["run_id"], step=doubt["step"], **answer)


class Payers:
    def __init__(self, site, addresses, prefix="payer"):
        self.all = [Payer(address, f"{prefix}-{i}") for i, address in enumerate(addresses)]
        site.callback(self.stop)
        self.await_progress()

    def counts(self):
        return {payer.name: len(payer.bodies) for payer in self.all}

    def await_progress(self):
        before = self.counts()
        until(
            lambda: all(count > before[name] + 10 for name, count in self.counts().items()),
            "every payer to go on",
        )

    def stop(self):
        for payer in self.all:
            payer.stopping = True
        for payer in self.all:
            payer.join(timeout=30)

    def audit(self):
        """Stops them, checks that nothing was lost or run twice, and returns the longest stall."""
        self.await_progress()
        self.stop()
        for payer in self.all:
            assert not payer.repeated
            assert paid(payer.caller, payer.name) == len(payer.bodies)
        return max(longest_gap(payer.bodies.values()) for payer in self.all)
