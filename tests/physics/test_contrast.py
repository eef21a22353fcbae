"""Metals at optical frequencies, and water: bodies whose cut cells no plain average serves."""

import numpy as np
import pytest
from steady_forms import C0, ETA0, cross_sections, permittivity
from support.shapes import binary_stl, upload

NM = 1e-9
SILVER = {
    "eps": 1.63,
    "poles": [
        {"type": "drude", "frequency": 2.204e15, "damping": 7.7e12},
        {"type": "lorentz", "delta_eps": 1.523, "frequency": 1.171e15, "damping": 5.28e13},
    ],
}
# To the red of silver's plasmon, where it absorbs little and a false resonance stands out.
RED = np.linspace(480, 900, 43)
PULSE = {"type": "pulse", "fmin": 3.3e14, "fmax": 6.3e14}


def mie(material, frequencies, radius, dimensions, host=1):
    return np.transpose(
        [
            cross_sections(eps / host, 2 * np.pi * f / C0 * host**0.5, radius, dimensions)
            for eps, f in zip(permittivity(material, frequencies), frequencies, strict=True)
        ]
    )


def around(half, dimensions):
    corner = np.array([half, half, half * (dimensions == 3)])
    return {"min": (-corner).tolist(), "max": corner.tolist()}


def particle(daemon, shape, grid, dimensions=2):
    """A silver body's absorption and scattering."""
    domain = around(72, dimensions)
    wave = {"direction": [0, 1, 0], "polarization": [1, 0, 0], "waveform": PULSE}
    job = {
        "units": "nm",
        "grid": {"origin": domain["min"], "size": [2 * x for x in domain["max"]]} | grid,
        "run": {"duration": 6e-14, "decay": 1e-9},
        "materials": {"silver": SILVER},
        "objects": [shape | {"material": "silver"}],
        "sources": [{"type": "plane_wave"} | around(52, dimensions) | wave],
        "monitors": [
            {"name": name, "type": "flux", "wavelengths": RED.tolist()} | around(half, dimensions)
            for name, half in [("in", 41), ("out", 64)]
        ],
    }
    results = daemon.solve(job)
    return np.array([results[name]["cross_section"] for name in ("in", "out")]) * [[-1], [1]]


@pytest.mark.parametrize("grid", [{"auto": {}}, {"cell": 4}], ids=["auto", "uniform"])
@pytest.mark.parametrize("seed", range(4))
def test_a_silver_rod_has_no_false_resonance(daemon, seed, grid):
    x, y, radius = np.random.default_rng(seed).uniform([-2, -2, 22], [2, 2, 30])
    rod = {"shape": "cylinder", "from": [x, y, 0], "to": [x, y, 0], "radius": radius}
    exact = mie(SILVER, C0 / (RED * NM), radius * NM, 2)
    assert particle(daemon, rod, grid) == pytest.approx(
        exact, rel=0.06 if "auto" in grid else 0.1, abs=0
    )


def ball_mesh(centre, radius):
    theta, phi = np.meshgrid(np.linspace(0, np.pi, 33), np.linspace(0, 2 * np.pi, 65))
    unit = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], -1)
    p = centre + radius * unit.round(12)
    halves = [[p[:-1, :-1], p[:-1, 1:], p[1:, 1:]], [p[:-1, :-1], p[1:, 1:], p[1:, :-1]]]
    return binary_stl(np.concatenate([np.stack(half, -2).reshape(-1, 3, 3) for half in halves]))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sphere", "mesh"])
def test_a_silver_sphere_off_the_grids_centre_has_none(daemon, kind):
    centre, radius = [1.1, -1.9, 0.6], 28
    shape = {"shape": "sphere", "center": centre, "radius": radius}
    if kind == "mesh":
        shape = {"shape": "mesh", "file": upload(daemon, ball_mesh(centre, radius))}
    exact = mie(SILVER, C0 / (RED * NM), radius * NM, 3)
    assert particle(daemon, shape, {"cell": 5.6}, 3) == pytest.approx(exact, rel=0.17, abs=0)


