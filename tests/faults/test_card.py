"""A real CUDA fault, and a card whose memory another program holds. bench/gpu-check runs these."""

import shutil
import subprocess

import pytest
from faults.documents import small_box
from support.daemon import BACKEND, program, wait_until
from support.jobs import ENDLESS, cavity, next_of, samples, wait_for_steps

pytestmark = pytest.mark.skipif(BACKEND != "cuda", reason="needs a card: see bench/gpu-check")

SPARED_BYTES = 1 << 30
# Its fields alone take 2.2 GB, in whichever engine.
LARGE_JOB = cavity(60, grid={"size": [450, 450, 450], "cell": 1})


def test_an_illegal_address_fails_the_job_and_the_next_succeeds(start_daemon, tmp_path):
    shutil.copy(program("fdtdd"), tmp_path)
    shutil.copy(program("tests/faults/faulty-worker"), tmp_path / "fdtd-worker")
    trigger = tmp_path / "trigger"
    daemon = start_daemon(
        "--device", "cuda0", fdtdd=tmp_path / "fdtdd", env={"FAULTS_TRIGGER": str(trigger)}
    )
    sound = daemon.solve(cavity())["rx"]["Ez"]
    struck, following = daemon.submit(cavity(ENDLESS)), daemon.submit(cavity())
    with daemon.stream(struck) as records:
        streamed = next_of(records, "data")["Ez"]
    wait_for_steps(daemon, struck, 1000)
    [poisoned] = daemon.workers()
    trigger.touch()

    error = daemon.wait(struck)["error"]
    assert error and error["code"] == "device_fault", daemon.log()
    assert "illegal memory access" in error["message"]
    with daemon.stream(struck) as records:
        assert samples(records)[: len(streamed)] == streamed == sound[: len(streamed)]
    assert daemon.wait(following)["state"] == "succeeded"
    assert daemon.result(following, "rx")["Ez"] == sound
    assert poisoned not in daemon.workers()


def test_a_large_job_waits_for_held_memory_while_a_small_one_runs(start_daemon):
    # The worker stays, so that its context takes nothing of what is spared.
    daemon = start_daemon("--device", "cuda0", "--worker-idle-seconds", "3600")
    daemon.run(small_box(100))

    def why_it_waits():
        job = daemon.job(large)
        assert not job["ended"], job
        return job["queue"] and job["queue"]["reason"]["code"]

    command = [program("tests/faults/hold-memory"), str(SPARED_BYTES)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "hold-memory failed"
        large = daemon.submit(LARGE_JOB)
        wait_until(lambda: why_it_waits() == "device_memory", "the large job to wait")
        daemon.run(small_box(100))
        wait_until(lambda: why_it_waits() == "device_memory", "the large job to wait on")
    assert daemon.wait(large)["state"] == "succeeded"
    values = daemon.result(large, "rx")["Ez"]
    assert any(values) and values == daemon.solve(LARGE_JOB)["rx"]["Ez"]
