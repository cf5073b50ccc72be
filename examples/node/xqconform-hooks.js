// The client's hooks. xqconform starts this once, and writes a line of JSON for each call. The
// service never loads it.
import { createInterface } from 'node:readline';
import { changeStatus, issue, redeem, scan } from './src/client.js';

/** @typedef {{id: number, hook: string, action_id: string, voucher_code: string, sponsor_id?: string, amount: number, offset_seconds: number}} Call */

/** @type {Record<string, (call: Call) => Promise<unknown>>} */
const actions = {
  redeem: (call) => redeem({
    receipt: call.action_id,
    paidFrom: call.sponsor_id ? 'sponsors' : 'vouchers',
    subject: call.sponsor_id ?? call.voucher_code,
    amount: call.amount,
  }),
  issue: (call) => issue(call.action_id, call.amount),
  void: (call) => changeStatus(call.action_id, call.voucher_code, 'void'),
  suspend: (call) => changeStatus(call.action_id, call.voucher_code, 'suspend'),
  reactivate: (call) => changeStatus(call.action_id, call.voucher_code, 'reactivate'),
  scan: (call) => scan(call.action_id, call.voucher_code),
};

// The clock hook moves Date for the whole process, so the client needs no clock of its own for it.
let offsetMs = 0;
const realNow = Date.now;
Date.now = () => realNow() + offsetMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [Date.now()], subclass),
});

/**
 * @param {Call} call
 * @returns {Promise<object>}
 */
async function answer(call) {
  if (call.hook === 'clock') {
    offsetMs = call.offset_seconds * 1000;
    return { now: new Date() };
  }
  return actions[call.hook](call).then(() => ({ outcome: 'succeeded' }), (error) => ({ outcome: 'failed', error: String(error) }));
}

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const call = JSON.parse(line);
    console.log(JSON.stringify({ id: call.id, ...(await answer(call)) }));
  })
  .on('close', () => process.exit());
