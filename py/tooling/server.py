"""A static file server on loopback, for `build.py serve` and the tests."""

import contextlib
import functools
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from tooling.paths import DIST


class Files(SimpleHTTPRequestHandler):
    # Windows takes types from its registry, where scripts are often plain text.
    extensions_map = {".js": "text/javascript", ".txt": "text/plain; charset=utf-8"}  # noqa: RUF012

    def end_headers(self) -> None:
        self.send_header("Access-Control-Allow-Origin", "*")  # so that other origins can embed
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64
    # On Windows this option would let it bind to a port that another program is serving.
    allow_reuse_address = sys.platform != "win32"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab closed during a download
            super().handle_error(request, client_address)


def serve(port: int) -> None:
    handler = functools.partial(Files, directory=DIST)
    try:
        server = Server(("127.0.0.1", port), handler)
    except OSError:
        server = Server(("127.0.0.1", 0), handler)
    print(f"Centroidal is at http://127.0.0.1:{server.server_port}/ (Ctrl-C stops it)", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()
