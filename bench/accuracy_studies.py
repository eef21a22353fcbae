"""The rows of the accuracy table. Lengths are in metres, and the wavelength in vacuum is 1 m."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import steady_forms as exact
from closed_forms import C0, COMPONENTS, EPS0, MU0, Dipole

Document = dict[str, Any]
Solver = Callable[[Document], Document]  # from a job to its results by name
Point = Sequence[float]

F = C0
OMEGA = 2 * np.pi * F
RICKER = {"type": "ricker", "frequency": 0.8 * F}
# It leaves a grating's cut-off frequencies, which ring for ever, alone.
NARROW = {"type": "pulse", "fmin": 0.9 * F, "fmax": 1.1 * F}
BAND = F * np.linspace(0.5, 1, 11)
THETA = np.linspace(0, 180, 19)


@dataclass(frozen=True)
class Study:
    feature: str
    reference: str
    measure: str
    error: Callable[[Solver, int], float]  # at a number of cells a wavelength


def job(size: Point, cell: float, sources: list[Document], *monitors: Document) -> Document:
    """A domain about coordinate zero. Those in 3D are costly, and hold nothing that rings long."""
    return {
        "grid": {"origin": [-extent / 2 for extent in size], "size": list(size), "cell": cell},
        "run": {"duration": 7 / F} if all(size) else {"duration": 200 / F, "decay": 1e-10},
        "sources": [{"waveform": RICKER} | source for source in sources],
        "monitors": [{"name": each["type"], "frequencies": [F]} | each for each in monitors],
    }


def box(kind: str, low: Point, high: Point | None = None, **more: Any) -> Document:
    return {"type": kind, "min": list(low), "max": list(high or low)} | more


def cube(kind: str, half: float, **more: Any) -> Document:
    return box(kind, [-half] * 3, [half] * 3, **more)


def dipole(at: Point, component: str = "Ez", **more: Any) -> Document:
    return {"type": "dipole", "at": list(at), "component": component} | more


def phasors(result: Document, *keys: str) -> np.ndarray:
    parts = np.array([[result[f"{key}_{part}"] for key in keys] for part in ("re", "im")], float)
    return np.asarray(parts[0] + 1j * parts[1]).squeeze()


def relative(got: Any, wanted: Any) -> float:
    """The largest error, as a share of the largest value."""
    return float(np.max(np.abs(np.array(got) - wanted)) / np.max(np.abs(wanted)))


def near_field(
    solve: Solver, cells: int, component: str = "Ez", wall: str = "", graded: bool = False
) -> float:
    at, point = np.array([-0.2, -0.1, -0.2]), [0.3, 0.2, 0.2]
    document = job([1, 1, 1], 1 / cells, [dipole(list(at), component)], box("spectrum", point))
    dipoles = [Dipole(at, np.eye(3)["xyz".index(component[1])], component[0] == "H")]
    if wall:
        document["boundary"] = {"x-": wall, "default": "cpml"}
        dipoles.append(dipoles[0].image(0, -0.5, wall))
    if graded:
        even = np.linspace(-0.5, 0.5, cells * 3 // 2 + 1)
        lines = list(even - np.sin(2 * np.pi * even) / (4 * np.pi))
        document["grid"]["lines"] = dict.fromkeys("xyz", lines)
    wanted = sum(each.response(np.array(point), np.array([1j * OMEGA]), {}) for each in dipoles)
    volts = np.repeat([1, exact.ETA0], 3)
    got = phasors(solve(document)["spectrum"], *COMPONENTS)
    return relative(volts * got, volts * np.ravel(wanted))


def standing_wave(solve: Solver, cells: int) -> float:
    line = box("spectrum", [-0.5, 0, 0], [0.5, 0, 0], components=["Ez"])
    document = job([1, 0, 0], 1 / cells, [dipole([0.2, 0, 0])], line)
    result = solve(document | {"boundary": {"x-": "pec", "x+": "cpml"}})["spectrum"]
    x = np.array(result["x"])
    waves = [np.exp(-2j * np.pi * np.abs(x - source)) for source in (0.2, -1.2)]
    return relative(phasors(result, "Ez"), -exact.ETA0 / 2 * (waves[0] - waves[1]))


def radiated_power(solve: Solver, cells: int, dimensions: int) -> float:
    size = [float(axis < dimensions) for axis in range(3)]
    flux = box("flux", [-0.33, -0.27, -0.4], [0.36, 0.41, 0.29])
    power = solve(job(size, 1 / cells, [dipole([0, 0, 0])], flux))["flux"]["power"]
    return relative(power, exact.dipole_power(F, dimensions))


def pattern(solve: Solver, cells: int, length: float) -> float:
    at, phi = np.array([0.1, -0.1, 0]), [0, 50, 130]
    ends = [[at[0], at[1], side * length / 2] for side in (-1, 1)]
    source = box("current", *ends, component="Ez") if length else dipole(list(at))
    far = cube("far_field", 0.5, theta=list(THETA), phi=phi)
    result = solve(job([1.2] * 3, 1 / cells, [source], far))["far_field"]
    wanted = exact.far_field([Dipole(at, np.eye(3)[2], False)], F, THETA, phi)
    wanted *= np.sinc(length * np.cos(np.radians(THETA)))[:, None]
    return relative(phasors(result, "Etheta", "Ephi"), wanted)


def directivity(solve: Solver, cells: int) -> float:
    """The two fields add to a pattern of 1 + cos(angle from +x)."""
    sources = [dipole([0, 0, 0]), dipole([0, 0, 0], "Hy", amplitude=-exact.ETA0)]
    phi = [0, 50, 130]
    far = cube("far_field", 0.5, theta=list(THETA), phi=phi)
    result = solve(job([1.2] * 3, 1 / cells, sources, far))["far_field"]
    forward = exact.sphere_basis(THETA, phi)[0, ..., 0]
    return relative(result["directivity"][0], 0.75 * (1 + forward) ** 2)


def cpml_echo(solve: Solver, cells: int) -> float:
    """The large domain's own echo arrives after the run has ended."""
    fields = []
    for extent in (1, 14):
        square = box("spectrum", [-0.5, -0.5, 0], [0.5, -0.2, 0], components=["Ez"])
        document = job([extent, extent, 0], 1 / cells, [dipole([0.3, 0.3, 0])], square)
        fields.append(phasors(solve(document | {"run": {"duration": 12 / F}})["spectrum"], "Ez"))
    return relative(*fields)


