import json
import signal

from harness import CommandTest, read_until, rows

# Its states never end, and no shortcut proves the goal out of reach.
ENDLESS = """
name: Endless
state: {a: 2, b: 3}
goals: [{name: root, condition: a * a == 2 * b * b}]
actions:
  - {name: moreA, postcondition: a += 1}
  - {name: moreB, postcondition: b += 1}
"""
TIRELESS = ("plan", "endless.yaml", "--strategy", "optimal", "--effort", str(2**60))


class PlanTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("endless.yaml", ENDLESS)

    def test_the_table_shows_changes_purpose_and_cost(self):
        lines = rows(self.surefoot("plan", "soldier.yaml").stdout)
        self.assertEqual(
            lines[:3],
            [
                "# STEP CHANGES SERVES COST",
                "1 heal health = 100 (was 30) survive (upkeep) 1",
                "2 reload ammo = 50 (was 5) armed 1",
            ],
        )
        self.assertRegex(lines[4], r"^2 steps, cost 2, proven optimal")
        self.assertRegex(lines[7], r"^survive CRITICAL ALREADY_HOLDS \w")
        self.assertRegex(lines[8], r"^armed MEDIUM PLANNED \w")

    def test_columns_line_up_with_wide_characters(self):
        self.write("wide.yaml", self.read("soldier.yaml").replace("name: heal", "name: 治療é"))
        _, first, second, *_ = self.surefoot("plan", "wide.yaml").stdout.splitlines()
        self.assertEqual(first.index("health") + 2, second.index("ammo"))

    def test_json_has_default_values(self):
        plan = self.json("plan", "soldier.yaml")
        self.assertEqual(
            [(s["action"], s["arguments"]) for s in plan["steps"]], [("heal", []), ("reload", [])]
        )
        self.assertEqual([plan["cost"], plan["optimal"]], [2, True])
        self.assertEqual(
            [g["verdict"] for g in plan["goals"]], ["VERDICT_ALREADY_HOLDS", "VERDICT_PLANNED"]
        )
        self.assertRegex(plan["stats"]["expanded"], r"^\d+$")
        self.assertRegex(plan["stats"]["searchTime"], r"^[\d.]+s$")
        done = self.json("plan", "soldier.yaml", "--set", "health=99", "--set", "ammo=99")
        self.assertEqual([done["steps"], done["cost"]], [[], 0])

    def test_every_strategy(self):
        for strategy in ["auto", "optimal", "fast", "backward-chaining", "BACKWARD_CHAINING"]:
            steps = self.steps("plan", "--strategy", strategy, "door.yaml")
            self.assertEqual(steps, ["takeKey", "unlock", "enter"])

    def test_a_goal_left_unplanned_is_explained(self):
        shown = self.surefoot("plan", "--set", "keyThere=false", "door.yaml", status=1).stdout
        self.assertRegex(" ".join(rows(shown)), "inside MEDIUM UNREACHABLE .*keyThere")
        plan = self.json("plan", "soldier.yaml", "--unknown", "ammo", status=1)
        self.assertEqual(plan["goals"][1]["unknownVariables"], ["ammo"])

    def test_a_value_is_read_by_its_variables_type(self):
        self.write(
            "copy.yaml",
            """
            name: Copier
            state: {text: "", ratio: 0.5, to: "-", half: 0.0}
            goals: [{name: done, condition: to == text}]
            actions: [{name: copy, postcondition: "to = text; half = ratio"}]
            """,
        )
        for text in ["007", "true", "[a,b]", "a=b", "", " é "]:
            (step,) = self.json("plan", "copy.yaml", "--set", f"text={text}", "--set", "ratio=2")[
                "steps"
            ]
            self.assertEqual(
                step["predicted"], {"to": {"stringValue": text}, "half": {"doubleValue": 2}}
            )

    def test_a_bad_value_names_the_cause(self):
        mistakes = {"amo=1": "`ammo`?", "ammo=1.5": "int", "ammo=nan": "int", "ammo": "`=`"}
        for assignment, wanted in mistakes.items():
            self.assertIn(wanted, self.refusal("plan", "soldier.yaml", "--set", assignment))
        self.assertIn(
            "twice", self.refusal("plan", "soldier.yaml", "--set", "ammo=1", "--set", "ammo=2")
        )

    def test_goals_by_name_or_condition(self):
        self.assertEqual(self.steps("plan", "soldier.yaml", "--goal", "armed"), ["reload"])
        self.assertEqual(
            self.steps("plan", "door.yaml", "--goal", "unlocked"), ["takeKey", "unlock"]
        )
        self.assertIn("`armed`", self.refusal("plan", "soldier.yaml", "--goal", "arned"))

    def test_limits(self):
        for flags, limit in [
            (["--effort", "1000"], "EFFORT"),
            ([*TIRELESS[2:], "--time-limit", "20ms"], "TIME"),
        ]:
            (goal,) = self.json("plan", "endless.yaml", *flags, status=1)["goals"]
            self.assertEqual(
                [goal["verdict"], goal["limit"]], ["VERDICT_LIMIT_REACHED", f"LIMIT_{limit}"]
            )
        (goal,) = self.json(*TIRELESS, "--memory-limit", "1", status=1)["goals"]
        self.assertEqual(goal["limit"], "LIMIT_MEMORY")

    def test_a_long_search_shows_progress_and_stops_at_ctrl_c(self):
        process, screen = self.start_on_terminal(*TIRELESS, "--json")
        read_until(screen, "Searching: ")
        process.send_signal(signal.SIGINT)
        plan = json.loads(read_until(screen, None).split("\x1b[K")[-1])
        self.assertEqual(plan["goals"][0]["limit"], "LIMIT_CANCELLED")
        self.finish(process, status=130)
