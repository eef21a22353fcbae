"""Spectra, flux and far fields against closed forms, and their refusals and warnings."""

import numpy as np
import pytest
from closed_forms import C0, COMPONENTS
from scenes import MM, RICKER, dipole, dipole_of, filled
from steady_forms import ETA0, dipole_power, far_field, sphere_basis, sphere_rcs

HERTZ = [5e9, 8e9]
ANGLES = {"theta": {"from": -180, "to": 180, "count": 25}, "phi": [0, 40, 90, 200]}


def job(size, sources, *monitors, duration=1e-9, **more):
    return {
        "units": "mm",
        "grid": {"size": list(size), "cell": 1},
        "boundary": {"type": "cpml", "layers": 8},
        "run": {"duration": duration},
        "sources": sources,
        "monitors": list(monitors),
    } | more


def monitor(kind, low, high, name=None, **more):
    keys = {"name": name or kind, "type": kind, "min": list(low), "max": list(high)}
    return keys | ({} if "wavelengths" in more else {"frequencies": HERTZ}) | more


def real(result, key):
    return np.array(result[key], float)


def phasor(result, key):
    return real(result, f"{key}_re") + 1j * real(result, f"{key}_im")


def codes(status):
    return [warning["code"] for warning in status["warnings"]]


def line(waveform=RICKER, **more):
    """A sheet of current in 1D, and the fields 20 mm from it."""
    keys = {key: more.pop(key) for key in ("frequencies", "wavelengths") if key in more}
    at = (30, 0, 0)
    source = dipole((10, 0, 0), "Ez", waveform)
    more.setdefault("boundary", {"type": "cpml", "layers": 30})
    return job((40, 0, 0), [source], monitor("spectrum", at, at, **keys), **more)


def sheet_field(result, dt):
    """That job's Ez as the grid itself carries it, with its dispersion."""
    half_phase = np.arcsin(MM / (C0 * dt) * np.sin(np.pi * real(result, "frequency") * dt))
    return -ETA0 / 2 * np.exp(-40j * half_phase) / np.cos(half_phase)


def sheet_error(daemon, document):
    status = daemon.run(document)
    result = daemon.result(status["id"], "spectrum")
    ratio = phasor(result, "Ez").ravel() / sheet_field(result, status["plan"]["dt"])
    return np.max(np.abs(ratio - 1)), status


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("turn", [1, 2])
def test_a_wave_has_377_ohms_and_carries_its_power_in_all_six_directions(daemon, axis, turn):
    along, e, h = np.eye(3)[axis], (axis + turn) % 3, (axis - turn) % 3
    places = {"below": 7.3 * along, "above": 31.75 * along}
    monitors = [
        monitor(kind, at, at, kind + side)
        for side, at in places.items()
        for kind in ("spectrum", "flux")
    ]
    results = daemon.solve(job(40 * along, [dipole(20 * along, COMPONENTS[e])], *monitors))
    for side, sign in (("below", -1), ("above", 1)):
        fields = results["spectrum" + side]
        impedance = phasor(fields, COMPONENTS[e]) / phasor(fields, COMPONENTS[3 + h])
        assert np.allclose(impedance, sign * (3 - 2 * turn) * ETA0, rtol=2e-3, atol=0)
        assert np.allclose(results["flux" + side]["power"], sign * ETA0 / 8, rtol=5e-3, atol=0)


