"""Shapes and their files through the daemon: metal never vanishes, and bodies enter the CPML."""

import numpy as np
import pytest
from closed_forms import C0
from scenes import MM, dipole, mismatch, record, scene
from support.shapes import ascii_stl, binary_stl, box_triangles, npy, upload

GLASS = {"glass": {"eps": 4}}
SHAPES = ["box", "prism", "rotated", "binary", "ascii", "voxels"]


def block(daemon, shape, low, high, material):
    """The same box, said in each of the ways."""
    keys = {"name": "part", "material": material}
    (x0, y0, z0), (x1, y1, z1) = low, high
    if shape == "box":
        return keys | {"shape": "box", "min": low, "max": high}
    if shape == "prism":
        points = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]
        return keys | {"shape": "prism", "axis": "z", "from": z0, "to": z1, "points": points}
    if shape == "rotated":
        turn = {"axis": "x", "degrees": 90, "about": [0, 0, 0]}
        return keys | {"shape": "box", "min": [x0, z0, -y1], "max": [x1, z1, -y0], "rotate": turn}
    if shape == "voxels":
        file = upload(daemon, npy(np.zeros((2, 3, 4), int)))
        return keys | {
            "shape": shape,
            "file": file,
            "materials": [material],
            "min": low,
            "max": high,
        }
    content = {"binary": binary_stl, "ascii": ascii_stl}[shape](box_triangles(low, high))
    return keys | {"shape": "mesh", "file": upload(daemon, content)}


def column(length, objects, source, probe, duration=4e-10):
    """Plane waves along z, in a periodic cell that is 1 mm wide."""
    job = scene([1, 1, length], [dipole((0, 0, source), "Ex")], (0, 0, probe), duration, cell=0.5)
    job["boundary"] = {"z": {"type": "cpml", "layers": 12}, "default": "periodic"}
    return job | {"materials": GLASS, "objects": objects}


def warnings_of(answer):
    return {warning["code"]: warning for warning in answer["warnings"]}


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "voxels"])
@pytest.mark.parametrize(
    ("low", "high"),
    [(np.nextafter(10, 0),) * 2, (np.nextafter(10, 11),) * 2, (10.2, 10.2), (10.1, 10.135)],
)
def test_a_foil_is_a_mirror_where_it_is_drawn(daemon, shape, low, high):
    foil = block(daemon, shape, [0, 0, low], [1, 1, high], "pec")
    substrate = block(daemon, "box", [0, 0, high], [1, 1, 20], "glass")
    job = column(20, [foil, substrate], source=3, probe=6)
    job["monitors"].append({"name": "behind", "type": "probe", "at": [0, 0, 14]})
    status = daemon.run(job)
    assert not np.any(np.array(daemon.result(status["id"], "behind")["Ex"], float))
    assert status["warnings"] == []

    wall = column(low, [], source=3, probe=6)
    wall["grid"]["lines"] = {"z": [*np.arange(20) / 2, low]}
    wall["boundary"]["z+"] = "pec"
    got = np.array(daemon.result(status["id"], "p")["Ex"], float)
    exact = record(daemon, wall)[1][0]
    # On the nearest plane it would be off by 3 to 6%.
    assert np.abs(got - exact).max() < (1e-3 if low > 10.01 else 1e-5) * np.abs(exact).max()


@pytest.mark.parametrize("shape", SHAPES)
def test_a_half_space_continues_through_the_cpml(daemon, shape):
    """Glass of index 2 passes 2/3 of the field, and nothing comes back from its end."""
    job = column(24, [block(daemon, shape, [0, 0, 10], [1, 1, 24], "glass")], 2, 12, 9e-10)
    job["monitors"] = [
        {"name": "p", "type": "spectrum", "min": [0, 0, 12], "max": [0, 0, 24]}
        | {"components": ["Ex"], "frequencies": [4e9]}
    ]
    status = daemon.run(job)
    result = daemon.result(status["id"], "p")
    field = np.hypot(np.array(result["Ex_re"], float), np.array(result["Ex_im"], float))
    incident = 1.25663706212e-6 * C0 / 2 / MM**2
    assert field == pytest.approx(np.full_like(field, 2 / 3 * incident), rel=2e-3)
    assert np.ptp(field) < 2e-4 * field.mean()
    assert status["warnings"] == []


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("gap", "warned"), [(0.01, True), (5, True), (12, False)])
def test_a_body_that_ends_just_before_the_cpml_is_named(daemon, shape, gap, warned):
    """Half of the shortest wavelength is 9.7 mm."""
    job = column(200, [block(daemon, shape, [0, 0, 20], [1, 1, 200 - gap], "glass")], 2, 5)
    found = warnings_of(daemon.post("/v1/validate", job).expect().json())
    assert list(found) == ["near_cpml"] * warned
    if warned:
        assert '"part"' in found["near_cpml"]["message"] and "z+" in found["near_cpml"]["message"]


