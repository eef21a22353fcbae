"""Exact steady states, in SI, with time as exp(+j w t). For the tests and the accuracy table."""

from typing import Any

import numpy as np
from closed_forms import C0, EPS0, MU0, Dipole

ETA0 = MU0 * C0


def sphere_basis(theta: Any, phi: Any) -> np.ndarray:
    """The unit vectors r, theta and phi as [vector][theta][phi][xyz], from degrees."""
    t, p = np.meshgrid(np.radians(theta), np.radians(phi), indexing="ij")
    outward = [np.sin(t) * np.cos(p), np.sin(t) * np.sin(p), np.cos(t)]
    southward = [np.cos(t) * np.cos(p), np.cos(t) * np.sin(p), -np.sin(t)]
    eastward = [-np.sin(p), np.cos(p), np.zeros_like(p)]
    return np.moveaxis(np.array([outward, southward, eastward]), 1, -1)


def far_field(
    dipoles: list[Dipole], frequency: float, theta: Any, phi: Any, eps: float = 1, mu: float = 1
) -> np.ndarray:
    """Etheta and Ephi as [2][theta][phi]: r E without exp(-jkr), about coordinate zero."""
    k, eta = 2 * np.pi * frequency * np.sqrt(eps * mu) / C0, ETA0 * np.sqrt(mu / eps)
    outward, *transverse = sphere_basis(theta, phi)
    field = np.zeros(outward.shape, complex)
    for dipole in dipoles:
        source = -np.cross(outward, dipole.moment) if dipole.magnetic else eta * dipole.moment
        field += source * np.exp(1j * k * outward @ dipole.at)[..., None]
    return np.asarray(-1j * k / (4 * np.pi) * np.sum(field * np.array(transverse), axis=-1))


def dipole_power(frequency: Any, dimensions: int = 3) -> np.ndarray:
    """What a unit current along an invariant axis radiates, or in 3D a unit moment."""
    k = 2 * np.pi * np.asarray(frequency) / C0
    return np.asarray(ETA0 * k ** (dimensions - 1) / (4, 8, 12 * np.pi)[dimensions - 1])


def permittivity(material: dict[str, Any], f: np.ndarray) -> np.ndarray:
    eps = material.get("eps", 1) + material.get("sigma", 0) / (2j * np.pi * f * EPS0)
    for pole in material.get("poles", []):
        if pole["type"] == "debye":
            eps += pole["delta_eps"] / (1 + 2j * np.pi * f * pole["tau"])
        else:
            square = pole["frequency"] ** 2
            restoring = square if pole["type"] == "lorentz" else 0
            eps += pole.get("delta_eps", 1) * square / (restoring - f**2 + 1j * f * pole["damping"])
    return np.asarray(eps)


def stack_powers(layers: list[tuple[dict[str, Any], float]], f: np.ndarray) -> np.ndarray:
    """Reflectance and transmittance of (material, thickness) layers in vacuum, head on."""
    e, h = np.ones(len(f), complex), np.ones(len(f), complex)
    for material, thickness in reversed(layers):
        mu = material.get("mu", 1) + material.get("sigma_m", 0) / (2j * np.pi * f * MU0)
        index = np.sqrt(permittivity(material, f) * mu)
        phase, impedance = 2 * np.pi * f / C0 * index * thickness, mu / index
        e, h = (
            e * np.cos(phase) + 1j * impedance * h * np.sin(phase),
            h * np.cos(phase) + 1j / impedance * e * np.sin(phase),
        )
    return np.asarray(np.abs([(e - h) / (e + h), 2 / (e + h)]) ** 2)


def strip_grating_reflectance(periods_per_wavelength: float) -> float:
    """Of metal strips as wide as their gaps, with E across them (Weinstein's solution)."""
    n, x = np.arange(1, 1_000_000), periods_per_wavelength / 2
    return float(np.sin(np.sum(np.arcsin(x / (n - 0.5)) - np.arcsin(x / n))) ** 2)


def hankel(orders: np.ndarray, x: float) -> np.ndarray:
    """J - jY of any real orders, by Schlaefli's integrals."""
    nodes, weights = np.polynomial.legendre.leggauss(200)
    nu, angle, t = orders[:, None], np.pi * (nodes + 1) / 2, 3.5 * (nodes + 1)
    circle = np.exp(1j * (nu * angle - x * np.sin(angle))) @ weights / 2
    tails = np.exp(nu * t) + np.exp(1j * np.pi * nu - nu * t)
    return np.asarray(circle + 3.5j / np.pi * (tails * np.exp(-x * np.sinh(t))) @ weights)


def _radial(orders: np.ndarray, x: float, spherical: bool) -> tuple[np.ndarray, np.ndarray]:
    """The outgoing wave and its slope: Hankel's function, or for a sphere Riccati's."""
    shift, scale = (0.5, np.sqrt(np.pi * x / 2)) if spherical else (0, 1)
    value = scale * hankel(orders + shift, x)
    return value, scale * hankel(orders + shift - 1, x) - orders / x * value


