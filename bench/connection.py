"""Talks to a daemon, and starts a private one. For the demo and the benchmarks."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

START_SECONDS = 120
STOP_SECONDS = 30


class DaemonError(Exception):
    """The daemon refused something, or is not there."""


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, path: str) -> None:
        super().__init__("localhost")
        self.path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(self.path)


@dataclass(frozen=True)
class Server:
    address: str  # http://HOST:PORT, HOST:PORT or unix:PATH
    token: str | None = None

    def _connection(self) -> http.client.HTTPConnection:
        if self.address.startswith("unix:"):
            return UnixConnection(self.address.removeprefix("unix:"))
        return http.client.HTTPConnection(self.address.removeprefix("http://").rstrip("/"))

    def request(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
    ) -> bytes:
        identity = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            with closing(self._connection()) as connection:
                connection.request(method, path, body, identity | (headers or {}))
                response = connection.getresponse()
                reply = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise DaemonError(f"no answer from {self.address}: {error}") from error
        if response.status >= 300:
            raise DaemonError(f"{method} {path}: {reply.decode(errors='replace').strip()}")
        return reply

    def json(self, method: str, path: str, body: bytes | None = None) -> Any:
        return json.loads(self.request(method, path, body))


def _wait_until_serving(server: Server, process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(DaemonError):
            server.request("GET", "/v1/health")
            return
        time.sleep(0.02)
    raise DaemonError(f"fdtdd did not start:\n{log.read_text(errors='replace')}")


@contextmanager
def private_daemon(
    programs: Path, flags: Sequence[str] = (), state: Path | None = None
) -> Iterator[Server]:
    """Runs the folder's fdtdd on a temporary socket, and leaves nothing behind but in `state`."""
    # Python unwinds on Ctrl-C by itself, but not on these.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))

    with tempfile.TemporaryDirectory(prefix="fdtdd-") as name:
        folder = Path(name)
        server = Server(f"unix:{folder / 'fdtdd.sock'}")
        log = folder / "log"
        state = state or folder / "state"
        command = [os.fspath(programs.resolve() / "fdtdd"), "--state", os.fspath(state)]
        with log.open("wb") as sink:
            # In a session of its own, so that Ctrl-C does not reach its worker first.
            process = subprocess.Popen(
                [*command, "--listen", server.address, *flags],
                stdin=subprocess.DEVNULL,
                stderr=sink,
                start_new_session=True,
            )
        try:
            _wait_until_serving(server, process, log)
            yield server
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
            process.kill()
            process.wait()


def exit_with(main: Callable[[], int | None], name: str) -> NoReturn:
    """Runs a script, and ends it without a traceback if the daemon or the user stops it."""
    try:
        sys.exit(main())
    except (DaemonError, OSError) as failure:
        sys.exit(f"{name}: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