def line_array(solve: Solver, cells: int) -> float:
    period, flux = 1.5, box("flux", [0.3, -0.75, 0], [0.3, 0.75, 0])
    document = job([1, period, 0], 1 / cells, [dipole([0, 0.05, 0], waveform=NARROW)], flux)
    document["boundary"] = {"x": {"type": "cpml", "layers": 20}, "y": "periodic"}
    cosines = np.sqrt(1 - (np.array([-1, 0, 1]) / period) ** 2)
    return relative(solve(document)["flux"]["power"], np.sum(exact.ETA0 / (8 * period * cosines)))


def oblique_wave(solve: Solver, cells: int) -> float:
    direction, polarization = np.array([2, -3, 6]) / 7, np.array([3, 6, 2]) / 7
    wave = cube("plane_wave", 0.3, direction=list(direction), polarization=list(polarization))
    result = solve(job([1] * 3, 1 / cells, [wave], box("spectrum", [0, 0, 0])))["spectrum"]
    wanted = polarization * np.exp(-2j * np.pi * 0.3 * np.abs(direction).sum())
    return relative(phasors(result, "Ex", "Ey", "Ez"), wanted)


def leak(solve: Solver, cells: int) -> float:
    wave = cube("plane_wave", 0.3, direction=[2, -3, 6], polarization=[3, 6, 2])
    plane = box("spectrum", [-0.5, -0.5, 0.5], [0.5, 0.5, 0.5])
    result = solve(job([1] * 3, 1 / cells, [wave], plane))["spectrum"]
    return float(np.max(np.linalg.norm(phasors(result, "Ex", "Ey", "Ez"), axis=0)))