def _scattering(orders: np.ndarray, ka: float, eps: float | None, spherical: bool) -> np.ndarray:
    """Mie's a and b. For a cylinder they belong to H and to E along its axis. None is pec."""
    wave, slope = _radial(orders, ka, spherical)
    if eps is None:
        return np.array([slope.real / slope, wave.real / wave])
    m = np.sqrt(eps)
    inner, inner_slope = (part.real for part in _radial(orders, m * ka, spherical))
    mismatches = [inner * slope * ratio - inner_slope * wave for ratio in (m, 1 / m)]
    return np.array([mismatch.real / mismatch for mismatch in mismatches])


def sphere_rcs(radius: float, eps: float | None, frequency: float, theta: Any) -> np.ndarray:
    """[theta][E plane, H plane] in m^2, with theta in degrees from the forward direction."""
    k = 2 * np.pi * frequency / C0
    orders = np.arange(1, int(k * radius) + 7)
    cosine = np.cos(np.radians(theta))
    before, pi_n = np.zeros_like(cosine), np.ones_like(cosine)
    amplitudes = np.zeros((2, len(cosine)), complex)
    for n, a, b in zip(orders, *_scattering(orders, k * radius, eps, True), strict=True):
        tau = n * cosine * pi_n - (n + 1) * before
        amplitudes += (2 * n + 1) / (n * n + n) * np.array([a * tau + b * pi_n, a * pi_n + b * tau])
        before, pi_n = pi_n, ((2 * n + 1) * cosine * pi_n - (n + 1) * before) / n
    return np.asarray(4 * np.pi * np.abs(amplitudes.T / k) ** 2)


def cylinder_width(radius: float, eps: float | None, frequency: float, e_is_axial: bool) -> float:
    """The scattering cross-section for each metre of length."""
    k = 2 * np.pi * frequency / C0
    orders = np.arange(int(k * radius) + 7)
    squares = np.abs(_scattering(orders, k * radius, eps, False)[int(e_is_axial)]) ** 2
    return float(4 / k * (2 * squares.sum() - squares[0]))


def cross_sections(eps: complex, k: float, radius: float, dimensions: int) -> tuple[float, float]:
    """Absorption and scattering by Mie's series, for any eps. In 2D, H is along the rod."""
    spherical = dimensions == 3
    n = np.arange(1, 4) if spherical else np.arange(8)
    nu, x, index = n + 0.5 * spherical, k * radius, np.sqrt(eps + 0j)
    ratio = 0j * nu  # of Bessel's functions of neighbouring orders, by their continued fraction
    for order in range(60 + 2 * int(abs(index * x)), -1, -1):
        ratio = 1 / (2 * (nu + order) / (index * x) - ratio)
    inner = 1 / ratio - n / (index * x)
    wave, below = hankel(nu, x), hankel(nu - 1, x)
    surfaces = np.array([inner / index, inner * index][: 1 + spherical]) + n / x
    terms = (surfaces * wave.real - below.real) / (surfaces * wave - below)
    weights = 2 * np.pi * (2 * n + 1) / k**2 if spherical else np.where(n, 8, 4) / k
    scattering = (weights * np.abs(terms) ** 2).sum()
    return float((weights * terms.real).sum() - scattering), float(scattering)


def wire_dipole_impedance(length: float, radius: float, frequency: float) -> complex:
    """Of a thin dipole with a narrow gap in its middle, from Hallen's equation.

    Its error falls as one over the count of segments, so two counts give the limit."""
    coarse, fine = (_hallen(length, radius, frequency, count) for count in (201, 401))
    return 2 * fine - coarse


def _hallen(length: float, radius: float, frequency: float, count: int) -> complex:
    """The current is constant on each segment, and the kernel is that of a tube."""
    k = 2 * np.pi * frequency / C0
    step = length / count
    z = (np.arange(count) - count // 2) * step
    chords = 2 * radius * np.sin((np.arange(64) + 0.5) * np.pi / 128)
    offsets = np.arange(count)[:, None] * step
    static = np.arcsinh((offsets + step / 2) / chords) - np.arcsinh((offsets - step / 2) / chords)
    distances = np.hypot(offsets, chords)
    kernel = (static + step * np.expm1(-1j * k * distances) / distances).mean(axis=1) / (4 * np.pi)
    matrix = kernel[np.abs(np.subtract.outer(np.arange(count), np.arange(count)))]
    driven, free = np.linalg.solve(matrix, np.c_[np.sin(k * np.abs(z)), np.cos(k * z)]).T
    # The current falls as a square root to nothing at the ends.
    at_end = np.array([3**0.5, -1])
    current = (driven - free * (driven[:2] @ at_end) / (free[:2] @ at_end)) / (2j * ETA0)
    return complex(1 / current[count // 2])
