"""The auto grid at its default setting, where metal edges make plain grids first order."""

import numpy as np
import pytest
from scenes import dipole, record, resonance, scene
from steady_forms import C0, strip_grating_reflectance


def box(low, high, material):
    return {"shape": "box", "min": low, "max": high, "material": material}


def grating_error(daemon, grid):
    """Of the power that metal strips reflect, against Weinstein's solution."""
    frequencies = {"frequencies": [0.5 * C0 / 0.01]}
    pulse = {"type": "pulse", "fmin": 1e10, "fmax": 2e10}
    wave = {"type": "plane_wave", "min": [-10, 0, 0], "max": [15, 10, 0], "waveform": pulse}
    job = {
        "units": "mm",
        "grid": {"origin": [-15, 0, 0], "size": [30, 10, 0]} | grid,
        "boundary": {"y": "periodic"},
        "run": {"duration": 2e-9},
        "objects": [box([0, 2.5, 0], [0, 7.5, 0], "pec")],
        "sources": [wave | {"direction": [1, 0, 0], "polarization": [0, 1, 0]}],
        "monitors": [
            {"name": "back", "type": "flux", "min": [-13, 0, 0], "max": [-13, 10, 0]} | frequencies
        ],
    }
    reflectance = -daemon.solve(job)["back"]["cross_section"][0] / 0.01
    return abs(reflectance / strip_grating_reflectance(0.5) - 1)


def test_a_sheets_edges_converge_at_second_order(daemon):
    """What is left is the echo of the grading, which even cells do not have."""
    coarse, fine = (grating_error(daemon, {"auto": {"cells_per_wavelength": n}}) for n in (20, 40))
    assert grating_error(daemon, {"cell": 1 / 6}) < 1e-3
    assert fine < 0.025
    assert fine < coarse / 3.5


@pytest.mark.slow
def test_a_patch_resonates_within_a_percent_of_the_limit_of_fine_grids(daemon):
    """One half of it, beside a magnetic wall. Its half of the port has twice the impedance."""
    port = {"type": "port", "name": "feed", "min": [-2.5, 0, 0], "max": [-2.5, 0.5, 1.5]}
    pulse = {"type": "pulse", "fmin": 2e9, "fmax": 1e10}
    band = {"from": 5e9, "to": 6.5e9, "count": 301}
    job = {
        "units": "mm",
        "grid": {"origin": [-24, 0, -10], "size": [48, 26, 24], "auto": {}},
        "boundary": {"y-": "pmc", "default": {"layers": 6}},
        "run": {"duration": 4.5e-9},
        "materials": {"laminate": {"eps": 3.38, "sigma": 0.003}},
        "objects": [
            box([-13, -15, 0], [13, 15, 1.5], "laminate"),
            box([-13, -15, 0], [13, 15, 0], "pec"),
            box([-6.5, -8.5, 1.5], [6.5, 8.5, 1.5], "pec"),
        ],
        "sources": [port | {"axis": "z", "impedance": 100, "waveform": pulse}],
        "monitors": [{"name": "s", "type": "s_parameters", "frequencies": band}],
    }
    result = daemon.solve(job)["s"]
    s11 = np.hypot(result["s_re"], result["s_im"]).ravel()
    assert result["frequency"][s11.argmin()] == pytest.approx(5.79e9, rel=0.01)
    assert s11.min() < 0.3


@pytest.mark.slow
def test_a_microstrip_resonates_alike_at_any_angle(daemon):
    def ringing(degrees):
        along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
        middle, pulse = np.array([0, 0, 0.8]), {"type": "pulse", "fmin": 2e9, "fmax": 6e9}
        strip = box([-10, -1.5, 1.6], [10, 1.5, 1.6], "pec")
        job = scene((0, 0, 0), [dipole(middle + 7 * along, "Ez", pulse)], middle - 7 * along, 3e-9)
        job["grid"] = {"origin": [-14, -10, 0], "size": [28, 20, 8], "auto": {}}
        job["boundary"] = {"z-": "pec"}
        job["materials"] = {"board": {"eps": 4.4}}
        job["objects"] = [box([-14, -10, 0], [14, 10, 1.6], "board")]
        job["objects"].append(strip | {"rotate": {"axis": "z", "degrees": degrees}})
        t, fields = record(daemon, job)
        return resonance(t, fields[2], 3.8e9)

    assert [ringing(13), ringing(25)] == pytest.approx([ringing(0)] * 2, rel=0.008)


@pytest.mark.slow
def test_a_tilted_plate_has_the_backscatter_of_a_level_one(daemon):
    def backscatter(degrees):
        normal = [0, -np.sin(np.radians(degrees)), np.cos(np.radians(degrees))]
        wave = {"type": "plane_wave", "min": [-12] * 3, "max": [12] * 3, "direction": normal}
        wave |= {"polarization": [1, 0, 0], "waveform": {"type": "ricker", "frequency": 6e9}}
        far = {"name": "back", "type": "far_field", "min": [-15] * 3, "max": [15] * 3}
        plate = box([-10, -10, 0], [10, 10, 0], "pec")
        job = {
            "units": "mm",
            "grid": {"origin": [-17] * 3, "size": [34] * 3, "auto": {}},
            "run": {"duration": 1.2e-9},
            "objects": [plate | {"rotate": {"axis": "x", "degrees": degrees}}],
            "sources": [wave],
            "monitors": [far | {"frequencies": [6e9, 9e9], "monostatic": True}],
        }
        return np.ravel(daemon.solve(job)["back"]["rcs"])

    assert backscatter(30) == pytest.approx(backscatter(0), rel=0.05)
