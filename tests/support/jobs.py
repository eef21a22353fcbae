"""Small jobs for the tests of the daemon, and ways to watch them."""

import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from support.daemon import PATIENCE, Daemon, wait_until

Record = dict[str, Any]

# More steps than any test waits for.
ENDLESS = 20_000_000


def cavity(steps: int = 300, **changes: Any) -> dict[str, Any]:
    """A closed box that rings for ever, so that no two samples are alike."""
    pulse = {"type": "ricker", "frequency": 1.5e10}
    return {
        "name": "cavity",
        "units": "mm",
        "grid": {"size": [20, 18, 16], "cell": 1},
        "boundary": "pec",
        "run": {"steps": steps},
        "sources": [{"type": "dipole", "at": [7, 6, 5], "component": "Ez", "waveform": pulse}],
        "monitors": [{"name": "rx", "type": "probe", "at": [12, 11, 9], "components": ["Ez"]}],
    } | changes


def wait_for_steps(daemon: Daemon, job_id: int, steps: int = 1) -> None:
    wait_until(lambda: daemon.job(job_id)["progress"]["step"] >= steps, f"step {steps}")


@contextmanager
def endless_job(daemon: Daemon) -> Iterator[int]:
    """A job that is stepping, and holds its device until the block ends."""
    job_id = daemon.submit(cavity(ENDLESS))
    try:
        wait_for_steps(daemon, job_id)
        yield job_id
    finally:
        daemon.post(f"/v1/jobs/{job_id}/cancel")


def open_request(daemon: Daemon, tail: str) -> socket.socket:
    """Sends GET /v1/jobs/TAIL, and does not wait for the answer."""
    client = socket.create_connection(("127.0.0.1", daemon.port), timeout=PATIENCE)
    client.sendall(f"GET /v1/jobs/{tail} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return client


def next_of(records: Iterable[Record], kind: str) -> Record:
    return next(record for record in records if record["type"] == kind)


def samples(records: Iterable[Record], first_step: int = 0) -> list[float]:
    """The values of Ez in a stream of one monitor, which must have no gap and no repeat."""
    values: list[float] = []
    for record in records:
        if record["type"] == "data":
            assert record["step"] == first_step + len(values)
            values += record["Ez"]
    return values
