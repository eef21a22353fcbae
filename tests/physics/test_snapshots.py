"""A snapshot's frames against probes, spectra and closed forms."""

import numpy as np
import pytest
from closed_forms import COMPONENTS
from steady_forms import ETA0
from support.jobs import cavity
from support.movies import load_frames, snapshot

LIGHT = 299792458.0
PULSE = {"type": "ricker", "frequency": 2e10}
GRIDS = {
    "3d": {"size": [10, 9, 8], "cell": 1},
    "graded": {"size": [10, 9, 8], "cell": 1, "lines": {"x": [0, 1.2, 2, 3, 4.5, 6, 7, 8.4, 10]}},
    "2d": {"size": [10, 9, 0], "cell": 1},
    "1d": {"size": [10, 0, 0], "cell": 1},
}
SHAPES = {
    "volume": {"every": 7, "stride": [2, 3, 1]},
    "plane": {"min": [1, 0, 3.3], "max": [9, 9, 3.3]},
    "line": {"min": [0, 2.2, 6.9], "max": [10, 2.2, 6.9], "every": 4},
}


def open_box(grid, precision, monitors):
    sources = [
        {"type": "dipole", "at": [4.2, 5.1, 3.7], "component": c, "waveform": PULSE, "amplitude": a}
        for c, a in (("Ez", 1e-3), ("Ey", 2e-3), ("Hz", 0.5))
    ]
    boundary = {"default": {"type": "cpml", "layers": 3}, "x-": "pec", "x+": "pmc"}
    run = {"steps": 101, "precision": precision}
    return cavity(grid=grid, boundary=boundary, run=run, sources=sources, monitors=monitors)


@pytest.mark.parametrize(("precision", "tolerance"), [("single", 1e-6), ("double", 1e-14)])
@pytest.mark.parametrize("grid", GRIDS)
def test_frames_equal_probes_at_their_points(daemon, grid, precision, tolerance):
    monitors = [snapshot(name, **keys) for name, keys in SHAPES.items()]
    job_id = daemon.run(open_box(GRIDS[grid], precision, monitors))["id"]
    movies = {name: load_frames(daemon, job_id, name) for name in SHAPES}
    random = np.random.default_rng(1)
    picks = {}
    for name, movie in movies.items():
        last = np.array(movie.shape[1:]) - 1
        for n, index in enumerate([0 * last, last, *random.integers(last + 1, size=(4, 3))]):
            picks[f"{name}{n}"] = (name, movie[(slice(None), *index)])
    probes = [
        {"name": probe, "type": "probe", "at": [1e3 * series[axis][0] for axis in "xyz"]}
        for probe, (_, series) in picks.items()
    ]
    results = daemon.solve(open_box(GRIDS[grid], precision, probes))
    peak = max(np.max(np.abs(movies["plane"][c])) for c in COMPONENTS)
    assert peak > 0
    for probe, (name, series) in picks.items():
        every = SHAPES[name].get("every", 1)
        assert series["t"].tolist() == results[probe]["t"][::every]
        for c in COMPONENTS:
            assert series[c].dtype == (np.float32 if precision == "single" else np.float64)
            error = np.max(np.abs(series[c] - np.array(results[probe][c][::every])))
            assert error * (ETA0 if c[0] == "H" else 1) < tolerance * peak, (probe, c)


