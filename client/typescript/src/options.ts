import * as api from "./api.js";
import type { ServiceError } from "./errors.js";
import type { Objects } from "./objects.js";
import type { Answer, DoubtHook } from "./recovery.js";
import type { Doubt, Plan, RunResult, Status, Step, StepResult } from "./results.js";
import { encodeGoals, type Goals, type Role } from "./role.js";
import { encodeDuration, enumValue, type Value } from "./values.js";

/** Unless it is only named, the role is stored first. */
export type RoleOptions<T> = (
  { role: Role<T> } | { roleFile: string | URL } | { roleName: string }
) & {
  /** Store the role even if it equals an earlier version, and so undoes a later one. */
  updateRole?: boolean;
  /** How long an async sensor is waited for, before its variable is unknown: 10 seconds. */
  sensorTimeoutMs?: number;
};

export type AttachOptions<T> = RoleOptions<T> & {
  /** If absent, the service names a new instance. */
  instance?: string;
  /** False needs the instance to exist. */
  create?: boolean;
  objects?: Objects;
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
  /** Plan for only this many of the goals that do not hold. Those below are DEFERRED. */
  maxGoals?: number;
  /** Ends the call. A body that is running sees its own signal abort, and is waited for. */
  signal?: AbortSignal;
}

export interface PlanOptions extends SearchOptions {
  whatIf?: Record<string, Value>;
}

interface StreamOptions extends SearchOptions {
  maxReplans?: number;
  /** The longest that a run waits for an effect or a pause, before it ends as WAITING: 5 minutes. */
  maxWaitMs?: number;
  onPlan?: (plan: Plan) => unknown;
  onStep?: (step: StepResult) => unknown;
}

export interface RunOptions extends StreamOptions {
  /** Run these instead of planning. An empty list runs nothing. */
  steps?: readonly (string | Step)[];
  /** Repeating one replays that run's results and runs no body. */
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

export type ServeOptions<T> = RoleOptions<T> &
  Pick<
    MaintainOptions,
    "strategy" | "effort" | "timeLimitMs" | "maxGoals" | "onResult" | "onError"
  > & {
    /** The most instances that are worked on at once: 1. */
    concurrency?: number;
    /** 100. */
    maxReplans?: number;
    /** 1 second. */
    maxWaitMs?: number;
    /** As for `attach`, but it gets the instance's object first. */
    onDoubt?: (subject: T, doubt: Doubt) => Answer;
    /** A graceful stop: the bodies that are running finish, and no others start. */
    signal?: AbortSignal;
  };

export interface Filter {
  role?: string;
  status?: Status | readonly Status[];
  /** This and the next go by how long an instance has had its status. */
  olderThanMs?: number;
  newerThanMs?: number;
}

export function encodeFilter({ role, status = [], olderThanMs, newerThanMs }: Filter) {
  return {
    role,
    statuses: [status].flat().map((name) => enumValue(api.StatusCode, "STATUS_CODE_", name)),
    olderThan: encodeDuration(olderThanMs),
    newerThan: encodeDuration(newerThanMs),
  };
}

export function encodeStart(options: RunOptions) {
  return {
    steps: encodeSteps(options.steps),
    options: encodeSearch(options),
    maxReplans: options.maxReplans ?? 0,
    maxWait: encodeDuration(options.maxWaitMs),
    requestId: options.requestId ?? "",
    omitFinalState: !options.requestId, // A replay's is not the mirror's.
  };
}

export function encodeSearch(options: SearchOptions): api.PlanOptions {
  const { strategy, timeLimitMs } = options;
  return {
    goals: encodeGoals(options.goals),
    strategy: strategy ? enumValue(api.Strategy, "STRATEGY_", strategy) : "STRATEGY_UNSPECIFIED",
    effort: BigInt(options.effort ?? 0),
    timeLimit: encodeDuration(timeLimitMs),
    maxGoals: options.maxGoals ?? 0,
  };
}

function encodeSteps(steps: RunOptions["steps"]): api.Start["steps"] {
  const read = (step: string | Step) => (typeof step === "string" ? { action: step } : step);
  return steps && { steps: steps.map((step) => api.Step.fromPartial(read(step))) };
}
