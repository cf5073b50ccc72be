"""xqconform's hooks. It starts this once, and writes a line of JSON for each call."""

import json
import sys
import threading
from contextlib import closing
from typing import Any

from till import PATIENCE, open_outbox

writing = threading.Lock()


def perform(call: dict[str, Any]) -> dict[str, str]:
    outbox = open_outbox()  # a connection for each call, as each run of till.py has
    with closing(outbox.db):
        if call["hook"] == "advance":
            outbox.db.execute("UPDATE outbox SET due = due - ?", (call["seconds"],))
            return {}
        if call["reason"] != "poll":
            outbox.add(call["action_id"], call["voucher_code"], call["amount"])
        state = outbox.settle(call["action_id"], PATIENCE).state
        return {"outcome": "failed" if state == "unsettled" else state}


def answer(call: dict[str, Any]) -> None:
    try:
        fields = perform(call)
    except Exception as error:
        fields = {"error": repr(error)}
    with writing:
        print(json.dumps({"id": call["id"], **fields}), flush=True)


for line in sys.stdin:
    threading.Thread(target=answer, args=[json.loads(line)], daemon=True).start()
