"""serve(), and the calls that start and follow the instances that it works on."""

import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import surefoot
from harness.puppet import Died, Failed, as_predicted
from harness.roles import SHOP, changed
from harness.server import until
from surefoot.v1 import role_service_pb2 as roles

STOP = {"stop": True}
APPROVAL = changed(SHOP, "ship", precondition="charges > 0 and approved")


def put(server, role):
    source = {"filename": "role.json", "text": json.dumps(role)}
    server.client.call(roles.PutRoleRequest(source=source), roles.PutRoleResponse)


def start(server, role, *names, **state):
    put(server, role)
    for name in names or ["agent"]:
        server.client.start(role["name"], name, state)


def until_shipped(event):
    return STOP if event["value"]["state"]["shipped"] else {}


def die(_):
    raise Died


@pytest.fixture
def hire(spawn):
    return lambda server, role, **setup: spawn(server, role, instance=None, **setup)


def test_each_instance_gets_a_fresh_object_with_its_own_state(hire, server):
    start(server, SHOP, "first", note="a")
    start(server, SHOP, "second", charges=4)
    worker, seen, ended = hire(server, SHOP, fields={"note": "a default"}), [], []

    def ship(body):
        seen.append((body["instance"], worker.fields["charges"], worker.fields["note"]))
        return as_predicted(body)

    def round_ended(event):
        ended.append(event["value"]["instance"])
        return STOP if len(ended) == 2 else {}

    worker.call("serve", on={"ship": ship, "round": round_ended})
    assert seen == [("first", 1, "a"), ("second", 4, "")]
    assert worker.call("list", status="DONE") == ended == ["first", "second"]


def test_start_is_safe_to_repeat_and_wait_says_what_is_awaited(hire, server, instance):
    put(server, APPROVAL)
    worker = hire(server, APPROVAL)
    for note in "first", "second":
        started = worker.call("start", role="Shop", instance="agent", state={"note": note})
        assert (started["status"], started["state"]["note"]) == ("READY", "first")
    with pytest.raises(Failed, match="agent is still READY") as late:
        worker.call("wait", instance="agent", timeout=0.05)
    assert late.value.code == "DEADLINE_EXCEEDED"

    worker.call("serve", on={"round": lambda _: STOP})
    waiting = worker.call("wait", instance="agent", timeout=60)
    assert (waiting["status"], waiting["waits"]) == ("WAITING", ["approved"])
    instance.update(approved=True)
    worker.call("serve", on={"round": until_shipped})
    assert worker.call("get", instance="agent")["status"] == "DONE"


@pytest.mark.parametrize("which", [{"instance": "agent"}, {"status": "STUCK"}])
def test_a_call_that_is_given_up_is_stuck_until_it_is_retried(hire, server, which):
    role = changed(SHOP, "charge", max_attempts=5)
    start(server, role)
    worker = hire(server, role)
    give_up = {"charge": lambda _: {"failed": "no such card", "give_up": True}}
    worker.call("serve", on=give_up | {"round": lambda _: STOP})
    assert (worker.call("list", status="STUCK"), worker.ran) == (["agent"], ["charge"])
    assert worker.call("retry", **which) == ["agent"]
    worker.call("serve", on={"round": until_shipped})


def test_a_stop_lets_the_body_finish_and_starts_no_other(hire, server, instance):
    start(server, SHOP)
    worker = hire(server, SHOP)

    def charge(body):
        return as_predicted(body) | STOP | {"linger": 0.3}

    worker.call("serve", on={"charge": charge})
    assert instance.history() == ["charge EXECUTED"]
    assert server.client.get("agent").status == "READY"


def test_so_does_sigterm(hire, server, instance, library):
    if library == "cpp":
        pytest.skip("it leaves signals to the program")
    start(server, SHOP)
    worker = hire(server, SHOP)

    def charge(body):
        worker.process.terminate()
        return as_predicted(body) | {"linger": 1.5}

    with pytest.raises(AssertionError, match=f"exited with -{signal.SIGTERM.value}"):
        worker.call("serve", on={"charge": charge})
    assert instance.history() == ["charge EXECUTED"]


