"""How the CPU engine scales with threads."""

import os

from documents import named
from markdown import digits, print_head, print_row
from session import Session, describe

STEPS_PER_THREAD = {"cube-128": 96, "cube-250": 12}


def make(session: Session) -> None:
    cores = len(os.sched_getaffinity(0))
    with session.daemon(backend="cpu") as server:
        print(describe(server), f"It has {cores} logical cores.")
    print_head("threads", "job", "Gcell/s", "speed-up")
    alone: dict[str, float] = {}
    for threads in session.some(sorted({cores, *(2**n for n in range(cores.bit_length()))})):
        # The first pass also pays for fresh pages, so even one thread takes several.
        jobs = {name: named(name, n * (threads + 3)) for name, n in STEPS_PER_THREAD.items()}
        for name, run in session.measure_with(["--threads", str(threads)], jobs, "cpu").items():
            if threads == 1:
                alone[name] = run.rate
            gain = f"{run.rate / alone[name]:.1f}" if name in alone else "-"
            print_row(threads, name, digits(run.rate), gain)
