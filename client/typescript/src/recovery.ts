import * as api from "./api.js";
import { ServiceError } from "./errors.js";
import type { Mirror } from "./mirror.js";
import { type Doubt, readDoubt, type Resolution } from "./results.js";
import type { Transport } from "./transport.js";
import { enumValue, type State, type Value, variableOf } from "./values.js";

export type DoubtHook = (doubt: Doubt) => Resolution | undefined | Promise<Resolution | undefined>;

/** What an agent knows of one of its runs. */
export interface Attempt {
  /** Absent if the caller chose it: then another process may be using it too. */
  ownRequestId?: string;
  /** Absent until the service has accepted the run, and in a replay. */
  runId?: string;
  /** The last step whose body was begun. Any later one certainly never ran. */
  lastBody: number;
  /** That body's result, until the service has acknowledged it. */
  unacknowledged?: api.ActionResult;
}

type Answer = api.Request<"resolveStep">;

/** A few are kept, as a Start that was held up may arrive after `settle`. */
const REMEMBERED_RUNS = 16;

function unless(harmless: string): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof ServiceError && error.reason === harmless)) throw error;
  };
}

/** False for a report with a value that cannot be encoded, or that the service refuses. */
async function isAccepted(reporting: Promise<void>): Promise<boolean> {
  try {
    await reporting;
    return true;
  } catch (error) {
    if (error instanceof TypeError || error instanceof RangeError) return false;
    const reason = error instanceof ServiceError && error.reason;
    if (reason === "INVALID_REPORT" || reason === "LIMIT_EXCEEDED") return false;
    throw error;
  }
}

/** Puts right what runs that ended abruptly left behind. */
export class Recovery {
  /** No run may start until `settle` has succeeded. */
  needed = false;
  /** The latest is first. */
  private abandoned: Attempt[] = [];
  /** The attempt that sent the mirror's open report, if one did. */
  private reporter: Attempt | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly instance: string,
    private readonly mirror: Mirror,
  ) {}

  abandon(attempt: Attempt): void {
    this.abandoned = [attempt, ...this.abandoned].slice(0, REMEMBERED_RUNS);
    this.reporter = attempt;
    this.needed = true;
  }

  /**
   * Ends the agent's dead runs, delivers the result that it kept, resolves as not run the dispatches
   * that never reached it, puts other blocking doubts to the hook, and loads the state. Safe to
   * repeat after an error.
   */
  async settle(hook?: DoubtHook): Promise<void> {
    this.needed = true;
    const [latest] = this.abandoned;
    if (latest) await this.endOwnRuns(latest);
    const instance = await this.fetch();
    if (latest?.unacknowledged) await this.traceResult(latest, instance);
    this.reporter = undefined;
    this.mirror.load(instance);
    for (const doubt of instance.doubts) {
      const own = this.findAttempt(doubt.runId, doubt.requestId);
      if (own && doubt.step > own.lastBody) {
        const message = "the agent never began the body";
        await this.resolve(doubt, { resolution: "RESOLUTION_NOT_RUN", message }, new Map());
      } else {
        const answer = await this.answer(doubt, own, hook);
        if (!answer) continue;
        await this.deliver(doubt, answer);
      }
      this.mirror.load(await this.fetch());
    }
    if (latest) latest.unacknowledged = undefined;
    this.needed = false;
  }

  private call<M extends api.UnaryMethod>(name: M, request: api.Request<M>) {
    return this.transport.call(name, request, true);
  }

  private async fetch(): Promise<api.Instance> {
    return (await this.call("getInstance", { name: this.instance })).instance!;
  }

  private findAttempt(runId: string, requestId: string): Attempt | undefined {
    return this.abandoned.find((own) => own.runId === runId || own.ownRequestId === requestId);
  }

  /**
   * The service may not have noticed yet that a stream is dead. The list of runs also shows whether
   * a Start that got no answer had arrived.
   */
  private async endOwnRuns(latest: Attempt): Promise<void> {
    let arrived = false;
    for (const run of (await this.call("listRuns", { instance: this.instance })).runs) {
      const own = this.findAttempt(run.id, run.requestId);
      arrived ||= own === latest;
      if (own && !run.endTime) await this.call("cancelRun", { runId: run.id });
    }
    if (!this.reporter?.ownRequestId || this.reporter.runId) return;
    if (arrived) this.mirror.confirm();
    else this.mirror.retract();
  }

  /** Finds out whether the report that went with the kept result was stored. */
  private async traceResult({ runId, lastBody }: Attempt, instance: api.Instance): Promise<void> {
    if (instance.runId === runId) {
      throw new ServiceError("ABORTED", "the agent's previous run has not ended yet");
    }
    if (instance.doubts.some((doubt) => doubt.runId === runId && doubt.step === lastBody)) {
      this.mirror.retract();
    } else if (this.reporter) {
      const found = await this.call("getRun", { runId }).catch(unless("RUN_NOT_FOUND"));
      const step = found?.run?.steps.find(({ step }) => step === lastBody);
      if (step && !step.resolved) this.mirror.confirm();
    }
  }

  private async answer(
    doubt: api.Doubt,
    own: Attempt | undefined,
    hook: DoubtHook | undefined,
  ): Promise<Answer | undefined> {
    if (own?.unacknowledged) {
      const { outcome, error, output } = own.unacknowledged;
      const resolution =
        outcome === "OUTCOME_SUCCEEDED" ? "RESOLUTION_EXECUTED" : "RESOLUTION_FAILED";
      return { resolution, message: error, output, keepUnreported: true };
    }
    const verdict = doubt.idempotent ? undefined : await hook?.(readDoubt(doubt));
    if (!verdict) return undefined;
    const resolution = enumValue(api.Resolution, "RESOLUTION_", verdict);
    return { resolution, acceptPrediction: resolution === "RESOLUTION_EXECUTED" };
  }

  /**
   * Sends the answer with a report, in which one bad value must not cost the outcome. If the report
   * is refused, the answer goes with only what the step assigns, without which it would be run
   * again, and each other variable goes by itself.
   */
  private async deliver(doubt: api.Doubt, answer: Answer): Promise<void> {
    const report = await this.mirror.report();
    if (await isAccepted(this.resolve(doubt, answer, report))) return;
    const assigned: State = new Map();
    const others = new Map<string, State>();
    for (const [name, value] of report) {
      const variable = variableOf(name);
      if (doubt.predicted.has(name)) assigned.set(name, value);
      else
        others.set(variable, (others.get(variable) ?? new Map<string, Value>()).set(name, value));
    }
    await this.resolve(doubt, answer, assigned);
    for (const state of others.values()) await isAccepted(this.update(state));
  }

  private async resolve({ runId, step }: api.Doubt, answer: Answer, state: State): Promise<void> {
    const request = { ...answer, runId, step, state: this.mirror.encode(state) };
    // If someone else answered first, what the body changed is still owed to the next run.
    await this.call("resolveStep", request).catch(unless("RESOLUTION_CONFLICT"));
  }

  private async update(state: State): Promise<void> {
    await this.call("updateInstance", { name: this.instance, state: this.mirror.encode(state) });
  }
}
