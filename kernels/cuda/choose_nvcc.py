#!/usr/bin/env python3
"""Chooses the nvcc to build with, among those named or else all that it can find.

It prints its path, on a second line the compute capabilities that it knows, rising, and then the
folders of its libraries. It prints nothing if none will do. Why it passed over one goes to stderr.
"""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

Version = tuple[int, ...]
OLDEST: Version = (12, 0)


def spell(version: Version) -> str:
    return ".".join(map(str, version))


def say(text: str) -> None:
    print(text, file=sys.stderr)


def call(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def version_of(nvcc: Path) -> Version:
    found = re.search(r"release (\d+)\.(\d+)", call(nvcc, "--version").stdout)
    return (int(found[1]), int(found[2])) if found else (0, 0)


def driver_version() -> Version | None:
    """The newest CUDA that this host's driver supports."""
    version = ctypes.c_int()
    try:
        failed = ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return None
    return None if failed else (version.value // 1000, version.value % 1000 // 10)


def is_link_to_nvcc(path: Path) -> bool:
    """nvcc seeks its parts beside the name that it was called by. A link to ccache must stay."""
    return path.is_symlink() and path.resolve().name == "nvcc"


def library_folders(nvcc: Path) -> list[str]:
    """They need not lie beside it, as it may be a script that calls the real one."""
    steps = call(nvcc, "--dryrun", "-c", "trial.cu").stderr
    found = re.findall(r'"?-L(/[^"\n]+?)"?(?= +"?-L| *$)', steps, re.MULTILINE)
    return [folder for folder in found if not folder.endswith("stubs")]


def toolkits(named: list[str]) -> list[tuple[Path, Version]]:
    """In the order of the PATH, and then the usual places, with the newest first."""

    def among(paths: list[Path]) -> list[tuple[Path, Version]]:
        found = [path.resolve() if is_link_to_nvcc(path) else path for path in paths]
        return [(path, version_of(path)) for path in found if shutil.which(path)]

    if named:
        return among([path / "bin/nvcc" if path.is_dir() else path for path in map(Path, named)])
    preferred = [Path(folder).absolute() / "nvcc" for folder in os.get_exec_path()]
    others = [*Path("/usr/local").glob("cuda*/bin/nvcc"), Path("/opt/cuda/bin/nvcc")]
    found = among(preferred) + sorted(among(others), key=lambda each: each[1], reverse=True)
    first = {path.resolve(): (path, version) for path, version in reversed(found)}
    return sorted(first.values(), key=found.index)


def misfit(version: Version, driver: Version | None) -> int:
    """A driver runs a later minor version's machine code but not its PTX, and no later major's."""
    if not driver or version <= driver:
        return 0
    return 1 if version[0] == driver[0] else 2


def why_unusable(nvcc: Path, version: Version) -> str:
    """A toolkit also refuses a C++ compiler or a C library that is too new for it."""
    if version < OLDEST:
        return f"it is older than {spell(OLDEST)}"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "trial.cu"
        source.write_text("__global__ void trial() {}\n")
        done = call(nvcc, "-std=c++17", "-c", source, "-o", source.with_suffix(".o"))
    complaint = next((line for line in done.stderr.splitlines() if "error" in line), done.stderr)
    return f"it cannot compile here: {complaint.strip()}" if done.returncode else ""


def main() -> None:
    driver = driver_version()
    for nvcc, version in sorted(toolkits(sys.argv[1:]), key=lambda each: misfit(each[1], driver)):
        if reason := why_unusable(nvcc, version):
            say(f"{nvcc} (CUDA {spell(version)}) is not used, as {reason}")
            continue
        if driver and misfit(version, driver):
            fate = "no card" if version[0] > driver[0] else "only the cards of gpu_archs"
            say(
                f"{nvcc} is CUDA {spell(version)}, and this host's driver supports "
                f"{spell(driver)}, so it will run {fate}; upgrade it, or install that toolkit"
            )
        print(nvcc)
        known = re.findall(r"sm_(\d+)", call(nvcc, "--list-gpu-code").stdout)
        print(*sorted(set(map(int, known))))
        for folder in library_folders(nvcc):
            print(folder)
        return


if __name__ == "__main__":
    main()