def test_a_snapshot_has_the_points_of_a_spectrum(daemon):
    box = {"min": [0.5, 2.2, 1], "max": [10, 2.7, 8], "components": ["Ez"]}
    spectrum = {"type": "spectrum", "frequencies": [2e10]} | box
    monitors = [
        snapshot("all", every=50, **box),
        snapshot("some", every=50, stride=3, **box),
        spectrum | {"name": "spectrum"},
        spectrum | {"name": "sparse", "stride": 3},
    ]
    results = daemon.solve(open_box(GRIDS["graded"], "single", monitors))
    assert results["all"]["dims"] == ["t", "z", "y", "x"]
    assert results["all"]["x"] == pytest.approx(np.array(GRIDS["graded"]["lines"]["x"][1:]) / 1e3)
    for axis in "xyz":
        assert results["all"][axis] == results["spectrum"][axis]
        assert results["some"][axis] == results["sparse"][axis] == results["all"][axis][::3]
    for sparse, dense, key in (("some", "all", "Ez"), ("sparse", "spectrum", "Ez_re")):
        wanted = np.array(results[dense][key])[:, ::3, ::3, ::3]
        assert np.any(wanted) and np.array_equal(results[sparse][key], wanted)


def sheet_error(daemon, cell):
    """A sheet of current K(t) sends E = -eta K(t - |x| / c) / 2 both ways, and H = -+E / eta."""
    source = {"type": "dipole", "at": [30, 0, 0], "component": "Ez", "waveform": PULSE}
    movie = snapshot("line", "Hy", "Ez", every=5, min=[35, 0, 0], max=[60, 0, 0])
    job = cavity(grid={"size": [60, 0, 0], "cell": cell}, boundary="cpml", sources=[source])
    job |= {"run": {"duration": 2e-10, "courant": 0.7}, "monitors": [movie]}
    frames = load_frames(daemon, daemon.run(job)["id"], "line")
    square = (np.pi * (2e10 * (frames["t"] - (frames["x"] - 0.03) / LIGHT) - np.sqrt(2))) ** 2
    wave = (1 - 2 * square) * np.exp(-square) / 2
    return np.array(
        [np.max(np.abs(frames["Ez"] / ETA0 + wave)), np.max(np.abs(frames["Hy"] - wave))]
    )


def test_a_travelling_pulse_converges_at_second_order_in_e_and_h(daemon):
    coarse, fine = sheet_error(daemon, 0.25), sheet_error(daemon, 0.125)
    assert np.all(fine < 0.005)
    assert np.all(np.abs(np.log2(coarse / fine) - 2) < 0.15)


def two_ports(*monitors):
    port = {"type": "port", "axis": "z", "waveform": PULSE}
    ports = [
        port | {"name": "a", "min": [2, 3, 3], "max": [2, 3, 5]},
        port | {"name": "b", "min": [7, 6, 3], "max": [7, 6, 5], "amplitude": 3},
    ]
    network = {"name": "s", "type": "s_parameters", "frequencies": [2e10]}
    job = open_box(GRIDS["3d"], "single", [network, *monitors])
    return job | {"sources": ports, "boundary": "cpml", "run": {"steps": 3000, "decay": 1e-3}}


def test_each_snapshot_films_its_own_run_until_that_has_decayed(daemon):
    at = [5, 4, 4]
    monitors = []
    for port in "ba":
        monitors.append(snapshot(f"film-{port}", "Ez", min=at, max=at, every=3, excitation=port))
        monitors.append({"name": port, "type": "probe", "at": at, "excitation": port})
    job = daemon.run(two_ports(*monitors))
    assert job["stop_reason"] == "decay"
    for port in "ab":
        wanted = np.array(daemon.result(job["id"], port)["Ez"][::3])
        got = load_frames(daemon, job["id"], f"film-{port}")["Ez"].ravel()
        assert np.max(np.abs(got - wanted)) < 1e-6 * np.max(np.abs(wanted))

    query = "?monitor=film-a,film-b,a,b"
    with daemon.stream(job["id"], query) as stream:
        records = [record for record in stream if record["type"] == "data"]
    assert [r["run"] for r in records] == sorted(int(r["monitor"][-1] == "b") for r in records)
    turn = next(n for n, record in enumerate(records) if record["run"] == 1)
    for n in (turn - 1, turn + 2):
        with daemon.stream(job["id"], f"{query}&cursor={records[n]['cursor']}") as stream:
            assert [record for record in stream if record["type"] == "data"] == records[n + 1 :]
