/** Lets workers finish their bodies before SIGTERM or Ctrl-C ends the process. */

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
const stops = new Set<() => void>();
let caught: NodeJS.Signals | undefined;

function restore(): void {
  for (const name of SIGNALS) process.off(name, defer);
}

function defer(signal: NodeJS.Signals): void {
  // A program with a handler of its own decides for itself.
  if (process.listenerCount(signal) > 1) return;
  restore();
  caught = signal;
  for (const stop of stops) stop();
}

/**
 * While `work` runs, a signal with no handler of the program's calls `stop`. It takes its usual
 * effect once the last such work has ended. A second one takes it at once.
 */
export async function deferringSignals(stop: () => void, work: () => Promise<void>): Promise<void> {
  if (stops.size === 0) for (const name of SIGNALS) process.prependListener(name, defer);
  stops.add(stop);
  try {
    await work();
  } finally {
    stops.delete(stop);
    if (stops.size === 0) {
      restore();
      if (caught) process.kill(process.pid, caught);
      caught = undefined;
    }
  }
}
