"""Plane waves: the stated field inside the box, and nothing outside it."""

import io
import re

import numpy as np
import pytest
from closed_forms import C0, COMPONENTS, MU0
from scenes import MM, RICKER, filled, scene
from steady_forms import ETA0, permittivity, sphere_basis

FREQUENCY = C0 / (20 * MM)  # 20 cells a wavelength
OMEGA = 2 * np.pi * FREQUENCY
PULSE = {"type": "ricker", "frequency": 0.8 * FREQUENCY}
DEBYE = {"eps": 1.5, "poles": [{"type": "debye", "delta_eps": 1, "tau": 2e-11}]}
slow = pytest.mark.slow


def lit(size, direction, polarization, low=None, high=None, **more):
    """An empty box, which by default clears the domain's faces by three cells."""
    wave = {
        "type": "plane_wave",
        "min": low or [3 if extent else 0 for extent in size],
        "max": high or [max(extent - 3, 0) for extent in size],
        "direction": list(direction),
        "polarization": polarization,
        "waveform": PULSE,
    }
    return {
        "units": "mm",
        "grid": {"size": list(size), "cell": 1},
        "boundary": {"type": "cpml", "layers": 4},
        "run": {"duration": 3 / PULSE["frequency"] + 1.3 * np.linalg.norm(size) * MM / C0},
        "sources": [wave],
        "monitors": [{"name": "all", "type": "spectrum", "frequencies": [FREQUENCY]}],
    } | more


def with_wave(job, **changes):
    wave = {key: value for key, value in (job["sources"][0] | changes).items() if value is not None}
    return job | {"sources": [wave]}


def longer(job, factor):
    return job | {"run": {"duration": factor * job["run"]["duration"]}}


def steady_fields(daemon, job):
    """The grid's nodes in mm as [point][xyz], and E and eta0 H on them as [point][component]."""
    status = daemon.run(job)
    rows = daemon.get(f"/v1/jobs/{status['id']}/results/all?format=npy").expect().body
    table = np.load(io.BytesIO(rows)).ravel()
    fields = np.stack([table[c] * (ETA0 if c[0] == "H" else 1) for c in COMPONENTS], axis=-1)
    return np.stack([table[axis] for axis in "xyz"], axis=-1) / MM, fields


def depth(job, points):
    """How far points lie inside the box's injecting faces, in mm; negative outside."""
    wave, size = job["sources"][0], np.array(job["grid"]["size"])
    low = np.where(np.array(wave["min"]) > 0, wave["min"], -np.inf)
    high = np.where(np.array(wave["max"]) < size, wave["max"], np.inf)
    return np.minimum(points - low, high - points).min(axis=1)


def exact_wave(wave, points, medium=None):
    mu = (medium or {}).get("mu", 1) + (medium or {}).get("sigma_m", 0) / (1j * OMEGA * MU0)
    index = np.sqrt(permittivity(medium or {}, np.array([FREQUENCY])) * mu)
    direction = np.array(wave["direction"]) / np.linalg.norm(wave["direction"])
    e = np.array(wave["polarization"]) / np.linalg.norm(wave["polarization"])
    corner = np.where(direction < 0, wave["max"], wave["min"])
    phase = OMEGA * index / C0 * MM * (points - corner) @ direction
    vectors = np.concatenate([e, index / mu * np.cross(direction, e)])
    return wave.get("amplitude", 1) * np.outer(np.exp(-1j * phase), vectors)


