"""The CPML neither gives nor takes power, and a run whose energy grows says so."""

import re

import numpy as np
import pytest
from steady_forms import C0, ETA0

SILVER = {"eps": 3.7, "poles": [{"type": "drude", "frequency": 2.2e15, "damping": 4.4e12}]}
PLASMA = {"poles": [{"type": "drude", "frequency": 1.5e15, "damping": 0}]}


def box(low, high, material):
    return {"shape": "box", "min": low, "max": high, "material": material}


def pulse(low, high):
    return {"type": "pulse", "fmin": low, "fmax": high}


def dipole_and_probe(source, component, waveform, probe):
    return {
        "sources": [{"type": "dipole", "at": source, "component": component, "waveform": waveform}],
        "monitors": [{"name": "p", "type": "probe", "at": probe, "components": [component]}],
    }


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def trace(daemon, job):
    status = daemon.run(job)
    assert "energy_grew" not in codes(status)
    return np.array(daemon.result(status["id"], "p")[job["sources"][0]["component"]], float)


def echo_db(daemon, job, larger):
    got, exact = trace(daemon, job), trace(daemon, larger)
    return 20 * np.log10(np.abs(got - exact).max() / np.abs(exact).max())


def grating(component, steps, room=0.0, **boundary):
    """Silicon bars, with modes that cannot radiate."""
    return {
        "units": "um",
        "grid": {"origin": [0, -0.3 - room, 0], "size": [1, 0.6 + 2 * room, 0], "cell": 0.025},
        "boundary": {"x": "periodic"} | boundary,
        "materials": {"silicon": {"eps": 12}},
        "objects": [box([0.2, -0.15, 0], [0.8, 0.15, 0], "silicon")],
        "run": {"steps": steps},
    } | dipole_and_probe([0.37, 0.2, 0], component, pulse(1.6e14, 2.8e14), [0.1, 0.2, 0])


@pytest.mark.parametrize("component", ["Ez", "Hz"])
@pytest.mark.parametrize("sides", ["periodic", "pec"])
def test_a_gratings_trapped_modes_do_not_grow(daemon, component, sides):
    quarters = np.abs(trace(daemon, grating(component, 80000, x=sides))).reshape(4, -1).max(axis=1)
    assert quarters[3] <= 1.01 * quarters[1]


@pytest.mark.parametrize("component", ["Ez", "Hz"])
def test_a_grating_near_the_cpml_rings_as_in_the_open(daemon, component):
    assert echo_db(daemon, grating(component, 1200), grating(component, 1200, room=11)) < -60


def film(metal, layers, steps, room=0):
    """Layers of metal that run through both sides."""
    left, right = -room, 400 + room
    return {
        "units": "nm",
        "grid": {"origin": [left, -100, 0], "size": [right - left, 200, 0], "cell": 5},
        "materials": {"metal": metal},
        "objects": [box([left, low, 0], [right, high, 0], "metal") for low, high in layers],
        "run": {"steps": steps},
    } | dipole_and_probe([203, 5, 0], "Ey", pulse(3e14, 7.5e14), [380, 5, 0])


FILM, SLOT = [(-20, 0)], [(-100, 0), (10, 100)]


@pytest.mark.parametrize(
    ("metal", "layers"),
    [(SILVER, FILM), (SILVER, SLOT), (PLASMA, FILM)],
    ids=["film", "slot", "lossless"],
)
def test_metal_that_runs_into_the_cpml_stays_quiet(daemon, metal, layers):
    field = np.abs(trace(daemon, film(metal, layers, 40000)))
    assert field[30000:].max() < 1e-3 * field.max()


@pytest.mark.parametrize("layers", [FILM, SLOT], ids=["film", "slot"])
def test_plasmons_leave_without_an_echo(daemon, layers):
    assert echo_db(daemon, film(SILVER, layers, 2500), film(SILVER, layers, 2500, 3500)) < -70


