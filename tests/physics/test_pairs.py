"""Every two features together either work, or are refused by name.

The plain job is a dipole, a lossy block, and the field behind it at one frequency. A feature either
says the same in another way, and must then leave every result as it was; or it changes the physics,
and must then change that field. A pair is held against each of its two features alone, so neither
can switch the other off.
"""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest
from closed_forms import COMPONENTS
from steady_forms import C0, ETA0
from support.shapes import binary_stl, box_triangles, npy, upload

pytestmark = pytest.mark.slow

HERTZ = 1e10
OMEGA = 2 * np.pi * HERTZ
RICKER = {"type": "ricker", "frequency": HERTZ}
LOW, HIGH = [-2, -2, 0], [2, 1, 2]
BEHIND = [1, 0.5, 5]
LEAST_CHANGE = 0.02


def plain_job():
    dipole = {"type": "dipole", "at": [0.5, 0, -2], "component": "Ex", "waveform": RICKER}
    return {
        "units": "mm",
        "grid": {"origin": [-6, -6, -6], "size": [12, 12, 12], "cell": 1},
        "boundary": {"default": {"type": "cpml", "layers": 4}},
        "run": {"duration": 6e-10},
        "materials": {"body": {"eps": 4, "sigma": 2 * OMEGA / (ETA0 * C0)}},  # 4 - 2j
        "objects": [{"shape": "box", "min": LOW, "max": HIGH, "material": "body"}],
        "sources": [dipole],
        "monitors": [spectral("behind", "spectrum", min=BEHIND, max=BEHIND)],
    }


def spectral(name, kind, **keys):
    return {"name": name, "type": kind, "frequencies": [HERTZ]} | keys


def cube(half):
    return {"min": [-half] * 3, "max": [half] * 3}


def source(kind, **keys):
    def change(job):
        job["sources"][0] = {"type": kind, "waveform": job["sources"][0]["waveform"]} | keys

    return change


def waveform(**keys):
    return lambda job: job["sources"][0].update(waveform=keys)


def samples():
    square = (np.pi * (np.arange(60) / 20 - 1.5)) ** 2
    values = (1 - 2 * square) * np.exp(-square)
    return waveform(type="samples", dt=1 / (20 * HERTZ), values=values.tolist())


def sine(job):
    waveform(type="sine", frequency=HERTZ)(job)
    job["run"]["duration"] = 9e-10


def port(job):
    """Nearly a current source, so that its moment does not depend on the cells."""
    source("port", name="feed", axis="x", min=[-1, -1, -2], max=[1, 1, -2], impedance=2e4)(job)


def s_parameters(job):
    port(job)
    job["monitors"].append(spectral("s", "s_parameters"))


def load(job):
    keys = {"type": "port", "name": "load", "axis": "x", "impedance": 20}
    job["sources"].append(keys | {"min": [-2, -2, -1], "max": [2, 2, -1]})


def monitors(*more):
    return lambda job: job["monitors"].extend(more)


def material(**keys):
    return lambda job: job["materials"].update(body=keys)


def pole(eps, kind, **keys):
    return material(eps=eps, poles=[{"type": kind} | keys])


def metal(job):
    body = job["objects"][0]
    body.update({"materials": ["pec"]} if "materials" in body else {"material": "pec"})


def background(**keys):
    return lambda job: job.update(background="host", materials=job["materials"] | {"host": keys})


def shape(kind, **keys):
    def change(job):
        made_of = {"materials": ["body"]} if kind == "voxels" else {"material": "body"}
        job["objects"][0] = {"shape": kind} | made_of | keys

    return change


def faces(**kinds):
    return lambda job: job["boundary"].update(kinds)


def invariant(*axes):
    def change(job):
        for axis in axes:
            job["grid"]["origin"][axis] = job["grid"]["size"][axis] = 0

    return change


def graded(job):
    lines = [-6, -5, -4, -3, -2, -1, 0, 0.7, 1.3, 2, 2.5, 3, 3.6, 4.3, 5, 6]
    job["grid"]["lines"] = {"z": lines}


def run(**keys):
    return lambda job: job["run"].update(keys)


@dataclass(frozen=True)
class Feature:
    group: str  # features of one group exclude each other
    change: Callable[[dict], None]
    tolerance: float | None = None  # of results that must stay; None if the field must change


FAR = {"theta": {"from": 0, "to": 180, "count": 13}, "phi": {"from": 0, "to": 330, "count": 12}}
CORNERS = [[-2, 0], [2, 0], [2, 2], [-2, 2]]
QUARTER_TURN = {"axis": "z", "degrees": 90, "about": [0, 0, 0]}

