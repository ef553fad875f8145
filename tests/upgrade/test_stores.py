"""Today's server on the stores that released ones wrote. record.py says what is in them."""

import json

import grpc
import pytest

from api import Api, Run
from harness import programs
from harness.paths import BUILD
from stores import FIXTURES, STORES

DUMPS = sorted(FIXTURES.glob("*/*.sql"))


@pytest.fixture(params=DUMPS, ids=lambda file: f"{file.parent.name}-{file.stem}")
def dump(request):
    return request.param


@pytest.fixture
def store(dump, tmp_path):
    store = STORES[dump.stem](tmp_path)
    store.load(dump)
    return store


@pytest.fixture
def recorded(dump):
    return json.loads(dump.with_suffix(".json").read_text())


@pytest.fixture
def api(store, tmp_path):
    with Api(tmp_path, store) as api:
        api.read_everything()
        yield api


def without_time_of_recovery(answers):
    """The run that was cut off ends whenever a server next starts."""
    for run in answers["run list"] + [each["run"] for each in answers["runs"]]:
        if run["instance"] == "cut":
            del run["end_time"]
    return answers


def check_answers(store, expected, folder):
    with Api(folder, store) as api:
        answers = without_time_of_recovery(api.read_everything())
    # The release did not have these fields.
    for instance in answers["instance list"] + answers["instances"]:
        del instance["status"]
        instance.pop("memory", None)
        for doubt in instance.get("doubts", []):
            doubt.pop("before", None)
            doubt.pop("cause", None)
    for part in expected:
        assert answers[part] == expected[part], part


def last_key(recorded, instance):
    (run,) = [each["run"] for each in recorded["runs"] if each["run"]["instance"] == instance]
    return run["steps"][-1]["idempotency_key"]


def test_it_answers_as_the_release_did_and_again_after_a_restart(store, recorded, tmp_path):
    expected = without_time_of_recovery(recorded)
    for _ in range(2):
        check_answers(store, expected, tmp_path)


@pytest.mark.parametrize("kind", STORES)
def test_a_backup_of_it_restores_into_either_kind_of_store(store, recorded, kind, tmp_path):
    before = store.dump()
    (tmp_path / "copy").mkdir()
    copy = STORES[kind](tmp_path / "copy")
    programs.run(
        BUILD / "bin/surefootd", "backup", tmp_path / "backup.db", "--store", store.location
    )
    programs.run(
        BUILD / "bin/surefootd", "restore", tmp_path / "backup.db", "--store", copy.location
    )
    assert store.dump() == before
    check_answers(copy, without_time_of_recovery(recorded), tmp_path)


def test_a_server_of_the_release_that_is_left_running_can_store_nothing(api, store):
    """Each of its writes begins by reading the role's etag."""
    assert store.can_run("SELECT version FROM roles")
    assert not store.can_run("SELECT etag FROM roles")


def test_its_instances_have_a_status_and_its_runs_are_found_by_filters(api):
    def names(status):
        found = api.call("ListInstances", statuses=[f"STATUS_CODE_{status}"])
        return {instance["name"] for instance in found["instances"]}

    everyone = {instance["name"] for instance in api.call("ListInstances")["instances"]}
    assert names("IN_DOUBT") == {"blocked", "cut"}
    assert names("READY") == everyone - {"blocked", "cut"}

    runs = api.call("ListRuns")["runs"]
    assert api.call("ListRuns", failed=True)["runs"] == [
        r for r in runs if "failure" in r["result"]
    ]
    role = runs[0]["role"]
    assert api.call("ListRuns", role=role)["runs"] == [r for r in runs if r["role"] == role]


@pytest.mark.parametrize("instance", ["blocked", "cut"])
def test_a_doubt_blocks_runs_until_it_is_resolved(api, instance):
    with pytest.raises(grpc.RpcError) as refusal:
        Run(api, instance).finish()
    assert dict(refusal.value.trailing_metadata())["surefoot-reason"] == "STEP_IN_DOUBT"

    (doubt,) = api.instance(instance)["doubts"]
    resolution = {"resolution": "RESOLUTION_EXECUTED", "accept_prediction": True}
    api.call("ResolveStep", run_id=doubt["run_id"], step=doubt["step"], **resolution)
    result = Run(api, instance).finish()
    assert result["all_goals_hold"]
    assert "steps" not in result


@pytest.mark.parametrize("instance", ["idempotent", "resolved"])
def test_a_doubted_step_passes_on_its_key(api, recorded, instance):
    run = Run(api, instance)
    assert run.next_body()["idempotency_key"] == last_key(recorded, instance)
    run.answer()
    assert run.finish()["all_goals_hold"]


def test_a_repeated_creation_returns_the_instance(api):
    again = api.call("CreateInstance", name="done", role="Courier", request_id="create-done")
    assert again["instance"] == api.instance("done")


def test_instances_and_roles_can_still_change(api):
    done = api.instance("done")
    api.call(
        "UpdateInstance", name="done", etag=done["etag"], objects={"parcel": {"names": ["p3"]}}
    )
    assert [step["arguments"] for step in Run(api, "done").finish()["steps"]] == [["p3"]]

    stored = api.call("GetRole", name="Courier")["stored"]
    assert api.call("PutRole", role=stored["role"])["stored"] == stored
    stored["role"]["state"] = [each for each in stored["role"]["state"] if each["name"] != "note"]
    api.call("PutRole", role=stored["role"], etag=stored["etag"], discard_state=True)
    del done["state"]["note"]
    assert api.instance("done")["state"] == done["state"] | {"delivered[p3]": {"bool_value": True}}

    api.call("DeleteInstance", name="done")
    assert "done" not in [run["instance"] for run in api.call("ListRuns")["runs"]]
