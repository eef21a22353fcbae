"""Domains and materials that are easy to get silently wrong."""

import io

import numpy as np
import pytest
from scenes import MM, RICKER, dipole, filled, mismatch, record, resonance, scene
from steady_forms import C0, ETA0

DEBYE = {"eps": 2, "poles": [{"type": "debye", "delta_eps": 6, "tau": 2e-11}]}
DRUDE = {"poles": [{"type": "drude", "frequency": 14e9, "damping": 2e9}]}


def box(low, high, material="medium"):
    return {"shape": "box", "min": list(low), "max": list(high), "material": material}


@pytest.mark.parametrize("cell", [0.5, 0.49, 0.47, 0.43])
def test_a_cell_that_does_not_divide_the_domain_leaves_its_size_alone(daemon, cell):
    job = scene([20.2, 0, 0], [dipole((6, 0, 0))], (9, 0, 0), 5e-9, cell=cell, boundary="pec")
    exact = C0 / (2 * 20.2 * MM)
    t, fields = record(daemon, job)
    assert resonance(t, fields[2], exact) == pytest.approx(exact, rel=1e-4)


def test_a_source_and_a_probe_on_the_domains_corners_see_free_space(daemon):
    job = scene([10, 8, 6], [dipole((0, 0, 0))], (10, 8, 6), 4.5e-10)
    on_corners = record(daemon, job)[1]
    job["grid"] |= {"origin": [-4, -4, -4], "size": [18, 16, 14]}
    assert mismatch(on_corners, record(daemon, job)[1]) < 0.01


def test_a_medium_faster_than_light_is_stable_and_right(daemon):
    job = scene([30, 0, 0], [dipole((5, 0, 0))], (25, 0, 0), 2e-9, cell=0.25)
    t, fast = record(daemon, job | filled({"eps": 0.5, "mu": 0.5}))
    job["monitors"][0]["at"] = [15, 0, 0]
    job["run"]["courant"] = 0.99 / 2
    same_t, vacuum = record(daemon, job)
    assert same_t == pytest.approx(t, rel=1e-12, abs=0)
    assert mismatch(fast, vacuum) < 0.003


def test_copper_as_a_drude_pole_is_a_mirror_for_microwaves(daemon):
    job = scene([30, 0, 0], [dipole((5, 0, 0))], (12, 0, 0), 2e-9, cell=0.5)
    job["materials"] = {
        "medium": {"poles": [{"type": "drude", "frequency": 1.8e15, "damping": 8e12}]}
    }
    copper, pec = (
        record(daemon, job | {"objects": [box((20, 0, 0), (30, 0, 0), material)]})[1]
        for material in ("medium", "pec")
    )
    assert mismatch(copper, pec) < 0.005


@pytest.mark.slow
def test_a_silicon_guide_on_silica_stays_quiet_in_the_cpml(daemon):
    """Sellmeier's poles, which have no damping, and of which one is too fast for the step."""

    def sellmeier(*terms):
        pole = {"type": "lorentz", "damping": 0}
        return {"poles": [pole | {"delta_eps": d, "frequency": C0 / um * 1e6} for d, um in terms]}

    pulse = {"type": "pulse", "fmin": 1.5e14, "fmax": 2.4e14}
    sources = [dipole((0.3, 0.62, 0), c, pulse) for c in ("Ey", "Ez")]
    job = scene([1.2, 1.2, 0], sources, (1, 0.6, 0), 0, cell=0.04, units="um", run={"steps": 40000})
    job["materials"] = {
        "silicon": sellmeier((10.67, 0.3015)),
        "silica": sellmeier((0.696, 0.0684), (0.408, 0.1162), (0.897, 9.896)),
    }
    job["objects"] = [
        box((0, 0, 0), (1.2, 0.5, 0), "silica"),
        box((0, 0.5, 0), (1.2, 0.72, 0), "silicon"),
    ]
    e = np.abs(record(daemon, job)[1][:3])
    assert e[:, -5000:].max() < 1e-4 * e.max()


@pytest.mark.parametrize("component", ["Ez", "Hz"])
def test_steel_that_crosses_the_cpml_does_not_make_it_reflect(daemon, component):
    def run(margin):
        job = scene(
            [20 + 2 * margin] * 2 + [0], [dipole((9, 12, 0), component)], (18, 18, 0), 6e-10
        )
        job["grid"]["origin"] = [-margin, -margin, 0]
        job["materials"] = {"medium": {"mu": 1000, "sigma": 1e6}, "concrete": {"eps": 4}}
        job["objects"] = [
            box((-999, -999, 0), (999, 8, 0), "concrete"),
            box((-999, 3, 0), (999, 5.4, 0)),
        ]
        return record(daemon, job | {"boundary": "cpml"})[1]

    assert mismatch(run(0), run(80)) < 10 ** (-60 / 20)


