"""Whether results have settled, and whether they are more than noise."""

import re

import numpy as np
import pytest
from closed_forms import C0
from scenes import MM, dipole, scene
from steady_forms import ETA0

PULSE = {"type": "pulse", "fmin": 5e9, "fmax": 2.5e10}


def codes(status):
    return [warning["code"] for warning in status["warnings"]]


def wave(length, waveform=PULSE):
    box = {"type": "plane_wave", "min": [0, 0, 4], "max": [0, 0, length], "waveform": waveform}
    return box | {"direction": [0, 0, 1], "polarization": [1, 0, 0]}


def flux(z, frequencies, name="t"):
    plane = {"name": name, "type": "flux", "min": [0, 0, z], "max": [0, 0, z]}
    return plane | {"frequencies": frequencies}


def slab(low, high, material):
    return {"shape": "box", "min": [0, 0, low], "max": [0, 0, high], "material": material}


def etalon(run):
    """Two thin, dense mirrors. Near 18 GHz they pass everything, with a Q of about 400."""
    monitor = flux(24, {"from": 1.7e10, "to": 1.9e10, "count": 2001})
    mirrors = {"materials": {"m": {"eps": 60}}, "objects": [slab(z, z + 1, "m") for z in (8, 18)]}
    return scene((0, 0, 27), [wave(27)], (0, 0, 0), 0, run=run, monitors=[monitor], **mirrors)


def peak(daemon, status):
    return max(daemon.result(status["id"], "t")["cross_section"])


@pytest.mark.parametrize("decay", [1e-2, 1e-4])
def test_decay_waits_for_a_sharp_resonance(daemon, decay):
    status = daemon.run(etalon({"steps": 200_000, "decay": decay}))
    assert peak(daemon, status) == pytest.approx(1, abs=4e-3)
    assert status["stop_reason"] == "decay" and codes(status) == ["coarse_grid"]
    assert status["stats"]["steps"] < 35_000


def test_a_run_that_ends_too_soon_says_how_much_is_missing(daemon):
    status = daemon.run(etalon({"steps": 10_000, "decay": 1e-2}))
    assert status["progress"]["decay"] < 1e-4
    assert status["stop_reason"] == "steps" and codes(status) == ["coarse_grid", "cut_off"]
    said = float(re.search(r"by about (\S+) of", status["warnings"][1]["message"])[1])
    assert said == pytest.approx(1 - np.sqrt(peak(daemon, status)), rel=0.2)


def test_ringing_far_from_the_monitored_frequencies_is_no_cause_for_a_warning(daemon):
    # A closed line loses its lowest mode to the fluid, and keeps its eighth.
    fluid = {"poles": [{"type": "lorentz", "delta_eps": 0.3, "frequency": 7.5e9, "damping": 2e9}]}
    sources = [dipole((0, 0, 3), "Ex", {"type": "pulse", "fmin": 6e9, "fmax": 9e9})]
    sources += [dipole((0, 0, 3), "Ex", {"type": "pulse", "fmin": 5.8e10, "fmax": 6.2e10})]
    sources[1]["amplitude"] = 0.02
    spectrum = {"name": "f", "type": "spectrum", "frequencies": [7e9, 8e9]}
    job = scene((0, 0, 20), sources, (0, 0, 0), 0, 0.25, monitors=[spectrum], boundary="pec")
    job |= {"run": {"steps": 20000}, "materials": {"fluid": fluid}, "background": "fluid"}
    status = daemon.run(job)
    assert status["progress"]["decay"] > 1e-3 and codes(status) == []


def test_decay_waits_for_s_parameters(daemon):
    def port(name, z, **more):
        corners = {"min": [0, 0, z], "max": [1, 0, z], "axis": "x"}
        return {"type": "port", "name": name, "impedance": ETA0 * MM / 200} | corners | more

    hertz = {"from": 0.99 * C0 / 0.02, "to": 1.01 * C0 / 0.02, "count": 801}
    job = scene((1, 0, 10), [port("a", 0, waveform=PULSE), port("b", 10)], (0, 0, 0), 0, 0.5)
    job |= {"boundary": {"x": "pec", "z": "pmc"}, "run": {"steps": 200_000, "decay": 0.3}}
    job["monitors"] = [{"name": "s", "type": "s_parameters", "frequencies": hertz}]
    status = daemon.run(job)
    result = daemon.result(status["id"], "s")
    through = np.hypot(*(np.array(result[key], float)[:, 1, 0] for key in ("s_re", "s_im")))
    assert status["stop_reason"] == "decay" and through.max() == pytest.approx(1, abs=3e-3)


@pytest.mark.parametrize(
    ("contrast", "precision", "warned"),
    [(3e-7, "single", True), (3e-7, "double", False), (1e-3, "single", False)],
)
def test_an_echo_below_the_noise_of_float32_says_so(daemon, contrast, precision, warned):
    faint = {"materials": {"m": {"eps": 1 + contrast}}, "objects": [slab(10, 15, "m")]}
    job = scene((0, 0, 27), [wave(27)], (0, 0, 2), 1.5e-9, 0.5, boundary="cpml", **faint)
    job["sources"][0]["max"][2], job["run"]["precision"] = 24, precision
    job["monitors"] += [flux(2, [1.5e10], "echo"), flux(20, [1.5e10])]
    status = daemon.run(job)
    found = [(warning["code"], warning["path"]) for warning in status["warnings"]]
    assert found == [("below_noise", f"/monitors/{n}") for n in (1, 0)] * warned
    if not warned:
        echo = daemon.result(status["id"], "echo")["cross_section"][0]
        assert -echo == pytest.approx((contrast / 2) ** 2, rel=0.03)


@pytest.mark.parametrize(("sigma", "warned"), [(1e-7, True), (1e-3, False)])
def test_a_loss_that_is_lost_in_the_flux_around_it_says_so(daemon, sigma, warned):
    lossy = {"materials": {"m": {"sigma": sigma}}, "objects": [slab(10, 15, "m")]}
    around = flux(8, [1.5e10]) | {"max": [0, 0, 20]}
    source = wave(27, {"type": "ricker", "frequency": 1.2e10})
    job = scene((0, 0, 27), [source], (0, 0, 0), 4e-9, 0.5, monitors=[around], **lossy)
    assert codes(daemon.run(job)) == ["below_noise"] * warned


@pytest.mark.parametrize(("probes", "warned"), [([], []), ([(0, 0, 24)], ["not_decayed"])])
def test_energy_above_decay_is_no_fault_once_all_results_have_settled(daemon, probes, warned):
    job = etalon({"steps": 6000, "decay": 1e-12})
    job["materials"]["m"]["eps"] = 36
    job["monitors"] = [flux(24, {"from": 1.5e10, "to": 1.7e10, "count": 21})]
    job["monitors"] += [{"name": "p", "type": "probe", "at": at} for at in probes]
    status = daemon.run(job)
    assert status["stop_reason"] == "steps" and set(codes(status)) == {"coarse_grid", *warned}
