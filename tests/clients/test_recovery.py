"""Nothing twice and nothing lost, when a server dies or a message goes missing."""

import contextlib
import random
import signal
import time

import pytest

from harness.puppet import Failed, as_predicted
from harness.roles import SHOP, changed
from harness.server import until


def break_off(agent, **options):
    with pytest.raises(Failed) as failure:
        agent.think(**options)
    assert failure.value.code in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED")


def test_a_run_goes_on_through_a_restart_in_the_middle_of_a_body(spawn, server, instance):
    agent = spawn(server, SHOP)
    restart = {"charge": lambda body: server.restart() or as_predicted(body)}
    assert agent.think(on=restart) == agent.ran == ["charge", "ship"]
    assert [step["action"] for step in agent.steps] == ["charge", "ship"]
    assert instance.history() == ["charge EXECUTED", "ship EXECUTED"]
    assert instance.state["charges"] == 1


@pytest.mark.parametrize("options", [{"steps": ["charge", "ship"]}, {"request_id": "order-1"}])
def test_but_not_one_that_cannot_be_planned_again(spawn, proxy, instance, options):
    agent = spawn(proxy, SHOP)
    break_off(agent, on={"charge": lambda body: proxy.cut() or as_predicted(body)}, **options)
    assert instance.history() == ["charge EXECUTED"]


def test_nor_one_whose_body_failed(spawn, proxy, instance):
    agent = spawn(proxy, SHOP)
    break_off(agent, on={"charge": lambda _: proxy.cut() or {"fail": "declined"}})
    assert instance.history() == ["charge ACTION_FAILED"]


def test_a_cut_does_not_repeat_a_body_that_shows_no_effect(spawn, proxy):
    agent = spawn(proxy, SHOP)
    with pytest.raises(Failed):
        agent.think(on={"charge": lambda _: proxy.cut() if len(agent.ran) == 1 else None})
    assert agent.ran == ["charge"]


def test_runs_share_one_stream(spawn, proxy):
    agent = spawn(proxy, SHOP)
    answers = iter([{}] * 5 + [{"stop": True}])
    agent.call("maintain", period=0.01, on={"round": lambda _: next(answers)})
    assert proxy.streams_opened == 1


def test_a_result_waits_for_a_server_that_is_down_for_long(spawn, server, instance):
    agent = spawn(server, SHOP, timeout=1.5)

    def charge(body):
        server.kill()
        return {"fail": "declined", "set": {"note": "tried"}}

    break_off(agent, on={"charge": charge})
    server.start()
    assert instance.doubts == ["charge"]

    def refreshed():
        with contextlib.suppress(Failed):
            return agent.call("refresh") is None

    until(refreshed, "the agent to reconnect")
    assert instance.history() == ["charge ACTION_FAILED"]
    assert instance.state["note"] == "tried"


@pytest.mark.parametrize("stay_down", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "kind",
    [
        "start",
        "started",
        "plan",
        "measure",
        "measurement",
        "run_action",
        "action_result",
        "step_result",
        "result",
    ],
)
def test_any_message_may_be_lost(spawn, proxy, instance, kind, stay_down):
    agent = spawn(proxy, SHOP, timeout=1.5 if stay_down else 30)
    agent.set(note="mine")
    proxy.lose(kind, stay_down=stay_down)
    if stay_down:
        break_off(agent)
        proxy.heal()
        agent.think()
    else:
        assert agent.think() == ["charge", "ship"]
    assert agent.ran == ["charge", "ship"]
    assert [step for step in instance.history() if "NOT_RUN" not in step] == [
        "charge EXECUTED",
        "ship EXECUTED",
    ]
    assert instance.state == {"charges": 1, "shipped": True, "note": "mine", "approved": False}
    assert agent.fields == instance.state


def test_a_dispatch_that_never_arrived_is_resolved_as_not_run(spawn, proxy, instance):
    agent = spawn(proxy, SHOP)
    proxy.lose("run_action")
    agent.think()
    assert instance.history() == ["charge NOT_RUN", "charge EXECUTED", "ship EXECUTED"]


def test_a_stored_result_is_not_reported_again_over_a_later_update(spawn, proxy, instance):
    agent = spawn(proxy, SHOP)
    proxy.lose("step_result", then=lambda: instance.update(charges=0))  # Back to what it was.
    break_off(agent, steps=["charge"])
    agent.think(steps=[])
    assert instance.state["charges"] == agent.fields["charges"] == 0


def test_a_late_result_does_not_report_what_its_body_left_alone(spawn, proxy, instance):
    agent = spawn(proxy, SHOP)
    proxy.lose("action_result", then=lambda: instance.update(charges=9, note="theirs"))
    break_off(agent, steps=["charge"], on={"charge": lambda _: {}})
    assert instance.history() == ["charge EXECUTED"]
    assert (instance.state["charges"], instance.state["note"]) == (9, "theirs")


