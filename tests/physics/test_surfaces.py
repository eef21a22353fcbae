"""Probes, snapshots, spectra, sources and flux beside interfaces and metal."""

import numpy as np
import pytest
from closed_forms import C0, COMPONENTS, waveform
from scenes import MM, RICKER, dipole, record, scene
from steady_forms import ETA0, hankel, permittivity
from support.movies import load_frames, snapshot

HERTZ = 7e9
K = 2 * np.pi * HERTZ / C0 * MM  # per mm
PULSE = {"type": "pulse", "fmin": 5e9, "fmax": 9e9}
CELL, HEIGHT, AWAY = 0.5, 6, 9


def box(low, high, material="pec"):
    return {"shape": "box", "min": list(low), "max": list(high), "material": material}


def point(name, at, components=COMPONENTS):
    keys = {"name": name, "type": "spectrum", "min": list(at), "max": list(at)}
    return keys | {"components": list(components), "frequencies": [HERTZ]}


def phasors(results, component):
    parts = [(each[f"{component}_re"], each[f"{component}_im"]) for each in results.values()]
    return np.array([complex(*np.ravel(part)) for part in parts])


def over_ground(z, x, contrast):
    """Sommerfeld's integrals for a unit line source along y, HEIGHT above a ground of this eps
    (for Hy) or mu (for Ey): the field along y, and those along x and z times the wave impedance.
    An infinite contrast is metal for Hy, and none at all is metal for Ey."""
    t = np.linspace(-4, 4, 8001)
    kx = t + 0.4j * K * np.tanh(t / K) / np.cosh(t / (4 * K))
    metal = contrast in (0, np.inf)
    above, below = (-1j * np.sqrt(kx**2 - K**2 * n2) for n2 in (1, 1 if metal else contrast))
    echo = (contrast * above - below) / (contrast * above + below) if np.isfinite(contrast) else 1
    down = -K / (4 * np.pi * MM) * np.exp(-1j * (kx * x + above * HEIGHT)) / above
    down *= np.gradient(kx)
    if z < 0:
        along = down * (1 + echo) * np.exp(1j * below * z) * (not metal)
        return np.array([1, *([0, 0] if metal else [-1 / contrast] * 2)]) * [
            along.sum(),
            (along * below).sum() / K,
            (along * kx).sum() / K,
        ]
    direct, image = down * np.exp(1j * above * z), down * echo * np.exp(-1j * above * z)
    slope = ((image - direct) * above).sum() / K
    return np.array([(direct + image).sum(), slope, -((direct + image) * kx).sum() / K])


def beside_ground(daemon, source, ground, level, heights, contrast, **more):
    """The fields [height][y, x, z] at these heights in cells over a ground whose top is at `level`,
    and their exact values."""
    top = level * CELL
    monitors = [point(f"p{n}", (AWAY, 0, top + h * CELL)) for n, h in enumerate(heights)]
    job = scene((30, 0, 24), [dipole((0, 0, top + HEIGHT), source, PULSE)], (0, 0, 0), 2.5e-9, CELL)
    job["grid"]["origin"] = [-10, 0, -10]
    job |= {"monitors": monitors, "objects": ground(top), "boundary": "cpml"} | more
    results = daemon.solve(job)
    names, units = ("Hy", "Ex", "Ez"), (ETA0, 1, 1)
    if source == "Ey":
        names, units = ("Ey", "Hx", "Hz"), (1 / ETA0, -1, -1)
    got = np.array([phasors(results, c) * unit for c, unit in zip(names, units, strict=True)]).T
    exact = np.array([over_ground(h * CELL, AWAY, contrast) for h in heights])
    return got, exact


def half_space(material):
    return lambda top: [box((-10, 0, -10), (20, 0, top), material)]


HEIGHTS = (-0.7, -0.45, -0.2, -0.02, 0.02, 0.2, 0.45, 0.7)
LEVELS = [0, 0.3, 0.8, 0.97]
GAPS = [(0, 1), (0.13, 1.4), (0.1, 0.7)]
GAPS_WITH_SLIVERS = [(0.4, 1.6), (0.48, 2.02)]


