/** Write goal-oriented agents for the Surefoot planning service. */
export type { Agent } from "./agent.js";
export * as api from "./api.js";
export { type Client, connect } from "./client.js";
export type { Context } from "./context.js";
export { BindingError, OutcomeUnknown, PlanningFailure, ServiceError } from "./errors.js";
export type { Objects } from "./objects.js";
export type { AttachOptions, MaintainOptions, PlanOptions, RunOptions } from "./options.js";
export type {
  Doubt,
  FailureReason,
  Plan,
  Resolution,
  RunResult,
  Step,
  StepResult,
  StepStatus,
  Verdict,
} from "./results.js";
export { defineRole } from "./role.js";
export type { ActionSpec, Goals, GoalSpec, Role, RoleSpec, VariableSpec } from "./role.js";
export type { ConnectOptions } from "./transport.js";
export type { Value } from "./values.js";
