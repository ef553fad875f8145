"""Goals that shift, and `max_goals`."""

from harness.puppet import as_predicted

CHORES = {
    "name": "Chores",
    "types": {"room": ["hall", "lab", "loft"]},
    "state": {"dust": {"keys": ["room"], "initial": 0}},
    "goals": [
        {
            "name": "clean",
            "each": {"r": "room"},
            "when": "dust[r] > 5",
            "condition": "dust[r] == 0",
            "utility": "dust[r]",
        }
    ],
    "actions": [{"name": "sweep", "parameters": {"r": "room"}, "postcondition": "dust[r] = 0"}],
}
DUSTY = {"dust[hall]": 6, "dust[lab]": 9, "dust[loft]": 3}


def swept(agent):
    return [body["arguments"][0] for body in agent.bodies]


def test_think_takes_only_the_best_ranked_goals(spawn, server):
    agent = spawn(server, CHORES, fields=DUSTY)
    agent.call("think", on={"body": as_predicted}, max_goals=1)
    assert swept(agent) == ["lab"]


def test_maintain_goes_on_to_deferred_goals_without_a_rest(spawn, server):
    agent = spawn(server, CHORES, fields=DUSTY)
    rounds = []

    def on_round(_event):
        rounds.append(swept(agent))
        return {"stop": True} if len(rounds) == 2 else {}

    agent.call("maintain", on={"body": as_predicted, "round": on_round}, max_goals=1, period=3600)
    assert rounds == [["lab"], ["lab", "hall"]]
