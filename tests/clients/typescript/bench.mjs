// An agent for ../bench.py, which explains the arguments: node bench.mjs WAY STEPS RUNS CELL
import { createRequire } from "node:module";

import { api, connect } from "../../../client/typescript/dist/index.js";

const grpc = createRequire(new URL("../../../client/typescript/", import.meta.url))(
  "@grpc/grpc-js",
);
const [way, stepCount, runs, cell] = process.argv.slice(2);
const steps = Array(Number(stepCount)).fill("tick");
const counter = {
  count: 0,
  tick() {
    this.count++;
    if (cell) this.load[cell] = this.count;
  },
};
const client = connect();
const agent = await client.attach(counter, { roleName: "Counter" });

const bare = new grpc.Client(process.env.SUREFOOT_SERVER, grpc.credentials.createInsecure());
const start = api.Start.fromPartial({
  instance: agent.instance,
  omitFinalState: true,
  steps: { steps: steps.map((action) => ({ action })) },
});

function thinkOnStubs() {
  // This is the call that a generated stub consists of.
  const call = bare.makeBidiStreamRequest(
    "/surefoot.v1.PlannerService/Think",
    (request) => Buffer.from(api.ThinkRequest.encode(request).finish()),
    (bytes) => api.ThinkResponse.decode(bytes),
  );
  call.write({ message: { start } });
  call.on("data", ({ message }) => {
    if (message.measure) call.write({ message: { measurement: { state: new Map() } } });
    if (message.runAction) {
      counter.tick();
      const actionResult = {
        step: message.runAction.step,
        outcome: "OUTCOME_SUCCEEDED",
        state: new Map([["count", { doubleValue: counter.count }]]),
        error: "",
        output: new Uint8Array(),
      };
      if (cell) actionResult.state.set(`load[${cell}]`, { doubleValue: counter.count });
      call.write({ message: { actionResult } });
    }
    if (message.result && !message.result.success) throw new Error(message.result.message);
    if (message.result) start.stateEtag = message.stateEtag;
  });
  return new Promise((resolve, reject) => call.on("end", resolve).on("error", reject));
}

let before;
for (let run = -runs; run < runs; run++) {
  if (run === 0) before = process.cpuUsage();
  await (way === "library" ? agent.think({ steps }) : thinkOnStubs());
}
const { user, system } = process.cpuUsage(before);
console.log((user + system) / 1e6);
client.close();
bare.close();
