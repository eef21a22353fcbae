"""Dispersive materials: in slabs, in cut cells, in the CPML, and at the limits of the time step."""

import numpy as np
import pytest
from scenes import MM, RICKER, dipole, filled, mismatch, record, scene
from steady_forms import C0, hankel, permittivity

FREQUENCIES = np.linspace(3e9, 12e9, 10)

DEBYE = {"type": "debye", "delta_eps": 6, "tau": 2e-11}
DRUDE = {"type": "drude", "frequency": 14e9, "damping": 2e9}
LORENTZ = {"type": "lorentz", "delta_eps": 1.5, "frequency": 8e9, "damping": 3e9}
MEDIA = {
    "debye": {"eps": 2, "poles": [DEBYE]},
    "drude": {"poles": [DRUDE]},
    "lossless drude": {"poles": [DRUDE | {"damping": 0}]},
    "lorentz": {"eps": 2, "poles": [LORENTZ]},
    "all": {"eps": 2, "sigma": 0.2, "mu": 1.5, "poles": [LORENTZ, DEBYE, DRUDE, DEBYE]},
}


def spectrum(t, trace, f=FREQUENCIES):
    return np.exp(-2j * np.pi * np.outer(f, t)) @ trace * t[1]


def slab(medium, low, high):
    box = {"shape": "box", "min": [low, 0, 0], "max": [high, 0, 0], "material": "medium"}
    return {"materials": {"medium": medium}, "objects": [box]}


def transmission_error(daemon, medium, cell):
    """Of a slab whose faces cut cells, against Airy's formula."""
    low, thickness = 8 + 0.3 * cell, 6 + 0.35 * cell
    job = scene([20, 0, 0], [dipole((2, 0, 0))], (18, 0, 0), 3e-9, cell=cell)
    t, empty = record(daemon, job)
    _, fields = record(daemon, job | slab(medium, low, low + thickness))
    mu, phase = medium.get("mu", 1), 2 * np.pi * FREQUENCIES / C0 * thickness * MM
    index = np.sqrt(permittivity(medium, FREQUENCIES) * mu)
    mismatch_factor = (index / mu + mu / index) / 2
    exact = np.exp(1j * phase) / (
        np.cos(index * phase) + 1j * mismatch_factor * np.sin(index * phase)
    )
    return np.abs(spectrum(t, fields[2]) / spectrum(t, empty[2]) / exact - 1).max()


@pytest.mark.parametrize("name", MEDIA)
def test_a_slab_converges_at_second_order(daemon, name):
    coarse, fine = (transmission_error(daemon, MEDIA[name], cell) for cell in (0.25, 0.125))
    assert fine < 0.003
    assert coarse > 3 * fine


@pytest.mark.parametrize(
    "pole",
    [
        DEBYE | {"tau": 1e-13},
        DEBYE | {"tau": 1e-25},
        LORENTZ | {"frequency": 3e15, "damping": 0},
        DRUDE | {"frequency": 2e12, "damping": 1e14},
    ],
    ids=["debye", "instant debye", "ultraviolet lorentz", "overdamped drude"],
)
def test_a_pole_too_fast_for_the_step_is_still_right(daemon, pole):
    medium = {"poles": [pole]}
    job = scene([20, 0, 0], [dipole((2, 0, 0))], (18, 0, 0), 1e-9, cell=0.25, **filled(medium))
    assert daemon.post("/v1/validate", job).expect().json()["warnings"] == []
    assert transmission_error(daemon, medium, 0.25) < 0.01


def test_a_loss_tangent_holds_over_a_wide_band(daemon):
    """Between two points of a wave's way through FR4, against Djordjevic and Sarkar's law."""
    board = {"eps": 4.4, "loss_tangent": 0.02, "frequency": 2.4e9}
    job = scene([120, 0, 0], [dipole((5, 0, 0))], (10, 0, 0), 2e-9, cell=0.1, **filled(board))
    job["monitors"].append({"name": "far", "type": "probe", "at": [110, 0, 0]})
    results = daemon.solve(job)
    f = np.linspace(2e9, 14e9, 7)
    near, far = (
        spectrum(np.array(results[name]["t"]), np.array(results[name]["Ez"]), f)
        for name in ("p", "far")
    )
    law = np.log((1e12 + 1j * np.append(f, 2.4e9)) / (1e3 + 1j * np.append(f, 2.4e9)))
    eps = 4.4 - 4.4 * 0.02 / law[-1].imag * (law[:-1] - law[-1].real)
    phase = 2 * np.pi * f / C0 * np.sqrt(eps) * 100 * MM
    assert np.log(np.abs(far / near)) == pytest.approx(phase.imag, rel=0.025)
    assert np.angle(far / near * np.exp(1j * phase)) == pytest.approx(0 * f, abs=0.02)


