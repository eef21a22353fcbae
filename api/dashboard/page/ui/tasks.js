// Waiting, repeating and calling off. Each wait ends by throwing once its signal is aborted.

const POLL_MILLISECONDS = 1000;

/**
 * Waits for an event of the document, or for that long.
 * @param {{event?: string, milliseconds?: number}} until
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function wait({ event = "", milliseconds }, signal) {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const timer = milliseconds === undefined ? undefined : setTimeout(finish, milliseconds);
    function finish() {
      clearTimeout(timer);
      document.removeEventListener(event, finish);
      signal.removeEventListener("abort", finish);
      if (signal.aborted) reject(signal.reason);
      else resolve();
    }
    document.addEventListener(event, finish);
    signal.addEventListener("abort", finish);
  });
}

/** @param {AbortSignal} signal */
export async function untilVisible(signal) {
  while (document.hidden) await wait({ event: "visibilitychange" }, signal);
}

/**
 * Runs the task each second until it gives false. It rests while the tab is hidden.
 * @param {() => Promise<boolean | void>} task
 * @param {AbortSignal} signal
 */
export async function poll(task, signal, { alsoHidden = false } = {}) {
  while ((await task()) !== false) {
    await wait({ event: "pollnow", milliseconds: POLL_MILLISECONDS }, signal);
    if (!alsoHidden) await untilVisible(signal);
  }
}

export function pollNow() {
  document.dispatchEvent(new Event("pollnow"));
}

/**
 * A controller that is also aborted with its parent.
 * @param {AbortSignal} [parent]
 */
export function childOf(parent) {
  const child = new AbortController();
  parent?.addEventListener("abort", () => child.abort(), { signal: child.signal });
  if (parent?.aborted) child.abort();
  return child;
}

/**
 * Each call of the result aborts the signal that the last one gave.
 * @param {AbortSignal} [parent]
 */
export function succession(parent) {
  let current = childOf(parent);
  return () => {
    current.abort();
    current = childOf(parent);
    return current.signal;
  };
}

/**
 * Runs the task one at a time. All calls that come during a run make one more run.
 * @param {() => Promise<void>} task
 */
export function coalesced(task) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}