def test_it_carries_on_through_a_restart_in_a_body(hire, server, instance):
    start(server, SHOP)
    worker = hire(server, SHOP)
    restart = {"charge": lambda body: server.restart() or as_predicted(body)}
    worker.call("serve", on=restart | {"round": lambda e: "value" in e and until_shipped(e)})
    assert instance.history() == ["charge EXECUTED", "ship EXECUTED"]


def test_a_result_outlasts_an_outage_longer_than_the_timeout(hire, server, instance):
    start(server, SHOP)
    worker = hire(server, SHOP, timeout=0.5)

    def charge(body):
        server.kill()
        threading.Timer(2, server.start).start()
        return as_predicted(body)

    worker.call(
        "serve", on={"charge": charge, "round": lambda e: "value" in e and until_shipped(e)}
    )
    assert instance.history() == ["charge EXECUTED", "ship EXECUTED"]


@pytest.mark.slow
def test_a_dead_workers_doubt_goes_to_one_with_a_hook(hire, server, instance):
    start(server, SHOP)
    first, second = hire(server, SHOP), hire(server, SHOP)
    first.call("serve", on={"charge": die})
    until(lambda: server.client.get("agent").status == "IN_DOUBT", "the doubt")

    def settle(doubt):
        assert doubt["key"] == first.bodies[0]["key"]
        return {"resolution": "EXECUTED", "set": {"note": "in the ledger"}}

    second.call("serve", hook=True, on={"doubt": settle, "round": until_shipped})
    assert (second.ran, instance.state["note"]) == (["ship"], "in the ledger")


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["cut", "long outage"])
def test_but_not_while_its_body_goes_on(hire, server, proxy, instance, loss):
    start(server, SHOP)
    worker, asked, stop = hire(proxy, SHOP, timeout=1.5), [], surefoot.Stop()

    class Rival:
        def charge(self):
            asked.append("charge")

        def ship(self):
            self.shipped = True

    def serve():
        server.client.serve(
            Rival, role_name="Shop", on_doubt=lambda _, d: asked.append(d), stop=stop
        )

    def charge(body):
        if loss == "cut":
            proxy.cut()
        else:
            server.kill()
            time.sleep(3)
            server.start()
        threads.submit(serve)
        time.sleep(13)  # Past the service's own hold.
        return as_predicted(body) | STOP

    with ThreadPoolExecutor() as threads:
        try:
            worker.call("serve", on={"charge": charge})
            until(lambda: instance.state["shipped"], "the rival to ship")
        finally:
            stop.set()
    assert (asked, instance.history()) == ([], ["charge EXECUTED", "ship EXECUTED"])


def test_a_worker_that_lacks_a_body_is_told_why_it_gets_nothing(hire, server):
    start(server, SHOP)
    worker = hire(server, SHOP)

    def round_ended(event):
        if "error" in event:
            assert "gift" in event["error"]["message"]
            return STOP
        put(server, changed(SHOP, actions=[*SHOP["actions"], {"name": "gift"}]))

    worker.call("serve", on={"round": round_ended})


def test_a_worker_that_has_it_follows_the_new_version(hire, server, instance, library):
    if library == "cpp":
        pytest.skip("it refuses a body for an action that the role lacks")
    start(server, APPROVAL)
    worker = hire(server, APPROVAL, actions=["charge", "ship", "gift"])
    gift = {"name": "gift", "postcondition": "shipped = true"}

    def round_ended(event):
        put(server, changed(APPROVAL, actions=[*APPROVAL["actions"], gift]))
        return until_shipped(event)

    worker.call("serve", by_name="Shop", on={"round": round_ended})
    assert instance.history() == ["gift EXECUTED"]


def test_closing_the_client_ends_it(hire, server):
    start(server, SHOP)
    hire(server, SHOP).call("serve", on={"round": lambda _: {"close": True}})


@pytest.mark.parametrize("code", [grpc.StatusCode.CANCELLED, grpc.StatusCode.UNIMPLEMENTED])
def test_start_is_repeated_after_an_error_that_is_not_the_services(hire, server, proxy, code):
    put(server, SHOP)
    starter = hire(proxy, SHOP)
    proxy.down, proxy.code_when_down = True, code
    threading.Timer(0.3, proxy.heal).start()
    assert starter.call("start", role="Shop", instance="agent", state={})["status"] == "READY"
