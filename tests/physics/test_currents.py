"""Line, sheet and volume currents, and the times at which sources and monitors are sampled."""

import itertools

import numpy as np
import pytest
from closed_forms import C0, Dipole, traces, waveform
from scenes import MM, RICKER, dipole, mismatch, record, scene
from steady_forms import ETA0

SIZE, PROBE = (18, 16, 14), (14.4, 12.1, 10.7)


def current(low, high, component, **more):
    corners = {"min": list(low), "max": list(high)}
    return {"type": "current", "component": component, "waveform": RICKER} | corners | more


def dipoles_of(source):
    """The current as dipoles at Gauss's points."""
    nodes, weights = np.polynomial.legendre.leggauss(4)
    axes = [
        list(zip(low + (high - low) * (nodes + 1) / 2, weights / 2, strict=True))
        if high > low
        else [(low, 1)]
        for low, high in zip(source["min"], source["max"], strict=True)
    ]
    kind, axis = source["component"]
    moment = source["amplitude"] * np.eye(3)["xyz".index(axis)]
    points = np.array(list(itertools.product(*axes)))
    return [Dipole(p[:, 0] * MM, moment * p[:, 1].prod(), magnetic=kind == "H") for p in points]


@pytest.mark.parametrize(
    ("high", "component"),
    [
        ((2.3, 2.6, 8.9), "Ez"),
        pytest.param((8.1, 2.6, 2.2), "Hy", marks=pytest.mark.slow),
        pytest.param((7, 6.2, 2.2), "Ex", marks=pytest.mark.slow),
        pytest.param((6.4, 5.5, 2.2), "Ez", marks=pytest.mark.slow),
        ((6.4, 5.5, 4.75), "Hx"),
    ],
    ids=["line", "magnetic line", "sheet", "across a sheet", "magnetic volume"],
)
def test_a_current_radiates_as_the_mean_of_its_dipoles(daemon, high, component):
    source = current((2.3, 2.6, 2.2), high, component, amplitude=-0.3)
    t, fields = record(daemon, scene(SIZE, [source], PROBE, 5e-10))
    exact = traces(dipoles_of(source), RICKER, np.array(PROBE) * MM, t, {})
    assert mismatch(fields, exact) < 0.02


def test_a_current_of_no_extent_is_a_dipole(daemon):
    def fields(source):
        return record(daemon, scene((9, 8, 0), [source], (7, 6, 0), 4e-10))[1]

    at = (2.3, 2.6, 0)
    assert mismatch(fields(current(at, at, "Ey")), fields(dipole(at, "Ey"))) == 0


@pytest.mark.parametrize(
    "sides", [{"x": "periodic", "y": "periodic"}, {"x": "pec", "y": "pmc"}], ids=str
)
def test_a_sheet_across_uneven_cells_sends_a_plane_wave(daemon, sides):
    sheet = current((0, 0, 4.2), (3, 2, 4.2), "Ex", amplitude=6 * MM**2)
    job = scene((3, 2, 12), [sheet], (0.3, 1.9, 9.5), 5e-10, 0.5, boundary=sides)
    job["grid"]["lines"] = {"x": [0, 0.5, 1.3, 2.3, 3], "y": [0, 0.6, 1.5, 2]}
    t, fields = record(daemon, job)
    wave = -waveform(RICKER, t - 5.3 * MM / C0) / 2
    assert mismatch(fields, np.outer([ETA0, 0, 0, 0, 1, 0], wave)) < 3e-3


@pytest.mark.parametrize("component", ["Ex", "Hy"])
def test_sources_probes_and_spectra_agree_on_the_time_to_a_hundredth_of_a_step(daemon, component):
    f, at = np.array([3e9, 7e9]), [0, 0, 30.4]
    job = scene((0, 0, 40), [dipole((0, 0, 10.3), component)], at, 7e-10, boundary="cpml")
    job["monitors"] += [
        {"name": "f", "type": "spectrum", "min": at, "max": at, "frequencies": list(f)}
    ]
    results = daemon.solve(job)
    t = np.array(results["p"]["t"])
    transform = np.exp(-2j * np.pi * np.outer(f, t))
    exact = -np.exp(-2j * np.pi * f * 20.1 * MM / C0)
    for name in ("Ex", "Hy"):
        probed = transform @ results["p"][name] / (transform @ waveform(RICKER, t))
        summed = np.ravel(results["f"][name + "_re"]) + 1j * np.ravel(results["f"][name + "_im"])
        steps_late = -np.angle(np.array([probed, summed]) / exact) / (2 * np.pi * f * t[1])
        assert np.abs(steps_late).max() < 0.01


@pytest.mark.parametrize(
    ("spec", "leaves_charge"),
    [
        (RICKER, False),
        ({"type": "pulse", "fmin": 0, "fmax": 2e10}, False),
        ({"type": "gaussian", "width": 4e-11}, True),
    ],
    ids=["ricker", "pulse", "gaussian"],
)
def test_only_a_waveform_with_a_mean_leaves_charge(daemon, spec, leaves_charge):
    wire = current((3, 2, 0), (3, 6, 0), "Ey", waveform=spec)
    status = daemon.run(scene((8, 8, 0), [wire], (4, 5.5, 0), 4e-9))
    field = np.abs(daemon.result(status["id"], "p")["Ey"])
    assert field[-1] > 0.5 * field.max() if leaves_charge else field[-1] < 1e-4 * field.max()
    assert status["warnings"] == []
