"""Every library runs the scenario files that `surefoot test` does."""

import pytest
import yaml

from harness.paths import ROOT
from harness.puppet import as_predicted

SIMULATED = {"waiting.test.yaml"}  # Only `surefoot test` has their clock.


def scenarios():
    for path in sorted((ROOT / "tests/cases").glob("*.test.yaml")):
        for document in yaml.safe_load_all(path.read_text()):
            role = document["role"]
            if isinstance(role, str):
                role = yaml.safe_load((path.parent / role).read_text())
            for test in document["tests"]:
                if test.get("call") in ("think", "handle") and path.name not in SIMULATED:
                    yield pytest.param(role, test, id=f"{path.name}: {test['name']}")


def call_of(body):
    arguments = ", ".join(body["arguments"])
    return f"{body['action']}({arguments})" if arguments else body["action"]


def test_there_are_scenarios(library):
    assert len(list(scenarios())) >= 26


@pytest.mark.slow
@pytest.mark.parametrize(("role", "test"), list(scenarios()))
def test_scenario(spawn, server, role, test):
    agent = spawn(server, role, fields=test.get("state", {}))
    bodies = test.get("bodies", {})

    def body(step):
        return bodies.get(call_of(step), bodies.get(step["action"], as_predicted(step)))

    def meanwhile(step):
        if step["status"] in ("EXECUTED", "ACTION_FAILED"):
            return {"set": test.get("meanwhile", {}).get(step["action"], {})}

    options = {name: test[name] for name in ("steps", "max_replans") if name in test}
    call = "try_think" if test["call"] == "think" else "handle"
    result = agent.call(call, on={"body": body, "step": meanwhile}, **options)

    expected = test["expect"]
    ends = [step for step in agent.steps if step["status"] in ("EXECUTED", "ACTION_FAILED")]
    pairs = zip(agent.bodies, ends, strict=True)
    executed = [body for body, end in pairs if end["status"] == "EXECUTED"]
    assert result["executed"] == [body["action"] for body in executed]
    found = {
        "steps": [call_of(body) for body in executed],
        "rows": [step["status"] for step in agent.steps],
        "success": result["success"],
        "failure": result["failure"],
        "state": {name: result["state"][name] for name in expected.get("state", {})},
    }
    assert {key: found[key] for key in expected} == expected
