import xml.etree.ElementTree as ElementTree

from harness import CASES, REFUND, CommandTest, rows

PLAN = "call: plan"
JAMMED = "call: think, bodies: {reload: {set: {ammo: 7}, fail: jammed}}"
SLOW = "call: serve, bodies: {heal: {takes: 2m}}"

# For each kind of expectation: a case, what it leads to, and something else.
EXPECTATIONS = [
    (PLAN, "steps", "[heal, reload]", "[reload, heal]"),
    (PLAN, "steps", "[heal, reload]", "[]"),
    (PLAN, "cost", "2", "3"),
    (PLAN, "optimal", "true", "false"),
    (PLAN, "goals", "{armed: PLANNED}", "{armed: UNREACHABLE}"),
    (PLAN, "goals", "{armed: [CONFLICT, PLANNED]}", "{armed: [CONFLICT, UNKNOWN]}"),
    (PLAN, "state", "{ammo: 50}", "{ammo: 5}"),
    (JAMMED, "steps", "[heal]", "[heal, reload]"),
    (JAMMED, "rows", "[EXECUTED, ACTION_FAILED]", "[EXECUTED]"),
    (JAMMED, "success", "false", "true"),
    (JAMMED, "failure", "ACTION_FAILED", "NO_PLAN"),
    (JAMMED, "state", "{ammo: 7}", "{ammo: null}"),
    ("call: handle", "rows", "[EXECUTED, EXECUTED]", "[EXECUTED, SKIPPED]"),
    ("call: handle", "success", "true", "false"),
    (JAMMED, "status", "READY", "DONE"),
    (SLOW, "status", "DONE", "WAITING"),
    (SLOW, "elapsed", "2m", "121s"),
    (SLOW, "elapsed", "[1m, 3m]", "[0, 1m]"),
    (SLOW + ", until: 1m", "status", "RUNNING", "DONE"),
]


