"""A vendor's client, as small as will do: it sends a call again, with the same key, if no answer came."""

import json
from urllib.parse import quote
from urllib.request import Request, urlopen


def redeem(url: str, api_key: str, code: str, amount: int, receipt: str) -> None:
    headers = {"Authorization": f"Bearer {api_key}", "Content-Type": "application/json", "Idempotency-Key": receipt}
    call = Request(f"{url}/v1/vouchers/{quote(code, safe='')}/redeem", json.dumps({"amount": amount}).encode(), headers)
    try:
        urlopen(call).close()
    except ConnectionError:
        urlopen(call).close()
