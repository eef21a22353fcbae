#!/usr/bin/env python3
"""Measures the daemon under load and over many jobs, and prints three Markdown tables.

It exits with 1 if a figure misses its target.
"""

import argparse
import itertools
import json
import math
import multiprocessing
import random
import selectors
import socket
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from connection import DaemonError, Server, private_daemon
from documents import Document, box, snapshot
from markdown import digits, print_head, print_row
from run import positive

MOST_STATUS_MS = 20
MOST_MEGABYTES = 100
MOST_STREAMING_MEGABYTES = 200
MOST_GROWTH_MEGABYTES = 2
MOST_CARD_GROWTH_MEGABYTES = 5  # the driver takes memory in pieces of 2 MiB
PAUSE_SECONDS = 0.002  # between requests, so that they sample the whole of the time
SETTLE_SECONDS = 0.2
BATCH = 20
OWNERS = 32
MANY_OWNERS = f"the same, of {OWNERS} owners"

SMALL_JOB = json.dumps(box([24, 24, 1], 20)).encode()
LONG_JOB = json.dumps(box([100, 100, 100], 10_000_000)).encode()


@dataclass(frozen=True)
class Usage:
    megabytes: float
    peak_megabytes: float
    descriptors: int


def usage_of(pid: int) -> Usage:
    process = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    now, peak = (int(status[key].split()[0]) * 1024 / 1e6 for key in ("VmRSS", "VmHWM"))
    return Usage(now, peak, len(list((process / "fd").iterdir())))


def card_megabytes(uuid: str) -> float:
    """What all programs use of it: in a container, nvidia-smi cannot tell them apart."""
    query = [
        "nvidia-smi",
        f"--id={uuid}",
        "--query-gpu=memory.used",
        "--format=csv,noheader,nounits",
    ]
    try:
        return int(subprocess.check_output(query)) * 2**20 / 1e6
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise DaemonError(f"nvidia-smi does not give the memory of {uuid}: {error}") from error


def connect(server: Server) -> socket.socket:
    client = socket.socket(socket.AF_UNIX)
    client.connect(server.address.removeprefix("unix:"))
    return client


def pid_of(server: Server) -> int:
    with connect(server) as client:
        peer = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
    return int(struct.unpack("3i", peer)[0])


def worker_of(pid: int) -> int:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                return int(stat.parent.name)
        except OSError:  # It ended meanwhile.
            continue
    raise DaemonError("the daemon has no worker")


def run_small_jobs(server: Server, count: int) -> None:
    for first in range(0, count, BATCH):
        batch = [
            server.json("POST", "/v1/jobs", SMALL_JOB) for _ in range(min(BATCH, count - first))
        ]
        for job in batch:
            ended = server.json("GET", f"/v1/jobs/{job['id']}?wait=600")
            if ended["state"] != "succeeded":
                raise DaemonError(f"a small job is {ended['state']}: {ended['error']}")
            server.request("GET", f"/v1/jobs/{job['id']}/stream")
            server.request("GET", f"/v1/jobs/{job['id']}/results/rx")


def multiply_first_job(state: Path, count: int) -> None:
    """Copies its rows, but not its files, which a status does not read."""
    ids = f"WITH RECURSIVE ids(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM ids WHERE n < {count})"
    with closing(sqlite3.connect(state / "jobs.db")) as store, store:
        for table, key in (("jobs", "id"), ("inputs", "job")):
            names = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
            values = ", ".join("n" if name == key else name for name in names)
            store.execute(f"INSERT INTO {table} {ids} SELECT {values} FROM ids, {table}")


def read_until_one_ends(streams: list[socket.socket]) -> None:
    selector = selectors.DefaultSelector()
    for stream in streams:
        selector.register(stream, selectors.EVENT_READ, stream)
    while all(key.data.recv(1 << 16) for key, _ in selector.select()):
        pass


@contextmanager
def open_streams(server: Server, job: int, count: int) -> Iterator[None]:
    """NDJSON streams, read by another process so that they do not share the timer's thread."""
    request = f"GET /v1/jobs/{job}/stream HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
    with ExitStack() as stack:
        streams = [stack.enter_context(connect(server)) for _ in range(count)]
        for stream in streams:
            stream.sendall(request.encode())
            if stream.recv(12) != b"HTTP/1.1 200":
                raise DaemonError("a stream was refused")
        reader = multiprocessing.get_context("fork").Process(
            target=read_until_one_ends, args=(streams,)
        )
        reader.start()
        try:
            yield
            if not reader.is_alive():
                raise DaemonError("a stream ended early")
        finally:
            reader.kill()
            reader.join()


