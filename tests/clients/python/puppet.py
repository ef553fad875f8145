"""The Python library as a puppet (see harness/puppet.py): puppet.py blocking|aio SETUP"""

import asyncio
import contextlib
import inspect
import json
import sys
import threading

import surefoot
import surefoot.aio
from surefoot._blocking_transport import run_to_end
from surefoot._values import flat_name, key_of, variable_of


def from_json(text):
    return json.loads(text, object_hook=lambda o: int(o["int"]) if [*o] == ["int"] else o)


AIO = sys.argv[1] == "aio"
setup = from_json(sys.argv[2])
subject = agent = client = stop = None


def fields():
    flat = {}
    for name, value in vars(subject).items():
        if isinstance(value, dict) and name not in setup.get("json", ()):
            flat |= {flat_name(name, key): entry for key, entry in value.items()}
        elif not callable(value):
            flat[name] = value
    return {name: value for name, value in flat.items() if value is not None}


def assign(values):
    for name, value in values.items():
        if "[" in name:
            vars(subject).setdefault(variable_of(name), {})[key_of(name)] = value
        else:
            setattr(subject, name, value)


async def ask(event, **details):
    print(json.dumps({"event": event, "fields": fields(), **details}), flush=True)
    answer = from_json(await asyncio.to_thread(input) if AIO else input())
    assign(answer.get("set", {}))
    if answer.get("stop"):
        stop()
    if answer.get("close"):
        await settled(client.close())
    if answer.get("wake"):
        agent.wake()
    return answer


async def settled(value):
    return await value if inspect.isawaitable(value) else value


def callback(function):
    """As it is for asyncio, and otherwise as a plain function."""
    return function if AIO else lambda *all, **named: run_to_end(function(*all, **named))


async def act(context):
    details = {"action": context.action, "arguments": context.arguments}
    details |= {"instance": context.instance, "run": context.run_id}
    answer = await ask("body", key=context.idempotency_key, predicted=context.predicted, **details)
    if answer.get("await_cancellation"):
        wait = context.until_cancelled if AIO else context.wait_for_cancellation
        assert await settled(wait(60))
    if "linger" in answer:
        wait = context.until_cancelled if AIO else context.wait_for_cancellation
        assert not await settled(wait(answer["linger"]))
    if answer.get("reenter"):
        await settled(agent.think())
    context.output = answer.get("output", "")
    if "unknown" in answer:
        raise surefoot.OutcomeUnknown(answer["unknown"])
    if "failed" in answer:
        marks = {"new_key": "new_key" in answer, "retry": "give_up" not in answer}
        raise surefoot.Failed(answer["failed"], **marks)
    if "fail" in answer:
        raise RuntimeError(answer["fail"])


async def sense(name):
    answer = await ask("sense", name=name)
    if "fail" in answer:
        raise RuntimeError(answer["fail"])
    if answer.get("hang"):
        return await asyncio.Event().wait() if AIO else asyncio.sleep(3600)
    return float(answer["number"]) if "number" in answer else answer.get("value")


async def on_doubt(doubt):
    return (await ask("doubt", action=doubt.action, key=doubt.idempotency_key)).get("resolution")


async def on_step(step):
    details = {"status": step.status, "message": step.message, "output": step.output.decode()}
    await ask("step", action=step.action, **details)


def show_result(result):
    executed = [step.action for step in result.steps if step.status == "EXECUTED"]
    details = {
        "success": result.success,
        "failure": result.failure or "",
        "instance": result.instance,
    }
    return {"executed": executed, "state": result.state, **details}


def show_instance(instance):
    waits = [name for wait in instance.waits for name in wait.variables]
    return {
        "name": instance.name,
        "status": instance.status,
        "state": instance.state,
        "waits": waits,
    }


