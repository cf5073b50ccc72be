"""Just enough of a web framework: a threaded server for POSTs on loopback."""

import json
from collections.abc import Callable
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Answer = tuple[int, dict[str, Any]]


def serve(port: str, handle: Callable[[str, Message, bytes], Answer]) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            status, answer = handle(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    class Server(ThreadingHTTPServer):
        request_queue_size = 512

    Server(("127.0.0.1", int(port)), Handler).serve_forever()