def shorted_stub(solve: Solver, cells: int) -> float:
    """A port across a parallel-plate line of 377 ohm, which is shorted 0.3 m to one side."""
    port = box("port", [0, -0.1, -0.1], [0, 0.1, 0.1], name="feed", axis="z", impedance=200)
    document = job([0.6, 0.2, 0.2], 1 / cells, [port], {"type": "s_parameters"})
    document["boundary"] = {"x-": "pec", "x+": "cpml", "y": "pmc", "z": "pec"}
    impedance = exact.ETA0 / (1 - 1j / np.tan(0.6 * np.pi))
    got = phasors(solve(document)["s_parameters"], "s")
    return float(abs(got - (impedance - 200) / (impedance + 200)))


def along_x(half: Point, polarization: Point = (0, 0, 1), **more: Any) -> Document:
    low = [-extent for extent in half]
    vectors = {"direction": [1, 0, 0], "polarization": list(polarization)}
    return box("plane_wave", low, half, **vectors, **more)


def layer_powers(solve: Solver, cell: float, scene: Document, polarization: Point) -> np.ndarray:
    planes = [
        box("flux", [x, 0, 0], name=name, frequencies=list(BAND))
        for name, x in (("r", -0.9), ("t", 0.9))
    ]
    wave = along_x([1, 0, 0], polarization) | {"min": [-0.7, 0, 0]}
    results = solve(job([2, 0, 0], cell, [wave], *planes) | scene)
    return np.array([results[name]["cross_section"] for name in "rt"], float) * [[-1], [1]]


def slab(solve: Solver, cells: int, material: Document, auto: bool = False) -> float:
    """Its faces lie between the lines of every uniform grid."""
    low, high = -0.2 + 1 / 60, 0.2 + 1 / 120
    anisotropic = isinstance(material.get("eps"), list)
    media = [{"eps": eps} for eps in material["eps"][1:]] if anisotropic else [material]
    squares = [np.abs(exact.permittivity(each, BAND)) * each.get("mu", 1) for each in media]
    index = np.max(np.sqrt(squares) * BAND / F)
    shape = {"shape": "box", "min": [low, 0, 0], "max": [high, 0, 0], "material": "slab"}
    scene: Document = {"materials": {"slab": material}, "objects": [shape]}
    if auto:
        domain = {"origin": [-1, 0, 0], "size": [2, 0, 0]}
        scene["grid"] = domain | {"auto": {"cells_per_wavelength": cells}}
    got = layer_powers(solve, 1 / (cells * max(index, 1)), scene, [0, int(anisotropic), 1])
    wanted = np.mean([exact.stack_powers([(each, high - low)], BAND) for each in media], axis=0)
    return float(np.max(np.abs(got - wanted)))


def voxel_stack(solve: Solver, cells: int) -> float:
    names, order, thickness = ["a", "b"], [0, 1, 1, 0, 1], 0.4 / 5 + 1 / 300
    materials = {"a": {"eps": 4}, "b": {"eps": 2}}
    file = io.BytesIO()
    np.save(file, np.array([[order]], np.int8))
    corners = {"min": [-0.21, -1, -1], "max": [-0.21 + len(order) * thickness, 1, 1]}
    shape = {"shape": "voxels", "file": file.getvalue(), "materials": names} | corners
    got = layer_powers(solve, 0.5 / cells, {"materials": materials, "objects": [shape]}, [0, 0, 1])
    wanted = exact.stack_powers([(materials[names[i]], thickness) for i in order], BAND)
    return float(np.max(np.abs(got - wanted)))


