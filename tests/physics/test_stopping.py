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
    assert "static_residue" not in warned(status)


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
    assert status["stop_reason"] == "decay" and "static_residue" in warned(status)
    assert len(trace) < 2500
    assert np.ptp(trace[-200:]) < 1e-2 * abs(trace[-1])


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
