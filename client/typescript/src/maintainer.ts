import { hasReason, isLasting, ServiceError } from "./errors.js";
import type { MaintainOptions, RunOptions } from "./options.js";
import type { RunResult } from "./results.js";
import type { Session } from "./session.js";
import { Backoff, onAbort, sleep } from "./timer.js";
import { encodeDuration } from "./values.js";
import type { Channel } from "./work.js";

/** The loop behind `maintain`. The service says when each run is due. */
export class Maintainer {
  private subscription: Channel | undefined;

  constructor(private readonly session: Session) {}

  wake(): void {
    this.subscription?.send({ wake: {} });
  }

  async maintain(options: MaintainOptions): Promise<void> {
    const { periodMs, backoffMs, maxBackoffMs, signal, onError = warnOfError } = options;
    if ((options as RunOptions).requestId) throw new TypeError("maintain takes no requestId");
    if (![periodMs, backoffMs, maxBackoffMs].every((time = 1) => time > 0)) {
      throw new RangeError("periodMs, backoffMs and maxBackoffMs must be positive");
    }
    const { work, instance } = this.session.parts;
    const maintain = {
      instance,
      period: encodeDuration(periodMs),
      backoff: encodeDuration(backoffMs),
      maxBackoff: encodeDuration(maxBackoffMs),
    };
    for (const pauses = new Backoff(); !signal?.aborted;) {
      const subscription = (this.subscription = work.open({ maintain }));
      const forget = onAbort(signal, () => subscription.abort());
      try {
        for (let frame; (frame = await subscription.receive());) {
          if (frame.assigned?.ended === false) await this.think(frame.assigned, options);
        }
      } catch (error) {
        if (signal?.aborted || hasReason(error, "INSTANCE_FINISHED")) return;
        if (!(error instanceof ServiceError) || isLasting(error)) throw error;
        const pause = pauses.next(subscription.lasted);
        // An outage that the first try mends is not worth telling.
        if (pause > 0) await onError(error);
        await sleep(pause, signal);
      } finally {
        forget();
        subscription.abort();
      }
    }
  }

  private async think(channel: Channel, options: MaintainOptions): Promise<void> {
    const { onResult = warnOfFailure, onError = warnOfError } = options;
    let raw;
    try {
      raw = await this.session.run(channel, options);
    } catch (error) {
      if (options.signal?.aborted || hasReason(error, "INSTANCE_FINISHED")) throw error;
      if (!(error instanceof ServiceError) || isLasting(error)) throw error;
      channel.abort();
      return void (await onError(error));
    } finally {
      channel.abort();
    }
    await onResult(this.session.read(raw));
  }
}

export function warnOfFailure({ instance, failure, message }: RunResult): void {
  if (!failure || failure === "WAITING") return;
  console.warn(`surefoot: ${instance}: ${failure}: ${message}`);
}

export function warnOfError(error: ServiceError): void {
  console.warn(`surefoot: ${error.message}`);
}
