"""What is particular to Python: roles as classes, and asyncio."""

import asyncio
import dataclasses
import datetime
import filecmp
import json
import random
import re
import subprocess
import sys
import textwrap
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, ClassVar, Literal, NewType

import pytest
from google.protobuf.json_format import MessageToDict

import surefoot
import surefoot.aio
from harness.paths import EXAMPLES, ROOT, environment
from harness.programs import run
from harness.server import until
from surefoot import action, goal, invariant, objects, sensor, variable
from surefoot._binding import KeyedField

pytestmark = pytest.mark.python
Place = NewType("Place", str)
Room = NewType("Room", Place)


@dataclasses.dataclass
class Counter:
    count: int = 0
    started = goal("count > 0")

    @action(postcondition="count += 1")
    def add(self):
        self.count += 1


def test_the_generated_code_is_current(tmp_path):
    run(ROOT / "client/python/generate.sh", tmp_path)
    committed = ROOT / "client/python/src/surefoot/v1"
    names = {
        p.name for folder in (committed, tmp_path / "surefoot/v1") for p in folder.glob("*.py*")
    }
    _, differing, missing = filecmp.cmpfiles(committed, tmp_path / "surefoot/v1", names, False)
    assert differing + missing == [], "run client/python/generate.sh"


def test_a_class_declares_every_part_of_a_role(server):
    class Butler:
        shared: ClassVar[list] = []
        _private: "OnlyForTypeCheckers"  # noqa: F821
        mood: Literal["calm", "angry"] = "calm"
        weight: float = 1
        invited: Annotated[bool | None, variable(external=True)] = None
        lit: Annotated[dict[Room, bool], variable(default=True)] = {}  # noqa: RUF012

        rooms = objects(Room, "hall")
        light = invariant("weight < 9")
        dark = goal("not lit[hall]", priority="low", name="isDark")

        @sensor
        def heat(self) -> int:
            return 20

        @action(postcondition="lit[room] = false", cost=2, timeout=1.5, name="switchOff")
        def switch_off(self, room: Room, step: surefoot.Context):
            """Saves power."""
            self.lit[room] = False
            step.output = "click"

    role = MessageToDict(surefoot.role_of(Butler))
    assert role["types"] == [
        {"name": "Place"},
        {"name": "Room", "objects": ["hall"], "parent": "Place"},
    ]
    assert [v["name"] for v in role["state"]] == ["mood", "weight", "invited", "lit", "heat"]
    assert role["state"][0]["values"] == ["calm", "angry"]
    assert role["state"][2] == {"name": "invited", "type": "VALUE_TYPE_BOOL", "external": True}
    assert (role["invariants"], role["goals"][0]["priority"]) == (["weight < 9"], "PRIORITY_LOW")
    assert role["actions"][0]["description"] == "Saves power."
    assert role["actions"][0]["timeout"] == "1.500s"

    result = server.client.attach(Butler()).try_think()
    assert [(str(step), step.output) for step in result.steps] == [
        ("switchOff(hall): EXECUTED", b"click")
    ]
    assert result.state == {
        "mood": "calm",
        "weight": 1,
        "invited": None,
        "lit[hall]": False,
        "heat": 20,
    }
    assert Butler.lit == {}


def test_a_class_declares_goals_that_shift(server):
    class Cleaner:
        dust: Annotated[dict[Room, int], variable(default=0)] = {}  # noqa: RUF012
        rooms = objects(Room, "hall", "lab", "loft")
        clean = goal("dust[r] == 0", each={"r": Room}, when="dust[r] > 5", utility="dust[r]")

        @action(postcondition="dust[room] = 0")
        def sweep(self, room: Room):
            self.dust[room] = 0

    agent = server.client.attach(Cleaner())
    plan = agent.plan(what_if={"dust[hall]": 6, "dust[lab]": 9}, max_goals=1)
    assert plan.verdicts == {
        "clean(lab)": "PLANNED",
        "clean(hall)": "DEFERRED",
        "clean(loft)": "INACTIVE",
    }


def test_a_subclass_inherits_the_role_and_may_override_a_body(server):
    class Eager(Counter):
        def add(self):
            self.count += 2

    (step,) = server.client.attach(Eager()).try_think().steps
    assert step.drift == {"count": (1, 2)}