# They are applied in this order. At the one frequency, each pole gives the plain 4 - 2j.
FEATURES = {
    "magnetic_dipole": Feature("source", source("dipole", at=[0, 0, -2], component="Hy")),
    "line": Feature("source", source("current", min=[-3, 0, -3], max=[3, 0, -3], component="Ex")),
    "sheet": Feature("source", source("current", min=[-3, -3, -3], max=[3, 3, -3], component="Ex")),
    "volume": Feature(
        "source", source("current", min=[-1, -1, -3], max=[1, 1, -2], component="Ex")
    ),
    "plane_wave": Feature(
        "source", source("plane_wave", **cube(3), direction=[0, 0, 1], polarization=[1, 0, 0])
    ),
    "oblique_wave": Feature(
        "source", source("plane_wave", **cube(3), theta=150, phi=0, polarization="theta")
    ),
    "port": Feature("source", port),
    "load": Feature("load", load),
    "sine": Feature("waveform", sine, 0.01),
    "samples": Feature("waveform", samples(), 0.01),
    "probe": Feature("monitor", monitors({"name": "probe", "type": "probe", "at": BEHIND}), 1e-6),
    "snapshot": Feature(
        "monitor",
        monitors({"name": "movie", "type": "snapshot", "min": BEHIND, "max": BEHIND, "every": 3}),
        1e-6,
    ),
    "flux": Feature("monitor", monitors(spectral("flux", "flux", **cube(5))), 1e-6),
    "far_field": Feature(
        "monitor",
        monitors(
            spectral("far", "far_field", **cube(5), **FAR), spectral("out", "flux", **cube(5))
        ),
        1e-6,
    ),
    "s_parameters": Feature("source", s_parameters),
    "sphere": Feature("shape", shape("sphere", center=[0, 0, 0.6], radius=1.3)),
    "cylinder": Feature(
        "shape", shape("cylinder", radius=0.6, to=[1.7, 1, 1], **{"from": [-1.7, -1, 1]})
    ),
    "prism": Feature("shape", shape("prism", axis="y", points=CORNERS, to=1, **{"from": -2}), 1e-4),
    "rotation": Feature(
        "shape", shape("box", min=[-2, -2, 0], max=[1, 2, 2], rotate=QUARTER_TURN), 1e-4
    ),
    "mesh": Feature("shape", shape("mesh", file=binary_stl(box_triangles(LOW, HIGH))), 1e-4),
    "voxels": Feature(
        "shape", shape("voxels", file=npy(np.zeros((2, 3, 5), int)), min=LOW, max=HIGH), 1e-4
    ),
    "debye": Feature("material", pole(2, "debye", delta_eps=4, tau=1 / OMEGA), 0.01),
    "drude": Feature("material", pole(6, "drude", frequency=2 * HERTZ, damping=HERTZ), 0.01),
    "lorentz": Feature(
        "material", pole(2, "lorentz", delta_eps=3, frequency=2 * HERTZ, damping=3 * HERTZ), 0.01
    ),
    "other_eps": Feature("material", material(eps=2)),
    "magnetic": Feature("material", material(eps=4, mu=3, sigma_m=5e4)),
    "anisotropic": Feature("material", material(eps=[2, 2, 4], sigma=[0, 0, 1.1])),
    "metal": Feature("material", metal),
    "dense_host": Feature("host", background(eps=1.5, mu=1.2)),
    "dispersive_host": Feature(
        "host", background(poles=[{"type": "debye", "delta_eps": 1, "tau": 1e-11}])
    ),
    "periodic": Feature("faces", faces(x="periodic")),
    "pec_wall": Feature("faces", faces(**{"z-": "pec"})),
    "pmc_wall": Feature("faces", faces(**{"z+": "pmc"})),
    "2d": Feature("dimensions", invariant(1)),
    "1d": Feature("dimensions", invariant(0, 1)),
    "graded": Feature("grid", graded, 0.05),
    "auto": Feature("grid", lambda job: job["grid"].update(auto={}), 0.05),
    "double": Feature("precision", run(precision="double"), 1e-4),
    "decay": Feature("stop", run(decay=1e-6), 0.01),
}

# The words that the refusal must hold.
REFUSED = {
    ("oblique_wave", "dispersive_host"): ["oblique", "host", "poles"],
    ("oblique_wave", "periodic"): ["oblique", "periodic"],
    ("oblique_wave", "1d"): ["wave", "invariant"],
    ("far_field", "dispersive_host"): ["host", "loss"],
    ("far_field", "periodic"): ["far_field", "periodic"],
    ("far_field", "2d"): ["far_field", "invariant"],
    ("far_field", "1d"): ["far_field", "invariant"],
}

SILENT = [("metal", "1d")]  # no field gets behind the body
IDLE = [("periodic", "1d")]  # the first has nothing to act on
# The plain cells are too coarse for the corners' singular fields, and for a load beside the dipole.
REFINED = [("metal", "auto"), ("load", "auto")]

PAIRS = [
    (one, other)
    for one, other in itertools.combinations(FEATURES, 2)
    if FEATURES[one].group != FEATURES[other].group and (one, other) not in SILENT + IDLE + REFINED
]