@pytest.mark.parametrize("level", [0, 0.25, 0.5, 0.85])
@pytest.mark.parametrize(("source", "key"), [("Hy", "eps"), ("Ey", "mu")])
def test_the_normal_field_is_that_of_the_points_own_side(daemon, source, key, level):
    ground = {"materials": {"ground": {key: 6}}}
    got, exact = beside_ground(daemon, source, half_space("ground"), level, HEIGHTS, 6, **ground)
    assert np.abs(got / exact - 1).max() < 0.04


@pytest.mark.parametrize(
    "medium",
    [
        {"eps": 4, "sigma": 1.5},
        {"eps": 2, "poles": [{"type": "debye", "delta_eps": 6, "tau": 2e-11}]},
        {"poles": [{"type": "drude", "frequency": 1.6e10, "damping": 1e9}]},
    ],
    ids=["lossy", "debye", "drude"],
)
@pytest.mark.parametrize("level", [0, 0.3])
def test_a_side_that_no_real_factor_converts_is_left_out(daemon, medium, level):
    eps = permittivity(medium, np.array([HERTZ]))[0]
    ground = {"materials": {"ground": medium}}
    got, exact = beside_ground(daemon, "Hy", half_space("ground"), level, HEIGHTS, eps, **ground)
    assert np.abs(got / exact - 1)[:, 2].max() < 0.15


def sheet(top):
    return [box((-10, 0, top), (20, 0, top))]


def sheet_under_later_board(top):
    outline = [[-10, -1], [20, -1], [20, 1], [-10, 1]]
    flat = {"shape": "prism", "axis": "z", "from": top, "to": top, "points": outline}
    return [flat | {"material": "pec"}, *half_space("board")(top)]


@pytest.mark.parametrize(
    ("metal", "level"),
    [(half_space("pec"), level) for level in LEVELS]
    + [
        (sheet, 0),
        (sheet, 0.3),
        (sheet, 0.9),
        (sheet_under_later_board, 0),
        (half_space("copper"), 0.3),
    ],
)
@pytest.mark.parametrize(("source", "contrast"), [("Hy", np.inf), ("Ey", 0)])
def test_the_field_beside_metal_is_whole_and_none_is_behind_it(
    daemon, source, contrast, metal, level
):
    heights = np.array(HEIGHTS)
    board = {"materials": {"board": {"eps": 4}, "copper": {"sigma": 5.8e7}}}
    got, exact = beside_ground(daemon, source, metal, level, heights, contrast, **board)
    assert not got[heights < 0].any()
    assert np.abs(got - exact).max() < 0.01 * np.abs(exact).max()


def around_cylinder(eps, radius, places):
    """[place][Ex, Ey, eta Hz] of a unit wave along x with E along y. No eps is metal."""
    n = np.arange(-10, 11)

    def waves(x):
        value = hankel(n, x)
        return value, hankel(n - 1, x) - n / x * value

    m = np.sqrt(eps or 1)
    (h, dh), (j, dj) = waves(K * radius), (part.real for part in waves(m * K * radius))
    echo = -(dh.real * j - h.real * dj / m) / (dh * j - h * dj / m) if eps else -dh.real / dh
    fields = []
    for x, y in places:
        r, angle = np.hypot(x, y), np.arctan2(y, x)
        if r > radius:
            (value, slope), own = (part.real + echo * part for part in waves(K * r)), 1
        else:
            inner = (h.real + echo * h) / j * bool(eps)
            value, slope = (inner * part.real for part in waves(m * K * r))
            slope, own = m * slope, m**2
        turn = (-1j) ** n * np.exp(1j * n * angle)
        radial, along = (n * value / (K * r)) @ turn / own, 1j * slope @ turn / own
        e = (
            radial * np.cos(angle) - along * np.sin(angle),
            radial * np.sin(angle) + along * np.cos(angle),
        )
        fields += [(*e, value @ turn)]
    return np.array(fields)


