// The TypeScript library as a puppet (see harness/puppet.py): node puppet.mjs SETUP
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";

import {
  connect,
  Failed,
  OutcomeUnknown,
  PlanningFailure,
} from "../../../client/typescript/dist/index.js";
import { flatName, keysOf, variableOf } from "../../../client/typescript/dist/values.js";

const fromJson = (text) => JSON.parse(text, (_, value) => (value?.int ? BigInt(value.int) : value));
const toJson = (all) =>
  JSON.stringify(all, (_, value) => (typeof value === "bigint" ? { int: `${value}` } : value));

const setup = fromJson(process.argv[2]);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
let client, subject, agent, stop;

function flatten(variable, value, keys = []) {
  if (typeof value !== "object" || value === null || setup.json?.includes(variable))
    return [[flatName(variable, keys), value ?? undefined]];
  return Object.entries(value).flatMap(([key, entry]) => flatten(variable, entry, [...keys, key]));
}

function assign(values) {
  for (const [name, value] of Object.entries(values)) {
    const path = [variableOf(name), ...keysOf(name)];
    path.slice(0, -1).reduce((table, key) => (table[key] ??= {}), subject)[path.at(-1)] = value;
  }
}

async function ask(event, details) {
  const fields = Object.entries(subject).flatMap(([name, value]) => flatten(name, value));
  console.log(toJson({ event, fields: Object.fromEntries(fields), ...details }));
  const answer = fromJson((await lines.next()).value ?? process.exit());
  assign(answer.set ?? {});
  if (answer.stop) stop.abort();
  if (answer.close) client.close();
  if (answer.wake) agent.wake();
  return answer;
}

async function act(...all) {
  const context = all.pop();
  const { action, idempotencyKey: key, predicted, instance, runId: run } = context;
  const answer = await ask("body", { action, arguments: all, key, predicted, instance, run });
  if (answer.await_cancellation && !context.signal.aborted) await once(context.signal, "abort");
  if (answer.linger) await sleep(answer.linger * 1000, undefined, { signal: context.signal });
  if (answer.reenter) await agent.think();
  context.output = answer.output ?? "";
  if (answer.unknown) throw new OutcomeUnknown(answer.unknown);
  if (answer.failed)
    throw new Failed(answer.failed, { newKey: !!answer.new_key, retry: !answer.give_up });
  if (answer.fail) throw new Error(answer.fail);
}

async function sense(name) {
  const answer = await ask("sense", { name });
  if (answer.fail) throw new Error(answer.fail);
  if (answer.hang) await new Promise(() => {});
  return answer.number ? Number(answer.number) : answer.value;
}

function showResult({ success, failure = "", steps, state, instance }) {
  const executed = steps.filter((step) => step.status === "EXECUTED").map((step) => step.action);
  return { success, failure, executed, instance, state: showState(state) };
}

function showState(state) {
  return Object.fromEntries(Object.entries(state).map(([name, value]) => [name, value ?? null]));
}

function showInstance({ name, status, state, waits }) {
  return { name, status, state: showState(state), waits: waits.flatMap((wait) => wait.variables) };
}

async function onDoubt({ action, idempotencyKey: key }) {
  return (await ask("doubt", { action, key })).resolution;
}

function showError(error) {
  const { code = "", reason = "", message } = error;
  return {
    code: error.name === "AbortError" ? "CANCELLED" : code,
    reason,
    message,
    result: error instanceof PlanningFailure && showResult(error.result),
  };
}

async function perform(command) {
  stop = new AbortController();
  const milliseconds = (seconds) => seconds && seconds * 1000;
  const run = {
    steps: command.steps,
    maxReplans: command.max_replans,
    maxGoals: command.max_goals,
    maxWaitMs: milliseconds(command.max_wait),
    requestId: command.request_id,
    signal: stop.signal,
    onStep: ({ action, status, message, output }) =>
      ask("step", { action, status, message, output: Buffer.from(output).toString() }),
  };
  const rounds = {
    onResult: (result) => ask("round", { value: showResult(result) }),
    onError: (error) => ask("round", { error: showError(error) }),
  };
  switch (command.call) {
    case "think":
      return agent.think(run);
    case "try_think":
      return showResult(await agent.tryThink(run));
    case "handle":
      return showResult(await agent.executeViaHandle(run));
    case "plan": {
      if (command.stop_after) setTimeout(() => stop.abort(), milliseconds(command.stop_after));
      const plan = await agent.plan({ whatIf: command.what_if, signal: stop.signal });
      return plan.steps.map((step) => step.action);
    }
    case "maintain":
      return agent.maintain({
        ...run,
        periodMs: milliseconds(command.period),
        backoffMs: milliseconds(command.backoff),
        maxBackoffMs: milliseconds(command.max_backoff),
        ...rounds,
      });
    case "serve":
      return client.serve(makeSubject, {
        ...(command.by_name ? { roleName: command.by_name } : { roleFile: setup.role_file }),
        ...rounds,
        onDoubt: command.hook && ((_, doubt) => onDoubt(doubt)),
        signal: stop.signal,
      });
    case "start":
      return showInstance(await client.start(command.role, command.instance, command.state));
    case "wait":
      return showInstance(
        await client.wait(command.instance, { timeoutMs: milliseconds(command.timeout) }),
      );
    case "get":
      return showInstance(await client.get(command.instance));
    case "list":
      return (await client.list({ status: command.status })).map(({ name }) => name);
    case "retry":
      return client.retry(command.instance ?? { status: command.status });
    case "refresh":
      return agent.refresh();
    case "add_objects":
      return agent.addObjects(command.objects);
    case "remove_objects":
      return agent.removeObjects(command.names);
    case "update":
      return client.update(command.instance, command.state, {
        objects: command.objects,
        removeObjects: command.names,
      });
    case "objects":
      return agent.objects;
  }
}

function makeSubject() {
  subject = {};
  assign(setup.fields);
  for (const name of setup.actions) subject[name] = act;
  for (const name of setup.sensors) subject[name] = () => sense(name);
  return subject;
}

async function attach() {
  makeSubject();
  client = connect({ timeoutMs: setup.timeout * 1000 });
  if (!setup.instance) return;
  agent = await client.attach(subject, {
    roleFile: setup.role_file,
    instance: setup.instance,
    objects: setup.objects,
    sensorTimeoutMs: setup.sensor_timeout * 1000,
    create: setup.create,
    updateRole: setup.update_role,
    onDoubt,
  });
}

for (let call = attach(); ;) {
  const outcome = await call.then(
    (value) => ({ value }),
    (error) => ({ error: showError(error) }),
  );
  call = perform(await ask("ready", outcome));
}
