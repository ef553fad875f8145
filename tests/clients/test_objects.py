"""Objects, keyed state and parameters."""

import pytest

from harness.puppet import Failed

LIGHTS = {
    "name": "Lights",
    "types": {"place": [], "room": {"parent": "place", "objects": ["hall"]}},
    "state": {
        "lit": {"keys": ["room"], "initial": True},
        "distance": {"keys": ["place", "place"], "initial": 1},
    },
    "goals": [{"name": "dark", "condition": "all(not lit[r] for r in room)"}],
    "actions": [
        {
            "name": "switchOff",
            "parameters": {"r": "room"},
            "precondition": "lit[r]",
            "postcondition": "lit[r] = false",
        }
    ],
}


def lit(agent):
    return {name: value for name, value in agent.fields.items() if name.startswith("lit")}


def test_arguments_reach_the_bodies_and_entries_go_both_ways(spawn, server, instance):
    agent = spawn(server, LIGHTS, objects={"room": ["lab"]}, fields={"distance[hall, lab]": 7})
    assert agent.call("objects") == {"place": ["hall", "lab"], "room": ["hall", "lab"]}
    assert lit(agent) == {"lit[hall]": True, "lit[lab]": True}
    assert (agent.fields["distance[hall, lab]"], agent.fields["distance[lab, hall]"]) == (7, 1)
    instance.update(**{"distance[lab, hall]": 3})
    agent.think()
    assert sorted(body["arguments"] for body in agent.bodies) == [["hall"], ["lab"]]
    assert agent.fields["distance[lab, hall]"] == 3
    assert instance.state == {
        "lit[hall]": False,
        "lit[lab]": False,
        "distance[hall, lab]": 7,
        "distance[lab, hall]": 3,
    }


def test_a_restarted_agent_loads_its_entries_and_adds_its_objects(spawn, server):
    spawn(server, LIGHTS, objects={"room": ["lab"]}).think()
    defaults = {"lit[lab]": True, "lit[loft]": False, "distance[hall, lab]": 7}
    agent = spawn(server, LIGHTS, objects={"room": ["lab", "loft"]}, fields=defaults)
    assert lit(agent) == {"lit[hall]": False, "lit[lab]": False, "lit[loft]": True}
    assert agent.fields["distance[hall, lab]"] == 1


@pytest.mark.parametrize("by", ["the agent", "someone else"])
def test_an_added_object_has_its_entries_before_any_body_gets_it(spawn, server, instance, by):
    agent = spawn(server, LIGHTS)
    agent.think()
    if by == "the agent":
        agent.call("add_objects", objects={"room": ["lab"]})
    else:
        instance.add_objects(room=["lab"])

    def switch_off(body):
        assert (body["arguments"], agent.fields["lit[lab]"]) == (["lab"], True)
        return {"set": body["predicted"]}

    assert agent.think(on={"body": switch_off}) == ["switchOff"]


@pytest.mark.parametrize("by", ["the agent", "its client", "someone else"])
def test_a_removed_object_leaves_nothing_in_the_fields(spawn, server, instance, by):
    agent = spawn(server, LIGHTS, objects={"room": ["lab"]})
    agent.think()
    agent.set(**{"distance[hall, lab]": 9})  # It is never reported in time.
    if by == "the agent":
        agent.call("remove_objects", names=["lab"])
    elif by == "its client":
        agent.call("update", instance="agent", state={}, objects={}, names=["lab"])
    else:
        instance.remove_objects("lab")
    assert agent.think() == []
    assert agent.fields == {"lit[hall]": False, "distance[hall, hall]": 1}
    assert agent.call("objects") == {"place": ["hall"], "room": ["hall"]}
    assert instance.state == {"lit[hall]": False}

    agent.set(**{"lit[lab]": True})
    with pytest.raises(Failed, match="lab"):
        agent.think()


def test_objects_come_and_go_during_a_run(spawn, server, instance):
    agent = spawn(server, LIGHTS, objects={"room": ["lab", "loft"]})
    seen = []

    def switch_off(body):
        seen.append(lit(agent))
        if body["arguments"] == ["hall"]:
            instance.remove_objects("lab")
            instance.add_objects(room=["shed"])
        return {"set": body["predicted"]}

    assert len(agent.think(on={"body": switch_off})) == 3
    assert seen[1] == {"lit[hall]": False, "lit[loft]": True, "lit[shed]": True}
    assert agent.call("objects")["room"] == ["hall", "loft", "shed"]


def test_a_name_that_comes_back_between_runs_starts_afresh(spawn, server, instance):
    agent = spawn(server, LIGHTS, objects={"room": ["lab"]})
    agent.think()
    instance.remove_objects("lab")
    instance.add_objects(room=["lab"])
    assert agent.think() == ["switchOff"]
    assert instance.state == {"lit[hall]": False, "lit[lab]": False}


def test_what_a_body_wrote_to_an_object_does_not_reach_its_namesake(spawn, server, instance):
    agent = spawn(server, LIGHTS, objects={"room": ["lab"]})

    def switch_off(body):
        if body["arguments"] == ["lab"]:
            return {"set": body["predicted"]}
        instance.remove_objects("lab")
        instance.add_objects(room=["lab"])
        return {"set": {"lit[hall]": False, "lit[lab]": False}}

    agent.think(on={"body": switch_off})
    assert [body["arguments"] for body in agent.bodies] == [["hall"], ["lab"]]


def test_a_sensor_may_go_on_seeing_a_removed_object(spawn, server, instance):
    role = LIGHTS | {"state": LIGHTS["state"] | {"nearest": {"type": "room"}}}
    sees_lab = {"sense": lambda _: {"value": "lab"}}
    agent = spawn(server, role, sensors=["nearest"], objects={"room": ["lab"]})
    instance.remove_objects("lab")
    for steps in ["switchOff"], []:
        assert agent.call("plan", on=sees_lab) == steps
        assert agent.think(on=sees_lab) == steps
    assert instance.state["nearest"] is None


def test_a_mistyped_key_is_refused_until_it_is_removed(spawn, server):
    agent = spawn(server, LIGHTS)
    agent.set(**{"lit[hal]": False})
    with pytest.raises(Failed, match="hal"):
        agent.think()
    agent.set(**{"lit[hal]": None})
    assert agent.think() == ["switchOff"]
