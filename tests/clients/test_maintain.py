"""maintain(). The only times asserted are lower bounds, which no load can break."""

import itertools
import threading
import time

import grpc
import pytest

from harness.puppet import Failed, as_predicted
from harness.roles import SHOP, changed
from surefoot.v1 import instance_service_pb2 as instances

NEVER = 3600
STOP = {"stop": True}


def in_turn(*handlers):
    """A handler for the rounds, which stops after the last."""
    remaining = list(handlers)

    def handle(event):
        answer = remaining.pop(0)(event) or {}
        return answer if remaining else answer | STOP

    return {"round": handle}


def executed(*names, then=lambda: None):
    def check(event):
        assert event["value"]["executed"] == list(names)
        return then()

    return check


def soon(action):
    return lambda: threading.Timer(0.2, action).start()


def test_thinks_again_when_someone_else_changes_the_state(spawn, server, instance):
    rounds = in_turn(
        executed("charge", "ship", then=lambda: instance.update(shipped=False)),
        executed("ship", then=soon(lambda: instance.update(shipped=False))),
        executed("ship"),
    )
    spawn(server, SHOP).call("maintain", period=NEVER, on=rounds)


def test_thinks_again_about_a_change_that_came_too_late_for_the_plan(spawn, server, instance):
    goals = [*SHOP["goals"], {"name": "paid", "condition": "charges > 0"}]
    agent = spawn(server, changed(SHOP, "ship", precondition="approved") | {"goals": goals})
    rounds = in_turn(executed("charge"), executed("ship"))
    approve = {"charge": lambda body: instance.update(approved=True) or as_predicted(body)}
    agent.call("maintain", period=NEVER, on=rounds | approve)


def test_thinks_again_when_woken(spawn, server):
    rounds = in_turn(
        executed("charge", "ship", then=lambda: {"set": {"shipped": False}, "wake": True}),
        executed("ship"),
    )
    spawn(server, SHOP).call("maintain", period=NEVER, on=rounds)


def test_thinks_once_a_period_however_noisy_its_sensors(spawn, server):
    agent = spawn(server, changed(SHOP, state=SHOP["state"] | {"heat": 0}), sensors=["heat"])
    readings, times = itertools.count(), []
    rounds = in_turn(*[lambda _: times.append(time.monotonic())] * 4)
    agent.call("maintain", period=0.15, on=rounds | {"sense": lambda _: {"value": next(readings)}})
    assert min(b - a for a, b in itertools.pairwise(times)) >= 0.14


def test_a_failing_body_is_no_storm_even_while_the_state_churns(spawn, server, instance):
    times = []

    def churn(_):
        times.append(time.monotonic())
        instance.update(note=str(len(times)))
        return {"wake": True}

    handlers = in_turn(*[churn] * 5) | {"charge": lambda _: {"fail": "declined"}}
    spawn(server, SHOP).call("maintain", period=0.001, backoff=0.05, on=handlers)
    for doublings, (a, b) in enumerate(itertools.pairwise(times)):
        assert b - a >= 0.75 * 0.05 * 2**doublings


def test_nor_is_a_success_that_is_undone_at_once(spawn, server, instance):
    times = []

    def undo(event):
        assert event["value"]["executed"] == ["ship"]
        times.append(time.monotonic())
        instance.update(shipped=False)
        assert len(times) < 20, "it never paused"
        return STOP if len(times) > 5 and times[-1] - times[-2] >= 0.75 * 2 else None

    agent = spawn(server, SHOP, fields={"charges": 1})
    agent.call("maintain", period=NEVER, backoff=2, on={"round": undo})


def test_a_goal_that_waits_for_approval_does_not_back_off(spawn, server, instance):
    def waiting(event):
        assert event["value"]["failure"] == "NO_PLAN"
        instance.update(approved=True)

    agent = spawn(server, changed(SHOP, "ship", precondition="approved"))
    rounds = in_turn(waiting, executed("ship"))
    agent.call("maintain", period=NEVER, backoff=NEVER, max_backoff=NEVER, on=rounds)


def test_carries_on_through_a_restart_in_a_body_and_one_while_idle(spawn, server, instance):
    agent = spawn(server, SHOP)

    def round_ended(event):
        if event.get("value", {}).get("executed") != ["ship"]:
            return None
        if agent.ran.count("ship") == 2:
            return STOP
        soon(lambda: server.restart() or instance.update(shipped=False))()

    def charge(body):
        server.restart()
        return as_predicted(body)

    agent.call("maintain", period=NEVER, backoff=0.02, on={"charge": charge, "round": round_ended})
    assert agent.ran == ["charge", "ship", "ship"]


def test_stopping_in_a_body_delivers_its_result(spawn, server, instance):
    agent = spawn(server, SHOP)
    stop = {"charge": lambda body: as_predicted(body) | STOP | {"await_cancellation": True}}
    agent.call("maintain", on=stop)
    assert instance.history() == ["charge EXECUTED"]


def test_gives_up_on_an_error_that_will_last(spawn, server):
    def delete(event):
        if "value" in event:
            request = instances.DeleteInstanceRequest(name="agent")
            server.client.call(request, instances.DeleteInstanceResponse)

    with pytest.raises(Failed, match="INSTANCE_NOT_FOUND"):
        spawn(server, SHOP).call("maintain", period=NEVER, backoff=0.02, on={"round": delete})


def test_a_proxys_passing_404_does_not_end_it(spawn, proxy, instance):
    def round_ended(event):
        if "error" in event:
            instance.update(shipped=False)
            return proxy.heal()
        if agent.ran.count("ship") == 2:
            return STOP
        proxy.down, proxy.code_when_down = True, grpc.StatusCode.UNIMPLEMENTED
        proxy.cut()

    agent = spawn(proxy, SHOP)
    agent.call("maintain", period=NEVER, on={"round": round_ended})
    assert agent.ran == ["charge", "ship", "ship"]


def test_thinks_again_at_once_when_a_critical_goal_breaks(spawn, server):
    role = changed(
        SHOP,
        state=SHOP["state"] | {"safe": True},
        goals=[*SHOP["goals"], {"name": "safe", "condition": "safe", "priority": "CRITICAL"}],
        actions=[*SHOP["actions"], {"name": "flee", "postcondition": "safe = true"}],
    )

    def broken(event):
        assert event["value"]["failure"] == "GOAL_BROKEN"

    wolf = {"charge": lambda _: {"set": {"charges": 1, "safe": False}}}
    rounds = in_turn(broken, executed("flee", "ship"))
    spawn(server, role).call("maintain", backoff=NEVER, max_backoff=NEVER, on=rounds | wolf)


def test_ends_when_its_instance_has_finished(spawn, server):
    agent = spawn(server, changed(SHOP, finish="shipped"))
    agent.call("maintain", period=0.01)
    assert agent.ran == ["charge", "ship"]


def test_closing_the_client_ends_it(spawn, server):
    agent = spawn(server, SHOP)
    agent.call("maintain", period=NEVER, on={"round": lambda _: {"close": True}})
    with pytest.raises(Failed) as refusal:
        agent.think()
    assert refusal.value.code == "CANCELLED"


def test_an_idle_agent_stores_and_logs_nothing(spawn, server, instance):
    agent = spawn(server, SHOP)
    agent.think()
    log = server.log.read_text()
    agent.call("maintain", period=0.001, on=in_turn(*[executed()] * 50))
    assert (len(instance.runs()), server.log.read_text()) == (1, log)
