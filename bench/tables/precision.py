"""Float32 against float64, and the card against the CPU, as a lossless cavity rings on."""

import io
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from connection import Server
from documents import RICKER
from markdown import print_head, print_row
from measuring import finished_job
from session import Session, describe

PRECISIONS = ["single", "double"]
WINDOW = 500  # steps before each row's, over which it compares


def ringing(server: Server, precision: str, steps: int) -> Any:
    waveform = RICKER | {"frequency": 15e9}
    block = {"shape": "box", "min": [2, 2, 0], "max": [6.5, 5.5, 4], "material": "glass"}
    document = {
        "units": "mm",
        "grid": {"size": [14, 11, 8], "cell": 1},
        "boundary": "pec",
        "run": {"steps": steps, "precision": precision},
        "materials": {"glass": {"eps": 2.3}},
        "objects": [block],
        "sources": [{"type": "dipole", "at": [4, 7, 4.5], "component": "Ez", "waveform": waveform}],
        "monitors": [{"name": "rx", "type": "probe", "at": [10, 4, 3.5], "components": ["Ez"]}],
    }
    with finished_job(server, document) as job:
        result = server.request("GET", f"/v1/jobs/{job['id']}/results/rx?format=npy")
    return np.load(io.BytesIO(result))["Ez"].astype(float)


def difference(values: Any, reference: Any) -> str:
    if np.array_equal(values, reference):
        return "same bits"
    return f"{np.linalg.norm(values - reference) / np.linalg.norm(reference):.1e}"


def make(session: Session) -> None:
    marks = [10**n for n in range(3, 5 if session.small else 7)]
    with (
        session.daemon() as device,
        session.daemon("--device", "cpu", "--device", "cpu", backend="cpu") as cpu,
        ThreadPoolExecutor(2 * len(PRECISIONS)) as pool,  # nothing is timed here
    ):
        print(describe(device), f"Relative RMS differences of Ez over the last {WINDOW} steps.")
        runs = [pool.submit(ringing, s, p, marks[-1]) for s in (device, cpu) for p in PRECISIONS]
        series = [run.result() for run in runs]
    titles = ["float32 against float64", "its amplitude alone"]
    print_head("steps", *titles, "float32 against the CPU's", "float64 against the CPU's")
    for mark in marks:
        single, double, cpu_single, cpu_double = (values[mark - WINDOW : mark] for values in series)
        print_row(
            mark,
            difference(single, double),
            f"{np.linalg.norm(single) / np.linalg.norm(double) - 1:+.1e}",
            difference(single, cpu_single),
            difference(double, cpu_double),
        )
