"""Interruptible bodies."""

import pytest

from harness.puppet import Failed, as_predicted
from harness.roles import WALKER


def first_walk(agent, answer):
    """Handlers under which only the first walk is cut short."""
    return {"walk": lambda body: as_predicted(body) if len(agent.bodies) > 1 else answer()}


@pytest.mark.parametrize("ending", [{}, {"fail": "broke off"}])
@pytest.mark.parametrize("by", ["wake", "update"])
def test_a_body_gives_way_to_a_critical_goal(spawn, server, instance, by, ending):
    agent = spawn(server, WALKER)

    def meet_wolf():
        answer = {"await_cancellation": True, "set": {"paces": 3}} | ending
        if by == "wake":
            return answer | {"set": {"paces": 3, "wolf": True}, "wake": True}
        instance.update(wolf=True)
        return answer

    assert agent.think(max_replans=1, on=first_walk(agent, meet_wolf)) == ["hide", "walk"]
    assert instance.history() == ["walk STOPPED", "hide EXECUTED", "walk EXECUTED"]
    assert agent.bodies[0]["key"] == agent.bodies[2]["key"]
    assert instance.state == {"wolf": False, "there": True, "paces": 3}
    assert not instance.doubts
    assert not instance.get().memory


@pytest.mark.parametrize(
    ("ending", "row"),
    [({}, "EXECUTED"), ({"fail": "x"}, "STOPPED"), ({"failed": "x"}, "ACTION_FAILED")],
)
def test_a_body_whose_effect_shows_later_is_taken_at_its_word(spawn, server, instance, ending, row):
    walk, hide = WALKER["actions"]
    agent = spawn(server, WALKER | {"actions": [walk | {"within": "1h"}, hide]})
    answer = {"set": {"wolf": True}, "wake": True, "await_cancellation": True} | ending
    agent.call("try_think", on={"walk": lambda _: answer})
    assert instance.history() == [f"walk {row}"]


def test_wake_reads_the_sensors_and_harmless_news_stops_nothing(spawn, server, instance):
    agent = spawn(server, WALKER, sensors=["wolf"])
    readings = []

    def sense(_):
        readings.append(len(agent.bodies) - len(agent.steps))
        return {"value": False}

    walk = {"wake": True, "linger": 0.2, "set": {"there": True}}
    assert agent.think(on={"sense": sense, "walk": lambda _: walk}) == ["walk"]
    assert readings.count(1) == 2  # While the body was out, and for its result.


@pytest.mark.parametrize(("by", "ending"), [("CancelRun", {"fail": "broke off"}), ("stop", {})])
def test_a_cancelled_run_leaves_no_doubt(spawn, server, instance, by, ending):
    agent = spawn(server, WALKER)

    def walk(_):
        answer = {"await_cancellation": True, "set": {"paces": 3}} | ending
        if by == "stop":
            return answer | {"stop": True}
        instance.cancel_run()  # It gives up on this body, whose late result settles the doubt.
        return answer

    with pytest.raises(Failed, match="CANCELLED"):
        agent.think(on={"walk": walk})
    assert instance.history() == ["walk STOPPED"]
    assert (instance.doubts, instance.state["paces"]) == ([], 3)


def test_a_body_that_cannot_tell_how_far_it_got_is_still_in_doubt(spawn, server, instance):
    agent = spawn(server, WALKER)
    walk = {"set": {"wolf": True}, "wake": True, "await_cancellation": True, "unknown": "lost"}
    with pytest.raises(Failed, match="STEP_IN_DOUBT"):
        agent.think(on={"walk": lambda _: walk})
    assert instance.doubts == ["walk"]
