import { copyOf, flatName, keysOf, sameValue, type State, type Value } from "./values.js";

/** One level of a keyed variable, or the agent's object itself. */
type Table = Map<string, unknown> | Record<string, unknown>;

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null;
}

function lookUp(table: unknown, key: string): unknown {
  if (table instanceof Map) return table.get(key);
  return isTable(table) && Object.hasOwn(table, key) ? Reflect.get(table, key) : undefined;
}

function keysIn(table: unknown): string[] {
  if (table instanceof Map) return Array.from(table.keys()) as string[];
  return isTable(table) ? Object.keys(table) : [];
}

interface Contents {
  keys: string[];
  values: unknown[];
}

function contentsOf(table: unknown): Contents {
  const keys = keysIn(table);
  if (table instanceof Map) return { keys, values: Array.from(table.values()) };
  return { keys, values: isTable(table) ? Object.values(table) : [] };
}

/** The keys whose values may differ, or undefined if the keys themselves do. */
function changedKeys(now: Contents, before: Contents | undefined): string[] | undefined {
  if (now.keys.length !== before?.keys.length) return undefined;
  const changed = [];
  for (let i = 0; i < now.keys.length; i++) {
    if (now.keys[i] !== before.keys[i]) return undefined;
    const value = now.values[i];
    if (value !== before.values[i] || typeof value === "object") changed.push(now.keys[i]!);
  }
  return changed;
}

function store(table: Table, key: string, value: unknown): void {
  if (table instanceof Map) {
    if (value === undefined) table.delete(key);
    else table.set(key, value);
  } else if (value === undefined) {
    Reflect.deleteProperty(table, key);
  } else {
    // Plain assignment would give an object named __proto__ its special meaning.
    Object.defineProperty(table, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
}

/** Writes an entry, adding inner tables of the outer one's kind as needed. */
function storeEntry(table: Table, [key = "", ...rest]: string[], value: Value): void {
  if (rest.length === 0) return store(table, key, matching(lookUp(table, key), value));
  if (!isTable(lookUp(table, key))) store(table, key, table instanceof Map ? new Map() : {});
  storeEntry(lookUp(table, key) as Table, rest, value);
}

function forgetIn(table: unknown, depth: number, objects: Set<string>): void {
  for (const key of depth > 0 ? keysIn(table) : []) {
    if (objects.has(key)) store(table as Table, key, undefined);
    else forgetIn(lookUp(table, key), depth - 1, objects);
  }
}

/** What was a bigint stays one. */
function matching(old: unknown, value: Value): Value {
  return typeof old === "bigint" && Number.isInteger(value) ? BigInt(value as number) : value;
}

/** Adds a sensor's reading to a report, `depth` tables down. */
export function addReading(
  variable: string,
  depth: number,
  reading: unknown,
  report: State,
  keys: string[] = [],
): void {
  if (keys.length === depth) {
    report.set(flatName(variable, keys), copyOf(reading ?? undefined));
    return;
  }
  for (const key of keysIn(reading)) {
    addReading(variable, depth, lookUp(reading, key), report, [...keys, key]);
  }
}

/** A variable that is kept in an attribute. Changes are found by comparing it with a copy. */
export interface Field {
  /** Adds what the agent has changed since the previous call. */
  takeChanges(changes: State): void;
  /** Writes a value from the service, which is no change of the agent's. */
  set(name: string, value: Value): void;
  /** Deletes all that it has under these keys, at any depth. */
  forget?(objects: Set<string>): void;
}

export class PlainField implements Field {
  private copy: unknown;

  constructor(
    private readonly subject: Record<string, unknown>,
    private readonly variable: string,
    private readonly attribute: string,
  ) {}

  takeChanges(changes: State): void {
    const value = this.subject[this.attribute] ?? undefined;
    if (sameValue(value, this.copy)) return;
    changes.set(this.variable, (this.copy = copyOf(value)));
  }

  set(_name: string, value: Value): void {
    this.copy = matching(this.copy, value);
    this.subject[this.attribute] = copyOf(this.copy);
  }
}

/** Keeps its entries in a record or a Map, nested once for each further key. Absent is unknown. */
export class KeyedField implements Field {
  private readonly copy = new Map<string, unknown>();
  /** What each innermost table held when last compared. Checking this needs no look-ups. */
  private lastSeen = new WeakMap<object, Contents>();

  constructor(
    private readonly subject: Record<string, unknown>,
    private readonly variable: string,
    private readonly attribute: string,
    private readonly depth: number,
  ) {
    subject[attribute] ??= {};
  }

  takeChanges(changes: State): void {
    this.compare(this.subject[this.attribute], this.copy, [], changes);
  }

  set(name: string, value: Value): void {
    storeEntry(this.subject[this.attribute] as Table, keysOf(name), copyOf(value));
    storeEntry(this.copy, keysOf(name), value);
    this.lastSeen = new WeakMap();
  }

  forget(objects: Set<string>): void {
    forgetIn(this.subject[this.attribute], this.depth, objects);
    forgetIn(this.copy, this.depth, objects);
    this.lastSeen = new WeakMap();
  }

  private compare(
    table: unknown,
    copy: Map<string, unknown>,
    keys: string[],
    changes: State,
  ): void {
    const visit = (key: string) => {
      const value = lookUp(table, key) ?? undefined;
      if (keys.length + 1 < this.depth) {
        if (!copy.has(key)) copy.set(key, new Map());
        this.compare(value, copy.get(key) as Map<string, unknown>, [...keys, key], changes);
      } else if (!sameValue(value, copy.get(key))) {
        const kept = copyOf(value);
        changes.set(flatName(this.variable, [...keys, key]), kept);
        store(copy, key, kept);
      }
    };
    if (keys.length + 1 === this.depth) {
      const now = contentsOf(table);
      const changed = changedKeys(now, this.lastSeen.get(copy));
      this.lastSeen.set(copy, now);
      if (changed) return changed.forEach(visit);
    }
    let alsoInCopy = 0;
    for (const key of keysIn(table)) {
      visit(key);
      if (copy.has(key)) alsoInCopy++;
    }
    if (alsoInCopy === copy.size) return;
    for (const key of copy.keys()) if (lookUp(table, key) === undefined) visit(key);
  }
}
