import { ServiceError } from "./errors.js";
import { onAbort, within } from "./timer.js";

/** A client's calls that run bodies. Closing the client stops them, and waits for them. */
export class Calls {
  private readonly underWay = new Map<AbortController, Promise<unknown>>();
  private closed = false;

  get idle(): boolean {
    return this.underWay.size === 0;
  }

  async run<T>(signal: AbortSignal | undefined, call: (stop: AbortController) => Promise<T>) {
    if (this.closed) throw closedError();
    const stop = new AbortController();
    const forget = onAbort(signal, () => stop.abort(signal!.reason));
    const pending = call(stop);
    this.underWay.set(stop, pending);
    try {
      return await pending;
    } finally {
      forget();
      this.underWay.delete(stop);
    }
  }

  async close(timeoutMs: number): Promise<void> {
    this.closed = true;
    for (const stop of this.underWay.keys()) stop.abort(closedError());
    await Promise.allSettled([within(timeoutMs, Promise.allSettled(this.underWay.values()))]);
  }
}

export function closedError(): ServiceError {
  return new ServiceError("CANCELLED", "the client is closed");
}