@pytest.mark.parametrize("name", ["debye", "drude", "lorentz"])
def test_layers_in_one_cell_act_in_series_on_the_field_across_them(daemon, name):
    """In 1D a current along the axis only charges its own cell, by 1 / eps."""
    across = {"type": "current", "min": [1, 0, 0], "max": [2, 0, 0], "component": "Ex"}
    job = scene([4, 0, 0], [across | {"waveform": RICKER}], (1.5, 0, 0), 6e-9)
    job["run"]["courant"] = 0.2
    centre = np.array([RICKER["frequency"]])
    t, empty = record(daemon, job)
    _, fields = record(daemon, job | slab(MEDIA[name], 1.3, 3))
    got = spectrum(t, fields[0], centre) / spectrum(t, empty[0], centre)
    inside = 1 / permittivity(MEDIA[name], centre)
    mean = 0.3 + 0.7 * inside
    # The probe is in the medium, and has a real weight on the cell's mean.
    assert got / (inside / mean).real == pytest.approx(mean, abs=0.01)


def bessel(orders, z):
    angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    return np.exp(1j * (z * np.sin(angles) - orders[:, None] * angles)).mean(axis=1)


def rod_echo(eps, ka, kr):
    """Scattered over direct Hz, with a line source and a probe at r, a quarter turn apart."""
    n, index = np.arange(0.0, 7, 2), np.sqrt(eps)

    def with_slope(function, z):
        return function(n, z), function(n - 1, z) - n / z * function(n, z)

    inner, inner_slope = with_slope(bessel, index * ka)
    standing, outgoing = (
        slope * inner - value * inner_slope / index
        for value, slope in (with_slope(bessel, ka), with_slope(hankel, ka))
    )
    terms = -standing / outgoing * hankel(n, kr) ** 2 * np.cos(n * np.pi / 2)
    return (2 * terms.sum() - terms[0]) / hankel(n[:1], np.sqrt(2) * kr)[0]


@pytest.mark.slow
@pytest.mark.parametrize(("plasma", "bound"), [(25e9, 0.05), (60e9, 0.1)], ids=["-12", "-70"])
def test_a_plasmonic_rod_scatters_as_mies_series_says(daemon, plasma, bound):
    medium = {"poles": [DRUDE | {"frequency": plasma, "damping": 1e9}]}
    rod = {"shape": "cylinder", "from": [12, 11, 0], "to": [12, 11, 0], "radius": 5.1}
    job = scene([24, 22, 0], [dipole((2, 11, 0), "Hz")], (12, 21, 0), 3e-9, cell=0.25)
    t, empty = record(daemon, job)
    job |= {"materials": {"medium": medium}, "objects": [rod | {"material": "medium"}]}
    f = np.linspace(4e9, 11e9, 8)
    got = spectrum(t, record(daemon, job)[1][5], f) / spectrum(t, empty[5], f) - 1
    wavenumbers = 2 * np.pi * f / C0 * MM
    exact = [*map(rod_echo, permittivity(medium, f), 5.1 * wavenumbers, 10 * wavenumbers)]
    assert np.abs(got - exact).max() < bound * np.abs(exact).max()


@pytest.mark.parametrize("name", ["debye", "drude", "lorentz", "all"])
def test_a_dispersive_half_space_runs_through_the_cpml(daemon, name):
    def run(margin):
        job = scene([16 + 2 * margin] * 2 + [0], [dipole((8, 9, 0), "Hz")], (14, 3, 0), 7e-10)
        ground = {"shape": "box", "min": [-999, -999, 0], "max": [999, 7, 0], "material": "medium"}
        job["grid"]["origin"] = [-margin, -margin, 0]
        more = {"boundary": "cpml", "materials": {"medium": MEDIA[name]}, "objects": [ground]}
        return record(daemon, job | more)[1]

    assert mismatch(run(0), run(90)) < 10 ** (-60 / 20)


def closed_box(medium, steps, precision):
    job = scene([12, 10, 0], [dipole((1.2, 1.4, 0), c) for c in ("Ex", "Ez")], (9.6, 2.3, 0), 0)
    rod = {"shape": "cylinder", "from": [6.4, 5.6, 0], "to": [6.4, 5.6, 0], "radius": 1.7}
    return job | {
        "boundary": "pec",
        "run": {"steps": steps, "precision": precision},
        "materials": {"medium": medium},
        "objects": [rod | {"material": "medium"}],
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "pole",
    [
        DRUDE | {"damping": 0},
        DRUDE | {"frequency": 2e15, "damping": 0},
        LORENTZ | {"damping": 0},
        LORENTZ | {"frequency": 3e13, "damping": 0},
    ],
    ids=["drude", "metal", "lorentz", "fast lorentz"],
)
def test_lossless_poles_ring_for_ever_alike_in_both_precisions(daemon, pole):
    single, double = (
        record(daemon, closed_box({"poles": [pole]}, 20000, precision))[1]
        for precision in ("single", "double")
    )
    assert mismatch(single, double) < 0.005
    assert np.abs(single[:3, -5000:]).max() < 1.5 * np.abs(single[:3, :5000]).max()
