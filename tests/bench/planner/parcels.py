"""Times plans for a goal for each of many parcels. Usage: parcels.py SUREFOOT [COUNT…]"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

PLACES = ["depot", "north", "east", "south", "west"]
EACH = {"p": "parcel"}


def role(count, state, actions):
    """One parcel in fifty has no address, and each has one of ten urgencies."""
    parcels = [f"p{i}" for i in range(count)]
    state = {"addressed[parcel]": True, "done[parcel]": False, "urgency[parcel]": 0} | state
    for i, parcel in enumerate(parcels):
        state[f"urgency[{parcel}]"] = i * 7 % 10
        if i % 50 == 1:
            state[f"addressed[{parcel}]"] = False
    return {
        "name": "Parcels",
        "types": {"parcel": parcels, "place": PLACES},
        "state": state,
        "goals": [{"name": "ship", "each": EACH, "condition": "done[p]", "utility": "urgency[p]"}],
        "actions": actions,
    }


def action(name, precondition, postcondition, parameters=EACH):
    return {
        "name": name,
        "parameters": parameters,
        "precondition": precondition,
        "postcondition": postcondition,
    }


def independent(count):
    actions = [
        action("pack", "addressed[p]", "packed[p] = true"),
        action("send", "packed[p]", "done[p] = true"),
    ]
    return role(count, {"packed[parcel]": False}, actions)


def scarce(count):
    send = action("send", "addressed[p] and stamps > 0", "done[p] = true; stamps -= 1")
    return role(count, {"stamps": count // 2}, [send])


def courier(count, capacity):
    state = {
        "at": {"type": "place", "initial": "depot"},
        "load": 0,
        "held[parcel]": False,
        "to[parcel]": {"type": "place"},
    }
    state |= {f"to[p{i}]": PLACES[1 + i * 5 // 3 % 4] for i in range(count)}
    can_take = f"at == depot and addressed[p] and not held[p] and load < {capacity}"
    actions = [
        action("take", can_take, "held[p] = true; load += 1"),
        action("leave", "held[p] and at == to[p]", "held[p] = false; done[p] = true; load -= 1"),
        action("drive", "at != next", "at = next", {"next": "place"}),
    ]
    return role(count, state, actions)


ROLES = {
    "independent": independent,
    "stamps for half": scarce,
    "a courier for 1": lambda count: courier(count, 1),
    "a courier for 4": lambda count: courier(count, 4),
    "a van for all": lambda count: courier(count, count),
}


def measure(surefoot, definition):
    """The quickest of three plans, each compiled afresh."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "role.json")
        path.write_text(json.dumps(definition))
        command = [surefoot, "plan", path, "--json"]
        plans = [
            json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
            for _ in range(3)
        ]
    return min(float(plan["stats"]["searchTime"][:-1]) for plan in plans), plans[0]


def main():
    print("role\tparcels\tms\tsteps\tundecided\toptimal")
    for name, make in ROLES.items():
        for count in map(int, sys.argv[2:] or [100, 1000, 10000]):
            seconds, plan = measure(sys.argv[1], make(count))
            undecided = sum(goal["verdict"] == "VERDICT_LIMIT_REACHED" for goal in plan["goals"])
            row = (
                name,
                count,
                f"{seconds * 1e3:.1f}",
                len(plan["steps"]),
                undecided,
                plan["optimal"],
            )
            print(*row, sep="\t", flush=True)


main()