def test_boxes_balance_wherever_their_faces_lie(daemon):
    lines = {"x": [0, 1.5, 2.7, 3.7, 4.5, 5.3, 6.2, 7.2, 8.4, 9.8, 11.3, 13, 14.5, 16]}
    sources = [dipole((5.2, 6.4, 5.7)), dipole((5.6, 5.5, 6.3), "Hx", amplitude=300)]
    low, high = np.array([1.9, 2.25, 1.5]), np.array([10.1, 11, 10.8])
    faces = []
    for axis, side in np.ndindex(3, 2):
        plane = [np.where(np.arange(3) == axis, (low, high)[side], end) for end in (low, high)]
        faces.append(monitor("flux", *plane, f"{axis}{side}"))
    document = job(
        (16, 14, 14),
        sources,
        monitor("flux", low, high, "between"),
        monitor("flux", (0, 0, 0), (16, 14, 14), "whole"),
        monitor("flux", (9.1, 1.3, 2.6), (14.2, 9.7, 12.5), "empty"),
        *faces,
        run={"duration": 1.2e-9, "precision": "double"},
    )
    document["grid"]["lines"] = lines
    power = {name: real(result, "power") for name, result in daemon.solve(document).items()}
    outward = [(2 * side - 1) * power[f"{axis}{side}"] for axis, side in np.ndindex(3, 2)]
    assert np.all(power["between"] > 0)
    assert np.allclose(sum(outward), power["between"], rtol=1e-12, atol=0)
    assert np.allclose(power["between"], power["whole"], rtol=1e-4, atol=0)
    assert np.all(np.abs(power["empty"]) < 1e-4 * power["whole"])


@pytest.mark.parametrize("sides", ["periodic", "pmc"])
def test_a_plane_counts_exactly_its_own_area(daemon, sides):
    sheet = {"type": "current", "min": [10, 0, 0], "max": [10, 4, 0]}
    document = job(
        (30, 4, 0),
        [sheet | {"component": "Ez", "amplitude": 4 * MM, "waveform": RICKER}],
        monitor("flux", (20.4, 0, 0), (20.4, 4, 0), "whole"),
        monitor("flux", (22, 0.3, 0), (22, 2.9, 0), "part"),
        monitor("flux", (5, 0, 0), (15.5, 4, 0), "box"),
        boundary={"x": "cpml", "y": sides},
    )
    whole, part, box = (real(result, "power") for result in daemon.solve(document).values())
    assert np.allclose(whole, 4 * MM * ETA0 / 8, rtol=5e-3, atol=0)
    assert np.allclose([part / 0.65, box / 2], whole, rtol=2e-4, atol=0)


@pytest.mark.parametrize("component", ["Ez", "Hx"])
@pytest.mark.parametrize("run", [{"steps": 371}, {"steps": 3000, "decay": 1e-8}])
def test_a_static_residue_does_not_spoil_the_spectra(daemon, component, run):
    def measured(waveform):
        source = dipole((6, 6.2, 5.7), component, waveform)
        boxes = [monitor(kind, (2, 2, 2), (10, 10, 10)) for kind in ("flux", "spectrum")]
        results = daemon.solve(job((12, 12, 12), [source], *boxes) | {"run": run})
        return real(results["flux"], "power"), phasor(results["spectrum"], component)

    power, field = measured({"type": "gaussian", "width": 3e-11})
    clean_power, clean_field = measured(RICKER)
    assert np.allclose(power, clean_power, rtol=0.01, atol=0)
    assert np.abs(field - clean_field).max() < 1e-3 * np.abs(clean_field).max()


def test_a_line_source_radiates_its_power_per_metre(daemon):
    document = job((20, 20, 0), [dipole((10, 9, 0))], monitor("flux", (3, 2.5, 0), (17.2, 16, 0)))
    power = daemon.solve(document)["flux"]["power"]
    assert np.allclose(power, dipole_power(HERTZ, 2), rtol=5e-3, atol=0)


def test_a_spectrum_gives_the_fields_on_the_lines_in_its_box(daemon):
    source = dipole((4, 5, 6), "Ey", amplitude=2e-3)
    box = monitor("spectrum", (14.5, 11, 13.4), (18, 12.2, 13.4), wavelengths=[50, 40])
    result = daemon.solve(job((20, 16, 16), [source], box))["spectrum"]
    assert result["dims"] == ["frequency", "z", "y", "x"]
    assert np.allclose(result["frequency"], [C0 / 0.05, C0 / 0.04])
    places = np.concatenate([result[axis] for axis in "xyz"]) / MM
    assert np.allclose(places, [15, 16, 17, 18, 11, 12, 13.4])
    got = np.array([phasor(result, component) for component in COMPONENTS])
    for j, i in np.ndindex(2, 4):
        point = np.array([result["x"][i], result["y"][j], result["z"][0]])
        exact = dipole_of(source).response(point, 2j * np.pi * real(result, "frequency"), {})
        for field in (slice(3), slice(3, 6)):
            error = np.abs(got[field, :, 0, j, i] - exact[field])
            assert error.max() < 0.015 * np.abs(exact[field]).max()


