import json
import random
import re
import subprocess
from xml.etree import ElementTree

from harness import REFUND, CommandTest


def tangle(actions):
    """A role with a chain of ten steps to its goal, among actions that are beside the point."""
    dice = random.Random(1)
    state = [f"m{n}" for n in range(11)] + [f"x{n}" for n in range(15)]
    chain = [
        {"name": f"step{n}", "precondition": f"m{n}", "postcondition": f"m{n + 1} = true"}
        for n in range(10)
    ]
    rest = [
        {
            "name": f"side{n}",
            "precondition": " and ".join(dice.sample(state, 2)),
            "postcondition": f"{dice.choice(state[11:])} = true",
        }
        for n in range(actions - len(chain))
    ]
    return {
        "name": "Tangle",
        "state": {name: name == "m0" for name in state},
        "goals": [{"name": "done", "condition": "m10"}],
        "actions": chain + rest,
    }


class GraphTest(CommandTest):
    def edges(self, *arguments):
        graph = self.json("graph", *arguments)
        names = {node["id"]: node["name"] for node in graph["nodes"]}
        marks = {"MARK_UNSPECIFIED": "->", "MARK_PLANNED": "=>", "MARK_BLOCKED": "-x"}
        return sorted(
            f"{names[e['from']]} {marks[e['mark']]} {names[e['to']]}" for e in graph["edges"]
        )

    def rendered_texts(self, *arguments):
        dot = self.surefoot("graph", *arguments, "--format", "dot").stdout
        laid_out = subprocess.run(
            ["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True
        )
        self.assertEqual(laid_out.stderr, b"")
        nodes = ElementTree.fromstring(laid_out.stdout).findall(".//{*}g[@class='node']")
        nodes.sort(key=lambda node: int(node.get("id").removeprefix("node")))
        return [[line.text for line in node.findall(".//{*}text")] for node in nodes]

    def test_the_plan_is_marked(self):
        self.assertEqual(
            self.edges("door.yaml", "--set", "hasKey=true"),
            [
                "enter => inside",
                "hasKey -> unlock",
                "inside => inside",
                "keyThere -> takeKey",
                "takeKey -> hasKey",
                "unlock => unlocked",
                "unlocked => enter",
            ],
        )
        self.assertIn(["enter", "step 3"], self.rendered_texts("door.yaml"))

    def test_a_blocked_chain_is_marked(self):
        edges = self.edges("door.yaml", "--set", "keyThere=false")
        self.assertEqual([edge.split()[1] for edge in edges], ["-x"] * 7)
        texts = self.rendered_texts("door.yaml", "--set", "keyThere=false")
        self.assertIn(["inside", "UNREACHABLE"], texts)
        self.assertIn(["keyThere", "no usable action does this"], texts)

    def test_only_actions_that_can_help_lead_to_a_condition(self):
        role = """
            name: Shop
            state: {gold: 0, open: true, mood: calm}
            goals: [{name: goal, condition: "gold >= 2 and open == false and mood != 'cross'"}]
            actions:
              - {name: earn, postcondition: gold += 1}
              - {name: spend, postcondition: gold -= 1}
              - {name: lose, postcondition: gold = 0}
              - {name: shut, postcondition: open = false}
              - {name: reopen, postcondition: open = true}
              - {name: sulk, postcondition: mood = 'cross'}
            """
        sources = {edge.split()[0] for edge in self.edges(self.write("shop.yaml", role))}
        self.assertEqual(
            sources & {"earn", "spend", "lose", "shut", "reopen", "sulk"}, {"earn", "shut"}
        )

    def test_a_large_role_shows_what_matters_and_names_the_rest(self):
        file = self.write("tangle.json", json.dumps(tangle(60)))
        graph = self.json("graph", file)
        self.assertEqual([len(graph["edges"]), len(graph["omitted"])], [20, 50])
        self.assertEqual(self.rendered_texts(file)[-1][0], "50 actions not drawn:")
        self.assertEqual(self.json("graph", file, "--show", "all")["omitted"], [])

    def test_names_stay_text(self):
        name = '"];x->y[" \\N <b>&lt; `a` %%{init}%% #35; $$x$$ fa:fa-car é\\'
        role = {
            "name": name,
            "state": {"done": False},
            "goals": [{"name": name, "condition": "done"}],
            "actions": [{"name": name, "postcondition": "done = true"}],
        }
        file = self.write("odd.json", json.dumps(role))
        self.assertEqual(self.rendered_texts(file), [[name, "PLANNED"], [name, "step 1"], ["done"]])
        label = re.search(r'^  n1\["(.*)<br>step 1"\]', self.surefoot("graph", file).stdout, re.M)[
            1
        ]
        self.assertRegex(label, r"^([\w ]|#\d+;|[,=/?'])*$")
        self.assertEqual(re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label), name)

    def test_observing_leads_to_the_conditions_that_it_decides(self):
        file = self.write("refund.yaml", REFUND)
        edges = self.edges(file, "--set", "amount=500")
        self.assertIn('ask => decision == "rejected"', edges)
        self.assertIn("lookUp -> amount > 100", edges)
        self.assertIn("closed -> finish", edges)
        remarks = {node["name"]: node["remark"] for node in self.json("graph", file)["nodes"]}
        self.assertEqual(remarks["lookUp"], "step 1; observes amount, order")
        self.assertIn("observes decision; within 72h", remarks["ask"])

    def test_forgetting_leads_to_observing_again(self):
        role = """\
            name: Leaflet
            state: {review: {values: [good, bad], initial: bad}}
            goals: [{name: good, condition: review == "good"}]
            actions: [{name: draft, forgets: [review]}, {name: send, observes: [review]}]
            """
        edges = self.edges(self.write("leaflet.yaml", role))
        self.assertIn("draft => !known(review)", edges)
        self.assertIn("!known(review) => send", edges)
