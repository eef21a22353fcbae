"""What `meson install` leaves: programs that run elsewhere, and sound systemd units."""

import re
import shutil
import subprocess

import pytest
from ctl import ROOT, Client, small_job
from support.daemon import Daemon, program

BUILD = program("fdtdd").parent
EXEC_START = re.compile(r'^ExecStart="?([^" ]+)"?', re.M)

pytestmark = pytest.mark.skipif(
    not (BUILD / "build.ninja").exists(), reason="the programs are not in a meson build folder"
)
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd")


def check(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stage")
    check("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return folder


@pytest.fixture(scope="module")
def unit(stage):
    (path,) = stage.glob("**/lib/systemd/system/fdtdd.service")
    return path


@pytest.fixture(scope="module")
def installed_daemon(stage, unit):
    return stage / EXEC_START.search(unit.read_text())[1].lstrip("/")


def test_the_installed_programs_run_a_job(installed_daemon, tmp_path, monkeypatch):
    monkeypatch.setenv("FDTD_BUILD", str(installed_daemon.parent))
    monkeypatch.chdir(tmp_path)
    with Daemon() as daemon:
        Client(daemon.url, tmp_path)("run", "-", job=small_job())
    assert (tmp_path / "results.h5").stat().st_size > 0


def test_the_units_user_is_installed_with_it(stage, unit):
    (users,) = stage.glob("**/lib/sysusers.d/fdtdd.conf")
    assert f"\nUser={users.read_text().split()[1]}\n" in unit.read_text()


@needs_systemd
def test_the_units_are_valid(unit, installed_daemon, tmp_path):
    helper = shutil.copy(unit.with_name("fdtdd-nvidia.service"), tmp_path)
    for source in (unit, ROOT / "systemd" / unit.name):
        # systemd-analyze wants the program to exist, and nothing is installed for real.
        text = EXEC_START.sub(f'ExecStart="{installed_daemon}"', source.read_text())
        (tmp_path / unit.name).write_text(text)
        check("systemd-analyze", "verify", "--recursive-errors=no", tmp_path / unit.name, helper)


@needs_systemd
def test_the_service_is_hardened_but_sees_the_gpu(unit):
    check("systemd-analyze", "security", "--offline=true", "--threshold=30", unit)
    settings = re.findall(r"^(\w+)=(.*)", unit.read_text(), re.M)
    assert ("DeviceAllow", "char-nvidia* rw") in settings
    assert not dict(settings).keys() & {"PrivateDevices", "ProcSubset", "MemoryDenyWriteExecute"}