@pytest.mark.parametrize("shift", [(0.5, 0.7), (2.2, 1.6)])
def test_a_silver_bar_between_the_lines_agrees_with_the_auto_grid(daemon, shift):
    def bar(x, y, grid):
        shape = {"shape": "box", "min": [x - 28, y - 20, 0], "max": [x + 28, y + 20, 0]}
        return particle(daemon, shape, grid)[:, RED > 550]

    assert bar(*shift, {"cell": 4}) == pytest.approx(bar(0, 0, {"auto": {}}), rel=0.16, abs=0)


def test_a_rod_that_nearly_touches_a_periodic_face_is_like_any_other(daemon):
    def absorbed(x):
        wave = {"type": "plane_wave", "min": [0, -100, 0], "max": [120, 80, 0], "waveform": PULSE}
        box = {"min": [0, -60, 0], "max": [120, 60, 0], "wavelengths": RED.tolist()}
        job = {
            "units": "nm",
            "grid": {"origin": [0, -100, 0], "size": [120, 200, 0], "cell": 4},
            "boundary": {"x": "periodic"},
            "run": {"duration": 5e-14},
            "materials": {"m": SILVER},
            "objects": [{"shape": "sphere", "center": [x, 1.3, 0], "radius": 27, "material": "m"}],
            "sources": [wave | {"direction": [0, -1, 0], "polarization": [1, 0, 0]}],
            "monitors": [{"name": "in", "type": "flux"} | box],
        }
        return daemon.solve(job)["in"]["cross_section"]

    assert absorbed(92) == pytest.approx(absorbed(60), rel=0.01, abs=0)


def test_a_slanted_film_thinner_than_a_cell_keeps_its_metal(daemon):
    """With E along the film nothing resonates, and it absorbs by its volume."""

    def absorbed(degrees, thickness):
        film = {"shape": "box", "min": [-30, -thickness / 2, 0], "max": [30, thickness / 2, 0]}
        job = {
            "units": "nm",
            "grid": {"origin": [-60, -60, 0], "size": [120, 120, 0], "cell": 4},
            "run": {"duration": 3e-14},
            "materials": {"m": {"sigma": 3e5}},
            "objects": [film | {"material": "m", "rotate": {"axis": "z", "degrees": degrees}}],
            "sources": [{"type": "plane_wave", "waveform": PULSE} | around(52, 2)],
            "monitors": [{"name": "in", "type": "flux", "wavelengths": [700]} | around(41, 2)],
        }
        cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        job["sources"][0] |= {"direction": [-sine, cosine, 0], "polarization": [cosine, sine, 0]}
        return daemon.solve(job)["in"]["cross_section"][0]

    assert absorbed(40, 0.5) == pytest.approx(absorbed(0, 0.5), rel=0.1)


@pytest.mark.parametrize(("radius", "host"), [(50, 4), (43, 4), (47, 9)])
def test_a_pipe_of_water_scatters_as_its_series_says(daemon, radius, host):
    water = {"eps": 4.9, "poles": [{"type": "debye", "delta_eps": 75.2, "tau": 9.231e-12}]}
    f = np.linspace(3e8, 9e8, 25)
    wave = {"direction": [0, -1, 0], "polarization": [1, 0, 0]}
    pulse = {"type": "pulse", "fmin": 1e8, "fmax": 9e8}
    pipe = {"shape": "cylinder", "from": [0, 0, 0], "to": [0, 0, 0], "radius": radius}
    job = {
        "units": "mm",
        "grid": {"origin": [-120, -120, 0], "size": [240, 240, 0], "auto": {}},
        "run": {"duration": 3e-7, "decay": 1e-7},
        "materials": {"soil": {"eps": host}, "water": water},
        "background": "soil",
        "objects": [pipe | {"material": "water"}],
        "sources": [{"type": "plane_wave", "waveform": pulse} | around(70, 2) | wave],
        "monitors": [{"name": "out", "type": "flux", "frequencies": f.tolist()} | around(100, 2)],
    }
    exact = mie(water, f, radius * 1e-3, 2, host)[1]
    got = daemon.solve(job)["out"]["cross_section"]
    assert got == pytest.approx(exact, abs=0.035 * exact.max())


