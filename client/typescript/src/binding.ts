import { inspect } from "node:util";

import type * as api from "./api.js";
import { BindingError } from "./errors.js";
import { addReading, type Field, KeyedField, PlainField } from "./field.js";
import { within } from "./timer.js";
import { canHold, type State } from "./values.js";

type Method = (...all: unknown[]) => unknown;

/**
 * Finds each of a role's names on an object, as it is or in camel case. A variable that is a method
 * there, or a getter with no setter, is a sensor.
 */
export class Binding {
  readonly fields = new Map<string, Field>();
  readonly sensors = new Map<string, () => Promise<State>>();
  readonly bodies = new Map<string, Method>();
  /** The int variables whose fields hold bigints. */
  readonly bigints: Set<string>;

  constructor(object: object, role: api.Role, bigints: Iterable<string>, sensorTimeoutMs = 10_000) {
    this.bigints = new Set(bigints);
    const subject = object as Record<string, unknown>;
    const mistakes: string[] = [];
    for (const variable of role.state) {
      const { name, keys, external } = variable;
      const attribute = attributeFor(subject, name);
      const read = sensorAt(subject, attribute);
      if (read) {
        if (external) mistakes.push(`${name} is external, so has no sensor`);
        this.sensors.set(name, async () => {
          const entries: State = new Map();
          addReading(name, keys.length, await within(sensorTimeoutMs, read()), entries);
          for (const [entry, value] of entries) {
            if (!canHold(variable, value))
              throw new TypeError(`${entry} cannot hold ${inspect(value)}`);
          }
          return entries;
        });
      } else if (keys.length > 0) {
        this.fields.set(name, new KeyedField(subject, name, attribute, keys.length));
      } else {
        this.fields.set(name, new PlainField(subject, name, attribute));
      }
    }
    const state = new Set(role.state.map(({ name }) => attributeFor(subject, name)));
    for (const { name, parameters } of role.actions) {
      const attribute = attributeFor(subject, name);
      const method = describe(subject, attribute)?.value as unknown;
      if (state.has(attribute)) {
        // Reading it as a sensor would run the body.
        mistakes.push(`${attribute} is both a variable and an action`);
      } else if (typeof method !== "function") {
        mistakes.push(`${name} has no body`);
      } else if (method.length > parameters.length + 1) {
        mistakes.push(`${name} has ${parameters.length} parameters, but its body takes more`);
      } else {
        this.bodies.set(name, (method as Method).bind(subject));
      }
    }
    if (mistakes.length > 0) {
      throw new BindingError(`cannot bind the role ${role.name}: ${mistakes.join("; ")}`);
    }
  }
}

/** Looks through the object's classes, but not at what every object has. */
function describe(subject: object | null, attribute: string): PropertyDescriptor | undefined {
  if (subject === null || subject === Object.prototype) return undefined;
  return (
    Object.getOwnPropertyDescriptor(subject, attribute) ??
    describe(Reflect.getPrototypeOf(subject), attribute)
  );
}

function attributeFor(subject: object, name: string): string {
  const camel = name.replace(/[-_](.)/g, (_, letter: string) => letter.toUpperCase());
  return !describe(subject, name) && describe(subject, camel) ? camel : name;
}

function sensorAt(subject: Record<string, unknown>, attribute: string): Method | undefined {
  const member = describe(subject, attribute);
  if (member?.get && !member.set) return () => subject[attribute];
  return typeof member?.value === "function" ? (member.value as Method).bind(subject) : undefined;
}
