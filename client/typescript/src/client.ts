import { Agent } from "./agent.js";
import type * as api from "./api.js";
import { attach, binderFor, storeRole } from "./attach.js";
import { Calls } from "./calls.js";
import { hasReason, ServiceError } from "./errors.js";
import { encodeObjects, type Objects } from "./objects.js";
import { type AttachOptions, encodeFilter, type Filter, type ServeOptions } from "./options.js";
import { type Instance, readInstance } from "./results.js";
import type { Role } from "./role.js";
import { deferringSignals } from "./signals.js";
import { type ConnectOptions, Transport } from "./transport.js";
import { encodeDuration, encodeState, type Value } from "./values.js";
import { Work } from "./work.js";
import { Worker } from "./worker.js";

/** Proxies cut calls that are silent for long. */
const LONGEST_POLL_MS = 20_000;
const PATIENT = { patient: true };

/** A connection to the service, which any number of agents and workers may share. */
export class Client {
  readonly #transport: Transport;
  readonly #work: Work;
  readonly #calls = new Calls();

  constructor(options: ConnectOptions = {}) {
    this.#transport = new Transport(options);
    this.#work = new Work(this.#transport);
  }

  /** Creates the instance from the object's fields or, if it exists, loads the fields from it. */
  async attach<T extends object>(subject: T, options: AttachOptions<NoInfer<T>>): Promise<Agent> {
    return new Agent(await attach(this.#work, subject, options), this.#calls);
  }

  /**
   * Works on the role's instances as the service hands them out, each on a fresh object. After the
   * signal, SIGTERM or Ctrl-C, it lets the bodies that are running finish, and resolves. It rejects
   * only with an error that trying again would not mend.
   */
  serve<T extends object>(make: () => T, options: ServeOptions<NoInfer<T>>): Promise<void> {
    return this.#calls.run(options.signal, async (stop) => {
      const { concurrency = 1 } = options;
      if (!Number.isInteger(concurrency) || concurrency < 1) {
        throw new RangeError("concurrency must be a whole number, and at least 1");
      }
      const stored = await storeRole(this.#transport, make(), options, true);
      const worker = new Worker(this.#work, make, binderFor(options), stored, options);
      await deferringSignals(
        () => stop.abort(),
        () => worker.serve(stop.signal),
      );
    });
  }

  /**
   * Creates an instance for workers to serve. If it exists, it is returned as it is. Given a whole
   * role, this also stores it if the service has none of that name.
   */
  async start<T>(
    role: string | Role<T>,
    instance: string,
    state: Record<string, Value> = {},
    options: { objects?: Objects } = {},
  ): Promise<Instance> {
    if (!instance) throw new TypeError("give the instance a name, which makes a repeat safe");
    const request = {
      name: instance,
      role: typeof role === "string" ? role : role.message.name,
      state: encodeState(Object.entries(state)),
      objects: encodeObjects(options.objects),
      keepExisting: true,
    };
    const create = () => this.#transport.call("createInstance", request, PATIENT);
    const created = await create().catch(async (error: unknown) => {
      if (typeof role === "string" || !hasReason(error, "ROLE_NOT_FOUND")) throw error;
      await this.#transport.call("putRole", { role: role.message, refuseEarlier: true }, PATIENT);
      return create();
    });
    return readInstance(created.instance!);
  }

  /** Waits until the instance is neither READY nor RUNNING, or rejects with DEADLINE_EXCEEDED. */
  async wait(
    instance: string,
    { timeoutMs = Infinity, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
  ): Promise<Instance> {
    for (const deadline = performance.now() + timeoutMs; ;) {
      const extraMs = Math.min(Math.max(deadline - performance.now(), 1), LONGEST_POLL_MS);
      const request = { name: instance, timeout: encodeDuration(extraMs) };
      const how = { patient: true, extraMs, signal };
      const found = readInstance(
        (await this.#transport.call("waitInstance", request, how)).instance!,
      );
      if (found.status !== "READY" && found.status !== "RUNNING") return found;
      if (performance.now() >= deadline) {
        throw new ServiceError("DEADLINE_EXCEEDED", `${instance} is still ${found.status}`);
      }
    }
  }

  async get(instance: string): Promise<Instance> {
    const found = await this.#transport.call("getInstance", { name: instance }, PATIENT);
    return readInstance(found.instance!);
  }

  /** The instances that match, without their state. */
  async list({ limit = Infinity, ...filter }: Filter & { limit?: number } = {}): Promise<
    Instance[]
  > {
    const found: Instance[] = [];
    for (let pageToken = ""; found.length < limit;) {
      const pageSize = Math.min(1000, limit - found.length);
      const request = { ...encodeFilter(filter), pageSize, pageToken };
      const page = await this.#transport.call("listInstances", request, PATIENT);
      found.push(...page.instances.map(readInstance));
      if (!(pageToken = page.nextPageToken)) break;
    }
    return found;
  }

  /**
   * Takes back the give-ups of one instance, or of those that match: by default, the STUCK. Gives
   * their names.
   */
  async retry(which: string | Filter): Promise<string[]> {
    if (typeof which === "string") return (await this.call("retryInstance", { name: which })).names;
    const names = [];
    let pageToken = "";
    do {
      const page = await this.call("retryInstance", {
        filter: { ...encodeFilter(which), pageToken },
      });
      names.push(...page.names);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return names;
  }

  /** Adds objects, reports values such as an approval, and removes objects: all or nothing. */
  async update(
    instance: string,
    state: Record<string, Value>,
    options: { objects?: Objects; removeObjects?: readonly string[] } = {},
  ): Promise<void> {
    await this.call("updateInstance", {
      name: instance,
      state: encodeState(Object.entries(state)),
      objects: encodeObjects(options.objects),
      removeObjects: options.removeObjects?.slice(),
    });
  }

  /** Makes any of the service's unary calls, such as `call("cancelRun", { runId })`. */
  call<M extends api.UnaryMethod>(method: M, request: api.Request<M>): Promise<api.Response<M>> {
    return this.#transport.call(method, request);
  }

  /** Stops every call that is under way. Bodies have `timeoutMs` to end, before it disconnects. */
  close(): void {
    const stopped = this.#calls.close(this.#transport.timeoutMs);
    if (this.#calls.idle) this.#transport.close();
    else void stopped.then(() => this.#transport.close());
  }
}

/** It does not wait for the service: the first call finds out whether it is there. */
export function connect(options: ConnectOptions = {}): Client {
  return new Client(options);
}
