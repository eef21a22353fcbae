"""Damage at rest to the files of the job store, after a kill or an orderly stop.

The daemon must serve exactly what it had acknowledged, or say that it cannot. If it refuses to
start, the repair that it names must work, and bring back no id and no revoked token.
"""

import random
import shutil
import signal
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.callers import bearer, new_token
from support.daemon import Daemon
from support.jobs import cavity
from support.state_tools import backup_tool, contents, run_backup_tool

FLAGS = ("--backend", "cpu", "--device", "cpu")
STORE_FILES = ("jobs.db", "jobs.db-wal")


@dataclass
class Past:
    """A folder whose daemon has ended, and what that had acknowledged."""

    state: Path
    older: Path  # the store's files, from before the revocation and the later jobs
    answers: dict[str, bytes]
    last_job: int
    kept_token: dict[str, Any]
    revoked_token: dict[str, Any]


def live_through(daemon: Daemon, folder: Path, how: signal.Signals) -> Past:
    kept, revoked = new_token(daemon), new_token(daemon)
    jobs = [daemon.run(cavity(20))["id"]]
    daemon.stop()
    (folder / "older").mkdir()
    shutil.copy(daemon.state / "jobs.db", folder / "older")
    daemon.start()
    upload = daemon.post("/v1/files", b"a mesh").expect(201).json()["id"]
    jobs.append(daemon.run(cavity(20))["id"])
    daemon.post("/v1/devices/cpu/drain", unix=True).expect()
    for _ in range(4):
        jobs.append(daemon.submit(cavity(20, comment="x" * 6000)))
    daemon.request("DELETE", f"/v1/tokens/{revoked['id']}", unix=True).expect(204)
    paths = [f"/v1/jobs/{job}/input" for job in jobs] + [f"/v1/files/{upload}", "/v1/tokens"]
    paths += [f"/v1/jobs/{job}{tail}" for job in jobs[:2] for tail in ("", "/results/rx")]
    answers = {path: daemon.get(path, unix=True).expect().body for path in paths}
    daemon.stop(how)
    shutil.move(daemon.state, folder / "state")
    return Past(folder / "state", folder / "older", answers, jobs[-1], kept, revoked)


def make_past(folder: Path, how: signal.Signals) -> Past:
    with Daemon(*FLAGS) as daemon:
        return live_through(daemon, folder, how)


Harm = Callable[[Past, Path], None]


def flip(name: str, place: int | float | bytes, bit: int = 0) -> Harm:
    """At an offset, at a share of the file's length, or in the last of such bytes."""

    def harm(_: Past, state: Path) -> None:
        data = bytearray((state / name).read_bytes())
        at = int(place * len(data)) if isinstance(place, float) else place
        data[data.rindex(at) if isinstance(at, bytes) else at] ^= 1 << bit
        (state / name).write_bytes(data)

    return harm


def cut(name: str, share: float) -> Harm:
    def harm(_: Past, state: Path) -> None:
        data = (state / name).read_bytes()
        (state / name).write_bytes(data[: int(share * len(data))])

    return harm


def lose(*names: str) -> Harm:
    def harm(_: Past, state: Path) -> None:
        for name in names:
            (state / name).unlink(missing_ok=True)

    return harm


def put_older_back(past: Past, state: Path) -> None:
    lose(*STORE_FILES)(past, state)
    shutil.copy(past.older / "jobs.db", state)


def stored_files(state: Path) -> dict[str, object]:
    names = ("files/", "results.h5")
    return {path: held for path, held in contents(state).items() if any(n in path for n in names)}


def start_or_repair(daemon: Daemon) -> bool:
    """Whether it took a repair."""
    before = contents(daemon.state)
    try:
        daemon.start()
        return False
    except AssertionError:
        assert daemon.stop() == 1, daemon.log()
    assert contents(daemon.state) == before
    assert f"fdtdd-backup --repair {daemon.state}" in daemon.log(), daemon.log()
    assert backup_tool("--check", daemon.state).returncode == 1
    run_backup_tool("--repair", daemon.state)
    (kept,) = daemon.state.glob("before-repair-*")
    assert all(
        (kept / name).read_bytes() == before[name][1] for name in STORE_FILES if name in before
    )
    daemon.start()
    return True


def check_answers(daemon: Daemon, past: Past, repaired: bool) -> bool:
    """Whether any was refused as damaged. None may be wrong."""
    refused = False
    for path, body in past.answers.items():
        reply = daemon.get(path, unix=True)
        if reply.status == 500:
            assert "damaged" in reply.json()["error"]["message"]
            refused = True
        elif not repaired and (path != "/v1/tokens" or "is suspended" not in daemon.log()):
            assert reply.expect().body == body, path
        elif path.endswith("/input") or "/files/" in path:
            assert reply.status == 404 or reply.body == body, path
    return refused


def try_harm(past: Past, harm: Harm, most_lost: int | None = None) -> str:
    """What came of it, if that keeps the promise and costs no more jobs than `most_lost`."""
    daemon = Daemon(*FLAGS)
    try:
        shutil.copytree(past.state, daemon.state, symlinks=True)
        harm(past, daemon.state)
        files = stored_files(daemon.state)
        repaired = start_or_repair(daemon)
        assert files.items() <= stored_files(daemon.state).items()
        refused = check_answers(daemon, past, repaired)
        left = len(daemon.get("/v1/jobs").expect().json()["jobs"])
        assert most_lost is None or past.last_job - left <= most_lost
        if refused:
            assert backup_tool("--check", daemon.state).returncode == 1
        daemon.get("/v1/system", headers=bearer(past.revoked_token["token"])).expect(401)
        assert daemon.submit(cavity(20)) > past.last_job
        assert new_token(daemon)["id"] > past.revoked_token["id"]
        kept = daemon.get("/v1/system", headers=bearer(past.kept_token["token"])).status == 200
        if repaired:
            return "repaired" if kept else "repaired without tokens"
        return "refused in use" if refused else "unharmed" if kept else "taken for a backup"
    finally:
        daemon.close()


def random_harm(state: Path, draw: random.Random) -> tuple[str, Harm]:
    # A stop leaves the log empty.
    names = [name for name in (*STORE_FILES, "jobs.witness") if (state / name).stat().st_size]
    name, share, bit = draw.choice(names), draw.random(), draw.randrange(8)
    if draw.random() < 0.15:
        return f"{name} cut at {share}", cut(name, share)
    return f"bit {bit} of {name} at {share}", flip(name, share, bit)


def strike_store(folder: Path, seed: int, count: int) -> Counter[str]:
    """Each loss of a file, and `count` random harms after a kill and as many after a stop."""
    draw, outcomes = random.Random(seed), Counter[str]()
    for how in (signal.SIGKILL, signal.SIGTERM):
        (folder / how.name).mkdir()
        past = make_past(folder / how.name, how)
        harms = [(f"{name} lost", lose(name)) for name in (*STORE_FILES, "jobs.witness")]
        harms += [("an older jobs.db", put_older_back)]
        harms += [random_harm(past.state, draw) for _ in range(count)]
        for what, harm in harms:
            try:
                outcomes[try_harm(past, harm)] += 1
            except AssertionError as failure:
                raise AssertionError(f"{what}, after {how.name}: {failure}") from failure
    return outcomes
