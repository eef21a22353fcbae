"""A dipole before a wall gives the field of itself and its image."""

import numpy as np
import pytest
from scenes import dipole, dipole_error, scene

SIZE = 16
TOLERANCE = 0.016
FACES = ["x-", "x+", "y-", "y+", "z-", "z+"]


def walled(face, wall, heights, kind):
    """A tangential and a normal dipole, and the probe, at these heights over the face."""
    axis, high = "xyz".index(face[0]), face[1] == "+"
    source, probe = (
        np.roll([SIZE - height if high else height, *across], axis)
        for height, across in zip(heights, [(2.3, 3.6), (13.4, 12.2)], strict=True)
    )
    sources = [dipole(source, kind + "xyz"[(axis + turn) % 3]) for turn in (0, 1)]
    boundary = {"default": {"type": "cpml", "layers": 8}, face: wall}
    job = scene([SIZE] * 3, sources, probe, 5.2e-10, boundary=boundary)
    return job, [(axis, SIZE * high, wall)]


@pytest.mark.slow
@pytest.mark.parametrize("wall", ["pec", "pmc"])
@pytest.mark.parametrize("face", FACES)
def test_over_each_face(daemon, face, wall):
    kind = "E" if FACES.index(face) % 3 else "H"
    assert dipole_error(daemon, *walled(face, wall, (3.3, 6.8), kind)) < TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize("kind", "EH")
@pytest.mark.parametrize("wall", ["pec", "pmc"])
@pytest.mark.parametrize("face", ["x-", "z+"])
@pytest.mark.parametrize("heights", [(0.3, 0.2), (0, 0)], ids=["within half a cell", "on it"])
def test_at_the_wall(daemon, heights, face, wall, kind):
    assert dipole_error(daemon, *walled(face, wall, heights, kind)) < TOLERANCE


def test_in_a_corner_of_unlike_walls(daemon):
    walls = [(0, 0, "pmc"), (1, SIZE, "pmc"), (2, 0, "pec")]
    boundary = {"x-": "pmc", "y+": "pmc", "z-": "pec"}
    job = scene([SIZE] * 3, [dipole((0.2, 15.9, 0.4))], (10, 6, 7), 5e-10, boundary=boundary)
    assert dipole_error(daemon, job, walls) < TOLERANCE


@pytest.mark.parametrize("thickness", [0, 3], ids=["sheet", "block"])
def test_over_metal_that_runs_through_the_cpml(daemon, thickness):
    ground = {"shape": "box", "material": "pec", "min": [0, 0, 3 - thickness], "max": [16, 16, 3]}
    sources = [dipole((2.3, 3.6, 6.3), component) for component in ("Ex", "Ez")]
    job = scene([SIZE] * 3, sources, (13.4, 12.2, 9.8), 5.2e-10, objects=[ground])
    assert dipole_error(daemon, job, [(2, 3, "pec")]) < TOLERANCE
