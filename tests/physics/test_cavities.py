"""The resonances of closed boxes."""

import numpy as np
import pytest
from closed_forms import C0, COMPONENTS, slab_mode
from scenes import MM, dipole, filled, record, resonance, scene

A, B, D = SIZE = (20, 16, 6)
KX, KY = np.pi / (A * MM), np.pi / (B * MM)


def frequency_of(kx, ky):
    return C0 * np.hypot(kx, ky) / (2 * np.pi)


def error_of_mode(daemon, expected, component="Ez", boundary="pec", size=SIZE, **more):
    """The relative error of the resonance nearest to the expected one."""
    source = dipole((6.3, 5.2, 2.4), component, {"type": "ricker", "frequency": expected})
    job = scene(size, [source], (9.1, 9.3, 3.3), 40 / expected, boundary=boundary, **more)
    t, fields = record(daemon, job)
    return resonance(t, fields[COMPONENTS.index(component)], expected) / expected - 1


def box(material, low, high):
    return {"shape": "box", "material": material, "min": low, "max": high}


@pytest.mark.slow
@pytest.mark.parametrize(("wall", "component"), [("pec", "Ez"), ("pmc", "Hz")])
def test_an_empty_box_converges_at_second_order(daemon, wall, component):
    expected = frequency_of(KX, KY)
    errors = [error_of_mode(daemon, expected, component, wall, cell=h) for h in (2, 1, 0.5)]
    assert abs(errors[-1]) < 2e-4
    assert np.divide(errors[:-1], errors[1:]) == pytest.approx([4, 4], rel=0.05)


@pytest.mark.parametrize(
    ("faces", "kx", "ky"),
    [(["x-"], KX / 2, KY), (["x+"], KX / 2, KY), (["x+", "y-", "y+"], KX / 2, 0)],
)
def test_a_box_of_electric_and_magnetic_walls(daemon, faces, kx, ky):
    boundary = {"default": "pec"} | dict.fromkeys(faces, "pmc")
    assert abs(error_of_mode(daemon, frequency_of(kx, ky), boundary=boundary)) < 2e-3


def test_an_anisotropic_filling(daemon):
    # Ez sees eps_z. Its slope along x makes Hy, and that along y makes Hx.
    expected = frequency_of(KX / np.sqrt(2.5), KY / np.sqrt(1.5)) / np.sqrt(3)
    medium = filled({"eps": [1.2, 2, 3], "mu": [1.5, 2.5, 1.1]})
    assert abs(error_of_mode(daemon, expected, **medium)) < 2e-3


def test_a_graded_box(daemon):
    u = np.linspace(0, 1, 25)
    grid = {"size": SIZE, "cell": 1, "lines": {"x": list(A * (u + 0.5 * u * (1 - u)))}}
    assert abs(error_of_mode(daemon, frequency_of(KX, KY), grid=grid)) < 2e-3


@pytest.mark.parametrize("thickness", [7, 7.25, 7.5, 7.8])
@pytest.mark.parametrize("component", ["Ez", "Ex"])
def test_a_slab_whose_face_cuts_a_cell(daemon, component, thickness):
    # A face that snapped to the grid would be off by up to 2%.
    tangential = component == "Ez"
    k_across = KY if tangential else np.hypot(KY, np.pi / (14 * MM))
    expected = slab_mode(A * MM, thickness * MM, 4, k_across, tangential)
    size = SIZE if tangential else (A, B, 14)
    slab = {
        "materials": {"glass": {"eps": 4}},
        "objects": [box("glass", [0, 0, 0], [thickness, *size[1:]])],
    }
    assert abs(error_of_mode(daemon, expected, component, size=size, **slab)) < 4e-3


@pytest.mark.parametrize(("low", "high"), [(14, 14), (13.9, 14.2), (14.3, 14.3)])
def test_thin_metal_parts_a_box_where_it_is_drawn(daemon, low, high):
    sheet = [box("pec", [low, 0, 0], [high, B, D])]
    assert abs(error_of_mode(daemon, frequency_of(np.pi / (low * MM), KY), objects=sheet)) < 2e-3
    job = scene(SIZE, [dipole((6, 5, 2))], (17, 8, 3), 1e-9, boundary="pec", objects=sheet)
    assert np.all(record(daemon, job)[1] == 0)


@pytest.mark.slow
def test_a_resonance_moves_smoothly_with_a_spheres_radius(daemon):
    size, eps = (A, B, 12), 1.5
    expected = frequency_of(KX, KY)
    radii = np.linspace(2, 3, 9)

    def error_with(objects):
        materials = {"glass": {"eps": eps}}
        return error_of_mode(daemon, expected, size=size, materials=materials, objects=objects)

    sphere = {"shape": "sphere", "material": "glass", "center": [10, 8, 6]}
    shifts = np.array([error_with([sphere | {"radius": r}]) for r in radii]) - error_with([])
    # The mean of E^2, as a share of its peak, is 1/4 in the box and 1 - (k r)^2 / 5 in the sphere.
    form = 1 - (KX**2 + KY**2) * (radii * MM) ** 2 / 5
    share = form * 4 / 3 * np.pi * radii**3 / np.prod(size)
    ratios = shifts / (-6 * (eps - 1) / (eps + 2) * share)
    assert np.all(np.abs(ratios - 1) < 0.04), ratios
    assert np.all(np.abs(np.diff(ratios)) < 0.006), ratios
