import { inspect } from "node:util";

import type { FailureReason, RunResult } from "./results.js";

const MOST_MESSAGE_CHARACTERS = 900;
const LIBRARY = new URL(".", import.meta.url).href;

/** An object does not fit its role. */
export class BindingError extends Error {
  override readonly name = "BindingError";
}

/** A call could not be carried out. */
export class ServiceError extends Error {
  override readonly name = "ServiceError";

  constructor(
    /** The gRPC status, such as "UNAVAILABLE". */
    readonly code: string,
    message: string,
    /** Such as "STEP_IN_DOUBT". Empty unless the service itself refused the call. */
    readonly reason = "",
    readonly metadata: Record<string, string> = {},
  ) {
    super(`${reason || code}: ${message}`);
  }
}

/** Think was carried out, and did not succeed. */
export class PlanningFailure extends Error {
  override readonly name = "PlanningFailure";
  readonly reason: FailureReason | undefined;

  constructor(readonly result: RunResult) {
    super(`${result.failure}: ${result.message}`);
    this.reason = result.failure;
  }
}

/** For a body to throw, to say more of its failure than any other error does. */
export class Failed extends Error {
  override readonly name = "Failed";
  /** Nothing happened, as with a declined card, so the next attempt gets a new idempotency key. */
  readonly newKey: boolean;
  /** False gives the call up at once, whatever its `maxAttempts`. */
  readonly retry: boolean;

  constructor(message = "", options: ErrorOptions & { newKey?: boolean; retry?: boolean } = {}) {
    super(message, options);
    this.newKey = options.newKey ?? false;
    this.retry = options.retry ?? true;
  }
}

/** For a body to throw when it cannot tell whether it took effect. The step is then in doubt. */
export class OutcomeUnknown extends Error {
  override readonly name = "OutcomeUnknown";
}

export function hasReason(error: unknown, ...reasons: string[]): boolean {
  return error instanceof ServiceError && reasons.includes(error.reason);
}

/** The connection or the replica failed, so the same call may succeed on a new connection. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof ServiceError)) return false;
  if (error.reason) return hasReason(error, "SHUTTING_DOWN", "STORE_UNAVAILABLE");
  return !["CANCELLED", "ABORTED", "RESOURCE_EXHAUSTED"].includes(error.code);
}

/** Trying again would not mend it. Only the service can say so: a proxy's 404 may pass. */
export function isLasting({ code, reason }: ServiceError): boolean {
  const codes = ["INVALID_ARGUMENT", "NOT_FOUND", "UNAUTHENTICATED", "PERMISSION_DENIED"];
  return reason === "LIMIT_EXCEEDED" || (reason !== "" && codes.includes(code));
}

/** What the agent's code threw, and where: `TypeError: no id (at shop.js:7 in Shop.pay)`. */
export function describeThrown(thrown: unknown): string {
  const cut = (text: string) => text.slice(0, MOST_MESSAGE_CHARACTERS);
  if (!(thrown instanceof Error)) return cut(typeof thrown === "string" ? thrown : inspect(thrown));
  const message = cut(String(thrown.message));
  if (message && (thrown instanceof Failed || thrown instanceof OutcomeUnknown)) return message;
  const type = thrown.name === "Error" ? thrown.constructor.name : thrown.name;
  const places = [];
  for (const line of String(thrown.stack).split("\n").slice(-50)) {
    if (line.includes(LIBRARY)) break;
    const [, name, path = ""] =
      /^ +at (?:async )?(?:(\S+) .*?\()?(\S.*:\d+):\d+\)?$/.exec(line.slice(0, 1000)) ?? [];
    if (!path || path.startsWith("node:")) continue;
    places.push(path.split(/[/\\]/).at(-1) + (name ? ` in ${name}` : ""));
  }
  const text = message ? `${type}: ${message}` : type;
  if (places.length > 1) return `${text} (at ${places[0]}, from ${places.at(-1)})`;
  return places.length > 0 ? `${text} (at ${places[0]})` : text;
}
