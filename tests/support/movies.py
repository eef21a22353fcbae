"""Snapshots for tests: a job with some, and their frames out of each format."""

import io
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

import numpy as np
from support.daemon import Daemon
from support.jobs import Record, cavity


def snapshot(name: str, *components: str, **keys: Any) -> dict[str, Any]:
    chosen = {"components": list(components)} if components else {}
    return {"name": name, "type": "snapshot"} | chosen | keys


def filmed_cavity(steps: int, *snapshots: dict[str, Any]) -> dict[str, Any]:
    job = cavity(steps)
    job["monitors"] += snapshots
    return job


def wide_sheet(steps: int, *snapshots: dict[str, Any]) -> dict[str, Any]:
    """A 2D job whose 301 x 221 points are just over one piece. The wave starts in the second."""
    job = filmed_cavity(steps, *snapshots) | {"grid": {"size": [300, 220, 0], "cell": 1}}
    job["sources"][0]["at"] = [150, 217, 0]
    return job


def load_frames(daemon: Daemon, job_id: int, monitor: str, query: str = "") -> Any:
    reply = daemon.get(f"/v1/jobs/{job_id}/results/{quote(monitor)}?format=npy{query}")
    return np.load(io.BytesIO(reply.expect().body))


def data_of(records: Iterable[Record], monitor: str | None = None) -> list[Record]:
    return [r for r in records if r["type"] == "data" and monitor in (None, r["monitor"])]


def assert_stream_equals(
    records: Iterable[Record], monitor: str, every: int, frames: Any, component: str
) -> None:
    """The records hold each value of the frames once, in order."""
    wanted, points, done = frames[component].ravel(), frames[0].size, 0
    for record in data_of(records, monitor):
        assert (record["step"], record["first_point"]) == (done // points * every, done % points)
        assert record["t"] == [frames["t"].flat[done]]
        assert np.array_equal(record[component], wanted[done : done + len(record[component])])
        done += len(record[component])
    assert done == wanted.size
