"""The greatest error that each row of the accuracy table may have, on each of its three grids.

They lie about a fifth above the measured errors. When a row improves, lower its limits.
"""

LIMITS = {
    "electric dipole": (5.2e-2, 1.2e-2, 3.2e-3),
    "magnetic dipole": (5.6e-2, 1.4e-2, 3.4e-3),
    "current": (8.8e-3, 2.2e-3, 5.3e-4),
    "plane wave": (2.8e-2, 5.9e-3, 1.4e-3),
    "plane wave's leak": (1.1e-4, 4.8e-6, 1.0e-6),  # the last is rounding noise
    "port": (2.0e-2, 4.8e-3, 1.2e-3),
    "CPML": (1.1e-4, 6.7e-5, 6.6e-5),
    "PEC wall": (4.8e-2, 1.2e-2, 2.9e-3),
    "PMC wall": (1.5e-1, 3.5e-2, 8.6e-3),
    "periodic faces": (4.2e-2, 1.1e-2, 2.6e-3),
    "graded grid, 3:1": (2.9e-2, 6.6e-3, 1.7e-3),
    "auto grid": (4.0e-2, 5.2e-3, 1.2e-3),
    "2D": (5.2e-2, 1.2e-2, 3.2e-3),
    "1D": (6.2e-2, 1.5e-2, 3.8e-3),
    "spectrum": (6.3e-2, 1.5e-2, 3.8e-3),
    "flux": (2.4e-2, 5.8e-3, 1.5e-3),
    "far field": (2.3e-2, 5.7e-3, 1.5e-3),
    "directivity": (2.9e-2, 7.0e-3, 1.7e-3),
    "planar dielectric": (2.3e-2, 3.2e-3, 6.5e-4),
    "lossy": (2.1e-2, 8.1e-3, 1.2e-3),
    "magnetic": (2.4e-2, 7.8e-3, 2.1e-3),
    "anisotropic": (1.2e-2, 1.5e-3, 2.9e-4),
    "Debye": (9.8e-3, 2.9e-3, 1.2e-3),
    "Drude": (4.7e-2, 1.1e-2, 2.3e-3),
    "Lorentz": (2.8e-2, 7.7e-3, 1.6e-3),
    "voxels": (8.4e-3, 1.5e-3, 9.9e-4),
    "curved dielectric": (1.6e-2, 7.5e-3, 3.8e-3),
    "mesh, dielectric": (1.6e-2, 7.7e-3, 3.9e-3),
    "curved dielectric, E along it": (4.1e-2, 9.5e-3, 2.4e-3),
    "curved dielectric, E across it": (4.5e-2, 1.1e-2, 2.3e-3),
    "plasmonic rod": (4.5e-2, 5.8e-3, 5.6e-3),
    "rod of eps 80": (5.7e-2, 3.3e-3, 1.0e-2),
    "rotated prism": (4.1e-2, 9.5e-3, 2.4e-3),
    "curved metal": (7.3e-1, 3.8e-1, 1.6e-1),
    "curved metal, E across it": (1.7e-1, 1.2e-1, 4.2e-2),
    "thin metal edges": (2.3e-1, 9.9e-2, 4.8e-2),
}
