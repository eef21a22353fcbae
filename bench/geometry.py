#!/usr/bin/env python3
"""Times STL meshes from upload to the first step, and prints a Markdown table.

Set-up reads the mesh, rasterises it, and builds the engine's tables and fields. The same job
without the mesh shows how much of that is not geometry.
"""

import argparse
import math
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connection import Server, exit_with, private_daemon
from documents import LAYERS, Document
from markdown import print_head, print_row
from measuring import measure, plan_of
from run import positive

HEADER = struct.Struct("<80sI")
RECORD = struct.Struct("<12x9f2x")

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Mesh:
    id: str
    triangles: int
    upload_seconds: float


@dataclass(frozen=True)
class Timing:
    mesh: Mesh
    side: int
    material: str
    check_seconds: float  # only a mesh's first job reads it for that
    setup_seconds: float
    empty_seconds: float


COLUMNS: dict[str, Callable[[Timing], str]] = {
    "triangles": lambda timing: str(timing.mesh.triangles),
    "cells": lambda timing: f"{timing.side}^3",
    "material": lambda timing: timing.material,
    "upload s": lambda timing: f"{timing.mesh.upload_seconds:.2f}",
    "check s": lambda timing: f"{timing.check_seconds:.2f}",
    "set-up s": lambda timing: f"{timing.setup_seconds:.2f}",
    "set-up s, no mesh": lambda timing: f"{timing.empty_seconds:.2f}",
}


def torus_point(around: float, across: float) -> Point:
    """On a rippled, wavy torus, which is concave and nearly fills the unit cube about 0."""
    tube = 0.14 * (1 + 0.15 * math.sin(9 * around) * math.cos(5 * across))
    radius = 0.3 + tube * math.cos(across)
    height = 0.1 * math.sin(2 * around) + 2 * tube * math.sin(across)
    return radius * math.cos(around), radius * math.sin(around), height


def torus_stl(least_triangles: int) -> bytes:
    count = max(3, math.ceil(math.sqrt(least_triangles / 2)))
    angles = [math.tau * i / count for i in range(count)]
    rings = [[torus_point(around, across) for across in angles] for around in angles]
    stl = bytearray(HEADER.pack(b"torus", 2 * count * count))
    for i in range(count):
        for j in range(count):
            a, b, c, d = rings[i - 1][j - 1], rings[i][j - 1], rings[i][j], rings[i - 1][j]
            stl += RECORD.pack(*a, *b, *c) + RECORD.pack(*a, *c, *d)
    return bytes(stl)


def upload_torus(server: Server, least_triangles: int) -> Mesh:
    stl = torus_stl(least_triangles)
    start = time.perf_counter()
    file_id = server.json("POST", "/v1/files", stl)["id"]
    return Mesh(file_id, (len(stl) - HEADER.size) // RECORD.size, time.perf_counter() - start)


def job(side: int, objects: list[dict[str, Any]]) -> Document:
    size = side - 2 * LAYERS
    waveform = {"type": "ricker", "frequency": 2e9}
    return {
        "units": "mm",
        "grid": {"size": [size] * 3, "origin": [-size / 2] * 3, "cell": 1},
        "boundary": {"type": "cpml", "layers": LAYERS},
        "run": {"steps": 1},
        "materials": {"glass": {"eps": 4}},
        "objects": objects,
        "sources": [{"type": "dipole", "at": [0, 0, 0], "component": "Ez", "waveform": waveform}],
        "monitors": [{"name": "rx", "type": "probe", "at": [0, 0, 0]}],
    }


def time_mesh(server: Server, mesh: Mesh, side: int, material: str) -> Timing:
    torus = {"shape": "mesh", "file": mesh.id, "scale": side - 2 * LAYERS, "material": material}
    document = job(side, [torus])
    start = time.perf_counter()
    plan_of(server, document)
    check_seconds = time.perf_counter() - start
    empty, full = measure(server, job(side, [])), measure(server, document)
    return Timing(
        mesh,
        side,
        material,
        check_seconds,
        full.stats["setup_seconds"],
        empty.stats["setup_seconds"],
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--programs", type=Path, default=Path("build"), help="start a private daemon from here")
    add("--triangles", type=positive, default=1_000_000, help="of the finest mesh (1000000)")
    add("--side", type=positive, default=512, help="cells along the largest grid's edge (512)")
    options = parser.parse_args()
    if options.side // 4 <= 2 * LAYERS:
        parser.error(f"a quarter of --side must be more than the CPML's {2 * LAYERS} cells")
    return options


def main() -> None:
    options = parse_options()
    side = options.side
    with private_daemon(options.programs) as server:
        system = server.json("GET", "/v1/system")
        print(f"fdtdd {system['version']} on {system['devices'][0]['name']}")
        print_head(*COLUMNS)
        coarse, middle, fine = (upload_torus(server, options.triangles // n) for n in (16, 4, 1))
        # The cells grow first, and then the triangles.
        cases = [(fine, side // 4, "glass"), (fine, side // 2, "glass"), (coarse, side, "glass")]
        cases += [(middle, side, "glass"), (fine, side, "glass"), (fine, side, "pec")]
        for case in cases:
            timing = time_mesh(server, *case)
            print_row(*(column(timing) for column in COLUMNS.values()))


if __name__ == "__main__":
    exit_with(main, "bench")
