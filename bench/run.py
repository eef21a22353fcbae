#!/usr/bin/env python3
"""Runs benchmark jobs through a daemon, and prints a Markdown table with a row for each run."""

import argparse
import json
import math
import os
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connection import DaemonError, Server, private_daemon

JOBS = Path(__file__).resolve().parent / "jobs"
ENGINE_FLAGS = {
    "cpu": ["--backend", "cpu"],
    "cuda-sweep": ["--backend", "cuda", "--engine", "cuda-sweep"],
    "cuda-two-pass": ["--backend", "cuda", "--engine", "cuda-two-pass"],
}


@dataclass(frozen=True)
class Run:
    name: str
    plan: dict[str, Any]
    stats: dict[str, Any]
    seconds: float  # from the POST until the first bytes of results.h5 are here

    @property
    def cells(self) -> int:
        return int(math.prod(self.plan["cells"]))


COLUMNS: dict[str, Callable[[Run], str]] = {
    "job": lambda run: run.name,
    "cells": lambda run: "x".join(map(str, run.plan["cells"])),
    "steps": lambda run: str(run.stats["steps"]),
    "engine": lambda run: run.stats["engine"],
    "set-up s": lambda run: f"{run.stats['setup_seconds']:.3f}",
    "stepping s": lambda run: f"{run.stats['stepping_seconds']:.3f}",
    "Gcell/s": lambda run: (
        f"{run.cells * run.stats['steps'] / run.stats['stepping_seconds'] / 1e9:#.3g}".rstrip(".")
    ),
    "POST to result s": lambda run: f"{run.seconds:.3f}",
    "B/cell allocated": lambda run: f"{run.stats['memory_bytes'] / run.cells:.1f}",
    "B/cell estimated": lambda run: f"{run.plan['memory_bytes'] / run.cells:.1f}",
    "difference": lambda run: f"{run.plan['memory_bytes'] / run.stats['memory_bytes'] - 1:+.1%}",
}


def load(path: Path, steps: int | None) -> bytes:
    if steps is None:
        return path.read_bytes()
    document = json.loads(path.read_bytes())
    kept = {k: v for k, v in document["run"].items() if k not in ("duration", "decay")}
    return json.dumps(document | {"run": kept | {"steps": steps}}).encode()


def measure(server: Server, name: str, document: bytes) -> Run:
    start = time.perf_counter()
    job = server.json("POST", "/v1/jobs", document)
    route = f"/v1/jobs/{job['id']}"
    try:
        while not job["ended"]:
            job = server.json("GET", f"{route}?wait=60")
        if job["state"] != "succeeded":
            raise DaemonError(f"{name} {job['state']}: {job['error']}")
        server.request("GET", f"{route}/results.h5", headers={"Range": "bytes=0-7"})
        return Run(name, job["plan"], job["stats"], time.perf_counter() - start)
    finally:
        # Leaves a shared daemon as it was, without hiding the error that brought us here.
        with suppress(DaemonError):
            if not job["ended"]:
                server.request("POST", f"{route}/cancel")
            server.request("DELETE", route)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def job_file(name: str) -> Path:
    for path in (JOBS / f"{name}.json", Path(name)):
        if path.is_file():
            return path
    known = ", ".join(sorted(path.stem for path in JOBS.glob("*.json")))
    raise argparse.ArgumentTypeError(f"{name} is neither a file nor one of {known}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", type=job_file, help="names in bench/jobs (default: all), or files")
    add("--programs", type=Path, default=Path("build"), help="start a private daemon from here")
    add("--server", help="use this running daemon instead: a URL, HOST:PORT or unix:PATH")
    add("--engine", choices=ENGINE_FLAGS, help="force this engine on the private daemon")
    add("--repeat", type=positive, default=2, help="runs of each job (default: 2)")
    add("--steps", type=positive, help="run this many steps, whatever the job says")
    options = parser.parse_args()
    if options.server and options.engine:
        parser.error("--engine is a daemon's setting, so it cannot go with --server")
    return options


def connect(options: argparse.Namespace) -> AbstractContextManager[Server]:
    if options.server:
        return nullcontext(Server(options.server, os.environ.get("FDTD_TOKEN")))
    return private_daemon(options.programs, ENGINE_FLAGS.get(options.engine, []))


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    options = parse_options()
    status = 0
    with connect(options) as server:
        system = server.json("GET", "/v1/system")
        devices = ", ".join(f"{device['name']} ({device['id']})" for device in system["devices"])
        print(f"fdtdd {system['version']} on {devices}\n")
        print_row(list(COLUMNS))
        print_row(["---"] * len(COLUMNS))
        for path in options.jobs or sorted(JOBS.glob("*.json")):
            document = load(path, options.steps)
            try:
                for _ in range(options.repeat):
                    run = measure(server, path.stem, document)
                    print_row([column(run) for column in COLUMNS.values()])
            except DaemonError as error:  # A job too large for this device need not stop the rest.
                print(f"{path.stem}: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (DaemonError, OSError, json.JSONDecodeError) as failure:
        sys.exit(f"bench: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
