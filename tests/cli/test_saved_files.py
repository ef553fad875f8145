"""Files as people save them give the clean file's result."""

import json

import yaml

from harness import SAVINGS, SOLDIER, CommandTest

SCENARIO = """\
role: soldier.yaml
tests:
  - name: a jammed rifle
    call: think
    bodies:
      reload: {set: {ammo: 7}, fail: jammed}
    expect:
      rows: [EXECUTED, ACTION_FAILED]
      success: true
"""
BINDINGS = """\
role: soldier.yaml
actions:
  heal: |
    echo one
    echo two
  reload: echo three
"""

YAML_SAVINGS = {
    **SAVINGS,
    "JSON with tabs": lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
    "one line of JSON": lambda text: json.dumps(
        yaml.safe_load(text), separators=(",", ":")
    ).encode(),
    "document markers": lambda text: f"# Café\n---\n{text}...\n".encode(),
    "folded lines": lambda text: yaml.dump(yaml.safe_load(text), width=8, sort_keys=False).encode(),
    "lower case": lambda text: text.lower().encode(),
}


class SavedFilesTest(CommandTest):
    def assert_same_result(self, savings, name, text, result):
        clean = result(self.write(name, text))
        for saving, save in savings.items():
            with self.subTest(saving):
                self.assertEqual(result(self.write(name, save(text))), clean)
        return clean

    def plan(self, *files):
        return {**self.json("plan", *files), "stats": None}

    def test_roles(self):
        plan = self.assert_same_result(YAML_SAVINGS, "role.yaml", SOLDIER, self.plan)
        self.assertEqual(plan["goals"][0]["priority"], "PRIORITY_CRITICAL")

    def test_accents(self):
        text = SOLDIER.replace("health", "santé").replace("heal", "guérir😀")
        plan = self.assert_same_result(YAML_SAVINGS, "rôle.yaml", text, self.plan)
        self.assertEqual(plan["steps"][0]["action"], "guérir😀")
        self.assertEqual(self.steps("plan", "rôle.yaml", "--set", "santé=90"), ["reload"])

    def test_scenarios(self):
        def mismatches(file):
            return self.json("test", file, status=1)["cases"][0]["mismatches"]

        found = self.assert_same_result(YAML_SAVINGS, "a.test.yaml", SCENARIO, mismatches)
        self.assertEqual(found, [{"key": "success", "expected": "true", "actual": "false"}])

    def test_bindings(self):
        def output(file):
            return self.surefoot("think", file, "--store", ":memory:", "--json").stderr

        shown = self.assert_same_result(YAML_SAVINGS, "b.yaml", BINDINGS, output)
        self.assertEqual(shown, "  | one\n  | two\n  | three\n")

    def test_a_mistake_is_shown_at_the_same_place(self):
        text = "name: Wrong\ngoals: [{name: é, condition: nothing}]\n"
        savings = {name: save for name, save in SAVINGS.items() if "blank" not in name}
        shown = self.assert_same_result(
            savings, "r.yaml", text, lambda file: self.refusal("check", file)
        )
        self.assertIn("r.yaml:2:30", shown)

    def test_another_encoding_is_named_as_the_cause(self):
        for encoding in ["utf-16", "latin-1"]:
            file = self.write("role.yaml", f"# Café\n{SOLDIER}".encode(encoding))
            self.assertIn("UTF-8", self.refusal("plan", file))
