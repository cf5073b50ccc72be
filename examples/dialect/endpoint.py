"""Receives the gift card API's webhooks, and serves xqconform's hooks under /test/."""

import base64
import hmac
import json
import os
import sqlite3
import threading
import time
from datetime import datetime, timezone
from email.message import Message
from typing import Any

import books
import web

TYPES = {"gift_card.activity.created", "sponsor.draw.created"}
URL = f"http://127.0.0.1:{os.environ['XQ_PORT']}/news"  # as it was registered, since the signature covers it
SECRET = os.environ["XQ_WEBHOOK_SECRET"].encode()

db, db_lock = books.connect(), threading.Lock()
clock_offset = 0.0


def signed(header: str, body: bytes) -> bool:
    mac = hmac.digest(SECRET, URL.encode() + body, "sha256")
    return hmac.compare_digest(base64.b64encode(mac), header.encode())


def receive(signature: str, body: bytes) -> int:
    if not signed(signature, body):
        return 401
    event = json.loads(body)
    try:
        if event["type"] in TYPES:
            books.apply(db, event, time.time() + clock_offset)
    except sqlite3.Error:
        return 503
    return 200


def hook(name: str, given: dict[str, Any]) -> dict[str, Any]:
    """Hooks speak xqconform's language in every dialect. Production must not serve them."""
    global clock_offset
    if name == "outage":
        db.execute("DROP TRIGGER IF EXISTS temp.outage")
        if given["state"] == "on":
            db.execute("CREATE TEMP TRIGGER outage BEFORE INSERT ON mails BEGIN SELECT raise(ABORT, 'outage'); END")
        return {}
    if name == "clock":
        clock_offset = given["offset_seconds"]
        now = time.time() + clock_offset
        with db:
            db.execute("DELETE FROM seen WHERE expires < ?", (now,))
        return {"now": datetime.fromtimestamp(now, timezone.utc).isoformat(), "store_aged": True}
    redeemed, status, effects = db.execute(
        "SELECT (SELECT coalesce(sum(cents), 0) FROM payments WHERE account = :a),"
        " (SELECT state FROM cards WHERE gan = :a), (SELECT count(*) FROM mails WHERE account = :a)",
        {"a": given.get("sponsor_id") or given["voucher_code"]},
    ).fetchone()
    return {"redeemed": redeemed, "status": status, "effects": effects}


def handle(path: str, headers: Message, body: bytes) -> web.Answer:
    with db_lock:
        if path.startswith("/test/"):
            return 200, hook(path.removeprefix("/test/"), json.loads(body))
        return receive(headers.get("X-HmacSha256-Signature", ""), body), {}


web.serve(os.environ["XQ_PORT"], handle)
