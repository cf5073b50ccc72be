"""Starts xqmock, and calls its control API."""

import json
import os
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPSConnection
from importlib.metadata import files
from typing import Any
from urllib.parse import urlsplit

# The mock ends when this process's pipe to it closes, which even kill -9 does.
SERVE = ["serve", "--until-stdin-closes", "--listen=127.0.0.1:0", "--speed=0", "--data=", "--log=json"]


class ControlError(Exception):
    """A refusal by the control API."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(f"{message} ({status} {code})")
        self.status = status
        self.code = code


@dataclass(frozen=True)
class Mock:
    """Where a running mock is."""

    url: str
    token: str | None = None
    ca_file: str | None = None

    def request(self, method: str, path: str, body: object = None) -> Any:
        """Calls a path under /_mock. It does without urllib, which would heed the proxy variables."""
        __tracebackhide__ = True
        address = urlsplit(self.url)
        if address.scheme == "https":
            context = ssl.create_default_context(cafile=self.ca_file)
            connection: HTTPConnection = HTTPSConnection(address.netloc, context=context)
        else:
            connection = HTTPConnection(address.netloc)
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            with closing(connection):
                connection.request(method, f"/_mock{path}", json.dumps(body) if body else None, headers)
                response = connection.getresponse()
                answer = response.read()
        except OSError as error:
            raise ConnectionError(f"No mock answers at {self.url}: {error}") from None
        if response.status == 204:
            return None
        if "json" not in response.getheader("Content-Type", ""):
            raise ConnectionError(f"{self.url} answered {response.status}, and does not look like xqmock.")
        if response.status >= 300:
            raise ControlError(response.status, **json.loads(answer)["error"])
        return json.loads(answer)


def program() -> str:
    """The xqmock that was installed with this package, whatever is on the PATH."""
    return next(str(file.locate()) for file in files("xquare-conformance") or [] if file.stem == "xqmock")


@contextmanager
def start_mock() -> Iterator[Mock]:
    """Runs a mock, unless XQMOCK_URL names one."""
    token, ca_file = os.environ.get("XQMOCK_TOKEN"), os.environ.get("XQMOCK_TRUST_CA")
    if url := os.environ.get("XQMOCK_URL"):
        yield Mock((url if "://" in url else f"http://{url}").rstrip("/"), token, ca_file)
        return
    with subprocess.Popen(
        [program(), *SERVE],
        env={"XQMOCK_SEED": "1", **os.environ},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,  # out of Ctrl-C's reach, so that tests can still tidy up
    ) as process:
        assert process.stdout
        first = process.stdout.readline()
        if not first.startswith("{"):
            raise RuntimeError(f"The mock did not start. {first}{process.stdout.read()}".strip())
        process.stdout.close()  # the rest is the log, and the journal has the same
        started = json.loads(first)
        try:
            yield Mock(started["url"], token, started.get("ca_file", ca_file))
        finally:
            process.terminate()  # a child that a test forked may hold the pipe too
