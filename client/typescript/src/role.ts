/** Declares a role for a class. Only the service checks what its conditions mean. */
import * as api from "./api.js";
import { encodeDuration, encodeValue, enumValue, type Value } from "./values.js";

/** What an attribute holds: a sensor's reading, a keyed variable's entry, or the value itself. */
type Held<A> = A extends () => infer Reading
  ? Held<Awaited<Reading>>
  : A extends ReadonlyMap<string, infer Entry> | Record<string, infer Entry>
    ? Held<Entry>
    : NonNullable<A>;

type TypeName<V> = V extends boolean
  ? "bool"
  : V extends number
    ? "int" | "double"
    : V extends bigint
      ? "int" | "bigint"
      : V extends string
        ? "string"
        : never;

export interface VariableSpec<V> {
  type: TypeName<V>;
  /**
   * Its value wherever the agent has given none: in an external variable, in a keyed one's entries,
   * and in instances that are older than the variable. Otherwise it is unknown there.
   */
  initial?: V;
  /** For a string: the only values that it may take. */
  values?: readonly V[];
  /** For a string: the type of the objects that it names. */
  objectType?: string;
  /** Object types. The attribute is then a record or a Map, nested once for each further key. */
  keys?: readonly string[];
  /** The agent may read it and never report it, as with an approval. */
  external?: boolean;
  description?: string;
}

/** Data that passes between steps, of whatever type the attribute has. */
export interface JsonSpec {
  type: "json";
  initial?: Value;
  keys?: readonly string[];
  external?: boolean;
  description?: string;
}

export interface DerivedSpec {
  /** An object type for each name. Conditions give their objects as keys: `near[lab]`. */
  parameters?: Record<string, string>;
  value: string;
  description?: string;
}

export interface GoalSpec {
  condition: string;
  priority?: "CRITICAL" | "HIGH" | "MEDIUM" | "LOW";
  /** The goal is inactive while this is false. Once set out for, it stays active until it holds. */
  when?: string;
  /** Within a priority, the higher comes first. */
  utility?: number | string;
  /** An object type for each name. It makes a goal for each object, such as `ship(p1)`. */
  each?: Record<string, string>;
  description?: string;
}

/** By name. A string is just the condition. */
export type Goals = Record<string, string | GoalSpec>;

export interface ActionSpec {
  /** An object type for each name, in the order that the method takes them. */
  parameters?: Record<string, string>;
  precondition?: string;
  postcondition?: string;
  /** The variables or entries that the body finds out. */
  observes?: string[];
  /** Those that the service makes unknown when the step is executed. */
  forgets?: string[];
  fulfills?: string[];
  cost?: number | string;
  idempotent?: boolean;
  /** The body can stop early: its signal also aborts when a critical goal opens. */
  interruptible?: boolean;
  timeoutMs?: number;
  /** How long after the body its effects and observations may show up. */
  withinMs?: number;
  /** The pause after a miss. It doubles each time. */
  backoffMs?: number;
  /** The pause after an execution. */
  cooldownMs?: number;
  maxAttempts?: number;
  description?: string;
}

export interface RoleSpec<T> {
  name: string;
  description?: string;
  types?: Record<string, string[] | { objects?: string[]; parent?: string }>;
  /** Fields, and sensors: methods and getters. */
  state: { [K in keyof T]?: TypeName<Held<T[K]>> | VariableSpec<Held<T[K]>> | "json" | JsonSpec };
  /** Expressions that conditions read by name. A string is just the value. */
  derived?: Record<string, string | DerivedSpec>;
  goals?: Goals;
  invariants?: string[];
  /** If this holds when a run ends, the instance takes no more runs. */
  finish?: string;
  /** How long its runs and finished instances are kept. */
  retentionMs?: number;
  actions: { [K in keyof T as T[K] extends (...all: never[]) => unknown ? K : never]?: ActionSpec };
}

/** A role for objects of type T. */
export interface Role<T> {
  readonly spec: RoleSpec<T>;
  readonly message: api.Role;
}

const VALUE_TYPES = {
  bool: "VALUE_TYPE_BOOL",
  int: "VALUE_TYPE_INT",
  bigint: "VALUE_TYPE_INT",
  double: "VALUE_TYPE_DOUBLE",
  string: "VALUE_TYPE_STRING",
  json: "VALUE_TYPE_JSON",
} as const;

type AnyVariable = Omit<VariableSpec<Value>, "type"> & { type: keyof typeof VALUE_TYPES };

/** The compiler checks the names of variables and actions, and the variables' types, against T. */
export function defineRole<T>(spec: RoleSpec<T>): Role<T> {
  const { name, description, invariants, finish } = spec;
  const variables = Object.entries(spec.state as Record<string, AnyVariable["type"] | AnyVariable>);
  const message = api.Role.fromPartial({
    name,
    description,
    invariants,
    finish,
    retention: encodeDuration(spec.retentionMs),
    types: Object.entries(spec.types ?? {}).map(([name, type]) =>
      Array.isArray(type) ? { name, objects: type } : { name, ...type },
    ),
    state: variables.map(([name, given]) => {
      const variable = typeof given === "string" ? { type: given } : given;
      return {
        ...variable,
        name,
        type: VALUE_TYPES[variable.type],
        initial: variable.initial === undefined ? undefined : encodeValue(name, variable.initial),
        values: variable.values?.map((value) => value as string),
        keys: variable.keys?.slice(),
      };
    }),
    derived: Object.entries(spec.derived ?? {}).map(([name, given]) => {
      const fact = typeof given === "string" ? { value: given } : given;
      return { ...fact, name, parameters: encodeParameters(fact.parameters) };
    }),
    goals: encodeGoals(spec.goals),
    actions: Object.entries(spec.actions as Record<string, ActionSpec>).map(([name, action]) => ({
      ...action,
      name,
      cost: action.cost?.toString(),
      timeout: encodeDuration(action.timeoutMs),
      within: encodeDuration(action.withinMs),
      backoff: encodeDuration(action.backoffMs),
      cooldown: encodeDuration(action.cooldownMs),
      parameters: encodeParameters(action.parameters),
    })),
  });
  return { spec, message };
}

/** The variables that are declared as "bigint". */
export function bigintsOf<T>({ spec }: Role<T>): string[] {
  return Object.entries(spec.state as Record<string, AnyVariable["type"] | AnyVariable>)
    .filter(([, given]) => (typeof given === "string" ? given : given.type) === "bigint")
    .map(([name]) => name);
}

export function encodeGoals(goals: Goals = {}): api.Goal[] {
  return Object.entries(goals).map(([name, given]) => {
    const goal: GoalSpec = typeof given === "string" ? { condition: given } : given;
    const priority = enumValue(api.Priority, "PRIORITY_", goal.priority ?? "MEDIUM");
    const utility = goal.utility?.toString();
    const each = encodeParameters(goal.each);
    return api.Goal.fromPartial({ ...goal, name, priority, utility, each });
  });
}

function encodeParameters(types: Record<string, string> = {}) {
  return Object.entries(types).map(([name, type]) => ({ name, type }));
}
