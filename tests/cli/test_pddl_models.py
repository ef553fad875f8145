"""Models as people really write them get the same right answer from every command."""

from harness import CASES, CommandTest


def pair(model, problem="problem"):
    return [str(CASES / "pddl" / model / f"{name}.pddl") for name in ("domain", problem)]


class PddlModelsTest(CommandTest):
    def test_plans_have_their_right_costs(self):
        for files, cost in [
            (pair("dosing", "three-doses"), 3),
            (pair("dosing", "fill"), 10),
            (pair("islands"), 5),
            (pair("orchard"), 2),
            (pair("patchbay"), 3),
        ]:
            with self.subTest(files[1]):
                self.assertEqual(self.json("plan", *files)["cost"], cost)
                self.surefoot("check", *files)
                self.surefoot("graph", *files)

    def test_a_domain_alone_needs_no_total_cost(self):
        self.surefoot("check", "--strict", pair("islands")[0])

    def test_size_does_not_change_the_reason(self):
        small, large = (
            self.json("plan", *pair("museum", size), status=1)["goals"][0]
            for size in ("small", "large")
        )
        self.assertIn("`open[east]`", small["explanation"])
        self.assertEqual(large, small)
        self.assertIn("`open[east]`", self.surefoot("check", *pair("museum", "large")).stderr)

    def test_an_object_that_only_the_problem_declares_gets_one_warning(self):
        files = pair("orchard")
        self.serve()
        for command in (
            ["plan", *files],
            ["check", *files],
            ["test", str(CASES / "pddl/orchard")],
            ["role", "apply", *files],
            ["instance", "create", "winter", *files],
        ):
            with self.subTest(command[0]):
                self.assertEqual(
                    self.surefoot(*command).stderr.count("the domain names `ladder`"), 1
                )
        self.assertIn("unknown object `ladder`", self.refusal("check", files[0]))
