"""Good conductors have the shape of pec, and their skin-effect loss."""

import numpy as np
import pytest
from closed_forms import C0
from scenes import MM, dipole, record, resonance, scene
from steady_forms import ETA0
from test_metal import ball, box, input_impedance, port, rod, walls_of

MU0 = ETA0 / C0
SIGMA = 5.8e7


def skin_depth(frequency, sigma=SIGMA):
    return 1 / np.sqrt(np.pi * frequency * MU0 * sigma)


def surface_resistance(frequency, sigma=SIGMA):
    return 1 / (sigma * skin_depth(frequency, sigma))


def quality(daemon, size, objects, frequency, component="Ez", sigma=1e6):
    """Of the mode near a frequency, from its decay."""
    middle, pulse = np.array(size) / 2, {"type": "ricker", "frequency": frequency}
    source = dipole(middle + np.sign(size) * (1.3, 0.8, -0.6), component, pulse)
    job = scene(size, [source], middle - np.sign(size) * (2.1, 1.4, -0.7), 80 / frequency)
    job |= {"boundary": "pec", "materials": {"metal": {"sigma": sigma}}, "objects": objects}
    job["monitors"][0]["components"] = [component]
    result = daemon.solve(job)["p"]
    t, trace = np.array(result["t"], float), np.array(result[component], float)
    found, third = resonance(t, trace, frequency), len(t) // 3
    turned = trace * np.exp(-2j * np.pi * found * t)
    early, late = (abs(turned[n : n + third] @ np.blackman(third)) for n in (third, 2 * third))
    return np.pi * found * (t[third] - t[0]) / np.log(early / late)


def box_q_error(daemon, size, objects, inside):
    a, b, d = inside * MM
    frequency = C0 / 2 * np.hypot(1 / a, 1 / b)
    walls = 1 / d + 2 * (a**3 + b**3) / (a * b * (a * a + b * b))
    objects = [
        each | {"material": "metal"} if each.get("material") == "pec" else each for each in objects
    ]
    return abs(quality(daemon, size, objects, frequency) * skin_depth(frequency, 1e6) * walls - 1)


LOW, HIGH = np.array([2.4, 1.9, 2.3]), np.array([17.6, 13.65, 9.7])


@pytest.mark.parametrize("way", ["thin", "mesh", "sheets"])
def test_the_q_of_a_box_of_thin_walls_between_the_planes(daemon, way):
    assert box_q_error(daemon, (20, 16, 12), walls_of(daemon, way, LOW, HIGH), HIGH - LOW) < 0.01


@pytest.mark.parametrize("degrees", [0, 20, 45])
@pytest.mark.parametrize("depths", [None, 0.5])
@pytest.mark.parametrize(("way", "tolerance"), [("mesh", 0.07), ("sheets", 0.2)])
def test_turned_flat_walls_have_their_thickness(daemon, way, tolerance, depths, degrees):
    """Where a sheet's slanted rim meets a wall, it has the extra loss of a free one."""
    low, high = np.array([7.4, 7.9, 2.3]), np.array([26.6, 26.15, 9.7])
    a, b, d = (high - low) * MM
    frequency = C0 / 2 * np.hypot(1 / a, 1 / b)
    depth = skin_depth(frequency, 1e6)
    exact = 1 / depth / (1 / d + 2 * (a**3 + b**3) / (a * b * (a * a + b * b)))
    keys = {"material": "metal", "rotate": {"axis": "z", "degrees": degrees, "about": [17, 17, 0]}}
    if depths:
        keys["thickness"] = depths * depth / MM
        exact /= ((1 + 1j) / np.tanh((1 + 1j) * depths)).real
    walls = [each | keys for each in walls_of(daemon, way, low, high)]
    assert quality(daemon, (34, 34, 12), walls, frequency) == pytest.approx(exact, rel=tolerance)


def test_the_q_of_a_box_in_a_block_converges(daemon):
    """The capacitance that keeps the time step adds loss, at 19 cells a wavelength and at 38."""
    errors = []
    for scale in 1, 2:
        size = scale * np.array([20.0, 16, 12])
        hollow = [box((0, 0, 0), size), box(scale * LOW, scale * HIGH, "vacuum")]
        errors.append(box_q_error(daemon, size, hollow, scale * (HIGH - LOW)))
    assert errors[1] < 0.015
    assert errors[0] < 4 * 0.015


def test_conductors_that_cover_pec_faces_have_their_loss(daemon):
    size = np.array([16.0, 12, 8])
    assert box_q_error(daemon, size, walls_of(daemon, "sheets", 0 * size, size), size) < 0.01


