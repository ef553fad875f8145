"""Makes a release's fixtures: `./dev test upgrade --record BUILD_FOLDER COMMIT`.

The release's server fills a store and is killed with a body out. The fixture is that store, and
what the same server answers once it is started again.
"""

import json
import sys
import tempfile
from pathlib import Path

from api import Api, Run
from stores import FIXTURES, STORES

COURIER = """
name: Courier
description: Carries parcels, même à Zürich.
types: {place: [depot, harbour], parcel: []}
state:
  at: depot
  fuel: 9.5
  trips: 0
  note: ""
  tip: {type: int}
  approved: {initial: true, external: true}
  paid: false
  delivered[parcel]: false
invariants: [fuel >= 0]
goals:
  - {name: paid, condition: paid, priority: HIGH}
  - {name: delivered, condition: 'all(delivered[p] for p in parcel)'}
actions:
  - name: drive
    precondition: at == "depot"
    postcondition: at = "harbour", fuel -= 1.25, trips += 1
    idempotent: true
  - name: deliver
    parameters: {p: parcel}
    precondition: at == "harbour"
    postcondition: delivered[p] = true
  - {name: pay, precondition: approved and at == "harbour", postcondition: paid = true}
"""


def create(api, name, **fields):
    api.call("CreateInstance", name=name, role="Courier", **fields)


def leave_in_doubt(api, name, action):
    create(api, name)
    run = Run(api, name, request_id=f"{name}-1")
    while run.next_body()["action"] != action:
        run.answer()
    run.answer("UNKNOWN", error="no answer")
    run.finish()
    return api.instance(name)["doubts"][0]


def fill(api):
    """Returns a run that has a body out."""
    api.call("PutRole", source={"text": "{name: Unused, state: {n: 0}}"})
    api.call("PutRole", source={"text": COURIER})
    create(api, "done", request_id="create-done", objects={"parcel": {"names": ["p1", "p2"]}})
    run = Run(api, "done", request_id="done-1")
    run.next_body()
    drifted = run.body["predicted"] | {"fuel": {"double_value": 8.1}}
    run.answer(state=drifted, output="AAH/")
    run.finish()
    api.call(
        "PutRole", source={"text": COURIER.replace("  paid: false", "  paid: false\n  age: 3")}
    )

    create(api, "fresh")
    create(api, "größe 'x'", goals=[{"name": "far", "condition": "trips > 0"}])
    state = {
        "note": {"string_value": "line\nend\u0000 ✓"},
        "trips": {"int_value": -(2**63)},
        "fuel": {},
        "approved": {"bool_value": False},
        "delivered[late]": {"bool_value": True},
    }
    api.call(
        "UpdateInstance", name="größe 'x'", state=state, objects={"parcel": {"names": ["late"]}}
    )

    create(api, "replanned")
    run = Run(api, "replanned", max_replans=2)
    run.next_body()
    run.answer("FAILED", error="flat tyre")
    run.finish()
    create(api, "handled")
    steps = {"steps": [{"action": "pay"}, {"action": "drive"}]}
    Run(api, "handled", "ExecuteViaHandle", steps=steps, request_id="handled-1").finish()

    leave_in_doubt(api, "blocked", "pay")
    leave_in_doubt(api, "idempotent", "drive")
    doubt = leave_in_doubt(api, "resolved", "pay")
    api.call(
        "ResolveStep", run_id=doubt["run_id"], step=doubt["step"], resolution="RESOLUTION_NOT_RUN"
    )

    create(api, "cut")
    run = Run(api, "cut", request_id="cut-1")
    run.next_body()
    run.answer()
    run.next_body()
    return run


def record(release, kind, folder):
    store = STORES[kind](folder)
    with Api(folder, store) as api:
        run = fill(api)
    run.requests.put(None)
    (release / f"{kind}.sql").write_text(store.dump(), encoding="utf-8")
    with Api(folder, store) as api:
        answers = api.read_everything()
    # One line for each message.
    parts = [
        f"{json.dumps(name)}: [\n" + ",\n".join(json.dumps(m, sort_keys=True) for m in many) + "\n]"
        for name, many in answers.items()
    ]
    (release / f"{kind}.json").write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    release = FIXTURES / sys.argv[1]
    release.mkdir(parents=True)
    for kind in STORES:
        with tempfile.TemporaryDirectory() as folder:
            record(release, kind, Path(folder))
