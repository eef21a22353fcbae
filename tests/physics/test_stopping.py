"""When a run stops early, when it must not, and when it blows up."""

import re

import numpy as np
import pytest
from scenes import RICKER, dipole, filled, scene

STEPS = 6000


def run(daemon, waveform=RICKER, decay=1e-5, size=(10, 9, 8), component="Ez", **more):
    """The job's status, and the probe's trace of the source's component."""
    job = scene(size, [dipole((3, 4, 4.5), component, waveform)], (size[0] - 2, 6, 5), 0, **more)
    job["run"] = {"steps": STEPS, "decay": decay}
    status = daemon.run(job)
    return status, np.array(daemon.result(status["id"], "p")[component], float)


def warned(status):
    return [warning["code"] for warning in status["warnings"]]


def test_a_pulse_that_has_left_stops_the_run(daemon):
    status, trace = run(daemon)
    assert status["stop_reason"] == "decay" and status["progress"]["decay"] < 1e-5
    assert len(trace) == status["progress"]["step"] < 1000
    assert np.abs(trace[-100:]).max() < 1e-3 * np.abs(trace).max()


def test_a_pulse_of_a_few_steps_still_sets_the_peak(daemon):
    status, trace = run(daemon, {"type": "ricker", "frequency": 4e10}, decay=1e-4)
    assert status["stop_reason"] == "decay" and len(trace) < 1000
    assert status["progress"]["decay"] < 1e-4


@pytest.mark.slow
def test_a_second_pulse_after_a_long_silence_is_not_missed(daemon):
    burst = list(np.sin(np.linspace(0, 2 * np.pi, 21)) * np.hanning(21))
    status, trace = run(
        daemon, {"type": "samples", "dt": 1e-11, "values": burst + [0] * 200 + burst}
    )
    assert status["stop_reason"] == "decay"
    assert np.abs(trace[1000:]).max() == pytest.approx(np.abs(trace[:1000]).max(), rel=0.05)


@pytest.mark.parametrize("component", ["Ez", pytest.param("Hz", marks=pytest.mark.slow)])
def test_a_static_residue_does_not_keep_it_running(daemon, component):
    status, trace = run(daemon, {"type": "gaussian", "width": 4e-11}, 1e-7, component=component)
    assert status["stop_reason"] == "decay" and status["progress"]["decay"] > 1e-3
    assert len(trace) < 2500
    assert np.ptp(trace[-200:]) < 1e-2 * abs(trace[-1])


def half_filled_line(medium, run):
    """In 1D, a pulse from a mirror meets a medium after 150 mm. The probe is at the far end."""
    job = scene((0, 0, 300), [dipole((0, 0, 0), "Ex")], (0, 0, 295), 0, 0.25, run=run)
    block = {"shape": "box", "material": "medium", "min": [0, 0, 150], "max": [0, 0, 300]}
    mirrored = {"boundary": {"z-": "pmc"}, "materials": {"medium": medium}, "objects": [block]}
    return job | mirrored


def test_a_slow_pulse_reaches_a_far_probe_before_the_run_stops(daemon):
    status = daemon.run(half_filled_line({"eps": 4, "mu": 4}, {"duration": 2e-8, "decay": 1e-3}))
    trace = np.abs(daemon.result(status["id"], "p")["Ex"])
    assert status["stop_reason"] == "decay" and trace[-1] < 1e-3 * trace.max()
    assert trace.max() == pytest.approx(376.73, rel=0.02)


@pytest.mark.parametrize("medium", [{"eps": 4}, {"mu": 4}, {"eps": 3, "mu": 3}], ids=str)
def test_the_energy_counts_eps_and_mu(daemon, medium):
    # Nothing has left yet, though most of it is now in the medium.
    status = daemon.run(half_filled_line(medium, {"duration": 1.1e-9, "decay": 0.7}))
    assert status["progress"]["decay"] == pytest.approx(1, abs=0.01)


def test_a_run_that_is_cut_off_says_how_much_energy_was_left(daemon):
    # The reflection, a ninth of the energy, has not come back to the medium yet; the rest has left.
    job = half_filled_line({"eps": 4}, {"duration": 2e-9, "decay": 1e-6})
    job["objects"][0]["min"][2] = 250
    job["monitors"] += [{"name": "f", "type": "spectrum", "frequencies": [7e9]}]
    status = daemon.run(job)
    assert status["stop_reason"] == "steps" and warned(status) == ["not_decayed", "cut_off"]
    assert status["progress"]["decay"] == pytest.approx(1 / 9, rel=0.01)


def test_a_plane_wave_crosses_its_box_before_the_run_stops(daemon):
    wave = {"type": "plane_wave", "min": [0, 0, 2], "max": [0, 0, 598], "waveform": RICKER}
    wave |= {"direction": [0, 0, 1], "polarization": [1, 0, 0]}
    job = scene((0, 0, 600), [wave], (0, 0, 595), 0, run={"steps": STEPS, "decay": 1e-3})
    status = daemon.run(job)
    assert status["stop_reason"] == "decay" and warned(status) == []
    assert max(daemon.result(status["id"], "p")["Ex"]) == pytest.approx(1, rel=0.01)


def test_a_lossy_cavity_stops_when_its_q_says(daemon):
    # Every mode's energy falls as exp(-sigma t / eps), by 1e-5 in 2700 steps.
    waveform = {"type": "ricker", "frequency": 2e10}
    status, trace = run(daemon, waveform, boundary="pec", **filled({"sigma": 0.02}))
    assert status["stop_reason"] == "decay" and 2300 < len(trace) < 3300


@pytest.mark.parametrize(
    "waveform",
    [
        {"type": "ricker", "frequency": 2e10},
        {"type": "gaussian", "width": 1.5e-11},
        {"type": "samples", "dt": 1e-12, "values": [0, 1, -1, 1, 0]},
        {"type": "sine", "frequency": 2.235e10},
    ],
    ids=["ricker", "gaussian", "every mode", "sine at resonance"],
)
def test_a_lossless_cavity_neither_decays_nor_diverges(daemon, waveform):
    status, trace = run(daemon, waveform, decay=1e-3, boundary="pec")
    assert (status["stop_reason"], len(trace)) == ("steps", STEPS)
    assert "not_decayed" in warned(status)


def test_a_backward_wave_in_the_cpml_fails_as_diverged(daemon):
    # In a metal pipe around a dense rod, a mode's phase runs against its energy. Any perfectly
    # matched layer amplifies such a wave.
    rod = {"shape": "box", "material": "ceramic", "min": [2, 2, 0], "max": [8, 8, 12]}
    job = scene(
        (10, 10, 12),
        [dipole((4.3, 5.4, 6), "Ex")],
        (5, 5, 8),
        0,
        run={"steps": 100000},
        boundary={"default": "pec", "z+": "cpml"},
        materials={"ceramic": {"eps": 30}},
        objects=[rod],
    )
    status = daemon.wait(daemon.submit(job))
    assert (status["state"], status["error"]["code"]) == ("failed", "diverged")
    message = status["error"]["message"]
    assert re.search(r"by step \d+ \(t = .* s\).* near \(.*\) mm, in the CPML", message)
    assert "z+" in message
    with daemon.stream(status["id"]) as records:
        kinds = [record["type"] for record in records]
    assert "data" in kinds and kinds[-1] == "end"
