"""The shop's books, which its endpoint and its client share."""

import sqlite3
import time
from contextlib import suppress
from datetime import datetime
from typing import Any

SCHEMA = """
CREATE TABLE IF NOT EXISTS seen (event_id TEXT PRIMARY KEY, expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS cards (gan TEXT PRIMARY KEY, state TEXT NOT NULL, made REAL NOT NULL);
CREATE TABLE IF NOT EXISTS payments (account TEXT, id TEXT, cents INTEGER NOT NULL, PRIMARY KEY (account, id));
CREATE TABLE IF NOT EXISTS mails (account TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS mails_by_account ON mails (account);
"""
REMEMBER = 7 * 24 * 3600  # seconds; the contract asks for 3 days
STATE_AFTER = {
    "ACTIVATE": "ACTIVE", "REDEEM": "ACTIVE", "UNBLOCK": "ACTIVE", "BLOCK": "BLOCKED", "DEACTIVATE": "DEACTIVATED",
}


def connect() -> sqlite3.Connection:
    db = sqlite3.connect("shop.db", timeout=30, check_same_thread=False)
    for _ in range(100):  # switching a new file to WAL does not wait for the other process
        with suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = wal")
            break
        time.sleep(0.05)
    db.executescript(SCHEMA)
    return db


def book(db: sqlite3.Connection, account: str, payment: dict[str, Any]) -> None:
    """The answer to our own call and its event name the same payment. The first one books it."""
    row = (account, payment["id"], payment["amount_money"]["amount"])
    db.execute("INSERT OR IGNORE INTO payments VALUES (?, ?, ?)", row)


def apply(db: sqlite3.Connection, event: dict[str, Any], now: float) -> None:
    """Gives an event its effect, once: its id and its effect commit together."""
    activity, draw = (event["data"]["object"].get(name) for name in ("gift_card_activity", "draw"))
    account = draw["sponsor_id"] if draw else activity["gift_card_gan"]
    made = datetime.fromisoformat(event["created_at"]).timestamp()
    with db:
        fresh = db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (event["event_id"], now + REMEMBER)).rowcount
        if not fresh:
            return
        if activity and activity["type"] in STATE_AFTER:
            db.execute(
                "INSERT INTO cards VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                " SET state = excluded.state, made = excluded.made WHERE excluded.made > made",
                (account, STATE_AFTER[activity["type"]], made),
            )
        if payment := draw or activity.get("redeem_activity_details"):
            book(db, account, payment)
        db.execute("INSERT INTO mails VALUES (?)", (account,))
