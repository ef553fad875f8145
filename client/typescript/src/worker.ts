import type * as api from "./api.js";
import type { Binding } from "./binding.js";
import { describeThrown, hasReason, isLasting, isOutage, ServiceError } from "./errors.js";
import { warnOfError, warnOfFailure } from "./maintainer.js";
import { Mirror } from "./mirror.js";
import type { ServeOptions } from "./options.js";
import { Run } from "./run.js";
import { Session } from "./session.js";
import { Backoff, onAbort, sleep } from "./timer.js";
import type { Channel, Work } from "./work.js";

/** Someone else has dealt with the instance since it was assigned. */
const OVERTAKEN = ["RUN_IN_PROGRESS", "STEP_IN_DOUBT", "INSTANCE_FINISHED", "INSTANCE_NOT_FOUND"];

interface Subscription {
  channel: Channel;
  concurrency: number;
  jobs: number;
}

/**
 * The loop behind `serve`. The service says which instance is due.
 *
 * Jobs outlive a subscription that an outage ends, so the next one asks only for the room that they
 * leave, and for more as they end.
 */
export class Worker<T extends object> {
  private readonly subscriptions = new Set<Subscription>();
  private readonly stopping = new AbortController();
  private readonly pauses = new Backoff();
  private actions: string[];
  /** The one that still brings work. */
  private current: Subscription | undefined;
  private jobs = 0;
  private pauseMs = 0;
  private problem = "";
  private failure: { error: unknown } | undefined;
  private onChange = () => {};

  constructor(
    private readonly work: Work,
    private readonly make: () => T,
    private readonly bind: (subject: T, role: api.Role) => Binding,
    private stored: api.StoredRole,
    private readonly options: ServeOptions<T>,
  ) {
    this.actions = stored.role!.actions.map((action) => action.name);
  }

  async serve(signal: AbortSignal): Promise<void> {
    const forget = onAbort(signal, () => this.stop());
    const { signal: stopping } = this.stopping;
    while (!stopping.aborted || this.subscriptions.size > 0 || this.jobs > 0) {
      const room = (this.options.concurrency ?? 1) - this.jobs + (this.current?.jobs ?? 0);
      if (stopping.aborted || room <= (this.current?.concurrency ?? 0)) {
        await new Promise<void>((resolve) => (this.onChange = resolve));
      } else if (this.pauseMs > 0) {
        await sleep(this.pauseMs, stopping);
        this.pauseMs = 0;
      } else {
        this.subscribe(room);
      }
    }
    forget();
    if (this.failure) throw this.failure.error;
  }

  private stop(failure?: { error: unknown }): void {
    this.failure ??= failure;
    this.stopping.abort();
    for (const { channel } of this.subscriptions) channel.leave();
    this.onChange();
  }

  private subscribe(concurrency: number): void {
    const { stored, actions, options, current } = this;
    const roles = [{ name: stored.role!.name, actions, resolvesDoubts: !!options.onDoubt }];
    if (current) {
      current.concurrency = concurrency;
      return current.channel.send({ serve: { roles, concurrency } });
    }
    const channel = this.work.open({ serve: { roles, concurrency } });
    const subscription = (this.current = { channel, concurrency, jobs: 0 });
    channel.onGoAway = () => this.replace(subscription);
    this.subscriptions.add(subscription);
    void this.follow(subscription);
  }

  private async follow(subscription: Subscription): Promise<void> {
    const count = (change: number) => {
      subscription.jobs += change;
      this.jobs += change;
      this.onChange();
    };
    try {
      for (let frame; (frame = await subscription.channel.receive());) {
        if (frame.serving) await this.onServing(frame.serving);
        if (!frame.assigned) continue;
        count(1);
        void this.doJob(frame.assigned, frame.assignment!).then(() => count(-1));
      }
      this.replace(subscription);
    } catch (error) {
      if (error instanceof ServiceError && !isLasting(error)) this.replace(subscription, error);
      else this.stop({ error });
    }
    this.subscriptions.delete(subscription);
    this.onChange();
  }

  private replace(subscription: Subscription, error?: ServiceError): void {
    if (subscription !== this.current) return;
    this.current = undefined;
    this.pauseMs = this.pauses.next(subscription.channel.lasted);
    // An outage that the first try mends is not worth telling.
    if (error && this.pauseMs > 0) void this.tell(error);
    this.onChange();
  }

  /** The class may have a body for an action that only a new version of the role has. */
  private async onServing(serving: api.Serving): Promise<void> {
    let { problem } = serving;
    try {
      if (serving.missingActions.length > 0) {
        const role = await this.roleAt(serving.roleVersion);
        this.bind(this.make(), role);
        this.actions = role.actions.map((action) => action.name);
        this.current?.channel.leave();
        problem = "";
      }
    } catch (error) {
      problem += ` (${(error as Error).message})`;
    }
    const isNews = problem && problem !== this.problem;
    this.problem = problem;
    if (isNews) await this.tell(new ServiceError("FAILED_PRECONDITION", problem));
  }

  private async tell(error: ServiceError): Promise<void> {
    try {
      await (this.options.onError ?? warnOfError)(error);
    } catch (thrown) {
      this.stop({ error: thrown });
    }
  }

  private async roleAt(version: bigint): Promise<api.Role> {
    if (this.stored.version !== version) {
      const request = { name: this.stored.role!.name, version };
      this.stored = (await this.work.transport.call("getRole", request, { patient: true })).stored!;
    }
    return this.stored.role!;
  }

  private async doJob(channel: Channel, assignment: api.Assignment): Promise<void> {
    try {
      await this.workOn(channel, assignment);
      channel.leave();
    } catch (error) {
      channel.leave(describeThrown(error));
      if (!(error instanceof ServiceError)) {
        console.error(`surefoot: could not work on ${assignment.instance!.name}:`, error);
      } else if (!hasReason(error, ...OVERTAKEN)) {
        await this.tell(error);
      }
    }
  }

  private async workOn(channel: Channel, assignment: api.Assignment): Promise<void> {
    const { onDoubt, onResult = warnOfFailure } = this.options;
    const role = await this.roleAt(assignment.roleVersion);
    const subject = this.make();
    const binding = this.bind(subject, role);
    const mirror = new Mirror(role, binding);
    mirror.takeInitial();
    const parts = { work: this.work, binding, mirror, instance: assignment.instance!.name };
    const session = new Session(parts, assignment.instance!, (doubt) => onDoubt?.(subject, doubt));
    if (assignment.doubt) return session.resolve(assignment.doubt);
    try {
      const run = new Run(parts, { ...this.options, signal: undefined });
      await onResult(session.read(await session.carryOut(run, channel)));
    } catch (error) {
      if (!isOutage(error)) throw error; // The service will give the instance out again.
    } finally {
      await this.deliver(session);
    }
  }

  /** Only this object knows what its last body did, so it outlasts any outage. */
  private async deliver(session: Session): Promise<void> {
    while (session.abandoned?.lastStepBegun) {
      await session.refresh().catch((error: unknown) => {
        if (!isOutage(error) || this.stopping.signal.aborted) throw error;
      });
    }
  }
}