def test_an_objects_own_values_make_no_new_version_of_the_role(server):
    first, second = (server.client.attach(Counter(count)) for count in (0, 2**62))
    assert first.role == second.role
    assert second.try_think(steps=["add"]).state == {"count": 2**62 + 1}


def test_a_role_file_binds_to_snake_case_properties_and_async_methods(server):
    class Visitor:
        has_key = door_unlocked = _inside = False

        @property
        def inside_room(self):
            return self._inside

        async def find_key(self):
            await asyncio.sleep(0)
            self.has_key = True

        def unlock_door(self):
            self.door_unlocked = True

        def enterRoom(self):
            self._inside = True

    agent = server.client.attach(Visitor(), role_file=EXAMPLES / "door.yaml")
    assert agent.think() == ["findKey", "unlockDoor", "enterRoom"]


def test_mistakes_are_named(server):
    class Hoarder(Counter):
        things: list[str]

    class Vague(Counter):
        @action()
        def go(self, to: str): ...

    class Lazy(Counter):
        def add(self):
            yield

    class Ambiguous(Counter):
        add: bool

    for subject, text in [
        (Ambiguous(), "add is both a variable and an action"),
        (Hoarder(), "Hoarder.things is a list"),
        (Vague(), "the parameter to of go needs an object type"),
        (Lazy(), "add is a generator"),
        (Counter, "not its class"),
        (object(), "declares no goal or action"),
    ]:
        with pytest.raises(surefoot.BindingError, match=text):
            server.client.attach(subject)
    with pytest.raises(TypeError, match="max_replan"):
        server.client.attach(Counter()).think(max_replan=1)
    with pytest.raises(TypeError, match="count is a set"):
        server.client.attach(Counter(set()))


def test_goals_and_a_strategy_may_be_given(server):
    plan = server.client.attach(Counter()).plan(
        goals=[goal("count == 3", name="three")], strategy="optimal"
    )
    assert (plan.cost, plan.optimal, plan.verdicts) == (3, True, {"three": "PLANNED"})


def test_an_interrupted_body_is_in_doubt_and_not_run_again(server, instance):
    class Interrupted(Counter):
        def add(self):
            raise KeyboardInterrupt

    agent = server.client.attach(Interrupted(), "agent")
    with pytest.raises(KeyboardInterrupt):
        agent.think()
    with pytest.raises(surefoot.ServiceError, match="STEP_IN_DOUBT"):
        agent.think()
    assert instance.doubts == ["add"]


def test_agents_share_an_event_loop(server):
    async def main():
        all_in_a_body = asyncio.Barrier(20)

        class Sociable(Counter):
            async def add(self):
                await all_in_a_body.wait()
                self.count += 1

        async with surefoot.aio.connect(server.address) as client:
            agents = [await client.attach(Sociable()) for _ in range(20)]
            return await asyncio.gather(*(agent.think() for agent in agents))

    assert asyncio.run(asyncio.wait_for(main(), 60)) == [["add"]] * 20


def test_cancelling_twice_interrupts_a_body_and_leaves_it_in_doubt(server, instance):
    async def main():
        class Stubborn(Counter):
            async def add(self, context):
                thinking.cancel()
                await context.until_cancelled()
                thinking.cancel()
                await asyncio.Event().wait()

        async with surefoot.aio.connect(server.address) as client:
            thinking = asyncio.create_task((await client.attach(Stubborn(), "agent")).think())
            await asyncio.wait([thinking], timeout=60)
            assert thinking.cancelled()

    asyncio.run(main())
    assert instance.doubts == ["add"]


def test_a_cancelled_subtask_is_a_failed_step_or_an_unknown_reading(server):
    async def await_a_cancelled_task():
        task = asyncio.create_task(asyncio.sleep(60))
        task.cancel()
        await task

    class Abandoned(Counter):
        @sensor
        async def heat(self) -> int:
            await await_a_cancelled_task()

        async def add(self):
            await await_a_cancelled_task()

    async def main():
        async with surefoot.aio.connect(server.address) as client:
            return await (await client.attach(Abandoned())).try_think()

    for result in asyncio.run(main()), server.client.attach(Abandoned()).try_think():
        assert (result.failure, result.state["heat"]) == ("ACTION_FAILED", None)


