#!/usr/bin/python3
"""Stands in for fdtd-worker, to show fdtdd what a real one does only when things go wrong.

It claims two cards, of 2 and 8 GiB, with 99 and 227 KiB of shared memory. A job's name says how it
behaves. The file `card_is_full` beside it makes jobs named "large" wait; if it holds "stall", the
worker makes the file `stalled` and says so only after the next order, and with "slow" it takes half
a second. `arguments` there records how it was started.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

HERE = Path(sys.argv[0]).parent
STATS = {"engine": "cuda-sweep", "devices": ["cuda0"], "stepping_seconds": 1.0}
TUNING = {"row_axis": "y", "steps_per_pass": 3, "tile_rows": 20, "segments": 264, "basis": "timed"}


def send(kind: str, **fields: Any) -> None:
    print(json.dumps({"type": kind, **fields}), flush=True)


def error(code: str) -> dict[str, str]:
    return {"code": code, "message": f"scripted {code}", "path": ""}


def list_devices() -> None:
    speed = {"multiprocessors": 132, "clock_hertz": 1.98e9, "bytes_per_second": 3.35e12}
    cards = [
        {"id": f"cuda{i}", "backend": "cuda", "uuid": f"GPU-{i}", "memory_bytes": gib << 30}
        | {"card": speed | {"shared_bytes": kib << 10, "memory_bytes": (gib << 30) - (640 << 20)}}
        for i, (gib, kib) in enumerate([(2, 99), (8, 227)])
    ]
    cpu = {"id": "cpu", "backend": "cpu", "cores": 8, "threads": 8, "memory_bytes": 64 << 30}
    devices = [device | {"name": "scripted"} for device in [*cards, cpu]]
    send("devices", version=1, why_no_cuda=None, devices=devices)


def run(job: int, name: str) -> None:
    def progress(work: int, grace: float = 0) -> None:
        send("progress", job=job, step=75, work=work, grace_seconds=grace, stats=STATS)

    if name == "large" and (HERE / "card_is_full").exists():
        if (HERE / "card_is_full").read_text() == "stall":
            (HERE / "stalled").touch()
            sys.stdin.readline()
        if (HERE / "card_is_full").read_text() == "slow":
            print(f"slow try at {time.monotonic()}", file=sys.stderr)
            time.sleep(0.5)
        send("end", job=job, state="deferred", error=error("device_memory"))
    elif name == "faults":
        send("end", job=job, state="failed", error=error("device_fault"), exiting=True)
        sys.exit(1)
    elif name == "babbles":
        print("Segmentation fault", flush=True)
    elif name == "holds":
        progress(1)
        if not sys.stdin.readline():
            sys.exit(0)
        send("end", job=job, state="cancelled", step=75)
    elif name in ("spins", "ignores cancel"):
        while True:
            progress(1 if name == "spins" else time.monotonic_ns())
            time.sleep(0.05)
    else:
        for _ in range(50 if name == "takes one long step" else 0):
            progress(1, grace=600)
            time.sleep(0.05)
        send("tuning", job=job, tuning=TUNING)
        send("warnings", job=job, warnings=[error("late_warning")])
        send("end", job=job, state="succeeded", stop_reason="steps", step=300, stats=STATS)


def main() -> None:
    if sys.argv[1] == "--list-devices":
        list_devices()
        return
    (HERE / "arguments").write_text(" ".join(sys.argv[1:]))
    send("ready", version=1, device=sys.argv[2])
    while line := sys.stdin.readline():
        order = json.loads(line)
        if order["type"] == "run":
            run(order["job"], json.loads(Path(order["folder"], "input.json").read_text())["name"])


if __name__ == "__main__":
    main()
