const { expect, test } = require('@jest/globals');
const { withSpace } = require('@xquare/conformance/jest');

test.concurrent.each([100, 200, 300])('a Space has only its own voucher of %d', withSpace(async (xq, /** @type {number} */ amount) => {
  await xq.issueVoucher({ amount, voucher_code: 'GIFT' });
  expect(await xq.listVouchers()).toMatchObject([{ balance: amount }]);
}));
