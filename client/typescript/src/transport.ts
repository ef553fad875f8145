import { readFileSync } from "node:fs";

import * as grpc from "@grpc/grpc-js";

import * as api from "./api.js";
import { ServiceError } from "./errors.js";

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
  /** For each unary call, and for the service to come back for a result. 10 seconds by default. */
  timeoutMs?: number;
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

function readPem(path: string | undefined): Buffer | null {
  const pem = path ? readFileSync(path) : null;
  // An empty authority would silently mean the system's.
  if (pem?.length === 0) throw new Error(`${path} is empty`);
  return pem;
}

function credentials(options: ConnectOptions): grpc.ChannelCredentials {
  const environment = options.tls === false ? {} : process.env;
  const ca = readPem(options.tlsCa ?? environment.SUREFOOT_TLS_CA);
  const cert = readPem(options.tlsCert ?? environment.SUREFOOT_CLIENT_CERT);
  const key = readPem(options.tlsKey ?? environment.SUREFOOT_CLIENT_KEY);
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

/** The service's calls, over one gRPC channel. */
export class Transport {
  private readonly address: string;
  private readonly token: string;
  private readonly timeoutMs: number;
  private readonly client: grpc.Client;

  constructor(options: ConnectOptions) {
    this.address = options.address || process.env.SUREFOOT_SERVER || "127.0.0.1:50051";
    this.token = (options.token ?? process.env.SUREFOOT_TOKEN ?? "").trim();
    if (/[^!-~]/.test(this.token))
      throw new Error("a token must be printable ASCII, with no spaces");
    this.timeoutMs = options.timeoutMs ?? 10_000;
    this.client = new grpc.Client(this.address, credentials(options), CHANNEL_OPTIONS);
  }

  /** A patient call waits for a service that is down. */
  call<M extends api.UnaryMethod>(
    name: M,
    request: api.Request<M>,
    patient = false,
  ): Promise<api.Response<M>> {
    return new Promise((resolve, reject) => {
      const service = api.services.find(({ methods }) => name in methods);
      if (!service) throw new RangeError(`the service has no call named ${name}`);
      const method = Reflect.get(service.methods, name) as Method<unknown, api.Response<M>> & {
        requestType: { fromPartial(partial: unknown): unknown };
      };
      this.client.makeUnaryRequest(
        ...describe(service, method),
        method.requestType.fromPartial(request),
        this.metadata(patient),
        { deadline: Date.now() + this.timeoutMs },
        (error, response) => (error ? reject(this.error(error)) : resolve(response!)),
      );
    });
  }

  async plan(request: api.PlanRequest, signal?: AbortSignal): Promise<api.Plan> {
    signal?.throwIfAborted();
    const service = api.PlannerServiceDefinition;
    const method = describe(service, service.methods.plan);
    const call = this.client.makeServerStreamRequest(...method, request, this.metadata());
    const cancel = () => call.cancel();
    signal?.addEventListener("abort", cancel);
    try {
      const responses = (await call.toArray()) as api.PlanResponse[];
      const steps = responses.flatMap((response) => response.step ?? []);
      return api.Plan.fromPartial({ ...responses.at(-1)?.summary, steps });
    } catch (error) {
      signal?.throwIfAborted();
      throw this.error(error as grpc.ServiceError);
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Both RPCs' envelopes have the same wire format. */
  openRun(name: RunMethod): grpc.ClientDuplexStream<api.ThinkRequest, api.ThinkResponse> {
    const service = api.PlannerServiceDefinition;
    const method = describe<api.ThinkRequest, api.ThinkResponse>(service, service.methods[name]);
    return this.client.makeBidiStreamRequest(...method, this.metadata());
  }

  watch(name: string): grpc.ClientReadableStream<unknown> {
    const service = api.InstanceServiceDefinition;
    const method = describe(service, service.methods.watchInstance);
    return this.client.makeServerStreamRequest(...method, { name }, this.metadata());
  }

  close(): void {
    this.client.close();
  }

  error(error: grpc.ServiceError): ServiceError {
    const [bytes] = error.metadata.get("grpc-status-details-bin");
    const details = bytes instanceof Buffer ? api.ErrorDetails.decode(bytes).details : [];
    const found = details.find(({ typeUrl }) => typeUrl.endsWith("/google.rpc.ErrorInfo"));
    const { reason, metadata } = api.ErrorInfo.decode(found?.value ?? new Uint8Array());
    const code = grpc.status[error.code];
    const silent = !reason && (code === "UNAVAILABLE" || code === "DEADLINE_EXCEEDED");
    const message = silent ? `no answer from ${this.address}: ${error.details}` : error.details;
    return new ServiceError(code, message, reason, Object.fromEntries(metadata));
  }

  private metadata(waitForReady = false): grpc.Metadata {
    const metadata = new grpc.Metadata({ waitForReady });
    if (this.token) metadata.set("authorization", `Bearer ${this.token}`);
    return metadata;
  }
}

export type RunMethod = "think" | "executeViaHandle";