SQUARE = {"type": "samples", "dt": 2e-11, "values": [0, 0, 1, 1, 1, -1, -1, -1, 0, 0]}


@pytest.mark.parametrize(
    "waveform",
    [
        {"type": "ricker", "frequency": 1e9},
        {"type": "ricker", "frequency": 4e9},
        {"type": "gaussian", "width": 1e-10},
        {"type": "pulse", "fmin": 5e8, "fmax": 4e9},
        SQUARE,
    ],
    ids=lambda waveform: waveform["type"],
)
def test_sparse_sampling_does_not_alias(daemon, waveform):
    hertz = {"from": 6e8, "to": 2e9, "count": 15}
    document = line(waveform, frequencies=hertz, duration=6e-9)
    error, status = sheet_error(daemon, document)
    assert error < 5e-5
    assert codes(status) == []


def test_a_second_source_sets_the_sampling_too(daemon):
    document = line({"type": "ricker", "frequency": 1e9}, frequencies=[1e9], duration=6e-9)
    fast = {"type": "pulse", "fmin": 5e9, "fmax": 7e9}
    document["sources"].append(dipole((10, 0, 0), "Ez", fast, amplitude=10))
    assert sheet_error(daemon, document)[0] < 5e-5


def test_a_sine_gives_its_steady_state_and_nothing_else(daemon):
    sine = {"type": "sine", "frequency": 6e9}
    error, status = sheet_error(daemon, line(sine, frequencies=[6e9], duration=1.5e-9))
    assert error < 5e-5
    assert codes(status) == []
    status = daemon.run(line(sine, frequencies=[6e9, 7e9], duration=5e-10))
    assert codes(status) == ["weak_excitation", "cut_off"]
    assert np.isnan(phasor(daemon.result(status["id"], "spectrum"), "Ez").ravel()[1])


@pytest.mark.slow
def test_a_sum_keeps_its_accuracy_over_a_million_steps(daemon):
    narrow = {"type": "pulse", "fmin": 5.9988e9, "fmax": 6.0012e9}
    document = line(narrow, frequencies=[5.999e9, 6.001e9], run={"steps": 1_000_000})
    error, status = sheet_error(daemon, document)
    assert status["stats"]["steps"] == 1_000_000
    assert error < 5e-5


@pytest.mark.parametrize(
    ("changes", "code", "at_submission"),
    [
        ({"frequencies": [5e9, 2.2e10]}, "weak_excitation", True),
        ({"frequencies": [5e9, 1e8]}, "weak_excitation", False),
        ({"waveform": SQUARE, "frequencies": [6e9, 1 / 6e-11, 1e10]}, "weak_excitation", False),
        ({"waveform": RICKER | {"frequency": 3e10}, "frequencies": [4e10]}, "coarse_grid", True),
        ({"duration": 3e-10}, "cut_off", True),
        ({"boundary": "pec"}, "cut_off", False),
    ],
)
def test_a_doubtful_spectrum_is_warned_of_once(daemon, changes, code, at_submission):
    document = line(**changes)
    assert (code in codes(daemon.post("/v1/validate", document).expect().json())) == at_submission
    (warning,) = (each for each in daemon.run(document)["warnings"] if each["code"] == code)
    assert warning["path"] == "/monitors/0"
    assert '"spectrum"' in warning["message"]


def pattern_error(result, dipoles, visible=True, **medium):
    errors = []
    for f, hertz in enumerate(result["frequency"]):
        exact = visible * far_field(dipoles, hertz, result["theta"], result["phi"], **medium)
        got = np.array([phasor(result, key)[f] for key in ("Etheta", "Ephi")])
        errors.append(np.abs(got - exact).max() / np.abs(exact).max())
    return np.max(errors)


