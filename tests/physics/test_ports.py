"""Lumped ports, mostly on a line of two plates, whose S-parameters are known exactly."""

import numpy as np
import pytest
from closed_forms import C0
from scenes import MM, RICKER, dipole, filled
from steady_forms import ETA0, permittivity

LENGTH, WIDTH, HEIGHT = 12, 4, 1
LINE_OHMS = ETA0 * HEIGHT / WIDTH
F = np.linspace(2e9, 12e9, 11)
S_MONITOR = {"name": "s", "type": "s_parameters", "frequencies": list(F)}
# The grid's dispersion, at 50 cells a wavelength.
TOLERANCE = 5e-3


def port(name, low, high, axis="z", driven=True, **more):
    drive = {"waveform": RICKER} if driven else {}
    return {"type": "port", "name": name, "min": low, "max": high, "axis": axis} | drive | more


def across(name, x, ohms=LINE_OHMS, **more):
    return port(name, [x, 0, 0], [x, WIDTH, HEIGHT], impedance=ohms, **more)


def line(ports, walls=None, **more):
    """Plates at both z faces. The other faces are open circuits, unless `walls` says otherwise."""
    return {
        "units": "mm",
        "grid": {"size": [LENGTH, WIDTH, HEIGHT], "cell": [0.5, 1, 0.5]},
        "boundary": {"default": "pmc", "z": "pec"} | (walls or {}),
        "run": {"steps": 20000, "decay": 1e-10},
        "sources": ports,
        "monitors": [S_MONITOR],
    } | more


def complex_array(result, name):
    return np.array(result[name + "_re"], float) + 1j * np.array(result[name + "_im"], float)


def s_matrix(daemon, job):
    status = daemon.run(job)
    assert status["warnings"] == []
    return complex_array(daemon.result(status["id"], "s"), "s")


def delay(length=LENGTH, eps=1):
    return np.exp(-2j * np.pi * F / C0 * np.sqrt(eps) * length * MM)


def exact_matrix(places, ohms, line_ohms=LINE_OHMS, eps=1):
    """Of ports across the line, from its impedance matrix with both ends open."""
    k = (2 * np.pi * F / C0 * np.sqrt(eps) * MM)[:, None, None]
    near, far = np.minimum.outer(places, places), np.maximum.outer(places, places)
    z = -1j * np.cos(k * near) * np.cos(k * (LENGTH - far)) / np.sin(k * LENGTH)
    z *= np.reshape(line_ohms / np.sqrt(eps), (-1, 1, 1)) / np.sqrt(np.outer(ohms, ohms))
    return (z - np.eye(len(ohms))) @ np.linalg.inv(z + np.eye(len(ohms)))


def worst(difference):
    return np.abs(difference).max()


def test_a_matched_load_takes_everything(daemon):
    job = line([across("in", 0), across("load", LENGTH, driven=False)])
    result = daemon.solve(job)["s"]
    s, zin = complex_array(result, "s"), complex_array(result, "zin")
    assert result["ports"] == ["in", "load"]
    assert worst(s[:, 0, 0]) < TOLERANCE and worst(s[:, 1, 0] - delay()) < TOLERANCE
    assert worst(zin[:, 0] / LINE_OHMS - 1) < TOLERANCE
    assert np.isnan(s[:, :, 1]).all() and np.isnan(zin[:, 1]).all()


@pytest.mark.parametrize(("end", "reflection"), [("pmc", 1), ("pec", -1)], ids=["open", "short"])
def test_an_open_or_shorted_line_returns_everything(daemon, end, reflection):
    s11 = s_matrix(daemon, line([across("in", 0)], {"x+": end}))[:, 0, 0]
    assert worst(np.abs(s11) - 1) < 1e-5 and worst(s11 - reflection * delay() ** 2) < TOLERANCE


@pytest.mark.parametrize("ohms", [1e-6, 10, 300, 1e9])
def test_a_load_of_any_impedance_reflects_its_share(daemon, ohms):
    job = line([across("in", 0), across("load", LENGTH, ohms, driven=False)])
    reflection = (ohms - LINE_OHMS) / (ohms + LINE_OHMS)
    assert worst(s_matrix(daemon, job)[:, 0, 0] - reflection * delay() ** 2) < TOLERANCE


def test_each_driven_port_gives_its_column_whatever_its_waveform(daemon):
    pulse = {"type": "pulse", "fmin": 1e9, "fmax": 1.4e10}
    ports = [across("a", 0, 50), across("b", 5, 200, waveform=pulse, amplitude=-7)]
    s = s_matrix(daemon, line([*ports, across("c", LENGTH, 75, amplitude=1e-3)]))
    assert worst(s - exact_matrix([0, 5, LENGTH], [50, 200, 75])) < TOLERANCE
    assert worst(s - s.transpose(0, 2, 1)) < 1e-5
    assert worst(s.conj().transpose(0, 2, 1) @ s - np.eye(3)) < 1e-5