def strip_grating(solve: Solver, cells: int) -> float:
    wave = along_x([0.6, 0.3, 0], [0, 1, 0], waveform=NARROW)
    flux = box("flux", [-0.8, -0.3, 0], [-0.8, 0.3, 0])
    strip = {"shape": "box", "min": [0, -0.1, 0], "max": [0, 0.2, 0], "material": "pec"}
    document = job([3, 0.6, 0], 1 / cells, [wave], flux)
    document |= {"boundary": {"x": "cpml", "y": "periodic"}, "objects": [strip]}
    reflectance = -solve(document)["flux"]["cross_section"][0] / 0.6
    return float(abs(reflectance - exact.strip_grating_reflectance(0.6)))


CENTRE, RADIUS, GLASS = [0.013, -0.007, 0.004], 0.3, 2.25


def in_glass(shape: Document, eps: float | None) -> Document:
    material = "glass" if eps else "pec"
    return {"materials": {"glass": {"eps": GLASS}}, "objects": [shape | {"material": material}]}


def rod(solve: Solver, cells: int, eps: float | None, axial: bool, shape: Document) -> float:
    wave = along_x([0.6, 0.6, 0], [0, 0, 1] if axial else [0, 1, 0])
    document = job([2, 2, 0], 1 / (cells * np.sqrt(eps or 1)), [wave], cube("flux", 0.8))
    width = solve(document | in_glass(shape, eps))["flux"]["cross_section"]
    return relative(width, exact.cylinder_width(RADIUS, eps, F, axial))


def dense_rod(solve: Solver, cells: int, material: Document, absorbs: bool) -> float:
    """E crosses its surface. The wavelength is that of the size of its complex index."""
    radius, band = 0.1, F * np.linspace(0.7, 1, 7)
    eps = exact.permittivity(material, band) + 0 * band
    flux = cube("flux", 0.15 if absorbs else 0.25, frequencies=list(band))
    wave = along_x([0.2, 0.2, 0], [0, 1, 0])
    document = job([0.6, 0.6, 0], 1 / (cells * np.sqrt(abs(eps[-1]))), [wave], flux)
    body = CYLINDER | {"radius": radius, "material": "body"}
    got = solve(document | {"materials": {"body": material}, "objects": [body]})["flux"]
    wanted = [
        exact.cross_sections(each, 2 * np.pi * f / C0, radius, 2)[not absorbs]
        for each, f in zip(eps, band, strict=True)
    ]
    return relative(np.abs(got["cross_section"]), wanted)


def conductor_loss(solve: Solver, cells: int) -> float:
    """What a rod absorbs whose skin is a thousandth of a wavelength deep."""
    sigma, half = 5e4 * OMEGA * EPS0, (np.ceil(RADIUS * cells) + 4) / cells
    wave = box("plane_wave", [-half, -half, 0], [half, half, 0])
    wave |= {"direction": [1, 0, 0], "polarization": [0, 1, 0]}
    inner = half - 2 / cells
    flux = box("flux", [-inner, -inner, 0], [inner, inner, 0])
    document = job([2 * half + 4 / cells] * 2 + [0], 1 / cells, [wave], flux)
    document |= {"materials": {"metal": {"sigma": sigma}}}
    document |= {"objects": [CYLINDER | {"material": "metal"}]}
    absorbed, _ = exact.cross_sections(1 - 1j * sigma / (OMEGA * EPS0), 2 * np.pi, RADIUS, 2)
    return relative(solve(document)["flux"]["cross_section"], -absorbed)


