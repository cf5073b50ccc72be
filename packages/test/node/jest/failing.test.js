const { expect, test } = require('@jest/globals');
const { withSpace } = require('@xquare/conformance/jest');
const { redeem } = require('../till.js');

test('a wrong balance', withSpace(async (xq) => {
  await xq.issueVoucher({ amount: 5000, voucher_code: 'GIFT' });
  await redeem(xq, 'GIFT', 1200, 'try-1');
  expect((await xq.getVoucher('GIFT')).balance).toBe(5000);
}));
