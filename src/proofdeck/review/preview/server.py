"""Serves the preview on loopback.

The server has a process of its own. So pages stay quick during a build, and the process that
builds keeps to one thread, which lets it fork its workers.
"""

import json
import multiprocessing
import signal
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from multiprocessing.connection import Connection
from typing import NamedTuple
from urllib.parse import unquote

from proofdeck.diagnostics import UsageError
from proofdeck.review.assets import media_type
from proofdeck.review.preview.site import Site

_LOOPBACK = "127.0.0.1"
_OWN_NAMES = (_LOOPBACK, "localhost")
_HEARTBEAT_SECONDS = 15  # how soon the thread of a closed page ends


class Preview(NamedTuple):
    url: str
    publish: Callable[[Site | str], None]  # a new version, or what the build is busy with


@contextmanager
def serving(ports: Sequence[int]) -> Iterator[Preview]:
    """Listens on the first free port. Requests wait until the first site is published."""
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    process = context.Process(target=_serve, args=(ports, far_end), daemon=True)
    process.start()
    far_end.close()
    try:
        port = pipe.recv()
        if isinstance(port, OSError):
            raise UsageError(
                f"cannot listen on port {ports[0]} ({port.strerror}); choose another with --port"
            )
        yield Preview(f"http://{_LOOPBACK}:{port}/", pipe.send)
    finally:
        process.kill()
        process.join()
        pipe.close()


def _serve(ports: Sequence[int], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    try:
        server = _listen(ports)
    except OSError as error:
        pipe.send(error)
        return
    pipe.send(server.server_address[1])
    with suppress(EOFError, OSError):  # the parent has gone
        while not isinstance(news := pipe.recv(), Site):
            pass
        server.site = news
        threading.Thread(target=server.serve_forever, daemon=True).start()
        while True:
            server.announce(pipe.recv())


def _listen(ports: Sequence[int]) -> "_Server":
    for port in ports[:-1]:
        with suppress(OSError):
            return _Server(port)
    return _Server(ports[-1])


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    daemon_threads = True
    request_queue_size = 64
    site: Site

    def __init__(self, port: int) -> None:
        super().__init__((_LOOPBACK, port), _Handler)
        self._activity = ""
        self._changed = threading.Condition()

    def announce(self, news: Site | str) -> None:
        with self._changed:
            if isinstance(news, Site):
                self.site, self._activity = news, ""
            else:
                self._activity = news
            self._changed.notify_all()

    def state_after(self, known: str) -> str:
        """Waits a while for the version or the activity to differ from `known`."""
        with self._changed:
            self._changed.wait_for(lambda: self._state() != known, _HEARTBEAT_SECONDS)
            return self._state()

    def _state(self) -> str:
        return json.dumps({"version": self.site.version, "activity": self._activity})


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):  # the page was closed
            super().handle()

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0]).removeprefix("/") or "index.html"
        # Another site can point its own name at this address, and would then be allowed to read.
        if self.headers.get("Host", "").partition(":")[0].lower() not in _OWN_NAMES:
            self.send_error(HTTPStatus.FORBIDDEN, "Open the address that proofdeck printed")
        elif path == "events":
            self._send_events()
        else:
            self._send_file(path)

    def _send_file(self, path: str) -> None:
        try:
            content = self.server.site.read(path)
        except OSError:  # a picture deleted since the last build
            content = None
        if content is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self._begin(media_type(path))
        self.send_header("Content-Length", str(len(content)))
        if path.startswith("media/"):  # an SVG opened by itself could run scripts
            self.send_header("Content-Security-Policy", "script-src 'none'")
        self.end_headers()
        self.wfile.write(content)

    def _send_events(self) -> None:
        self._begin("text/event-stream")
        self.end_headers()
        self.wfile.write(b"retry: 1000\n\n")
        known = ""
        while True:
            state = self.server.state_after(known)
            self.wfile.write(b":\n\n" if state == known else f"data: {state}\n\n".encode())
            known = state

    def _begin(self, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Cache-Control", "no-store")
        # The deck is sent as scripts, which any other site could otherwise include.
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")

    def log_message(self, format: str, *args: object) -> None:
        pass
