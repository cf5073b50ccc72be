"""The shop's books, which its endpoint and its client share."""

import sqlite3
import time
from contextlib import suppress
from decimal import Decimal
from typing import Any

SCHEMA = """
CREATE TABLE IF NOT EXISTS seen (uid TEXT PRIMARY KEY, expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS cards (number TEXT PRIMARY KEY, state TEXT NOT NULL, emitted INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS charges (account TEXT, uid TEXT, cents INTEGER NOT NULL, PRIMARY KEY (account, uid));
CREATE TABLE IF NOT EXISTS mails (account TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS mails_by_account ON mails (account);
"""
REMEMBER = 7 * 24 * 3600  # seconds; the contract asks for 3 days


def connect() -> sqlite3.Connection:
    db = sqlite3.connect("shop.db", timeout=30, check_same_thread=False)
    for _ in range(100):  # switching a new file to WAL does not wait for the other process
        with suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = wal")
            break
        time.sleep(0.05)
    db.executescript(SCHEMA)
    return db


def book(db: sqlite3.Connection, account: str, charge: dict[str, Any]) -> None:
    """The answer to our own call and its event name the same charge. The first one books it."""
    cents = int(Decimal(charge["total"]["value"]) * 100)
    db.execute("INSERT OR IGNORE INTO charges VALUES (?, ?, ?)", (account, charge["uid"], cents))


def apply(db: sqlite3.Connection, event: dict[str, Any], now: float) -> None:
    """Gives an event its effect, once: its id and its effect commit together."""
    meta, payload = event["meta"], event["payload"]
    account = payload["card"]["number"] if "card" in payload else payload["fund"]["name"]
    with db:
        fresh = db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (meta["uid"], now + REMEMBER)).rowcount
        if not fresh:
            return
        if "card" in payload:
            db.execute(
                "INSERT INTO cards VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                " SET state = excluded.state, emitted = excluded.emitted WHERE excluded.emitted > emitted",
                (account, payload["card"]["state"], meta["emitted"]),
            )
        if "charge" in payload:
            book(db, account, payload["charge"])
        db.execute("INSERT INTO mails VALUES (?)", (account,))