def test_a_plated_face_is_still_a_mirror(daemon):
    """To a port and a probe on it, and to a far field. Copper changes a monopole very little."""
    far = {"name": "far", "type": "far_field", "min": [2, 2, 0], "max": [14, 14, 10]}
    job = scene((16, 16, 12), [port((8, 8, 0), (8, 8, 1), "z", 1e10)], (11, 9, 0), 1e-9)
    job |= {"boundary": {"z-": "pec"}, "materials": {"metal": {"sigma": SIGMA}}}
    job["monitors"].append(far | {"frequencies": [1e10], "theta": [30, 80], "phi": [0]})
    found = []
    for floor in [], [box((0, 0, 0), (16, 16, 0), "metal", thickness=0.035)]:
        status = daemon.run(job | {"objects": [*floor, rod((8, 8, 1), (8, 8, 7), 0.1)]})
        assert not status["warnings"]
        peaks = [np.abs(daemon.result(status["id"], "p")[key]).max() for key in ("Ez", "Hy")]
        found.append([*peaks, *np.ravel(daemon.result(status["id"], "far")["gain"])])
    assert found[1] == pytest.approx(found[0], rel=0.005)
    assert 0 < found[1][-1] < found[0][-1]


@pytest.mark.parametrize(("wall", "tolerance"), [(20, 0.06), (0.2, 0.15)])
def test_the_q_of_a_sphere(daemon, wall, tolerance):
    """A staircase of its surface would lose half as much again."""
    radius, centre, x = 12.3, (14.3, 13.85, 14.45), 2.743707
    frequency = C0 * x / (2 * np.pi * radius * MM)
    hollow = [ball(centre, radius + wall, "metal"), ball(centre, radius, "vacuum")]
    exact = radius * MM / skin_depth(frequency, 1e6) * (1 - 2 / x**2)
    assert quality(daemon, (28, 28, 28), hollow, frequency) == pytest.approx(exact, rel=tolerance)


@pytest.mark.parametrize(("component", "root"), [("Ez", 2.404826), ("Hz", 1.841184)])
def test_the_q_of_a_circle(daemon, component, root):
    radius, centre = 10.3, (12.3, 11.85, 0)
    frequency = C0 * root / (2 * np.pi * radius * MM)
    hollow = [box((0, 0, 0), (24, 24, 0), "metal"), rod(centre, centre, radius, "vacuum")]
    exact = radius * MM / skin_depth(frequency, 1e6) * (1 - (component == "Hz") / root**2)
    got = quality(daemon, (24, 24, 0), hollow, frequency, component)
    assert got == pytest.approx(exact, rel=0.04)


FREQUENCIES = np.array([1e9, 3e9, 9e9])


def plate_resistance(daemon, plates, **material):
    """Of each of two plates that are 0.2 mm apart, from the loss of the line between them."""
    pulse = {"type": "pulse", "fmin": 5e8, "fmax": 1e10}
    flux = {"type": "flux", "frequencies": list(FREQUENCIES)}
    job = {
        "units": "mm",
        "grid": {"origin": [0, -0.3, 0], "size": [120, 0.8, 0], "cell": [0.5, 0.1, 1]},
        "boundary": {"y": "pmc"},
        "run": {"duration": 3e-9},
        "materials": {"metal": {"sigma": SIGMA} | material},
        "objects": plates,
        "sources": [dipole((5, 0.13, 0), "Ey", pulse)],
        "monitors": [
            flux | {"name": str(x), "min": [x, 0.03, 0], "max": [x, 0.23, 0]} for x in (15, 115)
        ],
    }
    results = daemon.solve(job)
    return np.log(np.divide(results["15"]["power"], results["115"]["power"])) * ETA0 * 0.2 / 200


def plates(drawn, **more):
    faces = (0.03 - drawn, 0.03), (0.23, 0.23 + drawn)
    return [box((0, low, 0), (120, high, 0), "metal", **more) for low, high in faces]


@pytest.mark.parametrize(
    "objects", [plates(0.3), plates(0.12), plates(0.035), plates(0, thickness=0.035), plates(0)]
)
def test_a_line_loses_as_the_root_of_the_frequency(daemon, objects):
    got = plate_resistance(daemon, objects)
    assert got == pytest.approx(surface_resistance(FREQUENCIES), rel=0.025)


@pytest.mark.parametrize("objects", [plates(0.001), plates(0, thickness=0.001)])
def test_a_foil_as_thin_as_its_skin_has_more_resistance(daemon, objects):
    gamma = (1 + 1j) / skin_depth(FREQUENCIES)
    exact = (gamma / SIGMA / np.tanh(gamma * 0.001 * MM)).real
    assert plate_resistance(daemon, objects) == pytest.approx(exact, rel=0.04)


def test_roughness_adds_hammerstads_loss(daemon):
    factor = 1 + 2 / np.pi * np.arctan(1.4 * (0.001 * MM / skin_depth(FREQUENCIES)) ** 2)
    got = plate_resistance(daemon, plates(0.3), roughness=0.001)
    assert got == pytest.approx(factor * surface_resistance(FREQUENCIES), rel=0.03)


