// What is particular to TypeScript. test_native.py runs it, with a server in SUREFOOT_SERVER.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { after, test } from "node:test";

import { KeyedField } from "../../../client/typescript/dist/field.js";
import { connect, defineRole, PlanningFailure } from "../../../client/typescript/dist/index.js";

const client = connect();
after(() => client.close());

const counting = defineRole({
  name: "Counting",
  state: { count: "int" },
  goals: { started: "count > 0" },
  actions: { add_one: { postcondition: "count += 1", cost: 2.5, timeoutMs: 1500 } },
});

class Counter {
  count = 0;

  addOne() {
    this.count++;
  }
}

test("an int keeps all its 64 bits", async () => {
  const counter = Object.assign(new Counter(), { count: 2n ** 62n });
  const agent = await client.attach(counter, { role: counting });
  await agent.think({ steps: ["add_one"] });
  const restarted = new Counter();
  await client.attach(restarted, { role: counting, instance: agent.instance });
  assert.equal(restarted.count, 2n ** 62n + 1n);

  await client.update(agent.instance, { count: 5 });
  await agent.refresh();
  assert.equal(counter.count, 5n);
  counter.count = 2n ** 63n;
  await assert.rejects(agent.think(), /count does not fit in 64 bits/);
});

test("goals may shift with the state and the objects", async () => {
  const role = defineRole({
    name: "Cleaning",
    types: { room: ["hall", "lab", "loft"] },
    state: { dust: { type: "int", keys: ["room"], initial: 0 } },
    goals: {
      clean: {
        each: { r: "room" },
        when: "dust[r] > 5",
        condition: "dust[r] == 0",
        utility: "dust[r]",
      },
    },
    actions: { sweep: { parameters: { r: "room" }, postcondition: "dust[r] = 0" } },
  });
  const agent = await client.attach({ dust: { hall: 6, lab: 9 }, sweep() {} }, { role });
  assert.deepEqual((await agent.plan({ maxGoals: 1 })).verdicts, {
    "clean(lab)": "PLANNED",
    "clean(hall)": "DEFERRED",
    "clean(loft)": "INACTIVE",
  });
});

test("a role's details and a call's options reach the service", async () => {
  const agent = await client.attach(new Counter(), { role: counting });
  assert.deepEqual(agent.role.actions[0].timeout, { seconds: 1n, nanos: 500_000_000 });
  const plan = await agent.plan({ goals: { two: "count == 2" }, strategy: "optimal" });
  assert.deepEqual([plan.cost, plan.optimal, plan.verdicts], [5, true, { two: "PLANNED" }]);
  await assert.rejects(agent.plan({ strategy: "best" }), /"best" is not one of AUTO, OPTIMAL/);
});

test("a failure carries its reason, its result and the drift", async () => {
  const agent = await client.attach({ count: 0, add_one() {} }, { role: counting });
  const failure = await agent.think().catch((error) => error);
  assert.ok(failure instanceof PlanningFailure);
  assert.equal(failure.reason, "GOAL_UNSATISFIED_AFTER_EXECUTION");
  assert.deepEqual(failure.result.steps[0].drift, { count: { predicted: 1, measured: 0 } });
});

test("a body is never taken for a sensor", async () => {
  const role = defineRole({
    name: "Door",
    state: { open: "bool" },
    actions: { open: { postcondition: "open = true" } },
  });
  await assert.rejects(client.attach({ open() {} }, { role }), /both a variable and an action/);
});

test("anything thrown is a failed step", async () => {
  const subject = { count: 0, add_one: () => Promise.reject({ status: 503 }) };
  const result = await (await client.attach(subject, { role: counting })).executeViaHandle();
  assert.equal(result.steps[0].status, "ACTION_FAILED");
  assert.match(result.steps[0].message, /status: 503/);
});

