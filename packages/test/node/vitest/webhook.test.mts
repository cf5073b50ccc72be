import { test } from '@xquare/conformance/vitest';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from 'vitest';

test('a delivery that fails is tried again', async ({ xq }) => {
  const statuses = [500, 200];
  const handler = createServer((_, response) => response.writeHead(statuses.shift()!).end()).listen(0, '127.0.0.1');
  await once(handler, 'listening');
  const url = `http://127.0.0.1:${(handler.address() as AddressInfo).port}/webhooks`;

  await xq.createEndpoint({ url, events: ['voucher.redeemed'] });
  await xq.trigger({ event: 'voucher.redeemed', amount: 1200 }); // returns after the first attempt
  await xq.advance({ by: '1h' }); // returns after the retries that fell due
  const [delivery] = await xq.listDeliveries();
  expect(delivery.attempts.map((attempt) => attempt.http_status)).toEqual([500, 200]);
  handler.close();
});
