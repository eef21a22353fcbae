"""The jobs that the faults are tried on."""

import hashlib
from typing import Any

from support.jobs import cavity
from support.movies import snapshot
from support.shapes import binary_stl, box_triangles

PROBES = [
    {"name": "rx", "type": "probe", "at": [6, 5, 4], "components": ["Ez", "Hx"]},
    {"name": "edge", "type": "probe", "at": [1, 2, 3], "components": ["Ey"]},
]
CUT = {"min": [0, 0, 3], "max": [8, 7, 3], "stride": 2}
SPECTRUM = {"name": "tones", "type": "spectrum", "components": ["Ez"], "frequencies": [1e10, 2e10]}


def mesh(label: str = "") -> bytes:
    """The same brick under any label, so that uploads differ and results do not."""
    return label.encode().ljust(80) + binary_stl(box_triangles([4, 1, 1], [7, 3, 4]))[80:]


def upload_id(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def small_box(steps: int) -> dict[str, Any]:
    job = cavity(steps, grid={"size": [8, 7, 6], "cell": 1}, monitors=PROBES)
    job["sources"][0]["at"] = [3, 3, 2]
    return job


def filmed_brick(steps: int, content: bytes) -> dict[str, Any]:
    """With every kind of file that a job can have."""
    return small_box(steps) | {
        "materials": {"glass": {"eps": 4}},
        "objects": [{"shape": "mesh", "file": upload_id(content), "material": "glass"}],
        "monitors": [
            *PROBES,
            snapshot("cut", "Ez", "Hy", every=steps // 12, **CUT),
            SPECTRUM | CUT,
        ],
    }


def two_ports(steps: int) -> dict[str, Any]:
    """Two runs, with a CPML, and a probe and a snapshot in each."""
    pulse = {"type": "ricker", "frequency": 1.5e10}
    job = small_box(steps) | {"boundary": {"x+": {"type": "cpml", "layers": 4}, "default": "pec"}}
    job["sources"] = [
        {"type": "port", "name": name, "min": [x, 3, 0], "max": [x, 3, 2], "axis": "z"}
        | {"waveform": pulse}
        for name, x in (("in", 2), ("out", 5))
    ]
    job["monitors"] = [{"name": "s", "type": "s_parameters", "frequencies": [1e10, 2e10]}]
    for probe, port in zip(PROBES, ("in", "out"), strict=True):
        movie = snapshot(f"cut-{port}", "Ez", every=steps // 20, **CUT)
        job["monitors"] += [monitor | {"excitation": port} for monitor in (probe, movie)]
    return job


def long_run(steps: int) -> dict[str, Any]:
    movie = snapshot("cut", "Ez", every=200, min=[0, 0, 8], max=[20, 18, 8])
    job = cavity(steps)
    job["monitors"] += [movie, SPECTRUM | CUT]
    return job
