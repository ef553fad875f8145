import re

from harness import CASES, REFUND, SOLDIER, CommandTest


class MistakesTest(CommandTest):
    def test_each_bad_role_is_refused_at_the_lines_that_its_comment_names(self):
        files = sorted((CASES / "bad").iterdir())
        self.assertGreaterEqual(len(files), 8)
        for file in files:
            with self.subTest(file.name):
                lines = [
                    int(n) for n in re.findall(r"line (\d+)", file.read_text().splitlines()[0])
                ]
                report = self.json("check", file, status=2)
                self.assertFalse(report["valid"])
                self.assertEqual([d["line"] for d in report["diagnostics"]], lines)
                self.assertIn(f"{file}:{lines[0]}:", self.refusal("plan", file))

    def test_an_error_has_its_line_a_caret_and_a_repair(self):
        self.write(
            "bad.yaml", SOLDIER.replace("survive", "生存").replace("health > 0", "helth > 0")
        )
        first, *rest = self.refusal("check", "bad.yaml").splitlines()
        self.assertRegex(first, "^bad.yaml:6:27: error: .*`helth`")
        self.assertEqual(
            rest,
            [
                "    6 |   - {name: 生存, condition: helth > 0, priority: CRITICAL}",
                "      |                             ^~~~~",
                "      = did you mean `health`?",
                "",
                "Checked 1 file: 1 error, 0 warnings",
            ],
        )

    def test_a_long_line_is_cut_around_the_place(self):
        padding = "x" * 5000
        self.write(
            "long.json", f'{{"name": "L", "description": "{padding}", "golas": ["{padding}"]}}'
        )
        _, line, caret, *_ = self.refusal("check", "long.json").splitlines()
        self.assertLess(len(line), 140)
        self.assertEqual(line[caret.index("^") :][:7], '"golas"')

    def test_a_file_cannot_drive_the_terminal(self):
        file = self.write("a\x1b[2J.yaml", 'name: A\n"\\e]0;x": 1  # \u202e\n')
        self.assertNotRegex(self.refusal("check", file), "[\x1b\u202e]")

    def test_every_file_is_checked_whatever_its_kind(self):
        self.write("a.test.yaml", "role: door.yaml\ntests: [{name: a, state: {insde: true}}]\n")
        self.write("b.yaml", "role: soldier.yaml\nactions: {heal: x}\n")
        shown = self.refusal("check", "gone.yaml", "a.test.yaml", "b.yaml", "door.yaml")
        for wanted in [
            "gone.yaml",
            "a.test.yaml:2:",
            "`reload` has no command",
            "4 files: 3 errors",
        ]:
            self.assertIn(wanted, shown)


