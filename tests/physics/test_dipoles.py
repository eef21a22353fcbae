"""Hertzian dipoles against their closed form. Sources and probes lie off the grid's samples."""

import numpy as np
import pytest
from closed_forms import COMPONENTS
from scenes import MM, dipole, dipole_error, dipole_of, filled, mismatch, record, scene

SIZE = (18, 16, 14)
SOURCE = (3.3, 3.6, 3.2)
PROBE = (14.4, 12.1, 10.7)

# The grid's own error, at 15 cells from the source and over 17 cells a wavelength.
TOLERANCE = 0.02


def open_space(component="Ez", duration=5e-10, **more):
    return scene(SIZE, [dipole(SOURCE, component)], PROBE, duration, **more)


def slowed(job, factor):
    """The job with a wave that is as long in a medium of this refractive index."""
    job["run"]["duration"] *= factor
    for source in job["sources"]:
        source["waveform"] = {"type": "ricker", "frequency": 7e9 / factor}
    return job


@pytest.mark.slow
@pytest.mark.parametrize("component", COMPONENTS)
def test_in_vacuum(daemon, component):
    assert dipole_error(daemon, open_space(component)) < TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize("component", ["Ey", "Hx"])
@pytest.mark.parametrize(
    "medium",
    [{"eps": 4, "sigma": 0.4}, {"mu": 4}, {"eps": 2, "mu": 2, "sigma": 0.1, "sigma_m": 2e4}],
    ids=["lossy", "magnetic", "both"],
)
def test_in_a_medium(daemon, medium, component):
    assert dipole_error(daemon, slowed(open_space(component, **filled(medium)), 2)) < TOLERANCE


def test_sources_act_together_with_their_own_amplitudes(daemon):
    later = {"type": "ricker", "frequency": 6e9}
    sources = [
        dipole(SOURCE, "Ez", amplitude=-2e-3),
        dipole(SOURCE, "Ez", later, amplitude=1e-3),
        dipole((4.1, 2.2, 3), "Hy", later, amplitude=0.5),
    ]
    assert dipole_error(daemon, scene(SIZE, sources, PROBE, 6e-10)) < TOLERANCE


@pytest.mark.slow
def test_on_cells_that_are_not_cubes(daemon):
    assert dipole_error(daemon, open_space("Ex", cell=[1, 0.6, 0.83])) < TOLERANCE


@pytest.mark.parametrize("component", ["Ez", "Hy"])
def test_on_a_graded_grid(daemon, component):
    def lines(length, cells, squeeze):
        u = np.linspace(0, 1, cells + 1)
        return list(length * (u + squeeze * u * (1 - u)))

    job = open_space(component)
    job["grid"]["lines"] = {"x": lines(18, 22, -0.4), "y": lines(16, 20, 0.4)}
    assert dipole_error(daemon, job) < TOLERANCE


@pytest.mark.slow
def test_the_error_falls_with_the_square_of_the_cell(daemon):
    # Source and probe have the same offsets from the samples on every grid. The CPML stays 6 mm
    # thick or more, because a thinner one would cut off the near field.
    def error(cell, layers):
        boundary = {"type": "cpml", "layers": layers}
        job = scene((12, 8, 8), [dipole((2, 2, 2))], (10, 6, 6), 5e-10, cell, boundary=boundary)
        return dipole_error(daemon, job)

    errors = np.array([error(1, 10), error(0.5, 12), error(0.25, 24)])
    orders = np.log2(errors[:-1] / errors[1:])
    assert np.all((orders > 1.8) & (orders < 2.2)), errors


def test_single_precision_follows_double(daemon):
    job = open_space(**filled({"eps": 1.5, "sigma": 0.05}))
    _, single = record(daemon, job)
    job["run"]["precision"] = "double"
    assert 0 < mismatch(single, record(daemon, job)[1]) < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(("units", "scale"), [("nm", 1e-6), ("m", 1e6)])
def test_the_same_from_nanometres_to_kilometres(daemon, units, scale):
    def shrunk(units, scale):
        number = 1e3 if units == "m" else 1
        waveform = {"type": "ricker", "frequency": 7e9 / scale}
        source = dipole(np.multiply(SOURCE, number), "Ez", waveform)
        size, probe = np.multiply(SIZE, float(number)), np.multiply(PROBE, number)
        medium = filled({"eps": 1.5, "sigma": 0.05 / scale})
        return scene(size, [source], probe, 5e-10 * scale, number, units=units, **medium)

    t, fields = record(daemon, shrunk("mm", 1))
    scaled_t, scaled_fields = record(daemon, shrunk(units, scale))
    np.testing.assert_allclose(scaled_t, t * scale, rtol=1e-12, equal_nan=False)
    assert mismatch(scaled_fields * scale**2, fields) < 1e-4


BURST = np.sin(np.linspace(0, 4 * np.pi, 401)) * np.hanning(401) ** 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "waveform",
    [
        {"type": "gaussian", "width": 5e-11},
        {"type": "pulse", "fmin": 2e9, "fmax": 14e9},
        {"type": "samples", "dt": 1e-12, "values": list(BURST)},
    ],
    ids=lambda waveform: waveform["type"],
)
def test_waveform(daemon, waveform):
    job = scene(SIZE, [dipole(SOURCE, "Ez", waveform)], PROBE, 7e-10)
    assert dipole_error(daemon, job) < TOLERANCE


@pytest.mark.slow
def test_a_sine_settles_to_its_amplitude_and_phase(daemon):
    source = dipole(SOURCE, "Ez", {"type": "sine", "frequency": 1e10})
    t, fields = record(daemon, scene(SIZE, [source], PROBE, 1.2e-9))
    s = np.array([2j * np.pi * 1e10])
    steady = (dipole_of(source).response(np.array(PROBE) * MM, s, {}) * np.exp(s * t)).imag
    assert mismatch(fields[:, t > 1e-9], steady[:, t > 1e-9]) < TOLERANCE
