"""Runs the programs that look after a state folder, and tells whether it was changed."""

import os
import subprocess
from pathlib import Path

from support.daemon import BACKEND, PATIENCE, program


def backup_tool(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [program("fdtdd-backup"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


def run_backup_tool(*arguments: str | Path) -> str:
    """It must succeed. Gives what it logged."""
    outcome = backup_tool(*arguments)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stderr


def contents(folder: Path) -> dict[str, tuple[int, bytes | str | None]]:
    """The mode and the bytes of all that is in it."""

    def content(path: Path) -> bytes | str | None:
        if path.is_symlink():
            return os.readlink(path)
        return path.read_bytes() if path.is_file() else None

    paths = [folder, *folder.rglob("*")]
    return {str(path.relative_to(folder)): (path.lstat().st_mode, content(path)) for path in paths}


def refusal(state: Path) -> str:
    """What fdtdd says as it refuses the folder, which it must leave as it was."""
    before = contents(state)
    command: list[str | Path] = [program("fdtdd"), "--state", state, "--backend", BACKEND]
    command += ["--listen", "127.0.0.1:0"]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert outcome.returncode == 1, outcome.stderr
    assert contents(state) == before
    return outcome.stderr
