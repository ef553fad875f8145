import { readFile } from "node:fs/promises";

import { Agent } from "./agent.js";
import type * as api from "./api.js";
import { Binding } from "./binding.js";
import { BindingError, ServiceError } from "./errors.js";
import { Mirror } from "./mirror.js";
import { encodeObjects } from "./objects.js";
import type { AttachOptions } from "./options.js";
import { bigintsOf } from "./role.js";
import { Session } from "./session.js";
import { type ConnectOptions, Transport } from "./transport.js";
import { encodeState, type Value } from "./values.js";

/** A connection to the service, which any number of agents may share. */
export class Client {
  readonly #transport: Transport;

  constructor(options: ConnectOptions = {}) {
    this.#transport = new Transport(options);
  }

  /** Creates the instance from the object's fields or, if it exists, loads the fields from it. */
  async attach<T extends object>(subject: T, options: AttachOptions<NoInfer<T>>): Promise<Agent> {
    const bigints = "role" in options ? bigintsOf(options.role) : [];
    const bind = (role: api.Role) => new Binding(subject, role, bigints, options.sensorTimeoutMs);
    const role = await this.#storeRole(options, bind);
    const binding = bind(role);
    const mirror = new Mirror(role, binding);
    const [instance, created] = await this.#createOrGet({
      name: options.instance,
      role: role.name,
      state: mirror.encode(mirror.takeInitial()),
      objects: encodeObjects(options.objects),
    });
    if (instance.role !== role.name) {
      const { name } = instance;
      throw new BindingError(
        `the instance ${name} has the role ${instance.role}, not ${role.name}`,
      );
    }
    mirror.load(instance);
    const parts = { transport: this.#transport, binding, mirror, instance: instance.name };
    const session = new Session(parts, instance.etag, options.onDoubt);
    if (options.objects && !created) await session.addObjects(options.objects);
    return new Agent(session);
  }

  /** Reports values from outside the agent, such as an approval. */
  async update(instance: string, state: Record<string, Value>): Promise<void> {
    await this.call("updateInstance", {
      name: instance,
      state: encodeState(Object.entries(state)),
    });
  }

  /** Makes any of the service's unary calls, such as `call("cancelRun", { runId })`. */
  call<M extends api.UnaryMethod>(method: M, request: api.Request<M>): Promise<api.Response<M>> {
    return this.#transport.call(method, request);
  }

  close(): void {
    this.#transport.close();
  }

  async #storeRole<T>(
    options: AttachOptions<T>,
    check: (role: api.Role) => unknown,
  ): Promise<api.Role> {
    if ("roleName" in options) {
      return (await this.call("getRole", { name: options.roleName })).stored!.role!;
    }
    let definition;
    if ("roleFile" in options) {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(
        await readFile(options.roleFile),
      );
      definition = { source: { filename: String(options.roleFile), text } };
    } else if ("role" in options) {
      definition = { role: options.role.message };
    } else {
      throw new TypeError("give a role, a roleFile or a roleName");
    }
    // Storing a role changes it for every agent, so one that cannot be bound is not stored.
    const { valid, role } = await this.call("validateRole", definition);
    if (valid) check(role!);
    return (await this.call("putRole", definition)).stored!.role!;
  }

  async #createOrGet(create: api.Request<"createInstance">): Promise<[api.Instance, boolean]> {
    try {
      return [(await this.call("createInstance", create)).instance!, true];
    } catch (refusal) {
      if (!(refusal instanceof ServiceError && refusal.reason && create.name)) throw refusal;
      // Defaults that an existing instance has no use for must not keep the agent from it.
      const found = await this.call("getInstance", { name: create.name }).catch(
        (error: unknown) => {
          throw refusal.reason === "INSTANCE_EXISTS" ? error : refusal;
        },
      );
      return [found.instance!, false];
    }
  }
}

/** It does not wait for the service: the first call finds out whether it is there. */
export function connect(options: ConnectOptions = {}): Client {
  return new Client(options);
}
