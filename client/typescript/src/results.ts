/** What the service tells an agent, as plain values. `raw` is the whole protobuf message. */
import type * as api from "./api.js";
import { decodeState, decodeValue, type State, type Value } from "./values.js";

type Without<Prefix extends string, Name> = Name extends `${Prefix}${infer Rest}` ? Rest : Name;

export type Verdict = Without<"VERDICT_", api.Verdict>;
export type StepStatus = Without<"STEP_STATUS_", api.StepStatus>;
export type FailureReason = Without<"FAILURE_", api.Failure>;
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

export interface RunResult {
  success: boolean;
  failure: FailureReason | undefined;
  message: string;
  steps: StepResult[];
  goals: Record<string, { verdict: Verdict; holds: boolean; explanation: string }>;
  allGoalsHold: boolean;
  state: Record<string, Value>;
  raw: api.RunResult;
}

/** A step whose body may or may not have run. */
export interface Doubt extends Step {
  idempotencyKey: string;
  predicted: Record<string, Value>;
  raw: api.Doubt;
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
export function readRunResult(raw: api.RunResult, known: State): RunResult {
  return {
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

export function readDoubt(raw: api.Doubt): Doubt {
  return {
    action: raw.action,
    arguments: raw.arguments,
    idempotencyKey: raw.idempotencyKey,
    predicted: Object.fromEntries(decodeState(raw.predicted)),
    raw,
  };
}
