"""A daemon whose worker is tests/support/scripted_worker.py."""

import shutil
from pathlib import Path

import pytest
from support.daemon import program


@pytest.fixture
def start_scripted(start_daemon, tmp_path):
    shutil.copy(program("fdtdd"), tmp_path)
    shutil.copy(Path(__file__).parents[1] / "support/scripted_worker.py", tmp_path / "fdtd-worker")
    return lambda *flags: start_daemon("--backend", "auto", *flags, fdtdd=tmp_path / "fdtdd")