def leak_and_error(daemon, job, exact=None):
    """The largest field outside the box in dB, and the largest error inside it."""
    points, fields = steady_fields(daemon, job)
    medium = job.get("materials", {}).get("medium")
    wanted = exact(points) if exact else sum(exact_wave(s, points, medium) for s in job["sources"])
    inside, outside = depth(job, points) > 0.9, depth(job, points) < -0.9
    peak = np.abs(wanted[inside]).max()
    leak = np.linalg.norm(fields[outside], axis=1).max() / peak
    return 20 * np.log10(leak + 1e-20), np.abs(fields - wanted)[inside].max() / peak


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("sign", [1, -1])
def test_along_an_axis_only_rounding_leaks(daemon, axis, sign):
    direction, polarization = np.roll([sign, 0, 0], axis), np.roll([0, 1, -2], axis)
    job = lit((12, 11, 10), direction.tolist(), polarization.tolist())
    leak, error = leak_and_error(daemon, with_wave(job, amplitude=-3))
    assert leak < -110 and error < 0.02


@pytest.mark.parametrize(
    ("direction", "polarization", "cell"),
    [
        ((1, -2, 3), [1, 2, 1], 1),
        pytest.param((-1, -1, -1), [1, -1, 0], 1, marks=slow),
        pytest.param((0, 3, -1), [2, 1, 3], 1, marks=slow),
        pytest.param((50, 1, -2), [0, 2, 1], 1, marks=slow),
        pytest.param((-3, 2, 1), [1, 1, 1], [1, 0.5, 0.75], marks=slow),
    ],
)
def test_obliquely_at_20_cells_a_wavelength_it_leaks_below_60_db(
    daemon, direction, polarization, cell
):
    job = lit((27, 24, 21), direction, polarization)
    job["grid"]["cell"] = cell
    leak, error = leak_and_error(daemon, job)
    assert leak < -60 and error < 0.03


@slow
@pytest.mark.parametrize("degrees", [3, 22.5, 135, 290])
@pytest.mark.parametrize("polarization", ["theta", "phi"])
def test_nor_does_a_box_of_six_wavelengths_leak(daemon, degrees, polarization):
    job = lit((126, 106, 0), (1, 0, 0), polarization)
    outward, south, east = sphere_basis([90], [degrees])[:, 0, 0].round(12)
    vectors = {"direction": -outward, "polarization": south if polarization == "theta" else east}
    leak, error = leak_and_error(
        daemon,
        with_wave(job, direction=None, theta=90, phi=degrees),
        lambda points: exact_wave(job["sources"][0] | vectors, points),
    )
    assert leak < -60 and error < 0.1  # the grid's own dispersion


@slow
def test_the_error_falls_with_the_square_of_the_cell(daemon):
    def error(cell):
        job = lit((30, 24, 0), (2, -1, 0), [1, 2, 2], [3.1, 3.2, 0], [26.9, 20.8, 0])
        job["grid"]["cell"] = cell
        return leak_and_error(daemon, job)[1]

    errors = np.array([error(1), error(0.5), error(0.25)])
    orders = np.log2(errors[:-1] / errors[1:])
    assert np.all((orders > 1.8) & (orders < 2.2)), errors


@pytest.mark.parametrize(
    ("medium", "direction"),
    [
        ({"eps": 2.25}, (2, -1, 0)),
        ({"eps": 2, "sigma": 0.1}, (2, -1, 0)),
        ({"eps": 2, "poles": [DEBYE["poles"][0] | {"delta_eps": 0.1}]}, (-1, 3, 0)),
        ({"eps": 2, "sigma": 1}, (0, -1, 0)),
        ({"mu": 2, "sigma_m": 5e4}, (-1, 0, 0)),
        (DEBYE, (1, 0, 0)),
    ],
    ids=["glass", "oblique lossy", "oblique debye", "lossy", "magnetic", "debye"],
)
def test_it_travels_in_the_background(daemon, medium, direction):
    job = lit((20, 18, 0), direction, [0, 0, 1], **filled(medium))
    job["grid"]["cell"] = 0.5
    leak, error = leak_and_error(daemon, longer(job, 2))
    assert leak < -60 and error < 0.03


def graded(length, cells):
    """Lines with cells of 1 mm in the outer 3 mm, and uneven ones between."""
    u = np.linspace(0, 1, cells + 1)
    inner = 3 + (length - 6) * (u + 0.08 * np.sin(2 * np.pi * u))
    return [0, 1, 2, *inner, length - 2, length - 1, length]


