import type * as api from "./api.js";
import type { Calls } from "./calls.js";
import { PlanningFailure, ServiceError } from "./errors.js";
import { Maintainer } from "./maintainer.js";
import type { Objects } from "./objects.js";
import type { MaintainOptions, PlanOptions, RunOptions } from "./options.js";
import { type Plan, readPlan, type RunResult } from "./results.js";
import type { Session } from "./session.js";

/**
 * An instance on the service, kept in step with an object's fields. A call made while another is
 * under way is rejected with a ServiceError whose code is "ABORTED".
 */
export class Agent {
  readonly #session: Session;
  readonly #maintainer: Maintainer;
  readonly #calls: Calls;
  #busy = false;

  /** Use `Client.attach`. */
  constructor(session: Session, calls: Calls) {
    this.#calls = calls;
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
    const raw = await this.#run("RUN_MODE_THINK", options);
    if (raw.success) return raw.steps.map((step) => step.action);
    throw new PlanningFailure(this.#session.read(raw));
  }

  /** Like `think`, but gives the whole result, even of a run that failed. */
  async tryThink(options: RunOptions = {}): Promise<RunResult> {
    return this.#session.read(await this.#run("RUN_MODE_THINK", options));
  }

  /** Tries every step of a plan, and checks no goals. */
  async executeViaHandle(options: RunOptions = {}): Promise<RunResult> {
    return this.#session.read(await this.#run("RUN_MODE_HANDLE", options));
  }

  /** What `think` would do now. Stores nothing. */
  async plan(options: PlanOptions = {}): Promise<Plan> {
    return readPlan(await this.#stoppable(options, (all) => this.#session.plan(all)));
  }

  /**
   * Thinks whenever someone else changes the state, `wake` is called or the period has passed.
   * Resolves once the signal aborts, and rejects only with an error that trying again would not mend.
   */
  maintain(options: MaintainOptions = {}): Promise<void> {
    return this.#stoppable(options, (all) => this.#maintainer.maintain(all));
  }

  /**
   * Says that fields or sensors have changed. `maintain` thinks now, unless it is backing off. If
   * an interruptible body is out, they are reported, which may stop it.
   */
  wake(): void {
    this.#session.parts.mirror.wake();
    this.#maintainer.wake();
  }

  /** Delivers a result that the service has not acknowledged, and loads others' changes. */
  async refresh(): Promise<void> {
    await this.#alone(() => this.#session.refresh());
  }

  addObjects(objects: Objects): Promise<void> {
    return this.#alone(() => this.#session.changeObjects(objects));
  }

  /** Their entries go too. During a run, use `Client.update`. */
  removeObjects(names: readonly string[]): Promise<void> {
    return this.#alone(() => this.#session.changeObjects({}, names));
  }

  #run(mode: api.RunMode, options: RunOptions): Promise<api.RunResult> {
    return this.#stoppable(options, (all) => this.#session.runThroughOutages(mode, all));
  }

  #stoppable<O extends { signal?: AbortSignal }, T>(options: O, call: (all: O) => Promise<T>) {
    return this.#alone(() =>
      this.#calls.run(options.signal, ({ signal }) => call({ ...options, signal })),
    );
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
