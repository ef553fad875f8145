"""Keeps the JSON Schemas in step with the readers, by asking both about the same files."""

import copy
import json
import re

import jsonschema
import yaml

from harness import CASES, ROOT, CommandTest

# Between them, these use every key.
ROLE = {
    "name": "Porter",
    "description": "Carries things",
    "types": {
        "place": ["yard"],
        "room": {"description": "d", "parent": "place", "objects": ["lab"]},
    },
    "state": {
        "tired": False,
        "open": {
            "description": "d",
            "type": "bool",
            "keys": ["room"],
            "initial": True,
            "external": True,
        },
        "mood": {"values": ["calm", "cross"], "initial": "calm"},
    },
    "invariants": ["mood == 'calm'"],
    "goals": [{"name": "worn", "description": "d", "condition": "tired", "priority": "HIGH"}],
    "actions": [
        {
            "name": "carry",
            "description": "d",
            "parameters": {"to": "room"},
            "precondition": "open[to]",
            "postcondition": "tired = true",
            "fulfills": ["worn"],
            "cost": 2,
            "idempotent": True,
            "timeout": "5s",
            "max_attempts": 2,
        }
    ],
}
SCENARIO = {
    "role": "soldier.yaml",
    "tests": [
        {
            "name": "a",
            "call": "think",
            "state": {"ammo": 1},
            "objects": {},
            "steps": ["heal"],
            "max_replans": 0,
            "strategy": "fast",
            "bodies": {"heal": {"set": {"ammo": 2}, "fail": "no", "takes": "1s"}},
            "later": [{"after": "1h", "set": {"ammo": 4}}],
            "meanwhile": {"heal": {"ammo": 3}},
            "expect": {"rows": ["SKIPPED"], "success": True, "failure": "NO_PLAN", "state": {}},
        },
        {
            "name": "b",
            "expect": {"steps": [], "cost": 1, "optimal": True, "goals": {"armed": "PLANNED"}},
        },
        {
            "name": "c",
            "call": "serve",
            "until": 60,
            "expect": {"status": "DONE", "elapsed": [0, "1m"]},
        },
    ],
}
BINDINGS = {
    "role": "soldier.yaml",
    "actions": {"heal": "true", "reload": "true"},
    "sensors": {"ammo": {"run": "echo 11", "timeout": "5s"}},
}
KINDS = {"role": ROLE, "scenario": SCENARIO, "bindings": BINDINGS}
COMMANDS = {"role": ["check"], "scenario": ["test"], "bindings": ["think", "--store", ":memory:"]}

# Each map with fixed keys: its kind of file, its definition there, and where the sample has one.
MAPS = [
    ("role", None, []),
    ("role", "type", ["types", "room"]),
    ("role", "variable", ["state", "open"]),
    ("role", "goal", ["goals", 0]),
    ("role", "action", ["actions", 0]),
    ("scenario", None, []),
    ("scenario", "case", ["tests", 0]),
    ("scenario", "case", ["tests", 2]),
    ("scenario", "update", ["tests", 0, "later", 0]),
    ("scenario", "expect", ["tests", 2, "expect"]),
    ("scenario", "body", ["tests", 0, "bodies", "heal"]),
    ("scenario", "expect", ["tests", 0, "expect"]),
    ("bindings", None, []),
    ("bindings", "sensor", ["sensors", "ammo"]),
]
WORDS = [
    ("role", "goal/properties/priority", ["goals", 0, "priority"]),
    ("scenario", "case/properties/call", ["tests", 0, "call"]),
    ("scenario", "case/properties/strategy", ["tests", 0, "strategy"]),
    ("scenario", "expect/properties/rows/items", ["tests", 0, "expect", "rows", 0]),
    ("scenario", "expect/properties/failure", ["tests", 0, "expect", "failure"]),
    ("scenario", "expect/properties/status", ["tests", 2, "expect", "status"]),
    ("scenario", "verdict", ["tests", 1, "expect", "goals", "armed"]),
]


def follow(tree, path):
    for step in path:
        tree = tree[step]
    return tree


def changed(kind, path, value):
    document = copy.deepcopy(KINDS[kind])
    follow(document, path[:-1])[path[-1]] = value
    return document


class SchemaTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.schemas = {kind: json.loads(self.surefoot("schema", kind).stdout) for kind in KINDS}

    def is_valid(self, kind, document):
        schema = self.schemas[kind]
        resolver = jsonschema.RefResolver("", schema, {"role.schema.json": self.schemas["role"]})
        return jsonschema.Draft7Validator(schema, resolver).is_valid(document)

    def mistakes(self, kind, document):
        process = self.start(
            *COMMANDS[kind], self.write("file.json", json.dumps(document)), "--json"
        )
        output, _ = process.communicate()
        return json.loads(output)["diagnostics"] if process.returncode == 2 else []

    def test_both_accept_the_samples(self):
        for kind, document in KINDS.items():
            jsonschema.Draft7Validator.check_schema(self.schemas[kind])
            self.assertTrue(self.is_valid(kind, document), kind)
            self.assertEqual(self.mistakes(kind, document), [])

    def test_the_projects_own_files_are_valid(self):
        for file in CASES.glob("*.test.yaml"):
            for document in yaml.safe_load_all(file.read_text()):
                self.assertTrue(self.is_valid("scenario", document), file)
        for file in (ROOT / "examples").glob("*.yaml"):
            kind = {".test": "scenario", ".bindings": "bindings"}.get(file.suffixes[0], "role")
            for document in yaml.safe_load_all(file.read_text()):
                self.assertTrue(self.is_valid(kind, document), file)

    def test_both_know_the_same_keys(self):
        for kind, definition, path in MAPS:
            with self.subTest(kind=kind, definition=definition):
                document = changed(kind, [*path, "qqqqqqq"], 1)
                self.assertFalse(self.is_valid(kind, document))
                (mistake,) = self.mistakes(kind, document)
                schema = follow(
                    self.schemas[kind], ["definitions", definition] if definition else []
                )
                self.assertCountEqual(re.findall("`(.*?)`", mistake["hint"]), schema["properties"])

    def test_both_know_the_same_words(self):
        for kind, place, path in WORDS:
            with self.subTest(place):
                document = changed(kind, path, 7777)
                self.assertFalse(self.is_valid(kind, document))
                (mistake,) = self.mistakes(kind, document)
                words = re.findall("`(.*?)`", mistake["message"].split("one of")[1])[:-1]
                schema = follow(self.schemas[kind]["definitions"], place.split("/"))
                self.assertCountEqual([*words, *map(str.swapcase, words)], schema["enum"])

    def test_both_refuse_a_wrong_shape_for_every_key(self):
        for kind, _, path in MAPS:
            for key in follow(KINDS[kind], path):
                with self.subTest(kind=kind, path=path, key=key):
                    document = changed(kind, [*path, key], [[1]])
                    # Any shape may be the initial value of `json` data.
                    self.assertEqual(self.is_valid(kind, document), key == "initial")
                    self.assertNotEqual(self.mistakes(kind, document), [])
