import type * as api from "./api.js";
import { ServiceError } from "./errors.js";
import type { MaintainOptions, RunOptions } from "./options.js";
import { readRunResult, type RunResult } from "./results.js";
import type { Session } from "./session.js";
import { startTimer } from "./timer.js";
import { decodeState, type State } from "./values.js";

/** Asking again is harmless when no body ran, so a service that is back is found soon. */
const LONGEST_RECONNECT_PAUSE_MS = 5_000;
const FREE_REPEATS = 3;
const LASTING = new Set([
  "INVALID_ARGUMENT",
  "NOT_FOUND",
  "UNAUTHENTICATED",
  "PERMISSION_DENIED",
  "UNIMPLEMENTED",
  "LIMIT_EXCEEDED",
]);

/** Pauses that double, with jitter so that a fleet of agents drifts apart. */
class Backoff {
  private doublings = 0;

  constructor(
    private readonly first: number,
    private readonly most: number,
  ) {}

  reset(): void {
    this.doublings = 0;
  }

  next(): number {
    return Math.min(this.first * 2 ** this.doublings++, this.most) * (0.8 + 0.2 * Math.random());
  }
}

/** Slows down runs that succeed and are undone at once, as by a service that starts and dies. */
class Repeats {
  private readonly pauses: Backoff;
  private readonly recent = new Set<string>();
  private count = 0;
  private calmSince = 0;

  constructor(
    private readonly quiet: number,
    most: number,
  ) {
    this.pauses = new Backoff(quiet, most);
  }

  /** The pause after a successful run that began at the given time. Usually zero. */
  pauseAfter({ steps }: RunResult, began: number): number {
    if (steps.length === 0) return 0;
    if (began - this.calmSince >= this.quiet) {
      this.recent.clear();
      this.count = 0;
      this.pauses.reset();
    }
    const before = this.recent.size;
    for (const step of steps) this.recent.add(JSON.stringify([step.action, step.arguments]));
    const slowDown = this.recent.size === before && ++this.count > FREE_REPEATS;
    const pause = slowDown ? this.pauses.next() : 0;
    this.calmSince = performance.now() + pause;
    return pause;
  }
}

/** The loop behind `maintain`. */
export class Maintainer {
  private woken = false;
  /** What the watch has brought since `idle` last looked. */
  private readonly seen: State = new Map();
  private watch: { cancel(): void } | undefined;
  /** Has the wait that is under way look again at whether it is over. */
  private recheck = () => {};

  constructor(private readonly session: Session) {}

  readonly wake = (): void => {
    this.woken = true;
    this.recheck();
  };

  async maintain(options: MaintainOptions): Promise<void> {
    const { periodMs = 5_000, backoffMs = 1_000, maxBackoffMs = 60_000, signal } = options;
    if ((options as RunOptions).requestId) throw new TypeError("maintain takes no requestId");
    if (!(Math.min(periodMs, backoffMs, maxBackoffMs) > 0)) {
      throw new RangeError("periodMs, backoffMs and maxBackoffMs must be positive");
    }
    const failures = new Backoff(backoffMs, maxBackoffMs);
    const errors = new Backoff(backoffMs, Math.min(maxBackoffMs, LONGEST_RECONNECT_PAUSE_MS));
    const repeats = new Repeats(backoffMs, maxBackoffMs);
    const stopped = () => signal?.aborted ?? false;
    signal?.addEventListener("abort", this.wake);
    try {
      while (!stopped()) {
        this.woken = false;
        const began = performance.now();
        const result = await this.think(options);
        if (result) errors.reset();
        if (result?.success) failures.reset();
        const failed = !result?.success && this.session.ranBody;
        const pause = result?.success ? repeats.pauseAfter(result, began) : 0;
        if (failed || pause > 0) await this.wait(failed ? failures.next() : pause, stopped);
        else if (!result || !(await this.idle(periodMs))) await this.wait(errors.next(), stopped);
      }
    } finally {
      signal?.removeEventListener("abort", this.wake);
      this.watch?.cancel();
      this.watch = undefined;
    }
  }

  private async think(options: MaintainOptions): Promise<RunResult | undefined> {
    const { onResult = warnOfFailure, onError = warnOfError } = options;
    let raw;
    try {
      raw = await this.session.run("think", options);
    } catch (error) {
      if (options.signal?.aborted) return undefined;
      if (
        !(error instanceof ServiceError) ||
        LASTING.has(error.code) ||
        LASTING.has(error.reason)
      ) {
        throw error;
      }
      await onError(error);
      return undefined;
    }
    const result = readRunResult(raw, this.session.parts.mirror.known);
    await onResult(result);
    return result;
  }

  /** Waits for a reason to think again. False if the watch broke. */
  private async idle(periodMs: number): Promise<boolean> {
    if (this.session.parts.mirror.unplanned) return true;
    this.watch ??= this.openWatch();
    await this.wait(periodMs, () => {
      // The watch also echoes the agent's own reports, which are no news.
      const news = this.session.parts.mirror.isNews(this.seen);
      this.seen.clear();
      return news || this.woken || !this.watch;
    });
    return this.watch !== undefined;
  }

  private wait(milliseconds: number, isOver: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.recheck = () => {};
        resolve();
      };
      const timer = startTimer(milliseconds, end);
      this.recheck = () => isOver() && end();
      this.recheck();
    });
  }

  private openWatch(): { cancel(): void } {
    const { transport, instance } = this.session.parts;
    const watch = transport.watch(instance);
    watch.on("data", ({ state }: api.WatchInstanceResponse) => {
      for (const [name, value] of decodeState(state)) this.seen.set(name, value);
      this.recheck();
    });
    watch.on("error", () => {}); // The next run meets the same error, and tells of it.
    watch.on("status", () => {
      if (this.watch === watch) this.watch = undefined;
      this.recheck();
    });
    return watch;
  }
}

function warnOfFailure(result: RunResult): void {
  if (!result.success) console.warn(`surefoot: ${result.failure}: ${result.message}`);
}

function warnOfError(error: ServiceError): void {
  console.warn(`surefoot: ${error.message}`);
}
