"""xqconform's advance hook: brings every sale's next attempt XQ_SECONDS nearer."""

import os
import sqlite3

with sqlite3.connect(os.environ.get("TILL_DB", "till.db"), timeout=30) as db:
    db.execute("UPDATE outbox SET due = due - ?", (float(os.environ["XQ_SECONDS"]),))
