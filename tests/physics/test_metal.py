"""Metal acts where it is drawn: bodies, sheets and wires between the grid's lines."""

from itertools import pairwise

import numpy as np
import pytest
from closed_forms import C0, COMPONENTS
from scenes import MM, dipole, record, resonance, scene
from steady_forms import ETA0, sphere_rcs, strip_grating_reflectance, wire_dipole_impedance
from support.shapes import binary_stl, box_triangles, upload


def box(low, high, material="pec", **more):
    return {"shape": "box", "min": list(low), "max": list(high), "material": material} | more


def ball(centre, radius, material="pec"):
    return {"shape": "sphere", "center": list(centre), "radius": radius, "material": material}


def rod(start, end, radius, material="pec"):
    ends = {"from": list(start), "to": list(end)}
    return {"shape": "cylinder", "radius": radius, "material": material} | ends


def port(low, high, axis, frequency, name="p"):
    waveform = {"type": "ricker", "frequency": frequency}
    keys = {"type": "port", "name": name, "min": list(low), "max": list(high)}
    return keys | {"axis": axis, "waveform": waveform}


def input_impedance(daemon, job, frequencies):
    monitors = [{"name": "s", "type": "s_parameters", "frequencies": list(frequencies)}]
    status = daemon.run(job | {"units": "mm", "monitors": monitors})
    assert not {"port_open", "port_shorted"} & {each["code"] for each in status["warnings"]}
    result = daemon.result(status["id"], "s")
    return (np.array(result["zin_re"], float) + 1j * np.array(result["zin_im"], float))[:, 0]


def mode_error(daemon, size, objects, expected, component="Ez", **more):
    """Of the resonance nearest to the expected one, from a dipole near the middle."""
    middle = np.array(size) / 2
    pulse = {"type": "ricker", "frequency": expected}
    source = dipole(middle + np.sign(size) * (1.3, 0.8, -0.6), component, pulse)
    probe = middle + np.sign(size) * (-1.1, -1.4, 0.7)
    job = scene(size, [source], probe, 40 / expected, boundary="pec", objects=objects, **more)
    t, fields = record(daemon, job)
    return resonance(t, fields[COMPONENTS.index(component)], expected) / expected - 1


def first_spherical_mode(radius):
    return C0 * 2.743707 / (2 * np.pi * radius * MM)


def test_a_spherical_cavity_converges_at_second_order(daemon):
    errors = []
    for radius in 5.3, 10.6:
        size = np.full(3, 2 * np.ceil(radius) + 2)
        hollow = [box((0, 0, 0), size), ball(size / 2 + (0.3, -0.15, 0.45), radius, "vacuum")]
        errors.append(abs(mode_error(daemon, size, hollow, first_spherical_mode(radius))))
    assert errors[0] < 5e-3
    assert errors[1] < 1e-3


@pytest.mark.parametrize("thickness", [0.01, 0.6, 1.2])
def test_a_thin_shell_is_closed_and_has_its_size(daemon, thickness):
    size, centre = (30, 30, 30), (15.3, 14.85, 15.45)
    shell = [ball(centre, 12.3 + thickness), ball(centre, 12.3, "vacuum")]
    assert abs(mode_error(daemon, size, shell, first_spherical_mode(12.3))) < 8e-3
    job = scene(size, [dipole(centre)], (2, 2, 2), 4e-10, boundary="pec", objects=shell)
    assert np.all(record(daemon, job)[1] == 0)


def walls_of(daemon, way, low, high):
    if way == "carved":
        return [box((0, 0, 0), (20, 16, 12)), box(low, high, "vacuum")]
    if way == "thin":
        return [box(low - 0.1, high + 0.1), box(low, high, "vacuum")]
    if way == "mesh":
        file = upload(daemon, binary_stl(box_triangles(low, high)))
        return [{"shape": "mesh", "file": file, "open": True, "material": "pec"}]
    sides = np.eye(3, dtype=bool)
    return [box(np.where(a, at, low), np.where(a, at, high)) for a in sides for at in (low, high)]