def test_a_dipole_has_its_pattern_and_power(daemon):
    source, low, high = dipole((7, 6, 7.5), amplitude=2e-3), (2, 2.4, 1.7), (12, 11.5, 12)
    monitors = monitor("far_field", low, high, **ANGLES), monitor("flux", low, high)
    status = daemon.run(job((14, 14, 14), [source], *monitors))
    far, flux = (daemon.result(status["id"], name) for name in ("far_field", "flux"))
    assert codes(status) == []
    assert far["dims"] == ["frequency", "theta", "phi"]
    assert pattern_error(far, [dipole_of(source)]) < 2e-3
    exact = 1.5 * np.sin(np.radians(far["theta"]))[:, None] ** 2
    assert np.allclose(real(far, "directivity"), exact, rtol=0, atol=1e-3)
    assert np.allclose(flux["power"], 4e-6 * dipole_power(HERTZ), rtol=5e-3, atol=0)
    assert all(np.isnan(real(far, key)).all() for key in ("gain", "realized_gain", "rcs"))


@pytest.mark.slow
def test_a_far_field_in_a_magnetic_dielectric_on_a_graded_grid(daemon):
    medium = {"eps": 2, "mu": 1.5}
    sources = [dipole((106, 7, 8), "Ex"), dipole((108, 6, 6), "Hy", amplitude=300)]
    far = monitor("far_field", (102, 2, 2), (112, 12, 12), **ANGLES)
    document = job((14, 14, 14), sources, far, **filled(medium))
    lines = {"y": [0, 1.3, 2.5, 3.6, 4.6, 5.5, 6.3, 7.1, 8, 9, 10.1, 11.3, 12.6, 14]}
    document["grid"] |= {"origin": [100, 0, 0], "lines": lines}
    result = daemon.solve(document)["far_field"]
    assert pattern_error(result, [dipole_of(source) for source in sources], **medium) < 0.015


@pytest.mark.slow
@pytest.mark.parametrize(("floor", "bottom"), [("pec", 0), ("pmc", 0), ("pec", 1.5)])
def test_walls_add_images_and_hide_what_is_behind_them(daemon, floor, bottom):
    sources = [dipole((6.5, 7, 5), "Ex"), dipole((7, 7, 4.5), "Ez")]
    far = monitor("far_field", (2, 2, bottom), (12, 12, 10), **ANGLES)
    boundary = {"z-": floor, "y+": "pmc", "default": "cpml"}
    result = daemon.solve(job((14, 12, 12), sources, far, boundary=boundary))["far_field"]
    dipoles = [dipole_of(source) for source in sources]
    for axis, plane, kind in ((2, 0, floor), (1, 12 * MM, "pmc")):
        dipoles += [each.image(axis, plane, kind) for each in dipoles]
    theta, phi = np.meshgrid(*(np.radians(result[key]) for key in ("theta", "phi")), indexing="ij")
    visible = (np.cos(theta) > -1e-9) & (np.sin(theta) * np.sin(phi) < 1e-9)
    assert pattern_error(result, dipoles, visible) < 3e-3


@pytest.mark.slow
def test_a_monopole_has_twice_a_dipoles_directivity_and_gains_by_its_port(daemon):
    port = {"type": "port", "name": "feed", "min": [7, 7, 0], "max": [7, 7, 1], "axis": "z"}
    document = job(
        (14, 14, 12),
        [port | {"waveform": RICKER}],
        monitor("far_field", (2, 2, 0), (12, 12, 10), theta=[90], phi=[30]),
        {"name": "s", "type": "s_parameters", "frequencies": HERTZ},
        boundary={"z-": "pec", "default": "cpml"},
        objects=[{"shape": "box", "min": [7, 7, 1], "max": [7, 7, 7], "material": "pec"}],
        duration=2e-9,
    )
    far, s = daemon.solve(document).values()
    directivity, gain, realized = (
        real(far, key).ravel() for key in ("directivity", "gain", "realized_gain")
    )
    assert 3 < directivity[0] < directivity[1] < 3.28
    assert np.allclose(gain, directivity, rtol=5e-3, atol=0)
    assert np.allclose(realized, gain * (1 - np.abs(phasor(s, "s").ravel()) ** 2), rtol=1e-3)