def time_status(server: Server, what: str, choose: Callable[[], int], count: int) -> bool:
    times = []
    for _ in range(count):
        began = time.perf_counter()
        server.request("GET", f"/v1/jobs/{choose()}")
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(PAUSE_SECONDS)
    times.sort()
    median, high, worst = (times[math.ceil(share * count) - 1] for share in (0.5, 0.99, 1))
    peak = usage_of(pid_of(server)).peak_megabytes
    print_row(what, *map(digits, (median, high, worst, peak)))
    return high <= MOST_STATUS_MS and peak < MOST_MEGABYTES


def measure_status(options: argparse.Namespace, flags: list[str]) -> bool:
    with tempfile.TemporaryDirectory(prefix="fdtdd-") as name:
        with private_daemon(options.programs, flags, Path(name)) as server:
            run_small_jobs(server, 1)
        multiply_first_job(Path(name), options.stored)
        with private_daemon(options.programs, flags, Path(name)) as server:
            job = server.json("POST", "/v1/jobs", LONG_JOB)["id"]
            while not server.json("GET", f"/v1/jobs/{job}?wait=0.1")["progress"]["step"]:
                if server.json("GET", f"/v1/jobs/{job}")["ended"]:
                    raise DaemonError("the long job did not start")
            draw = random.Random(1)
            choices = {
                "the running job": lambda: job,
                "a stored job": lambda: draw.randint(1, options.stored),
            }
            print_head("status of", "median, ms", "99%, ms", "worst, ms", "daemon's peak, MB")
            with open_streams(server, job, options.streams):
                met = [time_status(server, *item, options.requests) for item in choices.items()]
    return all(met)


def measure_growth(options: argparse.Namespace, flags: list[str]) -> bool:
    """Growth counts from the first row, by which the caches have filled."""
    rows, card_rows = [], []
    head = ("jobs run", "daemon, MB", "its descriptors", "worker, MB", "its descriptors")
    with private_daemon(options.programs, flags) as server:
        cards = [
            device
            for device in server.json("GET", "/v1/system")["devices"]
            if device["backend"] == "cuda"
        ]
        print_head(*head, *(f"{card['id']}, MB" for card in cards))
        pid = pid_of(server)
        share = math.ceil(options.jobs / 5)
        for part in range(1, 6):
            run_small_jobs(server, share)
            time.sleep(0.1)  # for the last connection to close
            daemon, worker = usage_of(pid), usage_of(worker_of(pid))
            rows.append((daemon, worker))
            cells = [(digits(u.megabytes), u.descriptors) for u in (daemon, worker)]
            card_rows.append([card_megabytes(card["uuid"]) for card in cards])
            print_row(part * share, *cells[0], *cells[1], *map(round, card_rows[-1]))
    cards_are_flat = all(
        last - first <= MOST_CARD_GROWTH_MEGABYTES
        for first, last in zip(card_rows[0], card_rows[-1], strict=True)
    )
    return cards_are_flat and all(
        last.megabytes - first.megabytes <= MOST_GROWTH_MEGABYTES
        and last.descriptors <= first.descriptors
        for first, last in zip(rows[0], rows[-1], strict=True)
    )


