"""Runs one job through a daemon and times it."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from connection import DaemonError, Server
from documents import Document


@dataclass(frozen=True)
class Run:
    plan: dict[str, Any]
    stats: dict[str, Any]
    tuning: dict[str, Any]
    seconds: float  # from the POST until the first bytes of results.h5 are here

    @property
    def cells(self) -> int:
        return int(math.prod(self.plan["cells"]))

    @property
    def shape(self) -> str:
        return "x".join(map(str, self.plan["cells"]))

    @property
    def stepping_seconds(self) -> float:
        return float(self.stats["stepping_seconds"])

    @property
    def worker_seconds(self) -> float:
        """What `estimated_seconds` stands for."""
        phases = ("setup", "stepping", "results", "sync", "export")
        return sum(float(self.stats[f"{phase}_seconds"]) for phase in phases)

    @property
    def rate(self) -> float:
        """Gcell/s, CPML included."""
        return self.cells * int(self.stats["steps"]) / self.stepping_seconds / 1e9

    @property
    def bytes_per_cell(self) -> float:
        return int(self.stats["memory_bytes"]) / self.cells


@contextmanager
def finished_job(server: Server, document: Document) -> Iterator[dict[str, Any]]:
    """The status of the job once it has succeeded. The job is deleted afterwards."""
    job = server.json("POST", "/v1/jobs", json.dumps(document).encode())
    route = f"/v1/jobs/{job['id']}"
    try:
        while not job["ended"]:
            job = server.json("GET", f"{route}?wait=60")
        if job["state"] != "succeeded":
            raise DaemonError(f"job {job['state']}: {job['error']}")
        yield job
    finally:
        # Leaves a shared daemon as it was, without hiding the error that brought us here.
        with suppress(DaemonError):
            if not job["ended"]:
                server.request("POST", f"{route}/cancel")
            server.request("DELETE", route)


def measure(server: Server, document: Document) -> Run:
    start = time.perf_counter()
    with finished_job(server, document) as job:
        server.request("GET", f"/v1/jobs/{job['id']}/results.h5", headers={"Range": "bytes=0-7"})
        return Run(job["plan"], job["stats"], job.get("tuning") or {}, time.perf_counter() - start)


def plan_of(server: Server, document: Document) -> dict[str, Any]:
    return dict(server.json("POST", "/v1/validate", json.dumps(document).encode())["plan"])


def steps_lasting(server: Server, document: Document, seconds: float) -> int:
    """By the daemon's estimate, in whole passes of any engine."""
    plan = plan_of(server, document)
    step_seconds: float = plan["estimate"]["stepping_seconds"] / plan["steps"]
    return 12 * max(2, round(seconds / step_seconds / 12))
