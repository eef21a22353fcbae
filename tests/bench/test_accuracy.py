"""./dev accuracy fails past its limits. CI runs the whole table itself."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.daemon import program

BENCH = Path(__file__).resolve().parents[2] / "bench"
MAIN = "import accuracy as a, dataclasses as d; {}; a.exit_with(a.main, 'accuracy')"


def accuracy(change):
    command = [sys.executable, "-c", MAIN.format(change), "--programs", program("fdtdd").parent]
    return subprocess.run([*command, "1D"], cwd=BENCH, capture_output=True, text=True, check=False)


def test_each_row_has_limits_and_passes_within_them():
    done = accuracy("assert set(a.LIMITS) == {study.feature for study in a.STUDIES}")
    assert done.returncode == 0 and "| 1D |" in done.stdout, done.stderr


@pytest.mark.parametrize(
    "change",
    [
        "a.LIMITS['1D'] = (1, 1e-3, 1)",
        "a.STUDIES[:] = [d.replace(s, error=lambda *_: float('nan')) for s in a.STUDIES]",
    ],
    ids=["too large", "not a number"],
)
def test_an_error_past_its_limit_fails(change):
    done = accuracy(change)
    assert done.returncode == 1 and "1D at 20 cells" in done.stderr, done.stderr
