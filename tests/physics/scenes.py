"""Small jobs in millimetres, and measures of their results."""

import numpy as np
from closed_forms import COMPONENTS, Dipole, traces

MM = 1e-3
RICKER = {"type": "ricker", "frequency": 7e9}


def dipole(at, component="Ez", waveform=RICKER, **more):
    return {"type": "dipole", "at": list(at), "component": component, "waveform": waveform} | more


def scene(size, sources, probe, duration, cell=1, **more):
    return {
        "units": "mm",
        "grid": {"size": list(size), "cell": cell},
        "boundary": {"type": "cpml", "layers": 8},
        "run": {"duration": duration},
        "sources": sources,
        "monitors": [{"name": "p", "type": "probe", "at": list(probe)}],
    } | more


def filled(medium):
    """The keys that fill a scene with a medium."""
    return {"materials": {"medium": medium}, "background": "medium"}


def record(daemon, job):
    """The probe's times, and its fields as [component][t]."""
    result = daemon.solve(job)["p"]
    return np.array(result["t"], float), np.array([result[c] for c in COMPONENTS], float)


def mismatch(got, exact):
    """The worse of E's and H's largest errors, each as a share of its own peak. NaN stays NaN."""
    errors = np.abs(got - exact).reshape(2, -1).max(axis=1)
    return np.max(errors / np.abs(exact).reshape(2, -1).max(axis=1))


def dipole_of(source):
    kind, axis = source["component"]
    moment = source.get("amplitude", 1) * np.eye(3)["xyz".index(axis)]
    return Dipole(np.array(source["at"]) * MM, moment, magnetic=kind == "H")


def dipole_error(daemon, job, walls=()):
    """Against the job's dipoles and their images in walls of (axis, place in mm, kind)."""
    t, fields = record(daemon, job)
    point = np.array(job["monitors"][0]["at"]) * MM
    medium = job["materials"]["medium"] if "background" in job else {}
    exact = 0
    for source in job["sources"]:
        dipoles = [dipole_of(source)]
        for axis, plane, kind in walls:
            dipoles += [each.image(axis, plane * MM, kind) for each in dipoles]
        exact += traces(dipoles, source["waveform"], point, t, medium)
    return mismatch(fields, exact)


def resonance(t, trace, near, within=0.04):
    """The frequency of the strongest ringing near the given one, which must be a true peak."""
    t, trace = t[len(t) // 5 :], trace[len(t) // 5 :]
    windowed = (trace - trace.mean()) * np.kaiser(len(t), 12)
    for _ in range(4):
        frequencies = near * np.linspace(1 - within, 1 + within, 41)
        heights = np.abs(np.exp(-2j * np.pi * np.outer(frequencies, t)) @ windowed)
        assert 0 < heights.argmax() < 40, "no peak there"
        near, within = frequencies[heights.argmax()], within / 15
    assert heights.max() > 0.01 * np.abs(np.fft.rfft(windowed)).max(), "only a side lobe there"
    return near