def test_a_body_may_not_block_the_loop_to_wait_for_cancellation(server):
    class Blocking(Counter):
        def add(self, context):
            context.wait_for_cancellation(5)

    async def main():
        async with surefoot.aio.connect(server.address) as client:
            return await (await client.attach(Blocking())).try_think()

    assert "until_cancelled" in asyncio.run(main()).message


@pytest.mark.parametrize(("bad", "text"), [({7: True}, r"seen\[7\]"), (None, "seen has keys")])
def test_a_bad_field_loses_no_other_fields_change(server, instance, bad, text):
    class Explorer(Counter):
        seen: dict[Room, bool]
        rooms = objects(Room, "hall")

    explorer = Explorer()
    agent = server.client.attach(explorer, "agent")
    explorer.count, explorer.seen = 9, bad
    with pytest.raises((surefoot.ServiceError, TypeError), match=text):
        agent.think()
    explorer.seen = {}
    assert agent.think() == []
    assert explorer.count == instance.state["count"] == 9


def test_a_value_that_cannot_be_encoded_is_in_doubt_until_it_is_mended(server, instance):
    class Careless(Counter):
        note: str = ""

        def add(self):
            self.count, self.note = 1, {"paid"}

    careless = Careless()
    agent = server.client.attach(careless, "agent")
    with pytest.raises(TypeError, match="note is a set"):
        agent.think()
    assert "note is a set" in until(lambda: instance.get().doubts, "the doubt")[0].cause
    careless.note = "paid"
    assert agent.think() == []
    assert (instance.history(), instance.state["count"]) == (["add EXECUTED"], 1)


def test_snake_case_is_found_in_an_attribute_that_is_only_annotated(server):
    class Visitor:
        has_key: bool
        door_unlocked = inside_room = False

        def find_key(self):
            self.has_key = True

        unlock_door = enter_room = find_key

    agent = server.client.attach(Visitor(), role_file=EXAMPLES / "door.yaml")
    assert agent.try_think(steps=["findKey"]).state["hasKey"] is True


def test_an_explicit_option_outranks_the_environment(server, monkeypatch):
    monkeypatch.setenv("SUREFOOT_TOKEN", "not one")
    monkeypatch.setenv("SUREFOOT_TLS_CA", "nowhere.crt")
    with surefoot.connect(server.address, token="", tls=False) as client:
        assert client.attach(Counter()).think() == ["add"]


def test_a_class_declares_what_waits_and_finishes():
    class Ticket:
        order: surefoot.Json = None
        notes: Annotated[dict[Room, surefoot.Json], variable(external=True)]
        end = surefoot.finish("known(order)")
        kept = surefoot.retention(datetime.timedelta(days=1))

        @action(observes="order", forgets=["notes"], within=60, backoff=0.5, cooldown=2)
        def look(self): ...

    role = MessageToDict(surefoot.role_of(Ticket))
    assert [variable["type"] for variable in role["state"]] == ["VALUE_TYPE_JSON"] * 2
    assert (role["finish"], role["retention"]) == ("known(order)", "86400s")
    assert role["actions"] == [
        {"name": "look", "observes": ["order"], "forgets": ["notes"]}
        | {"within": "60s", "backoff": "0.500s", "cooldown": "2s"}
    ]


def test_a_class_declares_derived_facts(server):
    class Lamplighter:
        lit: Annotated[dict[Room, bool], variable(default=False)]
        rooms = objects(Room, "hall", "lab")
        dark = surefoot.derived("not lit[r]", parameters={"r": Room})
        unlit = surefoot.derived("count(dark[r] for r in Room)")
        bright = goal("unlit == 0")

        def __init__(self):
            self.lit = {"hall": True}

        @action(precondition="dark[r]", postcondition="lit[r] = true")
        def light(self, r: Room):
            self.lit[r] = True

    lamplighter = Lamplighter()
    server.client.attach(lamplighter).think()
    assert lamplighter.lit == {"hall": True, "lab": True}