def test_a_silver_grating_is_right_on_the_auto_grid(daemon):
    """The reference is the method of lines, graded into the corners."""
    wave = {"type": "plane_wave", "min": [0, 0, -200], "max": [300, 0, 400], "waveform": PULSE}
    plane = {"min": [0, 0, 300], "max": [300, 0, 300], "wavelengths": [520, 550, 600, 700]}
    job = {
        "units": "nm",
        "grid": {"origin": [0, 0, -300], "size": [300, 0, 700], "auto": {}},
        "boundary": {"x": "periodic"},
        "run": {"duration": 5e-14},
        "materials": {"silver": SILVER, "glass": {"eps": 2.1}},
        "objects": [
            {"shape": "box", "min": [100, 0, 0], "max": [200, 0, 40], "material": "silver"},
            {"shape": "box", "min": [0, 0, 40], "max": [300, 0, 400], "material": "glass"},
        ],
        "sources": [wave | {"direction": [0, 0, 1], "polarization": [1, 0, 0]}],
        "monitors": [{"name": "t", "type": "flux"} | plane],
    }
    transmitted = np.array(daemon.solve(job)["t"]["cross_section"]) / (300 * NM)
    assert transmitted == pytest.approx([0.4638, 0.6409, 0.7829, 0.8824], abs=0.02)


def upright_dipole_power(eps, k, height):
    """Of a moment of 1 A m over a half-space, by Sommerfeld's integral on a path above its pole."""
    t = np.concatenate([np.linspace(0, 3, 3000), np.geomspace(3.001, 20 / (k * height), 3000)])
    s = t + 0.2j * np.sin(np.pi * t / 3) * (t < 3)
    above, below = (-1j * np.sqrt(s * s - each + 1e-30j) for each in (1, eps))
    reflection = (eps * above - below) / (eps * above + below)
    terms = 1.5 * s**3 / above * reflection * np.exp(-2j * k * height * above)
    return ETA0 * k**2 / (12 * np.pi) * (1 + ((terms[1:] + terms[:-1]) @ np.diff(s)).real / 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ground", "height", "grid"),
    [({"eps": 2.25}, 6, {"auto": {}}), (SILVER, 18, {"auto": {}}), (SILVER, 18, {"cell": 4.9})],
    ids=["glass", "silver", "silver between lines"],
)
def test_a_dipole_near_a_surface_gives_sommerfelds_power(daemon, ground, height, grid):
    f = np.linspace(4e14, 6e14, 9)
    dipole = {"type": "dipole", "at": [3, -2, height], "component": "Ez", "waveform": PULSE}
    box = {"min": [-30, -30, -20 if height < 10 else 7], "max": [30, 30, 40]}
    job = {
        "units": "nm",
        "grid": {"origin": [-70, -70, -49.7], "size": [140, 140, 122.5]} | grid,
        "run": {"duration": 2.5e-14},
        "materials": {"m": ground},
        "objects": [{"shape": "box", "min": [-70, -70, -60], "max": [70, 70, 0], "material": "m"}],
        "sources": [dipole],
        "monitors": [{"name": "out", "type": "flux", "frequencies": f.tolist()} | box],
    }
    exact = [
        upright_dipole_power(eps, 2 * np.pi * each / C0, height * NM)
        for eps, each in zip(permittivity(ground, f) + 0 * f, f, strict=True)
    ]
    assert daemon.solve(job)["out"]["power"] == pytest.approx(exact, rel=0.06)
