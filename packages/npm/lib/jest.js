const { afterAll, expect } = require('@jest/globals'); // Jest supplies this itself
const { stop } = require('./mock.js');
const { openSpace } = require('./space.js');

/** @type {Map<import('./space.js').Space, string | undefined>} */
const unfinished = new Map();

// Jest does not tell a test that it has timed out, so such a test's Space is still here at the end of the file.
afterAll(async () => {
  for (const [xq, name] of unfinished) {
    unfinished.delete(xq);
    console.log(`XQUARE's journal of "${name}":\n${xq.journalText()}`);
    await xq.close();
  }
  stop();
});

/** @type {typeof import('../types/jest.js').withSpace} */
const withSpace = (body) => async (...row) => {
  const { currentConcurrentTestName, currentTestName } = expect.getState();
  const xq = await openSpace();
  unfinished.set(xq, currentConcurrentTestName?.() ?? currentTestName);
  try {
    await body(xq, ...row);
  } catch (thrown) {
    // Errors from Node's own modules are no instances of the sandbox's Error.
    const error = Object(thrown).stack ? Object(thrown) : new Error(String(thrown));
    error.stack += `\n\nXQUARE's journal:\n${xq.journalText()}`;
    throw error;
  } finally {
    if (unfinished.delete(xq)) await xq.close();
  }
};

module.exports = { withSpace };
