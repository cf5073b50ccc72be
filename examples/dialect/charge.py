"""Charges a card or a fund once, however often it is asked to for one sale."""

import http.client
import json
import os
import sqlite3
import threading
import time
from email.message import Message
from typing import Any
from urllib.parse import quote, urlsplit

import books
import web

ATTEMPTS, TIMEOUT, LONGEST_WAIT = 4, 2, 20

db, db_lock = books.connect(), threading.Lock()


def reason(body: bytes) -> str:
    try:
        return str(json.loads(body)["problems"][0]["reason"])
    except (ValueError, LookupError, TypeError):
        return ""  # a gateway's page, say


def post(path: str, key: str, body: bytes) -> bytes | None:
    """Repeats one request until its answer is final. Returns the body of a success."""
    server = urlsplit(os.environ["XQ_BASE_URL"])
    connect = http.client.HTTPSConnection if server.scheme == "https" else http.client.HTTPConnection
    headers = {"X-Partner-Token": os.environ["XQ_API_KEY"], "Content-Type": "application/json"}
    wait = 0.0
    for attempt in range(ATTEMPTS):
        time.sleep(wait)
        wait = 0.1 * 2**attempt
        connection = connect(server.netloc, timeout=TIMEOUT)
        try:
            connection.request("POST", server.path + "/partner/v2" + path, body, headers | {"Idempotency-Key": key})
            answer = connection.getresponse()
            text: bytes = answer.read()
        except (OSError, http.client.HTTPException):
            continue
        finally:
            connection.close()
        if answer.status // 100 == 2:
            return text
        if not (answer.status >= 500 or answer.status == 429 or reason(text) == "KEY_BUSY"):
            break
        asked = answer.getheader("Retry-After", "")
        wait = max(wait, int(asked) if asked.isdecimal() else 0)
        if wait > LONGEST_WAIT:
            break
    return None


def charge(receipt: str, cents: int, card: str, fund: str) -> bool:
    """Key and body follow from the sale alone, so a retry, a rerun and a restart all repeat them."""
    body: dict[str, Any] = {
        "total": {"value": f"{cents // 100}.{cents % 100:02}", "currency": "EUR"},
        "order": {"receipt": receipt},
    }
    if not fund:
        body["source"] = {"card_number": card}
    path = f"/funds/{quote(fund, safe='')}/drawdowns" if fund else "/charges"
    answer = post(path, "sale-" + quote(receipt), json.dumps(body).encode())
    if answer is None:
        return False
    try:
        with db_lock, db:
            books.book(db, fund or card, json.loads(answer)["result"])
    except (ValueError, LookupError, sqlite3.Error) as trouble:
        print("charged; its event will book it:", trouble)
    return True


def redeem_hook(path: str, headers: Message, body: bytes) -> web.Answer:
    sale = json.loads(body)
    done = charge(sale["action_id"], sale["amount"], sale.get("voucher_code", ""), sale.get("sponsor_id", ""))
    return 200, {"outcome": "succeeded" if done else "failed"}


web.serve(os.environ["XQ_CLIENT_PORT"], redeem_hook)