def test_along_an_axis_graded_cells_do_not_leak(daemon):
    job = lit((26, 22, 0), (-1, 0, 0), [0, 1, 1])
    job["grid"]["lines"] = {"x": graded(26, 30), "y": graded(22, 24)}
    leak, error = leak_and_error(daemon, job)
    assert leak < -110 and error < 0.03


def test_obliquely_graded_cells_leak_no_more_than_the_warning_says(daemon):
    job = lit((26, 22, 0), (-2, 1, 0), [1, 2, 2])
    job["grid"]["lines"] = {"x": graded(26, 30), "y": graded(22, 24)}
    (warning,) = daemon.post("/v1/validate", job).expect().json()["warnings"]
    assert warning["code"] == "plane_wave_leak"
    leak, error = leak_and_error(daemon, job)
    assert leak < float(re.search(r"(-\d+) dB", warning["message"])[1]) + 3 and error < 0.03


@pytest.mark.parametrize(
    ("sides", "limit"),
    [({"x": "periodic", "y": "periodic"}, -110), ({"x": "pec", "y": "pmc"}, -110), ({}, -60)],
    ids=["periodic", "walls", "cpml"],
)
def test_a_box_may_span_the_domain(daemon, sides, limit):
    boundary = sides | {"default": {"type": "cpml", "layers": 8}}
    job = lit((3, 4, 16), (0, 0, -1), [1, 0, 0], [0, 0, 0], [3, 4, 12], boundary=boundary)
    leak, error = leak_and_error(daemon, job)
    assert leak < limit and error < 0.03


@pytest.mark.parametrize("direction", [(0, -1, 0), (1, -2, 0)])
@pytest.mark.parametrize(("wall", "turn"), [("pec", -1), ("pmc", 1)])
def test_a_box_on_a_wall_holds_the_reflection_too(daemon, wall, turn, direction):
    boundary = {"y-": wall, "default": {"type": "cpml", "layers": 4}}
    polarization = [-direction[1], direction[0], 1]
    job = lit((20, 14, 0), direction, polarization, [3, 0, 0], boundary=boundary)

    def standing(points):
        image = exact_wave(job["sources"][0], points * [1, -1, 1])
        return exact_wave(job["sources"][0], points) + turn * image * [1, -1, 1, -1, 1, -1]

    leak, error = leak_and_error(daemon, longer(job, 1.3), standing)
    assert leak < -60 and error < 0.03


def test_an_oblique_wave_may_leave_through_the_cpml(daemon):
    job = lit((24, 20, 0), (2, 1, 0), [-1, 2, 2], high=[24, 20, 0], boundary="cpml")
    leak, error = leak_and_error(daemon, job)
    assert leak < -40 and error < 0.03


def test_two_waves_act_together(daemon):
    job = lit((20, 18, 0), (1, 2, 0), [0, 0, 1])
    job["sources"] += with_wave(job, direction=[-1, 0, 0], amplitude=0.5)["sources"]
    leak, error = leak_and_error(daemon, job)
    assert leak < -60 and error < 0.03


BASE = lit((12, 12, 12), (0, 0, 1), [1, 0, 0])
OBLIQUE = with_wave(BASE, direction=[0, 1, 1])
BAR = {"name": "bar", "shape": "box", "material": "pec", "min": [5, 5, 5], "max": [7, 7, 10]}