@pytest.mark.parametrize("way", ["carved", "thin", "mesh", "sheets"])
def test_flat_walls_between_the_planes_keep_a_cavitys_size(daemon, way):
    low, high = np.array([2.4, 1.9, 2.3]), np.array([17.6, 13.65, 9.7])
    walls = walls_of(daemon, way, low, high)
    expected = C0 / 2 / MM * np.hypot(*1 / (high - low)[:2])
    assert abs(mode_error(daemon, (20, 16, 12), walls, expected)) < 3e-3
    job = scene((20, 16, 12), [dipole((9, 7, 5))], (0.7, 0.6, 0.8), 4e-10, objects=walls)
    assert np.all(record(daemon, job)[1] == 0)


@pytest.mark.parametrize("degrees", [10, 30, 45])
@pytest.mark.parametrize("component", ["Ez", "Hz"])
def test_a_turned_cavity_in_two_dimensions(daemon, degrees, component):
    turn = {"axis": "z", "degrees": degrees}
    hollow = [box((0, 0, 0), (30, 30, 0)), box((5.1, 8.3, 0), (25.2, 22, 0), "vacuum", rotate=turn)]
    expected = C0 / 2 / MM * np.hypot(1 / 20.1, 1 / 13.7 if component == "Ez" else 0)
    assert abs(mode_error(daemon, (30, 30, 0), hollow, expected, component)) < 3e-3


def test_a_spheres_backscatter(daemon):
    frequencies = [3e9, 6e9, 9e9, 12e9]
    wave = {"type": "plane_wave", "min": [-10] * 3, "max": [10] * 3, "direction": [0, 0, 1]}
    wave |= {"polarization": [1, 0, 0], "waveform": {"type": "ricker", "frequency": 8e9}}
    far = {"name": "back", "type": "far_field", "min": [-12] * 3, "max": [12] * 3}
    job = {
        "units": "mm",
        "grid": {"origin": [-14] * 3, "size": [28] * 3, "cell": 1},
        "run": {"duration": 1.2e-9},
        "objects": [ball((0.3, -0.2, 0.4), 8)],
        "sources": [wave],
        "monitors": [far | {"frequencies": frequencies, "monostatic": True}],
    }
    exact = np.array([sphere_rcs(8 * MM, None, f, np.array([180])).flat[0] for f in frequencies])
    got = np.ravel(daemon.solve(job)["back"]["rcs"])
    assert np.abs(got - exact).max() < 0.02 * exact.max()


def rim_error(daemon, periods, offset, height, along):
    """How far outside its place a strip's rim acts, in cells, from Weinstein's grating.

    The strips cross the x and the y axis at these periods; 0 stands for never."""
    normal = np.array([1 / period if period else 0 for period in periods])
    pitch = 1 / np.hypot(*normal)
    normal *= pitch
    tangent = np.array([-normal[1], normal[0]])
    outline = (0, -99), (pitch / 2, -99), (pitch / 2, 99), (0, 99)
    sheet = {"shape": "prism", "axis": "z", "from": 0, "to": 0, "material": "pec"}
    strips = [
        sheet
        | {"points": [list(normal * (k * pitch + offset + u) + tangent * v) for u, v in outline]}
        for k in range(-1, 3)
    ]
    frequency, depth = 0.08 * C0 / (pitch * MM), round(1.3 * pitch / height) * height
    x, y, z = periods[0], periods[1] or 2, (depth - height) * (1 if along else -1)
    wave = {"type": "plane_wave", "min": [0, 0, 2 * height - depth], "max": [x, y, depth]}
    wave |= {"direction": [0, 0, 1], "polarization": [*(tangent if along else normal), 0]}
    flux = {"name": "a", "type": "flux", "min": [0, 0, z], "max": [x, y, z]}
    job = {
        "units": "mm",
        "grid": {"origin": [0, 0, -depth], "size": [x, y, 2 * depth], "cell": [1, 1, height]},
        "boundary": {"z": "cpml", "default": "periodic"},
        "run": {"duration": 4 / frequency},
        "objects": strips,
        "sources": [wave | {"waveform": {"type": "ricker", "frequency": frequency}}],
        "monitors": [flux | {"frequencies": [frequency]}],
    }
    # By Babinet, strips along E pass what those across it reflect.
    share = abs(daemon.solve(job)["a"]["cross_section"][0]) / (x * y * MM**2)
    return abs(np.log(share / strip_grating_reflectance(0.08))) * pitch * np.log(2) / (4 * np.pi)


