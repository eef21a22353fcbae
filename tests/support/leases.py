"""Holds up whoever opens a file, as a slow disk would."""

import fcntl
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from support.daemon import wait_until


def take_lease(file: BinaryIO) -> bool:
    """Fails while another process has the file open."""
    try:
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
    except BlockingIOError:
        return False
    return True


@contextmanager
def held(path: Path) -> Iterator[Callable[[], None]]:
    """Other processes wait in open() until the block ends. Gives a way to wait until one does."""
    previous = signal.signal(signal.SIGIO, signal.SIG_IGN)
    try:
        with path.open("rb") as file:

            def is_wanted() -> bool:
                return fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_WRLCK

            wait_until(lambda: take_lease(file), f"{path} to be closed")
            yield lambda: wait_until(is_wanted, f"somebody to open {path}")
    finally:
        signal.signal(signal.SIGIO, previous)
