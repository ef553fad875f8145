/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for any time, even an infinite one. */
export function startTimer(milliseconds: number, callback: () => void): NodeJS.Timeout {
  return setTimeout(callback, Math.min(milliseconds, LONGEST_TIMER_MS));
}

/** Rejects if `pending` is a promise that takes longer than that. */
export function within(milliseconds: number, pending: unknown): unknown {
  if (!(pending instanceof Promise)) return pending;
  return new Promise((resolve, reject) => {
    const timer = startTimer(milliseconds, () => reject(new Error(`took over ${milliseconds} ms`)));
    void pending.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Calls `listener` once the signal has aborted, at once if it already has. Gives how to undo that. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener("abort", listener);
  return () => signal?.removeEventListener("abort", listener);
}

/** Ends early, and without an error, when the signal aborts. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer, forget;
  await new Promise<void>((resolve) => {
    timer = startTimer(milliseconds, resolve);
    forget = onAbort(signal, resolve);
  });
  clearTimeout(timer);
  (forget as (() => void) | undefined)?.();
}

/** Pauses that double, with jitter so that a fleet of agents drifts apart. */
export class Backoff {
  private pauseMs = 0;

  /** Zero the first time, and after a try that worked for a while: another replica may answer. */
  next(worked = false): number {
    const pause = worked ? 0 : this.pauseMs;
    this.pauseMs = Math.min(2 * pause || 50, 1000);
    return pause * (0.8 + 0.2 * Math.random());
  }
}
