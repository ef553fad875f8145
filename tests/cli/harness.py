"""Drives the real programs, as a user's shell would."""

import codecs
import json
import os
import pty
import select
import subprocess
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SUREFOOT_BIN_DIR", ROOT / "build/bin"))
CASES = ROOT / "tests/cases"
PATIENCE = 120  # Seconds. Only a test that is failing waits this long.

SOLDIER = """\
name: Soldier
state:
  health: 30
  ammo: 5
goals:
  - {name: survive, condition: health > 0, priority: CRITICAL}
  - {name: armed, condition: ammo > 10}
actions:
  - {name: heal, precondition: health <= 50, postcondition: health = 100, fulfills: [survive]}
  - {name: reload, precondition: ammo <= 10, postcondition: ammo = 50, fulfills: [armed]}
"""

DOOR = """\
name: Visitor
state: {keyThere: true, hasKey: false, unlocked: false, inside: false}
goals: [{name: inside, condition: inside}]
actions:
  - {name: enter, precondition: unlocked, postcondition: inside = true}
  - {name: unlock, precondition: hasKey, postcondition: unlocked = true}
  - {name: takeKey, precondition: keyThere, postcondition: hasKey = true}
"""

REFUND = """\
name: Refund
state:
  amount: {type: int}
  order: {type: json}
  decision: {values: [approved, rejected], external: true}
  paid: false
  closed: false
goals: [{name: closed, condition: closed}]
finish: closed
actions:
  - {name: lookUp, observes: [amount, order], idempotent: true}
  - {name: ask, precondition: amount > 100, observes: [decision], within: 72h}
  - name: pay
    precondition: not paid and (amount <= 100 or decision == "approved")
    postcondition: paid = true
    max_attempts: 5
    backoff: 1s
  - {name: close, precondition: paid or decision == "rejected", postcondition: closed = true}
"""

# Ways in which people save a text file.
SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "both": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines at each end": lambda text: f"\n\n{text}\n \n".encode(),
}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.02)
    return result


def read_until(descriptor, wanted):
    """Reads until `wanted` has come or, if it is None, to the end."""
    data = b""
    while wanted is None or wanted.encode() not in data:
        if not select.select([descriptor], [], [], PATIENCE)[0]:
            raise TimeoutError(f"waited for {wanted!r}, and got {data!r}")
        try:
            chunk = os.read(descriptor, 4096)
        except OSError:  # This is how a terminal ends.
            chunk = b""
        if not chunk:
            assert wanted is None, f"waited for {wanted!r}, and got {data!r}"
            break
        data += chunk
    return data.decode()


def rows(text):
    """The lines of `text`, with single spaces between words."""
    return [" ".join(line.split()) for line in text.splitlines()]


class CommandTest(unittest.TestCase):
    """Each test works in a folder of its own, with none of the user's settings."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {"PATH": f"{BIN}:{os.environ['PATH']}", "TERM": "xterm", "TZ": "UTC"}
        self.env["TMPDIR"] = str(self.folder)
        # Should a command miss its server, it finds no other.
        self.env["SUREFOOT_SERVER"] = f"unix:{self.folder}/no-server"
        self.write("soldier.yaml", SOLDIER)
        self.write("door.yaml", DOOR)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def spawn(self, *command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            **options,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start(self, *arguments, **options):
        return self.spawn(BIN / "surefoot", *arguments, **options)

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, f"{process.args}\n{out}\n{err}")
        return subprocess.CompletedProcess(process.args, status, out, err)

    def surefoot(self, *arguments, status=0):
        return self.finish(self.start(*arguments), status)

    def json(self, *arguments, status=0):
        return json.loads(self.surefoot(*arguments, "--json", status=status).stdout)

    def steps(self, *arguments):
        return [step["action"] for step in self.json(*arguments)["steps"]]

    def refusal(self, *arguments, status=2):
        result = self.surefoot(*arguments, status=status)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def start_on_terminal(self, *arguments):
        """Returns the process, and the descriptor from which to read its screen."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(*arguments, stdout=terminal, stderr=terminal)
        os.close(terminal)
        return process, screen

    def serve(self, *flags):
        """Starts a server, which SUREFOOT_SERVER then names."""
        log = self.folder / "server.log"
        with log.open("w") as file:
            server = self.spawn(
                BIN / "surefootd",
                "--listen",
                "127.0.0.1:0",
                "--metrics-listen",
                "",
                "--store",
                ":memory:",
                *flags,
                stderr=file,
            )

        def address():
            lines = log.read_text().splitlines(keepends=True)
            self.assertIsNone(server.poll(), lines)
            events = [json.loads(line) for line in lines if line.endswith("}\n")]
            return next((event["address"] for event in events if event["msg"] == "listening"), None)

        self.env["SUREFOOT_SERVER"] = wait_until(address)
        return self.env["SUREFOOT_SERVER"]
