import { debuglog } from "node:util";

import type * as api from "./api.js";
import type { Binding } from "./binding.js";
import { allObjects, defaultEntries, type Objects } from "./objects.js";
import {
  decodeState,
  encodeState,
  keysOf,
  sameValue,
  type State,
  typeOf,
  type Value,
  variableOf,
} from "./values.js";

const debug = debuglog("surefoot");

/**
 * Keeps an agent's fields and the service's state in step. It makes no calls.
 *
 * A change of the agent's is *owed* from when it is noticed until the service is known to have it,
 * and until then it outranks what others write. Every other field follows the service.
 */
export class Mirror {
  /** The service's state, as last heard. */
  known: State = new Map();
  objects: Objects = {};
  /** The last report, while its fate is open. */
  reported: State = new Map();
  /** There is news from `wake` that has yet to be reported during a body. */
  private woken = false;
  private onWake: (() => void) | undefined;
  private added = new Map<string, string[]>();
  private readonly external: Set<string>;
  private readonly ints: Set<string>;
  private readonly owed: State = new Map();
  /** For each sensor, the names that the service has a value for. */
  private readonly sensed: Map<string, Set<string>>;

  constructor(
    readonly role: api.Role,
    private readonly binding: Binding,
  ) {
    this.external = new Set(role.state.filter((v) => v.external).map((v) => v.name));
    this.ints = new Set(
      role.state.filter((v) => typeOf(v) === "VALUE_TYPE_INT").map((v) => v.name),
    );
    this.sensed = new Map([...binding.sensors.keys()].map((variable) => [variable, new Set()]));
  }

  get sensors(): string[] {
    return [...this.sensed.keys()];
  }

  /** What the fields hold before the first `load`, to create an instance with. */
  takeInitial(): State {
    this.takeChanges(this.known); // So that `load` clears the entries that the instance lacks.
    return new Map([...this.known].filter(([name]) => !this.external.has(variableOf(name))));
  }

  /** Takes in a whole instance. */
  load(instance: api.Instance): void {
    const defaults = this.takeObjects({ added: instance.objects, removed: [], complete: true });
    const whole = new Map([...defaults, ...decodeState(instance.state)]);
    for (const name of this.known.keys()) if (!whole.has(name)) whole.set(name, undefined);
    this.apply(whole);
  }

  /** With all the objects comes the whole state, which is the names that are current. */
  applyObjects(objects: api.ObjectChanges, isCurrent: (name: string) => boolean): void {
    const defaults = this.takeObjects(objects);
    const changes = new Map([...defaults].filter(([name]) => !this.known.has(name)));
    for (const [name, value] of objects.complete ? this.known : []) {
      const initial = defaults.get(name);
      if (!isCurrent(name) && !sameValue(value, initial)) changes.set(name, initial);
    }
    this.apply(changes);
  }

  apply(changes: State): void {
    this.noticeChanges();
    this.learn(changes);
    for (const [name, value] of changes) {
      if (!this.owed.has(name)) this.setField(name, value);
    }
  }

  /** What is owed, and every sensor's reading. `confirm` or `retract` gives its fate. */
  async report(): Promise<State> {
    const report: State = new Map();
    for (const [variable, sense] of this.binding.sensors) {
      for (const name of this.sensed.get(variable) ?? []) report.set(name, undefined);
      try {
        for (const [name, value] of await sense()) report.set(name, value);
      } catch (error) {
        debug("the sensor %s failed, so it is unknown: %O", variable, error);
      }
    }
    this.noticeChanges();
    for (const [name, value] of this.owed) report.set(name, value);
    return (this.reported = report);
  }

  /** Refuses a number that is too large to be exact, where the variable is an int. */
  encode(report: State): Map<string, api.Value> {
    for (const [name, value] of report) {
      const rounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
      if (rounded && this.ints.has(variableOf(name))) {
        throw new RangeError(`${name} is past 2^53, where a number is not exact; use a bigint`);
      }
    }
    return encodeState(report);
  }

