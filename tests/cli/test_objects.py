"""Objects and PDDL, through every subcommand."""

import json

from harness import SAVINGS, CommandTest, rows

ROBOT = """\
name: Robot
types:
  room: [hall, lab]
state:
  at: {type: room, initial: hall}
  clean[room]: false
  clean[hall]: true
goals:
  - name: tidy
    condition: all(clean[r] for r in room)
actions:
  - name: move
    parameters: {from: room, to: room}
    precondition: at == from
    postcondition: at = to
  - name: sweep
    parameters: {r: room}
    precondition: at == r
    postcondition: clean[r] = true
"""
DOMAIN = """\
; Café deliveries
(define (domain post)
  (:requirements :strips :typing :numeric-fluents)
  (:types town)
  (:constants depot - town)
  (:predicates (at ?t - town) (road ?a ?b - town))
  (:functions (fuel-used) (length ?a ?b - town))
  (:action drive
    :parameters (?a ?b - town)
    :precondition (and (at ?a) (road ?a ?b))
    :effect (and (not (at ?a)) (at ?b) (increase (fuel-used) (length ?a ?b)))))
"""
PROBLEM = """\
(define (problem round) (:domain post)
  (:objects north south - town)
  (:init (at depot) (road depot north) (road north south) (road depot south)
         (= (fuel-used) 0) (= (length depot north) 1)
         (= (length north south) 2) (= (length depot south) 9))
  (:goal (at south)))
"""


def calls(plan):
    return [" ".join([step["action"], *step["arguments"]]) for step in plan["steps"]]


class ObjectsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("robot.yaml", ROBOT)

    def test_check_plan_and_graph(self):
        self.surefoot("check", "--strict", "robot.yaml")
        self.assertRegex(
            rows(self.surefoot("plan", "robot.yaml").stdout)[1], r"^1 move\(hall, lab\) at = "
        )
        plan = self.json(
            "plan", "robot.yaml", "--objects", "room=attic", "--set", "clean[ lab ]=true"
        )
        self.assertEqual(calls(plan), ["move hall attic", "sweep attic"])
        self.assertIn("`attic`", self.refusal("plan", "robot.yaml", "--set", "clean[attic]=true"))
        nodes = self.json("graph", "robot.yaml")["nodes"]
        self.assertIn(
            "clean[room]", [node["name"] for node in nodes if node["mark"] == "MARK_PLANNED"]
        )

    def test_scenarios(self):
        scenario = """\
            role: robot.yaml
            tests:
              - name: a script for one step comes before one for its action
                call: handle
                objects: {room: [attic]}
                state: {"clean[hall]": false}
                steps: ["sweep(hall)", "move(hall,attic)", "sweep( attic )"]
                bodies:
                  sweep(attic): {fail: too dusty}
                  sweep: {set: {"clean[lab]": true}}
                expect:
                  steps: ["sweep(hall)", "move(hall, attic)"]
                  rows: [EXECUTED, EXECUTED, ACTION_FAILED]
                  state:
                    {at: attic, "clean[lab]": true, "clean[hall]": false, "clean[attic]": false}
              - name: default bodies
                call: think
                expect: {steps: ["move(hall, lab)", "sweep(lab)"], success: true}
            """
        self.assertEqual(self.json("test", self.write("a.test.yaml", scenario))["passed"], 2)
        self.write("a.test.yaml", scenario.replace('"move(hall, lab)"', "move(hall, lab)"))
        self.assertEqual(self.refusal("test", "a.test.yaml").count("error"), 1)

    def test_instances_and_shell_bodies(self):
        self.serve()
        odd = "$HOME; touch x"
        self.surefoot("role", "apply", "robot.yaml")
        self.surefoot("instance", "create", "r1", "--role", "Robot", "--objects", "room=attic")
        self.surefoot("instance", "set", "r1", "at=lab", "--objects", f"room={odd}")
        self.assertIn(f"room: attic, {odd}", self.surefoot("instance", "show", "r1").stdout)
        self.write("swept", "hall\nlab\nattic\n")
        bindings = {
            "role": "robot.yaml",
            "actions": {"move": 'echo "$1>$2" > moved', "sweep": 'echo "$ARG_r" >> swept'},
            "sensors": {"clean": f"echo 'clean[{odd}]=false'; sed 's/.*/clean[&]=true/' swept"},
        }
        self.surefoot("think", self.write("b.json", json.dumps(bindings)), "--instance", "r1")
        self.assertEqual(self.read("moved"), f"lab>{odd}\n")
        self.assertFalse((self.folder / "x").exists())

    def test_objects_can_be_removed(self):
        self.serve()
        self.surefoot("role", "apply", "robot.yaml")
        self.surefoot("instance", "create", "r1", "--role", "Robot", "--objects", "room=attic,loft")
        self.surefoot("instance", "set", "r1", "at=attic", "clean[loft]=true")
        remove = "instance", "set", "r1", "--remove-objects", "attic,loft"
        self.assertIn("`at` names it", self.refusal(*remove, status=3))
        self.assertIn("`lift`", self.surefoot(*remove, "--remove-objects", "lift", "at=lab").stderr)
        shown = self.surefoot("instance", "show", "r1").stdout
        self.assertNotRegex(shown, "attic|loft")

    def test_a_shown_role_can_be_applied_again(self):
        self.serve()
        self.surefoot("role", "apply", "robot.yaml")
        self.write("again.yaml", self.surefoot("role", "show", "Robot").stdout)
        self.assertEqual(calls(self.json("plan", "again.yaml")), ["move hall lab", "sweep lab"])


class PddlTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.files = (self.write("domain.pddl", DOMAIN), self.write("problem.pddl", PROBLEM))
        metric = PROBLEM.replace("(:goal", "(:metric minimize (fuel-used)) (:goal")
        self.thrifty = ("domain.pddl", self.write("thrifty.pddl", metric))

    def test_a_plan_file_is_there_only_for_a_solution(self):
        self.surefoot("plan", *self.thrifty, "--strategy", "optimal", "--plan-file", "plan")
        self.assertEqual(
            self.read("plan"),
            "(drive depot north)\n(drive north south)\n; cost = 3 (general cost)\n",
        )
        self.surefoot(
            "plan", *self.files, "--set", "at[depot]=false", "--plan-file", "plan", status=1
        )
        self.assertFalse((self.folder / "plan").exists())

    def test_files_as_people_save_them(self):
        savings = {**SAVINGS, "upper case": lambda text: text.upper().encode()}
        for saving, save in savings.items():
            with self.subTest(saving):
                files = [self.write("d.pddl", save(DOMAIN)), self.write("p.pddl", save(PROBLEM))]
                self.assertEqual(calls(self.json("plan", *files)), ["drive depot south"])
                self.surefoot("check", "--strict", *files)

    def test_mistakes_are_placed_in_their_own_file(self):
        self.write("bad.pddl", PROBLEM.replace("(at south)", "(at suoth)"))
        for command in ["plan", "check", "graph"]:
            self.assertRegex(
                self.refusal(command, "domain.pddl", "bad.pddl"), r"bad.pddl:6:14: .*\n.*suoth"
            )
        self.assertIn("and then a problem", self.refusal("plan", "domain.pddl"))
        self.assertIn("domain", self.refusal("plan", *reversed(self.files)))
        self.assertIn("domain first", self.refusal("check", "problem.pddl"))

    def test_a_scenario_starts_from_a_problem(self):
        case = (
            "{name: a, call: think, state: {'road[depot, south]': false}, "
            "expect: {rows: [EXECUTED, EXECUTED]}}"
        )
        self.surefoot(
            "test",
            self.write("t.yaml", f"role: domain.pddl\nproblem: problem.pddl\ntests: [{case}]"),
        )

    def test_a_problem_is_checked_against_each_domain_that_it_is_given_with(self):
        self.write("other.pddl", DOMAIN.replace("road", "lane"))
        scenario = "role: {}.pddl\nproblem: problem.pddl\ntests: [{{name: a}}]\n"
        self.write("t.yaml", "---\n".join(map(scenario.format, ["domain", "other"])))
        self.assertIn("road", self.refusal("test", "t.yaml"))

    def test_every_command_shows_a_problems_warning_once(self):
        self.write("problem.pddl", PROBLEM.replace("(:domain post)", "(:domain mail)"))
        start = "role: domain.pddl\nproblem: problem.pddl\n"
        self.write("t.yaml", "---\n".join([start + "tests: [{name: a}]\n"] * 2))
        self.write("b.yaml", start + "actions: {drive: 'true'}")
        for command in [
            ("check", *self.files),
            ("plan", *self.files),
            ("test", "t.yaml"),
            ("think", "b.yaml", "--instance", "van", "--store", ":memory:"),
            ("role", "apply", *self.files, "--store", ":memory:"),
        ]:
            self.assertEqual(self.surefoot(*command).stderr.count("warning: "), 1, command)

    def test_a_domain_is_served_and_executed(self):
        self.serve()
        self.surefoot("role", "apply", "domain.pddl")
        self.surefoot("instance", "create", "van", *self.files)
        self.assertEqual(calls(self.json("instance", "plan", "van")), ["drive depot south"])
        self.write("b.yaml", 'role: domain.pddl\nactions:\n  drive: echo "$ARG_a $ARG_b" >> log\n')
        self.surefoot("think", "b.yaml", "--instance", "van")
        self.assertEqual(self.read("log"), "depot south\n")

    def test_think_starts_an_instance_from_a_problem_once(self):
        self.write(
            "b.yaml", "role: domain.pddl\nproblem: thrifty.pddl\nactions: {drive: echo $2 >> log}"
        )
        self.assertIn("--instance", self.refusal("think", "b.yaml"))
        for _ in range(2):
            self.surefoot("think", "b.yaml", "--instance", "van", "--store", "s.db")
        self.assertEqual(self.read("log"), "north\nsouth\n")

    def test_a_problems_metric_is_never_dropped(self):
        self.serve()
        self.surefoot("role", "apply", "domain.pddl")
        message = self.refusal("instance", "create", "van", *self.thrifty, status=3)
        self.assertIn("surefoot role apply domain.pddl thrifty.pddl", message)
        self.surefoot("role", "apply", *self.thrifty)
        self.surefoot("instance", "create", "van", *self.thrifty)
        self.assertEqual(self.json("instance", "plan", "van")["cost"], 3)
