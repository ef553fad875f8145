/** The Work stream, which carries all of a client's runs and subscriptions as channels. */
import * as grpc from "@grpc/grpc-js";

import * as api from "./api.js";
import { ServiceError } from "./errors.js";
import type { Transport } from "./transport.js";

/** In a packet of its own, this is the service's limit. */
const MOST_FRAME_BYTES = (8 << 20) - 32;
const FULL_PACKET_BYTES = 1_000_000;
const HEARTBEAT_MS = 5_000;
const SILENCE_MS = 25_000;
/** An open stream keeps the process alive, so an idle one must close soon. */
const LINGER_MS = 100;
/** Proxies cut a stream at a minute or a MiB. Past half of that, new channels get a new stream. */
const FRESH_MS = 30_000;
const FRESH_BYTES = 512 << 10;

/** Encoded messages join by concatenation, so a packet is its one-frame packets end to end. */
const OPENING = api.WorkRequest.encode({
  frames: [],
  silenceLimit: { seconds: BigInt(SILENCE_MS / 1000), nanos: 0 },
}).finish();

export type Frame = Partial<Omit<api.AgentFrame, "channel">>;

export interface Received extends api.ServiceFrame {
  /** The channel that an assignment opens. */
  assigned?: Channel;
}

/** A run or a subscription. */
export class Channel {
  ended = false;
  error: ServiceError | undefined;
  /** It ended only because its stream did. */
  cut = false;
  onEnd: (() => void) | undefined;
  /** The latest word to a body that it should stop. It passes the inbox, which is unread then. */
  stopAction: api.StopAction | undefined;
  onStopAction: (() => void) | undefined;
  /** Called when its replica gives out no more work on this stream. */
  onGoAway: (() => void) | undefined;
  private inbox: Received[] = [];
  private taken = 0;
  private answered = false;
  private left = false;
  private reader: (() => void) | undefined;
  private readonly opened = performance.now();

  constructor(
    private readonly stream: Stream,
    private readonly id: bigint,
  ) {}

  /** It worked for a while, so whatever ended it is a new outage. */
  get lasted(): boolean {
    return this.answered && performance.now() > this.opened + 1000;
  }

  send(frame: Frame): void {
    if (this.ended) return;
    const frames = [{ mode: "RUN_MODE_UNSPECIFIED" as const, ...frame, channel: this.id }];
    const bytes = api.WorkRequest.encode({ frames, silenceLimit: undefined }).finish();
    if (bytes.length <= MOST_FRAME_BYTES) return this.stream.send(bytes);
    // It would end every other channel too.
    this.abort(new ServiceError("RESOURCE_EXHAUSTED", "a report is over 8 MiB", "LIMIT_EXCEEDED"));
  }

  /** Undefined at the end, unless that was an error. */
  async receive(): Promise<Received | undefined> {
    if (this.inbox.length === 0 && !this.ended) await new Promise<void>((r) => (this.reader = r));
    const frame = this.inbox[this.taken++];
    if (this.taken >= this.inbox.length) [this.inbox, this.taken] = [[], 0];
    if (!frame && this.error) throw this.error;
    return frame;
  }

  /** Asks the service to end it. */
  leave(reason = ""): void {
    if (!this.left) this.send({ leave: { reason } });
    this.left = true;
  }

  /** Ends it without waiting for the service, and gives back the assignments that are unread. */
  abort(error?: ServiceError): void {
    for (const frame of this.inbox.slice(this.taken)) frame.assigned?.abort();
    if (this.ended) return;
    this.leave();
    this.end(error ?? new ServiceError("CANCELLED", "the run was stopped"));
  }

  deliver(frame: Received): void {
    if (frame.message?.stopAction) {
      this.stopAction = frame.message.stopAction;
      return this.onStopAction?.();
    }
    this.answered = true;
    this.inbox.push(frame);
    this.reader?.();
  }

  end(error: ServiceError | undefined, cut = false): void {
    [this.ended, this.error, this.cut] = [true, error, cut];
    this.stream.forget(this.id);
    this.onEnd?.();
    this.reader?.();
  }
}

/** One call of Work. It closes when it has been without channels for a moment. */
class Stream {
  private readonly call: grpc.ClientDuplexStream<Uint8Array[], api.WorkResponse>;
  private readonly channels = new Map<bigint, Channel>();
  private readonly opened = performance.now();
  private readonly ticker = setInterval(() => this.tick(), 1000).unref();
  private readonly linger = setTimeout(() => this.closeIfIdle(), LINGER_MS).unref();
  private outbox: Uint8Array[] = [];
  private outboxBytes = 0;
  private bytesSent = 0;
  private lastId = 0n;
  private fresh = true;
  private heard = this.opened;
  private sent = this.opened;
  private ticked = this.opened;
  private trouble = "";

