import * as api from "./api.js";
import { ServiceError } from "./errors.js";
import type { Mirror } from "./mirror.js";
import { type Doubt, readDoubt, type Resolution } from "./results.js";
import type { Transport } from "./transport.js";
import { encodeState, enumValue, type State } from "./values.js";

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

/** A few are kept, as a Start that was held up may arrive after `settle`. */
const REMEMBERED_RUNS = 16;

function unless(harmless: string): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof ServiceError && error.reason === harmless)) throw error;
  };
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
      const answer = await this.answer(doubt, hook);
      if (!answer) continue;
      // If someone else answered first, what the body changed is still owed to the next run.
      await this.call("resolveStep", answer).catch(unless("RESOLUTION_CONFLICT"));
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
    hook: DoubtHook | undefined,
  ): Promise<api.ResolveStepRequest | undefined> {
    const answer = api.ResolveStepRequest.create({ runId: doubt.runId, step: doubt.step });
    const own = this.findAttempt(doubt.runId, doubt.requestId);
    if (own && doubt.step > own.lastBody) {
      return {
        ...answer,
        resolution: "RESOLUTION_NOT_RUN",
        message: "the agent never began the body",
      };
    }
    const unchanged: State = new Map();
    if (own?.unacknowledged) {
      const succeeded = own.unacknowledged.outcome === "OUTCOME_SUCCEEDED";
      answer.resolution = succeeded ? "RESOLUTION_EXECUTED" : "RESOLUTION_FAILED";
      answer.message = own.unacknowledged.error;
      answer.output = own.unacknowledged.output;
      // What the body was to assign and did not is named too, with the value that it has already.
      for (const name of succeeded ? doubt.predicted.keys() : []) {
        unchanged.set(name, this.mirror.known.get(name));
      }
    } else {
      const verdict = doubt.idempotent ? undefined : await hook?.(readDoubt(doubt));
      if (!verdict) return undefined;
      answer.resolution = enumValue(api.Resolution, "RESOLUTION_", verdict);
      answer.acceptPrediction = answer.resolution === "RESOLUTION_EXECUTED";
    }
    return { ...answer, state: encodeState([...unchanged, ...(await this.mirror.report())]) };
  }
}
