// A correct endpoint that books each event before it answers. Its store is a file of the events that it took.
import { createHmac } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const secret = Buffer.from(process.env.XQ_WEBHOOK_SECRET.replace('whsec_', ''), 'base64');
const seen = new Set();
const books = new Map();
let outage = false;

function book({ id, created_at, data: { voucher, redemption } }) {
  seen.add(id);
  if (!voucher) return;
  const held = books.get(voucher.code) ?? { redeemed: 0, at: 0 };
  held.redeemed += redemption?.amount ?? 0;
  if (Date.parse(created_at) > held.at) Object.assign(held, { at: Date.parse(created_at), status: voucher.status });
  books.set(voucher.code, held);
}

function receive(headers, body) {
  const signature = createHmac('sha256', secret).update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`).digest('base64');
  const fresh = Math.abs(Date.now() / 1000 - headers['webhook-timestamp']) < 300;
  if (!fresh || !headers['webhook-signature']?.split(' ').includes(`v1,${signature}`)) return 401;
  const event = JSON.parse(body);
  if (seen.has(event.id) || !/^voucher\.(issued|redeemed|suspended|reactivated|voided)$/.test(event.type)) return 200;
  if (outage) return 503;
  appendFileSync('events.jsonl', `${JSON.stringify(event)}\n`);
  book(event);
  return 200;
}

const hooks = {
  '/observe': (call) => books.get(call.voucher_code) ?? { redeemed: 0, status: null },
  '/outage': (call) => ({ on: (outage = call.state === 'on') }),
  '/clock': (call) => ({ now: new Date(Date.now() + call.offset_seconds * 1000), store_aged: true }), // no id ever expires
};

for (const line of readFileSync('events.jsonl', { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1)) book(JSON.parse(line));

createServer((req, res) => {
  text(req).then((body) => {
    if (hooks[req.url]) res.end(JSON.stringify(hooks[req.url](JSON.parse(body))));
    else res.writeHead(receive(req.headers, body)).end();
  }).catch(() => res.writeHead(503).end());
}).listen(process.env.XQ_PORT, '127.0.0.1');
