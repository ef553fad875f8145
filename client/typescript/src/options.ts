import * as api from "./api.js";
import type { ServiceError } from "./errors.js";
import type { Objects } from "./objects.js";
import type { DoubtHook } from "./recovery.js";
import type { Plan, RunResult, Step, StepResult } from "./results.js";
import { encodeGoals, type Goals, type Role } from "./role.js";
import { encodeDuration, enumValue, type Value } from "./values.js";

/** Unless it is only named, the role is stored first. */
export type AttachOptions<T> = (
  { role: Role<T> } | { roleFile: string | URL } | { roleName: string }
) & {
  /** If absent, the service names a new instance. */
  instance?: string;
  objects?: Objects;
  /** How long an async sensor is waited for, before its variable is unknown: 10 seconds. */
  sensorTimeoutMs?: number;
  /**
   * Asked about a doubt that blocks a run and that this agent cannot settle itself, such as a
   * predecessor's. Undefined leaves it open. The fields that it changes are reported; with
   * "EXECUTED", what else the step assigns takes its predicted value.
   */
  onDoubt?: DoubtHook;
};

export interface SearchOptions {
  /** In place of the role's. */
  goals?: Goals;
  strategy?: "auto" | "optimal" | "fast" | "backward-chaining";
  effort?: number;
  timeLimitMs?: number;
  /** Ends the call. A body that is running sees its own signal abort, and is waited for. */
  signal?: AbortSignal;
}

export interface PlanOptions extends SearchOptions {
  whatIf?: Record<string, Value>;
}

interface StreamOptions extends SearchOptions {
  maxReplans?: number;
  onPlan?: (plan: Plan) => unknown;
  onStep?: (step: StepResult) => unknown;
}

export interface RunOptions extends StreamOptions {
  /** Run these instead of planning. An empty list runs nothing. */
  steps?: readonly (string | Step)[];
  /** Repeating one replays that run's results and runs no body. By default each run has its own. */
  requestId?: string;
}

export interface MaintainOptions extends StreamOptions {
  /** The longest time between two runs, and so between two readings of the sensors: 5 seconds. */
  periodMs?: number;
  /**
   * The pause after an error, a run that failed having run a body, or runs that keep repeating their
   * steps less than this far apart: 1 second, doubling.
   */
  backoffMs?: number;
  /** Where it stops doubling: 1 minute. */
  maxBackoffMs?: number;
  /** By default, failed runs and errors go to `console.warn`. */
  onResult?: (result: RunResult) => unknown;
  onError?: (error: ServiceError) => unknown;
}

export function encodeSearch(options: SearchOptions): api.PlanOptions {
  const { strategy, timeLimitMs } = options;
  return {
    goals: encodeGoals(options.goals),
    strategy: strategy ? enumValue(api.Strategy, "STRATEGY_", strategy) : "STRATEGY_UNSPECIFIED",
    effort: BigInt(options.effort ?? 0),
    timeLimit: timeLimitMs === undefined ? undefined : encodeDuration(timeLimitMs),
  };
}

export function encodeSteps(steps: RunOptions["steps"]): api.Start["steps"] {
  const read = (step: string | Step) => (typeof step === "string" ? { action: step } : step);
  return steps && { steps: steps.map((step) => api.Step.fromPartial(read(step))) };
}
