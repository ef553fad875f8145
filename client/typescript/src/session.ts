import type * as api from "./api.js";
import { ServiceError } from "./errors.js";
import { encodeObjects, type Objects } from "./objects.js";
import { encodeSearch, type PlanOptions, type RunOptions } from "./options.js";
import { type DoubtHook, Recovery } from "./recovery.js";
import { type Parts, Run } from "./run.js";
import type { RunMethod } from "./transport.js";

/** An attached agent's runs, and recovery between them. One call at a time. */
export class Session {
  /** The latest `run` began a body. */
  ranBody = false;
  private accepted = false;
  private readonly recovery: Recovery;

  constructor(
    readonly parts: Parts,
    private etag: string,
    private readonly onDoubt: DoubtHook | undefined,
  ) {
    this.recovery = new Recovery(parts.transport, parts.instance, parts.mirror);
  }

  async run(method: RunMethod, options: RunOptions): Promise<api.RunResult> {
    this.ranBody = this.accepted = false;
    if (this.recovery.needed) await this.refresh();
    try {
      return await this.runOnce(method, options);
    } catch (error) {
      const reason = error instanceof ServiceError && !this.accepted && error.reason;
      if (reason !== "STEP_IN_DOUBT" && reason !== "RUN_IN_PROGRESS") throw error;
      await this.refresh(this.onDoubt);
      return await this.runOnce(method, options);
    } finally {
      // The process may be about to exit. If this fails, the next call tries again.
      if (this.accepted && this.recovery.needed) await this.refresh().catch(() => {});
    }
  }

  async plan(options: PlanOptions): Promise<api.Plan> {
    const { transport, mirror, instance } = this.parts;
    if (this.recovery.needed) await this.refresh();
    const report = await mirror.report();
    mirror.retract();
    const state = mirror.encode(new Map([...report, ...Object.entries(options.whatIf ?? {})]));
    const request = { instance, state, options: encodeSearch(options), objects: new Map() };
    return transport.plan(request, options.signal);
  }

  refresh(hook?: DoubtHook): Promise<void> {
    this.etag = "";
    return this.recovery.settle(hook);
  }

  async addObjects(objects: Objects): Promise<void> {
    const { transport, instance } = this.parts;
    await transport.call("updateInstance", { name: instance, objects: encodeObjects(objects) });
    await this.refresh();
  }

  private async runOnce(method: RunMethod, options: RunOptions): Promise<api.RunResult> {
    const run = new Run(this.parts, options);
    try {
      return await run.carryOut(method, this.etag);
    } finally {
      this.etag = run.etag;
      this.accepted = run.accepted;
      this.ranBody = run.attempt.lastBody > 0;
      if (!run.endedCleanly) this.recovery.abandon(run.attempt);
    }
  }
}
