"""How an agent's fields and the stored state are kept in step."""

import os
import signal

import pytest

from harness.puppet import Failed
from harness.roles import SHOP, changed

SENSING = changed(SHOP, state=SHOP["state"] | {"heat": {"type": "double"}})


def test_a_new_instance_starts_from_the_fields(spawn, server, instance):
    agent = spawn(server, SHOP, fields={"charges": 3, "approved": True})
    assert instance.state == {"charges": 3, "shipped": False, "note": "", "approved": False}
    assert agent.fields == instance.state


def test_a_restarted_agent_keeps_its_stored_state(spawn, server, instance):
    defaults = {"charges": 0, "shipped": False}
    first = spawn(server, SHOP, fields=defaults)
    assert first.think() == ["charge", "ship"]
    first.kill()
    server.restart()
    second = spawn(server, SHOP, fields=defaults)
    assert second.fields["charges"] == 1
    assert second.think() == []
    assert instance.state["shipped"] is True


def test_an_outside_update_is_not_overwritten_by_a_stale_field(spawn, server, instance):
    agent = spawn(server, SHOP)
    instance.update(charges=7, approved=True)
    assert agent.think() == ["ship"]
    assert agent.fields == instance.state
    assert (agent.fields["charges"], agent.fields["approved"]) == (7, True)


def test_nor_is_one_that_arrives_while_a_body_runs(spawn, server, instance):
    agent = spawn(server, SHOP)

    def charge(body):
        instance.update(note="from outside")
        return {"set": {"charges": 1}}

    seen = []
    agent.think(on={"charge": charge, "step": lambda _: seen.append(agent.fields["note"])})
    assert seen == ["from outside"] * 2
    assert instance.state["note"] == "from outside"


def test_nor_by_a_body_that_failed_to_assign_it(spawn, server, instance):
    agent = spawn(server, SHOP)
    with pytest.raises(Failed):
        agent.think(on={"charge": lambda _: instance.update(charges=5) or {"fail": "declined"}})
    assert instance.state["charges"] == agent.fields["charges"] == 5


def test_the_agents_own_change_outranks_an_earlier_outside_one(spawn, server, instance):
    agent = spawn(server, SHOP)
    instance.update(note="theirs")
    agent.set(note="mine")
    agent.call("refresh")
    assert agent.fields["note"] == "mine"
    agent.think()
    assert instance.state["note"] == "mine"


@pytest.mark.parametrize("late", [False, True])
def test_nor_by_a_field_that_only_has_its_predicted_value(spawn, server, instance, late):
    agent = spawn(server, changed(SHOP, "charge", postcondition='charges += 1, note = ""'))

    def charge(body):
        instance.update(note="alarm")
        if late:
            instance.cancel_run()
        return {"set": {"charges": 1}}

    agent.call("try_think", on={"charge": charge})
    assert instance.history()[0] == "charge EXECUTED"
    assert instance.state["note"] == agent.fields["note"] == "alarm"


def test_a_field_set_back_to_its_old_value_is_reported(spawn, server, instance):
    agent = spawn(server, SHOP)
    for note in "new", "":
        agent.set(note=note)
        agent.think()
        assert instance.state["note"] == note


def test_a_change_outlives_a_refused_start(spawn, server, instance):
    agent = spawn(server, SHOP)
    agent.set(note="mine")
    with pytest.raises(Failed, match="UNKNOWN_STEP"):
        agent.think(steps=["dance"])
    instance.update(note="theirs")
    agent.think()
    assert instance.state["note"] == "mine"


def test_an_external_field_is_never_reported(spawn, server, instance):
    agent = spawn(server, SHOP)
    agent.set(approved=True)
    agent.think()
    assert instance.state["approved"] is agent.fields["approved"] is False


def test_unknown_goes_both_ways(spawn, server, instance):
    agent = spawn(server, SHOP)
    agent.set(note=None)
    instance.update(approved=None)
    agent.think()
    assert instance.state["note"] is None
    assert "approved" not in agent.fields


def test_an_int_keeps_all_its_64_bits(spawn, server, instance):
    odd, least, most = 2**53 + 1, -(2**63), 2**63 - 1
    role = changed(SHOP, "charge", precondition=f"charges == {odd}")
    agent = spawn(server, role, fields={"charges": odd + 2})
    assert instance.state["charges"] == odd + 2
    instance.update(charges=odd)
    agent.think(steps=["charge"])
    assert agent.bodies[0]["predicted"] == {"charges": odd + 1}
    assert instance.state["charges"] == odd + 1
    for mine, theirs in (most, least), (most - 1, least + 1):
        agent.set(charges=mine)
        agent.call("try_think", steps=[])
        assert instance.state["charges"] == mine
        instance.update(charges=theirs)
        agent.call("refresh")
        assert agent.fields["charges"] == theirs


def test_a_sensor_is_read_at_every_report_and_is_unknown_if_it_throws(spawn, server, instance):
    agent = spawn(server, SENSING, sensors=["heat"])
    readings = iter(range(100))
    agent.think(on={"sense": lambda _: {"value": next(readings) + 0.5}})
    assert next(readings) == 6  # Start, two guards, two bodies, and the last look.
    assert instance.state["heat"] == 5.5
    agent.think(on={"sense": lambda _: {"fail": "unplugged"}})
    assert instance.state["heat"] is None


