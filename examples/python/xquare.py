"""One attempt at a redemption, and what its answer means."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

import requests

TIMEOUT = 2.0  # seconds, to connect and for each read


@dataclass(frozen=True)
class Answer:
    state: Literal["succeeded", "failed", "pending"]  # pending: try again
    detail: str
    retry_after: float = 0


@dataclass(frozen=True)
class Api:
    base_url: str
    api_key: str

    def redeem(self, key: str, voucher: str, body: bytes) -> Answer:
        try:
            response = requests.post(
                f"{self.base_url}/v1/vouchers/{quote(voucher, safe='')}/redeem",
                data=body,
                headers={
                    "Authorization": f"Bearer {self.api_key}",
                    "Content-Type": "application/json",
                    "Idempotency-Key": key,
                },
                timeout=TIMEOUT,
            )
            if 200 <= response.status_code < 300:
                # Parsing shows that the answer is whole: urllib3 1.26 hands over a cut one in silence.
                return Answer("succeeded", response.json()["id"])
        except requests.RequestException as error:
            return Answer("pending", str(error))

        detail = f"{response.status_code} {response.text[:200]}"
        if is_refusal(response):
            return Answer("failed", detail)
        seconds = response.headers.get("Retry-After", "")
        return Answer("pending", detail, float(seconds) if seconds.isdecimal() else 0)


def is_refusal(response: requests.Response) -> bool:
    """Tells the two 409s apart: a request in progress will end, a reused key never works."""
    if response.status_code == 409:
        return "idempotency_key_reused" in response.text
    return response.status_code < 500 and response.status_code not in (408, 429)
