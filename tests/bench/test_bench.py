"""The benchmarks' commands still work, and their yardstick solves the same problem as we do."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.daemon import program

RUN = Path(__file__).resolve().parents[2] / "bench" / "run.py"

# The rows of each table when it is shrunk. Those of speedup and cpu depend on the cores.
LEAST_ROWS = {
    "jobs": 8,
    "sizes": 3,
    "speedup": 3,
    "techniques": 9,
    "output": 7,
    "storage": 8,
    "checkpoints": 2,
    "tuner": 4,
    "precision": 2,
    "cpu": 2,
    "split": 6,
    "exchange": 8,
}


def bench(*arguments):
    command = [sys.executable, RUN, "--programs", program("fdtdd").parent, "--backend", "cpu"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)


def data_rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|")]
    return len(lines) - 2 * sum(line.startswith("| ---") for line in lines)


@pytest.mark.slow
@pytest.mark.parametrize("table", LEAST_ROWS)
def test_each_table_can_be_made(table):
    if table in ("split", "exchange") and not program("fdtd-mpi-worker").exists():
        pytest.skip("this build has no MPI")
    done = bench("--small", table)
    assert done.returncode == 0, done.stderr
    assert data_rows(done.stdout) >= LEAST_ROWS[table]
    assert "nan" not in done.stdout
    assert "None" not in done.stdout


def test_a_failing_job_does_not_cost_the_others(tmp_path):
    wrong = tmp_path / "wrong.json"
    wrong.write_text('{"run": {}}')
    done = bench("--steps", "1", "--repeat", "1", wrong, "cube-100")
    assert done.returncode == 1
    assert "wrong" in done.stderr
    assert data_rows(done.stdout) == 1
    assert "| cube-100 | 100x100x100 | 1 |" in done.stdout


@pytest.mark.slow
def test_the_plain_solver_gives_our_probe(daemon):
    """Also long after the pulse has met the CPML. Only the grading of the two CPMLs differs."""
    steps = 400
    waveform = {"type": "ricker", "frequency": 5e9}
    document = {
        "units": "mm",
        "grid": {"size": [20, 20, 20], "cell": 1},
        "run": {"steps": steps},
        "sources": [{"type": "dipole", "at": [10] * 3, "component": "Ez", "waveform": waveform}],
        "monitors": [{"name": "rx", "type": "probe", "at": [15, 10, 10]}],
    }
    ours = np.array(daemon.solve(document)["rx"]["Ez"])
    output = subprocess.check_output([program("bench/plain-yee"), "40", str(steps)])
    plain = np.array(output.split()[:-1], dtype=float)
    assert np.abs(plain - ours).max() < 1e-4 * np.abs(ours).max()


@pytest.mark.slow
def test_the_load_tables_can_be_made():
    """Whether the figures meet their targets, which is status 1, depends on the machine."""
    command = [sys.executable, RUN.with_name("load.py"), "--programs", program("fdtdd").parent]
    sizes = ["--stored", "50", "--streams", "3", "--requests", "10", "--jobs", "5"]
    sizes += ["--slow-streams", "3", "--probes", "5", "--probed-jobs", "2"]
    done = subprocess.run(
        [*command, "--backend", "cpu", *sizes], capture_output=True, text=True, check=False
    )
    assert done.returncode == (1 if "misses its target" in done.stderr else 0), done.stderr
    assert data_rows(done.stdout) == 14