def thin_dipole(solve: Solver, cells: int) -> float:
    length, radius, gap = 0.48, 1e-4, 0.005
    arms = [
        {"shape": "cylinder", "from": [0, 0, side * gap / 2], "to": [0, 0, side * length / 2]}
        | {"radius": radius, "material": "pec"}
        for side in (-1, 1)
    ]
    feed = box("port", [0, 0, -gap / 2], [0, 0, gap / 2], name="feed", axis="z", impedance=70)
    document = job([0.4, 0.4, 0.8], 1, [feed], {"type": "s_parameters"})
    document["objects"] = arms
    document["grid"]["auto"] = {"cells_per_wavelength": cells}
    document["run"]["duration"] = 10 / F
    wanted = exact.wire_dipole_impedance(length, radius, F)
    return float(abs(phasors(solve(document)["s_parameters"], "s") - (wanted - 70) / (wanted + 70)))


def ball(solve: Solver, cells: int, eps: float | None, shape: Document) -> float:
    cell = 1 / (cells * np.sqrt(eps or 1))
    half = cell * (np.ceil(RADIUS / cell) + 3)
    wave = cube("plane_wave", half, direction=[0, 0, 1], polarization=[1, 0, 0])
    far = cube("far_field", half + 2 * cell, theta=list(THETA), phi=[0, 90])
    document = job([2 * half + 6 * cell] * 3, cell, [wave], far) | in_glass(shape, eps)
    document["run"]["duration"] = 11 / F
    rcs = solve(document)["far_field"]["rcs"][0]
    return relative(rcs, exact.sphere_rcs(RADIUS, eps, F, THETA))


def sphere_stl() -> bytes:
    """Facets of 1.5 degrees, whose own error is about 1e-4 of the radius."""
    points = exact.sphere_basis(np.linspace(0, 180, 121), np.arange(240) * 1.5)[0].round(12) + 0
    beside = np.roll(points, -1, axis=1)
    upper = np.stack([points[:-2], points[1:-1], beside[1:-1]], axis=2)
    lower = np.stack([points[1:-1], beside[2:], beside[1:-1]], axis=2)
    facets = np.zeros(
        2 * 119 * 240, [("normal", "<3f4"), ("corners", "<(3,3)f4"), ("spare", "<u2")]
    )
    facets["corners"] = np.concatenate([upper, lower]).reshape(-1, 3, 3)
    return bytes(80) + len(facets).to_bytes(4, "little") + bytes(facets.tobytes())


def rotated_prism() -> Document:
    """A polygon of 720 sides that a rotation brings to the middle."""
    corners = 0.2 + RADIUS * np.exp(2j * np.pi * np.arange(720) / 720)
    outline = {"axis": "z", "from": -1, "to": 1, "points": [[z.real, z.imag] for z in corners]}
    rotation = {"axis": [0, 0, 1], "degrees": -50, "about": [0.1, 0.2, 0]}
    return {"shape": "prism", "rotate": rotation} | outline


SPHERE = {"shape": "sphere", "center": CENTRE, "radius": RADIUS}
MESH = {"shape": "mesh", "file": sphere_stl(), "scale": RADIUS, "offset": CENTRE}
CYLINDER = {"shape": "cylinder", "from": CENTRE, "to": CENTRE, "radius": RADIUS}
PLASMA = {"poles": [{"type": "drude", "frequency": 5 * F, "damping": 0.1 * F}]}
WATER = {"eps": 80, "sigma": 4 * OMEGA * EPS0}
SLABS: dict[str, Document] = {
    "planar dielectric": {"eps": 4},
    "lossy": {"eps": 4, "sigma": 0.5 * OMEGA * EPS0},
    "magnetic": {"mu": 4, "sigma_m": 0.2 * OMEGA * MU0},
    "anisotropic": {"eps": [1, 2, 4]},
    "Debye": {"eps": 2, "poles": [{"type": "debye", "delta_eps": 3, "tau": 1 / OMEGA}]},
    "Drude": {"poles": [{"type": "drude", "frequency": 0.7 * F, "damping": 0.1 * F}]},
    "Lorentz": {
        "poles": [{"type": "lorentz", "delta_eps": 1, "frequency": 0.75 * F, "damping": 0.2 * F}]
    },
}

