"""A daemon that runs on disk_shim.c, and the ways to harm it."""

import ctypes
import enum
import fcntl
import mmap
import os
import random
import re
import signal
import time
from contextlib import suppress
from typing import Any

from faults.power_cut import cut_power
from support.daemon import PATIENCE, Daemon, program, wait_until

# Retries would hide a worker that died of anything but a test's kill.
OWN_DEATH = re.compile(r"disk shim: |died of signal (?!9 )|exited with status|killing the worker")


class Fault(enum.IntEnum):
    """As in disk_shim.c."""

    NONE = 0
    EIO = 1
    ENOSPC = 2
    SHORT = 3
    KILL = 4
    POWER = 5
    EDQUOT = 6
    LOSS = 7


class Plan(ctypes.Structure):
    """As in disk_shim.c."""

    _fields_ = (
        *((name, ctypes.c_int64) for name in ("fault", "countdown", "struck", "log_writes")),
        ("pattern", ctypes.c_char * 96),
    )


class Rig(Daemon):
    """All its requests take the unix socket, which is the same at each start."""

    def __init__(self, *flags: str, power_cuts: bool = False) -> None:
        super().__init__("--threads", "1", *flags)
        self.env |= {
            "LD_PRELOAD": str(program("tests/faults/disk_shim.so")),
            "FAULTS_FOLDER": str(self.folder),
            "ASAN_OPTIONS": self.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        self.power_cuts = 0
        self.last_blow = time.monotonic()
        if power_cuts:
            (self.folder / "disk").mkdir()
        (self.folder / "journal").touch()
        (self.folder / "plan").write_bytes(bytes(Plan(log_writes=-1)))
        with (self.folder / "plan").open("r+b") as file:
            self.plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))

    def start(self) -> Daemon:
        self.last_blow = time.monotonic()
        return super().start()

    def open(self, *arguments: Any, **options: Any) -> Any:
        return super().open(*arguments, **options | {"unix": True})

    def journal(self) -> list[str]:
        return (self.folder / "journal").read_text().splitlines()

    def arm(self, fault: Fault, pattern: str, number: int) -> None:
        """The fault will strike that call, counted from 1, among those which match."""
        self.plan.pattern, self.plan.countdown, self.plan.struck = pattern.encode(), number, False
        self.plan.fault = fault

    def heal(self) -> None:
        """Ends a fault that has struck."""
        if self.plan.struck:
            self.plan.fault = Fault.NONE

    def is_overdue(self, began: float) -> bool:
        """On a busy host, blows may keep a job from its end for as long as they last."""
        return time.monotonic() > max(began, self.last_blow) + PATIENCE

    def is_down(self) -> bool:
        assert self.process
        status = self.process.poll()
        assert status in (None, -signal.SIGKILL), (
            f"fdtdd ended with {status}:\n{self.log()[-4000:]}"
        )
        return status is not None

    def kill_worker(self, draw: random.Random) -> bool:
        """False if there is none. The handle makes sure that no other process is hit."""
        workers = self.workers()
        with suppress(ProcessLookupError, IndexError):
            pid = draw.choice(workers)
            with os.fdopen(os.pidfd_open(pid)) as handle:
                if pid in self.workers():
                    signal.pidfd_send_signal(handle.fileno(), signal.SIGKILL)
                    self.last_blow = time.monotonic()
                    return True
        return False

    def kill_and_start(self) -> None:
        """The old workers may still be there as the new daemon starts."""
        self.is_down()
        self.stop(signal.SIGKILL)
        self.start()

    def cut_power_and_start(self, draw: random.Random | None = None) -> None:
        """Without a draw, all that was not synced is lost."""
        self.is_down()
        self.plan.struck, self.plan.fault = True, Fault.POWER
        self.stop(signal.SIGKILL)
        self.wait_for_last_process()
        cut_power(self.state, self.folder / "disk", draw)
        self.power_cuts += 1
        self.heal()
        self.start()

    def wait_for_last_process(self) -> None:
        def all_are_gone() -> bool:
            with (self.folder / "plan").open("rb") as file, suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            return False

        wait_until(all_are_gone, "the workers to end")

    def __exit__(self, kind: object, failure: BaseException | None, _: object) -> None:
        self.plan.fault, self.plan.log_writes = Fault.NONE, -1
        log = self.log()
        if failure is None:
            self.close()
            assert not OWN_DEATH.search(log), log[-4000:]
            return
        with suppress(AssertionError):
            self.close()
        if isinstance(failure, Exception):
            raise AssertionError(f"{failure!r}; the daemon's log ends:\n{log[-3000:]}") from failure
