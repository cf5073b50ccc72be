import { withSpace } from '@xquare/conformance/node';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redeem } from '../till.js';

test('the answer is lost, and my client retries', withSpace(async (xq) => {
  const { code } = await xq.issueVoucher({ amount: 5000 });
  await xq.armFault({ operation: 'redeemVoucher', when: 'after', action: 'drop' });
  await redeem(xq, code, 1200, 'receipt-1');
  const calls = await xq.listJournal({ kind: 'call' });
  assert.deepEqual(calls.map(({ call }) => call?.disposition), ['first', 'replayed']);
}));