@pytest.mark.parametrize("along", [False, True])
@pytest.mark.parametrize("height", [1, 0.5])
@pytest.mark.parametrize("offset", [0, 0.2, 0.45, 0.7])
def test_a_straight_rim_acts_where_it_is_drawn(daemon, offset, height, along):
    assert rim_error(daemon, (12, 0), offset, height, along) < 0.07


@pytest.mark.parametrize("along", [False, True])
@pytest.mark.parametrize("periods", [(12, 36), (14, 21), (17, 17)])
def test_so_does_a_slanted_one(daemon, periods, along):
    assert rim_error(daemon, periods, 0.1, 1, along) < 0.1


def line_impedance(daemon, grid, objects, feed, eps=1):
    """From the reactance of a short, open stub along z."""
    frequency, length = 3e8, grid["size"][2] * MM
    job = {
        "grid": grid,
        "boundary": {"z": "pmc", "default": "pec"},
        "run": {"duration": 9e-9},
        "materials": {"filling": {"eps": eps}},
        "objects": objects,
        "sources": [port(*feed, 1e9)],
    }
    reactance = input_impedance(daemon, job, [frequency])[0].imag
    return -reactance * np.tan(2 * np.pi * frequency * length * np.sqrt(eps) / C0)


@pytest.mark.parametrize("inner", [0.1, 0.3, 0.635, 1.6])
@pytest.mark.parametrize("cells", [{"auto": {}}, {"cell": [0.19, 0.19, 2]}])
def test_a_coaxial_line_has_its_impedance(daemon, inner, cells):
    ends = (0, 0, -1), (0, 0, 21)
    objects = [box((-3, -3, -1), (3, 3, 21)), rod(*ends, 2.05, "filling"), rod(*ends, inner)]
    grid = {"origin": [-2.66, -2.66, 0], "size": [5.32, 5.32, 20]} | cells
    got = line_impedance(daemon, grid, objects, ((inner, 0, 0), (2.05, 0, 0), "x"), 2.08)
    exact = ETA0 / (2 * np.pi * np.sqrt(2.08)) * np.log(2.05 / inner)
    assert got == pytest.approx(exact, rel=0.015)


@pytest.mark.parametrize("thickness", [0, 0.035, 0.3])
@pytest.mark.parametrize("cells", [{"auto": {}}, {"cell": [0.13, 0.125, 2]}])
def test_a_thick_stripline_has_its_impedance(daemon, thickness, cells):
    """Against Cohn's fringe of a thick strip between plates that are 1 mm apart."""
    strip = box((-0.45, -thickness / 2, 0), (0.45, thickness / 2, 20))
    grid = {"origin": [-2.6, -0.5, 0], "size": [5.2, 1, 20]} | cells
    feed = (-0.45, -0.5, 0), (0.45, -thickness / 2, 0), "y"
    x = 1 / (1 - thickness)
    fringe = (2 * x * np.log(x + 1) - (x - 1) * np.log(max(x * x - 1, 1e-30))) / np.pi
    exact = ETA0 / 4 / (0.9 * x + fringe)
    assert line_impedance(daemon, grid, [strip], feed) == pytest.approx(exact, rel=0.015)


@pytest.mark.parametrize("radius", [0.02, 0.4])
@pytest.mark.parametrize("half", [74, 76.5])
def test_a_dipole_has_its_radius_and_its_length(daemon, radius, half):
    arms = [rod((0, 0, side * 0.5), (0, 0, side * half), radius) for side in (-1, 1)]
    job = {
        "grid": {"origin": [-50, -50, -120], "size": [100, 100, 240], "auto": {}},
        "run": {"duration": 1e-8},
        "objects": arms,
        "sources": [port((0, 0, -0.5), (0, 0, 0.5), "z", 1e9)],
    }
    got = input_impedance(daemon, job, [9.5e8])[0]
    # 1% in length makes 7 to 13 ohms.
    assert abs(got - wire_dipole_impedance(2 * half * MM, radius * MM, 9.5e8)) < 7


