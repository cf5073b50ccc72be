// Learns of changes from the journal, which every change writes to.

/** @import { Journal, SpaceAPI } from "./api.js" */

/** The least time between refreshes, however busy the mock. */
const restMS = 400;
const retryMS = 1000;
/** A quiet Space is read again this often, for the little that no entry tells of, such as a new Space. */
const quiet = "5s";

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Calls refresh now and after each change, until the signal aborts.
 * @param {SpaceAPI} api
 * @param {() => Promise<void>} refresh
 * @param {AbortSignal} signal
 */
export async function watch(api, refresh, signal) {
  for (let cursor = -1; !signal.aborted; ) {
    let rest = restMS;
    try {
      /** @type {Journal} */
      const journal = await api.get("/journal", cursor < 0 ? { limit: 1 } : { limit: 1, cursor, wait: quiet }, signal);
      cursor = journal.newest;
    } catch {
      [cursor, rest] = [-1, retryMS]; // the refresh meets the same trouble, and shows it
    }
    if (signal.aborted) return;
    const began = performance.now();
    await refresh();
    await sleep(Math.max(rest, 2 * (performance.now() - began))); // a mock under load is asked less often
  }
}