@pytest.mark.parametrize("size", [(30, 0, 0), (30, 1, 0), (30, 1, 1)])
def test_a_resistive_sheet_passes_its_share(daemon, size):
    """A sheet of Z0 / 2 ohms a square passes half of the field."""
    job = scene(size, [dipole((5, 0, 0))], (25, 0, 0), 5e-10, cell=0.5)
    job["boundary"] = {"x": "cpml", "default": "periodic"}
    job["materials"] = {"film": {"sigma": 2 / ETA0 / (0.001 * MM)}}
    sheet = box((15, 0, 0), (15, 1, 1), "film", thickness=0.001)
    bare, behind = (record(daemon, job | {"objects": each})[1][2] for each in ([], [sheet]))
    assert np.abs(behind - bare / 2).max() < 0.005 * np.abs(bare).max()


def line_resistance(daemon, section, cell, objects, feed, frequency):
    """For each metre of a line along z. Two shorted stubs of it differ by that, but not by their
    feeds; each has R = r (l / cos^2 kl + tan kl / k) / 2."""
    lengths, found = np.array([10, 30]), []
    for length in lengths.tolist():
        job = {
            "grid": {"origin": [-section[0] / 2, -section[1] / 2, 0], "size": [*section, length]},
            "boundary": {"z-": "pmc", "default": "pec"},
            "run": {"duration": 8e-9},
            "materials": {"metal": {"sigma": SIGMA}},
            "objects": objects,
            "sources": [port(*feed, 1e9)],
        }
        job["grid"]["cell"] = [cell, cell, 2]
        found.append(input_impedance(daemon, job, [frequency])[0].real)
    k, metres = 2 * np.pi * frequency / C0, lengths * MM
    return (
        np.diff(found)[0]
        / np.diff(metres / np.cos(k * metres) ** 2 + np.tan(k * metres) / k)[0]
        * 2
    )


@pytest.mark.parametrize(("inner", "cell"), [(0.05, 0.25), (0.635, 0.125)])
def test_the_resistance_of_a_coaxial_line(daemon, inner, cell):
    """Its core is a wire in the first, and a body in the other."""
    ends, frequency = ((0, 0, -1), (0, 0, 31)), 3e8
    objects = [box((-3, -3, -1), (3, 3, 31), "metal"), rod(*ends, 2.05, "vacuum")]
    objects.append(rod(*ends, inner, "metal"))
    got = line_resistance(
        daemon, (4.5, 4.5), cell, objects, ((inner, 0, 0), (2.05, 0, 0), "x"), frequency
    )
    exact = surface_resistance(frequency) / (2 * np.pi * MM) * (1 / inner + 1 / 2.05)
    assert got == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize(
    ("width", "thickness"), [(0.9, 0.035), (1, 0.018), (0.7, 0.035), (0.9, 0.3)]
)
def test_a_striplines_loss_includes_its_rims(daemon, width, thickness):
    """Against Wheeler's incremental inductance, on Cohn's impedance of a thick strip."""

    def impedance(recess):
        gap, t = 1 + 2 * recess, thickness - 2 * recess
        x = 1 / (1 - t / gap)
        fringe = (2 * x * np.log(x + 1) - (x - 1) * np.log(x * x - 1)) / np.pi
        return ETA0 / 4 / ((width - 2 * recess) / gap * x + fringe)

    objects = [
        box((-3, -0.75, 0), (3, -0.5, 30), "metal"),
        box((-3, 0.5, 0), (3, 0.75, 30), "metal"),
        box((-width / 2, -thickness / 2, 0), (width / 2, thickness / 2, 30), "metal"),
    ]
    feed = (-width / 2, -0.5, 0), (width / 2, -thickness / 2, 0), "y"
    exact = surface_resistance(1e9) / ETA0 * (impedance(1e-6) - impedance(0)) / (1e-6 * MM)
    got = line_resistance(daemon, (4, 1.5), 0.125, objects, feed, 1e9)
    assert got == pytest.approx(exact, rel=0.08)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"max": [4, 4, 3], "material": "metal"}, "a thickness of its own"),
        ({"material": "glass"}, '"sigma"'),
        ({"material": "metal", "thickness": 0}, "greater than 0"),
    ],
)
def test_a_thickness_that_means_nothing_is_refused(daemon, keys, words):
    job = scene((6, 6, 6), [dipole((1, 1, 1))], (5, 5, 5), 1e-10)
    job["materials"] = {"metal": {"sigma": SIGMA}, "glass": {"eps": 4}}
    job["objects"] = [box((2, 2, 2), (4, 4, 2), thickness=0.035) | keys]
    error = daemon.post("/v1/validate", job).error(422)
    assert error["path"] == "/objects/0/thickness"
    assert words in error["message"]