def document(daemon, *names):
    job = plain_job()
    for name in names:
        FEATURES[name].change(job)
    if "file" in (body := job["objects"][0]):
        body["file"] = upload(daemon, body["file"])
    return job


def phasor(result, key):
    return np.array(result[f"{key}_re"], float) + 1j * np.array(result[f"{key}_im"], float)


def in_volts(fields):
    return np.ravel(fields) * np.repeat([1, ETA0], 3)


def distance(got, wanted):
    return np.linalg.norm(got - wanted) / np.linalg.norm(wanted)


def measure(daemon, *names):
    """What does not depend on the grid or the waveform, by monitor."""
    results = daemon.solve(document(daemon, *names))
    measures = {"behind": in_volts([phasor(results["behind"], c) for c in COMPONENTS])}
    if "flux" in results:
        measures["flux"] = np.array(results["flux"]["power"], float)
    if "far" in results:
        measures["far"] = np.array([phasor(results["far"], c) for c in ("Etheta", "Ephi")])
    if "s" in results:
        measures["s"] = phasor(results["s"], "s")[0, 0, 0]
    for name, values in measures.items():
        assert np.all(np.isfinite(values)) and np.any(values), name
    check_laws(names, results, measures)
    return measures


def check_laws(names, results, measures):
    series = results.get("probe") or results.get("movie")
    if series and not {"sine", "samples"} & set(names):
        t = np.array(series["t"])
        square = (np.pi * (HERTZ * t - np.sqrt(2))) ** 2
        turns = np.exp(-1j * OMEGA * t)
        sums = np.array([np.ravel(series[c]) for c in COMPONENTS], float) @ turns
        steady = sums / ((1 - 2 * square) * np.exp(-square) @ turns)
        assert distance(in_volts(steady), measures["behind"]) < 0.01
    if "flux" in results:
        assert measures["flux"] > 0
    if "far" in results:
        impedance = ETA0 * (np.sqrt(1.2 / 1.5) if "dense_host" in names else 1)
        intensity = np.sum(np.abs(measures["far"]) ** 2, axis=0)[0] / (2 * impedance)
        wanted = np.array(results["far"]["directivity"], float)[0] * results["out"]["power"][0]
        assert distance(4 * np.pi * intensity, wanted) < 0.05
    if "s" in results:
        assert abs(measures["s"]) < 1


@pytest.fixture(scope="module")
def alone(shared_daemon):
    return functools.cache(functools.partial(measure, shared_daemon))


def check_effect(name, without, added):
    tolerance = FEATURES[name].tolerance
    if tolerance is None:
        assert distance(added["behind"], without["behind"]) > LEAST_CHANGE, f"{name} does nothing"
        return
    for monitor, values in without.items():
        assert distance(added[monitor], values) < tolerance, f"{name} changes {monitor}"


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_alone(alone, name):
    check_effect(name, alone(), alone(name))


@pytest.mark.parametrize(("one", "other"), [pair for pair in PAIRS if pair not in REFUSED])
def test_a_pair_works(daemon, alone, one, other):
    both = measure(daemon, one, other)
    check_effect(one, alone(other), both)
    check_effect(other, alone(one), both)


@pytest.mark.parametrize(("one", "other"), SILENT)
def test_a_pair_lets_nothing_through(daemon, one, other):
    result = daemon.solve(document(daemon, one, other))["behind"]
    assert not np.any([phasor(result, c) for c in COMPONENTS])


@pytest.mark.parametrize(("one", "other"), IDLE)
def test_a_pair_equals_its_second_feature(daemon, alone, one, other):
    assert np.array_equal(measure(daemon, one, other)["behind"], alone(other)["behind"])


@pytest.mark.parametrize(("one", "other"), REFINED)
def test_a_pair_comes_closer_to_a_finer_grid(daemon, alone, one, other):
    job = document(daemon, one)
    job["grid"]["cell"] = 0.5
    result = daemon.solve(job)["behind"]
    fine = in_volts([phasor(result, c) for c in COMPONENTS])
    error = distance(measure(daemon, one, other)["behind"], fine)
    assert error < min(FEATURES[other].tolerance, distance(alone(one)["behind"], fine))


@pytest.mark.parametrize(("one", "other"), REFUSED)
def test_a_pair_is_refused_by_name(daemon, one, other):
    error = daemon.post("/v1/validate", document(daemon, one, other)).error(422)
    assert error["path"].startswith(("/sources/", "/monitors/"))
    assert all(word in error["message"] for word in REFUSED[one, other]), error["message"]


@pytest.mark.parametrize("name", ["magnetic_dipole", "sheet", "plane_wave"])
def test_s_parameters_with_a_source_that_is_no_port_are_refused(daemon, name):
    job = document(daemon, "s_parameters")
    job["sources"] += document(daemon, name)["sources"]
    error = daemon.post("/v1/validate", job).error(422)
    assert "S-parameters" in error["message"] and "/sources/1" in error["message"]
