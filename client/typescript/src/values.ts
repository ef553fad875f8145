import type * as api from "./api.js";

/** A variable's value; undefined is unknown. An int is a bigint only where a number is too small. */
export type Value = boolean | number | bigint | string | undefined;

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
      throw new TypeError(`${name} is not a boolean, number, bigint, string or undefined`);
  }
}

export function encodeState(state: Iterable<[string, unknown]>): Map<string, api.Value> {
  const encoded = new Map<string, api.Value>();
  for (const [name, value] of state) encoded.set(name, encodeValue(name, value));
  return encoded;
}

export function decodeValue(value: api.Value | undefined): Value {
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
  if (initial?.boolValue !== undefined) return "VALUE_TYPE_BOOL";
  if (initial?.intValue !== undefined) return "VALUE_TYPE_INT";
  return initial?.doubleValue === undefined ? "VALUE_TYPE_STRING" : "VALUE_TYPE_DOUBLE";
}

/** Whether a value is of the variable's type. One that is not would spoil a whole report. */
export function canHold(variable: api.Variable, value: unknown): boolean {
  const type = typeOf(variable);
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

/** A bigint equals the number of the same size. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (typeof a === "bigint" && typeof b === "number") return a == (b as unknown);
  if (typeof a === "number" && typeof b === "bigint") return sameValue(b, a);
  return a === b;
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

export function encodeDuration(milliseconds: number): { seconds: bigint; nanos: number } {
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
