import * as api from "./api.js";
import { ServiceError } from "./errors.js";
import { type Doubt, readDoubt, type Resolution } from "./results.js";
import type { Parts } from "./run.js";
import { encodeState, enumValue } from "./values.js";

export type Answer = Resolution | undefined | Promise<Resolution | undefined>;
export type DoubtHook = (doubt: Doubt) => Answer;

/** What an agent knows of one of its runs. */
export interface Attempt {
  attemptId: string;
  /** Absent until the service has accepted the run, and in a replay. */
  runId?: string;
  /** The last step whose body was begun. Any later one certainly never ran. */
  lastStepBegun: number;
  /** That body's result, until the service has acknowledged it. */
  result?: api.ActionResult;
  /** The result's report was refused, so the fields are to be read again. */
  needsReport?: boolean;
}

/**
 * Tells the service what became of a run that ended abruptly, if there was one, and loads the
 * instance. Safe to repeat after an error.
 */
export async function recover(parts: Parts, attempt?: Attempt): Promise<api.Instance> {
  const { work, mirror, instance } = parts;
  const result = attempt?.result;
  if (result && attempt.needsReport) {
    result.state = await mirror.encodedReport();
    attempt.needsReport = false;
  }
  const request = {
    ...attempt,
    instance,
    ...(result ? { results: [result] } : { report: mirror.encode(mirror.reported) }),
    previous: encodeState(
      [...mirror.reported.keys()].map((name) => [name, mirror.known.get(name)]),
    ),
  };
  try {
    const response = await work.transport.call("recoverRun", request, { patient: true });
    mirror.confirm(response.unreported);
    mirror.load(response.instance!);
    return response.instance!;
  } catch (error) {
    if (attempt && isRefusedReport(error)) {
      attempt.needsReport = true;
      mirror.retract();
    }
    throw error;
  }
}

/** Puts a doubt to the hook, and sends its answer with the fields that it changed. */
export async function resolve(parts: Parts, doubt: api.Doubt, hook: DoubtHook): Promise<void> {
  const { work, mirror, instance } = parts;
  const verdict = await hook(readDoubt(doubt, instance));
  if (!verdict) return;
  const resolution = enumValue(api.Resolution, "RESOLUTION_", verdict);
  const answer = {
    runId: doubt.runId,
    step: doubt.step,
    resolution,
    acceptPrediction: resolution === "RESOLUTION_EXECUTED",
    state: await mirror.encodedReport(),
    sensors: mirror.sensors,
  };
  try {
    await work.transport.call("resolveStep", answer, { patient: true });
    mirror.confirm();
  } catch (error) {
    mirror.retract();
    // If someone else answered first, what the hook changed is owed to the next run.
    if (!(error instanceof ServiceError && error.reason === "RESOLUTION_CONFLICT")) throw error;
  }
}

function isRefusedReport(error: unknown): boolean {
  if (!(error instanceof ServiceError) || error.reason === "OVERLOADED") return false;
  return error.code === "INVALID_ARGUMENT" || error.code === "RESOURCE_EXHAUSTED";
}
