import { randomUUID } from "node:crypto";
import { debuglog, inspect } from "node:util";

import type * as api from "./api.js";
import type { Binding } from "./binding.js";
import { StepContext } from "./context.js";
import { OutcomeUnknown, ServiceError } from "./errors.js";
import type { Mirror } from "./mirror.js";
import { encodeSearch, encodeSteps, type RunOptions } from "./options.js";
import type { Attempt } from "./recovery.js";
import { readPlan, readStepResult } from "./results.js";
import { RunStream } from "./run-stream.js";
import type { RunMethod, Transport } from "./transport.js";
import { decodeState } from "./values.js";

const debug = debuglog("surefoot");
const MOST_ERROR_CHARACTERS = 1024;
const MOST_OUTPUT_BYTES = 64 * 1024;
const NO_OUTPUT = new Uint8Array();
const UNANSWERED = new Set<api.Failure | undefined>([
  "FAILURE_CANCELLED",
  "FAILURE_TIMED_OUT",
  "FAILURE_INTERRUPTED",
]);

/** An attached agent's parts. */
export interface Parts {
  transport: Transport;
  binding: Binding;
  mirror: Mirror;
  instance: string;
}

/** An agent's side of one call of Think or ExecuteViaHandle. */
export class Run {
  readonly attempt: Attempt;
  accepted = false;
  /** Nothing is left for recovery to do. */
  endedCleanly = false;
  etag = "";
  /** The service may have stopped listening before the last report. */
  private cutShort = false;

  constructor(
    private readonly parts: Parts,
    private readonly options: RunOptions,
  ) {
    this.attempt = { ownRequestId: options.requestId ? undefined : randomUUID(), lastBody: 0 };
  }

  async carryOut(method: RunMethod, stateEtag: string): Promise<api.RunResult> {
    const { parts, options } = this;
    const start: api.Start = {
      instance: parts.instance,
      steps: encodeSteps(options.steps),
      options: encodeSearch(options),
      maxReplans: options.maxReplans ?? 0,
      requestId: this.attempt.ownRequestId ?? options.requestId!,
      stateEtag,
      omitFinalState: !options.requestId, // A replay's is not the mirror's.
      state: parts.mirror.encode(await parts.mirror.report()),
    };
    options.signal?.throwIfAborted();
    const stream = new RunStream(parts.transport, method);
    options.signal?.addEventListener("abort", stream.cancel);
    try {
      stream.send({ start });
      const result = await this.converse(stream);
      this.endedCleanly = !this.cutShort;
      return result;
    } catch (error) {
      if (!this.accepted && isRefusal(error)) {
        parts.mirror.retract();
        this.endedCleanly = true;
      }
      options.signal?.throwIfAborted();
      throw error;
    } finally {
      options.signal?.removeEventListener("abort", stream.cancel);
      stream.cancel();
    }
  }

  private async converse(stream: RunStream): Promise<api.RunResult> {
    const { transport, mirror, instance } = this.parts;
    const { onPlan, onStep, signal } = this.options;
    for (let message; (message = await stream.receive());) {
      this.takeIn(message);
      if (mirror.role.types.length > 0 && this.mayHaveNewObjects(message)) {
        mirror.loadObjects((await transport.call("getInstance", { name: instance })).instance!);
      }
      if (message.plan && onPlan) await onPlan(readPlan(message.plan));
      if (message.stepResult && onStep) await onStep(readStepResult(message.stepResult));
      if (message.measure)
        stream.send({ measurement: { state: mirror.encode(await mirror.report()) } });
      if (message.runAction) {
        signal?.throwIfAborted();
        await this.perform(message.runAction, stream);
      }
      if (message.result) {
        this.etag = message.stateEtag;
        await stream.receive().catch(() => {}); // The result stands, whatever befalls the status.
        return message.result;
      }
    }
    throw new ServiceError("INTERNAL", "the run ended with no result");
  }

  /** A message of a known kind acknowledges the agent's last one, unless it cuts the run short. */
  private takeIn(message: api.ServiceMessage): void {
    const { mirror } = this.parts;
    const { started, plan, measure, runAction, stepResult, result, changes } = message;
    if (started) {
      this.accepted = true;
      if (started.replay) mirror.retract();
      else this.attempt.runId = started.runId;
    }
    this.cutShort ||=
      stepResult?.status === "STEP_STATUS_IN_DOUBT" || UNANSWERED.has(result?.failure);
    if (this.cutShort) return; // Recovery will load the whole state.
    if (started ?? plan ?? measure ?? runAction ?? stepResult ?? result) {
      mirror.confirm();
      this.attempt.unacknowledged = undefined;
    }
    if (changes.size > 0) mirror.apply(decodeState(changes));
    if (started) mirror.unplanned = false;
  }

  /** The stream does not carry the objects that others add, but it shows signs of them. */
  private mayHaveNewObjects({ started, changes, runAction }: api.ServiceMessage): boolean {
    if (started) return changes.size > 0;
    return runAction?.arguments.some((name) => !this.parts.mirror.objectNames.has(name)) ?? false;
  }

  private async perform(dispatch: api.RunAction, stream: RunStream): Promise<void> {
    const { binding, mirror } = this.parts;
    this.attempt.lastBody = dispatch.step;
    const context = new StepContext(dispatch, stream);
    let outcome: api.ActionResult["outcome"] = "OUTCOME_SUCCEEDED";
    let error = "";
    try {
      const body = binding.bodies.get(dispatch.action);
      // The role may have been updated since it was bound.
      if (!body) throw new Error("the agent has no body for this action");
      await body(...dispatch.arguments, context);
    } catch (thrown) {
      debug("the body of %s threw %O", dispatch.action, thrown);
      // One that broke off may have had its effect, and a failed step would be run again.
      const unknown = thrown instanceof OutcomeUnknown || context.sawCancellation;
      outcome = unknown ? "OUTCOME_UNKNOWN" : "OUTCOME_FAILED";
      error = describeThrown(thrown).slice(0, MOST_ERROR_CHARACTERS);
    }
    context.close();

    const result = { step: dispatch.step, outcome, error, output: NO_OUTPUT, state: new Map() };
    if (outcome !== "OUTCOME_UNKNOWN") this.attempt.unacknowledged = result;
    if (context.output) addOutput(Buffer.from(context.output), result);
    result.state = mirror.encode(await mirror.report());
    stream.send({ actionResult: result });
  }
}

function describeThrown(thrown: unknown): string {
  if (thrown instanceof Error) return thrown.message || thrown.name;
  return typeof thrown === "string" ? thrown : inspect(thrown);
}

function addOutput(output: Uint8Array, result: api.ActionResult): void {
  // The service would refuse the whole result, and the outcome matters more than the output.
  if (output.length <= MOST_OUTPUT_BYTES) result.output = output;
  else result.error ||= "the output was dropped, being over 64 KiB";
}

/** Coming before Started, such an error proves that the service wrote nothing. */
function isRefusal(error: unknown): boolean {
  return (
    error instanceof ServiceError &&
    error.code !== "UNAVAILABLE" &&
    !["", "INTERNAL", "RUN_INTERRUPTED"].includes(error.reason)
  );
}
