"""Each kind of damage to the job store, and faults that must not be taken for any."""

import random
import signal

import pytest
from faults.rig import Fault, Rig
from faults.starts import try_start
from faults.store_damage import cut, flip, lose, make_past, put_older_back, try_harm
from support.jobs import cavity


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    return make_past(tmp_path_factory.mktemp("killed"), signal.SIGKILL)


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    return make_past(tmp_path_factory.mktemp("stopped"), signal.SIGTERM)


AFTER_A_KILL = {
    "none": (lose(), "unharmed"),
    "log's head": (flip("jobs.db-wal", 0), "repaired"),
    "log's middle": (flip("jobs.db-wal", 0.6), "repaired"),
    "the revocation": (flip("jobs.db-wal", 0.9999), "repaired"),
    "log cut off": (cut("jobs.db-wal", 0.9), "repaired"),
    "log lost": (lose("jobs.db-wal"), "repaired"),
    "older store": (put_older_back, "repaired"),
    "store lost": (lose("jobs.db"), "repaired without tokens"),
    "a slot of the witness": (flip("jobs.witness", 0.7), "unharmed"),
    "log and witness lost": (lose("jobs.db-wal", "jobs.witness"), "repaired without tokens"),
}

AFTER_A_STOP = {
    "header": (flip("jobs.db", 0), "repaired"),
    "version": (flip("jobs.db", 63, 6), "repaired"),
    "schema": (flip("jobs.db", b"stop_reason TEXT"), "repaired"),
    "a job's plan": (flip("jobs.db", b'"steps":20'), "repaired"),
    "an input": (flip("jobs.db", b"xxxx"), "refused in use"),
    "store cut off": (cut("jobs.db", 0.9), "repaired"),
    "witness lost": (lose("jobs.witness"), "taken for a backup"),
}


@pytest.mark.parametrize("kind", AFTER_A_KILL)
def test_damage_after_a_kill(killed, kind):
    harm, outcome = AFTER_A_KILL[kind]
    assert try_harm(killed, harm) == outcome


@pytest.mark.parametrize("kind", AFTER_A_STOP)
def test_damage_after_a_stop(stopped, kind):
    harm, outcome = AFTER_A_STOP[kind]
    assert try_harm(stopped, harm, most_lost=6 if "cut off" in kind else 1) == outcome


@pytest.mark.parametrize(
    ("fault", "call"),
    [
        (Fault.KILL, "sync jobs.db-wal"),
        (Fault.KILL, "write jobs.witness"),
        (Fault.EIO, "sync jobs.witness"),
    ],
)
def test_a_fault_in_a_commit_and_then_a_power_cut_raise_no_alarm(fault, call):
    with Rig("--backend", "cpu", "--device", "cpu", power_cuts=True) as rig:
        rig.post("/v1/devices/cpu/drain").expect()
        rig.arm(fault, call, 1)
        if fault == Fault.EIO:
            rig.submit(cavity())
        else:
            with pytest.raises(OSError):
                rig.submit(cavity())
        rig.heal()
        rig.stop(signal.SIGKILL)
        rig.start().job(1)
        rig.cut_power_and_start()
        assert rig.submit(cavity()) == 2


@pytest.mark.parametrize("released", [False, True], ids=["new", "released"])
def test_a_power_cut_in_the_first_start_raises_no_alarm(released):
    draw = random.Random(1)
    assert all(try_start(Fault.POWER, number, released, draw) for number in (4, 30))
