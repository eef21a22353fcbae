"""The speed-up on cube-250 over a plain sequential C solver, and over the CPU engine."""

import os

from documents import named
from markdown import digits, print_head, print_row
from measuring import measure
from session import Session, describe

# A step costs the same whenever it is taken, so the slow solvers take only a few.
PLAIN_STEPS, STEPS_PER_THREAD = 8, 24


def make(session: Session) -> None:
    with session.daemon() as server:
        print(describe(server))
        document = session.sized(named("cube-250"))
        measure(server, document)
        ours = measure(server, document)

    def print_solver(name: str, steps: int, rate: float) -> None:
        print_row(name, steps, digits(rate), digits(ours.rate / rate))

    print_head("solver", "steps timed", "Gcell/s", "speed-up over it")
    print_solver(ours.stats["engine"], ours.stats["steps"], ours.rate)
    with session.attempt("plain-yee"):
        output = session.output_of("plain-yee", ours.plan["cells"][0], PLAIN_STEPS)
        step_seconds = float(output.split()[-1])
        print_solver("plain C at -O2", PLAIN_STEPS, ours.cells / step_seconds / 1e9)
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        job = {f"CPU engine, {threads} thread(s)": named("cube-250", STEPS_PER_THREAD * threads)}
        for name, run in session.measure_with(["--threads", str(threads)], job, "cpu").items():
            print_solver(name, run.stats["steps"], run.rate)
