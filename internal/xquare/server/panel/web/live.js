// Learns of changes from the journal, which every change writes to.

/** @import { Journal, SpaceAPI } from "./api.js" */

/** The least and the most time between refreshes, however busy the mock. */
const [leastRestMS, mostRestMS] = [400, 2000];
/** A quiet Space is read again this often, for the little that no entry tells of, such as a new Space or a held request. */
const quiet = "2s";
/** A mock that works is heard from more often than this. */
export const silenceMS = 7000;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Calls refresh now and after each change, until the signal aborts.
 * @param {SpaceAPI} api
 * @param {(anew: boolean) => unknown} refresh anew is true at first and after a lost connection, when this may be another mock
 * @param {AbortSignal} signal
 */
export async function watch(api, refresh, signal) {
  for (let cursor = -1; !signal.aborted; ) {
    const anew = cursor < 0;
    /** @type {Journal | undefined} */
    const journal = await api.get("/journal", anew ? { limit: 1 } : { limit: 1, cursor, wait: quiet }, signal)
      .catch(() => undefined); // the refresh meets the same trouble, and shows it
    if (signal.aborted) return;
    cursor = journal?.newest ?? -1;
    const began = performance.now();
    await refresh(anew || !journal);
    await sleep(Math.min(mostRestMS, Math.max(leastRestMS, 2 * (performance.now() - began)))); // a mock under load is asked less often
  }
}
