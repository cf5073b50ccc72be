import { test as base } from 'vitest';
import { openSpace } from './space.js';

/** @type {typeof import('../types/vitest.mjs').test} */
export const test = base.extend({
  /** @param {import('vitest').TestContext} context @param {(xq: import('./space.js').Space) => Promise<void>} use */
  async xq({ task }, use) {
    const xq = await openSpace();
    await use(xq);
    if (task.result?.state === 'fail') console.log(`XQUARE's journal of "${task.name}":\n${xq.journalText()}`);
    await xq.close();
  },
});
