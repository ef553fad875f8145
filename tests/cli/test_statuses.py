from harness import SOLDIER, CommandTest, rows

BINDINGS = """\
role:
  name: Gate
  state: {cleared: {initial: false, external: true}, open: true, through: false, note: {type: json}}
  goals: [{name: through, condition: through}]
  actions: [{name: pass, precondition: cleared and open, postcondition: through = true}]
actions:
  pass: exit "${PASS_STATUS:-0}"
"""


class StatusTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.write("gate.yaml", BINDINGS)
        self.think("waits", status=1)
        self.surefoot("instance", "create", "shut", "--role", "Gate", "--set", "open=false")
        self.think("shut", status=1)
        self.surefoot("instance", "create", "done", "--role", "Gate", "--set", "cleared=true")
        self.think("done")
        self.surefoot("instance", "create", "new", "--role", "Gate")

    def think(self, instance, status=0):
        self.surefoot("think", "gate.yaml", "--instance", instance, status=status)

    def names(self, *flags):
        return [one["name"] for one in self.json("instance", "list", *flags)["instances"]]

    def test_a_list_says_where_each_stands_and_why(self):
        listed = rows(self.surefoot("instance", "list").stdout)[1:]
        self.assertEqual([row.split()[2] for row in listed], ["DONE", "READY", "STUCK", "WAITING"])
        self.assertIn("waiting for a change to `cleared`", listed[3])
        self.assertEqual(self.names("--status", "Stuck, WAITING"), ["waits", "shut"])
        self.assertEqual(self.names("--status", "done", "--status", "ready"), ["new", "done"])
        self.assertEqual(self.names("--status", "stuck", "--older-than", "1d"), [])
        self.assertEqual(self.names("--status", "stuck", "--since", "1d"), ["shut"])
        self.assertIn("`stuck`", self.refusal("instance", "list", "--status", "stuk"))

    def test_retry_takes_a_name_or_a_filter(self):
        self.assertIn("either", self.refusal("instance", "retry"))
        self.assertIn("either", self.refusal("instance", "retry", "shut", "--role", "Gate"))
        self.assertEqual(self.json("instance", "retry", "--role", "Gate")["names"], ["shut"])
        self.surefoot("instance", "retry", "waits")
        self.assertEqual(self.names("--status", "ready"), ["new", "shut", "waits"])

    def test_wait_ends_with_the_next_run(self):
        self.assertIn(
            "READY", self.surefoot("instance", "wait", "new", "--for", "1ms", status=1).stdout
        )
        self.surefoot("instance", "set", "new", "cleared=true")
        waiting = self.start("instance", "wait", "new")
        self.think("new")
        self.assertIn("new is DONE", self.finish(waiting).stdout)

    def test_runs_are_listed_by_failure_and_time(self):
        self.surefoot("instance", "set", "new", "cleared=true")
        self.env["PASS_STATUS"] = "1"
        self.think("new", status=1)
        for flags, instances in [
            (("--failed", "--since", "12h", "--instance", "new"), ["new"]),
            (("--failed", "--instance", "done"), []),
            (("--failure", "timed-out,action-failed", "--role", "Gate"), ["new"]),
            (("--failed", "--older-than", "1d"), []),
        ]:
            runs = self.json("run", "list", *flags)["runs"]
            self.assertEqual([run["instance"] for run in runs], instances)


class DryRunTest(CommandTest):
    def test_it_says_what_a_version_would_do_and_stores_nothing(self):
        self.serve()
        dry_run = ("role", "apply", "--dry-run")
        self.assertIn("would become version 1", self.surefoot(*dry_run, "soldier.yaml").stdout)
        self.surefoot("role", "apply", "soldier.yaml")
        self.assertIn("would stay at version 1", self.surefoot(*dry_run, "soldier.yaml").stdout)
        self.surefoot("instance", "create", "ada", "--role", "Soldier", "--set", "ammo=9")
        self.write("more.yaml", SOLDIER.replace("ammo = 50", "ammo = 60"))
        self.assertEqual(self.json(*dry_run, "more.yaml")["roles"][0]["impact"]["instances"], "1")
        self.write("less.yaml", "name: Soldier\nstate: {health: 1}\n")
        self.assertIn("1 would not fit", self.surefoot(*dry_run, "less.yaml", status=1).stdout)
        losing = self.surefoot(*dry_run, "less.yaml", "--discard-state").stdout
        self.assertIn("`ada` would lose `ammo`", losing)
        self.assertEqual(self.json("role", "show", "Soldier")["version"], "1")
