"""Drives an agent in any of the libraries, so that each behaviour is tested once for all.

A puppet is a small program over one library. It gets its set-up as a JSON argument. Whenever the
library hands it control, it prints an event as a line of JSON, with its fields, and obeys the line
that it then reads. Any answer may `set` fields, `stop` the call under way, or `wake` the agent.

    event   comes with                          the answer may have
    ready   the last call's `value` or `error`  the next `call`, and its options
    body    action, arguments, key, predicted,  fail, unknown, output, await_cancellation, reenter,
            instance, run                       failed (with new_key, give_up), linger (seconds)
    sense   name                                value, number (as text, for NaN), fail, hang
    step    action, status, message, output
    doubt   action, key                         resolution
    round   maintain's or serve's `value` or `error`

With no `instance` in its set-up it attaches nothing, for `serve`, `start` and the like. Any
answer may also `close` the client. `plan` also takes `stop_after`, in seconds. An int that a double
cannot hold travels as `{"int": "DIGITS"}`.
"""

import json
import re
import select
import subprocess
import sys

from harness.paths import BUILD, TESTS

COMMANDS = {
    "cpp": [BUILD / "tests/bin/client_puppet"],
    "python": [sys.executable, TESTS / "python/puppet.py", "blocking"],
    "python-aio": [sys.executable, TESTS / "python/puppet.py", "aio"],
    "typescript": ["node", TESTS / "typescript/puppet.mjs"],
}
# A set-up also needs a role_file, an instance and its actions.
SETUP = {
    "fields": {},
    "sensors": [],
    "objects": {},
    "timeout": 30,
    "sensor_timeout": 90,
    "create": True,
    "update_role": False,
}


class Failed(Exception):
    """A call's error: `code`, `reason`, `message` and, for a planning failure, `result`."""

    def __init__(self, error):
        super().__init__(error)
        self.__dict__.update(error)


class Died(Exception):
    """For a handler to raise, to have the puppet killed there and then."""


def as_predicted(body):
    return {"set": body["predicted"]}


def to_json(value):
    return re.sub(r'(?<=": )-?\d{16,}(?=[,}])', r'{"int": "\g<0>"}', json.dumps(value))


def from_json(text):
    return json.loads(text, object_hook=lambda o: int(o["int"]) if [*o] == ["int"] else o)


class Puppet:
    def __init__(self, library, setup, env):
        self.fields = {}
        self.bodies = []
        self.steps = []
        self.process = subprocess.Popen(
            [*COMMANDS[library], to_json(setup)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=env,
        )

    @property
    def ran(self):
        return [body["action"] for body in self.bodies]

    def think(self, **options):
        return self.call("think", **options)

    def set(self, **fields):
        self.call("nothing", set=fields)

    def call(self, name, *, on=None, **options):
        """`on` has handlers by event, or by action for a body. Each returns its answer."""
        self._send({"call": name, **options})
        return self.until_ready(on or {})

    def until_ready(self, handlers):
        while (event := self._receive())["event"] != "ready":
            handler = handlers.get(event["event"])
            if event["event"] == "step":
                self.steps.append(event)
            if event["event"] == "body":
                self.bodies.append(event)
                handler = handlers.get(event["action"]) or handler or as_predicted
            try:
                self._send((handler(event) if handler else None) or {})
            except Died:
                return self.kill()
        if "error" in event:
            raise Failed(event["error"])
        return event.get("value")

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def _send(self, answer):
        self.process.stdin.write(to_json(answer).encode() + b"\n")
        self.process.stdin.flush()

    def _receive(self):
        assert select.select([self.process.stdout], [], [], 90)[0], "the puppet hangs"
        line = self.process.stdout.readline()
        assert line, f"the puppet exited with {self.process.wait()}"
        event = from_json(line)
        self.fields = event.pop("fields")
        return event
