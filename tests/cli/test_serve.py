import json
import signal

from harness import CommandTest, read_until, wait_until

TICKET = {
    "name": "Ticket",
    "state": {"order": {"type": "json"}, "paid": False},
    "goals": [{"name": "paid", "condition": "paid"}],
    "actions": [
        {"name": "lookUp", "observes": ["order"]},
        {"name": "pay", "precondition": "known(order)", "postcondition": "paid = true"}
        | {"max_attempts": 5},
    ],
}
LOOK_UP = """printf 'order={"for": "%s"}' "$SUREFOOT_INSTANCE" > "$SUREFOOT_REPORT" """


class ServeTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def bindings(self, pay, role=TICKET, **others):
        content = {"role": role, "actions": {"lookUp": LOOK_UP, "pay": pay}, **others}
        return self.write("bindings.json", json.dumps(content))

    def hire(self, file, *flags, tickets=("t-1",)):
        worker = self.start("serve", file, *flags)
        read_until(worker.stderr.fileno(), "Serving Ticket")
        for name in tickets:
            self.surefoot("instance", "create", name, "--role", "Ticket")
        return worker

    def wait_for(self, status, name="t-1"):
        def code():
            return self.json("instance", "show", name)["status"]["code"]

        wait_until(lambda: code() == f"STATUS_CODE_{status}")

    def test_instances_are_served_side_by_side_with_their_own_data(self):
        pay = 'echo "$STATE_order" > "$SUREFOOT_INSTANCE"; '
        pay += "until [ -e a -a -e b ]; do sleep 0.05; done"
        worker = self.hire(self.bindings(pay), "--concurrency", "2", tickets="ab")
        for name in "ab":
            self.wait_for("DONE", name)
            self.assertEqual(json.loads(self.read(name)), {"for": name})
        worker.terminate()
        self.assertIn("b: pay EXECUTED", self.finish(worker).stdout)
        self.assertEqual([*self.folder.glob("surefoot-*")], [])

    def test_ctrl_c_lets_the_command_finish(self):
        worker = self.hire(self.bindings("echo paying >&2; sleep 1"), "--json")
        read_until(worker.stderr.fileno(), "t-1: | paying")
        worker.send_signal(signal.SIGINT)
        runs = [json.loads(line) for line in self.finish(worker).stdout.splitlines()]
        steps = [(run["instance"], step["status"]) for run in runs for step in run["steps"]]
        self.assertEqual(steps, [("t-1", "STEP_STATUS_EXECUTED")] * 2)

    def test_a_command_can_ask_for_a_new_key_and_give_up(self):
        pay = """
            echo "$SUREFOOT_IDEMPOTENCY_KEY" >> keys
            tries=$(wc -l < keys)
            case $tries in 2) echo @new-key ;; 3) echo @give-up ;; esac > "$SUREFOOT_REPORT"
            exit 1"""
        self.hire(self.bindings(pay))
        self.wait_for("STUCK")
        first, second, third = self.read("keys").split()
        self.assertTrue(first == second != third)

    def test_on_doubt_settles_an_open_outcome(self):
        pay = 'echo paid >> "$SUREFOOT_IDEMPOTENCY_KEY.paid"; exit 124'
        on_doubt = '[ -e "$SUREFOOT_IDEMPOTENCY_KEY.paid" ] && echo executed || echo not-run'
        self.hire(self.bindings(pay, on_doubt=on_doubt))
        self.wait_for("DONE")
        self.assertEqual([path.read_text() for path in self.folder.glob("*.paid")], ["paid\n"])

    def test_an_earlier_role_is_put_back_only_on_request(self):
        self.surefoot("think", self.bindings("true"))
        self.surefoot("think", self.bindings("true", TICKET | {"description": "Newer"}))
        for command in "think", "serve":
            self.assertIn("--update-role", self.refusal(command, self.bindings("true"), status=3))
        self.surefoot("think", self.bindings("true"), "--update-role")
