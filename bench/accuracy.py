#!/usr/bin/env python3
"""Solves problems with known answers on three grids, and prints the table of docs/accuracy.md.

Fails if an error is past its limit in accuracy_limits.py.
"""

import argparse
import math
import os
import sys
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

sys.path.append(os.fspath(Path(__file__).resolve().parents[1] / "tests" / "physics"))

from accuracy_limits import LIMITS
from accuracy_studies import STUDIES, Document, Solver
from connection import Server, exit_with, private_daemon
from measuring import finished_job

RESOLUTIONS = (10, 20, 40)
PAGE = Path(__file__).resolve().parents[1] / "docs" / "accuracy.md"
TABLE_HEADING = "## Measured errors\n"


def solver_on(server: Server) -> Solver:
    def solve(document: Document) -> Document:
        for shape in document.get("objects", []):
            if "file" in shape:
                shape["file"] = server.json("POST", "/v1/files", shape["file"])["id"]
        with finished_job(server, document) as job:
            route = f"/v1/jobs/{job['id']}/results"
            names = [monitor["name"] for monitor in document["monitors"]]
            return {name: server.json("GET", f"{route}/{name}") for name in names}

    return solve


def order(errors: list[float]) -> str:
    """The slope from the coarsest grid to the finest."""
    if not all(0 < error < math.inf for error in errors):
        return "-"
    slope = math.log(errors[0] / errors[-1]) / math.log(RESOLUTIONS[-1] / RESOLUTIONS[0])
    return f"{slope:.1f}"


def excesses(feature: str, errors: list[float]) -> list[str]:
    """An error that is not a number is past every limit."""
    return [
        f"{feature} at {cells} cells: {error:.2e} is past its limit of {limit:.1e}"
        for cells, error, limit in zip(RESOLUTIONS, errors, LIMITS[feature], strict=True)
        if not error <= limit
    ]


def time_to_two_percent(solve: Solver) -> str:
    """For the metal sphere, on the coarsest grid from which on each of three is that close."""
    study = next(study for study in STUDIES if study.feature == "curved metal")
    passed: list[tuple[int, float]] = []
    for cells in range(RESOLUTIONS[0], 2 * RESOLUTIONS[-1], 2):
        started = time.monotonic()
        is_close = study.error(solve, cells) <= 0.02
        passed = [*passed, (cells, time.monotonic() - started)] if is_close else []
        if len(passed) == 3:
            return (
                f"\nThe metal sphere's RCS is within 2% from {passed[0][0]} cells a wavelength on, "
                f"where the job takes {passed[0][1]:.2f} s from POST to result."
            )
    return "\nThe metal sphere's RCS does not come within 2%."


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("features", nargs="*", help="only the rows whose feature holds one of these words")
    add("--programs", type=Path, default=Path("build"), help="start a private daemon from here")
    add("--server", help="use this running daemon instead: a URL, HOST:PORT or unix:PATH")
    add("--write", action="store_true", help="also replace the table in docs/accuracy.md")
    options = parser.parse_args()
    if options.write and options.features:
        parser.error("--write needs every row, so name no features")
    for word in options.features:
        if not any(word.lower() in study.feature.lower() for study in STUDIES):
            parser.error(f"no feature holds {word!r}")
    return options


def connect(options: argparse.Namespace) -> AbstractContextManager[Server]:
    if options.server:
        return nullcontext(Server(options.server, os.environ.get("FDTD_TOKEN")))
    return private_daemon(options.programs)


def main() -> None:
    options = parse_options()
    lines: list[str] = []
    failures: list[str] = []

    def emit(*cells: str) -> None:
        lines.append(f"| {' | '.join(cells)} |")
        print(lines[-1], flush=True)

    with connect(options) as server:
        system = server.json("GET", "/v1/system")
        devices = ", ".join(f"{device['name']} ({device['id']})" for device in system["devices"])
        lines.append(f"fdtdd {system['version']} on {devices}, in single precision.\n")
        print(lines[0])
        emit("feature", "reference", "error in", *map(str, RESOLUTIONS), "order")
        emit(*["---"] * 3, *["--:"] * (len(RESOLUTIONS) + 1))
        for study in STUDIES:
            if not any(word.lower() in study.feature.lower() for word in options.features or [""]):
                continue
            errors = [study.error(solver_on(server), cells) for cells in RESOLUTIONS]
            shown = [f"{error:.1e}" for error in errors]
            emit(study.feature, study.reference, study.measure, *shown, order(errors))
            failures += excesses(study.feature, errors)
        if not options.features:
            lines.append(time_to_two_percent(solver_on(server)))
            print(lines[-1])
    if options.write:
        prose = PAGE.read_text().partition(TABLE_HEADING)[0]
        PAGE.write_text("\n".join([prose + TABLE_HEADING, *lines, ""]))
    if failures:
        sys.exit("\n".join(f"accuracy: {failure}" for failure in failures))


if __name__ == "__main__":
    exit_with(main, "accuracy")