def wire_resonance(daemon, direction, radius):
    """The frequency at which a wire of 150 mm absorbs and scatters most."""
    half = 75 * np.array(direction) / np.linalg.norm(direction)
    inner, offset = np.ceil(np.abs(half) / 7.5) * 7.5 + 15, np.array([0.7, 1.5, 2.2])
    travel = np.cross(half, (0, 1, 0)) if half[1] else np.array([0, 1, 0])
    frequencies = np.linspace(8e8, 1.05e9, 126)
    wave = {"type": "plane_wave", "min": list(-inner), "max": list(inner)}
    wave |= {"direction": travel.tolist(), "polarization": list(half)}
    flux = {"name": "a", "type": "flux", "min": list(-inner - 7.5), "max": list(inner + 7.5)}
    job = {
        "units": "mm",
        "grid": {"origin": list(-inner - 15), "size": list(2 * inner + 30), "cell": 7.5},
        "run": {"duration": 2e-8},
        "objects": [rod(offset - half, offset + half, radius)],
        "sources": [wave | {"waveform": {"type": "ricker", "frequency": 9e8}}],
        "monitors": [flux | {"frequencies": list(frequencies)}],
    }
    return frequencies[np.argmax(daemon.solve(job)["a"]["cross_section"])]


@pytest.mark.parametrize("direction", [(1, 0, 4), (3, 0, 4), (1, 2, 3)])
@pytest.mark.parametrize("radius", [0.05, 1])
def test_a_slanted_wire_rings_as_a_straight_one_does(daemon, direction, radius):
    straight = wire_resonance(daemon, (0, 0, 1), radius)
    assert wire_resonance(daemon, direction, radius) == pytest.approx(straight, rel=0.015)


def test_a_wire_that_ends_on_a_body_between_planes_is_joined_to_it(daemon):
    """A loop over a floor is an inductance; with a gap it would be a capacitance."""
    loop = [rod((4, 6, 2.7), (4, 6, 7), 0.1), rod((4, 6, 7), (9, 6, 7), 0.1)]
    loop.append(rod((9, 6, 7), (9, 6, 4), 0.1))
    job = {
        "grid": {"size": [13, 12, 11], "cell": 1},
        "boundary": "pec",
        "run": {"duration": 3e-9},
        "objects": [box((0, 0, 0), (13, 12, 2.7)), *loop],
        "sources": [port((9, 6, 2.7), (9, 6, 4), "z", 2e9)],
    }
    reactances = input_impedance(daemon, job, [2e8, 4e8]).imag
    assert reactances[0] > 0
    assert reactances[1] == pytest.approx(2 * reactances[0], rel=0.01)


def thin_can(rng):
    """A closed box or drum with walls of under a cell, at any place and angle."""
    centre, half = 9 + rng.uniform(-0.5, 0.5, 3), rng.uniform(2.8, 3.8, 3)
    wall = rng.choice([0.01, 0.1, 0.4, 0.8])
    axis = rng.normal(size=3) if rng.random() < 0.5 else np.eye(3)[rng.integers(3)]
    degrees = rng.choice([0, rng.uniform(0, 90)])
    turn = {"rotate": {"axis": axis.tolist(), "degrees": degrees, "about": centre.tolist()}}
    if rng.random() < 0.5:
        parts = [box(centre - half - wall, centre + half + wall)]
        parts.append(box(centre - half, centre + half, "vacuum"))
    else:
        inner, outer = np.array([0, 0, half[2]]), np.array([0, 0, half[2] + wall])
        parts = [rod(centre - outer, centre + outer, half[0] + wall)]
        parts.append(rod(centre - inner, centre + inner, half[0], "vacuum"))
    return [part | turn for part in parts]


@pytest.mark.parametrize("seed", range(24))
def test_the_joints_of_thin_walls_are_tight(daemon, seed):
    sources = [dipole((9.2, 8.7, 9.4), component) for component in ("Ex", "Ey", "Ez")]
    job = scene((18, 18, 18), sources, (1.3, 1.6, 1.2), 2e-10, boundary="pec")
    job["objects"] = thin_can(np.random.default_rng(seed))
    assert np.all(record(daemon, job)[1] == 0)


def test_the_pieces_of_a_helix_are_one_wire(daemon):
    """Each is shorter than a cell, and none is said to have vanished."""
    turns = np.linspace(0, 4 * np.pi, 97)
    points = np.transpose([8 + 4 * np.cos(turns), 8 + 4 * np.sin(turns), 3 + 0.7 * turns])
    job = scene((16, 16, 16), [dipole((8, 8, 8))], (2, 2, 2), 5e-10)
    job["objects"] = [rod(start, end, 0.1) for start, end in pairwise(points)]
    assert "object_vanished" not in {each["code"] for each in daemon.run(job)["warnings"]}
