"""Exact solutions, in SI. Positions are in metres, and time goes as exp(s t)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

C0 = 299792458.0
MU0 = 1.25663706212e-6
EPS0 = 1 / (MU0 * C0**2)
COMPONENTS = ("Ex", "Ey", "Ez", "Hx", "Hy", "Hz")


def waveform(spec: dict, t: np.ndarray) -> np.ndarray:
    """w(t), for the waveforms that end."""
    if spec["type"] == "ricker":
        z = (np.pi * spec["frequency"] * t - np.pi * np.sqrt(2)) ** 2
        return (1 - 2 * z) * np.exp(-z)
    if spec["type"] == "gaussian":
        return np.exp(-((t / spec["width"] - 4) ** 2))
    if spec["type"] == "pulse":
        width = 2 * np.sqrt(np.log(10)) / (np.pi * (spec["fmax"] - spec["fmin"]))
        u = t - 4 * width
        return np.sin(np.pi * (spec["fmin"] + spec["fmax"]) * u) * np.exp(-((u / width) ** 2))
    assert spec["type"] == "samples"
    return np.interp(t, spec["dt"] * np.arange(len(spec["values"])), spec["values"], right=0)


@dataclass(frozen=True)
class Dipole:
    at: np.ndarray
    moment: np.ndarray  # A m, or V m if it is magnetic
    magnetic: bool

    def image(self, axis: int, plane: float, wall: str) -> "Dipole":
        """An electric wall turns a tangential electric current over, and keeps a normal one."""
        flip = np.where(np.arange(3) == axis, -1.0, 1.0)
        sign = -1 if (wall == "pec") != self.magnetic else 1
        at = flip * self.at + (1 - flip) * plane
        return Dipole(at, sign * flip * self.moment, self.magnetic)

    def response(self, point: np.ndarray, s: np.ndarray, medium: dict) -> np.ndarray:
        """Ex to Hz at the point, as [component][s]."""
        admittance = medium.get("sigma", 0) + s * EPS0 * medium.get("eps", 1)
        impedance = medium.get("sigma_m", 0) + s * MU0 * medium.get("mu", 1)
        gamma = np.sqrt(admittance) * np.sqrt(impedance)
        r = np.linalg.norm(point - self.at)
        outward = (point - self.at) / r
        green = np.exp(-gamma * r) / (4 * np.pi * r)
        circling = np.outer(np.cross(self.moment, outward), green * (gamma + 1 / r))
        near = gamma / r + 1 / r**2
        own = np.outer(outward * (self.moment @ outward), green * (gamma**2 + 3 * near))
        own -= np.outer(self.moment, green * (gamma**2 + near))
        if self.magnetic:
            return np.vstack([-circling, own / impedance])
        return np.vstack([own / admittance, circling])


def traces(
    dipoles: list[Dipole], spec: dict, point: np.ndarray, t: np.ndarray, medium: dict
) -> np.ndarray:
    """Ex to Hz as [component][t]. The damping keeps a static residue from wrapping round."""
    dt, count = t[1], 8 * len(t)
    long_t = dt * np.arange(count)
    damping = 16 / long_t[-1]
    s = damping + 2j * np.pi * np.fft.rfftfreq(count, dt)
    spectrum = np.fft.rfft(waveform(spec, long_t) * np.exp(-damping * long_t))
    response = sum(dipole.response(point, s, medium) for dipole in dipoles)
    return np.fft.irfft(response * spectrum, count)[:, : len(t)] * np.exp(damping * t)


def root(function: Callable[[float], float], low: float, high: float) -> float:
    """The first zero above `low` of a continuous function."""
    for _ in range(4):
        x = np.linspace(low, high, 200)
        first = np.flatnonzero(np.diff(np.sign([function(value) for value in x])))[0]
        low, high = x[first], x[first + 1]
    return (low + high) / 2


def slab_mode(
    length: float, thickness: float, eps: float, k_across: float, e_is_tangential: bool
) -> float:
    """The lowest frequency between two PEC walls, one of which is coated with a slab."""

    def mismatch(frequency: float) -> float:
        k0 = 2 * np.pi * frequency / C0
        k1, k2 = np.emath.sqrt(np.array([eps, 1]) * k0**2 - k_across**2)
        p1, p2 = k1 * thickness, k2 * (length - thickness)
        if e_is_tangential:
            return (np.cos(p1) * np.sin(p2) / k2 + np.cos(p2) * np.sin(p1) / k1).real
        return (k1 / eps * np.sin(p1) * np.cos(p2) + k2 * np.sin(p2) * np.cos(p1)).real

    lowest = C0 * k_across / (2 * np.pi * np.sqrt(eps))
    return root(mismatch, 1.0001 * lowest, 5 * lowest)
