import { randomUUID } from "node:crypto";
import { debuglog } from "node:util";

import * as api from "./api.js";
import type { Binding } from "./binding.js";
import { StepContext } from "./context.js";
import { describeThrown, Failed, isOutage, OutcomeUnknown, ServiceError } from "./errors.js";
import type { Mirror } from "./mirror.js";
import { encodeStart, type RunOptions } from "./options.js";
import type { Attempt } from "./recovery.js";
import { readPlan, readStepResult } from "./results.js";
import { onAbort, sleep } from "./timer.js";
import { decodeState } from "./values.js";
import type { Channel, Work } from "./work.js";

const debug = debuglog("surefoot");
const MOST_OUTPUT_BYTES = 64 * 1024;
const HOLD_PERIOD_MS = 2_000;
const NO_RESULT = api.ActionResult.fromPartial({ outcome: "OUTCOME_SUCCEEDED" });
const UNANSWERED = new Set<api.Failure | undefined>([
  "FAILURE_CANCELLED",
  "FAILURE_TIMED_OUT",
  "FAILURE_INTERRUPTED",
]);

/** An object that is bound to an instance. */
export interface Parts {
  work: Work;
  binding: Binding;
  mirror: Mirror;
  instance: string;
}

/** An agent's side of one run. */
export class Run {
  readonly attempt: Attempt = { attemptId: randomUUID(), lastStepBegun: 0 };
  /** Those that the service has acknowledged. */
  readonly steps: api.StepResult[] = [];
  accepted = false;
  /** Nothing is left for recovery to do. */
  endedCleanly = true;
  etag = "";
  /** The service may have stopped listening before the last report. */
  private cutShort = false;
  private dispatch: api.RunAction | undefined;

  /** `earlier` has the steps that were executed before an outage. */
  constructor(
    private readonly parts: Parts,
    private readonly options: RunOptions,
    private readonly earlier: readonly api.StepResult[] = [],
  ) {}

  /** Every step so far was executed. */
  get wentWell(): boolean {
    const outcome = this.attempt.result?.outcome ?? "OUTCOME_SUCCEEDED";
    if (this.cutShort || outcome !== "OUTCOME_SUCCEEDED") return false;
    return this.steps.every((step) => step.status === "STEP_STATUS_EXECUTED");
  }

  /** The row for a result that only recovery delivered, in a run that went well. */
  get recoveredStep(): api.StepResult | undefined {
    const { result } = this.attempt;
    const row = { ...this.dispatch, output: result?.output, resolved: true };
    return result && api.StepResult.fromPartial({ ...row, status: "STEP_STATUS_EXECUTED" });
  }

  /** The run takes up a channel that the service has assigned, or opens one of its own. */
  async carryOut(way: api.RunMode | Channel, stateEtag: string): Promise<api.RunResult> {
    const { parts, options } = this;
    options.signal?.throwIfAborted();
    const start: api.Start = {
      ...encodeStart(options),
      instance: parts.instance,
      attemptId: this.attempt.attemptId,
      stateEtag,
      sensors: parts.mirror.sensors,
      state: await parts.mirror.encodedReport(),
    };
    this.endedCleanly = false;
    const channel =
      typeof way === "string" ? parts.work.open({ message: { start }, mode: way }) : way;
    if (channel === way) channel.send({ message: { start } });
    const forget = onAbort(options.signal, () => channel.abort());
    try {
      const result = await this.converse(channel);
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
      forget();
      channel.abort();
    }
  }

  private async converse(channel: Channel): Promise<api.RunResult> {
    const { mirror } = this.parts;
    const { onPlan, onStep } = this.options;
    for (let frame; (frame = await channel.receive());) {
      const { message } = frame;
      if (!message) continue;
      this.takeIn(message);
      if (message.plan && onPlan) await onPlan(readPlan(message.plan));
      if (message.stepResult && onStep) await onStep(readStepResult(message.stepResult));
      if (message.measure && !channel.ended) {
        channel.send({ message: { measurement: { state: await mirror.encodedReport() } } });
      }
      if (message.runAction && !channel.ended) await this.perform(message.runAction, channel);
      if (message.result) {
        this.etag = message.stateEtag;
        await channel.receive().catch(() => {}); // The result stands, whatever befalls the channel.
        return message.result;
      }
    }
    throw new ServiceError("ABORTED", "the run ended with no result");
  }

  /** A message of a known kind acknowledges the agent's last one, unless it cuts the run short. */
  private takeIn(message: api.ServiceMessage): void {
    const { mirror } = this.parts;
    const { started, plan, measure, runAction, stepResult, result, changes, objects } = message;
    if (started) {
      this.accepted = true;
      if (started.replay) mirror.retract();
      else this.attempt.runId = started.runId;
    }
    this.cutShort ||=
      stepResult?.status === "STEP_STATUS_IN_DOUBT" || UNANSWERED.has(result?.failure);
    if (this.cutShort) return; // Recovery will load the whole state.
    const { reported } = mirror;
    if (started ?? plan ?? measure ?? runAction ?? stepResult ?? result) {
      mirror.confirm();
      this.attempt.result = undefined;
    }
    if (stepResult) this.steps.push(stepResult);
    if (objects) mirror.applyObjects(objects, (name) => reported.has(name) || changes.has(name));
    if (changes.size > 0) mirror.apply(decodeState(changes));
  }

