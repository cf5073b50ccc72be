import { test } from '@xquare/conformance/vitest';
import { expect } from 'vitest';
import { redeem } from '../till.js';

test('the answer is lost, and my client retries', async ({ xq }) => {
  const { code } = await xq.issueVoucher({ amount: 5000 });
  await xq.armFault({ operation: 'redeemVoucher', when: 'after', action: 'drop' });
  await redeem(xq, code, 1200, 'receipt-1');
  expect(await xq.getVoucher(code)).toMatchObject({ balance: 3800 });
});
