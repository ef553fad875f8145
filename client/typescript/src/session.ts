import type * as api from "./api.js";
import { hasReason, isOutage } from "./errors.js";
import { encodeObjects, type Objects } from "./objects.js";
import { encodeSearch, type PlanOptions, type RunOptions } from "./options.js";
import { type Attempt, type DoubtHook, recover, resolve } from "./recovery.js";
import { readRunResult, readStepResult, type RunResult } from "./results.js";
import { type Parts, Run } from "./run.js";
import { Backoff, sleep } from "./timer.js";
import type { Channel } from "./work.js";

/** The runs of an object that is bound to an instance, and recovery between them. One at a time. */
export class Session {
  /** A run that ended abruptly. No other starts until it has been recovered. */
  abandoned: Attempt | undefined;
  private latest: Run | undefined;
  private etag: string;

  constructor(
    readonly parts: Parts,
    instance: api.Instance,
    private readonly onDoubt: DoubtHook | undefined,
  ) {
    this.etag = instance.etag;
    parts.mirror.load(instance);
  }

  read(result: api.RunResult): RunResult {
    return readRunResult(result, this.parts.instance, this.parts.mirror.known);
  }

  /** Follows a run that was cut with another, where that is the same as going on. */
  async runThroughOutages(mode: api.RunMode, options: RunOptions): Promise<api.RunResult> {
    const executed: api.StepResult[] = [];
    const pauses = new Backoff();
    for (let lastProgress = performance.now(); ;) {
      const began = performance.now();
      try {
        const result = await this.run(mode, options, executed);
        return { ...result, steps: executed.concat(result.steps) };
      } catch (error) {
        const run = this.latest;
        if (!run || !isOutage(error) || !this.mayFollow(run, mode, options)) throw error;
        const lasted = run.accepted && performance.now() > began + 1000;
        const progressed = lasted || run.attempt.lastStepBegun > 0;
        if (progressed) lastProgress = performance.now();
        if (performance.now() > lastProgress + this.parts.work.transport.timeoutMs) throw error;
        const recovered = run.recoveredStep;
        for (const step of run.steps.concat(recovered ?? [])) executed.push(step);
        if (recovered) await options.onStep?.(readStepResult(recovered));
        await sleep(pauses.next(progressed), options.signal);
      }
    }
  }

  /** One run. If a doubt refuses it, the hook is asked, and it is tried once more. */
  async run(
    way: api.RunMode | Channel,
    options: RunOptions,
    earlier: api.StepResult[] = [],
  ): Promise<api.RunResult> {
    this.latest = undefined;
    if (this.abandoned) await this.refresh();
    const run = new Run(this.parts, options, earlier);
    try {
      return await this.carryOut(run, way);
    } catch (error) {
      if (run.accepted || !this.onDoubt || !hasReason(error, "STEP_IN_DOUBT")) throw error;
    }
    for (const doubt of (await this.refresh()).doubts) await this.resolve(doubt);
    const mode = typeof way === "string" ? way : "RUN_MODE_THINK";
    return this.carryOut(new Run(this.parts, options, earlier), mode);
  }

  async carryOut(run: Run, way: api.RunMode | Channel): Promise<api.RunResult> {
    this.latest = run;
    try {
      return await run.carryOut(way, this.etag);
    } finally {
      this.etag = run.etag;
      this.abandoned = run.endedCleanly ? undefined : run.attempt;
      // The process may be about to exit. If this fails, the next call tries again.
      if (run.accepted && this.abandoned) await this.refresh().catch(() => {});
    }
  }

  async plan(options: PlanOptions): Promise<api.Plan> {
    const { work, mirror, instance } = this.parts;
    if (this.abandoned) await this.refresh();
    const report = await mirror.report();
    mirror.retract();
    const state = mirror.encode(new Map([...report, ...Object.entries(options.whatIf ?? {})]));
    const request = {
      instance,
      state,
      options: encodeSearch(options),
      objects: new Map(),
      sensors: mirror.sensors,
    };
    return work.transport.plan(request, options.signal);
  }

  async refresh(): Promise<api.Instance> {
    this.etag = "";
    const instance = await recover(this.parts, this.abandoned);
    [this.abandoned, this.etag] = [undefined, instance.etag];
    return instance;
  }

  async resolve(doubt: api.Doubt): Promise<void> {
    if (this.onDoubt && !doubt.idempotent) await resolve(this.parts, doubt, this.onDoubt);
  }

  async changeObjects(added: Objects, removed: readonly string[] = []): Promise<void> {
    const request = {
      name: this.parts.instance,
      objects: encodeObjects(added),
      removeObjects: removed.slice(),
    };
    await this.parts.work.transport.call("updateInstance", request, { patient: true });
    await this.refresh();
  }

  private mayFollow(run: Run, mode: api.RunMode, options: RunOptions): boolean {
    if (!run.accepted) return true;
    if (this.abandoned || options.requestId || !run.wentWell) return false;
    // Only a plan can be made again from where the last one stopped.
    return run.attempt.lastStepBegun === 0 || (mode === "RUN_MODE_THINK" && !options.steps);
  }
}
