"""cube-128 with one thread, against openEMS (Debian's package `openems`) with ten PML layers."""

import math
import re
import subprocess
import tempfile
from pathlib import Path

from documents import LAYERS, named
from markdown import digits, print_head, print_row
from measuring import Run, measure
from session import Session, describe

ROUNDS = 3
ENGINES = ["multithreaded", "sse-compressed"]  # its default, and the fastest without threads


def openems_input(side: int, steps: int) -> str:
    """It stores a cell for each line, and its PML lies inside the grid."""
    lines = ",".join(map(str, range(side)))
    faces = " ".join(f'{axis}{end}="PML_{LAYERS}"' for axis in "xyz" for end in ("min", "max"))

    def edge(x: int, y: int, z: int) -> str:
        ends = f'<P1 X="{x}" Y="{y}" Z="{z}"/><P2 X="{x}" Y="{y}" Z="{z + 1}"/>'
        return f'<Primitives><Box Priority="0">{ends}</Box></Primitives>'

    centre = side // 2
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<openEMS>
  <FDTD NumberOfTimesteps="{steps}" endCriteria="1e-30" f_max="15e9">
    <Excitation Type="0" f0="5e9" fc="10e9"/>
    <BoundaryCond {faces}/>
  </FDTD>
  <ContinuousStructure CoordSystem="0">
    <Properties>
      <Excitation Name="dipole" Type="0" Excite="0,0,1">{edge(centre, centre, centre)}</Excitation>
      <ProbeBox Name="rx" Type="0">{edge(centre + side // 8, centre, centre)}</ProbeBox>
    </Properties>
    <RectilinearGrid DeltaUnit="0.001" CoordSystem="0">
      <XLines>{lines}</XLines><YLines>{lines}</YLines><ZLines>{lines}</ZLines>
    </RectilinearGrid>
  </ContinuousStructure>
</openEMS>
"""


def openems_rate(like: Run, engine: str) -> float:
    """Gcell/s by its own clock, which leaves out set-up as ours does."""
    with tempfile.TemporaryDirectory() as folder:
        text = openems_input(like.plan["cells"][0], like.stats["steps"])
        (Path(folder) / "cube.xml").write_text(text)
        command = ["openEMS", "cube.xml", f"--engine={engine}", "--numThreads=1"]
        log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    found = re.search(r"Time for (\d+) iterations with (\S+) cells : (\S+) sec", log)
    if not found or not math.isclose(float(found[2]), like.cells, rel_tol=1e-3):
        raise ValueError(f"openEMS did not time {like.cells} cells:\n{log}")
    return int(found[1]) * like.cells / float(found[3]) / 1e9


def make(session: Session) -> None:
    ours: list[Run] = []
    theirs: dict[str, list[float]] = {engine: [] for engine in ENGINES}
    with session.daemon("--threads", "1", backend="cpu") as server:
        print(describe(server), "Each solver's best run, of runs taken in turn.")
        for _ in range(1 if session.small else ROUNDS):
            ours.append(measure(server, session.sized(named("cube-128"))))
            for engine, rates in theirs.items():
                rates.append(openems_rate(ours[0], engine))
    best = max(run.rate for run in ours)
    print_head("solver, one thread", "Gcell/s", "speed-up over it")
    print_row("fdtdd", digits(best), digits(1))
    for engine, rates in theirs.items():
        print_row(f"openEMS, {engine}", digits(max(rates)), digits(best / max(rates)))
