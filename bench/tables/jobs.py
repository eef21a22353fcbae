"""The benchmark jobs on their second run, and the card's copy bandwidth."""

from collections.abc import Callable

from documents import named
from markdown import digits, print_head, print_row
from measuring import Run, measure
from session import Session, describe, is_card

NAMES = [
    "cube-250",
    "sphere-512",
    "cube-100",
    "probes-250",
    "slices-250",
    "scatter-250",
    "soil-250",
    "scan-60",
]


def seconds(key: str) -> Callable[[Run], str]:
    return lambda run: f"{run.stats[key]:.3f}"


COLUMNS: dict[str, Callable[[Run], object]] = {
    "cells": lambda run: run.shape,
    "steps": lambda run: run.stats["steps"],
    "engine": lambda run: run.stats["engine"],
    "Gcell/s": lambda run: digits(run.rate),
    "set-up s": seconds("setup_seconds"),
    "stepping s": seconds("stepping_seconds"),
    "output wait s": seconds("output_wait_seconds"),
    "monitors s": seconds("results_seconds"),
    "sync s": seconds("sync_seconds"),
    "export s": seconds("export_seconds"),
    "POST to result s": lambda run: f"{run.seconds:.3f}",
    "B/cell": lambda run: f"{run.bytes_per_cell:.1f}",
    "estimate": lambda run: f"{run.plan['memory_bytes'] / run.stats['memory_bytes'] - 1:+.1%}",
}


def print_run(name: str, run: Run) -> None:
    print_row(name, *(column(run) for column in COLUMNS.values()))


def make(session: Session) -> None:
    with session.daemon() as server:
        print(describe(server))
        if is_card(server):
            with session.attempt("copy bandwidth"):
                rate = float(session.output_of("copy-bandwidth")) / 1e9
                print(f"A copy within the card's memory reads plus writes {rate:.0f} GB/s.")
        print_head("job", *COLUMNS)
        for name in NAMES:
            with session.attempt(name):
                document = session.sized(named(name))
                measure(server, document)
                print_run(name, measure(server, document))
