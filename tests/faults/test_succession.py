"""A job's successor is queued exactly once, whichever commit of the store a fault strikes."""

import itertools
import signal

import pytest
from faults.rig import Fault, Rig
from support.daemon import wait_until
from support.upgrades import ADA, JOB_COUNT, copy_unfinished, ending

COMMIT = "sync jobs.db-wal"


def run_with_fault(fault, number):
    """Gives whether it struck before the successor began."""
    rig = Rig("--backend", "cpu")
    copy_unfinished(rig.state)
    with rig:
        for other in (6, 7, 8):
            rig.post(f"/v1/jobs/{other}/pause", **ADA).expect()
            wait_until(lambda job=other: rig.job(job)["state"] == "paused", "the pause")
        rig.post("/v1/devices/cpu/resume").expect()
        # The first commits are the resume's, the queueing's and the start's.
        rig.arm(fault, COMMIT, 3 + number)
        rig.post("/v1/jobs/2/resume", **ADA).expect()
        begun = rig.state / f"jobs/{JOB_COUNT + 1}"
        wait_until(lambda: rig.plan.struck or begun.exists(), "the fault")
        struck, rig.plan.fault = bool(rig.plan.struck), Fault.NONE
        if fault == Fault.KILL:
            rig.stop(signal.SIGKILL)
            rig.start()
        successor = wait_until(lambda: ending(rig, 2)["error"].get("successor"), "the successor")
        assert successor == JOB_COUNT + 1
        rig.wait(successor)
        rig.stop(signal.SIGKILL)
        rig.start()
        assert ending(rig, 2)["error"]["successor"] == successor
        assert len(rig.get("/v1/jobs").json()["jobs"]) == successor
        return struck


@pytest.mark.parametrize("fault", [Fault.KILL, Fault.EIO], ids=lambda fault: fault.name)
def test_there_is_one_successor(fault):
    struck = itertools.takewhile(lambda number: run_with_fault(fault, number), range(1, 9))
    assert len(list(struck)) >= 2
