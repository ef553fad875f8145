"""Roles that several tests share."""

SHOP = {
    "name": "Shop",
    "state": {
        "charges": 0,
        "shipped": False,
        "note": "",
        "approved": {"initial": False, "external": True},
    },
    "goals": [{"name": "done", "condition": "shipped"}],
    "actions": [
        {"name": "charge", "precondition": "charges == 0", "postcondition": "charges += 1"},
        {"name": "ship", "precondition": "charges > 0", "postcondition": "shipped = true"},
    ],
}


def changed(role, action=None, **changes):
    """A copy of a role, with other values for some of its keys or for some of an action's."""
    if not action:
        return role | changes
    actions = [each | changes if each["name"] == action else each for each in role["actions"]]
    return role | {"actions": actions}


WALKER = {
    "name": "Walker",
    "state": {"wolf": False, "there": False, "paces": 0},
    "goals": [
        {"name": "safe", "condition": "not wolf", "priority": "CRITICAL"},
        {"name": "there", "condition": "there"},
    ],
    "actions": [
        {"name": "walk", "postcondition": "there = true", "interruptible": True},
        {"name": "hide", "precondition": "wolf", "postcondition": "wolf = false"},
    ],
}