class ScenarioTest(CommandTest):
    def scenario(self, *cases, role="soldier.yaml"):
        lines = [f"role: {role}", "tests:", *(f"  - {case}" for case in cases)]
        return self.write("a.test.yaml", "\n".join(lines) + "\n")

    def test_each_kind_of_expectation_can_pass_and_fail(self):
        cases = [
            f"{{name: case {number} {value!r}, {case}, expect: {{{key}: {values[value]}}}}}"
            for number, (case, key, *values) in enumerate(EXPECTATIONS)
            for value in (0, 1)
        ]
        report = self.json("test", self.scenario(*cases), status=1)
        self.assertEqual(
            [[m["key"].split(".")[0] for m in case["mismatches"]] for case in report["cases"]],
            [keys for _, key, *_ in EXPECTATIONS for keys in ([], [key])],
        )
        self.assertEqual([report["passed"], report["failed"]], [len(EXPECTATIONS)] * 2)

    def test_a_failure_shows_expected_beside_actual(self):
        file = self.scenario(f"{{name: jams, {JAMMED}, expect: {{steps: [heal, reload]}}}}")
        lines = rows(self.surefoot("test", file, status=1).stdout)
        self.assertEqual(
            lines[:3],
            [
                "FAIL Soldier: jams (a.test.yaml:3)",
                "steps expected [heal, reload]",
                "actual [heal]",
            ],
        )
        self.assertIn("step 2, reload: ACTION_FAILED: jammed", lines)
        self.assertEqual(lines[-1], "0 passed, 1 failed")

    def test_junit_keeps_text_as_text(self):
        name = '<a href="x">&amp; é ]]>'
        file = self.scenario(
            f"{{name: '{name}', expect: {{cost: 2}}}}",
            '{name: b, call: think, bodies: {heal: {fail: "\\e[2J<\\uFFFF"}}, '
            "expect: {success: true}}",
        )
        self.surefoot("test", file, "--junit", "out.xml", status=1)
        suite = ElementTree.parse(self.folder / "out.xml").find("testsuite")
        self.assertEqual([suite.get("tests"), suite.get("failures")], ["2", "1"])
        self.assertEqual([case.get("name") for case in suite], [name, "b"])
        failure = suite[1].find("failure")
        self.assertEqual(failure.get("message"), "success: expected true, actual false")
        self.assertIn("[2J<", failure.text)

    def test_all_mistakes_are_shown_and_nothing_runs(self):
        mistakes = {
            "{name: a, expect: {step: []}}": "did you mean `steps`?",
            "{name: b, state: {amo: 1}}": "did you mean `ammo`?",
            "{name: c, state: {ammo: lots}}": "int",
            "{name: d, call: think, bodies: {relod: {}}}": "did you mean `reload`?",
            "{name: e, expect: {goals: {arned: PLANNED}}}": "did you mean `armed`?",
            "{name: f, expect: {goals: {armed: PLANED}}}": "PLANNED",
            "{name: g, call: handle, expect: {failure: NO_PLAN}}": "`failure` is only for `think`",
            "{name: h, call: think, expect: {cost: 1}}": "`cost` is only for `plan`",
            "{name: i, bodies: {heal: {}}}": "`bodies` is only for",
            "{name: j, call: handle, max_replans: 1}": "`max_replans` is only for `think`",
            "{name: k, expect: {steps: [heel]}}": "did you mean `heal`?",
            "{name: l, call: think, until: 1h}": "`until` is only for `serve`",
            "{name: m, call: serve, later: [{after: 1h}]}": "needs `after`, and `set`",
            "{name: n, call: serve, later: [{after: soon, set: {}}]}": "a duration",
            "{name: o, call: serve, bodies: {heal: [{takes: -1s}]}}": "from zero",
            "{name: p, call: serve, expect: {elapsed: [2s, 1s]}}": "least time must come first",
            "{name: q, call: serve, steps: [heal]}": "`steps` is only for",
            "{expect: {steps: []}}": "name",
        }
        report = self.json("test", self.scenario(*mistakes), status=2)
        self.assertEqual([d["line"] for d in report["diagnostics"]], [*range(3, 3 + len(mistakes))])
        for diagnostic, wanted in zip(report["diagnostics"], mistakes.values(), strict=True):
            self.assertIn(wanted, diagnostic["message"] + diagnostic["hint"])

    def test_a_mistake_in_the_role_is_placed_in_its_own_file(self):
        self.write("roles/bad.yaml", "name: Bad\ngoals: [{name: g, condition: nothing}]\n")
        self.write("roles/a.test.yaml", "role: bad.yaml\ntests: [{name: a}]\n")
        self.assertIn("roles/bad.yaml:2:30: error", self.refusal("test", "roles"))

    def test_nothing_to_run_is_no_pass(self):
        self.assertIn(
            "no cases", self.refusal("test", self.write("b.yaml", "role: door.yaml\ntests: []"))
        )
        self.assertIn("empty", self.refusal("test", self.write("c.yaml", "# later\n")))
        self.assertIn(
            "nobody", self.refusal("test", self.scenario("{name: a}"), "--filter", "nobody")
        )

    def test_filter_and_verbose(self):
        file = self.scenario("{name: right, expect: {cost: 2}}", "{name: wrong, expect: {cost: 9}}")
        result = self.surefoot("test", file, "--filter", "right", "--verbose")
        self.assertEqual(rows(result.stdout), ["ok Soldier: right", "1 passed, 0 failed"])

    def test_a_default_body_acts_on_the_agents_own_state(self):
        role = "{name: R, state: {n: 0}, actions: [{name: up, postcondition: n += 1}]}"
        case = "{name: a, call: handle, steps: [up, up], meanwhile: {up: {n: 10}}"
        self.surefoot("test", self.scenario(case + ", expect: {state: {n: 11}}}", role=role))

    def test_external_variables_change_from_outside(self):
        self.write(
            "deploy.yaml",
            """
            name: Deploy
            state: {approved: {initial: false, external: true}, built: false, live: false}
            goals: [{name: live, condition: live}]
            actions:
              - {name: build, postcondition: built = true}
              - {name: ship, precondition: built && approved, postcondition: live = true}
            """,
        )
        start = "call: think, state: {approved: true}"
        file = self.scenario(
            f"{{name: a, {start}, expect: {{steps: [build, ship]}}}}",
            f"{{name: b, {start}, meanwhile: {{build: {{approved: false}}}}, "
            "expect: {steps: [build], failure: PRECONDITION_STALE}}",
            role="deploy.yaml",
        )
        self.surefoot("test", file)

    def test_a_list_of_bodies_has_one_for_each_call(self):
        role = "{name: R, state: {n: 0}, actions: [{name: up, postcondition: n += 1}]}"
        case = "{name: a, call: handle, steps: [up, up, up, up], "
        case += "bodies: {up: [{set: {n: 10}}, {takes: 3s}, {}]}, "
        self.surefoot(
            "test", self.scenario(case + "expect: {state: {n: 12}, elapsed: 3}}", role=role)
        )

    def test_a_body_that_outlasts_its_timeout_is_in_doubt(self):
        case = "{name: a, call: serve, bodies: {heal: {takes: 11m}}, "
        case += "expect: {rows: [IN_DOUBT], failure: TIMED_OUT, status: IN_DOUBT, elapsed: 10m}}"
        self.surefoot("test", self.scenario(case))

    def test_updates_wake_a_resting_instance_in_the_order_of_their_times(self):
        case = "{name: a, call: serve, later: [{after: 2d, set: {ammo: 1}}, "
        case += "{after: 1d, set: {health: 1}}], "
        case += "expect: {steps: [heal, reload, heal, reload], elapsed: 48h}}"
        self.surefoot("test", self.scenario(case))

    def test_a_failure_of_a_served_case_shows_times_and_the_status(self):
        case = (
            "{name: a, call: serve, bodies: {lookUp: {takes: 1m, set: {amount: 500, order: 1}}}, "
        )
        case += "until: 1h, expect: {status: DONE}}"
        file = self.scenario(case, role=self.write("refund.yaml", REFUND))
        lines = rows(self.surefoot("test", file, status=1).stdout)
        self.assertIn("step 2 at 1m, ask: EXECUTED", lines)
        self.assertIn("it is WAITING: waiting for `decision` after `ask`", lines)

    def test_a_case_that_never_rests_fails_and_names_its_steps(self):
        role = "{name: R, state: {lit: false}, goals: [{name: lit, condition: lit}], "
        role += "actions: [{name: light, postcondition: lit = true, cooldown: 1m}]}"
        case = "{name: a, call: serve, meanwhile: {light: {lit: false}}}"
        (report,) = self.json("test", self.scenario(case, role=role), status=1)["cases"]
        self.assertIn("the last being light, light", report["error"])

    def test_cases_that_need_the_clock_need_no_server(self):
        file = self.scenario(f"{{name: a, {SLOW}, expect: {{elapsed: 2m}}}}")
        self.surefoot("test", file, "--server", self.env["SUREFOOT_SERVER"])

    def test_a_server_gives_what_the_simulated_clock_does(self):
        self.surefoot("test", CASES, "--server", self.serve())

    def test_a_server_in_use_is_left_as_it_was(self):
        address = self.serve()
        self.write("mine.yaml", "name: Soldier\nstate: {mine: 1}\n")
        self.surefoot("role", "apply", "mine.yaml")
        self.surefoot("instance", "create", "Soldier", "--role", "Soldier")
        lists = [("role", "list"), ("instance", "list"), ("run", "list")]
        before = [self.json(*command) for command in lists]
        self.assertEqual(
            self.json("test", CASES / "founding.test.yaml", "--server", address)["passed"], 12
        )
        self.assertEqual([self.json(*command) for command in lists], before)

    def test_only_the_flag_names_a_server(self):
        file = self.scenario("{name: a, call: think}")
        self.env["SUREFOOT_TLS_CA"] = "another-servers.pem"
        self.surefoot("test", file)
        del self.env["SUREFOOT_TLS_CA"]
        self.refusal("test", file, "--server", self.env["SUREFOOT_SERVER"], status=3)
