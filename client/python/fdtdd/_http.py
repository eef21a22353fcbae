"""Requests to a daemon, on a unix socket, TCP or TLS, and their repetition when it goes away."""

import http.client
import json
import logging
import os
import re
import socket
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import IO, Any, TypeVar
from urllib.parse import urlencode

from . import _address
from ._errors import Error, NoDaemonError

T = TypeVar("T")
Json = dict[str, Any]
Path = str | os.PathLike[str]

BLOCK_BYTES = 1 << 20
_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 300  # streams have heartbeats, and no request of ours asks for a long wait
_RETRY_PAUSE_SECONDS = 0.25
_NETWORK_ERRORS = (OSError, http.client.HTTPException)

log = logging.getLogger("fdtdd")


def route(path: str, query: Mapping[str, object]) -> str:
    """Leaves out what is None, and joins a list with commas."""
    pairs = {key: _query_value(value) for key, value in query.items() if value is not None}
    return f"{path}?{urlencode(pairs)}" if pairs else path


def _query_value(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


class _Plain(http.client.HTTPConnection):
    def connect(self) -> None:
        super().connect()
        self.sock.settimeout(_SILENCE_SECONDS)

    def request(self, *arguments: Any, **options: Any) -> None:
        # A daemon that refuses a body hangs up without reading it. Its answer says why.
        with suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
            super().request(*arguments, **options)


class _Secure(_Plain, http.client.HTTPSConnection):
    pass


class _Unix(_Plain):
    def __init__(self, path: str, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(_SILENCE_SECONDS)
        self.sock.connect(self._path)


class _Handler(urllib.request.HTTPHandler):
    def __init__(self, address: _address.Address, cacert: Path | None) -> None:
        super().__init__()
        self._address, self._cacert = address, cacert

    def http_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        path = self._address.socket
        return self.do_open(partial(_Unix, path) if path else _Plain, req)

    https_request = urllib.request.HTTPHandler.http_request

    def https_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        try:
            context = ssl.create_default_context(cafile=self._cacert)
        except OSError as error:
            raise _untrusted(self._address, f"{self._cacert}: {error}") from None
        return self.do_open(_Secure, req, context=context)


def _untrusted(address: _address.Address, reason: str) -> Error:
    return Error(
        "untrusted",
        f"cannot trust {address.text}: {reason}; call it by a name in its certificate, and give "
        "that certificate's PEM file as cacert or FDTD_CACERT",
    )


class Reply:
    """A body that is still to be read. One that breaks off raises NoDaemonError."""

    def __init__(self, response: http.client.HTTPResponse, server: str) -> None:
        self._response, self._server = response, server

    def __enter__(self) -> "Reply":
        return self

    def __exit__(self, *_: object) -> None:
        self._response.close()

    def read(self, size: int | None = None) -> bytes:
        """Gives less than `size` only at the body's end."""
        try:
            data = self._response.read(size)
            if size and len(data) < size and self._response.length:
                raise http.client.IncompleteRead(data, self._response.length)
        except _NETWORK_ERRORS as error:
            message = f"lost the daemon at {self._server}: {error}"
            raise NoDaemonError("no_daemon", message) from None
        return data


class Connection:
    """Each request has a socket of its own, so threads may share this."""

    def __init__(
        self, server: str, token: str | None = None, cacert: Path | None = None, retry: float = 0
    ) -> None:
        self.address = _address.parse(server)
        self.retry = retry
        self.reached = False  # Only a daemon that has been there is waited for.
        self._headers = {"Authorization": f"Bearer {plain(token, 'the token')}"} if token else {}
        # Not urllib's usual opener, which would follow a redirect and take the token along.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(_Handler(self.address, cacert))
        if not self.address.local:
            self._opener.add_handler(urllib.request.ProxyHandler())

    def open(
        self,
        method: str,
        path: str,
        body: bytes | IO[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """Tries once, and raises the daemon's refusal."""
        request = urllib.request.Request(
            self.address.url + path, body, {**self._headers, **(headers or {})}, method=method
        )
        if isinstance(body, bytes):
            request.add_header("Content-Type", "application/json")
        elif body is not None:
            request.add_header("Content-Type", "application/octet-stream")
            request.add_header("Content-Length", str(body.seek(0, os.SEEK_END)))
            body.seek(0)
        response = self._send(request)
        reply = Reply(response, self.address.text)
        if response.status >= 300:
            with reply:
                raise self._refusal(response.status, reply.read())
        return reply

    def fetch(
        self,
        method: str,
        path: str,
        body: bytes | IO[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """The whole answer to a request that is safe to repeat."""

        def attempt() -> bytes:
            with self.open(method, path, body, headers) as reply:
                return reply.read()

        return self.persist(attempt)

    def json(
        self,
        method: str,
        path: str,
        body: bytes | IO[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Json:
        answer = _object_in(self.fetch(method, path, body, headers))
        if answer is None:
            raise Error("bad_reply", f"{self.address.text} did not answer in JSON, as fdtdd would")
        return answer

    def persist(self, attempt: Callable[[], T]) -> T:
        outage = Outage(self)
        while True:
            try:
                return attempt()
            except NoDaemonError as error:
                outage.sit_out(error)

    def _send(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        try:
            response: http.client.HTTPResponse = self._opener.open(
                request, timeout=_CONNECT_SECONDS
            )
        except _NETWORK_ERRORS as error:
            # urllib wraps only what goes wrong before the request has been sent.
            reason = error.reason if isinstance(error, urllib.error.URLError) else error
            self.reached |= reason is error
            if isinstance(reason, ssl.SSLCertVerificationError):
                raise _untrusted(self.address, reason.verify_message) from None
            what = "lost the daemon" if self.reached else "no daemon answers"
            raise NoDaemonError("no_daemon", f"{what} at {self.address.text}: {reason}") from None
        self.reached = True
        return response

    def _refusal(self, status: int, body: bytes) -> Error:
        reason = (_object_in(body) or {}).get("error")
        where = self.address.text
        # 503 is a daemon that is stopping; 502 and 504 are a proxy whose daemon has.
        if 502 <= status <= 504:
            detail = reason.get("message", "") if isinstance(reason, dict) else ""
            message = f"the daemon at {where} is unavailable: HTTP {status} {detail}"
            return NoDaemonError("no_daemon", message.rstrip())
        if isinstance(reason, dict) and reason.keys() >= {"code", "message", "path"}:
            return Error(reason["code"], reason["message"], reason["path"])
        return Error("bad_reply", f"{where} answered HTTP {status}, and not as fdtdd would")


class Outage:
    """The time for which one call waits for a daemon that has gone away."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._deadline: float | None = None

    def sit_out(self, error: NoDaemonError) -> None:
        """Pauses before the next attempt, or raises the error if the time is up."""
        retry = self._connection.retry
        if not self._connection.reached or retry <= 0:
            raise error
        if self._deadline is None:
            self._deadline = time.monotonic() + retry
            log.warning("%s; trying again for %g s", error.message, retry)
        elif time.monotonic() >= self._deadline:
            raise error
        time.sleep(_RETRY_PAUSE_SECONDS)

    def end(self) -> None:
        self._deadline = None


def find_daemon() -> str:
    """The first of the usual places that speaks HTTP. None of them is shown the token."""
    places = _address.usual_places()
    for place in places:
        connection = Connection(place)
        with suppress(Error):
            connection.fetch("GET", "/v1/health")
        if connection.reached:
            return place
    cure = "start fdtdd, or name one as the server or in FDTD_SERVER"
    raise NoDaemonError("no_daemon", f"no daemon answers at {', '.join(places)}: {cure}")


def plain(value: str, what: str) -> str:
    """For a header. The error leaves the value out, as it may be a secret."""
    if not re.fullmatch(r"[!-~]+", value):
        raise Error("usage", f"{what} must be printable ASCII without spaces")
    return value


def _object_in(body: bytes) -> Json | None:
    try:
        answer = json.loads(body)
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else None
