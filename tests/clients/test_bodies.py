"""What becomes of a body's outcome, and what a body can see."""

import re
import time

import pytest

from harness.puppet import Died, Failed, as_predicted
from harness.roles import SHOP, changed
from harness.server import until

ERROR_TEXTS = {
    "python": r"RuntimeError: carte refusée \(at puppet.py:\d+ in act.*\)",
    "typescript": r"Error: carte refusée \(at puppet.mjs:\d+ in Object.act\)",
    "cpp": r"std::runtime_error: carte refusée",
}


def die(_):
    raise Died


def test_an_exception_in_a_body_is_a_failed_step(spawn, server, instance, library):
    agent = spawn(server, SHOP)
    with pytest.raises(Failed) as failure:
        agent.think(on={"charge": lambda _: {"set": {"note": "tried"}, "fail": "carte refusée"}})
    assert failure.value.reason == "ACTION_FAILED"
    assert failure.value.result["state"] == instance.state
    assert instance.state["note"] == "tried"
    assert agent.steps[0]["status"] == "ACTION_FAILED"
    assert re.fullmatch(ERROR_TEXTS[library.removesuffix("-aio")], agent.steps[0]["message"])


def test_a_key_outlasts_failures_unless_the_body_asks_for_a_new_one(spawn, server):
    agent = spawn(server, SHOP)
    for answer in {"fail": "timed out"}, {"failed": "declined", "new_key": True}:
        agent.call("try_think", on={"charge": lambda _, answer=answer: answer})
    agent.think()
    first, second, third, _ = (body["key"] for body in agent.bodies)
    assert first == second != third
    assert agent.steps[1]["message"] == "declined"


def test_a_body_can_give_its_call_up(spawn, server):
    agent = spawn(server, changed(SHOP, "charge", max_attempts=5))
    answers = iter([{"failed": "busy"}, {"failed": "no such card", "give_up": True}])
    agent.call("try_think", max_replans=9, on={"charge": lambda _: next(answers)})
    assert agent.ran == ["charge", "charge"]


def test_a_body_knows_its_instance_and_run(spawn, server, instance):
    agent = spawn(server, SHOP)
    agent.think()
    assert (agent.bodies[0]["instance"], agent.bodies[0]["run"]) == ("agent", instance.runs()[0].id)


def test_a_run_waits_no_longer_than_it_may(spawn, server):
    agent = spawn(server, changed(SHOP, "charge", within="1m"))
    result = agent.call("try_think", max_wait=0.01, on={"charge": lambda _: {}})
    assert (result["failure"], agent.ran) == ("WAITING", ["charge"])


def test_output_is_kept_and_too_much_of_it_costs_no_outcome(spawn, server):
    agent = spawn(server, SHOP)
    outputs = {"charge": "receipt 7", "ship": "x" * 70_000}
    agent.think(on={"body": lambda body: as_predicted(body) | {"output": outputs[body["action"]]}})
    assert [step["output"] for step in agent.steps] == ["receipt 7", ""]


def test_a_very_long_error_costs_no_outcome(spawn, server, instance):
    agent = spawn(server, SHOP)
    agent.call("try_think", on={"charge": lambda _: {"fail": "x" + "😀" * 100_000}})
    assert instance.history() == ["charge ACTION_FAILED"]


def test_a_run_that_does_nothing_is_not_stored_unless_the_caller_names_it(spawn, server, instance):
    agent = spawn(server, SHOP)
    for _ in range(3):
        agent.think()
    agent.think(request_id="order-1")
    assert [run.request_id for run in instance.runs()] == ["", "order-1"]


def test_a_repeated_request_id_runs_nothing_and_loses_no_change(spawn, server, instance):
    agent = spawn(server, SHOP)
    assert agent.think(request_id="order-1") == ["charge", "ship"]
    instance.update(charges=0, shipped=False)
    agent.set(note="later")
    assert agent.think(request_id="order-1") == ["charge", "ship"]
    assert agent.ran == ["charge", "ship"]
    assert agent.think() == ["charge", "ship"]
    assert instance.state["note"] == "later"


def test_no_run_starts_while_a_body_is_running(spawn, server, instance):
    agent = spawn(server, SHOP)
    agent.call("try_think", on={"charge": lambda _: instance.cancel_run() or {"reenter": True}})
    (run,) = instance.runs()
    assert "busy" in run.steps[0].message


