"""Where sparse and dense storage cross, as materials, poles, sources and snapshots fill a cube."""

import io

import numpy as np
from connection import Server
from documents import LAYERS, RICKER, Document, box, snapshot, with_monitor
from markdown import digits, print_head, print_row
from session import Session, describe

SIDE, STEPS = 160, 768
SIZE = SIDE - 2 * LAYERS
CUBE = box([SIDE] * 3, STEPS)
HEIGHTS = [1, 14, 42, SIZE]  # in cells, of the slab that is filled

# Steps between frames, and heights. The stride keeps the disk from setting the pace.
SNAPSHOTS = [(1, 0), (1, 4), (1, 16), (5, 0), (5, 4), (5, 16), (5, 64)]
STRIDE = 2


def slab(height: int) -> Document:
    low = (SIZE - height) // 2
    return {"min": [0, 0, low], "max": [SIZE, SIZE, low + height]}


def random_materials(server: Server, height: int) -> Document:
    """Each cell is one of three, so that hardly two groups of cells have the same coefficients."""
    materials = {f"m{n}": {"eps": 2 + n} for n in range(3)}
    file = io.BytesIO()
    np.save(file, np.random.default_rng(1).integers(0, 3, (height, SIZE, SIZE), dtype=np.int8))
    upload = server.json("POST", "/v1/files", file.getvalue())["id"]
    voxels = {"shape": "voxels", "file": upload, "materials": list(materials)}
    return CUBE | {"materials": materials, "objects": [voxels | slab(height)]}


def poles(_: Server, height: int) -> Document:
    soil = {"eps": 5, "poles": [{"type": "debye", "delta_eps": 4, "tau": 1e-11}]}
    layer = {"shape": "box", "material": "soil"} | slab(height)
    return CUBE | {"materials": {"soil": soil}, "objects": [layer]}


def drives(_: Server, height: int) -> Document:
    current = {"type": "current", "component": "Ez", "waveform": RICKER}
    return CUBE | {"sources": [current | slab(height)]}


FILLINGS = {"random materials": random_materials, "a Debye pole": poles, "a current": drives}


def filled_cubes(session: Session, server: Server) -> dict[tuple[str, int], Document]:
    return {
        (name, height): fill(server, height)
        for name, fill in FILLINGS.items()
        for height in (HEIGHTS[:2] if session.small else HEIGHTS)
    }


def print_fillings(session: Session) -> None:
    with session.daemon() as server:
        print(describe(server), f"The grid has {SIDE}^3 cells.")
        sparse = session.measure_each(server, filled_cubes(session, server))
    with session.daemon("--without", "sparse") as server:
        dense = session.measure_each(server, filled_cubes(session, server))
    print_head("filled with", "of the domain", "Gcell/s sparse", "dense", "B/cell sparse", "dense")
    for name, height in (key for key in sparse if key in dense):
        runs = sparse[name, height], dense[name, height]
        rates = [digits(run.rate) for run in runs]
        print_row(name, f"{height / SIZE:.0%}", *rates, *(f"{r.bytes_per_cell:.1f}" for r in runs))


def print_snapshots(session: Session) -> None:
    jobs = {
        (every, height): with_monitor(
            CUBE, snapshot(*slab(height).values(), every=every, stride=STRIDE)
        )
        for every, height in session.some(SNAPSHOTS)
    }
    tapped = session.measure_with(["--frames", "tapped"], jobs)
    between = session.measure_with(["--frames", "between-passes"], jobs)
    print_head(
        f"snapshot with stride {STRIDE}, every",
        "of the domain",
        "Gcell/s tapped",
        "between passes",
        "output wait tapped",
        "between passes",
    )
    for every, height in (key for key in tapped if key in between):
        runs = tapped[every, height], between[every, height]
        waits = [f"{r.stats['output_wait_seconds'] / r.stepping_seconds:.0%}" for r in runs]
        share = f"{height / SIZE:.0%}" if height else "a plane"
        print_row(every, share, *(digits(run.rate) for run in runs), *waits)


def make(session: Session) -> None:
    with session.attempt("materials, poles and sources"):
        print_fillings(session)
    print_snapshots(session)
