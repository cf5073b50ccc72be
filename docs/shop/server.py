"""The guides' webhook endpoint. One transaction records the event's id and books its effect."""
import base64
import hmac
import json
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import psycopg

DATABASE_URL = os.environ["DATABASE_URL"]
SECRET = base64.b64decode(os.environ["XQ_WEBHOOK_SECRET"].removeprefix("whsec_"))

SCHEMA = """
CREATE TABLE IF NOT EXISTS seen_events (id text PRIMARY KEY, expires_at timestamptz DEFAULT now() + '7 days');
CREATE TABLE IF NOT EXISTS vouchers (code text PRIMARY KEY, redeemed bigint, status text, as_of timestamptz);
"""
BOOK = """
INSERT INTO vouchers AS v VALUES (%s, %s, %s, %s) ON CONFLICT (code) DO UPDATE SET
  redeemed = v.redeemed + excluded.redeemed,
  status = CASE WHEN excluded.as_of > v.as_of THEN excluded.status ELSE v.status END,
  as_of = greatest(v.as_of, excluded.as_of)
"""
idle: list[psycopg.Connection[Any]] = []


def book(event: dict[str, Any]) -> None:
    voucher, amount = event["data"]["voucher"], event["data"].get("redemption", {}).get("amount", 0)
    try:
        db = idle.pop()
    except IndexError:
        db = psycopg.connect(DATABASE_URL, autocommit=True)
    with db.transaction():
        if db.execute("INSERT INTO seen_events (id) VALUES (%s) ON CONFLICT DO NOTHING", [event["id"]]).rowcount:
            db.execute(BOOK, [voucher["code"], amount, voucher["status"], event["created_at"]])
    idle.append(db)


class Webhooks(BaseHTTPRequestHandler):
    def is_genuine(self, body: bytes) -> bool:
        sent = self.headers.get("Webhook-Timestamp", "0")
        digest = hmac.digest(SECRET, f"{self.headers['Webhook-Id']}.{sent}.".encode() + body, "sha256")
        signatures = self.headers.get("Webhook-Signature", "").encode().split()
        signed = any(hmac.compare_digest(b"v1," + base64.b64encode(digest), s) for s in signatures)
        return signed and abs(time.time() - int(sent)) < 300

    def status(self, body: bytes) -> int:
        if not self.is_genuine(body):
            return 401
        event = json.loads(body)
        try:
            if event["type"].removeprefix("voucher.") in ("issued", "redeemed", "suspended", "reactivated", "voided"):
                book(event)
        except psycopg.Error:
            idle.clear()  # Whatever broke this connection may have broken the others.
            return 503
        return 204

    def do_POST(self) -> None:
        self.send_response(self.status(self.rfile.read(int(self.headers["Content-Length"]))))
        self.end_headers()


class Server(ThreadingHTTPServer):
    request_queue_size = 128


with psycopg.connect(DATABASE_URL) as setup:
    setup.execute(SCHEMA)
Server(("127.0.0.1", int(os.environ["XQ_PORT"])), Webhooks).serve_forever()
