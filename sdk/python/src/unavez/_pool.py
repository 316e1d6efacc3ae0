"""Connections that are kept alive. http.client neither repeats a request nor follows a redirect."""

import io
import os
import socket
import ssl
import time
import weakref
from collections import deque
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from threading import Event
from typing import Any, cast
from urllib.parse import urlsplit

from ._answer import Answer
from ._errors import CancelledError, NetworkError

# Routers forget idle connections in silence, and a sale sent on one would have an unknown outcome.
_LONGEST_IDLE = 30.0
_CANCEL_POLL = 0.05

_Idle = deque[tuple[HTTPConnection, float]]


class UnsentError(NetworkError):
    """No connection was made, so the request certainly never left."""


class Pool:
    """The connections to one server. It is safe for threads and across a fork."""

    def __init__(self, url: str, timeout: float, ssl_context: ssl.SSLContext | None) -> None:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the server's URL must be like https://host or http://host:8080")
        self._tls = (ssl_context or ssl.create_default_context()) if parts.scheme == "https" else None
        self._address = parts.hostname, parts.port or (443 if self._tls else 80)
        self._prefix = parts.path.rstrip("/")
        self._timeout = timeout
        self._idle: _Idle = deque()
        self._process = os.getpid()
        weakref.finalize(self, _close_all, self._idle)

    def exchange(
        self, method: str, path: str, headers: dict[str, bytes], body: bytes | None, cancel: Event | None
    ) -> Answer:
        """Send a request once and read its whole answer within the timeout."""
        deadline = time.monotonic() + self._timeout
        connection = self._reuse() or self._connect()
        try:
            connection.response_class = _bounded_response(deadline, cancel)
            connection.sock.settimeout(max(deadline - time.monotonic(), 0.001))
            connection.request(method, self._prefix + path, body, headers)
            with connection.getresponse() as response:
                answer = Answer(response.status, response.reason, response.headers, response.read())
        except BaseException as cause:
            connection.close()
            if isinstance(cause, OSError | HTTPException):
                raise NetworkError(f"no whole answer from the server: {cause}") from cause
            raise
        if not response.will_close:
            self._idle.append((connection, time.monotonic()))
        return answer

    def close(self) -> None:
        _close_all(self._idle)

    def _reuse(self) -> HTTPConnection | None:
        if self._process != os.getpid():
            # A forked worker that shared its parent's sockets could read another sale's answer.
            self.close()
            self._process = os.getpid()
        with suppress(IndexError):
            while True:
                connection, since = self._idle.pop()
                if time.monotonic() - since < _LONGEST_IDLE and _is_quiet(connection.sock):
                    return connection
                connection.close()
        return None

    def _connect(self) -> HTTPConnection:
        if self._tls:
            connection: HTTPConnection = HTTPSConnection(*self._address, timeout=self._timeout, context=self._tls)
        else:
            connection = HTTPConnection(*self._address, timeout=self._timeout)
        try:
            connection.connect()
        except OSError as cause:
            connection.close()
            raise UnsentError(f"cannot connect to the server: {cause}") from cause
        return connection


def _close_all(idle: _Idle) -> None:
    with suppress(IndexError):
        while True:
            idle.pop()[0].close()


def _is_quiet(sock: socket.socket) -> bool:
    """Whether an idle connection is still open: one that the server closed has something to read."""
    sock.setblocking(False)
    try:
        sock.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError | ssl.SSLWantReadError)
    return False


class _Source(io.RawIOBase):
    """Reads an answer until a deadline or a cancellation. A socket's own timeout restarts at each byte."""

    def __init__(self, sock: socket.socket, deadline: float, cancel: Event | None) -> None:
        self._sock, self._deadline, self._cancel = sock, deadline, cancel
        # An open file keeps the socket readable after http.client closes it for "Connection: close".
        self._hold = sock.makefile("rb", buffering=0)

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (left := self._deadline - time.monotonic()) > 0:
            check_cancel(self._cancel)
            self._sock.settimeout(min(left, _CANCEL_POLL) if self._cancel else left)
            with suppress(TimeoutError):
                return self._sock.recv_into(buffer)
        raise TimeoutError("timed out")

    def close(self) -> None:
        self._hold.close()
        super().close()


def _bounded_response(deadline: float, cancel: Event | None) -> Any:
    def build(sock: socket.socket, method: str) -> HTTPResponse:
        return HTTPResponse(cast(socket.socket, _Source(sock, deadline, cancel)), method=method)

    return build


def check_cancel(cancel: Event | None) -> None:
    if cancel and cancel.is_set():
        raise CancelledError("the call was cancelled")
