import time
from typing import Any

import requests

ATTEMPTS = 4


def post(url: str, headers: dict[str, str], body: Any) -> Any:
    """Returns the JSON of a 2xx, or raises a RequestException."""
    for attempt in range(1, ATTEMPTS + 1):
        asked = ""
        try:
            # Without stream, urllib3 2 raises for an answer that breaks off, and its headers are lost.
            response = requests.post(url, headers=headers, json=body, timeout=2, stream=True)
            asked = response.headers.get("Retry-After", "")
            _ = response.content  # reads the body here, where a failure is retried
            response.raise_for_status()
            return response.json()  # raises if the answer broke off
        except requests.RequestException as error:
            answer = error.response
            if attempt == ATTEMPTS or (answer is not None and is_refusal(answer)):
                raise
            time.sleep(max(0.1 * 2**attempt, int(asked) if asked.isdecimal() else 0))


def is_refusal(answer: requests.Response) -> bool:
    if answer.status_code == 409:
        return "idempotency_key_reused" in answer.text
    return 400 <= answer.status_code < 500 and answer.status_code != 429