def upload(daemon, content):
    return daemon.post("/v1/files", content).expect(201).json()["id"]


def block_as_voxels(daemon, low, high):
    content = io.BytesIO()
    np.save(content, np.zeros((2, 3, 4), np.int8))
    file = upload(daemon, content.getvalue())
    return {"shape": "voxels", "file": file, "materials": ["medium"], "min": low, "max": high}


def block_as_mesh(daemon, low, high):
    text = "solid block\n"
    for axis in range(3):
        for side in range(2):
            square = [np.roll([side, u, v], axis) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))]
            for triangle in (square[:3], [*square[2:], square[0]]):
                text += "facet normal 0 0 0\nouter loop\n"
                for corner in triangle:
                    text += "vertex {} {} {}\n".format(*np.where(corner, high, low))
                text += "endloop\nendfacet\n"
    file = upload(daemon, (text + "endsolid block\n").encode())
    return {"shape": "mesh", "file": file, "material": "medium"}


def block_as_prism(_, low, high):
    points = [low[:2], [high[0], low[1]], high[:2], [low[0], high[1]]]
    ends = {"axis": "z", "from": low[2], "to": high[2]}
    return {"shape": "prism", "points": points, "material": "medium"} | ends


def block_turned_back(_, low, high):
    turn = {"axis": [0, 0, 1], "degrees": 90, "about": [0, 0, 0]}
    return box((low[1], -high[0], low[2]), (high[1], -low[0], high[2])) | {"rotate": turn}


@pytest.mark.parametrize(
    "block", [block_as_voxels, block_as_mesh, block_as_prism, block_turned_back]
)
def test_poles_reach_the_fields_through_every_kind_of_shape(daemon, block):
    low, high = [2.25, 1.5, 1.75], [6.5, 5.25, 4.5]
    job = scene([8, 7, 6], [dipole((1, 3, 3))], (5, 4, 3), 5e-10, materials={"medium": DEBYE})
    job["boundary"] = {"x": "periodic", "y": "pmc", "z": {"layers": 4}}
    wanted = record(daemon, job | {"objects": [box(low, high)]})[1]
    job["objects"] = [block(daemon, low, high)]
    assert mismatch(record(daemon, job)[1], wanted) < 1e-3
    assert mismatch(record(daemon, job | {"materials": {"medium": {"eps": 2}}})[1], wanted) > 0.1


@pytest.mark.parametrize("medium", [DEBYE, DRUDE], ids=["debye", "drude"])
@pytest.mark.parametrize("wall", ["periodic", "pmc"])
def test_a_dispersive_layer_between_walls_is_the_1d_layer(daemon, medium, wall):
    def run(width, courant):
        source = {"type": "current", "min": [2, 0, 0], "max": [2, width, 0], "component": "Ez"}
        source |= {"amplitude": width * MM or 1, "waveform": RICKER}
        job = scene([16, width, 0], [source], (14, 0.4, 0), 6e-10, materials={"medium": medium})
        job["run"]["courant"] = courant
        job["boundary"] = {"y": wall} if width else "cpml"
        return record(daemon, job | {"objects": [box((5.3, 0, 0), (9.6, width, 0))]})[1]

    assert mismatch(run(3, 0.99), run(0, 0.99 / np.sqrt(2))) < 1e-4


def test_poles_take_memory_only_where_their_material_is(daemon):
    def memory(depth):
        job = scene([200] * 3, [dipole((5, 5, 5))], (9, 9, 9), 1e-10, boundary="pec")
        job["materials"] = {"medium": {"poles": DRUDE["poles"] * 2 + DEBYE["poles"]}}
        job["objects"] = [box((0, 0, 0), (200, 200, depth))] if depth else []
        return daemon.post("/v1/validate", job).expect().json()["plan"]["memory_bytes"]

    assert 0 < memory(10) - memory(0) < 0.15 * (memory(200) - memory(0))


def test_a_plane_wave_enters_a_dense_half_space_as_fresnel_says(daemon):
    """The far face's CPML is tuned to the water, and absorbs too little for the incident wave."""
    wave = {"type": "plane_wave", "min": [5, 0, 0], "max": [20, 0, 0], "waveform": RICKER}
    wave |= {"direction": [1, 0, 0], "polarization": [0, 0, 1]}
    job = scene([20, 0, 0], [wave], (), 2e-9, cell=0.05, materials={"medium": {"eps": 81}})
    job["objects"] = [box((15, 0, 0), (20, 0, 0))]
    plane = {"min": [17, 0, 0], "max": [17, 0, 0], "frequencies": [3e9, 5e9]}
    job["monitors"] = [{"name": "in", "type": "flux"} | plane]
    power = np.array(daemon.solve(job)["in"]["power"])
    assert 2 * ETA0 * power == pytest.approx(4 * 9 / (1 + 9) ** 2, rel=0.002)
