// The TypeScript library as a puppet (see harness/puppet.py): node puppet.mjs SETUP
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers";

import { connect, OutcomeUnknown, PlanningFailure } from "../../../client/typescript/dist/index.js";
import { flatName, keysOf, variableOf } from "../../../client/typescript/dist/values.js";

const fromJson = (text) => JSON.parse(text, (_, value) => (value?.int ? BigInt(value.int) : value));
const toJson = (all) =>
  JSON.stringify(all, (_, value) => (typeof value === "bigint" ? { int: `${value}` } : value));

const setup = fromJson(process.argv[2]);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const subject = {};
let agent, stop;

function flatten(variable, value, keys = []) {
  if (typeof value !== "object" || value === null)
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
  if (answer.wake) agent.wake();
  return answer;
}

async function act(...all) {
  const context = all.pop();
  const { action, idempotencyKey: key, predicted } = context;
  const answer = await ask("body", { action, arguments: all, key, predicted });
  if (answer.await_cancellation && !context.signal.aborted) await once(context.signal, "abort");
  if (answer.reenter) await agent.think();
  context.output = answer.output ?? "";
  if (answer.unknown) throw new OutcomeUnknown(answer.unknown);
  if (answer.fail) throw new Error(answer.fail);
}

async function sense(name) {
  const answer = await ask("sense", { name });
  if (answer.fail) throw new Error(answer.fail);
  if (answer.hang) await new Promise(() => {});
  return answer.number ? Number(answer.number) : answer.value;
}

function showResult({ success, failure = "", steps, state }) {
  const executed = steps.filter((step) => step.status === "EXECUTED").map((step) => step.action);
  const nulled = Object.entries(state).map(([name, value]) => [name, value ?? null]);
  return { success, failure, executed, state: Object.fromEntries(nulled) };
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
    requestId: command.request_id,
    signal: stop.signal,
    onStep: ({ action, status, message, output }) =>
      ask("step", { action, status, message, output: Buffer.from(output).toString() }),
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
        onResult: (result) => ask("round", { value: showResult(result) }),
        onError: (error) => ask("round", { error: showError(error) }),
      });
    case "refresh":
      return agent.refresh();
    case "add_objects":
      return agent.addObjects(command.objects);
    case "objects":
      return agent.objects;
  }
}

async function attach() {
  assign(setup.fields);
  for (const name of setup.actions) subject[name] = act;
  for (const name of setup.sensors) subject[name] = () => sense(name);
  agent = await connect({ timeoutMs: setup.timeout * 1000 }).attach(subject, {
    roleFile: setup.role_file,
    instance: setup.instance,
    objects: setup.objects,
    sensorTimeoutMs: setup.sensor_timeout * 1000,
    onDoubt: async ({ action, idempotencyKey: key }) =>
      (await ask("doubt", { action, key })).resolution,
  });
}

for (let call = attach(); ;) {
  const outcome = await call.then(
    (value) => ({ value }),
    (error) => ({ error: showError(error) }),
  );
  call = perform(await ask("ready", outcome));
}