def probed(count: int, variant: int, name_bytes: int = 0) -> Document:
    """No two variants have their probes in the same places."""
    probes = [
        {
            "name": f"p{n}".ljust(name_bytes, "_"),
            "type": "probe",
            "at": [1 + n % 100 * 0.2, 1 + n // 100 * 0.2 + variant / 1000, 0],
        }
        for n in range(count)
    ]
    return box([44, 44, 1], 20) | {"monitors": probes}


def stream_cases(
    limits: dict[str, int], options: argparse.Namespace
) -> dict[str, Iterable[Document]]:
    frames = snapshot([0, 0, 0], [300, 300, 0]) | {"components": ["Ez", "Hx", "Hy"]}
    probes, jobs = options.probes or limits["monitors"], range(options.probed_jobs)
    longest = limits["name_bytes"]
    return {
        "one job": [probed(probes, 0)],
        "one job, with the longest names": [probed(probes, 0, longest)],
        "one sweep": [probed(probes, 0) | {"sweep": {"/sources/0/at/0": [10, 11]}}],
        "many jobs": (probed(probes, variant) for variant in jobs),
        "many jobs, with the longest names": (probed(probes, n, longest) for n in jobs),
        MANY_OWNERS: (probed(probes, n, longest) for n in jobs),
        "a snapshot": [box([320, 320, 1], 20) | {"monitors": [frames]}],
    }


def new_owner(server: Server, name: str) -> Server:
    token = server.json("POST", "/v1/tokens", json.dumps({"owner": name}).encode())["token"]
    return Server(server.address, token)


def prepare_jobs(
    server: Server, documents: Iterable[Document], owner_count: int
) -> list[tuple[Server, int]]:
    """With their owners. The first is run. The others stay queued, as each would take seconds."""
    owners = itertools.cycle([new_owner(server, f"user{n}") for n in range(owner_count)])
    jobs = (
        (owner, owner.json("POST", "/v1/jobs", json.dumps(document).encode())["id"])
        for owner, document in zip(owners, documents, strict=False)
    )
    first = next(jobs)
    ended = server.json("GET", f"/v1/jobs/{first[1]}?wait=600")
    if ended["state"] != "succeeded":
        raise DaemonError(f"a job to be streamed is {ended['state']}: {ended['error']}")
    for device in server.json("GET", "/v1/system")["devices"]:
        server.request("POST", f"/v1/devices/{device['id']}/drain")
    return [first, *jobs]


def hold_streams(server: Server, jobs: list[tuple[Server, int]], query: str, count: int) -> int:
    """Asks for all at once, in every format, and reads none. Gives how many opened."""
    with ExitStack() as stack:
        streams = [stack.enter_context(connect(server)) for _ in range(count)]
        for n, stream in enumerate(streams):
            (owner, job), form = jobs[n % len(jobs)], ("ndjson", "csv", "binary")[n % 3]
            line = f"GET /v1/jobs/{job}/stream?format={form}{query} HTTP/1.1"
            headers = f"Host: localhost\r\nAuthorization: Bearer {owner.token}"
            stream.sendall(f"{line}\r\n{headers}\r\n\r\n".encode())
        statuses = [stream.recv(12, socket.MSG_WAITALL)[-3:] for stream in streams]
        if set(statuses) - {b"200", b"429"}:
            raise DaemonError(f"streams were answered with {set(statuses)}")
        # Until the daemon has filled every socket.
        before = None
        while (now := [len(s.recv(1 << 20, socket.MSG_PEEK)) >> 14 for s in streams]) != before:
            before = now
            time.sleep(SETTLE_SECONDS)
        return statuses.count(b"200")


def measure_streams(options: argparse.Namespace, flags: list[str]) -> bool:
    with private_daemon(options.programs, flags) as server:
        limits = server.json("GET", "/v1/system")["limits"]
    print_head("streams of", "asked for", "opened", "daemon's peak, MB")
    peaks = []
    for what, documents in stream_cases(limits, options).items():
        with private_daemon(options.programs, flags) as server:
            jobs = prepare_jobs(server, documents, OWNERS if what == MANY_OWNERS else 1)
            query = "&monitor=field" if what == "a snapshot" else ""
            count = options.slow_streams or limits["streams"]
            opened = hold_streams(server, jobs, query, count)
            peaks.append(usage_of(pid_of(server)).peak_megabytes)
            print_row(what, count, opened, digits(peaks[-1]))
    return max(peaks) < MOST_STREAMING_MEGABYTES


def main() -> int:
    tables = {"status": measure_status, "growth": measure_growth, "streams": measure_streams}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build"), help="fdtdd's folder")
    parser.add_argument("--backend", default="auto", choices=("auto", "cuda", "cpu"))
    parser.add_argument("--only", choices=tables, help="one table, and not all")
    parser.add_argument("--stored", type=positive, default=100_000, help="jobs in the store")
    parser.add_argument("--streams", type=positive, default=200, help="of the running job")
    parser.add_argument("--requests", type=positive, default=3000, help="for each row")
    parser.add_argument("--jobs", type=positive, default=5000, help="small jobs to run")
    parser.add_argument("--slow-streams", type=positive, help="by default, the daemon's limit")
    parser.add_argument("--probes", type=positive, help="in their jobs; by default, the limit")
    parser.add_argument("--probed-jobs", type=positive, default=100, help="where there are many")
    options = parser.parse_args()
    flags = ["--backend", options.backend, "--worker-idle-seconds", "3600"]
    try:
        chosen = [options.only] if options.only else list(tables)
        missed = [name for name in chosen if not tables[name](options, flags)]
    except DaemonError as error:
        print(f"load: {error}", file=sys.stderr)
        return 2
    for name in missed:
        print(f"load: {name} misses its target", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
