import type * as api from "./api.js";
import { decodeState, type Value } from "./values.js";

/** What a body knows about its step. It comes after the action's arguments. */
export interface Context {
  readonly instance: string;
  readonly runId: string;
  readonly action: string;
  readonly arguments: readonly string[];
  /** Pass it to whatever the body calls, so that a repeat can be recognised. */
  readonly idempotencyKey: string;
  /** What the postcondition expects the body to assign. */
  readonly predicted: Record<string, Value>;
  /**
   * Aborts if the run is cancelled or stopped, or times out; or if the service is out of reach for
   * good. A body that has taken this signal may then stop early by throwing, which leaves its step
   * in doubt. Returning still means that it did its work.
   *
   * For an interruptible body it also aborts when a critical goal opens. If the body then throws,
   * or returns with its work undone, its step is STOPPED.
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
  /** The reason, once it is. */
  #cancelled: string | undefined;
  #controller: AbortController | undefined;

  constructor(
    dispatch: api.RunAction,
    readonly instance: string,
    readonly runId: string,
  ) {
    this.action = dispatch.action;
    this.arguments = dispatch.arguments;
    this.idempotencyKey = dispatch.idempotencyKey;
    this.#dispatch = dispatch;
  }

  get predicted(): Record<string, Value> {
    return Object.fromEntries(decodeState(this.#dispatch.predicted));
  }

  // Made on demand, as it costs more than all the rest of a step's bookkeeping.
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#cancelled) this.cancel();
    return this.#controller.signal;
  }

  /** The body took the signal, and it has aborted. */
  get sawCancellation(): boolean {
    return this.#controller?.signal.aborted ?? false;
  }

  cancel(reason = "the run has ended"): void {
    this.#cancelled ??= reason;
    this.#controller?.abort(new Error(this.#cancelled));
  }
}
