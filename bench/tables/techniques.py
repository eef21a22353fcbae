"""What each technique gains, from switching it off alone."""

from documents import named
from markdown import digits, print_head, print_row
from session import Session, describe

STEPS = 960

# The flags that switch it off, and the jobs that show it.
TECHNIQUES = {
    "several steps per pass": ("--steps-per-pass 1", ["cube-250", "soil-250"]),
    "decomposition into zones": ("--without zones", ["cube-250", "soil-250"]),
    "coefficients in registers": ("--without registers", ["cube-250", "soil-250"]),
    "sparse storage": ("--without sparse", ["cube-250", "soil-250"]),
    "the ring": ("--without ring", ["slices-250"]),
}


def make(session: Session) -> None:
    jobs = {name: named(name, STEPS) for _, names in TECHNIQUES.values() for name in names}
    with session.daemon() as server:
        print(describe(server))
        complete = session.measure_each(server, jobs)
    print_head(
        "technique", "flag", "job", "Gcell/s with", "without", "gain", "B/cell with", "without"
    )
    for technique, (flags, names) in TECHNIQUES.items():
        chosen = {name: jobs[name] for name in names if name in complete}
        for name, off in session.measure_with(flags.split(), chosen).items():
            on = complete[name]
            rates = [digits(on.rate), digits(off.rate), f"{on.rate / off.rate - 1:+.0%}"]
            memory = [f"{run.bytes_per_cell:.1f}" for run in (on, off)]
            print_row(technique, f"`{flags}`", name, *rates, *memory)
