/** The generated messages of proto/surefoot/v1, under one name. */
import { InstanceServiceDefinition } from "./generated/surefoot/v1/instance_service.js";
import { RoleServiceDefinition } from "./generated/surefoot/v1/role_service.js";
import { RunServiceDefinition } from "./generated/surefoot/v1/run_service.js";

export { ErrorDetails, ErrorInfo } from "./generated/surefoot/v1/error.js";
export {
  Instance,
  InstanceServiceDefinition,
  WatchInstanceResponse,
} from "./generated/surefoot/v1/instance_service.js";
export { Plan, PlanOptions, Step, Strategy, Verdict } from "./generated/surefoot/v1/plan.js";
export {
  PlannerServiceDefinition,
  PlanRequest,
  PlanResponse,
  ThinkRequest,
  ThinkResponse,
} from "./generated/surefoot/v1/planner_service.js";
export {
  Goal,
  ObjectChanges,
  Objects,
  Priority,
  Role,
  Variable,
} from "./generated/surefoot/v1/role.js";
export { StoredRole } from "./generated/surefoot/v1/role_service.js";
export {
  Doubt,
  Failure,
  RunMode,
  RunResult,
  StepResult,
  StepStatus,
} from "./generated/surefoot/v1/run.js";
export { Resolution } from "./generated/surefoot/v1/run_service.js";
export { StatusCode, Wait, WaitKind } from "./generated/surefoot/v1/status.js";
export {
  ActionResult,
  AgentMessage,
  RunAction,
  ServiceMessage,
  StopAction,
  Start,
} from "./generated/surefoot/v1/stream.js";
export { Value, ValueType } from "./generated/surefoot/v1/value.js";
export {
  AgentFrame,
  Assignment,
  ChannelEnd,
  ServiceFrame,
  Serving,
  WorkRequest,
  WorkResponse,
} from "./generated/surefoot/v1/work.js";

export const services = [RoleServiceDefinition, InstanceServiceDefinition, RunServiceDefinition];

type Methods = RoleServiceDefinition["methods"] &
  InstanceServiceDefinition["methods"] &
  RunServiceDefinition["methods"];

export type UnaryMethod = Exclude<keyof Methods, "watchInstance">;
export type Request<M extends UnaryMethod> = Parameters<
  Methods[M]["requestType"]["fromPartial"]
>[0];
export type Response<M extends UnaryMethod> = ReturnType<Methods[M]["responseType"]["decode"]>;
