import type { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";

import * as grpc from "@grpc/grpc-js";

import * as api from "./api.js";
import { closedError } from "./calls.js";
import { hasReason, isOutage, ServiceError } from "./errors.js";
import { Backoff, onAbort, sleep } from "./timer.js";

/** What is left out comes from the environment variable named beside it. Empty means none. */
export interface ConnectOptions {
  /** SUREFOOT_SERVER, or else 127.0.0.1:50051. */
  address?: string;
  /** SUREFOOT_TOKEN. */
  token?: string;
  /** SUREFOOT_TLS_CA. This and the next two name PEM files, and any of them turns TLS on. */
  tlsCa?: string;
  /** SUREFOOT_CLIENT_CERT. */
  tlsCert?: string;
  /** SUREFOOT_CLIENT_KEY. */
  tlsKey?: string;
  /** Use TLS even with no file: trust the system's authorities. False ignores the variables. */
  tls?: boolean;
  /** For each unary call, and for the service to come back after an outage. 10 seconds by default. */
  timeoutMs?: number;
}

export interface CallOptions {
  /** Make it again after any outage, and not only after a stopping replica's refusal. */
  patient?: boolean;
  /** How much longer than the timeout it may take. */
  extraMs?: number;
  signal?: AbortSignal;
}

interface Method<Request, Response> {
  name: string;
  requestType: { encode(message: Request): { finish(): Uint8Array } };
  responseType: { decode(bytes: Uint8Array): Response };
}

const CHANNEL_OPTIONS = {
  "grpc.max_receive_message_length": -1,
  "grpc.enable_retries": 0,
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 20_000,
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 2_000,
  "grpc.use_local_subchannel_pool": 1,
};
const LOOPBACK = /^(\w+:\/*)?(localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|::1)(:\d+)?$/i;

function readPem(path: string | undefined): Buffer | null {
  const pem = path ? readFileSync(path) : null;
  // An empty authority would silently mean the system's.
  if (pem?.length === 0) throw new Error(`${path} is empty`);
  return pem;
}

function credentials(options: ConnectOptions): grpc.ChannelCredentials {
  const variable = (name: string) => {
    if (options.tls === false) return undefined;
    // As from an empty Secret. It must not quietly turn TLS off.
    if (process.env[name] === "") throw new Error(`${name} is set and empty`);
    return process.env[name];
  };
  const ca = readPem(options.tlsCa ?? variable("SUREFOOT_TLS_CA"));
  const cert = readPem(options.tlsCert ?? variable("SUREFOOT_CLIENT_CERT"));
  const key = readPem(options.tlsKey ?? variable("SUREFOOT_CLIENT_KEY"));
  if (!cert !== !key) throw new Error("a TLS certificate and its key must be given together");
  return options.tls || ca || cert
    ? grpc.credentials.createSsl(ca, key, cert)
    : grpc.credentials.createInsecure();
}

/** The first three arguments of each of grpc-js's ways to make a call. */
function describe<Request, Response>(
  service: { fullName: string },
  method: Method<Request, Response>,
) {
  const serialize = (request: Request) => {
    const bytes = method.requestType.encode(request).finish();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  };
  const deserialize = (bytes: Buffer) => method.responseType.decode(bytes);
  return [`/${service.fullName}/${method.name}`, serialize, deserialize] as const;
}

/** The service's calls, over one connection at a time. */
export class Transport {
  readonly address: string;
  readonly timeoutMs: number;
  private readonly token: string;
  private readonly credentials: grpc.ChannelCredentials;
  private readonly underWay = new Set<grpc.Call>();
  private current: grpc.Client | undefined;
  private closed = false;

  constructor(options: ConnectOptions) {
    this.address = options.address || process.env.SUREFOOT_SERVER || "127.0.0.1:50051";
    this.token = (options.token ?? process.env.SUREFOOT_TOKEN ?? "").trim();
    if (/[^!-~]/.test(this.token))
      throw new Error("a token must be printable ASCII, with no spaces");
    this.timeoutMs = options.timeoutMs ?? 10_000;
    this.credentials = credentials(options);
  }

  connection(): grpc.Client {
    if (this.closed) throw closedError();
    return (this.current ??= new grpc.Client(this.address, this.credentials, {
      ...CHANNEL_OPTIONS,
      "grpc.enable_http_proxy": Number(!LOOPBACK.test(this.address)), // A proxy's is not ours.
    }));
  }

  /**
   * Later calls get a new connection, which a balancer may give to another replica. Those that have
   * begun go on.
   */
  retire(connection: grpc.Client): void {
    if (connection !== this.current) return;
    this.current = undefined;
    connection.close();
  }

  async call<M extends api.UnaryMethod>(
    name: M,
    request: api.Request<M>,
    { patient, extraMs = 0, signal }: CallOptions = {},
  ): Promise<api.Response<M>> {
    const pauses = new Backoff();
    for (let deadline; ;) {
      const began = performance.now();
      try {
        return await this.callOnce(name, request, this.timeoutMs + extraMs, signal);
      } catch (error) {
        signal?.throwIfAborted();
        const passing = isOutage(error) || hasReason(error, "OVERLOADED");
        const again = patient ? passing : hasReason(error, "SHUTTING_DOWN");
        deadline ??= Math.min(began + extraMs, performance.now()) + this.timeoutMs;
        if (!again || performance.now() >= deadline) throw error;
      }
      await sleep(pauses.next(), signal);
    }
  }

  async plan(request: api.PlanRequest, signal?: AbortSignal): Promise<api.Plan> {
    signal?.throwIfAborted();
    const service = api.PlannerServiceDefinition;
    const method = describe(service, service.methods.plan);
    const connection = this.connection();
    const call = connection.makeServerStreamRequest(...method, request, this.metadata());
    try {
      const responses = (await this.track(call, signal).toArray()) as api.PlanResponse[];
      const steps = responses.flatMap((response) => response.step ?? []);
      return api.Plan.fromPartial({ ...responses.at(-1)?.summary, steps });
    } catch (error) {
      signal?.throwIfAborted();
      throw this.failed(connection, error as grpc.ServiceError);
    }
  }

  /** Each request is the parts of one encoded packet. */
  openWork(connection: grpc.Client): grpc.ClientDuplexStream<Uint8Array[], api.WorkResponse> {
    const service = api.PlannerServiceDefinition;
    const [path, , decode] = describe(service, service.methods.work);
    const join = (parts: Uint8Array[]) => Buffer.concat(parts);
    return this.track(connection.makeBidiStreamRequest(path, join, decode, this.metadata()));
  }

  close(): void {
    this.closed = true;
    for (const call of this.underWay) call.cancel();
    this.current?.close();
  }

  error(error: grpc.ServiceError): ServiceError {
    const [bytes] = error.metadata.get("grpc-status-details-bin");
    const details = bytes instanceof Buffer ? api.ErrorDetails.decode(bytes).details : [];
    const found = details.find(({ typeUrl }) => typeUrl.endsWith("/google.rpc.ErrorInfo"));
    const { reason, metadata } = api.ErrorInfo.decode(found?.value ?? new Uint8Array());
    if (this.closed) return closedError();
    // As for a call that crosses a GOAWAY. Callers that have cancelled do not use this error.
    const dropped = !reason && error.code === grpc.status.CANCELLED;
    const code = dropped ? "UNAVAILABLE" : grpc.status[error.code];
    const silent = !reason && code !== "RESOURCE_EXHAUSTED";
    const message = silent ? `no answer from ${this.address}: ${error.details}` : error.details;
    return new ServiceError(code, message, reason, Object.fromEntries(metadata));
  }

  private callOnce<M extends api.UnaryMethod>(
    name: M,
    request: api.Request<M>,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<api.Response<M>> {
    return new Promise((resolve, reject) => {
      const service = api.services.find(({ methods }) => name in methods);
      if (!service) throw new RangeError(`the service has no call named ${name}`);
      const method = Reflect.get(service.methods, name) as Method<unknown, api.Response<M>> & {
        requestType: { fromPartial(partial: unknown): unknown };
      };
      const connection = this.connection();
      const call = connection.makeUnaryRequest(
        ...describe(service, method),
        method.requestType.fromPartial(request),
        this.metadata(),
        { deadline: Date.now() + timeoutMs },
        (error, response) => (error ? reject(this.failed(connection, error)) : resolve(response!)),
      );
      this.track(call, signal);
    });
  }

  /** Has the signal, or closing, cancel the call. */
  private track<C extends grpc.Call>(call: C, signal?: AbortSignal): C {
    const forget = onAbort(signal, () => call.cancel());
    this.underWay.add(call);
    (call as EventEmitter).on("status", () => {
      forget();
      this.underWay.delete(call);
    });
    return call;
  }

  private failed(connection: grpc.Client, failure: grpc.ServiceError): ServiceError {
    const error = this.error(failure);
    if (isOutage(error)) this.retire(connection);
    return error;
  }

  private metadata(): grpc.Metadata {
    const metadata = new grpc.Metadata();
    if (this.token) metadata.set("authorization", `Bearer ${this.token}`);
    return metadata;
  }
}