def test_an_async_sensor_that_hangs_is_unknown(spawn, server, instance, library):
    if library == "cpp":
        pytest.skip("its sensors run on the caller's thread, which nothing can interrupt")
    agent = spawn(server, SENSING, sensors=["heat"], sensor_timeout=0.05)
    instance.update(heat=20)
    assert agent.think(on={"sense": lambda _: {"hang": True}}) == ["charge", "ship"]
    assert instance.state["heat"] is None


@pytest.mark.parametrize("reading", ["NaN", "-Infinity", "warm", True])
def test_a_reading_that_does_not_fit_is_unknown(spawn, server, instance, reading):
    agent = spawn(server, SENSING, sensors=["heat"])
    instance.update(heat=20)
    answer = {"number" if reading in ("NaN", "-Infinity") else "value": reading}
    assert agent.think(on={"sense": lambda _: answer}) == ["charge", "ship"]
    assert instance.state["heat"] is None


def test_a_report_with_a_bad_value_is_in_doubt_until_it_is_mended(spawn, server, instance):
    agent = spawn(server, SENSING)
    with pytest.raises(Failed, match="heat"):
        agent.think(on={"charge": lambda _: {"set": {"charges": 1, "note": "paid", "heat": "hot"}}})
    (doubt,) = instance.get().doubts
    assert "heat" in doubt.cause
    assert (instance.state["charges"], instance.state["note"]) == (0, "")
    with pytest.raises(Failed, match="heat"):
        agent.think()
    agent.set(heat=40)
    assert agent.think() == ["ship"]
    assert instance.history() == ["charge EXECUTED", "ship EXECUTED"]
    assert (instance.state["charges"], instance.state["note"]) == (1, "paid")


def test_a_report_that_is_too_large_ends_only_its_own_run(spawn, server):
    names = [f"text{n}" for n in range(9)]
    agent = spawn(server, changed(SHOP, state=SHOP["state"] | dict.fromkeys(names, "")))
    agent.set(**dict.fromkeys(names, "x" * 1_000_000))
    with pytest.raises(Failed, match="over 8 MiB"):
        agent.think()
    agent.set(**dict.fromkeys(names[8:], ""))
    assert agent.think() == ["charge", "ship"]


def test_json_data_goes_both_ways(spawn, server, instance):
    role = changed(SHOP, state=SHOP["state"] | {"order": {"type": "json"}})
    agent = spawn(server, role, json=["order"], fields={"order": {"items": ["kettle", 2, None]}})
    assert instance.state["order"] == {"items": ["kettle", 2, None]}
    for value in [1.5, {"é": True}], "text", 7, None:
        instance.update(order=value)
        agent.call("refresh")
        assert agent.fields.get("order") == value
    agent.set(order=[[]])
    agent.think()
    assert instance.state["order"] == [[]]


def test_plan_sees_unreported_fields_and_stores_nothing(spawn, server, instance):
    agent = spawn(server, SHOP)
    assert agent.call("plan") == ["charge", "ship"]
    agent.set(charges=1)
    assert agent.call("plan") == ["ship"]
    assert agent.call("plan", what_if={"shipped": True}) == []
    assert instance.state["charges"] == 0
    assert agent.think() == ["ship"]


def test_plan_can_be_stopped_while_the_service_is_silent(spawn, server):
    agent = spawn(server, SHOP)
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)
    with pytest.raises(Failed) as stopped:
        agent.call("plan", stop_after=0.1)
    assert stopped.value.code == "CANCELLED"
    server.process.send_signal(signal.SIGCONT)
    assert agent.call("plan") == ["charge", "ship"]


def test_an_instance_of_another_role_is_refused(spawn, server):
    spawn(server, SHOP)
    with pytest.raises(Failed, match="has the role Shop, not Stall"):
        spawn(server, changed(SHOP, name="Stall"))


def test_an_action_with_no_body_is_refused(spawn, server):
    with pytest.raises(Failed, match="ship has no body"):
        spawn(server, SHOP, actions=["charge"])


def test_a_role_that_cannot_be_bound_is_not_stored(spawn, server):
    healthy = spawn(server, SHOP)
    gift = {"name": "gift", "postcondition": "shipped = true"}
    with pytest.raises(Failed, match="gift has no body"):
        spawn(server, changed(SHOP, actions=[*SHOP["actions"], gift]), actions=["charge", "ship"])
    assert healthy.think() == ["charge", "ship"]


def test_an_old_build_does_not_put_its_role_back(spawn, server):
    spawn(server, SHOP)
    spawn(server, changed(SHOP, "ship", cost=2))
    with pytest.raises(Failed, match="version 1") as refusal:
        spawn(server, SHOP)
    assert refusal.value.reason == "ROLE_OUTDATED"
    spawn(server, SHOP, update_role=True)
    assert spawn(server, SHOP).think() == ["charge", "ship"]


def test_attach_can_insist_on_an_instance_that_exists(spawn, server):
    with pytest.raises(Failed, match="INSTANCE_NOT_FOUND"):
        spawn(server, SHOP, create=False)
    spawn(server, SHOP, fields={"charges": 3})
    assert spawn(server, SHOP, create=False).fields["charges"] == 3
