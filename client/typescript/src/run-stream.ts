import type * as grpc from "@grpc/grpc-js";

import type * as api from "./api.js";
import type { ServiceError } from "./errors.js";
import type { RunMethod, Transport } from "./transport.js";

/** One call of Think or ExecuteViaHandle. */
export class RunStream {
  private readonly call: grpc.ClientDuplexStream<api.ThinkRequest, api.ThinkResponse>;
  private messages: api.ServiceMessage[] = [];
  private received = 0;
  private error: ServiceError | undefined;
  private ended = false;
  private listener: (() => void) | undefined;

  constructor(transport: Transport, method: RunMethod) {
    this.call = transport.openRun(method);
    this.call.on("data", ({ message }: api.ThinkResponse) => {
      if (message) this.messages.push(message);
      this.notify();
    });
    this.call.on("error", (error: grpc.ServiceError) => {
      if (error.metadata) this.error ??= transport.error(error); // A failed write has none.
    });
    this.call.on("status", () => {
      this.ended = true;
      this.notify();
    });
  }

  /** A message that cannot be sent shows as the end of the stream. */
  send(message: api.AgentMessage): void {
    if (!this.ended) this.call.write({ message });
  }

  /** Undefined at the end of the stream, or throws its ServiceError. */
  async receive(): Promise<api.ServiceMessage | undefined> {
    while (!this.ready) await new Promise<void>((resolve) => (this.listener = resolve));
    const message = this.messages[this.received++];
    if (this.received >= this.messages.length) [this.messages, this.received] = [[], 0];
    if (!message && this.error) throw this.error;
    return message;
  }

  /** `receive` would not wait. While a body runs, that means the run is over. */
  get ready(): boolean {
    return this.ended || this.messages.length > 0;
  }

  /** Calls `listener` once `ready` turns true, unless `receive` is called first. */
  onReady(listener: () => void): void {
    this.listener = listener;
  }

  /** Ends the call, unless it is over. */
  readonly cancel = (): void => {
    if (!this.ended) this.call.cancel();
  };

  private notify(): void {
    const listener = this.listener;
    this.listener = undefined;
    listener?.();
  }
}
