// Kills the service and empties Redis at random instants, while events arrive twice each and out of
// order. Run it as: ./with-servers.sh npm test
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { Webhook } from 'standardwebhooks';
import { pool } from '../src/database.js';
import { setting } from '../src/settings.js';

const kills = Number(process.env.KILLS ?? 6);
const secret = `whsec_${randomBytes(24).toString('base64')}`;
const signer = new Webhook(secret);

// It is below the range that systems hand out, so no other program is given it between two starts.
async function freePort() {
  for (;;) {
    const port = randomInt(10_000, 20_000);
    const listener = createServer().listen(port, '127.0.0.1');
    const free = await once(listener, 'listening').then(() => true, () => false);
    listener.close();
    if (free) return port;
  }
}
const port = await freePort();

function start() {
  const env = { ...process.env, XQ_PORT: port, XQ_WEBHOOK_SECRET: secret };
  return spawn(process.execPath, ['src/main.js'], { env, stdio: ['ignore', 'ignore', 'inherit'] });
}

// Repeats a request until it gets a 2xx, and never after that.
async function post(path, headers, body) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(50)) {
    try {
      const res = await fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', headers, body, signal: AbortSignal.timeout(10_000) });
      if (res.ok) return await res.text();
    } catch {
      // The service is down.
    }
  }
  assert.fail(`${path} gave no 2xx for a minute`);
}

function deliver(event) {
  const body = JSON.stringify(event);
  const now = new Date();
  return post('/webhooks', {
    'webhook-id': event.id,
    'webhook-timestamp': Math.floor(now / 1000),
    'webhook-signature': signer.sign(event.id, now, body),
  }, body);
}

async function observe(code) {
  const { rows } = await pool.query(`
    SELECT (SELECT sum(amount)::int FROM redemptions WHERE subject = $1) AS redeemed,
           (SELECT status FROM vouchers WHERE code = $1) AS status,
           (SELECT count(*)::int FROM notices WHERE subject = $1) AS effects`, [code]);
  return rows[0];
}

// Three redemptions of 100 and then the end of the voucher, newest first.
function life(code) {
  const event = (age, type, data) => ({ id: randomUUID(), type, created_at: new Date(Date.now() - age * 1000), data });
  return [
    event(0, 'voucher.voided', { voucher: { code, status: 'voided' } }),
    ...[1, 2, 3].map((age) => event(age, 'voucher.redeemed', { voucher: { code, status: 'active' }, redemption: { id: randomUUID(), amount: 100 } })),
  ];
}

test('every event takes effect once, whenever the service is killed', async (t) => {
  const redis = new Redis(setting('REDIS_URL'));
  let service = start();
  let killing = true;
  t.after(() => {
    killing = false;
    service.kill('SIGKILL');
    redis.disconnect();
    return pool.end();
  });

  const codes = [];
  const senders = Promise.all(Array.from({ length: 4 }, async () => {
    while (killing) {
      const code = randomUUID();
      codes.push(code);
      await Promise.all(life(code).flatMap((event) => [deliver(event), deliver(event)]));
    }
  }));
  for (let n = 1; n <= kills; n++) {
    const enough = codes.length + 8; // each kill meets a service that is at work, however slow the machine
    while (codes.length < enough) await Promise.race([sleep(10), senders]);
    await sleep(randomInt(200));
    service.kill('SIGKILL');
    await once(service, 'exit');
    if (n % 3 === 1) await redis.flushdb();
    service = start();
  }
  killing = false;
  await senders;

  const end = Date.now() + 60_000;
  for (const code of codes) {
    while ((await observe(code)).effects < 4 && Date.now() < end) await sleep(100);
  }
  for (const code of codes) {
    assert.deepEqual(await observe(code), { redeemed: 300, status: 'voided', effects: 4 }, `the books of voucher ${code}`);
  }
  t.diagnostic(`${codes.length * 4} events, ${kills} kills`);
});