def half_space(eps, half, **more):
    return {
        "grid": {"origin": [-half, -half, 0], "size": [2 * half, 2 * half, 0], "cell": 0.005},
        "run": {"duration": 1.5e-8},
        "materials": {"ground": {"eps": eps}},
        "objects": [box([-half, -half, 0], [half, 0, 0], "ground")],
        **dipole_and_probe(
            [-0.1, 0.02, 0], "Ex", {"type": "ricker", "frequency": 2e8}, [0.14, 0.14, 0]
        ),
    } | more


@pytest.mark.parametrize("eps", [1, 80])
def test_a_near_field_that_grazes_a_face_has_no_echo(daemon, eps):
    larger = half_space(eps, 0.6, boundary={"layers": 30})
    assert echo_db(daemon, half_space(eps, 0.15), larger) < -70


def test_the_mean_of_a_pulse_leaves_for_good(daemon):
    job = {"units": "mm", "grid": {"size": [8, 0, 0], "cell": 1}, "run": {"steps": 20000}}
    job |= dipole_and_probe([3, 0, 0], "Ez", {"type": "gaussian", "width": 4e-11}, [6, 0, 0])
    field = np.abs(trace(daemon, job))
    assert field[200:].max() < 1e-4 * field.max()


HERTZ = np.array([4e8, 6e8, 8e8])


def small_dipole(component, depth):
    """In a domain a sixtieth of a wavelength wide."""
    flux = {"min": [-4, -4, -depth / 3], "max": [4, 4, depth / 3], "frequencies": list(HERTZ)}
    return dipole_and_probe([0, 0, 0], component, pulse(3e8, 9e8), None) | {
        "units": "mm",
        "grid": {"origin": [-6, -6, -depth / 2], "size": [12, 12, depth], "cell": 2},
        "run": {"duration": 1.5e-8, "precision": "double"},
        "monitors": [{"name": "out", "type": "flux"} | flux],
    }


@pytest.mark.parametrize(("component", "depth"), [("Ex", 0), ("Ey", 12), ("Hz", 12)])
def test_a_small_dipole_radiates_its_power(daemon, component, depth):
    k = 2 * np.pi * HERTZ / C0
    exact = (k**2 / (12 * np.pi) if depth else k / 16) * (ETA0 if component[0] == "E" else 1 / ETA0)
    power = daemon.solve(small_dipole(component, depth))["out"]["power"]
    assert power == pytest.approx(exact, rel=0.01)


def test_a_count_of_layers_stands_and_is_warned_of_if_it_leaves_no_room(daemon):
    for layers, warnings in [(8, ["few_layers"]), (20, [])]:
        job = small_dipole("Ez", 12) | {"boundary": {"layers": layers}}
        answer = daemon.post("/v1/validate", job).expect().json()
        assert answer["plan"]["cpml_layers"] == [[layers, layers]] * 3
        assert codes(answer) == warnings


def test_growth_is_never_silent_and_its_advice_cures_it(daemon):
    few = {"y": {"layers": 10}}
    (warning,) = daemon.run(grating("Ez", 17000, **few))["warnings"]
    assert warning["code"] == "energy_grew"

    error = daemon.wait(daemon.submit(grating("Ez", 80000, **few)))["error"]
    assert error["code"] == "diverged"
    for message in (warning["message"], error["message"]):
        assert 'Leave "layers" out' in message and "courant" not in message

    room = float(re.search(r"about (\S+) um further", error["message"])[1])
    assert codes(daemon.run(grating("Ez", 80000, room, **few))) == []


def test_a_backward_wave_is_cured_by_ending_its_guide(daemon):
    job = {
        "units": "mm",
        "grid": {"size": [10, 10, 12], "cell": 1},
        "boundary": {"default": "pec", "z+": "cpml"},
        "materials": {"ceramic": {"eps": 30}},
        "objects": [box([2, 2, 0], [8, 8, 12], "ceramic")],
        "run": {"steps": 60000},
    } | dipole_and_probe([4.3, 5.4, 6], "Ex", {"type": "ricker", "frequency": 1e10}, [5, 5, 8])
    error = daemon.wait(daemon.submit(job))["error"]
    assert "end that structure a wavelength before the face" in error["message"]

    job["grid"]["size"][2] += 30
    quarters = trace(daemon, job).reshape(4, -1).std(axis=1)
    assert quarters[3] < 1.1 * quarters[1]