def test_a_slab_that_enters_the_cpml_askew_is_named_and_stable(daemon):
    slab = block(daemon, "box", [-20, 8, 0], [40, 12, 0], "glass")
    slab["rotate"] = {"axis": "z", "degrees": 25}
    job = scene([20, 20, 0], [dipole((9, 10, 0))], (15, 12, 0), 1e-8, materials=GLASS)
    status = daemon.run(job | {"objects": [slab]})
    assert '"part"' in warnings_of(status)["slanted_into_cpml"]["message"]
    field = np.abs(np.array(daemon.result(status["id"], "p")["Ez"], float))
    assert field[-500:].max() < 1e-4 * field.max()


def room(objects):
    job = scene([8, 8, 8], [dipole((1.2, 1.1, 1.3))], (6.5, 7, 6.2), 2.5e-10, materials=GLASS)
    return job | {"boundary": "pec", "objects": objects}


@pytest.mark.parametrize(
    ("dtype", "order"), [("i1", "C"), (">i2", "F"), ("<i8", "F"), (">u4", "C"), ("bool", "F")]
)
def test_numpys_own_files_give_the_fields_of_boxes(daemon, dtype, order):
    array = np.zeros((2, 3, 4), dtype, order)
    array[1, :2, 1:] = 1
    voxels = {"shape": "voxels", "file": upload(daemon, npy(array))}
    voxels |= {"materials": ["vacuum", "glass"], "min": [1, 2, 1.5], "max": [6.2, 6.5, 6]}
    box = block(daemon, "box", [2.3, 2, 3.75], [6.2, 5, 6], "glass")
    exact = record(daemon, room([box]))[1]
    assert mismatch(record(daemon, room([voxels]))[1], exact) < 1e-4
    assert mismatch(record(daemon, room([]))[1], exact) > 0.01


@pytest.mark.parametrize("material", ["glass", "pec"])
def test_several_solids_with_flipped_triangles_give_the_fields_of_boxes(daemon, material):
    corners = [([2, 2.25, 3], [5, 4, 6]), ([4, 3, 2], [6.25, 6, 4.25])]
    solids = [box_triangles(*each) for each in corners]
    solids[0][::5] = solids[0][::5, ::-1]
    mesh = {"shape": "mesh", "file": upload(daemon, ascii_stl(*solids)), "material": material}
    boxes = [block(daemon, "box", *each, material) for each in corners]
    assert mismatch(record(daemon, room([mesh]))[1], record(daemon, room(boxes))[1]) < 1e-3


@pytest.mark.parametrize("material", ["glass", "pec"])
@pytest.mark.parametrize("top", [3.035, 5.5])
def test_the_auto_grid_treats_a_mesh_like_the_box(daemon, material, top):
    def lines(shape):
        job = room([block(daemon, shape, [2.25, 3.1, 3], [5.5, 6.75, top], material)])
        job["grid"]["auto"] = {}
        return daemon.post("/v1/validate", job).expect().json()["plan"]["lines"]

    got, wanted = lines("binary"), lines("box")
    for axis in "xyz":
        assert got[axis] == pytest.approx(wanted[axis], abs=1e-8)


def test_the_auto_grid_lands_on_the_inner_edges_of_a_mesh_of_foil(daemon):
    arms = box_triangles([2, 2, 4], [6, 3.5, 4.02]), box_triangles([2, 3.5, 4], [3.25, 6, 4.02])
    job = room([{"shape": "mesh", "file": upload(daemon, ascii_stl(*arms)), "material": "pec"}])
    job["grid"]["auto"] = {}
    lines = daemon.post("/v1/validate", job).expect().json()["plan"]["lines"]
    for axis, edge in ("x", 3.25), ("y", 3.5):
        assert np.abs(np.array(lines[axis]) / MM - edge).min() < 1e-5
