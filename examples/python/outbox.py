"""Sales that wait for XQUARE's answer, in a SQLite file that several processes may share."""

import json
import sqlite3
import time
import uuid
from dataclasses import dataclass

from xquare import TIMEOUT, Api

# Seconds after each failed attempt: quick while the customer is there, and then slow. After the last
# the sale is "unsettled": it may have happened, and adding it again finds out.
BACKOFF = (0.2, 0.5, 1, 60, 300, 1800, 7200)
# How long an attempt keeps other processes off its sale. If it takes longer, the key makes that safe.
LEASE = 2 * TIMEOUT

SCHEMA = """
CREATE TABLE IF NOT EXISTS outbox (
    receipt  TEXT PRIMARY KEY,
    key      TEXT NOT NULL,
    voucher  TEXT NOT NULL,
    body     BLOB NOT NULL,
    state    TEXT NOT NULL DEFAULT 'pending',  -- or succeeded, failed, unsettled
    attempts INTEGER NOT NULL DEFAULT 0,
    due      REAL NOT NULL DEFAULT 0,          -- Unix time of the next attempt
    detail   TEXT NOT NULL DEFAULT ''          -- the redemption's id, or what last went wrong
)"""


@dataclass(frozen=True)
class Sale:
    state: str
    due: float
    detail: str


class Outbox:
    def __init__(self, path: str, api: Api) -> None:
        self.api = api
        self.db = sqlite3.connect(path, timeout=30, isolation_level=None)  # each statement commits
        self.db.execute(SCHEMA)

    def add(self, receipt: str, voucher: str, amount: int) -> None:
        """Commits the key and the body before any attempt, so that every attempt repeats them.

        Adding a sale again reopens it under the same key, unless it has succeeded or is still pending.
        """
        body = json.dumps({"amount": amount, "reference": receipt}).encode()
        stored = self.db.execute(
            """INSERT INTO outbox (receipt, key, voucher, body) VALUES (?, ?, ?, ?)
               ON CONFLICT (receipt) DO UPDATE SET
                   attempts = iif(state = 'pending', attempts, 0),
                   state = iif(state = 'succeeded', state, 'pending')
               WHERE voucher = excluded.voucher AND body = excluded.body""",
            (receipt, str(uuid.uuid4()), voucher, body),
        )
        if stored.rowcount == 0:
            raise ValueError(f"receipt {receipt!r} is in use for another voucher or amount")

    def get(self, receipt: str) -> Sale:
        rows = self.db.execute("SELECT state, due, detail FROM outbox WHERE receipt = ?", (receipt,)).fetchall()
        if not rows:
            raise ValueError(f"no sale has receipt {receipt!r}")
        return Sale(*rows[0])

    def settle(self, receipt: str, patience: float) -> Sale:
        """Makes the attempts that fall due within patience seconds, and leaves the rest to work()."""
        end = time.time() + patience
        while (sale := self.get(receipt)).state == "pending" and sale.due <= end:
            time.sleep(max(0, sale.due - time.time()))
            self.attempt(receipt)
        return sale

    def work(self) -> None:
        """Makes one attempt at each sale that is due."""
        due = self.db.execute("SELECT receipt FROM outbox WHERE state = 'pending' AND due <= ?", (time.time(),))
        for (receipt,) in due.fetchall():
            self.attempt(receipt)

    def attempt(self, receipt: str) -> None:
        """Does nothing unless the sale is due. After a crash in here, it falls due when the lease ends."""
        claimed = self.db.execute(
            """UPDATE outbox SET due = :now + :lease, attempts = attempts + 1
               WHERE receipt = :receipt AND state = 'pending' AND due <= :now
               RETURNING key, voucher, body, attempts""",
            {"receipt": receipt, "now": time.time(), "lease": LEASE},
        ).fetchall()
        if not claimed:
            return
        key, voucher, body, attempts = claimed[0]

        answer = self.api.redeem(key, voucher, body)
        state: str = answer.state
        wait = answer.retry_after
        if state == "pending" and attempts > len(BACKOFF):
            state = "unsettled"
        elif state == "pending":
            wait = max(wait, BACKOFF[attempts - 1])
        self.db.execute(
            "UPDATE outbox SET state = ?, due = ?, detail = ? WHERE receipt = ? AND state != 'succeeded'",
            (state, time.time() + wait, answer.detail, receipt),
        )
