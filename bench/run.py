#!/usr/bin/env python3
"""Prints the tables of docs/performance.md and scaling.md, or times the jobs that you name."""

import argparse
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from connection import Server, exit_with, private_daemon
from documents import JOBS, with_steps
from markdown import print_head
from measuring import measure
from session import Session, describe
from tables import (
    checkpoints,
    cpu,
    exchange,
    jobs,
    openems,
    output,
    precision,
    sizes,
    speedup,
    split,
    storage,
    techniques,
    tuner,
)

TABLES = {
    module.__name__.removeprefix("tables."): module
    for module in (
        jobs,
        sizes,
        speedup,
        techniques,
        output,
        storage,
        checkpoints,
        tuner,
        precision,
        cpu,
        split,
        exchange,
        openems,
    )
}
ENGINE_FLAGS = {
    "cpu": ["--backend", "cpu"],
    "cuda-sweep": ["--backend", "cuda", "--engine", "cuda-sweep"],
    "cuda-two-pass": ["--backend", "cuda", "--engine", "cuda-two-pass"],
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def table_or_job(name: str) -> str | Path:
    if name in TABLES or name == "all":
        return name
    for path in (JOBS / f"{name}.json", Path(name)):
        if path.is_file():
            return path
    known = ", ".join([*TABLES, "all", *sorted(path.stem for path in JOBS.glob("*.json"))])
    raise argparse.ArgumentTypeError(f"{name} is neither a file nor one of {known}")


def parse_options() -> argparse.Namespace:
    listed = [
        f"  {name:11} {' '.join(str(table.__doc__).split())}" for name, table in TABLES.items()
    ]
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(["tables:", *listed, "  all         All but openems."]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        type=table_or_job,
        help="tables (default: jobs), jobs in bench/jobs, or files",
    )
    add("--programs", type=Path, default=Path("build"), help="start private daemons from here")
    add("--backend", choices=["auto", "cuda", "cpu"], default="auto", help="of those daemons")
    add("--small", action="store_true", help="shrink the tables' jobs, only to see that they run")
    add = parser.add_argument_group("for named jobs").add_argument
    add("--server", help="use this running daemon instead: a URL, HOST:PORT or unix:PATH")
    add("--engine", choices=ENGINE_FLAGS, help="force this engine on the private daemon")
    add("--repeat", type=positive, help="runs of each job (default: 2)")
    add("--steps", type=positive, help="run this many steps, whatever the job says")
    options = parser.parse_args()
    if options.server and options.engine:
        parser.error("--engine is a daemon's setting, so it cannot go with --server")
    for_jobs = options.server or options.engine or options.repeat or options.steps
    if for_jobs and any(isinstance(name, str) for name in options.names):
        parser.error("--server, --engine, --repeat and --steps go with named jobs, not with tables")
    options.names = options.names or (sorted(JOBS.glob("*.json")) if for_jobs else ["jobs"])
    return options


def connect(options: argparse.Namespace) -> AbstractContextManager[Server]:
    if options.server:
        return nullcontext(Server(options.server, os.environ.get("FDTD_TOKEN")))
    flags = ENGINE_FLAGS.get(options.engine, ["--backend", options.backend])
    return private_daemon(options.programs, flags)


def run_jobs(session: Session, paths: Sequence[Path], options: argparse.Namespace) -> None:
    with connect(options) as server:
        print(describe(server))
        print_head("job", *jobs.COLUMNS)
        for path in paths:
            with session.attempt(path.stem):
                document = json.loads(path.read_bytes())
                if options.steps:
                    document = with_steps(document, options.steps)
                for _ in range(options.repeat or 2):
                    jobs.print_run(path.stem, measure(server, document))


def make_table(session: Session, name: str) -> None:
    print(f"### {name}\n", flush=True)
    start = time.monotonic()
    with session.attempt(name):
        TABLES[name].make(session)
    print(flush=True)
    print(f"bench: {name} took {time.monotonic() - start:.1f} s", file=sys.stderr)


def main() -> int:
    options = parse_options()
    session = Session(options.programs, options.backend, options.small)
    for name in options.names:
        if name == "all":
            for table in TABLES:
                if table != "openems":
                    make_table(session, table)
        elif name in TABLES:
            make_table(session, name)
    if paths := [name for name in options.names if isinstance(name, Path)]:
        run_jobs(session, paths, options)
    return 1 if session.failures else 0


if __name__ == "__main__":
    exit_with(main, "bench")
