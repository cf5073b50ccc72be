"""The requests recipe heeds the Retry-After of an answer that breaks off. Run it in the recipe's folder."""

import runpy
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from unittest.mock import patch

answers = [
    b"HTTP/1.1 429 Too Many Requests\r\nRetry-After: 7\r\nContent-Length: 50\r\n\r\n{",
    b"HTTP/1.1 201 Created\r\nContent-Length: 2\r\n\r\n{}",
]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(answers.pop(0))


server = HTTPServer(("127.0.0.1", 0), Handler)
Thread(target=server.serve_forever, daemon=True).start()
with patch("time.sleep") as sleep:
    assert runpy.run_path("recipe.py")["post"](f"http://127.0.0.1:{server.server_port}", {}, {"amount": 1}) == {}
sleep.assert_called_once_with(7)
