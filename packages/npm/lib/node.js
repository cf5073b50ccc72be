const { openSpace } = require('./space.js');

/** @type {typeof import('../types/node.js').withSpace} */
const withSpace = (body) => async (t) => {
  const xq = await openSpace();
  t.after(async () => {
    // @ts-expect-error Node has had passed since 20.12, and its types have not.
    if (!t.passed) for (const line of `XQUARE's journal:\n${xq.journalText()}`.trimEnd().split('\n')) t.diagnostic(line);
    await xq.close();
  });
  await body(xq, t);
};

module.exports = { withSpace };