WAVE = {"type": "plane_wave", "min": [4] * 3, "max": [20] * 3, "waveform": RICKER, "amplitude": 3}
WAVE |= {"direction": [0, 0, 1], "polarization": [1, 0, 0]}
BALL = {"shape": "sphere", "center": [12.2, 11.9, 12.1], "radius": 6, "material": "glass"}
AROUND = (2, 2, 2), (22, 22, 22)


@pytest.mark.slow
def test_a_sphere_scatters_as_mie_says(daemon):
    theta = np.linspace(0, 180, 37)
    far, back, flux = daemon.solve(
        job(
            (24, 24, 24),
            [WAVE],
            monitor("far_field", *AROUND, theta=list(theta), phi=[0, 90]),
            monitor("far_field", *AROUND, "back", monostatic=True),
            monitor("flux", *AROUND),
            materials={"glass": {"eps": 2.5}},
            objects=[BALL],
        )
    ).values()
    assert (back["theta"], back["phi"]) == ([180], [0])
    assert np.allclose(real(back, "rcs").ravel(), real(far, "rcs")[:, -1, 0], rtol=1e-9, atol=0)
    for f, hertz in enumerate(HERTZ):
        exact = sphere_rcs(6 * MM, 2.5, hertz, theta)
        assert np.abs(real(far, "rcs")[f] - exact).max() < 0.03 * exact.max()
        total = np.sum(exact.mean(axis=1) * np.sin(np.radians(theta))) * np.radians(5) / 2
        assert flux["cross_section"][f] == pytest.approx(total, rel=0.03)


@pytest.mark.slow
def test_a_metal_sphere_in_a_dielectric_echoes_a_slanted_wave_as_mie_says(daemon):
    wave = {key: WAVE[key] for key in ("type", "min", "max", "waveform", "amplitude")}
    wave |= {"theta": 60, "phi": -130, "polarization": "phi"}
    back, forward, flux = daemon.solve(
        job(
            (24, 24, 24),
            [wave],
            monitor("far_field", *AROUND, "back", monostatic=True),
            monitor("far_field", *AROUND, theta=[120], phi=[50]),
            monitor("flux", *AROUND),
            objects=[BALL | {"material": "pec"}],
            **filled({"eps": 2}),
        )
    ).values()
    assert np.allclose(back["theta"] + back["phi"], [60, -130])
    exact = [sphere_rcs(6 * MM, None, hertz * np.sqrt(2), [180])[0, 0] for hertz in HERTZ]
    assert np.abs(real(back, "rcs").ravel() - exact).max() < 0.03 * max(exact)
    # The optical theorem. E is along -phi there.
    k = 2 * np.pi * np.sqrt(2) * np.array(HERTZ) / C0
    travel = sphere_basis([120], [50])[0, 0, 0]
    corner = np.where(travel > 0, 4, 20) * MM
    scattered = -phasor(forward, "Ephi").ravel() / 3 * np.exp(-1j * k * (travel @ corner))
    assert np.allclose(flux["cross_section"], -4 * np.pi / k * scattered.imag, rtol=0.02, atol=0)


def test_a_cross_section_in_1d_is_a_share_of_the_incident_power(daemon):
    wave = WAVE | {"min": [0, 0, 10], "max": [0, 0, 40]}
    half_space = {"shape": "box", "min": [0, 0, 20.3], "max": [0, 0, 40], "material": "dense"}
    planes = [monitor("flux", (0, 0, z), (0, 0, z), f"{z}") for z in (5, 15, 30)]
    materials = {"thin": {"eps": 2}, "dense": {"eps": 8}}
    document = job((0, 0, 40), [wave], *planes, objects=[half_space], duration=2e-9)
    document |= {"materials": materials, "background": "thin"}
    document["grid"]["cell"], document["boundary"]["layers"] = 0.2, 30
    shares = [result["cross_section"] for result in daemon.solve(document).values()]
    assert np.allclose(shares, np.array([[-1], [8], [8]]) / 9, rtol=0, atol=1e-3)