test("an aborted signal runs nothing, and no listener is left on one", async () => {
  const counter = new Counter();
  const agent = await client.attach(counter, { role: counting });
  await assert.rejects(agent.think({ signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.equal(counter.count, 0);
  const { signal } = new AbortController();
  assert.deepEqual(await agent.think({ signal }), ["add_one"]);
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("keyed state is Maps or records, whatever the objects are called", async () => {
  const role = defineRole({
    name: "Roads",
    types: { town: ["__proto__", "constructor"] },
    state: {
      length: { type: "int", keys: ["town", "town"], initial: 1 },
      seen: { type: "bool", keys: ["town"], initial: false },
      heat: { type: "double", keys: ["town"] },
    },
    goals: { toured: "all(seen[t] for t in town)" },
    actions: { visit: { parameters: { to: "town" }, postcondition: "seen[to] = true" } },
  });
  const subject = {
    length: new Map(),
    get heat() {
      return { constructor: 1.5 };
    },
    visit(to) {
      this.seen[to] = true;
      this.length.get(to).delete(to);
    },
  };
  const { state } = await (await client.attach(subject, { role })).tryThink();
  assert.deepEqual(Object.values(subject.seen), [true, true]);
  assert.equal(state["seen[__proto__]"], true);
  assert.equal(state["heat[constructor]"], 1.5);
  assert.equal(state["length[constructor, constructor]"], undefined);
  assert.equal(state["length[constructor, __proto__]"], 1);
});

test("a keyed field's changes add up to its entries", () => {
  let seed = 7;
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const key = () => "abc"[random(3)];
  const subject = { t: {} };
  const field = new KeyedField(subject, "t", "t", 2);
  const replica = new Map();
  for (let round = 0; round < 2000; round++) {
    const [row, column, value] = [key(), key(), random(3) || undefined];
    const move = random(8);
    if (move === 0) delete subject.t[row];
    else if (move === 1) delete subject.t[row]?.[column];
    else if (move < 7) (subject.t[row] ??= {})[column] = value;
    else field.set(`t[${row}, ${column}]`, value);
    if (move === 7) replica.set(`t[${row}, ${column}]`, value);

    const changes = new Map();
    field.takeChanges(changes);
    for (const [name, value] of changes) {
      assert.notEqual(replica.get(name), value, `${name} did not change`);
      replica.set(name, value);
    }
    for (const i of "abc") {
      for (const j of "abc") assert.equal(replica.get(`t[${i}, ${j}]`), subject.t[i]?.[j]);
    }
  }
});

test("a variable declared as a bigint always arrives as one", async () => {
  const role = defineRole({
    name: "Bank",
    types: { account: ["ann"] },
    state: { balance: { type: "bigint", keys: ["account"] }, total: "bigint" },
    actions: {},
  });
  const { instance } = await client.attach({ balance: { ann: 5n }, total: 5n }, { role });
  const restarted = { balance: {}, total: undefined };
  await client.attach(restarted, { role, instance });
  assert.deepEqual(restarted, { balance: { ann: 5n }, total: 5n });
});

test("a number that is too large to be exact is no int", async () => {
  const counter = Object.assign(new Counter(), { count: Number.MAX_SAFE_INTEGER });
  const agent = await client.attach(counter, { role: counting });
  counter.count += 2;
  await assert.rejects(agent.think(), /count is past 2\^53/);
});

test("a field that throws loses no other field's change", async () => {
  const role = defineRole({ name: "Purse", state: { coins: "int", gems: "int" }, actions: {} });
  let broken = false;
  const purse = {
    coins: 0,
    get gems() {
      if (broken) throw new Error("no light");
      return 0;
    },
    set gems(_) {},
  };
  const agent = await client.attach(purse, { role });
  [purse.coins, broken] = [9, true];
  await assert.rejects(agent.think(), /no light/);
  broken = false;
  assert.equal((await agent.tryThink()).state.coins, 9);
});

test("an explicit option outranks the environment", async (t) => {
  const saved = process.env;
  t.after(() => (process.env = saved));
  process.env = { ...saved, SUREFOOT_TOKEN: "not one", SUREFOOT_TLS_CA: "nowhere.crt" };
  const plain = connect({ token: "", tls: false });
  t.after(() => plain.close());
  const agent = await plain.attach(new Counter(), { role: counting });
  assert.deepEqual(await agent.think(), ["add_one"]);
});

test("a role declares what waits and finishes", () => {
  const { message } = defineRole({
    name: "Ticket",
    state: { order: "json" },
    finish: "known(order)",
    retentionMs: 86_400_000,
    actions: {
      look: {
        observes: ["order"],
        forgets: ["x"],
        withinMs: 60_000,
        backoffMs: 500,
        cooldownMs: 2000,
      },
    },
  });
  const [{ observes, forgets, within, backoff, cooldown }] = message.actions;
  assert.deepEqual([message.state[0].type, message.finish], ["VALUE_TYPE_JSON", "known(order)"]);
  assert.deepEqual([observes, forgets], [["order"], ["x"]]);
  assert.deepEqual(
    [message.retention.seconds, within.seconds, backoff.nanos, cooldown.seconds],
    [86_400n, 60n, 5e8, 2n],
  );
});

test("a role declares derived facts", async () => {
  const role = defineRole({
    name: "Lamplighter",
    types: { room: ["hall", "lab"] },
    state: { lit: { type: "bool", keys: ["room"], initial: false } },
    derived: {
      dark: { parameters: { r: "room" }, value: "not lit[r]" },
      unlit: "count(dark[r] for r in room)",
    },
    goals: { bright: "unlit == 0" },
    actions: {
      light: { parameters: { r: "room" }, precondition: "dark[r]", postcondition: "lit[r] = true" },
    },
  });
  const lamplighter = {
    lit: { hall: true },
    light(room) {
      this.lit[room] = true;
    },
  };
  await (await client.attach(lamplighter, { role })).think();
  assert.deepEqual(lamplighter.lit, { hall: true, lab: true });
});

test("json data that is changed in place is reported, and a Map in it is refused", async () => {
  const role = defineRole({
    name: "Collector",
    types: { room: ["hall"] },
    state: { basket: "json", notes: { type: "json", keys: ["room"] } },
    actions: { add: {} },
  });
  const collector = {
    basket: [],
    notes: { hall: [] },
    add() {
      this.notes.hall.push(this.basket.push({ n: 1 }));
    },
  };
  const agent = await client.attach(collector, { role });
  await agent.think({ steps: ["add", "add"] });
  const { state } = await client.get(agent.instance);
  assert.deepEqual(state, { basket: [{ n: 1 }, { n: 1 }], "notes[hall]": [1, 2] });
  collector.basket.push(new Map());
  await assert.rejects(agent.think(), /basket is not a .* JSON data/);
});

test("start stores a role that is missing, and a worker runs bodies side by side", async () => {
  const role = defineRole({ ...counting.spec, name: "Crowd" });
  const names = ["a", "b", "c"].map((letter) => `crowd-${letter}`);
  for (const name of names) await client.start(role, name, { count: 0 });
  const waiting = [];
  class Sociable extends Counter {
    async addOne() {
      await new Promise((go) => waiting.push(go) === names.length && waiting.forEach((f) => f()));
      this.count++;
    }
  }
  const stop = new AbortController();
  const worker = client.serve(() => new Sociable(), { role, concurrency: 3, signal: stop.signal });
  for (const name of names) assert.equal((await client.wait(name)).status, "DONE");
  stop.abort();
  await worker;
  assert.equal((await client.list({ role: "Crowd", limit: 2 })).length, 2);
});
