"""Jobs that are split on one host: CPU ranks against threads, and ranks that share one device."""

import hashlib
import os
from statistics import median

from documents import named, with_run
from markdown import digits, print_head, print_row
from measuring import finished_job, measure
from session import Session, describe, is_card

CPU_STEPS = {"cube-128": 1920, "cube-250": 360, "sphere-512": 72}
REPEATS = 3


def compare_ranks_with_threads(session: Session) -> None:
    count = 2 if session.small else max(min(len(os.sched_getaffinity(0)), 8), 2)
    print_head("job", f"{count} threads, Gcell/s", f"{count} ranks, Gcell/s", "ratio")
    with (
        session.daemon("--threads", str(count), backend="cpu") as threads,
        session.daemon("--threads", "1", *["--device=cpu"] * count, backend="cpu") as ranks,
    ):
        for name, steps in CPU_STEPS.items():
            job = session.sized(named(name, steps))
            pairs = [
                (measure(threads, job).rate, measure(ranks, with_run(job, devices=count)).rate)
                for _ in range(1 if session.small else REPEATS)
            ]
            whole, split = map(median, zip(*pairs, strict=True))
            print_row(name, digits(whole), digits(split), f"{split / whole:.0%}")


def share_one_device(session: Session, device: str) -> None:
    job = session.sized(named("sphere-512", None if device != "cpu" else 24))
    print_head("ranks", "most MB on a rank", "times ranks, over one's", "Gcell/s", "same bits")
    with session.daemon(*[f"--device={device}"] * 4) as server:
        runs = []
        for ranks in (1, 2, 4):
            with finished_job(server, with_run(job, devices=ranks)) as status:
                route = f"/v1/jobs/{status['id']}/results/{job['monitors'][0]['name']}?format=csv"
                bits = hashlib.sha256(server.request("GET", route)).digest()
            memory, rate = status["stats"]["memory_bytes"], status["stats"]["cells_per_second"]
            runs.append((memory, bits))
            share = f"{memory * ranks / runs[0][0]:.3f}"
            same = "yes" if bits == runs[0][1] else "NO"
            print_row(ranks, digits(memory / 1e6), share, digits(rate / 1e9), same)


def make(session: Session) -> None:
    with session.daemon() as server:
        print(describe(server), f"The host has {len(os.sched_getaffinity(0))} logical cores.")
        device = "cuda0" if is_card(server) else "cpu"
    with session.attempt("ranks that share a device"):
        share_one_device(session, device)
    compare_ranks_with_threads(session)