class FindingsTest(CommandTest):
    def findings(self, text):
        report = self.json("check", self.write("role.yaml", text))
        return [f"{d['line']} {d['severity'][9:]} {d['message']}" for d in report["diagnostics"]]

    def test_a_sound_role_has_none(self):
        result = self.surefoot("check", "--strict", "door.yaml")
        self.assertEqual(
            [result.stdout, result.stderr], ["Checked 1 file: 0 errors, 0 warnings\n", ""]
        )

    def test_each_kind_of_warning(self):
        role = """\
            name: Muddle
            state: {key: false, there: false, up: false, tired: 0, heat: 0.5, lit: true}
            goals:
              - {name: inside, condition: there}
              - {name: high, condition: up, priority: HIGH}
              - {name: low, condition: not up}
              - {name: warm, condition: heat == 0.5}
            actions:
              - {name: enter, precondition: key, postcondition: there = true}
              - {name: climb, precondition: lit, postcondition: up = true}
              - {name: yawn, postcondition: tired += 1}
            """
        self.assertEqual(
            self.findings(role),
            [
                "2 WARNING nothing reads `tired`",
                "4 WARNING `inside` cannot be reached from the initial state",
                "6 WARNING `low` and `high` exclude each other, from the initial state",
                "9 WARNING `enter` can never run from the initial state",
                "11 WARNING `yawn` serves no goal, so it is never planned",
            ],
        )
        self.surefoot("check", "--strict", "role.yaml", status=1)

    def test_goals_that_shift(self):
        role = """\
            name: Muddle
            types: {room: [hall, lab]}
            state: {wolf: false, safe: false, "lit[room]": false, n: 0}
            goals:
              - {name: safe, when: wolf, condition: safe}
              - {name: counted, each: {r: room}, condition: n > 0}
              - {name: lit, each: {r: room}, condition: "lit[r]"}
            actions: [{name: count, postcondition: n = 1}]
            """
        self.assertEqual(
            self.findings(role),
            [
                "5 WARNING nothing can be done for `safe` once it is active",
                "6 WARNING `counted` does not read `r`",
                "7 WARNING `lit(hall)` cannot be reached from the initial state",
            ],
        )

    def test_the_refund_job_has_none(self):
        self.assertEqual(self.findings(REFUND), [])

    def test_observing_and_waiting_that_will_not_work(self):
        role = """\
            name: Muddle
            state: {ok: false, signed: {initial: false, external: true}, n: 0, m: 0, shut: false}
            goals: [{name: done, condition: ok and signed and m > 0}]
            finish: shut
            actions:
              - {name: ask, observes: [ok]}
              - {name: mail, postcondition: signed = true}
              - {name: count, precondition: n < 3, postcondition: n += 1; m = n, backoff: 1s}
              - {name: idle, forgets: [n], within: 1h}
            """
        found = [line for line in self.findings(role) if "`done`" not in line]
        for wanted in [
            "4 WARNING `finish` cannot be reached from the initial state",
            "6 WARNING `ask` is planned only while something that it observes is unknown, "
            "but `ok` starts known",
            "7 NOTE `mail` does not wait for `signed`, which is external, "
            "so its body cannot report it",
            "8 NOTE `count` has a backoff, but a worker gives it up at its first miss",
            "8 NOTE the assignment to `m` reads `n` as it was before the step",
            "9 WARNING `idle` has nothing to wait for",
        ]:
            self.assertIn(wanted, found)
        self.assertEqual(
            self.findings(REFUND.replace("finish: closed", "finish: not paid")),
            ["9 WARNING `finish` holds in the initial state"],
        )

    def test_upkeep_and_its_near_misses(self):
        # `reload` fits the pattern too, but can never run while `armed` holds.
        self.assertEqual(["9 NOTE `heal` is upkeep for `survive`"], self.findings(SOLDIER))
        overlapping = self.findings(SOLDIER.replace("ammo <= 10", "11 >= ammo"))
        self.assertIn("10 NOTE `reload` is upkeep for `armed`", overlapping)
        self.assertIn(
            "9 NOTE `heal` is not upkeep for `survive`, because it assigns more than `health`",
            self.findings(SOLDIER.replace("health = 100", "health = 100; ammo -= 1")),
        )
        missed = self.findings(SOLDIER.replace("health <= 50", "health <= 50 && ammo > 0"))
        self.assertRegex(missed[0], "^9 NOTE `heal` is not upkeep .* its precondition is not")
        self.surefoot("check", "--strict", "soldier.yaml")

    def test_waiting_for_the_world_is_no_mistake(self):
        findings = self.findings(
            """\
            name: Keeper
            state: {alarm: false, ok: {initial: false, external: true}, live: false, told: false}
            goals: [{name: calm, condition: not alarm}, {name: told, condition: told}]
            actions:
              - {name: respond, precondition: alarm, postcondition: alarm = false}
              - {name: ship, precondition: ok, postcondition: live = true}
              - {name: tell, precondition: live, postcondition: told = true}
            """
        )
        self.assertEqual(
            findings,
            [
                "3 NOTE `told` cannot be reached from the initial state",
                "5 NOTE `respond` can never run from the initial state",
            ],
        )
