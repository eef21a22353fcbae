// Requests to the daemon. Those that change nothing are repeated until it is back.
//
// The document gets the events "daemonlost", "daemonfound" and "unauthorized".
import { childOf, wait } from "../ui/tasks.js";
import { storedToken } from "./token.js";

export const RETRY = { event: "daemonfound", milliseconds: 1000 };

// A connection that is this silent is taken for dead, as after a laptop's sleep.
export const SILENCE_MILLISECONDS = 30000;

/** @typedef {{method?: string, body?: BodyInit, headers?: object, signal?: AbortSignal}} Options */

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {Problem} problem
   */
  constructor(status, problem) {
    super(problem.message);
    this.status = status;
    this.problem = problem;
  }
}

class Unreachable extends Error {}

let reachable = true;

/** @param {boolean} now */
function setReachable(now) {
  if (now !== reachable) document.dispatchEvent(new Event(now ? "daemonfound" : "daemonlost"));
  reachable = now;
}

function lost() {
  setReachable(false);
  return new Unreachable("the daemon does not answer; try again when it is back");
}

/** @param {unknown} error */
export function mayPass(error) {
  return error instanceof Unreachable || (error instanceof ApiError && error.status === 429);
}

/**
 * Waits for a step of a request, and tells a broken connection from other failures.
 * @template T
 * @param {Promise<T>} step
 * @param {number} [milliseconds]
 * @returns {Promise<T>}
 */
export function overNetwork(step, milliseconds) {
  return new Promise((resolve, reject) => {
    const timer = milliseconds && setTimeout(() => reject(lost()), milliseconds);
    step
      .then(resolve, (error) => reject(error instanceof TypeError ? lost() : error))
      .finally(() => clearTimeout(timer));
  });
}

/** @param {Response} response */
async function refusalOf(response) {
  const { status, statusText } = response;
  const answer = await response.json().catch(() => null);
  const problem = answer?.error ?? { code: "", message: `${status} ${statusText}`, path: "" };
  // A proxy answers so for a daemon that is gone.
  if (problem.code === "stopping" || (!problem.code && status >= 502)) return lost();
  setReachable(true);
  if (status === 401) document.dispatchEvent(new Event("unauthorized"));
  return new ApiError(status, problem);
}

/**
 * One try, which throws unless it succeeds.
 * @param {string} path Relative, so that a proxy may serve the daemon below a prefix.
 * @param {Options} options
 */
export async function send(path, options = {}) {
  const token = storedToken();
  const headers = { ...options.headers, ...(token ? { Authorization: `Bearer ${token}` } : {}) };
  const response = await overNetwork(fetch(path, { ...options, headers }));
  if (!response.ok) throw await refusalOf(response);
  setReachable(true);
  return response;
}

/**
 * For requests that are safe to repeat.
 * @template T
 * @param {string} path
 * @param {Options & {signal: AbortSignal, patience?: number}} options
 * @param {(response: Response) => Promise<T>} read
 */
export async function fetchPatiently(path, options, read) {
  for (;;) {
    const attempt = childOf(options.signal);
    try {
      const asked = send(path, { ...options, signal: attempt.signal });
      const answer = await overNetwork(read(await overNetwork(asked, options.patience)));
      options.signal.throwIfAborted();
      return answer;
    } catch (error) {
      options.signal.throwIfAborted();
      if (!mayPass(error)) throw error;
    } finally {
      attempt.abort();
    }
    await wait(RETRY, options.signal);
  }
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
export function getJson(path, signal) {
  return fetchPatiently(path, { signal, patience: SILENCE_MILLISECONDS }, (body) => body.json());
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
export function getText(path, signal) {
  return fetchPatiently(path, { signal }, (body) => body.text());
}

/** @param {Response} response */
export function readerOf(response) {
  return /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
}
