import { withSpace } from '@xquare/conformance/node';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { redeem } from '../till.js';

test('a wrong balance', withSpace(async (xq) => {
  await xq.issueVoucher({ amount: 5000, voucher_code: 'GIFT' });
  await redeem(xq, 'GIFT', 1200, 'try-1');
  assert.equal((await xq.getVoucher('GIFT')).balance, 5000);
}));