  constructor(private readonly transport: Transport) {
    const connection = transport.connection();
    let failure: ServiceError | undefined;
    this.call = transport.openWork(connection);
    this.call.on("data", ({ frames, goAway }: api.WorkResponse) => {
      this.heard = performance.now();
      if (goAway) transport.retire(connection);
      this.fresh &&= !goAway;
      for (const frame of frames) this.deliver(frame);
      if (goAway) for (const channel of this.channels.values()) channel.onGoAway?.();
    });
    this.call.on("error", (error: grpc.ServiceError) => {
      if (error.metadata) failure ??= transport.error(error); // A failed write has none.
    });
    this.call.on("status", () => {
      if (this.channels.size > 0) transport.retire(connection);
      // Packets that came before the status may not have been read yet.
      setImmediate(() => this.end(failure));
    });
    this.send(OPENING);
  }

  get takesChannels(): boolean {
    return this.fresh && this.bytesSent < FRESH_BYTES && performance.now() < this.opened + FRESH_MS;
  }

  open(frame: Frame): Channel {
    const channel = new Channel(this, ++this.lastId);
    this.channels.set(this.lastId, channel);
    channel.send(frame);
    return channel;
  }

  forget(id: bigint): void {
    this.channels.delete(id);
    if (this.channels.size === 0) this.linger.refresh();
  }

  send(bytes: Uint8Array): void {
    if (this.outboxBytes + bytes.length > FULL_PACKET_BYTES) this.flush();
    if (this.outbox.push(bytes) === 1) process.nextTick(() => this.flush());
    this.outboxBytes += bytes.length;
  }

  private flush(): void {
    if (this.outbox.length > 0 && this.call.writable) this.call.write(this.outbox);
    this.bytesSent += this.outboxBytes + 8;
    [this.outbox, this.outboxBytes, this.sent] = [[], 0, performance.now()];
  }

  private deliver(frame: Received): void {
    const { channel: id, assignment, end } = frame;
    const receiver = this.channels.get(assignment?.subscription ?? id);
    if (assignment) {
      this.channels.set(id, (frame.assigned = new Channel(this, id)));
      if (!receiver) frame.assigned.abort();
    }
    if (end) receiver?.end(errorOf(end));
    else receiver?.deliver(frame);
  }

  private closeIfIdle(): void {
    if (this.channels.size > 0) return;
    this.fresh = false;
    this.flush();
    this.call.end();
  }

  private tick(): void {
    this.noticeLag();
    if (this.ticked - this.sent >= HEARTBEAT_MS) this.send(new Uint8Array());
    if (this.ticked - this.heard <= SILENCE_MS) return;
    this.trouble = `no answer from ${this.transport.address}: it was silent for ${SILENCE_MS / 1000} s`;
    this.call.cancel();
  }

  private noticeLag(): void {
    const lag = performance.now() - this.ticked;
    this.ticked += lag;
    if (lag > HEARTBEAT_MS) this.heard = this.ticked; // The silence was ours.
    if (lag < SILENCE_MS - HEARTBEAT_MS) return;
    const blocked = `the event loop was blocked for ${Math.round(lag / 1000)} s`;
    this.trouble = `${blocked}, so the service took this process for frozen`;
  }

  private end(failure: ServiceError | undefined): void {
    this.fresh = false;
    this.noticeLag();
    clearInterval(this.ticker);
    let error = failure;
    // With that reason, the service has cut the stream as a proxy might have.
    if (!failure || failure.reason === "RUN_INTERRUPTED" || (this.trouble && !failure.reason)) {
      const ended =
        failure?.message ?? `no answer from ${this.transport.address}: the stream ended`;
      error = new ServiceError("UNAVAILABLE", this.trouble || ended);
    }
    for (const channel of this.channels.values()) channel.end(error, true);
    clearTimeout(this.linger);
  }
}

/** Opens channels, and a stream for them when there is no fresh one. */
export class Work {
  private stream: Stream | undefined;

  constructor(readonly transport: Transport) {}

  open(frame: Frame): Channel {
    if (!this.stream?.takesChannels) this.stream = new Stream(this.transport);
    return this.stream.open(frame);
  }
}

function errorOf({ code, message, error }: api.ChannelEnd): ServiceError | undefined {
  if (code === 0) return undefined;
  const metadata = Object.fromEntries(error?.metadata ?? []);
  return new ServiceError(grpc.status[code] ?? "UNKNOWN", message, error?.reason, metadata);
}