def test_no_cross_section_is_given_if_another_source_acts_with_the_wave(daemon):
    box = (1, 1, 1), (11, 11, 11)
    monitors = monitor("far_field", *box, theta=[90], phi=[0]), monitor("flux", *box)
    wave = WAVE | {"min": [3] * 3, "max": [9] * 3}
    load = {"type": "port", "name": "load", "min": [6, 6, 5], "max": [6, 6, 6], "axis": "z"}
    for other, known in ((load, True), (dipole((6, 6, 6)), False)):
        far, flux = daemon.solve(job((12,) * 3, [wave, other], *monitors, duration=1e-10)).values()
        assert np.isfinite(real(far, "directivity")).all() and np.isnan(real(far, "gain")).all()
        areas = np.concatenate([real(far, "rcs").ravel(), real(flux, "cross_section")])
        assert list(np.isfinite(areas)) == [known] * 4


@pytest.mark.slow
def test_each_excitation_has_its_own_pattern_and_loses_gain_to_the_other_port(daemon):
    ports = [
        {"type": "port", "name": name, "min": [x, 6, 0], "max": [x, 6, 1], "axis": "z"}
        | {"impedance": ohms, "amplitude": volts, "waveform": RICKER}
        for name, x, ohms, volts in (("a", 5, 50, 1), ("b", 7, 20, 3))
    ]
    wires = [
        {"shape": "box", "min": [x, 6, 1], "max": [x, 6, top], "material": "pec"}
        for x, top in ((5, 7), (7, 6))
    ]
    box = (2, 2, 0), (12, 10, 10)
    document = job(
        (14, 12, 12),
        ports,
        {"name": "s", "type": "s_parameters", "frequencies": HERTZ},
        monitor("far_field", *box, "far_a", theta=[90], phi=[0]),
        monitor("far_field", *box, "far_b", theta=[90], phi=[0], excitation="b"),
        monitor("flux", *box, "flux_a", excitation="a"),
        monitor("flux", *box, "flux_b", excitation="b"),
        boundary={"z-": "pec", "default": {"type": "cpml", "layers": 8}},
        objects=wires,
        duration=2e-9,
    )
    job_id = daemon.run(document)["id"]
    lost = np.abs(phasor(daemon.result(job_id, "s"), "s")) ** 2
    for j, port in enumerate(ports):
        far, flux = (daemon.result(job_id, f"{kind}_{port['name']}") for kind in ("far", "flux"))
        directivity, gain, realized = (
            real(far, key).ravel() for key in ("directivity", "gain", "realized_gain")
        )
        radiated = 1 - lost[:, :, j].sum(axis=1)
        available = port["amplitude"] ** 2 / (8 * port["impedance"])
        assert np.allclose(flux["power"], radiated * available, rtol=5e-3, atol=0)
        assert np.allclose(realized, directivity * radiated, rtol=5e-3, atol=0)
        assert np.allclose(gain, realized / (1 - lost[:, j, j]), rtol=1e-3, atol=0)
        assert gain[1] < 0.95 * directivity[1]
        # Intensity is realized gain times the available power over 4 pi.
        intensity = np.abs(phasor(far, "Etheta").ravel()) ** 2 / (2 * ETA0)
        assert np.allclose(4 * np.pi * intensity, realized * available, rtol=0.01, atol=0)


def antenna(*monitors, **more):
    monitors = monitors or [monitor("far_field", (2, 2, 2), (10, 10, 10), theta=[90], phi=[0])]
    return job((12, 12, 12), more.pop("sources", [dipole((6, 6, 6))]), *monitors, **more)


def slab(material):
    box = {"shape": "box", "min": [0, 0, 0], "max": [12, 12, 4], "material": "slab"}
    return {"materials": {"slab": material}, "objects": [box]}


BOX = (2, 2, 2), (10, 10, 10)
MANY = {"from": 0, "to": 180, "count": 10_000}
WIDE = {"from": 1e9, "to": 2e9, "count": 100_000}


