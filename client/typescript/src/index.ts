/** Write goal-oriented agents for the Surefoot planning service. */
export type { Agent } from "./agent.js";
export * as api from "./api.js";
export { type Client, connect } from "./client.js";
export type { Context } from "./context.js";
export { BindingError, Failed, OutcomeUnknown, PlanningFailure, ServiceError } from "./errors.js";
export type { Objects } from "./objects.js";
export type {
  AttachOptions,
  Filter,
  MaintainOptions,
  PlanOptions,
  RunOptions,
  ServeOptions,
} from "./options.js";
export type {
  Doubt,
  FailureReason,
  Instance,
  Plan,
  Resolution,
  RunResult,
  Status,
  Step,
  StepResult,
  StepStatus,
  Verdict,
  Wait,
} from "./results.js";
export { defineRole } from "./role.js";
export type {
  ActionSpec,
  DerivedSpec,
  Goals,
  GoalSpec,
  JsonSpec,
  Role,
  RoleSpec,
  VariableSpec,
} from "./role.js";
export type { ConnectOptions } from "./transport.js";
export type { Value } from "./values.js";