@pytest.mark.parametrize("eps", [6, None])
def test_points_around_a_cylinder_are_on_their_own_side(daemon, eps):
    radius, centre = 6, np.array([0.13, -0.21])
    angles = np.radians(np.arange(5, 360, 12))
    ring = np.array([np.cos(angles), np.sin(angles)]).T
    places = np.concatenate([(radius + cells * CELL) * ring for cells in (-0.3, 0.1, 0.3)])
    wave = {"type": "plane_wave", "min": [-9, -9, 0], "max": [9, 9, 0], "waveform": PULSE}
    wave |= {"direction": [1, 0, 0], "polarization": [0, 1, 0]}
    rod = {"shape": "cylinder", "from": [*centre, -1], "to": [*centre, 1], "radius": radius}
    job = scene((40, 40, 0), [wave], (0, 0, 0), 4e-9, CELL, boundary="cpml")
    job["grid"]["origin"] = [-20, -20, 0]
    job["materials"] = {"glass": {"eps": eps or 1}}
    job["objects"] = [rod | {"material": "glass" if eps else "pec"}]
    names = ("Ex", "Ey", "Hz")
    job["monitors"] = [point(f"p{n}", (*at, 0), names) for n, at in enumerate(places + centre)]
    results = daemon.solve(job)
    got = np.array([phasors(results, c) for c in names]).T * [1, 1, ETA0]
    exact = around_cylinder(eps, radius, places) * np.exp(-1j * K * (9 + centre[0]))
    errors = np.abs(got - exact).reshape(3, -1, 3)
    assert np.sqrt((errors**2).mean(axis=1)).max() < 0.13


CLUTTER = {
    "materials": {"ferrite": {"eps": 5, "mu": 3, "sigma": 0.05}},
    "objects": [
        box((0, 0, 0), (9, 8, 2.3), "ferrite"),
        {"shape": "sphere", "center": [6.2, 4.4, 4.1], "radius": 1.9, "material": "pec"},
        {"shape": "sphere", "center": [1.2, 6, 5], "radius": 1.7, "material": "ferrite"},
        box((1, 1, 5), (4, 3, 5)),
    ],
    "boundary": {"default": {"type": "cpml", "layers": 4}, "y": "periodic", "z+": "pec"},
}


def test_snapshots_and_spectra_give_what_probes_give(daemon):
    sources = [dipole((3.2, 4.1, 3.7), c, amplitude=a) for c, a in (("Ez", 1), ("Hx", 300))]
    job = scene((9, 8, 7), sources, (0, 0, 0), 1.5e-9, **CLUTTER)
    plane = {"min": [0, 0, 2.4], "max": [9, 8, 2.4]}
    spectrum = {"name": "spectrum", "type": "spectrum", "frequencies": [HERTZ]} | plane
    nodes = [(x, y, z) for x in (0, 1, 2, 4, 5, 8) for y in (0, 3, 5, 8) for z in (2, 2.4, 5, 6)]
    job["monitors"] = [snapshot("all", every=10), snapshot("plane", every=10, **plane), spectrum]
    job["monitors"] += [{"name": f"p{n}", "type": "probe", "at": at} for n, at in enumerate(nodes)]
    job_id = daemon.run(job)["id"]
    movies = {name: load_frames(daemon, job_id, name) for name in ("all", "plane")}
    sums = daemon.result(job_id, "spectrum")
    for n, (x, y, z) in enumerate(nodes):
        probe = daemon.result(job_id, f"p{n}")
        t = np.array(probe["t"])
        transform = np.exp(-2j * np.pi * HERTZ * t)
        for c in COMPONENTS:
            trace = np.array(probe[c])
            frames = movies["plane"][c][:, 0] if z == 2.4 else movies["all"][c][:, z]
            assert np.abs(frames[:, y, x] - trace[::10]).max() <= 1e-5 * np.abs(frames).max()
            if z == 2.4:
                summed = (np.array(sums[f"{c}_re"]) + 1j * np.array(sums[f"{c}_im"]))[0, 0]
                probed = transform @ trace / (transform @ waveform(RICKER, t))
                assert abs(summed[y, x] - probed) < 5e-3 * np.abs(summed).max()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (((3.3, 4.2, 2.4), "Ez"), ((4.25, 4.9, 4.3), "Ex")),
        (((2.2, 2.1, 5.2), "Ez"), ((1.4, 7.65, 5.2), "Ey")),
        (((2.2, 2.1, 4.9), "Hx"), ((7.7, 0.2, 2.2), "Hz")),
    ],
)
def test_a_dipole_beside_a_surface_is_reciprocal_to_a_probe(daemon, one, other):
    def response(source, receiver):
        job = scene((9, 8, 7), [dipole(*source)], receiver[0], 4e-10, **CLUTTER)
        job["boundary"] = {"default": "pec", "y": "periodic", "x-": "pmc"}
        return record(daemon, job)[1][COMPONENTS.index(receiver[1])]

    there, back = response(one, other), response(other, one)
    assert np.abs(there - back).max() < 1e-4 * np.abs(there).max()