@pytest.mark.parametrize("end", ["cancel", "timeout", "stop"])
def test_a_body_sees_its_run_end_and_its_result_is_still_delivered(spawn, server, instance, end):
    agent = spawn(server, changed(SHOP, "charge", timeout="0.05s") if end == "timeout" else SHOP)

    def charge(body):
        if end == "cancel":
            instance.cancel_run()
        answer = as_predicted(body) | {"await_cancellation": True, "output": "receipt"}
        return answer | {"stop": True} if end == "stop" else answer

    with pytest.raises(Failed) as failure:
        agent.think(on={"charge": charge})
    if end != "stop":
        assert failure.value.reason == {"cancel": "CANCELLED", "timeout": "TIMED_OUT"}[end]
    assert instance.history() == ["charge EXECUTED"]
    assert instance.runs()[0].steps[0].output == b"receipt"
    assert agent.think() == ["ship"]


@pytest.mark.parametrize("end", ["cancel", "outage"])
def test_a_body_that_breaks_off_when_cancelled_is_not_run_again(spawn, server, instance, end):
    agent = spawn(server, SHOP, timeout=1.5)

    def charge(_):
        (instance.cancel_run if end == "cancel" else server.kill)()
        return {"await_cancellation": True, "fail": "aborted"}

    with pytest.raises(Failed):
        agent.think(on={"charge": charge})
    if end == "outage":
        server.start()
    with pytest.raises(Failed, match="STEP_IN_DOUBT"):
        agent.think()
    assert agent.think(on={"doubt": lambda _: {"resolution": "EXECUTED"}}) == ["ship"]
    assert agent.ran == ["charge", "ship"]


def test_an_unknown_outcome_stays_in_doubt_until_the_hook_settles_it(spawn, server, instance):
    agent = spawn(server, SHOP)
    with pytest.raises(Failed, match="STEP_IN_DOUBT"):
        agent.think(on={"charge": lambda _: {"unknown": "the bank timed out"}})
    with pytest.raises(Failed, match="STEP_IN_DOUBT"):
        agent.think()
    assert instance.doubts == ["charge"]
    assert agent.think(on={"doubt": lambda _: {"resolution": "NOT_RUN"}}) == ["charge", "ship"]
    assert agent.bodies[0]["key"] == agent.bodies[1]["key"] != agent.bodies[2]["key"]


def test_a_predecessors_doubt_is_never_guessed_at(spawn, server, instance):
    first = spawn(server, SHOP)
    first.think(on={"charge": die}, request_id="order-1")
    until(lambda: instance.doubts, "the doubt")
    second = spawn(server, SHOP)
    with pytest.raises(Failed, match="INTERRUPTED"):
        second.think(request_id="order-1")
    with pytest.raises(Failed, match="STEP_IN_DOUBT"):
        second.think()
    assert (second.ran, instance.doubts) == ([], ["charge"])

    def settle(doubt):
        assert (doubt["action"], doubt["key"]) == ("charge", first.bodies[0]["key"])
        return {"resolution": "EXECUTED", "set": {"note": "found in the ledger"}}

    assert second.think(on={"doubt": settle}) == ["ship"]
    assert second.fields == instance.state
    assert (instance.state["charges"], instance.state["note"]) == (1, "found in the ledger")


def test_an_idempotent_doubt_blocks_nothing(spawn, server, instance):
    role = changed(SHOP, "charge", idempotent=True)
    spawn(server, role).think(on={"charge": die})
    until(lambda: instance.doubts, "the doubt")
    assert spawn(server, role).think(on={"doubt": die}) == ["charge", "ship"]


def test_another_agents_live_run_is_left_alone(spawn, server):
    first, second = spawn(server, SHOP), spawn(server, SHOP)

    def charge(body):
        with pytest.raises(Failed, match="RUN_IN_PROGRESS"):
            second.think(request_id="order-1")
        return as_predicted(body)

    assert first.think(on={"charge": charge}, request_id="order-1") == ["charge", "ship"]


def test_an_action_added_to_the_role_later_is_a_failed_step(spawn, server, instance):
    agent = spawn(server, SHOP)
    gift = {"name": "gift", "postcondition": "shipped = true"}
    spawn(server, changed(SHOP, actions=[*SHOP["actions"], gift]), instance="other")
    with pytest.raises(Failed, match="no body"):
        agent.think()
    assert instance.history() == ["gift ACTION_FAILED"]


@pytest.mark.slow
def test_a_long_silent_body_outlasts_the_keepalive_pings(spawn, server):
    agent = spawn(server, SHOP)
    slow = {"charge": lambda body: time.sleep(35) or as_predicted(body)}
    assert agent.think(on=slow) == ["charge", "ship"]
