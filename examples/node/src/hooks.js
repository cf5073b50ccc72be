// xqconform's hooks. They break the books, kill the service and ask for no credentials, so
// production must not mount them.
import { randomUUID } from 'node:crypto';
import express from 'express';
import { issue, redeem } from './client.js';
import { pool } from './database.js';
import { clock, forgetExpired } from './inbox.js';

const instance = randomUUID();

export const hooks = express.Router().use(express.json());

hooks.post('/observe', async ({ body }, res) => {
  const { rows: [books] } = await pool.query(
    `SELECT (SELECT coalesce(sum(amount), 0) FROM redemptions WHERE subject = $1) AS redeemed,
            (SELECT status FROM vouchers WHERE code = $1) AS status,
            (SELECT count(*) FROM notices WHERE subject = $1) AS effects`,
    [body.sponsor_id ?? body.voucher_code],
  );
  res.json({ redeemed: Number(books.redeemed), status: books.status, effects: Number(books.effects), instance });
});

// The shop issues its own vouchers. The harness's code serves as the order's number.
hooks.post('/prepare', async ({ body }, res) => {
  res.json(body.sponsor_id ? {} : { voucher_code: await issue(body.voucher_code, body.amount) });
});

// Fails the last write of every event from inside the database, so the code under test is the production code.
hooks.post('/outage', async ({ body }, res) => {
  const refuseAll = body.state === 'on' ? ', ADD CONSTRAINT outage CHECK (false) NOT VALID' : '';
  await pool.query(`ALTER TABLE notices DROP CONSTRAINT IF EXISTS outage${refuseAll}`);
  res.json({});
});

// Also runs the clean-up that would have run meanwhile, which is what store_aged promises.
hooks.post('/clock', async ({ body }, res) => {
  clock.offsetMs = body.offset_seconds * 1000;
  await forgetExpired();
  res.json({ now: clock.now(), store_aged: true });
});

hooks.post('/retention', async ({ body }, res) => {
  const { rows } = await pool.query('SELECT expires_at FROM inbox WHERE event_id = $1', [body.event_id]);
  res.json({ expires_at: rows[0]?.expires_at ?? clock.now() }); // not remembered now; null would mean for ever
});

// supervise.sh starts the service again, as systemd or Kubernetes would.
hooks.post('/restart', () => process.kill(process.pid, 'SIGKILL'));

hooks.post('/redeem', async ({ body }, res) => {
  try {
    await redeem({
      receipt: body.action_id,
      paidFrom: body.sponsor_id ? 'sponsors' : 'vouchers',
      subject: body.sponsor_id ?? body.voucher_code,
      amount: body.amount,
    });
    res.json({ outcome: 'succeeded' });
  } catch (error) {
    res.json({ outcome: 'failed', error: String(error) });
  }
});