@pytest.mark.slow
def test_the_error_falls_with_the_square_of_the_cell(daemon):
    def error(cell):
        job = line([across("a", 0, 50), across("b", 8, 200)])
        job["grid"]["cell"] = [cell, cell, cell / 2]
        return worst(s_matrix(daemon, job) - exact_matrix([0, 8], [50, 200]))

    errors = np.array([error(1), error(0.5), error(0.25)])
    orders = np.log2(errors[:-1] / errors[1:])
    assert np.all((orders > 1.8) & (orders < 2.2)), errors


DEBYE = {"eps": 1.2, "sigma": 0.05, "poles": [{"type": "debye", "delta_eps": 0.5, "tau": 2e-11}]}
UNEVEN = {"y": [0, 0.5, 1.3, 2.5, 4], "z": [0, 0.25, 0.6, 1]}


@pytest.mark.parametrize(
    "changes",
    [
        {"boundary": {"x": "pmc", "y": "periodic", "z": "pec"}},
        {"boundary": {"default": "pmc", "z": "periodic"}},
        {"grid": {"size": [LENGTH, WIDTH, HEIGHT], "cell": 0.5, "lines": UNEVEN}},
        {"grid": {"size": [LENGTH, WIDTH, HEIGHT], "auto": {"cells_per_wavelength": 50}}},
        filled(DEBYE),
    ],
    ids=["periodic across", "periodic along", "graded", "auto", "poles"],
)
def test_ports_with_other_features(daemon, changes):
    eps = permittivity(changes.get("materials", {}).get("medium", {}), F)
    s = s_matrix(daemon, line([across("a", 0, 50), across("b", 7, 120)]) | changes)
    assert worst(s - exact_matrix([0, 7], [50, 120], eps=eps)) < TOLERANCE


@pytest.mark.parametrize(("width", "height"), [(0, HEIGHT), (WIDTH, 0), (0, 0)])
def test_an_invariant_axis_counts_as_a_metre(daemon, width, height):
    line_ohms = ETA0 * (height * MM or 1) / (width * MM or 1)
    ohms = [line_ohms / 2, line_ohms * 1.5]
    ports = [
        port(name, [x, 0, 0], [x, width, height], impedance=impedance)
        for name, x, impedance in zip("ab", [0, 7], ohms, strict=True)
    ]
    job = line(ports, grid={"size": [LENGTH, width, height], "cell": 0.5})
    job["boundary"] = {"default": "pmc"} | ({"z": "pec"} if height else {})
    assert worst(s_matrix(daemon, job) - exact_matrix([0, 7], ohms, line_ohms)) < TOLERANCE


def test_half_the_voltage_drops_on_a_matched_line_and_monitors_follow_their_run(daemon):
    probe = {"type": "probe", "at": [3, 2, 0.5], "components": ["Ez"]}
    flux = {"type": "flux", "min": [6, 0, 0], "max": [6, WIDTH, HEIGHT], "frequencies": list(F)}
    job = line([across("a", 0, amplitude=2), across("b", LENGTH, amplitude=6)])
    job["monitors"] += [
        probe | {"name": "Ea"},
        probe | {"name": "Eb", "excitation": "b"},
        flux | {"name": "Pa", "excitation": "a"},
        flux | {"name": "Pb", "excitation": "b"},
    ]
    results = daemon.solve(job)
    for name, volts, way in (("a", 1, 3), ("b", 3, -9)):
        t, ez = np.array(results["E" + name]["t"]), np.array(results["E" + name]["Ez"])
        x = np.pi * (RICKER["frequency"] * (t - abs(way) * MM / C0) - np.sqrt(2))
        assert worst(ez * HEIGHT * MM / volts + (1 - 2 * x * x) * np.exp(-x * x)) < TOLERANCE
        power = np.sign(way) * volts**2 / (2 * LINE_OHMS)
        assert worst(np.array(results["P" + name]["power"]) / power - 1) < TOLERANCE


def test_without_s_parameters_ports_act_together(daemon):
    middle = {"name": "e", "type": "spectrum", "min": [6, 2, 0.5], "max": [6, 2, 0.5]}
    job = line([across("a", 0), across("b", LENGTH, amplitude=3)])
    result = daemon.solve(job | {"monitors": [middle | {"frequencies": list(F)}]})["e"]
    volts = -complex_array(result, "Ez").ravel() * HEIGHT * MM
    assert worst(volts / 2 - delay(6)) < TOLERANCE


def antennas(*ports, **more):
    """A plate and two posts over a ground plane, partly in a lossy block."""
    metal = {"shape": "box", "material": "pec"}
    return {
        "units": "mm",
        "grid": {"size": [12, 10, 8], "cell": 1},
        "boundary": {"z-": "pec", "default": {"type": "cpml", "layers": 6}},
        "run": {"steps": 20000, "decay": 1e-9},
        "materials": {"block": {"eps": [2, 3, 4], "sigma": 0.1}},
        "objects": [
            {"shape": "box", "material": "block", "min": [1, 1, 0], "max": [6.3, 8, 2.5]},
            metal | {"min": [2, 2, 2], "max": [6, 6, 2]},
            metal | {"min": [8, 4, 1], "max": [9, 5, 6]},
        ],
        "sources": list(ports),
        "monitors": [S_MONITOR],
    } | more


