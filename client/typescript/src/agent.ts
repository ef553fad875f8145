import type * as api from "./api.js";
import { PlanningFailure, ServiceError } from "./errors.js";
import { Maintainer } from "./maintainer.js";
import type { Objects } from "./objects.js";
import type { MaintainOptions, PlanOptions, RunOptions } from "./options.js";
import { type Plan, readPlan, readRunResult, type RunResult } from "./results.js";
import type { Session } from "./session.js";
import type { RunMethod } from "./transport.js";

/**
 * An instance on the service, kept in step with an object's fields. A call made while another is
 * under way is rejected with a ServiceError whose code is "ABORTED".
 */
export class Agent {
  readonly #session: Session;
  readonly #maintainer: Maintainer;
  #busy = false;

  /** Use `Client.attach`. */
  constructor(session: Session) {
    this.#session = session;
    this.#maintainer = new Maintainer(session);
  }

  get instance(): string {
    return this.#session.parts.instance;
  }

  get role(): api.Role {
    return this.#session.parts.mirror.role;
  }

  /** The role's objects and the instance's, each under its type and that type's ancestors. */
  get objects(): Objects {
    return this.#session.parts.mirror.objects;
  }

  /** Plans and acts. Gives the executed actions' names, or throws a PlanningFailure. */
  async think(options: RunOptions = {}): Promise<string[]> {
    const raw = await this.#alone(() => this.#session.run("think", options));
    if (raw.success) return raw.steps.map((step) => step.action);
    throw new PlanningFailure(readRunResult(raw, this.#session.parts.mirror.known));
  }

  /** Like `think`, but gives the whole result, even of a run that failed. */
  tryThink(options: RunOptions = {}): Promise<RunResult> {
    return this.#resultOf("think", options);
  }

  /** Tries every step of a plan, and checks no goals. */
  executeViaHandle(options: RunOptions = {}): Promise<RunResult> {
    return this.#resultOf("executeViaHandle", options);
  }

  /** What `think` would do now. Stores nothing. */
  async plan(options: PlanOptions = {}): Promise<Plan> {
    return readPlan(await this.#alone(() => this.#session.plan(options)));
  }

  /**
   * Thinks whenever someone else changes the state, `wake` is called or the period has passed.
   * Resolves once the signal aborts, and rejects only with an error that trying again would not mend.
   */
  maintain(options: MaintainOptions = {}): Promise<void> {
    return this.#alone(() => this.#maintainer.maintain(options));
  }

  /** Makes `maintain` think now, unless it is backing off. */
  wake(): void {
    this.#maintainer.wake();
  }

  /** Delivers a result that the service has not acknowledged, and loads others' changes. */
  refresh(): Promise<void> {
    return this.#alone(() => this.#session.refresh());
  }

  addObjects(objects: Objects): Promise<void> {
    return this.#alone(() => this.#session.addObjects(objects));
  }

  async #resultOf(method: RunMethod, options: RunOptions): Promise<RunResult> {
    const raw = await this.#alone(() => this.#session.run(method, options));
    return readRunResult(raw, this.#session.parts.mirror.known);
  }

  /** This is also what keeps a run from starting while an earlier body is still running. */
  async #alone<T>(call: () => Promise<T>): Promise<T> {
    if (this.#busy) throw new ServiceError("ABORTED", "the agent is busy with another call");
    this.#busy = true;
    try {
      return await call();
    } finally {
      this.#busy = false;
    }
  }
}
