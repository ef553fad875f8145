import type * as api from "./api.js";
import { decodeState, decodeValue, flatName, type State } from "./values.js";

/** Names of objects, by the name of their type. */
export type Objects = Record<string, readonly string[]>;

/** A variable with more entries than this holds only those that were given a value. */
const MOST_DEFAULT_ENTRIES = 100_000;

export function encodeObjects(objects: Objects = {}): Map<string, api.Objects> {
  return new Map(Object.entries(objects).map(([type, names]) => [type, { names: [...names] }]));
}

/** The role's objects and the instance's, each under its type and that type's ancestors. */
export function allObjects(role: api.Role, added: Map<string, string[]>): Objects {
  const types = new Map(role.types.map((type) => [type.name, { ...type, all: new Set<string>() }]));
  const add = (name: string, objects: string[] = []) => {
    for (let type = types.get(name); type; type = types.get(type.parent)) {
      for (const object of objects) type.all.add(object);
    }
  };
  for (const type of role.types) add(type.name, type.objects);
  for (const type of role.types) add(type.name, added.get(type.name));
  return Object.fromEntries([...types].map(([name, type]) => [name, [...type.all]]));
}

/**
 * The value that each entry of a keyed variable has until it is reported. The service leaves these
 * out of the state, but a record without them would mislead an agent.
 */
export function defaultEntries(role: api.Role, objects: Objects): State {
  const entries: State = new Map();
  for (const variable of role.state) {
    const axes = variable.keys.map((type) => objects[type] ?? []);
    const initial = decodeValue(variable.initial);
    const count = axes.reduce((product, axis) => product * axis.length, 1);
    if (axes.length === 0 || initial === undefined) continue;
    if (count === 0 || count > MOST_DEFAULT_ENTRIES) continue;
    const tuples = axes.reduce<string[][]>(
      (heads, axis) => heads.flatMap((head) => axis.map((object) => [...head, object])),
      [[]],
    );
    for (const keys of tuples) entries.set(flatName(variable.name, keys), initial);
  }
  return new Map([...entries, ...decodeState(role.initialEntries)]);
}