  private async perform(dispatch: api.RunAction, channel: Channel): Promise<void> {
    const { attempt, parts } = this;
    if (this.earlier.some((step) => step.idempotencyKey === dispatch.idempotencyKey)) {
      const why = `${dispatch.action} ran before the connection broke, but shows no effect`;
      throw new ServiceError("ABORTED", why);
    }
    [attempt.lastStepBegun, this.dispatch] = [dispatch.step, dispatch];
    const context = new StepContext(dispatch, parts.instance, attempt.runId!);
    const began = performance.now();
    let stopHolding: (() => void) | undefined;
    channel.onEnd = () => {
      if (!channel.cut) return context.cancel();
      const done = new AbortController();
      const forget = onAbort(this.options.signal, () => context.cancel());
      stopHolding = () => (forget(), done.abort());
      const deadline = began + Number(dispatch.timeout?.seconds ?? 0) * 1000;
      const cancel = () => done.signal.aborted || context.cancel();
      void this.hold(deadline, done.signal, cancel).then(cancel);
    };
    const result = await (dispatch.interruptible
      ? this.callInterruptibleBody(dispatch, context, channel)
      : this.callBody(dispatch, context));
    channel.onEnd = undefined;
    stopHolding?.();

    [attempt.result, attempt.needsReport] = [result, true];
    try {
      result.state = await parts.mirror.encodedReport();
    } catch (thrown) {
      const error = `its report cannot be sent: ${(thrown as Error).message}`;
      const doubt = { ...NO_RESULT, step: result.step, outcome: "OUTCOME_UNKNOWN" as const, error };
      channel.send({ message: { actionResult: doubt } });
      throw thrown;
    }
    attempt.needsReport = false;
    channel.send({ message: { actionResult: result } });
  }

  /** Keeps workers from a step whose body has outlived its stream, for as long as it may run. */
  private async hold(deadline: number, done: AbortSignal, cancel: () => void): Promise<void> {
    const { work, instance } = this.parts;
    const { attemptId, runId, lastStepBegun } = this.attempt;
    const request = { instance, attemptId, runId, lastStepBegun, bodyRunning: true };
    while (!done.aborted && performance.now() < deadline) {
      try {
        const held = await work.transport.call("recoverRun", request, { patient: true });
        const { doubts } = held.instance!;
        if (!doubts.some((doubt) => doubt.runId === runId && doubt.step === lastStepBegun)) return;
      } catch {
        cancel(); // The body is told, but may well go on until the service is back.
      }
      await sleep(HOLD_PERIOD_MS, done);
    }
  }

  private callInterruptibleBody(dispatch: api.RunAction, context: StepContext, channel: Channel) {
    channel.onStopAction = () => {
      if (channel.stopAction?.step === dispatch.step) context.cancel(channel.stopAction.reason);
    };
    channel.onStopAction();
    return this.parts.mirror.reportBeside(this.callBody(dispatch, context), (state) =>
      channel.send({ message: { report: { state } } }),
    );
  }

  private async callBody(dispatch: api.RunAction, context: StepContext): Promise<api.ActionResult> {
    const result = { ...NO_RESULT, step: dispatch.step };
    try {
      const body = this.parts.binding.bodies.get(dispatch.action);
      // The role may have been updated since it was bound.
      if (!body) throw new Failed("the agent has no body for this action");
      await body(...dispatch.arguments, context);
      result.mayHaveStopped = dispatch.interruptible && context.sawCancellation;
    } catch (thrown) {
      debug("the body of %s threw %O", dispatch.action, thrown);
      result.outcome = outcomeOf(thrown, context.sawCancellation, dispatch.interruptible);
      result.error = describeThrown(thrown);
      if (thrown instanceof Failed && result.outcome === "OUTCOME_FAILED") {
        [result.newKey, result.giveUp] = [thrown.newKey, !thrown.retry];
      }
    }
    if (context.output) addOutput(Buffer.from(context.output), result);
    return result;
  }
}

function outcomeOf(thrown: unknown, sawCancellation: boolean, interruptible: boolean) {
  if (thrown instanceof OutcomeUnknown) return "OUTCOME_UNKNOWN";
  if (!sawCancellation || (interruptible && thrown instanceof Failed)) return "OUTCOME_FAILED";
  // Any other that broke off may have had its effect, and a failed step would be run again.
  return interruptible ? "OUTCOME_STOPPED" : "OUTCOME_UNKNOWN";
}

function addOutput(output: Uint8Array, result: api.ActionResult): void {
  // The service would refuse the whole result, and the outcome matters more than the output.
  if (output.length <= MOST_OUTPUT_BYTES) result.output = output;
  else result.error ||= "the output was dropped, being over 64 KiB";
}

/** Coming before Started, such an error proves that the service wrote nothing. */
function isRefusal(error: unknown): boolean {
  const vague = ["", "INTERNAL", "RUN_INTERRUPTED"];
  return error instanceof ServiceError && !isOutage(error) && !vague.includes(error.reason);
}