def test_nor_does_it_undo_an_update_made_while_its_sensors_are_read(spawn, server, instance):
    role = changed(SHOP, state=SHOP["state"] | {"heat": 0})
    agent = spawn(server, role, sensors=["heat"])

    def sense(_):
        if instance.doubts:
            instance.update(charges=instance.state["charges"] + 1)
        return {"value": 0}

    agent.call("try_think", on={"charge": lambda _: instance.cancel_run(), "sense": sense})
    assert instance.history() == ["charge EXECUTED"]
    assert instance.state["charges"] == 1


def test_a_late_result_that_changed_nothing_is_not_owed_for_ever(spawn, proxy, instance):
    agent = spawn(proxy, SHOP, fields={"charges": 1, "shipped": True})
    proxy.lose("action_result")
    break_off(agent, steps=["ship"])
    instance.update(shipped=False)
    agent.think(steps=[])
    assert instance.state["shipped"] is False


def test_the_answer_to_recovery_may_be_lost_too(spawn, proxy, instance):
    agent = spawn(proxy, SHOP)
    proxy.lose("action_result")
    proxy.lose("RecoverRun", then=lambda: instance.update(charges=4))
    assert agent.think() == ["charge", "ship"]
    assert instance.state["charges"] == 4


def test_a_result_that_someone_contradicted_still_reaches_the_state(spawn, proxy, instance):
    agent = spawn(proxy, SHOP, timeout=1.5)
    proxy.lose("action_result", stay_down=True)
    break_off(agent)
    instance.cancel_run()
    instance.resolve("NOT_RUN")
    proxy.heal()
    assert agent.think() == ["ship"]
    assert agent.ran == ["charge", "ship"]


@pytest.mark.parametrize(("lost", "winner"), [("start", "mine"), ("started", "theirs")])
def test_a_start_counts_only_if_it_arrived(spawn, proxy, instance, lost, winner):
    agent = spawn(proxy, SHOP)
    agent.set(note="mine")
    proxy.lose(lost, then=lambda: instance.update(note="theirs"))
    agent.think()
    assert instance.state["note"] == agent.fields["note"] == winner


@pytest.mark.parametrize("lost", ["start", "started"])
def test_a_field_set_back_after_a_start_of_unknown_fate(spawn, proxy, instance, lost):
    agent = spawn(proxy, SHOP, timeout=1.5)
    agent.set(note="for a moment")
    proxy.lose(lost, stay_down=True)
    break_off(agent)
    proxy.heal()
    agent.set(note="")
    agent.think()
    assert instance.state["note"] == agent.fields["note"] == ""


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_the_count_of_bodies_is_the_stored_count_whatever_is_lost(spawn, proxy, instance, seed):
    tick = {"name": "tick", "precondition": "count >= 0", "postcondition": "count += 1"}
    role = {"name": "Counter", "state": {"count": 0, "news": 0}, "actions": [tick]}
    agent = spawn(proxy, role, timeout=0.5)
    dice = random.Random(seed)
    kinds = ["start", "started", "measurement", "run_action", "action_result", "step_result"]

    def body(_):
        return {"set": {"count": agent.fields["count"] + 1}} | dice.choice([{}, {}, {"fail": "x"}])

    for news in range(40):
        proxy.heal()
        proxy.lose(dice.choice(kinds), after=dice.randrange(2), stay_down=dice.random() < 0.2)
        proxy.lose("RecoverRun", after=dice.randrange(2))
        instance.update(news=news)
        with contextlib.suppress(Failed):
            agent.call(dice.choice(["think", "handle"]), steps=["tick"] * 3, on={"body": body})
    proxy.heal()
    agent.think(steps=[])
    assert instance.state == agent.fields == {"count": len(agent.ran), "news": 39}
    stored = [step for step in instance.history() if step != "tick NOT_RUN"]
    assert len(stored) == len(agent.ran) > 20
    assert set(stored) == {"tick EXECUTED", "tick ACTION_FAILED"}


@pytest.mark.slow
def test_a_frozen_server_is_noticed(spawn, server):
    agent = spawn(server, SHOP, timeout=1)

    def freeze(body):
        server.process.send_signal(signal.SIGSTOP)
        return as_predicted(body)

    with pytest.raises(Failed, match="no answer from"):  # The puppet waits 90 s at most.
        agent.think(on={"charge": freeze})
    server.process.send_signal(signal.SIGCONT)
    server.client.get("agent")
    agent.think()
    assert agent.ran == ["charge", "ship"]


@pytest.mark.slow
def test_an_agent_that_was_frozen_goes_on(spawn, server, instance):
    agent = spawn(server, SHOP)

    def freeze(body):
        agent.process.send_signal(signal.SIGSTOP)
        until(lambda: time.sleep(0.5) or instance.doubts, "the service to notice")
        agent.process.send_signal(signal.SIGCONT)
        return as_predicted(body)

    assert agent.think(on={"charge": freeze}) == agent.ran == ["charge", "ship"]
