/** What the service tells an agent, as plain values. `raw` is the whole protobuf message. */
import type * as api from "./api.js";
import { decodeState, decodeValue, type State, type Value } from "./values.js";

type Without<Prefix extends string, Name> = Name extends `${Prefix}${infer Rest}` ? Rest : Name;

export type Verdict = Without<"VERDICT_", api.Verdict>;
export type StepStatus = Without<"STEP_STATUS_", api.StepStatus>;
export type FailureReason = Without<"FAILURE_", api.Failure>;
export type Status = Without<"STATUS_CODE_", api.StatusCode>;
export type Resolution = "EXECUTED" | "FAILED" | "NOT_RUN";

export interface Step {
  action: string;
  arguments: string[];
}

export interface Plan {
  steps: Step[];
  cost: number;
  optimal: boolean;
  verdicts: Record<string, Verdict>;
  raw: api.Plan;
}

export interface StepResult extends Step {
  status: StepStatus;
  message: string;
  output: Uint8Array;
  drift: Record<string, { predicted: Value; measured: Value }>;
  raw: api.StepResult;
}

/** One thing that a run or an instance waits for. */
export interface Wait {
  kind: Without<"WAIT_KIND_", api.WaitKind>;
  step: Step | undefined;
  variables: string[];
  until: Date | undefined;
}

export interface RunResult {
  instance: string;
  success: boolean;
  failure: FailureReason | undefined;
  message: string;
  waits: Wait[];
  steps: StepResult[];
  goals: Record<string, { verdict: Verdict; holds: boolean; explanation: string }>;
  allGoalsHold: boolean;
  state: Record<string, Value>;
  raw: api.RunResult;
}

/** A step whose body may or may not have run. */
export interface Doubt extends Step {
  instance: string;
  cause: string;
  idempotencyKey: string;
  predicted: Record<string, Value>;
  raw: api.Doubt;
}

/** An instance as it was when it was read. */
export interface Instance {
  name: string;
  role: string;
  status: Status;
  /** Why it has that status, as a sentence. */
  reason: string;
  since: Date;
  waits: Wait[];
  /** When it becomes READY even if nothing changes. */
  until: Date | undefined;
  /** `Client.list` leaves this empty. */
  state: Record<string, Value>;
  doubts: Doubt[];
  raw: api.Instance;
}

function without<P extends string, Name extends string>(prefix: P, name: Name): Without<P, Name> {
  return name.replace(prefix, "") as Without<P, Name>;
}

export function readPlan(raw: api.Plan): Plan {
  return {
    steps: raw.steps.map((step) => ({ action: step.action, arguments: step.arguments })),
    cost: raw.cost,
    optimal: raw.optimal,
    verdicts: Object.fromEntries(raw.goals.map((g) => [g.name, without("VERDICT_", g.verdict)])),
    raw,
  };
}

export function readStepResult(raw: api.StepResult): StepResult {
  return {
    action: raw.action,
    arguments: raw.arguments,
    status: without("STEP_STATUS_", raw.status),
    message: raw.message,
    output: raw.output,
    drift: Object.fromEntries(
      raw.drift.map(({ variable, predicted, measured }) => [
        variable,
        { predicted: decodeValue(predicted), measured: decodeValue(measured) },
      ]),
    ),
    raw,
  };
}

/** `known` stands in for a final state that the service was asked to leave out. */
export function readRunResult(raw: api.RunResult, instance: string, known: State): RunResult {
  return {
    instance,
    waits: raw.waits.map(readWait),
    success: raw.success,
    failure: raw.success ? undefined : without("FAILURE_", raw.failure),
    message: raw.message,
    steps: raw.steps.map(readStepResult),
    goals: Object.fromEntries(
      raw.goals.map(({ name, verdict, holds, explanation }) => [
        name,
        { verdict: without("VERDICT_", verdict), holds, explanation },
      ]),
    ),
    allGoalsHold: raw.allGoalsHold,
    state: Object.fromEntries(raw.state.size > 0 ? decodeState(raw.state) : known),
    raw,
  };
}

export function readDoubt(raw: api.Doubt, instance: string): Doubt {
  return {
    instance,
    cause: raw.cause,
    action: raw.action,
    arguments: raw.arguments,
    idempotencyKey: raw.idempotencyKey,
    predicted: Object.fromEntries(decodeState(raw.predicted)),
    raw,
  };
}

function readWait(raw: api.Wait): Wait {
  return {
    kind: without("WAIT_KIND_", raw.kind),
    step: raw.action ? { action: raw.action, arguments: raw.arguments } : undefined,
    variables: raw.variables,
    until: raw.until,
  };
}

export function readInstance(raw: api.Instance): Instance {
  const { code, reason, since, waits, until } = raw.status!;
  return {
    name: raw.name,
    role: raw.role,
    status: without("STATUS_CODE_", code),
    reason,
    since: since!,
    waits: waits.map(readWait),
    until,
    state: Object.fromEntries(decodeState(raw.state)),
    doubts: raw.doubts.map((doubt) => readDoubt(doubt, raw.name)),
    raw,
  };
}