SHEET = port("sheet", [2, 3, 0], [2, 5, 2])
BOX = port("box", [8, 4, 0], [9, 5, 1], impedance=20)
WIRE = port("wire", [6, 4, 2], [8, 4, 2], "x", impedance=300)


@pytest.mark.slow
def test_antennas_are_reciprocal_and_passive(daemon):
    s = complex_array(daemon.solve(antennas(SHEET, BOX, WIRE))["s"], "s")
    assert np.abs(s[:, 0, 1]).max() > 0.1 and worst(s - s.transpose(0, 2, 1)) < 1e-5
    gains = np.linalg.svd(s, compute_uv=False)
    assert gains.max() < 1 and gains.min() < 0.9


@pytest.mark.parametrize(
    ("feed", "code", "words"),
    [
        (port("feed", [8, 4, 2], [8, 4, 4]), "port_shorted", "Leave a gap"),
        (port("feed", [2, 3, 0], [2, 5, 2], "y"), "port_shorted", '"axis"'),
        (port("feed", [2, 3, 0], [2, 5, 1]), "port_open", 'its "max" end'),
        (port("feed", [2.3, 3, 0], [2.3, 5, 2]), "port_moved", "x = 2.3 becomes 2 mm"),
    ],
    ids=["in metal", "wrong axis", "too short", "off the grid"],
)
def test_a_misplaced_port_is_named(daemon, feed, code, words):
    warnings = daemon.run(antennas(feed, run={"steps": 4}))["warnings"]
    (warning,) = [w for w in warnings if w["code"].startswith("port_")]
    assert (warning["code"], warning["path"]) == (code, "/sources/0")
    assert '"feed"' in warning["message"] and words in warning["message"]


def test_a_sine_is_warned_of(daemon):
    feed = across("in", 0, waveform={"type": "sine", "frequency": 7e9})
    job = line([feed], run={"steps": 999}, monitors=[S_MONITOR | {"frequencies": [7e9]}])
    (warning,) = daemon.post("/v1/validate", job).expect().json()["warnings"]
    assert warning["code"] == "cut_off" and '"pulse"' in warning["message"]


def test_a_result_that_is_not_passive_is_flagged(daemon):
    status = daemon.run(line([across("in", 0, 5)], {"x+": "pec"}, run={"steps": 600}))
    assert np.abs(complex_array(daemon.result(status["id"], "s"), "s")).max() > 1.005
    assert {"not_passive", "cut_off"} <= {w["code"] for w in status["warnings"]}


def test_a_job_reports_the_run_that_decayed_least(daemon):
    wall = {"shape": "box", "material": "pec", "min": [6, 0, 0], "max": [6, WIDTH, HEIGHT]}
    ports = [across("ringing", 0, 2e4), across("matched", LENGTH)]
    status = daemon.run(line(ports, objects=[wall], run={"steps": 2000, "decay": 1e-6}))
    assert 2000 < status["stats"]["steps"] < 4000
    assert status["stop_reason"] == "steps" and status["progress"]["decay"] > 1e-2


def test_the_touchstone_file_holds_the_matrix(daemon):
    status = daemon.run(line([across("a", 0, 75), across("b", 5, 75)]))
    text = daemon.get(f"/v1/jobs/{status['id']}/results/s?format=touchstone").expect().body.decode()
    assert "R 75" in text
    rows = np.loadtxt(text.splitlines(), comments=["!", "#"])
    s = (rows[:, 1::2] + 1j * rows[:, 2::2]).reshape(-1, 2, 2).transpose(0, 2, 1)
    assert np.allclose(rows[:, 0], F) and worst(s - exact_matrix([0, 5], [75, 75])) < TOLERANCE


FEED = across("feed", 0)
LOAD = across("load", 5, driven=False)
WATCH_LOAD = {"name": "p", "type": "probe", "at": [1, 1, 1], "excitation": "load"}


@pytest.mark.parametrize(
    ("job", "path", "words"),
    [
        (line([FEED | {"impedence": 75}]), "/sources/0/impedence", '"impedance"'),
        (line([FEED | {"R": 75}]), "/sources/0/R", "impedance"),
        (line([FEED | {"impedance": 0}]), "/sources/0/impedance", "0"),
        (line([FEED | {"axis": "x"}]), "/sources/0/axis", "no length"),
        (line([FEED, FEED]), "/sources/1/name", "its own"),
        (line([FEED, LOAD | {"amplitude": 2}]), "/sources/1/amplitude", '"waveform"'),
        (line([LOAD]), "/monitors/0", 'has a "waveform"'),
        (line([FEED | {"amplitude": 0}]), "/monitors/0", '"amplitude" is 0'),
        (line([FEED, dipole((1, 1, 0.5))]), "/monitors/0", "/sources/1"),
        (line([FEED, LOAD], monitors=[WATCH_LOAD]), "/monitors/0/excitation", "only a load"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_port_is_refused(daemon, job, path, words):
    error = daemon.post("/v1/validate", job).error(422)
    assert error["path"] == path and words in error["message"], error
