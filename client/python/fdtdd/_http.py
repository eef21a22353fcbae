"""Requests to a daemon, and their repetition when it goes away."""

import json
import logging
import os
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar
from urllib.parse import urlencode

import urllib3

from ._address import Address, Path
from ._errors import Error, NoDaemonError

T = TypeVar("T")
Json = dict[str, Any]
Body = bytes | IO[bytes] | None
Headers = Mapping[str, str] | None

BLOCK_BYTES = 1 << 20
# Streams have heartbeats, and no request of ours asks for a long wait.
_TIMEOUT = urllib3.Timeout(connect=30, read=300)
_RETRY_PAUSE_SECONDS = 0.25

log = logging.getLogger("fdtdd")


def route(path: str, query: Mapping[str, object]) -> str:
    """Leaves out what is None, and joins a list with commas."""
    pairs = {
        key: ",".join(map(str, value)) if isinstance(value, list | tuple) else value
        for key, value in query.items()
        if value is not None
    }
    return f"{path}?{urlencode(pairs)}" if pairs else path


def plain(value: str, what: str) -> str:
    """For a header. The error leaves the value out, as it may be a secret."""
    if not re.fullmatch(r"[!-~]+", value):
        raise Error("usage", f"{what} must be printable ASCII without spaces")
    return value


class Connection:
    """Each request has a socket of its own, so threads and forked processes may share this."""

    def __init__(self, address: Address, token: str | None = None, retry: float = 0) -> None:
        self.address, self.retry = address, retry
        self._headers = {"Authorization": f"Bearer {plain(token, 'the token')}"} if token else {}

    @contextmanager
    def open(
        self, method: str, path: str, body: Body = None, headers: Headers = None
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        """Tries once. Raises the daemon's refusal, or NoDaemonError if the answer breaks off."""
        headers = {**self._headers, **(headers or {})}
        if not isinstance(body, bytes | None):
            headers["Content-Length"] = str(body.seek(0, os.SEEK_END))
            body.seek(0)
        url = self.address.prefix + path
        options: Json = {"retries": False, "redirect": False, "preload_content": False}
        try:
            with (
                self.address.new_pool() as pool,
                pool.urlopen(method, url, body, headers, timeout=_TIMEOUT, **options) as reply,
            ):
                if reply.status >= 300:
                    raise self._refusal(reply)
                yield reply
        except urllib3.exceptions.HTTPError as error:
            raise self._failure(error) from None

    def persist(self, attempt: Callable[[], T]) -> T:
        outage = Outage(self.retry)
        while True:
            try:
                return attempt()
            except NoDaemonError as error:
                outage.sit_out(error)

    def fetch(self, method: str, path: str, body: Body = None, headers: Headers = None) -> bytes:
        """The whole answer to a request that is safe to repeat."""

        def attempt() -> bytes:
            with self.open(method, path, body, headers) as reply:
                self.check_framing(reply)
                return reply.read()

        return self.persist(attempt)

    def check_framing(self, reply: urllib3.BaseHTTPResponse) -> None:
        """Refuses an answer that would look whole if it were cut off."""
        if not ("Content-Length" in reply.headers or reply.chunked):
            fault = "sent neither a length nor chunks, so this download may be cut off"
            raise Error("bad_reply", f"{self.address.text} {fault}; let the proxy speak HTTP/1.1")

    def json(self, method: str, path: str, body: Body = None, headers: Headers = None) -> Json:
        def attempt() -> bytes:
            with self.open(method, path, body, headers) as reply:
                return reply.read()  # An object that is cut off does not parse.

        with suppress(json.JSONDecodeError, UnicodeDecodeError):
            if isinstance(answer := json.loads(self.persist(attempt)), dict):
                return answer
        raise Error("bad_reply", f"{self.address.text} did not answer in JSON, as fdtdd would")

    def _refusal(self, reply: urllib3.BaseHTTPResponse) -> Error:
        error = Error("bad_reply", f"{self.address.text} answered HTTP {reply.status}")
        with suppress(ValueError, LookupError, TypeError):
            reason = json.loads(reply.read())["error"]
            error = Error(reason["code"], reason["message"], reason["path"])
        # 503 is a daemon that is stopping; 502 and 504 are a proxy whose daemon has.
        return NoDaemonError(*error.args) if 502 <= reply.status <= 504 else error

    def _failure(self, error: Exception) -> Error:
        where, reason = self.address.text, error.__cause__ or error.args[-1]
        if isinstance(reason, ssl.SSLCertVerificationError):
            cure = "call it by a name in its certificate, and give that as cacert or FDTD_CACERT"
            return Error("untrusted", f"cannot trust {where}: {reason.verify_message}; {cure}")
        return NoDaemonError("no_daemon", f"no daemon answers at {where}: {reason}")


class Outage:
    """The time for which one call waits for a daemon that has gone away."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._deadline: float | None = None

    def sit_out(self, error: NoDaemonError) -> None:
        """Pauses before the next attempt, or raises the error if the time is up."""
        if self._deadline is None and self._seconds > 0:
            self._deadline = time.monotonic() + self._seconds
            log.warning("%s; trying again for %g s", error.message, self._seconds)
        elif self._deadline is None or time.monotonic() >= self._deadline:
            raise error
        time.sleep(_RETRY_PAUSE_SECONDS)

    def end(self) -> None:
        self._deadline = None


def find_daemon(places: list[str], cacert: Path | None) -> Address:
    """The first place that answers. None of them is shown the token."""
    reasons = []
    for place in places:
        address = Address(place, cacert)
        try:
            Connection(address).json("GET", "/v1/health")
            return address
        except NoDaemonError as error:
            reasons.append(error.message)
    cure = "start fdtdd, or name one as the server or in FDTD_SERVER"
    raise NoDaemonError("no_daemon", "; ".join([*reasons, cure]))