@pytest.mark.parametrize(
    ("job", "path", "words"),
    [
        (with_wave(BASE, polarization=[1, 0, 0.1]), "/polarization", "not transverse"),
        (with_wave(BASE, direction=[0, 0, 0]), "/direction", "has no length"),
        (with_wave(BASE, theta=10, phi=0), "/direction", "only one or the other"),
        (with_wave(BASE, max=[9, 9, 3]), "/max", "fills a box"),
        (with_wave(BASE, max=[9, 9, 13]), "/max", "outside the domain"),
        (OBLIQUE | {"boundary": {"y": "periodic"}}, "/direction", "periodic y faces"),
        (with_wave(BASE, min=[0, 3, 3]) | {"boundary": {"x": "periodic"}}, "", "only one of"),
        (lit((12, 12, 0), (1, 0, 1), [0, 1, 0]), "/direction", "invariant"),
        (BASE | filled({"eps": [1, 2, 3]}), "", "anisotropic"),
        (BASE | filled({"eps": 1e11}), "", "hardly moves"),
        (OBLIQUE | filled(DEBYE), "", "would distort the waveform"),
        (BASE | {"objects": [BAR]}, "", '("bar"), of the material "pec", lies on'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wave_without_meaning_is_refused(daemon, job, path, words):
    error = daemon.post("/v1/validate", job).error(422)
    assert error["path"].startswith("/sources/0" + path) and words in error["message"], error


def test_material_on_a_face_that_only_the_cells_show_fails_the_job(daemon):
    # A later object of the background might hide the bar, so only the cells can tell.
    notch = BAR | {"material": "vacuum", "max": [6, 7, 10]}
    job = BASE | {"objects": [BAR, notch]}
    status = daemon.wait(daemon.submit(job))
    assert (status["state"], status["error"]["path"]) == ("failed", "/sources/0")
    assert "another material" in status["error"]["message"]


@pytest.mark.parametrize(
    ("job", "code"),
    [
        (with_wave(BASE, min=[3, 3, 0]), "plane_wave_blocked"),
        (with_wave(OBLIQUE, max=[9, 9, 12]), "plane_wave_leak"),
        (BASE | {"boundary": {"z+": "pec"}}, "plane_wave_wall"),
        (with_wave(BASE, min=[3, 0, 3]) | {"boundary": {"y-": "pec"}}, "plane_wave_wall"),
        (with_wave(BASE, min=[3, 0, 3], polarization=[1, 1, 0]), "plane_wave_leak"),
    ],
    ids=["no way in", "oblique in CPML", "ends before a wall", "E along pec", "E askew to CPML"],
)
def test_a_doubtful_wave_is_warned_of(daemon, job, code):
    warnings = daemon.post("/v1/validate", job).expect().json()["warnings"]
    assert [(w["code"], w["path"]) for w in warnings] == [(code, "/sources/0")]


@pytest.mark.parametrize(
    ("polarization", "warned"), [([0, 0, 1], False), ([0, 1, 0], False), ([0, 1, 1], True)]
)
def test_a_long_way_beside_the_cpml_leaks_only_if_warned_of(daemon, polarization, warned):
    job = lit((200, 10, 0), (1, 0, 0), polarization, [3, 0, 0], [197, 10, 0])
    warnings = daemon.post("/v1/validate", job).expect().json()["warnings"]
    assert {w["code"] for w in warnings} == ({"plane_wave_leak"} if warned else set())
    job["run"] = {"duration": 1.2e-9}
    job["monitors"] = [{"name": "p", "type": "probe", "at": [199, 5, 0]}]
    behind = daemon.solve(job)["p"]
    leak = np.abs([behind["Ey"], behind["Ez"]]).max() / job["sources"][0].get("amplitude", 1)
    assert leak > 0.01 if warned else leak < 1e-5


def test_an_object_outside_the_box_is_named(daemon):
    job = BASE | {"objects": [BAR | {"min": [2, 2, 10], "max": [10, 10, 10]}]}
    (warning,) = daemon.post("/v1/validate", job).expect().json()["warnings"]
    assert (warning["code"], warning["path"]) == ("plane_wave_misses", "/objects/0")
    assert '"bar"' in warning["message"]


@pytest.mark.parametrize(
    ("low", "high", "mixed"),
    [
        ((2, 2, 2), (10, 10, 10), False),
        ((4, 4, 4), (8, 8, 8), False),
        ((0, 0, 2), (12, 12, 2), False),
        ((3, 3, 6), (9, 9, 6), False),
        ((3, 3, 3), (9, 9, 9), True),
        ((2, 2, 2), (10, 10, 9.5), True),
        ((2, 2, 6), (10, 10, 10), True),
        ((0, 0, 6), (12, 12, 6), True),
        ((4, 4, 3.5), (8, 8, 3.5), True),
    ],
)
def test_a_flux_that_mixes_total_and_scattered_field_is_named(daemon, low, high, mixed):
    flux = {"name": "f", "type": "flux", "min": low, "max": high, "frequencies": [7e9]}
    warnings = daemon.post("/v1/validate", BASE | {"monitors": [flux]}).expect().json()["warnings"]
    assert [(w["code"], w["path"]) for w in warnings] == [("flux_mixed", "/monitors/0")] * mixed


@pytest.mark.parametrize("background", [{}, {"eps": 4}, {"eps": 2, "mu": 2}], ids=str)
@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("size", [(0, 0, 30), (2, 0, 30), (2, 3, 30)], ids=["1d", "2d", "3d"])
def test_an_empty_cell_transmits_all_of_the_wave(daemon, size, graded, background):
    """At 11 cells a wavelength, the grid's wave carries 4% less than its E stands for."""
    wave = {"type": "plane_wave", "min": [0, 0, 0], "max": [*size[:2], 26], "amplitude": 3}
    wave |= {"direction": [0, 0, -1], "polarization": [0.6, 0.8, 0], "waveform": RICKER}
    plane = {"name": "t", "type": "flux", "min": [0, 0, 7.3], "max": [*size[:2], 7.3]}
    job = scene(size, [wave], (0, 0, 0), 2e-9, **filled(background))
    job["monitors"] = [plane | {"frequencies": [3e9, 9e9, 1.35e10]}]
    job["boundary"] = {axis: "periodic" for axis, length in zip("xy", size, strict=False) if length}
    if graded:
        job["grid"]["lines"] = {
            "z": [*range(6), 5.7, *np.arange(6.2, 12, 0.4), 12.4, *range(13, 31)]
        }
    back = plane | {"name": "r", "min": [0, 0, 28], "max": [*size[:2], 28]}
    job["monitors"] += [job["monitors"][0] | back]
    through, reflected = daemon.solve(job).values()
    area = np.prod([length * MM for length in size[:2] if length])
    admittance = np.sqrt(background.get("eps", 1) / background.get("mu", 1)) / ETA0
    # Graded cells reflect a little.
    assert np.max(reflected["cross_section"]) < (1e-3 if graded else 1e-8) * area
    for key, whole in (("cross_section", area), ("power", area * 4.5 * admittance)):
        assert np.allclose(np.subtract(reflected[key], through[key]), whole, rtol=1e-4, atol=0)


def test_a_dense_film_on_the_auto_grid_reflects_all_that_it_does_not_pass(daemon):
    wave = {"type": "plane_wave", "min": [0, 0, 10], "max": [0, 0, 60], "waveform": RICKER}
    wave |= {"direction": [0, 0, 1], "polarization": [1, 0, 0]}
    film = {"shape": "box", "min": [0, 0, 25], "max": [0, 0, 32], "material": "dense"}
    job = scene((0, 0, 60), [wave], (0, 0, 0), 1e-8, objects=[film], boundary="cpml")
    job |= {"grid": {"size": [0, 0, 60], "auto": {}}, "materials": {"dense": {"eps": 12}}}
    around = {"name": "both", "type": "flux", "min": [0, 0, 4], "max": [0, 0, 50]}
    job["monitors"] = [around | {"frequencies": {"from": 4e9, "to": 1.4e10, "count": 11}}]
    assert np.allclose(daemon.solve(job)["both"]["cross_section"], 1, rtol=2e-4, atol=0)