def test_json_data_that_is_changed_in_place_is_reported(server, instance):
    class Collector(Counter):
        basket: surefoot.Json = []  # noqa: RUF012
        notes: dict[Room, surefoot.Json]
        rooms = objects(Room, "hall")

        def add(self):
            self.basket.append({"n": self.count})
            self.notes.setdefault("hall", []).append(self.count)
            self.count += 1

    server.client.attach(Collector(), "agent").think(steps=["add", "add"])
    assert instance.state == {"count": 2, "basket": [{"n": 0}, {"n": 1}], "notes[hall]": [0, 1]}
    assert Collector.basket == []


def test_an_error_names_its_type_and_both_ends_of_its_traceback(server):
    class Forgetful(Counter):
        def add(self):
            json.loads("{")

    (step,) = server.client.attach(Forgetful()).execute_via_handle().steps
    place = r"\(at decoder.py:\d+ in raw_decode, from test_python.py:\d+ in add\)"
    assert re.fullmatch(f"JSONDecodeError: .* {place}", step.message)


@pytest.mark.parametrize("ending", ["cancel", "close", "neither"])
def test_a_process_with_many_maintain_tasks_exits(server, ending):
    program = f"""
        import asyncio, surefoot.aio
        class Idler:
            awake: bool = True
            is_awake = surefoot.goal("awake")
        async def main():
            client, rounds = surefoot.aio.connect(), asyncio.Queue()
            agents = [await client.attach(Idler()) for _ in range(250)]
            options = dict(period=0.2, on_result=rounds.put)
            tasks = [asyncio.create_task(agent.maintain(**options)) for agent in agents]
            for _ in range(500):
                await rounds.get()
            if {ending == "cancel"}:
                for task in tasks:
                    task.cancel()
            if {ending != "neither"}:
                await client.close()
                # gRPC's own task for a cancelled call ends when its thread has told it so.
                if others := asyncio.all_tasks() - {{asyncio.current_task()}}:
                    await asyncio.wait(others, timeout=10)
                assert len(asyncio.all_tasks()) == 1, asyncio.all_tasks()
        asyncio.run(main())
    """
    command = [sys.executable, "-W", "error", "-c", textwrap.dedent(program)]
    env = environment(SUREFOOT_SERVER=server.address)
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr


def test_closing_an_asyncio_client_ends_a_wait_with_an_error(server):
    async def main():
        async with surefoot.aio.connect(server.address) as client:
            await client.start(Counter, "idle")
            waiting = asyncio.create_task(client.wait("idle"))
            await asyncio.sleep(0.1)
        with pytest.raises(surefoot.ServiceError, match="CANCELLED"):
            await waiting

    asyncio.run(main())


def test_a_worker_keeps_to_its_concurrency_through_a_cut(server, proxy):
    inside, most, stop = [], [], surefoot.Stop()
    full, go_on = threading.Barrier(4), threading.Event()

    class Slow(Counter):
        def add(self):
            inside.append(self)
            most.append(len(inside))
            if not go_on.is_set():
                full.wait(60)
                go_on.wait(60)
            self.count += 1
            inside.pop()

    names = [server.client.start(Slow, f"slow-{n}").name for n in range(12)]
    with surefoot.connect(proxy.address) as client, ThreadPoolExecutor() as threads:
        worker = threads.submit(client.serve, Slow, concurrency=3, stop=stop)
        full.wait(60)
        proxy.cut()
        time.sleep(0.5)
        go_on.set()
        assert [server.client.wait(name, 60).status for name in names[3:]] == ["DONE"] * 9
        stop.set()
        worker.result()
    assert (max(most), len(most)) == (3, 12)


def test_a_keyed_fields_changes_add_up_to_its_entries():
    choose = random.Random(7).choice
    subject = types.SimpleNamespace(t={})
    field, replica = KeyedField(subject, "t", "t"), {}
    for _ in range(2000):
        key, value, move = choose("abc"), choose([None, 1, 2]), choose(range(6))
        if move == 0:
            subject.t.pop(key, None)
        elif move == 1:
            field.set(f"t[{key}]", value)
            replica[f"t[{key}]"] = value
        else:
            subject.t[key] = value
        changes = {}
        field.take_changes(changes)
        assert all(replica.get(name) != value for name, value in changes.items())
        replica |= changes
        assert [replica.get(f"t[{key}]") for key in "abc"] == [*map(subject.t.get, "abc")]
