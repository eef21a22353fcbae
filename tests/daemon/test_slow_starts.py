"""A worker whose driver takes long to open the card."""

import pytest
from support.daemon import wait_until
from support.jobs import cavity


@pytest.fixture
def opening(start_scripted, tmp_path):
    """With job 1 handed to a worker that is ready once `cuda0_opens_slowly` is gone."""
    (tmp_path / "cuda0_opens_slowly").touch()
    daemon = start_scripted("--device", "cuda0", "--worker-hang-seconds", "2")
    daemon.submit(cavity())
    wait_until((tmp_path / "arguments").exists, "the worker")
    return daemon


def test_a_slow_start_is_no_hang(opening, tmp_path):
    assert opening.get("/v1/jobs/1?wait=3").json()["state"] == "running"
    assert "killing" not in opening.log()
    (tmp_path / "cuda0_opens_slowly").unlink()
    assert opening.wait(1)["state"] == "succeeded"


def test_a_cancel_does_not_wait_for_it_and_blames_no_card(opening):
    opening.post("/v1/jobs/1/cancel").expect()
    assert opening.wait(1)["state"] == "cancelled"
    assert opening.get("/v1/system").json()["devices"][0]["fault"] is None
