"""A Space for one test."""

import subprocess
from urllib.parse import quote, urlencode

from .control import OMITTED, Operations, Voucher
from .mock import Mock, program


class Space(Operations):
    """One test's part of the mock, with its own API key, ledger, endpoints, faults, journal and frozen clock."""

    id: str
    url: str
    """The base URL for your client, with no slash at the end."""
    api_key: str
    """The API key for your client. It is what leads a call to this Space."""
    ca_file: str | None
    """Under HTTPS, the PEM file of the CA that your client must trust."""

    def __init__(self, mock: Mock) -> None:
        made = mock.request("POST", "/spaces", {"speed": 0})
        self.id, self.api_key, self.url, self.ca_file = made["id"], made["api_key"], mock.url, mock.ca_file
        self._mock = mock

    def __repr__(self) -> str:
        return f"<Space {self.id} at {self.url}>"

    def issue_voucher(self, *, amount: int, voucher_code: str = OMITTED, label: str = OMITTED) -> Voucher:
        """Issues a voucher as XQUARE itself, and raises its event. The amount is in minor units."""
        event = self.perform(action="issueVoucher", amount=amount, voucher_code=voucher_code, label=label)
        return event["data"]["voucher"]

    def journal_text(self) -> str:
        """The newest 100 entries of the journal, as `xqmock tail` prints them."""
        where = [f"--url={self.url}", f"--token={self._mock.token or ''}", f"--trust-ca={self.ca_file or ''}"]
        tail = [program(), "tail", "--follow=false", "--lines=100", f"--space={self.id}", *where]
        return subprocess.run(tail, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8").stdout

    def close(self) -> None:
        """Deletes the Space. The fixture does so itself."""
        self._call("DELETE", "", {}, {})

    def _call(self, method: str, path: str, variables: dict[str, object], fields: dict[str, object]) -> object:
        __tracebackhide__ = True
        path = path.format_map({name: quote(str(value), safe="") for name, value in variables.items()})
        return self._mock.request(method, f"/spaces/{self.id}{path}", _given(fields))

    def _list(self, path: str, fields: dict[str, object]) -> object:
        __tracebackhide__ = True
        query = _given(fields) | {"limit": 1000}
        items = []
        while True:
            page = self._mock.request("GET", f"/spaces/{self.id}{path}?{urlencode(query)}")
            items += page["data"]
            if page["next"] is None:
                return items
            query["cursor"] = page["next"]


def _given(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not OMITTED}