NEAR, IMAGE, FIELDS = "Hertz's dipole, 0.7 wavelength away", "a dipole and its image", "E and H"
MIE, RCS = "Mie's series, ka = 1.9", "bistatic RCS"
SERIES, WIDTH = "a cylinder's series, ka = 1.9", "cross-section"
SMALL = "a cylinder's series, ka = 0.6"
STACK, POWERS = "a slab's transfer matrix", "R and T"
STUDIES = [
    Study("electric dipole", NEAR, FIELDS, near_field),
    Study("magnetic dipole", NEAR, FIELDS, partial(near_field, component="Hy")),
    Study("current", "a uniform line of 0.6 wavelength", "far E", partial(pattern, length=0.6)),
    Study("plane wave", "an oblique wave in an empty box", "E", oblique_wave),
    Study("plane wave's leak", "no field outside that box", "E", leak),
    Study("port", "a shorted parallel-plate stub", "S11", shorted_stub),
    Study("CPML", "the same 2D grid, too large to echo", "E", cpml_echo),
    Study("PEC wall", IMAGE, FIELDS, partial(near_field, wall="pec")),
    Study("PMC wall", IMAGE, FIELDS, partial(near_field, wall="pmc")),
    Study("periodic faces", "the three beams of a row of line sources", "power", line_array),
    Study("graded grid, 3:1", NEAR, FIELDS, partial(near_field, graded=True)),
    Study("auto grid", STACK, POWERS, partial(slab, material={"eps": 4}, auto=True)),
    Study("2D", "a line source", "power", partial(radiated_power, dimensions=2)),
    Study("1D", "a current sheet", "power", partial(radiated_power, dimensions=1)),
    Study("spectrum", "a standing wave before a wall", "E", standing_wave),
    Study("flux", "Hertz's dipole", "power", partial(radiated_power, dimensions=3)),
    Study("far field", "Hertz's dipole, off the origin", "far E", partial(pattern, length=0)),
    Study("directivity", "Huygens' source", "directivity", directivity),
    *(
        Study(name, STACK, POWERS, partial(slab, material=material))
        for name, material in SLABS.items()
    ),
    Study("voxels", "five layers' transfer matrix", POWERS, voxel_stack),
    Study("curved dielectric", MIE, RCS, partial(ball, eps=GLASS, shape=SPHERE)),
    Study("mesh, dielectric", MIE, RCS, partial(ball, eps=GLASS, shape=MESH)),
    Study(
        "curved dielectric, E along it",
        SERIES,
        WIDTH,
        partial(rod, eps=GLASS, axial=True, shape=CYLINDER),
    ),
    Study(
        "curved dielectric, E across it",
        SERIES,
        WIDTH,
        partial(rod, eps=GLASS, axial=False, shape=CYLINDER),
    ),
    Study("plasmonic rod", SMALL, "absorption", partial(dense_rod, material=PLASMA, absorbs=True)),
    Study("rod of eps 80", SMALL, WIDTH, partial(dense_rod, material=WATER, absorbs=False)),
    Study(
        "rotated prism", SERIES, WIDTH, partial(rod, eps=GLASS, axial=True, shape=rotated_prism())
    ),
    Study("curved metal", MIE, RCS, partial(ball, eps=None, shape=SPHERE)),
    Study("mesh, metal", MIE, RCS, partial(ball, eps=None, shape=MESH)),
    Study(
        "curved metal, E across it",
        SERIES,
        WIDTH,
        partial(rod, eps=None, axial=False, shape=CYLINDER),
    ),
    Study("thin metal edges", "Weinstein's strip grating", "R", strip_grating),
    Study("metal's loss", SERIES, "absorption", conductor_loss),
    Study("thin wire", "Hallen's half-wave dipole", "S11", thin_dipole),
]
