import type { FailureReason, RunResult } from "./results.js";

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

/** For a body to throw when it cannot tell whether it took effect. The step is then in doubt. */
export class OutcomeUnknown extends Error {
  override readonly name = "OutcomeUnknown";
}
