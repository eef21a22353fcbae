"""A job whose set-up takes far longer than any test waits."""

from typing import Any

import numpy as np
from support.jobs import cavity
from support.shapes import npy

SIDE = 160
KINDS = 50


def soil_file() -> bytes:
    return npy(np.random.default_rng(1).integers(KINDS, size=(SIDE,) * 3, dtype=np.uint8))


def rough_soil(file_id: str, height: int = SIDE) -> dict[str, Any]:
    """It fills the top of a grid of that height. Each voxel is another, and off the grid."""
    materials = {f"soil{n}": {"eps": 2 + n / 10, "sigma": n / 1000} for n in range(KINDS)}
    voxels = {"shape": "voxels", "file": file_id, "materials": list(materials)}
    voxels |= {"min": [0.3, 0.3, height - SIDE + 0.3], "max": [SIDE - 1, SIDE - 1, height - 1]}
    grid = {"size": [SIDE, SIDE, height], "cell": 1}
    return cavity(grid=grid, materials=materials, objects=[voxels])