@pytest.mark.parametrize(
    ("document", "code", "words"),
    [
        (antenna(boundary="periodic"), "not_supported", "periodic x"),
        (antenna(boundary={"y": "pec"}), "not_supported", "two walls"),
        (antenna(grid={"size": [12, 12, 0], "cell": 1}), "not_supported", "invariant z"),
        (antenna(sources=[dipole((6, 11, 6))]), "invalid_job", "y+ face"),
        (antenna(sources=[WAVE | {"min": [2] * 3, "max": [8] * 3}]), "invalid_job", "plane wave"),
        (antenna(**filled({"sigma": 0.1})), "invalid_job", "no loss"),
        (antenna(**filled({"eps": [1, 2, 2]})), "invalid_job", "isotropic"),
        (antenna(**slab({"eps": 3})), "invalid_job", "cuts through object 0"),
        (antenna(monitor("far_field", *BOX, monostatic=True)), "invalid_job", "plane wave"),
        (antenna(monitor("far_field", *BOX, theta=[0])), "invalid_job", '"phi"'),
        (antenna(monitor("far_field", *BOX, theta=MANY, phi=MANY)), "too_large", "directions"),
        (antenna(monitor("spectrum", (0, 0, 0), (12,) * 3, frequencies=WIDE)), "too_large", "sum"),
        (antenna(monitor("flux", (2, 2, 2), (2, 2, 9))), "invalid_job", "2 axes"),
        (antenna(monitor("flux", (2, 2, 2), (2, 9, 13))), "invalid_job", "outside the domain"),
        (antenna(monitor("flux", *BOX, frequencies=[])), "invalid_job", "one or more"),
        (antenna(monitor("flux", *BOX, frequencies=[0])), "invalid_job", "0"),
        (antenna(monitor("flux", *BOX, frequencies=WIDE | {"count": 1})), "invalid_job", "both"),
        (antenna(monitor("flux", *BOX, wavelengths=[9], frequencies=[1])), "invalid_job", "one"),
    ],
)
def test_a_monitor_without_meaning_is_refused(daemon, document, code, words):
    error = daemon.post("/v1/validate", document).error(422)
    assert error["code"] == code
    assert error["path"].startswith("/monitors/0")
    assert words in error["message"]


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"objects": [BALL | {"center": [6, 6, 9], "radius": 2}]}, "far_field_medium"),
        ({"objects": [BALL | {"center": [0, 0, 0], "radius": 1.5}]}, "far_field_incomplete"),
        ({"sources": [dipole((6, 9.5, 6))]}, "far_field_close"),
    ],
)
def test_a_doubtful_box_is_warned_of(daemon, changes, code):
    document = antenna(materials={"glass": {"eps": 2}}, run={"steps": 2}, **changes)
    assert code in codes(daemon.run(document))


def test_a_scatterer_in_fine_cells_keeps_its_echo_through_coarse_ones(daemon):
    half = [0, 0.5, 1, 1.5, 2, 2.5, 3.2, 4.2, 5.5, 7.2, 9.2, 11.2, 13.2, 15.2]
    lines = [-x for x in half[:0:-1]] + half
    wave = WAVE | {"min": [-9.2] * 3, "max": [9.2] * 3}
    far = monitor("far_field", [-13.2] * 3, [13.2] * 3, theta=[0, 90, 180], phi=[90])
    ball = {"shape": "sphere", "center": [0, 0, 0], "radius": 2, "material": "foam"}
    document = job([30.4] * 3, [wave], far, objects=[ball], materials={"foam": {"eps": 1.2}})
    document["grid"] = {
        "origin": [-15.2] * 3,
        "size": [30.4] * 3,
        "lines": dict.fromkeys("xyz", lines),
    }
    rcs = real(daemon.solve(document)["far_field"], "rcs")[:, :, 0]
    exact = np.array([sphere_rcs(2 * MM, 1.2, hertz, [0, 90, 180])[:, 1] for hertz in HERTZ])
    assert np.abs(rcs / exact - 1).max() < 0.012
