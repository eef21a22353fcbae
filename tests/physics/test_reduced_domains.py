"""Invariant axes against closed forms, and periodic faces against what they stand for."""

import numpy as np
import pytest
from scenes import MM, RICKER, dipole, mismatch, record, scene

C0, MU0 = 299792458.0, 1.25663706212e-6
Z0 = MU0 * C0


def ricker(t):
    square = (np.pi * (RICKER["frequency"] * t - np.sqrt(2))) ** 2
    return (1 - 2 * square) * np.exp(-square)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("turn", [1, 2])
def test_a_sheet_of_current_in_1d_sends_half_its_field_each_way(daemon, axis, turn):
    along = (axis + turn) % 3
    size, at, probe = (np.roll([x, 0, 0], axis).tolist() for x in (30, 7.3, 22.6))
    job = scene(size, [dipole(at, "E" + "xyz"[along], amplitude=3)], probe, 5e-10, cell=0.25)
    t, fields = record(daemon, job)
    exact = np.zeros_like(fields)
    exact[along] = -3 * Z0 / 2 * ricker(t - 15.3 * MM / C0)
    exact[3 + (axis + 3 - turn) % 3] = exact[along] / Z0 * (1 if turn == 1 else -1)
    assert mismatch(fields, exact) < 0.003


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("kind", "EH")
def test_a_line_current_in_2d(daemon, axis, kind):
    size, at, probe = (
        np.roll(x, axis).tolist() for x in ([0, 24, 20], [0, 6.2, 5.1], [5, 18.2, 14.1])
    )
    job = scene(size, [dipole(at, kind + "xyz"[axis])], probe, 5.5e-10, cell=0.5)
    t, fields = record(daemon, job)
    # Ez = -(mu / 2 pi) integral of I'(t - rho cosh(u) / c) du, and its dual.
    u, du, h = (np.arange(2000) + 0.5) * 0.002, 0.002, 1e-14
    delayed = t[:, None] - 15 * MM * np.cosh(u) / C0
    slope = (ricker(delayed + h) - ricker(delayed - h)) / (2 * h)
    exact = -(MU0 if kind == "E" else MU0 / Z0**2) / (2 * np.pi) * slope.sum(axis=1) * du
    got = fields[axis + 3 * (kind == "H")]
    assert np.abs(got - exact).max() < 0.006 * np.abs(exact).max()


def test_a_2d_job_has_only_its_own_cells_and_a_longer_step(daemon):
    job = scene([40, 0, 30], [dipole((5, 0, 5))], (9, 0, 9), 1e-10)
    plan = daemon.post("/v1/validate", job).expect().json()["plan"]
    assert plan["cells"] == [56, 1, 46]
    assert plan["dt"] == pytest.approx(0.99 * MM / C0 / np.sqrt(2), rel=1e-12, abs=0)


@pytest.mark.parametrize("axis", range(3))
def test_a_periodic_domain_can_be_cut_anywhere(daemon, axis):
    """Graded cells, a block, two dipoles and the probe all move across the faces together."""
    widths = np.array([1, 1.2, 1.4, 1.2, 1, 0.8, 0.7, 0.7])

    def run(cells):
        shift = widths[:cells].sum()

        def place(x, *across):
            return np.roll([(x - shift) % 8, *across], axis).tolist()

        low, high = place(1, 0, 1), place(3.3, 2, 3)
        sources = [dipole(place(0.9, 1.2, 2.1), c) for c in ("Ex", "Ey", "Hz")]
        job = scene(np.roll([8, 4, 4], axis).tolist(), sources, place(0.8, 3.1, 0.4), 4e-10)
        job["grid"]["lines"] = {"xyz"[axis]: [0, *np.cumsum(np.roll(widths, -cells))]}
        job["boundary"] = {"default": "pmc", "xyz"[axis]: "periodic"}
        job["materials"] = {"glass": {"eps": 4}}
        job["objects"] = [{"shape": "box", "min": low, "max": high, "material": "glass"}]
        return record(daemon, job)[1]

    assert mismatch(run(1), run(0)) < 1e-4


def test_a_periodic_row_of_dipoles_is_a_line_current(daemon):
    flat = scene([12, 10, 0], [dipole((4.2, 3, 0))], (9, 7.5, 0), 4e-10)
    row = scene([12, 10, 1], [dipole((4.2, 3, 0.3), amplitude=MM)], (9, 7.5, 0.9), 4e-10)
    row["boundary"] = {"default": flat["boundary"], "z": "periodic"}
    flat["run"]["courant"] = 0.99 * np.sqrt(2 / 3)
    assert mismatch(record(daemon, row)[1], record(daemon, flat)[1]) < 1e-4


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("size", [[0, 1000, 1000], [1e6, 0, 0]], ids=["2d", "1d"])
def test_a_million_cells_take_no_more_memory_than_as_a_cube(daemon, size, axis):
    def memory(size):
        job = scene(size, [dipole((5, 5, 5))], (9, 9, 9), 1e-10, boundary="pec")
        return daemon.post("/v1/validate", job).expect().json()["plan"]["memory_bytes"]

    assert memory(np.roll(size, axis).tolist()) < 1.1 * memory([100, 100, 100])
