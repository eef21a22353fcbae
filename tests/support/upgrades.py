"""Jobs that another version began.

UNFINISHED is a state folder that version 0.1.0 left when it was killed, with its CPU drained. All
jobs are those of "ada". The first five are paused, after a checkpoint:

1. a closed cavity, which later versions build as that one did;
2. an uploaded mesh of metal in the CPML, with the priority 3 and the Idempotency-Key "mesh";
3. a sweep of a metal ball, with two finished points;
4. a trace on an auto grid;
5. two ports beside the ball, in the second run.

Job 6 was running the cavity and has a checkpoint. Job 7 was running the ball and has none. Job 8
is the trace again, and had not begun.
"""

import json
import shutil
import struct
import zlib
from pathlib import Path
from typing import Any

from support.callers import bearer
from support.daemon import Daemon

UNFINISHED = Path(__file__).parents[1] / "daemon/stored/0.1.0-unfinished"
ANSWERS = json.loads((UNFINISHED / "answers.json").read_text())
ADA: dict[str, Any] = {"headers": bearer(ANSWERS["token"])}
JOB_COUNT = 8

FRAME = struct.Struct("<IHHqIIqIIII")  # as in storage/records/frame.h


def copy_unfinished(state: Path) -> tuple[str, ...]:
    """Gives the flags for a daemon on the copy."""
    shutil.copytree(UNFINISHED / "state", state, symlinks=True)
    return "--state", str(state), "--backend", "cpu"


def let_run(daemon: Daemon, job_id: int) -> None:
    """That job alone."""
    for other in {6, 7, 8} - {job_id}:
        daemon.post(f"/v1/jobs/{other}/pause", **ADA).expect()
    daemon.post(f"/v1/jobs/{job_id}/resume", **ADA).expect()
    daemon.post("/v1/devices/cpu/resume", unix=True).expect()


def ending(daemon: Daemon, job_id: int) -> dict[str, Any]:
    """As its owner sees it."""
    daemon.wait(job_id)
    return daemon.get(f"/v1/jobs/{job_id}", **ADA).expect().json()


def fingerprint(log: bytes) -> str:
    size = FRAME.unpack_from(log)[8]
    return json.loads(log[FRAME.size : FRAME.size + size])["fingerprint"]


def forge_fingerprint(path: Path) -> None:
    """Makes a log look as if another version's problem had filled it."""
    log = path.read_bytes()
    *head, size, _, _ = FRAME.unpack_from(log)
    text = log[FRAME.size : FRAME.size + size].replace(fingerprint(log).encode(), b"7" * 16)
    frame = FRAME.pack(*head, size, zlib.crc32(text), 0)[:-4]
    path.write_bytes(frame + struct.pack("<I", zlib.crc32(frame)) + text + log[FRAME.size + size :])
