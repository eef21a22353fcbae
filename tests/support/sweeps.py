"""Small sweeps, and their points as jobs of their own."""

import copy
from typing import Any

from support.daemon import Daemon
from support.jobs import cavity
from support.movies import snapshot

Job = dict[str, Any]

PULSE = {"type": "pulse", "fmin": 5e9, "fmax": 2e10}
MONITORS = ["rx", "cut", "field", "s"]


def two_port_box(steps: int = 300) -> Job:
    """Two runs, and a monitor of each way of storing: logged samples, frames, and computed."""
    port = {"type": "port", "axis": "z", "waveform": PULSE}
    ports = [port | {"name": f"p{x}", "min": [x, 3, 0], "max": [x, 3, 1]} for x in (2, 6)]
    plane = {"min": [0, 0, 2], "max": [9, 6, 2], "stride": [3, 3, 1]}
    frequencies = {"frequencies": [1e10, 1.2e10]}
    monitors = [
        {"name": "rx", "type": "probe", "at": [4, 2, 2], "components": ["Ez", "Hy"]},
        snapshot("cut", "Ez", every=100, **plane),
        {"name": "field", "type": "spectrum", "components": ["Ez"]} | plane | frequencies,
        {"name": "s", "type": "s_parameters"} | frequencies,
    ]
    monitors[0]["excitation"] = "p6"
    grid = {"size": [9, 6, 5], "cell": 1}
    return copy.deepcopy(cavity(steps, grid=grid, sources=ports, monitors=monitors))


def point_of(job: Job, point: int) -> Job:
    """For a sweep that is one object of lists."""
    alone = copy.deepcopy(job)
    for pointer, values in alone.pop("sweep").items():
        *parents, last = pointer.split("/")[1:]
        place: Any = alone
        for key in parents:
            place = place[int(key) if isinstance(place, list) else key]
        place[int(last) if isinstance(place, list) else last] = values[point]
    return alone


def run_with_points(daemon: Daemon, job: Job) -> tuple[int, list[int]]:
    """The id of the sweep, and of each of its points run alone."""
    swept = daemon.run(job)
    points = range(swept["plan"]["points"])
    return swept["id"], [daemon.run(point_of(job, point))["id"] for point in points]
