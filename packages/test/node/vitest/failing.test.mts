import { test } from '@xquare/conformance/vitest';
import { expect } from 'vitest';
import { redeem } from '../till.js';

test('a till that takes a new key', async ({ xq }) => {
  await xq.issueVoucher({ amount: 5000, voucher_code: 'GIFT' });
  await redeem(xq, 'GIFT', 1200, 'try-1');
  await redeem(xq, 'GIFT', 1200, 'try-2');
  expect((await xq.getVoucher('GIFT')).balance).toBe(3800);
});
