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