  /** A report that cannot be encoded is retracted. */
  async encodedReport(): Promise<Map<string, api.Value>> {
    try {
      return this.encode(await this.report());
    } catch (error) {
      this.retract();
      throw error;
    }
  }

  wake(): void {
    this.woken = true;
    this.onWake?.();
  }

  /**
   * Gives `send` a report after each `wake`, until the body has ended. Nothing confirms these, so
   * the body's own report has it all again, or takes it back.
   */
  async reportBeside<T>(body: Promise<T>, send: (state: Map<string, api.Value>) => void) {
    let out = true;
    const ended = body.finally(() => ((out = false), this.onWake?.()));
    while (out) {
      if (!this.woken) await new Promise<void>((resolve) => (this.onWake = resolve));
      if (!out) break;
      this.woken = false;
      try {
        send(await this.encodedReport());
      } catch {
        continue; // The body's own report will meet the same error.
      }
      for (const name of this.reported.keys()) this.sensed.get(variableOf(name))?.add(name);
    }
    return ended;
  }

  confirm(except: readonly string[] = []): void {
    if (this.reported.size === 0) return;
    for (const name of except) this.reported.delete(name);
    this.learn(this.reported);
    for (const [name, value] of this.reported) {
      if (sameValue(this.owed.get(name), value)) this.owed.delete(name);
    }
    this.retract();
  }

  retract(): void {
    this.reported = new Map();
  }

  private learn(state: State): void {
    for (const [name, value] of state) {
      this.known.set(name, value);
      const names = this.sensed.get(variableOf(name));
      if (value === undefined) names?.delete(name);
      else names?.add(name);
    }
  }

  private setField(name: string, value: Value): void {
    const variable = variableOf(name);
    const widen = typeof value === "number" && this.binding.bigints.has(variable);
    this.binding.fields.get(variable)?.set(name, widen ? BigInt(value) : value);
  }

  private takeChanges(changes: State): void {
    for (const field of this.binding.fields.values()) field.takeChanges(changes);
  }

  private noticeChanges(): void {
    const changes: State = new Map();
    try {
      this.takeChanges(changes);
    } finally {
      // A field gives each change once, so those taken count even if a later one throws.
      this.owe(changes);
    }
  }

  private owe(changes: State): void {
    for (const [name, value] of changes) {
      if (this.external.has(variableOf(name))) {
        this.setField(name, this.known.get(name));
      } else if (value === undefined && !this.known.has(name) && !this.reported.has(name)) {
        this.owed.delete(name); // Removing a mistyped key must mend the report that it spoiled.
      } else {
        this.owed.set(name, value);
      }
    }
  }

  /** Gives the default of every entry. */
  private takeObjects({ added, removed, complete }: api.ObjectChanges): State {
    const gone = new Set(complete ? [...this.added.values()].flat() : removed);
    const kept = new Map<string, string[]>();
    for (const [type, names] of complete ? [] : this.added) {
      kept.set(
        type,
        names.filter((name) => !gone.has(name)),
      );
    }
    for (const [type, { names }] of added) {
      kept.set(type, (kept.get(type) ?? []).concat(names));
      if (complete) for (const name of names) gone.delete(name);
    }
    this.added = kept;
    this.objects = allObjects(this.role, kept);
    if (gone.size > 0) this.forget(gone);
    return defaultEntries(this.role, this.objects);
  }

  private forget(objects: Set<string>): void {
    for (const field of this.binding.fields.values()) field.forget?.(objects);
    for (const names of [this.known, this.owed, ...this.sensed.values()]) {
      for (const name of names.keys()) {
        if (keysOf(name).some((key) => objects.has(key))) names.delete(name);
      }
    }
    // A sensor may have gone on seeing an object after its removal.
    const current = new Set(Object.values(this.objects).flat());
    for (const [name, value] of this.known) {
      if (value !== undefined || !this.sensed.has(variableOf(name))) continue;
      if (!keysOf(name).every((key) => current.has(key))) this.known.delete(name);
    }
  }
}
