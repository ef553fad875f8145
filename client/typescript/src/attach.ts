/** Stores an agent's role, and creates or loads its instance. */
import { readFile } from "node:fs/promises";

import type * as api from "./api.js";
import { Binding } from "./binding.js";
import { BindingError, hasReason } from "./errors.js";
import { Mirror } from "./mirror.js";
import { encodeObjects } from "./objects.js";
import type { AttachOptions, RoleOptions } from "./options.js";
import { bigintsOf } from "./role.js";
import { Session } from "./session.js";
import type { Transport } from "./transport.js";
import type { Work } from "./work.js";

export function binderFor<T>(options: RoleOptions<T>) {
  const bigints = "role" in options ? bigintsOf(options.role) : [];
  return (subject: object, role: api.Role) =>
    new Binding(subject, role, bigints, options.sensorTimeoutMs);
}

export async function attach<T extends object>(work: Work, subject: T, options: AttachOptions<T>) {
  const { transport } = work;
  const role = (await storeRole(transport, subject, options)).role!;
  const binding = binderFor(options)(subject, role);
  const mirror = new Mirror(role, binding);
  const { instance: name, objects } = options;
  const state = mirror.encode(mirror.takeInitial());
  let created;
  if (options.create ?? true) {
    const create = { name, role: role.name, state, objects: encodeObjects(objects) };
    created = await transport
      .call("createInstance", { ...create, keepExisting: !!name })
      .catch((error: unknown) => {
        if (!hasReason(error, "INSTANCE_EXISTS")) throw error;
      });
  }
  const instance = (created || (await transport.call("getInstance", { name }))).instance!;
  if (instance.role !== role.name) {
    throw new BindingError(`the instance ${name} has the role ${instance.role}, not ${role.name}`);
  }
  const parts = { work, binding, mirror, instance: instance.name };
  const session = new Session(parts, instance, options.onDoubt);
  if (objects && (!created || created.existed)) await session.changeObjects(objects);
  return session;
}

/** The role that the options give or name, once it is stored and known to fit the subject. */
export async function storeRole<T extends object>(
  transport: Transport,
  subject: T,
  options: RoleOptions<T>,
  patient = false,
): Promise<api.StoredRole> {
  const bind = binderFor(options);
  if ("roleName" in options) {
    const { stored } = await transport.call("getRole", { name: options.roleName }, { patient });
    bind(subject, stored!.role!);
    return stored!;
  }
  let definition;
  if ("roleFile" in options) {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(options.roleFile));
    definition = { source: { filename: String(options.roleFile), text } };
  } else if ("role" in options) {
    definition = { role: options.role.message };
  } else {
    throw new TypeError("give a role, a roleFile or a roleName");
  }
  // Storing a role changes it for every agent, so one that cannot be bound is not stored.
  const { valid, role } = await transport.call("validateRole", definition, { patient });
  if (valid) bind(subject, role!);
  const put = { ...definition, refuseEarlier: !options.updateRole };
  return (await transport.call("putRole", put, { patient })).stored!;
}
