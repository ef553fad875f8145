import type * as api from "./api.js";
import type { RunStream } from "./run-stream.js";
import { decodeState, type Value } from "./values.js";

/** What a body knows about its step. It comes after the action's arguments. */
export interface Context {
  readonly action: string;
  readonly arguments: readonly string[];
  /** Pass it to whatever the body calls, so that a repeat after a doubt can be recognised. */
  readonly idempotencyKey: string;
  /** What the postcondition expects the body to assign. */
  readonly predicted: Record<string, Value>;
  /**
   * Aborts if the run is cancelled, times out or loses its connection. A body that has taken this
   * signal may then stop early by throwing, which leaves its step in doubt. Returning still means
   * that it did its work.
   */
  readonly signal: AbortSignal;
  /** Set it to keep up to 64 KiB in the step's result. */
  output: Uint8Array | string;
}

export class StepContext implements Context {
  readonly action: string;
  readonly arguments: readonly string[];
  readonly idempotencyKey: string;
  output: Uint8Array | string = "";
  readonly #dispatch: api.RunAction;
  #stream: RunStream | undefined;
  #controller: AbortController | undefined;

  constructor(dispatch: api.RunAction, stream: RunStream) {
    this.action = dispatch.action;
    this.arguments = dispatch.arguments;
    this.idempotencyKey = dispatch.idempotencyKey;
    this.#dispatch = dispatch;
    this.#stream = stream;
  }

  get predicted(): Record<string, Value> {
    return Object.fromEntries(decodeState(this.#dispatch.predicted));
  }

  // Made on demand, as it costs more than all the rest of a step's bookkeeping.
  get signal(): AbortSignal {
    if (!this.#controller) {
      const controller = (this.#controller = new AbortController());
      const abort = () => controller.abort(new Error("the run has ended"));
      if (this.#stream?.ready) abort();
      else this.#stream?.onReady(abort);
    }
    return this.#controller.signal;
  }

  /** The body took the signal, and it has aborted. */
  get sawCancellation(): boolean {
    return this.#controller?.signal.aborted ?? false;
  }

  /** What the body leaves running is no longer the run's to abort. */
  close(): void {
    this.#stream?.onReady(() => {});
    this.#stream = undefined;
  }
}
