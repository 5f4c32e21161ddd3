"""A small keep-alive HTTP/1.1 server on the loopback address, with control over every byte it sends."""

import contextlib
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

import httpx

from warehouse.demo.faults import CutShort, Fault, Stall, Truncated
from warehouse.demo.wire import Reply

# (method, path with query, headers) -> the reply, and what should go wrong while sending it
Respond = Callable[[str, str, httpx.Headers], tuple[Reply, Fault | None]]


class Listener(ThreadingTCPServer):
    request_queue_size = 128

    def __init__(self, respond: Respond) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.peak = 0
        self.stopping = threading.Event()
        self._in_flight = 0
        self._sockets: set[socket.socket] = set()
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self) -> None:
        """Returns once every thread has ended, even if clients are still connected."""
        self.shutdown()
        self.stopping.set()
        for connection in self._sockets.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

    @contextlib.contextmanager
    def counted(self) -> Iterator[None]:
        with self._lock:
            self._in_flight += 1
            self.peak = max(self.peak, self._in_flight)
        try:
            yield
        finally:
            with self._lock:
                self._in_flight -= 1

    def process_request(self, request: Any, client_address: Any) -> None:
        self._sockets.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._sockets.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A client that gives up is routine.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        with self.server.counted():
            headers = httpx.Headers(self.headers.items(), encoding="latin-1")
            reply, fault = self.server.respond(self.command, self.path, headers)
            if isinstance(fault, Stall):
                self.server.stopping.wait(fault.seconds)
            message = memoryview(self._encode(reply, fault))
            self.wfile.write(message[:-1])
        # Held back until the count has dropped, or a client's next request could seem to overlap this one.
        self.wfile.write(message[-1:])

    do_HEAD = do_GET

    def _encode(self, reply: Reply, fault: Fault | None) -> bytes:
        headers, body = dict(reply.headers), reply.body
        if isinstance(fault, Truncated):
            body = body[: int(len(body) * fault.fraction)]
        if isinstance(fault, CutShort) or reply.status == 304:
            headers.pop("Transfer-Encoding", None)
        if "Transfer-Encoding" in headers:
            body = (b"%x\r\n%b\r\n" % (len(body), body) if body else b"") + b"0\r\n\r\n"
        elif reply.status != 304:
            headers.setdefault("Content-Length", str(len(body)))
        if isinstance(fault, CutShort):
            body = body[: int(len(body) * fault.fraction)]
            self.close_connection = True
        lines = [f"HTTP/1.1 {reply.status} {self.responses.get(reply.status, ('Unknown',))[0]}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        return "\r\n".join([*lines, "", ""]).encode("latin-1") + (b"" if self.command == "HEAD" else body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
