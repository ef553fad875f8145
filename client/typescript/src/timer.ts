/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for any time, even an infinite one. */
export function startTimer(milliseconds: number, callback: () => void): NodeJS.Timeout {
  return setTimeout(callback, Math.min(milliseconds, LONGEST_TIMER_MS));
}

/** Rejects if `pending` is a promise that takes longer than that. */
export function within(milliseconds: number, pending: unknown): unknown {
  if (!(pending instanceof Promise)) return pending;
  return new Promise((resolve, reject) => {
    const timer = startTimer(milliseconds, () => reject(new Error(`took over ${milliseconds} ms`)));
    void pending.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