def plate_line(daemon, low, high, ends, objects=(), **more):
    """1 A/m across two plates. The power that goes one way and out of a box around the current,
    and the current that goes one way."""
    current = {"type": "current", "min": [10, ends[0], 0], "max": [10, ends[1], 0]}
    current |= {"component": "Ey", "amplitude": (ends[1] - ends[0]) * MM, "waveform": RICKER}
    plates = [box((0, -1, 0), (40, low, 0)), box((0, high, 0), (40, 4, 0))]
    job = scene((40, 5, 0), [current], (10.5, 0, 0), 2e-9, CELL, boundary="cpml", **more)
    job["grid"]["origin"], job["objects"] = [0, -1, 0], [*objects, *plates]
    job["monitors"] = [
        {"name": name, "type": "flux", "min": [x, low, 0], "max": [30, high, 0]}
        | {"frequencies": [2e9]}
        for name, x in (("plane", 30), ("box", 5))
    ]
    job["monitors"] += [point("h", (30, (low + high) / 2, 0), ["Hz"]) | {"frequencies": [2e9]}]
    results = daemon.solve(job)
    powers = [results.pop(name)["power"][0] for name in ("plane", "box")]
    return *powers, abs(phasors(results, "Hz")[0])


@pytest.mark.parametrize(("low", "high"), GAPS + GAPS_WITH_SLIVERS)
@pytest.mark.parametrize("overlap", [0, 0.4])
def test_a_current_that_ends_on_metal_keeps_its_length(daemon, low, high, overlap):
    one_way, both_ways, current = plate_line(daemon, low, high, (low - overlap, high + overlap))
    assert current == pytest.approx(0.5, rel=1e-3)
    assert one_way == pytest.approx(ETA0 * (high - low) * MM / 8, rel=1e-3)
    assert both_ways == pytest.approx(2 * one_way, rel=1e-3)


def test_a_current_through_an_interface_is_the_same_on_both_sides(daemon):
    board = {"objects": [box((0, 0, 0), (40, 0.7, 0), "board")], "materials": {"board": {"eps": 9}}}
    one_way, _, _ = plate_line(daemon, 0, 1.5, (0, 1.5), **board)
    assert one_way == pytest.approx(ETA0 * np.sqrt(1.5 * (0.7 / 9 + 0.8)) * MM / 8, rel=2e-3)


def test_a_dipole_inside_metal_is_shorted_however_near_the_surface(daemon):
    job = scene(
        (8, 0, 8), [dipole((4, 0, 2.9))], (4, 0, 5), 5e-10, objects=[box((0, 0, 0), (8, 0, 3))]
    )
    status = daemon.run(job)
    assert [warning["code"] for warning in status["warnings"]] == ["source_shorted"]
    assert not np.any(daemon.result(status["id"], "p")["Ez"])
