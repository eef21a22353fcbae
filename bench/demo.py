"""Runs the dipole example on a private daemon, holds its probe to the closed form, and draws it."""

import argparse
import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

from connection import DaemonError, private_daemon

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "dipole.json"
TOLERANCE = 0.005  # of the peak
MILLIMETRE = 1e-3
C0 = 299792458.0
EPS0 = 8.8541878128e-12
PLOT_COLUMNS = 68
PLOT_ROWS = 15


def exact_ez(job: dict[str, Any], t: float) -> float:
    """Ez at the probe, from a z-directed current moment m with charge moment p = integral of m:

    4 pi eps0 Ez = (3 cos^2 - 1) (p / r^3 + m / (c r^2)) - sin^2 m' / (c^2 r), at time t - r/c.
    """
    source, probe = job["sources"][0], job["monitors"][0]
    offset = [(b - a) * MILLIMETRE for a, b in zip(source["at"], probe["at"], strict=True)]
    r = math.hypot(*offset)
    cos2 = (offset[2] / r) ** 2

    frequency = source["waveform"]["frequency"]
    z = (math.pi * frequency) ** 2
    u = t - r / C0 - math.sqrt(2) / frequency
    envelope: float = source["amplitude"] * math.exp(-z * u * u)
    p = u * envelope
    m = (1 - 2 * z * u * u) * envelope
    m_rate = (4 * z * u * u - 6) * z * u * envelope

    near = (3 * cos2 - 1) * (p / r**3 + m / (C0 * r**2))
    far = (cos2 - 1) * m_rate / (C0**2 * r)
    return float(near + far) / (4 * math.pi * EPS0)


def plot(times: list[float], computed: list[float], exact: list[float]) -> str:
    low, high = min(computed + exact), max(computed + exact)
    canvas = [[" "] * PLOT_COLUMNS for _ in range(PLOT_ROWS)]

    def mark(n: int, value: float, symbol: str) -> None:
        row = round((high - value) / (high - low) * (PLOT_ROWS - 1))
        canvas[row][n * PLOT_COLUMNS // len(times)] = symbol

    for n, value in enumerate(exact):
        mark(n, value, ".")
    for n in range(0, len(times), max(2 * len(times) // PLOT_COLUMNS, 1)):
        mark(n, computed[n], "o")

    labels = {0: f"{high:.0f}", PLOT_ROWS - 1: f"{low:.0f}"}
    lines = ["Ez at the probe, in V/m:   o computed   ... closed form"]
    lines += [f"{labels.get(i, ''):>7} |{''.join(row)}".rstrip() for i, row in enumerate(canvas)]
    lines.append(f"{'':7} +{'-' * PLOT_COLUMNS}")
    lines.append(f"{'':9}0{times[-1] * 1e9:>{PLOT_COLUMNS - 4}.2f} ns")
    return "\n".join(lines)


def compare(job: dict[str, Any], result: dict[str, Any]) -> bool:
    times, computed = result["t"], result["Ez"]
    if not all(value is not None and math.isfinite(value) for value in computed):
        print("WRONG: the result is not finite")
        return False
    exact = [exact_ez(job, t) for t in times]
    error = max(abs(a - b) for a, b in zip(computed, exact, strict=True)) / max(map(abs, exact))
    agrees = bool(error <= TOLERANCE)
    print(f"\n{plot(times, computed, exact)}\n")
    verdict = "within" if agrees else "WRONG, past"
    print(f"Worst error: {error:.2%} of the peak, {verdict} the {TOLERANCE:.1%} allowed.")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds fdtdd and fdtdctl")
    parser.add_argument("--picture", type=Path, help="the file to save; by default demo.png there")
    options = parser.parse_args()
    programs = options.programs.resolve()
    picture = (options.picture or programs / "demo.png").resolve()

    with private_daemon(programs) as server:

        def fdtdctl(*arguments: str) -> bytes:
            print("$ fdtdctl", *arguments, flush=True)
            command = [str(programs / "fdtdctl"), "--server", server.address, *arguments]
            return subprocess.check_output(command, cwd=EXAMPLE.parent.parent)

        job_id = fdtdctl("submit", "examples/dipole.json").decode().strip()
        print(fdtdctl("wait", job_id).decode(), end="")
        result = json.loads(fdtdctl("get", job_id, "rx", "--format", "json"))
        agrees = compare(json.loads(EXAMPLE.read_bytes()), result)
        fdtdctl("get", job_id, "rx", "--quiet", "-o", str(picture))
    print(f"The daemon's picture of the probe: {picture.as_uri()}")
    return 0 if agrees else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (DaemonError, OSError, subprocess.CalledProcessError) as failure:
        sys.exit(f"demo: {failure}")
    except KeyboardInterrupt:
        print("\nThe demo's daemon is stopped, and its job with it.", file=sys.stderr)
        sys.exit(130)