def show_error(error):
    if isinstance(error, surefoot.PlanningFailure):
        return {"reason": error.reason, "message": str(error), "result": show_result(error.result)}
    if isinstance(error, asyncio.CancelledError):
        return {"code": "CANCELLED", "reason": "", "message": ""}
    details = {name: getattr(error, name, "") for name in ("code", "reason")}
    return {"message": str(error), **details}


async def stoppable(method, stop_after=None, **options):
    global stop
    if not AIO:
        token = surefoot.Stop()
        stop = token.set
        if stop_after:
            threading.Timer(stop_after, stop).start()
        return method(stop=token, **options)
    task = asyncio.create_task(method(**options))
    stop = task.cancel
    if stop_after:
        asyncio.get_running_loop().call_later(stop_after, stop)
    return await task


async def perform(command):
    names = "steps", "max_replans", "max_wait", "request_id", "period", "backoff", "max_backoff"
    options = {name: command[name] for name in (*names, "max_goals") if name in command}
    run = options | {"on_step": callback(on_step)}
    rounds = {
        "on_result": callback(lambda result: ask("round", value=show_result(result))),
        "on_error": callback(lambda error: ask("round", error=show_error(error))),
    }
    name, which = command.get("instance"), {k: command[k] for k in ["status"] if k in command}
    match command["call"]:
        case "think":
            return await stoppable(agent.think, **run)
        case "try_think":
            return show_result(await stoppable(agent.try_think, **run))
        case "handle":
            return show_result(await stoppable(agent.execute_via_handle, **run))
        case "plan":
            plan = await stoppable(
                agent.plan, command.get("stop_after"), what_if=command.get("what_if", {})
            )
            return [step.action for step in plan.steps]
        case "maintain":
            with contextlib.suppress(asyncio.CancelledError):
                await stoppable(agent.maintain, **run, **rounds)
        case "serve":
            role = {"role_file": setup["role_file"]}
            if command.get("by_name"):
                role = {"role_name": command["by_name"]}
            if command.get("hook"):
                rounds["on_doubt"] = lambda _, doubt: callback(on_doubt)(doubt)
            with contextlib.suppress(asyncio.CancelledError):
                await stoppable(client.serve, make=make_subject, **role, **rounds)
        case "start":
            return show_instance(
                await settled(client.start(command["role"], name, command["state"]))
            )
        case "wait":
            return show_instance(await settled(client.wait(name, command["timeout"])))
        case "get":
            return show_instance(await settled(client.get(name)))
        case "list":
            return [found.name for found in await settled(client.list(**which))]
        case "retry":
            return await settled(client.retry(name, **which))
        case "refresh":
            await settled(agent.refresh())
        case "add_objects":
            await settled(agent.add_objects(command["objects"]))
        case "remove_objects":
            await settled(agent.remove_objects(command["names"]))
        case "update":
            changes = {"objects": command["objects"], "remove_objects": command["names"]}
            await settled(client.update(name, command["state"], **changes))
        case "objects":
            return agent.objects


def make_subject():
    global subject
    subject = type("Subject", (), {})()
    assign(setup["fields"])
    for name in setup["actions"]:
        setattr(subject, name, lambda *_, context: callback(act)(context))
    for name in setup["sensors"]:
        setattr(subject, name, lambda name=name: callback(sense)(name))
    return subject


async def attach():
    global agent, client
    make_subject()
    client = (surefoot.aio if AIO else surefoot).connect(timeout=setup["timeout"])
    names = "role_file", "objects", "sensor_timeout", "create", "update_role"
    options = {name: setup[name] for name in names} | {"on_doubt": callback(on_doubt)}
    if setup["instance"]:
        agent = await settled(client.attach(subject, setup["instance"], **options))


async def main():
    call = attach()
    while True:
        try:
            outcome = {"value": await call}
        except (Exception, asyncio.CancelledError) as error:
            outcome = {"error": show_error(error)}
        call = perform(await ask("ready", **outcome))


(asyncio.run if AIO else run_to_end)(main())
