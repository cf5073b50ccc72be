import { ControlError } from '@xquare/conformance';
import { withSpace } from '@xquare/conformance/node';
import assert from 'node:assert/strict';
import { test } from 'node:test';

test('a refusal has its status and its code', withSpace(async (xq) => {
  await assert.rejects(xq.getVoucher('a/b?'), (error) => error instanceof ControlError && error.status === 404 && error.code === 'voucher_not_found');
  // @ts-expect-error The types know the actions too.
  await assert.rejects(xq.armFault({ action: 'explode' }), /respond, delay, hold/);
}));

test('a list comes whole', withSpace(async (xq) => {
  for (let i = 0; i < 1001; i++) await xq.issueVoucher({ amount: 1 });
  assert.equal((await xq.listVouchers()).length, 1001);
}));
