"""No output, blocking output and the ring, beside the disk's own rate. TMPDIR picks the disk."""

import math
import os
import tempfile
import time

from documents import LAYERS, Document, named, snapshot, with_monitor
from markdown import digits, print_head, print_row
from measuring import Run
from session import Session, describe

CHUNK_BYTES, CHUNKS = 4 << 20, 192
STEPS, VOLUME_STEPS = 960, 16


def disk_rates(chunks: int) -> tuple[float, float]:
    """Bytes a second of appending to a file where daemons keep their state: before the final sync,
    as `stepping_seconds` counts, and with it."""
    chunk = os.urandom(CHUNK_BYTES)
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        start = time.perf_counter()
        total = sum(file.write(chunk) for _ in range(chunks))
        written = time.perf_counter()
        os.fdatasync(file)
        return total / (written - start), total / (time.perf_counter() - start)


def sample_bytes(document: Document, run: Run) -> int:
    """Of all samples: doubles for probes, and floats at the nodes for snapshots."""
    step_bytes = 0
    for monitor in document["monitors"]:
        if monitor["type"] == "probe":
            step_bytes += 8 * len(monitor.get("components", range(6)))
        else:
            axes = zip(monitor["min"], monitor["max"], run.plan["cells"], strict=True)
            step_bytes += 4 * math.prod(1 if a == b else n - 2 * LAYERS + 1 for a, b, n in axes)
    return step_bytes * int(run.stats["steps"])


def make(session: Session) -> None:
    cube = named("cube-250", VOLUME_STEPS)
    jobs = {
        "1000 probes": named("probes-250", STEPS),
        "a plane at every step": named("slices-250", STEPS),
        "the volume at every step": with_monitor(
            cube, snapshot([0] * 3, cube["grid"]["size"], every=1)
        ),
    }
    with session.daemon() as server:
        print(describe(server))
        silent = session.measure_each(server, {"one probe": named("cube-250", STEPS)})
        ring = session.measure_each(server, jobs)
    blocking = session.measure_with(["--without", "ring"], jobs)
    unsynced, synced = disk_rates(1 if session.small else CHUNKS)
    print(f"The disk takes {unsynced / 1e9:.2f} GB/s, or {synced / 1e9:.2f} with the final sync.")

    times = ["stepping_seconds", "output_wait_seconds", "sync_seconds", "export_seconds"]
    titles = [key.replace("_seconds", " s").replace("_", " ") for key in times]
    print_head(
        "output",
        "way",
        "steps",
        "Gcell/s",
        *titles,
        "MB",
        "of the disk's rate",
        "to a synced result",
    )
    rows = [(name, "no output", named("cube-250"), run) for name, run in silent.items()]
    for name, document in jobs.items():
        ways = {"blocking": blocking, "ring": ring}
        rows += [(name, way, document, runs[name]) for way, runs in ways.items() if name in runs]
    for name, way, document, run in rows:
        size = sample_bytes(document, run)
        # Frames are synced once, in the result file, so that is within the export.
        seconds = run.stepping_seconds + run.stats["sync_seconds"] + run.stats["export_seconds"]
        print_row(
            name,
            way,
            run.stats["steps"],
            digits(run.rate),
            *(f"{run.stats[key]:.3f}" for key in times),
            digits(size / 1e6),
            f"{size / run.stepping_seconds / unsynced:.0%}",
            f"{size / seconds / synced:.0%}",
        )
