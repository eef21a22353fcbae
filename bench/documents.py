"""The jobs that the benchmarks run: those in bench/jobs, and boxes of any shape."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Document = dict[str, Any]

JOBS = Path(__file__).resolve().parent / "jobs"
LAYERS = 10
RICKER = {"type": "ricker", "frequency": 5e9}


def with_run(document: Document, **keys: object) -> Document:
    return document | {"run": document["run"] | keys}


def with_steps(document: Document, steps: int) -> Document:
    kept = {k: v for k, v in document["run"].items() if k not in ("duration", "decay")}
    return document | {"run": kept | {"steps": steps}}


def with_monitor(document: Document, monitor: Document) -> Document:
    return document | {"monitors": [*document["monitors"], monitor]}


def named(name: str, steps: int | None = None) -> Document:
    document: Document = json.loads((JOBS / f"{name}.json").read_bytes())
    return with_steps(document, steps) if steps else document


def box(cells: Sequence[int], steps: int) -> Document:
    """A dipole and a probe in vacuum. `cells` includes the CPML; 1 makes an axis invariant."""
    size = [0 if count == 1 else count - 2 * LAYERS for count in cells]
    centre = [length // 2 for length in size]
    return {
        "name": "x".join(map(str, cells)),
        "units": "mm",
        "grid": {"size": size, "cell": 1},
        "run": {"steps": steps},
        "sources": [{"type": "dipole", "at": centre, "component": "Ez", "waveform": RICKER}],
        "monitors": [
            {"name": "rx", "type": "probe", "at": [centre[0] + size[0] // 4, *centre[1:]]}
        ],
    }


def snapshot(low: Sequence[float], high: Sequence[float], **keys: int) -> Document:
    return {
        "name": "field",
        "type": "snapshot",
        "min": low,
        "max": high,
        "components": ["Ez"],
    } | keys


def shrunk(document: Document) -> Document:
    """The same scene with a few large cells and a few steps."""
    # A far field's box must stay two cells clear of a plane wave's.
    factor = 3 if any(monitor["type"] == "far_field" for monitor in document["monitors"]) else 7
    coarse = document | {"grid": document["grid"] | {"cell": factor * document["grid"]["cell"]}}
    return with_steps(coarse, min(document["run"].get("steps", 12), 12))
