import type * as api from "./api.js";

/**
 * A variable's value; undefined is unknown. An int is a bigint only where a number is too small, and
 * an object or an array is `json` data.
 */
export type Value = boolean | number | bigint | string | object | undefined;

/** For an infinite time. */
const LONGEST_MS = 100 * 365 * 86_400_000;

/** Values by flat name, such as `ammo` or `distance[hall, lab]`. */
export type State = Map<string, Value>;

export function encodeValue(name: string, value: unknown): api.Value {
  switch (typeof value) {
    case "boolean":
      return { boolValue: value };
    case "string":
      return { stringValue: value };
    case "number":
      return { doubleValue: value }; // The service takes a whole double for an int.
    case "bigint":
      if (value !== BigInt.asIntN(64, value))
        throw new RangeError(`${name} does not fit in 64 bits`);
      return { intValue: value };
    default:
      if (value === undefined || value === null) return {};
      return { jsonValue: encodeJson(name, value) };
  }
}

/** Refuses what `JSON.stringify` would quietly turn into something else. */
function encodeJson(name: string, data: unknown): string {
  return JSON.stringify(data, (_, value: unknown) => {
    const lossy =
      typeof value === "number"
        ? !Number.isFinite(value)
        : value instanceof Map || value instanceof Set || value instanceof Promise;
    if (!lossy && !["function", "symbol", "bigint"].includes(typeof value)) return value;
    throw new TypeError(`${name} is not a boolean, number, bigint, string or JSON data`);
  });
}

/** A copy that shares nothing with the value, which a body may change in place. */
export function copyOf(value: unknown): Value {
  const text = typeof value === "object" && jsonTextOf(value);
  return (text ? JSON.parse(text) : value) as Value;
}

/** Undefined for what is not JSON data, which is refused when it is reported. */
function jsonTextOf(data: unknown): string | undefined {
  try {
    return encodeJson("", data);
  } catch {
    return undefined;
  }
}

export function encodeState(state: Iterable<[string, unknown]>): Map<string, api.Value> {
  const encoded = new Map<string, api.Value>();
  for (const [name, value] of state) encoded.set(name, encodeValue(name, value));
  return encoded;
}

export function decodeValue(value: api.Value | undefined): Value {
  if (value?.jsonValue !== undefined) return (JSON.parse(value.jsonValue) ?? undefined) as Value;
  if (value?.intValue === undefined) {
    return value?.boolValue ?? value?.doubleValue ?? value?.stringValue;
  }
  return Number.isSafeInteger(Number(value.intValue)) ? Number(value.intValue) : value.intValue;
}

export function decodeState(state: Map<string, api.Value>): State {
  const decoded: State = new Map();
  for (const [name, value] of state) decoded.set(name, decodeValue(value));
  return decoded;
}

/** A variable's type, which may follow from its initial value. */
export function typeOf({ type, initial }: api.Variable): api.ValueType {
  if (type !== "VALUE_TYPE_UNSPECIFIED") return type;
  if (initial?.jsonValue !== undefined) return "VALUE_TYPE_JSON";
  if (initial?.boolValue !== undefined) return "VALUE_TYPE_BOOL";
  if (initial?.intValue !== undefined) return "VALUE_TYPE_INT";
  return initial?.doubleValue === undefined ? "VALUE_TYPE_STRING" : "VALUE_TYPE_DOUBLE";
}

/** Whether a value is of the variable's type. One that is not would spoil a whole report. */
export function canHold(variable: api.Variable, value: unknown): boolean {
  const type = typeOf(variable);
  if (type === "VALUE_TYPE_JSON") return !!encodeValue(variable.name, value); // It throws the reason.
  const isDouble = type === "VALUE_TYPE_DOUBLE";
  switch (typeof value) {
    case "boolean":
      return type === "VALUE_TYPE_BOOL";
    case "string":
      return (
        type === "VALUE_TYPE_STRING" && (!variable.values.length || variable.values.includes(value))
      );
    case "number":
      return type === "VALUE_TYPE_INT"
        ? Number.isSafeInteger(value)
        : isDouble && Number.isFinite(value);
    case "bigint":
      return (isDouble || type === "VALUE_TYPE_INT") && value === BigInt.asIntN(64, value);
    default:
      return value === undefined;
  }
}

/** A bigint equals the number of the same size, and JSON data goes by its text. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (typeof a === "bigint" && typeof b === "number") return a == (b as unknown);
  if (typeof a === "number" && typeof b === "bigint") return sameValue(b, a);
  if (a === b || typeof a !== "object" || typeof b !== "object") return a === b;
  const text = jsonTextOf(a);
  return text !== undefined && text === jsonTextOf(b);
}

export function flatName(variable: string, keys: readonly string[]): string {
  return keys.length > 0 ? `${variable}[${keys.join(", ")}]` : variable;
}

export function variableOf(name: string): string {
  const bracket = name.indexOf("[");
  return bracket < 0 ? name : name.slice(0, bracket);
}

export function keysOf(name: string): string[] {
  const bracket = name.indexOf("[");
  return bracket < 0 ? [] : name.slice(bracket + 1, -1).split(", ");
}

export function encodeDuration(given: number | undefined) {
  if (given === undefined) return undefined;
  const milliseconds = Math.min(given, LONGEST_MS);
  const seconds = Math.floor(milliseconds / 1000);
  return { seconds: BigInt(seconds), nanos: Math.floor((milliseconds - seconds * 1000) * 1e6) };
}

/** An enum's value for a name without its prefix, in any letter case. */
export function enumValue<T extends string>(
  values: Record<string, T>,
  prefix: string,
  name: string,
): T {
  const value = values[prefix + name.toUpperCase().replaceAll("-", "_")];
  if (value) return value;
  const choices = Object.keys(values).slice(1, -1).join(", ").replaceAll(prefix, "");
  throw new RangeError(`"${name}" is not one of ${choices}`);
}
